//! How `--time` is shared out. Each stage may use this part of what is left when it starts, in this order, and what
//! it does not use passes to the next.

/// The cases before each mutant, where new ones are to be added too.
pub const CASES: f64 = 0.4;
/// The search of the oracle alone.
pub const EXPLORING: f64 = 0.4;
/// Tracing the inputs that it found.
pub const TRACING: f64 = 0.25;
/// The search for witnesses, with new cases to choose afterwards and without.
pub const WITNESSES: [f64; 2] = [0.72, 0.9];
/// Within that search: each survivor alone. Survivors in groups get the rest.
pub const ALONE: f64 = 0.5;
/// Finding the witnesses that can serve several mutants.
pub const SHARING: f64 = 0.55;
/// Shrinking witnesses, with new cases to choose afterwards and without.
pub const SHRINKING: [f64; 2] = [0.2, 0.9];
/// Trying the survivors that are left on the new cases.
pub const RESCORING: f64 = 0.5;
