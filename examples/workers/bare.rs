//! A worker that upper-cases ASCII letters, and rejects an empty input. It has no dependency.

use std::io::{self, BufRead, Read, Write};

fn main() -> io::Result<()> {
    let (mut stdin, mut stdout, mut line) = (io::stdin().lock(), io::stdout().lock(), String::new());
    while stdin.read_line(&mut line)? > 0 {
        let [verb, mark, id, length, _options] = line.splitn(5, ' ').collect::<Vec<_>>()[..] else {
            return Err(io::Error::other("this is not a request"));
        };
        let mut input = vec![0; length.parse().map_err(io::Error::other)?];
        stdin.read_exact(&mut input)?;
        let (kind, body) = match verb {
            "hello" => ("ready/1", b"Rust".to_vec()),
            _ if input.is_empty() => ("rejected", b"empty".to_vec()),
            _ => ("output", input.to_ascii_uppercase()),
        };
        let head = format!("reply {mark} {id} {kind} {}\n", body.len());
        stdout.write_all(&[head.as_bytes(), &body, b"end\n"].concat())?;
        stdout.flush()?;
        line.clear();
    }
    Ok(())
}
