//! The `shlex` crate as a worker, to be compared with Python's `shlex.split`.

use tribunal_bridge::{IntoOutcome, Json, serve};

fn main() -> std::io::Result<()> {
    serve("the shlex crate", |request| {
        let line = str::from_utf8(&request.input).expect("the suite's inputs are text");
        shlex::split(line).map(Json).ok_or("a quote or an escape is left open").into_outcome()
    })
}
