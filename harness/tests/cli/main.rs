//! Tests of the `tribunal` command, run as a user runs it, on small suites.

#[path = "../support/mod.rs"]
mod support;

mod add;
mod arguments;
mod branches;
mod cache;
mod check;
mod checklist;
mod compare;
#[cfg(target_os = "linux")]
mod confinement;
mod controls;
mod corpus;
mod crash_safety;
mod diff;
mod faults;
mod freeze;
mod fuzz;
mod hidden;
mod hidden_files;
mod html;
mod init;
mod install;
mod io;
mod known_failures;
mod library;
mod limits;
mod lock;
mod manual;
mod mutate;
mod named_code;
mod names;
mod nothing_skipped;
mod oracle_failures;
mod ordinary_files;
mod protocol;
mod published;
mod record;
mod reports;
mod scope;
mod sources;
mod stored;
mod surroundings;
mod teams;
mod values;
