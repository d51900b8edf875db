//! Values, calls and replies in their two spellings: the notation and the wire.

#[path = "../support/mod.rs"]
mod support;

mod against_python;
mod generate;
mod limits;
mod notation;
mod round_trips;
mod through_python;
mod wire;
