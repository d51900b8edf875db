//! Decides whether a command that has ended gave an output, gave a rejection or crashed.

use std::process::ExitStatus;

use regex_lite::Regex;

use super::crash::{Crash, Stderr};
use crate::{FaultKind, MAX_LOG, Outcome};

/// What a command's exit code means. Any code not listed is a crash, and so is any code at all if stderr
/// shows a usage error, a panic or a traceback.
#[derive(Clone, Debug)]
pub struct ExitRules {
    /// Codes that mean "stdout is the answer".
    pub accept: Vec<i32>,
    /// Codes that mean "input rejected".
    pub reject: Vec<i32>,
    /// What stderr must hold for such a code to be a rejection.
    pub reject_stderr: Option<Regex>,
}

impl Default for ExitRules {
    fn default() -> Self {
        Self { accept: vec![0], reject: Vec::new(), reject_stderr: None }
    }
}

impl ExitRules {
    pub(super) fn outcome(&self, status: ExitStatus, stdout: Vec<u8>, stderr: &Stderr<'_>) -> Outcome {
        let crash = |why: &str| Outcome::fault(FaultKind::Crash, format!("it ended with {status}{why}"));
        let Some(code) = status.code() else { return crash("") };
        let is_rejecting = self.reject.contains(&code);
        let pattern = self.reject_stderr.as_ref().filter(|_| is_rejecting);
        match stderr.crash(pattern) {
            Some(Crash::Unmatched(what)) if pattern.is_some() => {
                crash(&format!(" and {what}, whose message on stderr does not match `reject_stderr`"))
            }
            Some(Crash::Certain(what) | Crash::Unmatched(what)) => crash(&format!(" and {what}")),
            None if is_rejecting => match stderr.rejection(pattern) {
                Some(_) if let Some(mistake) = stderr.mistake(pattern) => Outcome::Raised(mistake),
                Some(line) => Outcome::Rejected(line[..line.floor_char_boundary(MAX_LOG)].to_owned()),
                None => crash(", and stderr does not match `reject_stderr`"),
            },
            None if self.accept.contains(&code) => Outcome::Output(stdout),
            None => crash(", which is in neither `accept_exit` nor `reject_exit`"),
        }
    }
}
