//! The file through which an instrumented program tells what it has done. The hooks and the harness both map it so.
//!
//! A [`Header`] comes first. Then there are [`MAX_COMPARISONS`] of [`Comparison`], a 32-bit slot for each edge of the
//! program, and a counter of one byte for each slot from [`FIRST_SLOT`] on.

use core::ffi::CStr;
use core::mem::size_of;

/// The variable that holds the file's path.
pub const VARIABLE: &CStr = c"TRIBUNAL_COVERAGE_FILE";
/// How many comparisons one request can report.
pub const MAX_COMPARISONS: usize = 2048;
/// How much of an operand is kept.
pub const MAX_OPERAND: usize = 32;
/// The slot of an edge in a library that the port may have called.
pub const LIBRARY: u32 = 0;
/// The slot of an edge in the code that serves the port.
pub const SERVING: u32 = 1;
/// Each edge of the port's own has a slot of its own, from this number on.
pub const FIRST_SLOT: u32 = 2;

/// Where the comparisons start.
pub const COMPARISONS_AT: usize = size_of::<Header>();
/// Where the slots start.
pub const SLOTS_AT: usize = COMPARISONS_AT + MAX_COMPARISONS * size_of::<Comparison>();

/// The start of the file.
#[repr(C)]
pub struct Header {
    /// How many comparisons have been noted.
    pub comparisons: u32,
    /// The slot of the last edge that was not a library's.
    pub site: u32,
    /// Comparisons are noted unless this is 0.
    pub is_studying: u32,
    /// How many edges the program has. Another program that inherits the variable leaves the file alone.
    pub edges: u32,
}

/// Two things that were compared.
#[repr(C)]
pub struct Comparison {
    /// The slot of the edge that led to it.
    pub site: u32,
    /// How many bytes of each operand count.
    pub length: u16,
    /// They are little-endian integers unless this is 0.
    pub are_integers: u16,
    /// The one that may come from the input, and then the one that may be a constant.
    pub operands: [[u8; MAX_OPERAND]; 2],
}
