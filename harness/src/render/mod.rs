//! Lays results out as text. Colours are ANSI codes, which the printer strips where they are not wanted.

pub mod causes;
mod checklist;
mod confinement;
pub mod corpus;
mod cost;
pub mod curation;
mod differences;
mod failure;
pub mod fuzz;
mod names;
pub mod progress;
mod table;
pub mod terminal;

// What the `cargo test` runner does not print.
#[cfg(feature = "cli")]
pub mod compare;
#[cfg(feature = "cli")]
pub mod controls;
#[cfg(feature = "cli")]
pub mod coverage;
#[cfg(feature = "cli")]
pub mod diff;
#[cfg(feature = "cli")]
pub mod freeze;
#[cfg(feature = "cli")]
pub mod github;
#[cfg(feature = "cli")]
pub mod html;
#[cfg(feature = "cli")]
pub mod init;
#[cfg(feature = "cli")]
pub mod junit;
#[cfg(feature = "cli")]
pub mod mutation;
#[cfg(feature = "cli")]
pub mod pytest;
#[cfg(feature = "cli")]
pub mod record;

use anstyle::{AnsiColor, Style};
pub use failure::{Sizes, detail, failure, failure_facts, field, heading, outcomes, to_accept};

use crate::report::RuleReport;
use crate::util::escape;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Adds a formatted line to a `String`.
macro_rules! put {
    ($out:expr, $($text:tt)*) => {{
        use std::fmt::Write;
        _ = writeln!($out, $($text)*);
    }};
}
use put;

/// The text without colours.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// What a summary says of a suite that has no `[oracle]`.
pub const NO_ORACLE: &str = "no oracle: only the frozen answers were replayed";

/// The line that names a suite's loosening, if it has any, and says how many `passed` only through it.
pub fn loosening(settings: &[String], passed: Option<String>) -> String {
    let passed = passed.map(|passed| format!("; {passed} passed only through it")).unwrap_or_default();
    if settings.is_empty() {
        String::new()
    } else {
        format!("{WARNING}[compare]{WARNING:#} {}{passed}\n", settings.join(", "))
    }
}

/// A line for each rule, with how many of `noun` it excused.
pub fn rules(rules: &[RuleReport], noun: &str) -> String {
    let line = |rule: &RuleReport| match rule.excused as usize {
        0 => format!("{WARNING}a rule excused no {noun}:{WARNING:#} {}\n", rule.reason),
        excused => format!("a rule excused {}: {}\n", count(excused, noun), rule.reason),
    };
    rules.iter().map(line).collect()
}

/// "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "1,234,567".
pub fn thousands(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

/// The first few items with commas between, and how many more there are.
pub fn some_of<T: ToString>(items: impl ExactSizeIterator<Item = T>, shown: usize) -> String {
    let more = items.len().saturating_sub(shown);
    let list = items.take(shown).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    if more == 0 { list } else { format!("{list} and {more} more") }
}

/// A message of any number of lines, escaped. Lines after the first stand behind a bar, so that none
/// starts with users' text, which a CI runner might take for a command.
pub fn message(text: &str) -> String {
    escape::lines(text).replace('\n', "\n  | ")
}
