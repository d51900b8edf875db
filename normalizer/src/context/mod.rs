//! The context contract: a security context becomes its canonical form, that form's hash and a verdict.
//!
//! ```
//! use tribunal_normalizer::context::{Decision, Normalizer};
//!
//! let input = br#"{"tsc_version": "2.0", "subject": {"kind": " Agent"}, "action": {"kind": "other"},
//!                  "provenance": {"source": "client_asserted"}}"#;
//! let mut normalizer = Normalizer::new();
//! let snapshot = normalizer.evaluate(input)?;
//! assert_eq!(snapshot.decision, Decision::Skip);
//! assert!(snapshot.canonical.starts_with(br#"{"action":{"kind":"other"},"#));
//! # Ok::<(), tribunal_normalizer::context::Rejection>(())
//! ```

mod field;
mod rejection;
mod schema;
mod text;
mod verdict;
mod walk;

pub use rejection::{Cause, Code, Rejection};
pub use verdict::{Decision, Reason};

use sha2::{Digest, Sha256};

use crate::json::{self, Storage, write};

/// The most bytes in an input (CTX-001).
pub const MAX_INPUT_BYTES: usize = 1 << 20;
/// The most objects and arrays that may be open at once (CTX-007).
pub const MAX_DEPTH: usize = 32;
/// The largest count, and the largest magnitude of a number in an open object (CTX-019, CTX-022).
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// Normalizes contexts, reusing its memory from one to the next.
#[derive(Clone, Debug, Default)]
pub struct Normalizer {
    storage: Storage,
    canonical: Vec<u8>,
}

/// An accepted context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snapshot<'a> {
    /// What to do about the action.
    pub decision: Decision,
    /// The rule that decided.
    pub reason: Reason,
    /// The SHA-256 of `canonical` (CTX-084).
    pub hash: [u8; 32],
    /// The normalized context in the form of RFC 8785.
    pub canonical: &'a [u8],
}

impl Normalizer {
    /// A normalizer. The contract has no options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends the contract's line for `input` to `out`.
    ///
    /// # Errors
    ///
    /// If the line that was appended is an error line, the rejection that it reports.
    pub fn normalize(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<(), Rejection> {
        self.evaluate(input).inspect_err(|rejection| rejection.write_line(out))?.write_line(out);
        Ok(())
    }

    /// Normalizes `input` and gives the parts of the answer instead of a line.
    ///
    /// # Errors
    ///
    /// The first fault, in the contract's order.
    pub fn evaluate(&mut self, input: &[u8]) -> Result<Snapshot<'_>, Rejection> {
        let at_root = |cause, offset| Rejection { cause, pointer: String::new(), offset };
        // CTX-001
        if input.len() > MAX_INPUT_BYTES {
            return Err(at_root(Cause::TooLarge, MAX_INPUT_BYTES));
        }
        // CTX-003
        let text = json::utf8(input).map_err(|offset| at_root(Cause::InvalidUtf8, offset))?;
        // CTX-002, CTX-004, CTX-005, CTX-007
        let document = self.storage.read(text, json::bom_len(input), MAX_DEPTH);
        let document = document.map_err(|error| at_root(Cause::Syntax(error.kind), error.offset))?;
        // CTX-006
        if let Some(offset) = document.repeated_key() {
            return Err(at_root(Cause::RepeatedKey, offset));
        }
        // CTX-008
        let root = document.root();
        if root.members().is_none() {
            return Err(at_root(Cause::NotAnObject, root.offset()));
        }

        self.canonical.clear();
        let facts = walk::normalize(root, &mut self.canonical).map_err(|fault| fault.locate(&document))?;
        let (decision, reason) = facts.verdict();
        Ok(Snapshot {
            decision,
            reason,
            hash: Sha256::digest(&self.canonical).into(),
            canonical: &self.canonical,
        })
    }
}

impl Snapshot<'_> {
    /// The hash as the line has it: 64 lower-case hex digits.
    pub fn hash_hex(&self) -> String {
        self.hash.into_iter().flat_map(write::hex_digits).map(char::from).collect()
    }

    /// CTX-080
    fn write_line(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(br#"{"status":"ok","decision":""#);
        out.extend_from_slice(self.decision.as_str().as_bytes());
        out.extend_from_slice(br#"","reason":""#);
        out.extend_from_slice(self.reason.as_str().as_bytes());
        out.extend_from_slice(br#"","input_snapshot_hash":""#);
        out.extend_from_slice(self.hash.map(write::hex_digits).as_flattened());
        out.extend_from_slice(br#"","context":"#);
        out.extend_from_slice(self.canonical);
        out.extend_from_slice(b"}\n");
    }
}
