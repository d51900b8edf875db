//! Tells from a command's stderr that it crashed or was called wrongly, whatever its exit code says.
//!
//! Each sign is a pattern for the start of a line, once colours are removed. What it matches does not count
//! if the input holds the same text, since a message that declines an input often quotes it.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem;
use regex_lite::Regex;

use crate::Exception;

/// A pattern for the start of a line, from its alternatives.
macro_rules! sign {
    ($($alternative:literal),+ $(,)?) => {
        LazyLock::new(|| Regex::new(&format!("^(?:{})", [$($alternative),+].join("|"))).unwrap())
    };
}

/// What no pattern can make a rejection, each with its name in a message.
static FATAL: [(&str, LazyLock<Regex>); 5] = [
    ("a panic", sign![r".{0,200}thread '.*' (\(\d+\) )?panicked at.*", r"goroutine \d+ \[.*\]:$"]),
    (
        "an uncaught error in JavaScript",
        sign![
            r"Node\.js v\d+\.\d+\.\d+\S*$",
            r"((/|file://).*\.[cm]?[jt]s|node:\S+|\[eval\]|\[stdin\]):\d+$",
            r"\(node:\d+\) UnhandledPromiseRejection",
            r"error: Uncaught ",
        ],
    ),
    ("an uncaught exception", sign![r"Exception (in thread|ignored) .*", r"\S+\.rb:\d+:in .*\([\w:]+\)$"]),
    ("a fatal error", sign![r"Fatal Python error: .*", r"==\d+== ?ERROR: \w+Sanitizer"]),
    (
        "a program that does not load",
        sign![
            r".*: can't (open file '.*': \[Errno|find '__main__' module)",
            r".*(python|pypy)[\w.]*: (No module named|Error while finding module) .*",
            r"SyntaxError: (Non-UTF-8 code starting with|encoding problem:) .*",
            r"\S+: \d+: (Syntax error: |cannot open |Can't open ).*",
            r"\S+: (-c: )?line \d+: syntax error(:| near) unexpected .*",
            r"Can't open perl script ",
            r"Error: (Could not find or load main class|Unable to access jarfile) ",
        ],
    ),
];

/// How to call the program, or where to read that.
static USAGE: LazyLock<Regex> =
    sign![r"(?i:usage)(:\s*| of )([A-Za-z./][\w./-]*|$)", r"(For more information,? t|T)ry .*(--help|-h)\b",];
/// An argument parser's complaint about the one argument that it names, in the words of getopt, argparse,
/// click, clap, commander, yargs, Go's flag and their like. An input can have options of its own, though.
static BAD_ARGUMENT: LazyLock<Regex> = sign![
    r"(?i)\W*(\S+: ){0,2}((unknown|unrecogni[sz]ed|unexpected|invalid|illegal|bad|no such|not an) (shorthand )?(option|flag|switch|argument)s?|flag (provided but not defined|needs an argument))\W+?(?<name>-*\w[\w-]*)",
];
/// Complaints that only an argument parser makes.
static BAD_CALL: LazyLock<Regex> = sign![
    r"(\S+: )?((?i:invalid|illegal|unknown) option|option requires an argument) --( '?.'?)?$",
    r"\S+: error: (argument \S+: |the following arguments are required|ambiguous option|one of the arguments).*",
    r"\S+: ((required )?option \W?-.*|-\S+: invalid option$)",
    r"error: (invalid value '.*' for '-|a value is required for|the following required arguments).*",
    r"error: (missing required argument '|too many arguments.*\. Expected \d|unrecognized subcommand).*",
    r"\W*(Error: )?(Invalid value for '-|Missing (option|argument) '|Got unexpected extra argument|Option '-).*",
    r#"invalid (boolean )?value ".*" for (flag )?-.*"#,
];
/// What a parser puts before a message, be it its own or the program's.
static ERROR_LABEL: LazyLock<Regex> = sign![r"(?i)\W*(\S+: )?error\W*"];

static PYTHON_HEADER: LazyLock<Regex> = sign![r"\W*Traceback \(most recent call last\)"];
static PYTHON_FRAME: LazyLock<Regex> = sign![r#"  File ".*", line \d+(, in .*)?$"#];
static PYTHON_GROUP: LazyLock<Regex> =
    sign![r" +\+ Exception Group Traceback", r#" +\|   File ".*"#, r" +\+-\+-+ 1 -+$"];
static PYTHON_CHAIN: LazyLock<Regex> =
    sign!["During handling of the above exception", "The above exception was the direct cause"];
/// A frame of a stack that JavaScript or Java prints below an error's message.
static STACK_FRAME: LazyLock<Regex> =
    sign![r"    at .*(\.[cm]?[jt]s|node:\S+):\d+:\d+\)?( \{)?$", r"\tat \S+\(\w+\.\w+:\d+\)$"];
static CLASS_NAME: LazyLock<Regex> =
    sign![r"\W*[\w.]*(?i:error|exception)\W*$", r"[A-Z]\w+(Error|Exception):"];

/// A sign is looked for in this many bytes of a line.
const LINE_START: usize = 1024;

pub(super) enum Crash {
    Certain(&'static str),
    /// It would be a rejection if `reject_stderr` matched its message.
    Unmatched(&'static str),
}

pub(super) struct Stderr<'a> {
    raw: Cow<'a, str>,
    /// Without colours, and with every line ended by `\n` alone.
    plain: String,
    input: &'a [u8],
    arguments: Vec<String>,
}

/// One traceback, as the lines from its exception's class onwards. Source code is not among them.
#[derive(Default)]
struct Traceback<'a> {
    message: Vec<&'a str>,
    /// It is of a group of exceptions, or of a program that does not compile. Neither is a rejection.
    is_fatal: bool,
    /// It was caught, and the traceback that follows takes its place.
    was_handled: bool,
}

impl<'a> Stderr<'a> {
    pub fn new(bytes: &'a [u8], input: &'a [u8], arguments: Vec<String>) -> Self {
        let raw = String::from_utf8_lossy(bytes);
        let plain = without_colours(&raw).replace("\r\n", "\n").replace('\r', "\n");
        Self { raw, plain, input, arguments }
    }

    /// The crash that it shows, if any. `rejects` is the pattern for the messages that decline an input.
    pub fn crash(&self, rejects: Option<&Regex>) -> Option<Crash> {
        if let Some((what, _)) = FATAL.iter().find(|(_, sign)| self.has(sign)) {
            return Some(Crash::Certain(what));
        } else if self.has(&BAD_CALL) || self.plain.lines().any(|line| self.is_about_an_argument(line)) {
            return Some(Crash::Certain("a usage error"));
        }
        let declines = |message: &[&str]| rejects.is_some_and(|pattern| matches_exception(pattern, message));
        for Traceback { message, is_fatal, .. } in self.python_tracebacks() {
            if is_fatal {
                return Some(Crash::Certain("a Python traceback"));
            } else if !declines(&message) {
                return Some(Crash::Unmatched("a Python traceback"));
            }
        }
        if let Some(frame) = self.plain.lines().position(|line| self.is(&STACK_FRAME, line))
            && !declines(&Vec::from_iter(self.plain.lines().take(frame)))
        {
            return Some(Crash::Unmatched("a stack trace"));
        }
        // A program may decline an input through its parser, which then shows the usage too.
        (self.has(&USAGE) && !rejects.is_some_and(|pattern| self.matches_beside_usage(pattern)))
            .then_some(Crash::Unmatched("a usage error"))
    }

    /// The line to show for a rejection, if stderr has no [`crash`](Self::crash) and matches the pattern.
    pub fn rejection(&self, pattern: Option<&Regex>) -> Option<&str> {
        if let Some(traceback) = self.python_tracebacks().pop() {
            return traceback.message.first().copied();
        }
        let matches = pattern.is_none_or(|it| it.is_match(&self.plain) || it.is_match(&self.raw));
        matches.then(|| self.plain.trim_end().lines().last().unwrap_or_default())
    }

    /// The mistake that a traceback or a stack trace ends with, unless the pattern spells its class out. A
    /// pattern for some words of a message may match a typo's message too.
    pub fn mistake(&self, pattern: Option<&Regex>) -> Option<Exception> {
        let tracebacks = self.python_tracebacks();
        let frame = self.plain.lines().position(|line| self.is(&STACK_FRAME, line));
        let lines = tracebacks.iter().filter_map(|traceback| traceback.message.first().copied());
        let lines = lines.chain(self.plain.lines().take(frame.unwrap_or(0)));
        let exception = |line: &str| {
            let line = start_of(line);
            let (name, message) = line.split_once(':').unwrap_or((line, ""));
            let class = name.rsplit('.').next().unwrap_or(name).to_owned();
            Exception { class, bases: Vec::new(), message: message.trim().to_owned() }
        };
        let is_named = |class: &str| pattern.is_some_and(|pattern| pattern.as_str().contains(class));
        lines.map(exception).find(|exception| exception.lineage().mistakes().any(|class| !is_named(class)))
    }

    fn has(&self, sign: &Regex) -> bool {
        self.plain.lines().any(|line| self.is(sign, line))
    }

    fn is(&self, sign: &Regex, line: &str) -> bool {
        sign.find(start_of(line)).is_some_and(|found| !self.is_in_input(found.as_str()))
    }

    fn is_in_input(&self, text: &str) -> bool {
        memmem::find(self.input, text.trim().as_bytes()).is_some()
    }

    /// Whether the line complains of an argument that the command was given, or of a flag that is nowhere in
    /// the input.
    fn is_about_an_argument(&self, line: &str) -> bool {
        let Some(found) = BAD_ARGUMENT.captures(start_of(line)) else { return false };
        let (word, name) = (&found["name"], found["name"].trim_start_matches('-'));
        let names_it = |argument: &String| {
            argument.starts_with('-') && argument.trim_start_matches('-').split('=').next() == Some(name)
        };
        let is_flag = word.starts_with('-') || self.arguments.iter().any(|argument| argument == word);
        !line.to_ascii_lowercase().contains("warning: ")
            && (self.arguments.iter().any(names_it) || (is_flag && !self.is_in_input(name)))
    }

    /// Whether the pattern matches words that are the program's own, and not only its parser's.
    fn matches_beside_usage(&self, pattern: &Regex) -> bool {
        let mut own =
            self.plain.lines().filter(|line| !USAGE.is_match(start_of(line)) && !line.starts_with(' '));
        own.any(|line| {
            let label = ERROR_LABEL.find(start_of(line)).map_or(0, |label| label.end());
            pattern.find_iter(line).any(|found| found.end() > label)
        })
    }

    /// Those that were not handled, in order.
    fn python_tracebacks(&self) -> Vec<Traceback<'_>> {
        let mut all: Vec<Traceback<'_>> = Vec::new();
        for line in self.plain.lines() {
            let is_in_frames = all.last().is_some_and(|last| last.message.is_empty() && !last.was_handled);
            let (is_group, is_frame) = (self.is(&PYTHON_GROUP, line), self.is(&PYTHON_FRAME, line));
            if !is_in_frames && (is_group || is_frame || self.is(&PYTHON_HEADER, line)) {
                all.pop_if(|last| last.was_handled);
                // Only where Python cannot compile the program does it start with a frame in no function.
                let is_fatal = is_group || (is_frame && !line.contains(", in "));
                all.push(Traceback { is_fatal, ..Traceback::default() });
            } else if let Some(last) = all.last_mut() {
                // The same goes for a module that it imports, but not for text that it compiles itself.
                last.is_fatal |= is_frame && line.contains(".py\", line ") && !line.contains(", in ");
                // Frames and source are indented, or drawn in a box. A class's name is neither.
                let starts_message = line.starts_with(|first: char| first.is_alphabetic() || first == '_');
                if PYTHON_CHAIN.is_match(start_of(line)) {
                    last.was_handled = true;
                } else if !last.was_handled && (starts_message || !is_in_frames) {
                    last.message.push(line);
                }
            }
        }
        all
    }
}

/// Whether the pattern picks out this exception. Every exception is some `Error`, so a match must start a
/// word. A class's name counts only as the exception's own class, and not where its message mentions one.
fn matches_exception(pattern: &Regex, message: &[&str]) -> bool {
    let class_length = message.first().map_or(0, |line| line.find(':').unwrap_or(line.len()));
    let matches = |text: &str, class_length: usize| {
        pattern.find_iter(text).any(|found| {
            !text[..found.start()].ends_with(char::is_alphanumeric)
                && (found.start() < class_length || !CLASS_NAME.is_match(start_of(found.as_str())))
        })
    };
    let mut lines = message.iter().enumerate();
    lines.any(|(index, line)| matches(line, if index == 0 { class_length } else { 0 }))
        || (message.len() > 1 && matches(&message.join("\n"), class_length))
}

fn start_of(line: &str) -> &str {
    &line[..line.floor_char_boundary(LINE_START)]
}

/// Removes a terminal's control sequences, each of which runs from `ESC [` to a character in `@` to `~`.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once(|it| ('@'..='~').contains(&it)).map_or(piece, |it| it.1));
    [first].into_iter().chain(rest).collect()
}

#[cfg(test)]
mod tests;
