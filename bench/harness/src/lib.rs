//! The candidate that both test targets call.

use std::cell::RefCell;

use tribunal_normalizer::catalog::Normalizer;

/// The catalog contract's line for `input`.
pub fn normalize(input: &[u8]) -> Vec<u8> {
    thread_local!(static NORMALIZER: RefCell<Normalizer> = RefCell::new(Normalizer::new()));
    let mut line = Vec::new();
    // An error line is an answer like any other.
    let _ = NORMALIZER.with_borrow_mut(|normalizer| normalizer.normalize(input, &mut line).is_ok());
    line
}
