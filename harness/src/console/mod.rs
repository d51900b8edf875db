//! What the command line and the test runner share: the terminal, report files, the environment and signals.

#[cfg(feature = "cli")]
mod bars;
pub mod destination;
pub mod exit;
pub mod interrupt;
pub mod output;
pub mod progress;
pub mod search;

use tribunal_bridge::Interpreter;

use crate::util::{Context, Result, refuse};

/// The context that the `TRIBUNAL_` variables ask for, which a signal cancels.
pub fn context() -> Result<Context> {
    let mut context = Context::default();
    (context.embed, context.reveal) = (switch("TRIBUNAL_EMBED")?, switch("TRIBUNAL_REVEAL")?);
    context.probes_port = !switch("TRIBUNAL_NO_PORT_PROBES")?;
    (context.python, context.cancel) = (Interpreter::from_environment(), interrupt::install());
    Ok(context)
}

fn switch(name: &str) -> Result<bool> {
    match std::env::var_os(name).unwrap_or_default().to_str() {
        Some("" | "0") => Ok(false),
        Some("1") => Ok(true),
        _ => refuse!("{name} must be 1 or 0"),
    }
}

/// Reads a count that cannot be zero.
pub fn positive<T: std::str::FromStr>(text: &str) -> Result<T, &'static str> {
    text.parse().or(Err("give a whole number from 1 up"))
}
