//! Watches an oracle from the inside, for the fuzzer: which branches an input takes, and what it is compared with.

mod interface;
mod study;

use std::path::PathBuf;

pub use interface::{Callable, Hint, Interface, Members, ParameterHint};
use serde::Deserialize;
pub use study::{Comparison, GroupMatch, Operand, Pattern, Regex, Relation, Study};

pub use crate::protocol::Observation;
pub use crate::value::ParameterKind;

/// Where the probes are. It is the same in every process.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Survey {
    /// The files that have probes. There are none if the oracle has no Python source.
    pub files: Vec<File>,
    /// Each function in them.
    pub functions: Vec<Function>,
    /// The ranges of probes that fire where two numbers that are compared are far apart, in order.
    pub far_distances: Vec<(u32, u32)>,
    /// What calls can name, and with which types.
    pub interface: Interface,
}

/// One file that has probes.
#[derive(Clone, Debug, Deserialize)]
pub struct File {
    /// Its path from the function's folder, or else from the top of its package.
    pub label: String,
    /// Where it is.
    pub path: PathBuf,
}

/// One function that has probes.
#[derive(Clone, Debug, Deserialize)]
pub struct Function {
    /// Its name, after those of the classes and functions that hold it.
    pub name: String,
    /// The index of its file.
    pub file: usize,
    /// The probes of its branches, of which there are none if it is not the oracle's code. The first fires as it is
    /// entered. Any probe that is no function's branch tells of something finer, such as how near two numbers were.
    pub branches: Vec<u32>,
    /// For each branch: its line, and what must happen there, in words that follow "never".
    pub ways: Vec<(usize, String)>,
    /// The indices of the functions that it may call, as far as names say.
    pub callees: Vec<usize>,
    /// Whether a case can call it directly.
    pub is_entry: bool,
}

impl Survey {
    /// The functions that pass `is_start`, and all that those may call, in order.
    pub fn functions_from(&self, is_start: impl Fn(&Function) -> bool) -> Vec<&Function> {
        let mut is_taken: Vec<_> = self.functions.iter().map(is_start).collect();
        let mut pending: Vec<_> = (0..is_taken.len()).filter(|index| is_taken[*index]).collect();
        while let Some(index) = pending.pop() {
            let callees = self.functions[index].callees.iter();
            pending.extend(callees.filter(|callee| !std::mem::replace(&mut is_taken[**callee], true)));
        }
        self.functions.iter().zip(is_taken).filter(|(_, is_taken)| *is_taken).map(|(it, _)| it).collect()
    }
}
