//! JSON's one spelling, and paths into it.

mod canonical;
mod path;

pub use canonical::canonical;
pub use path::{key_step, path_at};
pub use tribunal_bridge::json::{Kind, Node, decode_string, explain};
