//! Watches an oracle from the inside, for the fuzzer: which branches an input takes, and what it is compared with.

mod interface;
mod study;

pub use interface::{Callable, Hint, Interface, ParameterHint, ParameterKind};
use serde::Deserialize;
pub use study::{Comparison, GroupMatch, Operand, Pattern, Regex, Relation, Study};

/// A request that has this option, set to true, is also studied. The function does not get it.
pub const STUDY: &str = "$study";
/// With this option, a call is cut short as a timeout before it writes a file, starts a process or uses a socket.
pub const CONFINE: &str = "$confine";

/// What the probes saw of one request.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// Each probe that fired, in order. A probe has the same number in every process.
    pub trace: Vec<u32>,
    /// Only for a request with the option [`STUDY`].
    pub study: Option<Study>,
}

/// Where the probes are. It is the same in every process.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Survey {
    /// The files that have probes, as short labels. There are none if the oracle has no Python source.
    pub files: Vec<String>,
    /// Each function in them.
    pub functions: Vec<Function>,
    /// What calls can name, and with which types.
    pub interface: Interface,
}

/// One function that has probes.
#[derive(Clone, Debug, Deserialize)]
pub struct Function {
    /// The probes of its branches. The first fires as it is entered. Any probe that is no function's branch tells
    /// of something finer, such as how near two numbers were.
    pub branches: Vec<u32>,
    /// The indices of the functions that it may call, as far as names say.
    pub callees: Vec<usize>,
}
