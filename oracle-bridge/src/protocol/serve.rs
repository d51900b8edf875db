//! The worker's end of the protocol, for workers written in Rust.

use std::io::{self, BufRead, Read, Write};

use super::cost::timed;
use super::{Abilities, HELLO, Kind, RUN, Wishes, observed, write_reply};
use crate::closure::{STACK, catch_panic};
use crate::{Answer, Closure, Options, Outcome, Request};

/// Answers the harness's requests on stdin and stdout until stdin ends.
///
/// `runtime` names the program and its version for reports. A panic in `answer` is a fault of that one
/// request.
pub fn serve(runtime: &str, mut answer: impl FnMut(&Request) -> Outcome) -> io::Result<()> {
    let introduction = Abilities::default().measuring().write(runtime);
    serve_from(io::stdin().lock(), &introduction, |request| catch_panic(|| timed(|| answer(request))).into())
}

impl Closure {
    /// Makes this process a worker that answers `requests` on stdout, until they end. The deadline is left
    /// to the harness at the other end.
    pub fn serve(&self, requests: impl Read + Send) -> io::Result<()> {
        let serve = || {
            serve_from(requests, &self.own_abilities().measuring().write("Rust"), |request| {
                self.call(request)
            })
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().name("closure".into()).stack_size(STACK);
            thread.spawn_scoped(scope, serve)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

fn serve_from(
    requests: impl Read,
    mut introduction: &str,
    mut answer: impl FnMut(&Request) -> Answer,
) -> io::Result<()> {
    let mut stdin = io::BufReader::with_capacity(64 << 10, requests);
    // `Stdout` would split a reply into one write per line, and a stray print could land between them.
    let mut stdout = crate::platform::unbuffered_stdout()?;
    let (mut line, mut body, mut reply) = (String::new(), Vec::new(), Vec::new());
    let (mut options, mut wishes) = (Options::default(), Wishes::default());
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
            if !body.is_empty() {
                // A later version may wish for what this one does not know.
                wishes = serde_json::from_slice(&body).unwrap_or_default();
            }
            write_reply(&mut reply, mark, id, Kind::Ready, introduction.as_bytes());
            // Only the first is read, and another comes after every batch.
            introduction = introduction.lines().next().unwrap_or_default();
        } else {
            if json != options.json() {
                options = Options::new(serde_json::from_str(json)?);
            }
            let request = Request::new(&body[..], options.clone());
            let (answer, parts) = match wishes.measure {
                Some(measure) => measure.take(|| answer(&request)),
                None => (answer(&request), Vec::new()),
            };
            let observed = observed::write(&answer, parts).map(|body| (Kind::Observed, body.into()));
            let (kind, body) = observed.unwrap_or_else(|| Kind::of(&answer.outcome));
            write_reply(&mut reply, mark, id, kind, &body);
        }
        // What the implementation printed belongs to this request, so it goes out first. The lock keeps
        // its other threads from printing into the middle of a long reply.
        let mut prints = io::stdout().lock();
        prints.flush()?;
        stdout.write_all(&reply)?;
        line.clear();
        reply.clear();
    }
    Ok(())
}
