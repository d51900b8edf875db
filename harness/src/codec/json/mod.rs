//! JSON's one spelling, paths into it, and where two texts of it differ.

mod canonical;
mod difference;
mod path;

pub use canonical::canonical;
pub use difference::{layout, mismatches};
pub use path::{key_step, path_at};
pub use tribunal_bridge::json::{Kind, Node, decode_string, explain};

/// How many JSON values the text is, if it is nothing else.
pub fn count_values(text: &[u8]) -> Option<usize> {
    let values = serde_json::Deserializer::from_str(str::from_utf8(text).ok()?);
    values.into_iter::<serde::de::IgnoredAny>().try_fold(0, |count, value| value.ok().map(|_| count + 1))
}
