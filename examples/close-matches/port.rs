//! The `similar` crate as a worker, to be compared with Python's `difflib.get_close_matches`.

use tribunal_bridge::Closure;

fn close_matches<'a>(word: &str, possibilities: Vec<&'a str>, n: usize, cutoff: f32) -> Vec<&'a str> {
    similar::get_close_matches(word, &possibilities, n, cutoff)
}

fn main() -> std::io::Result<()> {
    Closure::values(close_matches).serve(std::io::stdin())
}
