//! Runs an implementation of a contract, wherever it lives.
//!
//! Each kind is an [`Implementation`]: it takes [`Request`]s and gives one [`Answer`] for each.
//!
//! | kind | type |
//! |---|---|
//! | a Python function in worker processes | [`PythonFunction::workers`] |
//! | the same, in this process (feature `embed`) | [`PythonFunction::embedded`] |
//! | a persistent process that speaks the [`protocol`] | [`Worker`], and [`serve`] for its other end |
//! | a process per request | [`Command`] |
//! | a Rust function | [`Closure`] |
//!
//! A [`Confinement`] keeps the processes of any kind from having side effects.
//!
//! # Limits
//!
//! - Unix only: deadlines and clean-up rest on `poll` and process groups.
//! - A child that leaves its process group is not killed with it.
//! - Code that runs in this process, as a [`Closure`] does when it is called directly, cannot be interrupted, and can end the process.

mod cancel;
mod cargo;
mod closure;
mod command;
mod confinement;
mod coverage;
mod error;
mod implementation;
pub mod json;
mod load;
mod log;
mod mistake;
mod outcome;
mod platform;
mod process;
mod program;
pub mod protocol;
mod python;
mod request;
mod restart_limit;
mod temporary;
mod timer;
mod usage;
pub mod value;
mod worker;

pub use cancel::until;
pub use cargo::{CargoTarget, cargo_build, cargo_build_test, package_of_test};
pub use closure::values::{self as port, Values};
pub use closure::{Closure, IntoOutcome, Json};
pub use command::{Command, ExitRules};
pub use confinement::{Confinement, Enforcer};
pub use coverage::Instrumented;
pub use error::Error;
pub use implementation::{Deadlines, Implementation, MAX_LOG, MAX_OUTPUT};
pub use load::last_hold_up;
pub use mistake::Lineage;
pub use outcome::{Answer, Exception, Fault, FaultKind, Outcome};
pub use program::Program;
pub use protocol::serve;
pub use python::{
    Encoding, Facts, ForkServer, FunctionFacts, Interpreter, JsonInput, Loaded, Offers, PythonFunction,
    PythonTarget, Role, embedded_python_executable, installed_packages, mutation, observe_program, probe,
    record, source_constants, split_installed,
};
pub use request::{OptionValue, Options, Request};
pub use temporary::TemporaryFolder;
pub use value::Parameter;
pub use worker::Worker;

/// Kills every process that this crate has started and removes its temporary files, for a program that is
/// about to exit.
///
/// From then on, a thread that starts or reaps a process blocks, so none reports these deaths as faults.
pub fn kill_all() {
    process::kill_all();
    temporary::remove_all();
}
