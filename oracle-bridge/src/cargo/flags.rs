//! Picks out of a `cargo test` or `cargo nextest run` command the flags that decide what is built.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::ancestors::Ancestor;
use super::unknown_build;

/// How cargo is to be run.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Flags {
    pub dir: PathBuf,
    /// For every cargo command: where the manifest is, and the configuration.
    common: Vec<String>,
    target_dir: Option<String>,
    /// For a build: the features and the target.
    pub build: Vec<String>,
    pub profile: String,
    pub packages: Vec<String>,
    pub is_whole_workspace: bool,
    pub excluded: Vec<String>,
}

/// The short flags that take a value, and their long names. The value may follow at once, as in `-Ffast`.
const SHORT_WITH_VALUE: [(char, &str); 8] = [
    ('p', "--package"),
    ('F', "--features"),
    ('Z', "-Z"),
    ('C', "-C"),
    ('j', "--jobs"),
    ('E', "--filterset"),
    ('P', "--profile"),
    ('R', "--rerun"),
];

impl Flags {
    /// Those of a plain `cargo build` in `dir`, which is a release build if this program is one.
    pub fn plain(dir: &Path) -> Self {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        Self { dir: dir.to_owned(), profile: profile.to_owned(), ..Self::default() }
    }

    /// `None` if the command is `cargo run`, which tests nothing.
    pub fn of_test_run(command: &Ancestor) -> Result<Option<Self>, String> {
        let mut flags = Self { dir: command.dir.clone(), ..Self::default() };
        let arguments = command.words.iter().skip(1).take_while(|word| *word != "--");
        let mut words = arguments.flat_map(|word| separate(word)).peekable();
        let (mut verb, mut profile) = (None, None);
        while let Some(word) = words.next() {
            let is_nextest = verb.as_deref() == Some("nextest");
            let mut value = || words.next().unwrap_or_default();
            match word.as_str() {
                "--package" => flags.packages.push(value()),
                "--exclude" => flags.excluded.push(value()),
                "--workspace" | "--all" => flags.is_whole_workspace = true,
                "--features" | "--target" => flags.build.push(format!("{word}={}", value())),
                "--all-features" | "--no-default-features" | "--ignore-rust-version" => {
                    flags.build.push(word.clone());
                }
                "--manifest-path" | "--config" | "-Z" => flags.common.extend([word.clone(), value()]),
                "--locked" | "--offline" | "--frozen" => flags.common.push(word.clone()),
                "--target-dir" => flags.target_dir = Some(value()),
                "--release" => profile = Some("release".to_owned()),
                // Nextest has profiles of its own, which are not cargo's.
                "--profile" if !is_nextest => profile = Some(value()),
                "--cargo-profile" => profile = Some(value()),
                "--archive-file" | "--binaries-metadata" => {
                    return Err(unknown_build("nextest is running an earlier build"));
                }
                // Cargo has already moved to the folder that `-C` names.
                "--color" | "-C" => drop(value()),
                _ if verb.is_none() && !word.starts_with(['-', '+']) => verb = Some(word.clone()),
                _ => {}
            }
            let may_go_on = command.is_split_at_spaces && word == "--features";
            if may_go_on && words.peek().is_some_and(|next| !next.starts_with('-')) {
                return Err(unknown_build("the word after the features may be a feature or a filter"));
            }
        }
        let usual_profile = match verb.as_deref().unwrap_or_default() {
            "test" | "t" | "nextest" => "test",
            "bench" => "bench",
            "run" | "r" => return Ok(None),
            other => return Err(unknown_build(&format!("`cargo {other}` may stand for any flags"))),
        };
        flags.profile = profile.unwrap_or_else(|| usual_profile.to_owned());
        Ok(Some(flags))
    }

    /// The start of a cargo command.
    pub fn cargo(&self, verb: &str) -> Command {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(&self.dir).arg(verb).arg("--quiet").args(&self.common);
        // `cargo metadata` has no flag for it.
        cargo.envs(self.target_dir.iter().map(|dir| ("CARGO_TARGET_DIR", dir)));
        // A parent cargo sets these for its child alone. Build scripts watch them, so they would cause rebuilds.
        let prefixes = ["CARGO_MANIFEST_", "CARGO_PKG_", "CARGO_BIN_EXE_", "NEXTEST_BIN_EXE_", "OUT_DIR"];
        for (name, _) in std::env::vars_os() {
            if prefixes.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
                cargo.env_remove(name);
            }
        }
        cargo
    }
}

/// Writes a word as long flags and separate values: `-rFfast` is `--release`, `--features` and `fast`.
fn separate(word: &str) -> Vec<String> {
    if word.starts_with("--") {
        return word.splitn(2, '=').map(str::to_owned).collect();
    }
    let Some(letters) = word.strip_prefix('-') else { return vec![word.to_owned()] };
    let mut words = Vec::new();
    for (index, letter) in letters.char_indices() {
        if let Some((_, long)) = SHORT_WITH_VALUE.iter().find(|(short, _)| *short == letter) {
            let value = letters[index + 1..].trim_start_matches('=');
            words.push((*long).to_owned());
            words.extend((!value.is_empty()).then(|| value.to_owned()));
            break;
        } else if letter == 'r' {
            words.push("--release".to_owned());
        }
    }
    words
}
