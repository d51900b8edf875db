//! A worker that upper-cases ASCII letters, and rejects an empty input. `serve` speaks the protocol.

use tribunal_bridge::{IntoOutcome, serve};

fn upper(input: &[u8]) -> Result<Vec<u8>, &'static str> {
    if input.is_empty() { Err("empty") } else { Ok(input.to_ascii_uppercase()) }
}

fn main() -> std::io::Result<()> {
    serve("Rust", |request| upper(&request.input).into_outcome())
}
