//! Tests of the wheel and of its pytest plugin, outside the checkout. What is installed is the last commit.

#[path = "../support/mod.rs"]
mod support;

mod environment;
mod install;
mod interpreter;
mod outcomes;
mod selection;
mod serving;
