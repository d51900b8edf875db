//! What the sweep puts into a number, a run of digits and a text. In each list, the most telling come first.

use std::sync::LazyLock;

use tribunal_bridge::value::{BigInt, Value};

use crate::fuzz::edit::is_vast;

/// The widths of Rust's integers: those that a port most often uses, and the others.
const WIDTHS: [&[u32]; 2] = [&[64, 32], &[16, 8, 128]];
/// So many of the first integers are also tried in pairs: 0, -1 and the limits of the commonest types.
const PAIRED_INTEGERS: usize = 8;

#[derive(Clone)]
pub enum Change {
    Integer(BigInt),
    Plus,
    /// Each digit becomes the one at its index in this string.
    Script(&'static str),
    Newline,
    Empty,
}

pub static OF_NUMBERS: LazyLock<Vec<Change>> = LazyLock::new(|| {
    let power = |bits: u32| BigInt::from(1) << bits;
    // The greatest and the least signed one and the greatest unsigned one, each moved so far out of its type.
    let limits = |bits: u32, beyond: i32| {
        [power(bits - 1) - 1 + beyond, -power(bits - 1) - beyond, power(bits) - 1 + beyond]
    };
    let mut integers = vec![BigInt::from(0), BigInt::from(-1)];
    for (widths, beyond) in [(0, 0), (0, 1), (1, 0), (1, 1), (0, -1), (1, -1)] {
        integers.extend(WIDTHS[widths].iter().flat_map(|bits| limits(*bits, beyond)));
    }
    // This is the first integer that no float holds.
    integers.push(power(f64::MANTISSA_DIGITS) + 1);
    integers.into_iter().map(Change::Integer).collect()
});

pub static OF_DIGITS: LazyLock<Vec<Change>> = LazyLock::new(|| {
    // Python's `int` and `\d` take digits of the first sort. `isdigit` takes the second sort too.
    let (first, last) =
        ([Change::Plus, Change::Script("٠١٢٣٤٥٦٧٨٩")], [Change::Script("⁰¹²³⁴⁵⁶⁷⁸⁹"), Change::Empty]);
    let (paired, others) = OF_NUMBERS.split_at(PAIRED_INTEGERS);
    [&first, paired, &last, others].concat()
});

pub static OF_TEXTS: [Change; 2] = [Change::Newline, Change::Empty];

impl Change {
    pub fn is_vast(&self) -> bool {
        matches!(self, Self::Integer(integer) if is_vast(&Value::Int(integer.clone())))
    }

    /// How many of the first changes in one of the lists are also made in pairs.
    pub fn count_for_pairs(changes: &[Self]) -> usize {
        let first_integer = changes.iter().position(|change| matches!(change, Self::Integer(_)));
        first_integer.map_or(changes.len(), |index| index + PAIRED_INTEGERS)
    }
}
