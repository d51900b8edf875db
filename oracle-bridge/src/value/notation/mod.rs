//! Values, calls and replies in Python's notation, as people and manifests write them.
//!
//! It is data: reading it builds a [`Value`](super::Value) and runs nothing. The reader takes what a Python programmer
//! types or pastes from `repr`. The writer gives one text for each value, on one line, and the reader gives the value back.

mod error;
mod names;
mod operators;
mod quote;
mod read;
mod write;
mod write_calls;

pub use error::SyntaxError;
pub use names::is_literal_type;
pub(super) use names::{check_binding, check_name, module_of};
pub(super) use write_calls::imports;
