//! JSON's one spelling, paths into it, and where two texts of it differ.

mod canonical;
mod difference;
mod path;

pub use canonical::canonical;
pub use difference::mismatches;
pub use path::{key_step, path_at};
pub use tribunal_bridge::json::{Kind, Node, decode_string, explain};
