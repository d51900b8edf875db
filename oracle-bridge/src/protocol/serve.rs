//! The worker's end of the protocol, for workers written in Rust.

use std::io::{self, BufRead, Read, Write};
use std::os::fd::AsFd;

use super::{HELLO, Kind, RUN, write_reply};
use crate::closure::catch_panic;
use crate::{Options, Outcome, Request};

/// Answers the harness's requests on stdin and stdout until stdin ends.
///
/// `runtime` names the program and its version for reports. A panic in `answer` is a fault of that one
/// request.
pub fn serve(runtime: &str, mut answer: impl FnMut(&Request) -> Outcome) -> io::Result<()> {
    let mut stdin = io::BufReader::with_capacity(64 << 10, io::stdin().lock());
    // `Stdout` would split a reply into one write per line, and a stray print could land between them.
    let mut stdout = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let (mut line, mut body, mut reply) = (String::new(), Vec::new(), Vec::new());
    let mut options = Options::default();
    while stdin.by_ref().take(crate::MAX_OUTPUT as u64).read_line(&mut line)? > 0 {
        let mut words = line.trim_end().splitn(5, ' ');
        let [Some(verb @ (HELLO | RUN)), Some(mark), Some(id), Some(length), Some(json)] =
            std::array::from_fn(|_| words.next())
        else {
            return Err(io::Error::other(
                "stdin does not speak the worker protocol; let tribunal start this",
            ));
        };
        body.resize(length.parse().map_err(io::Error::other)?, 0);
        stdin.read_exact(&mut body)?;
        if verb == HELLO {
            write_reply(&mut reply, mark, id, Kind::Ready, runtime.as_bytes());
        } else {
            if json != options.json() {
                options = Options::new(serde_json::from_str(json)?);
            }
            let request = Request::new(&body[..], options.clone());
            let outcome = catch_panic(|| answer(&request));
            let (kind, body) = Kind::of(&outcome);
            write_reply(&mut reply, mark, id, kind, &body);
        }
        // What the implementation printed belongs to this request, so it goes out first.
        io::stdout().flush()?;
        stdout.write_all(&reply)?;
        line.clear();
        reply.clear();
    }
    Ok(())
}
