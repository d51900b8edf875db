//! Keeps a call that nobody wrote from changing anything outside its scratch folder.
//!
//! A confined process must ask before it does what could be a side effect. On Linux the [`kernel`] makes it ask, and
//! elsewhere Python's [`audit_hook`] does. Either way the question is an [`action`], the [`policy`] gives the verdict,
//! and the [`supervisor`] remembers what was stopped, so that the call's reply is not taken for an answer.

mod action;
mod audit_hook;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "no_kernel.rs"
)]
mod kernel;
mod launcher;
mod limits;
mod policy;
mod scratch;
mod supervisor;

use std::sync::LazyLock;

pub(crate) use limits::LargeAllocations;
use serde::Serialize;
pub(crate) use supervisor::Supervisor;

/// What the processes of an implementation may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Confinement {
    /// Anything. This is for the cases that a person wrote.
    #[default]
    AsWritten,
    /// Anything, within a limit on memory. This is for made-up calls whose side effects the user has allowed.
    Lifted,
    /// They run in a scratch folder, which links to all that their own folder holds, and change nothing outside it.
    Scratch,
    /// They run in their own folder, and change nothing but temporary files. So a call does just what it would do as
    /// a case, unless it is stopped.
    InPlace,
}

impl Confinement {
    /// The last line of an error that confinement is the cause of.
    pub const ADVICE: &str =
        "to allow side effects, give --side-effects, or set `side_effects = true` under [fuzz] in suite.toml";

    /// What enforces it on this system. `None` if it allows side effects.
    pub fn enforcer(self) -> Option<Enforcer> {
        static AVAILABLE: LazyLock<Enforcer> =
            LazyLock::new(|| if kernel::is_available() { Enforcer::Kernel } else { Enforcer::AuditHook });
        matches!(self, Self::Scratch | Self::InPlace).then(|| *AVAILABLE)
    }
}

/// What stops a side effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Enforcer {
    /// Linux, which sees all code.
    Kernel,
    /// Python's audit hook, which sees only what is done through Python's own functions.
    AuditHook,
}
