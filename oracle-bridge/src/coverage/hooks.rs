//! What SanitizerCoverage calls in an instrumented program. This is no module: it is compiled by itself, and linked in.
//!
//! It does nothing unless [`layout::VARIABLE`] names a file. Threads may race for a counter, which costs only a count.

#![no_std]
#![allow(
    unsafe_code,
    reason = "the compiler calls these through the C ABI, and they write to a shared mapping"
)]

pub mod layout;

use core::ffi::{c_char, c_int, c_uint, c_void};
use core::ptr::{copy_nonoverlapping, null_mut};

use layout::{Comparison, FIRST_SLOT, Header, LIBRARY, MAX_COMPARISONS, MAX_OPERAND};

/// The comparisons after an edge are noted on so many visits to it.
const VISITS: u8 = 8;
/// So many cases of a `match` are noted.
const CASES: usize = 64;

const O_RDWR: c_int = 2;
const SEEK_END: c_int = 2;
const PROT_READ_WRITE: c_int = 3;
const MAP_SHARED: c_int = 1;

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn lseek(file: c_int, offset: isize, whence: c_int) -> isize;
    fn mmap(at: *mut c_void, size: usize, access: c_int, flags: c_int, file: c_int, from: isize) -> *mut u8;
    fn close(file: c_int) -> c_int;
    fn __real_memcmp(left: *const u8, right: *const u8, length: usize) -> c_int;
    fn __real_getrandom(buffer: *mut u8, length: usize, flags: c_uint) -> isize;
}

/// The start of the mapped file. It is null if there is none.
static mut HEADER: *mut Header = null_mut();
/// Indexed by slot.
static mut COUNTERS: *mut u8 = null_mut();

/// Maps the file, and gives each edge's guard its slot.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard_init(start: *mut u32, end: *mut u32) {
    // SAFETY: the guards are one array, and the harness has sized the file for the number of edges in its header.
    unsafe {
        let (path, edges) = (getenv(layout::VARIABLE.as_ptr()), end.offset_from(start) as usize);
        if path.is_null() || !HEADER.is_null() {
            return;
        }
        let file = open(path, O_RDWR);
        let base = mmap(null_mut(), lseek(file, 0, SEEK_END) as usize, PROT_READ_WRITE, MAP_SHARED, file, 0);
        close(file);
        if base as isize != -1 && (*base.cast::<Header>()).edges as usize == edges {
            let slots = base.add(layout::SLOTS_AT).cast::<u32>();
            (HEADER, COUNTERS) = (base.cast(), slots.add(edges).cast::<u8>().sub(FIRST_SLOT as usize));
            copy_nonoverlapping(slots, start, edges);
        }
    }
}

/// The harness reads the table of addresses from the program's file.
#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_pcs_init(_start: *const usize, _end: *const usize) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard(guard: *const u32) {
    // SAFETY: a guard holds `LIBRARY`, which is 0, until the file is mapped, and then a slot that the file has.
    unsafe {
        let slot = *guard;
        if slot != LIBRARY {
            (*HEADER).site = slot;
        }
        if slot >= FIRST_SLOT {
            let counter = COUNTERS.add(slot as usize);
            *counter = (*counter).saturating_add(1);
        }
    }
}

/// Whether a comparison is to be noted now.
#[inline(always)]
fn is_noting() -> bool {
    // SAFETY: the header is mapped if it is not null, and its site is a slot that the file has.
    unsafe {
        !HEADER.is_null() && (*HEADER).is_studying != 0 && {
            let site = (*HEADER).site;
            site >= FIRST_SLOT && *COUNTERS.add(site as usize) <= VISITS
        }
    }
}

/// The file must be mapped, and both operands must have `length` bytes.
unsafe fn note(left: *const u8, right: *const u8, length: usize, are_integers: bool) {
    // SAFETY: the index is read once, and is within the array.
    unsafe {
        let (index, length) = ((*HEADER).comparisons as usize, length.min(MAX_OPERAND));
        if index < MAX_COMPARISONS {
            (*HEADER).comparisons = index as u32 + 1;
            let entry = &mut *HEADER.byte_add(layout::COMPARISONS_AT).cast::<Comparison>().add(index);
            (entry.site, entry.length) = ((*HEADER).site, length as u16);
            entry.are_integers = are_integers.into();
            copy_nonoverlapping(left, entry.operands[0].as_mut_ptr(), length);
            copy_nonoverlapping(right, entry.operands[1].as_mut_ptr(), length);
        }
    }
}

/// Where an operand is a constant, it comes first.
macro_rules! comparison_hooks {
    ($($integer:ty: $($name:ident)+;)+) => {$($(
        #[unsafe(no_mangle)]
        extern "C" fn $name(wanted: $integer, seen: $integer) {
            if is_noting() {
                // SAFETY: the file is mapped, and each array has the integer's size.
                unsafe { note(seen.to_le_bytes().as_ptr(), wanted.to_le_bytes().as_ptr(), size_of::<$integer>(), true) }
            }
        }
    )+)+};
}

comparison_hooks! {
    u8: __sanitizer_cov_trace_cmp1 __sanitizer_cov_trace_const_cmp1;
    u16: __sanitizer_cov_trace_cmp2 __sanitizer_cov_trace_const_cmp2;
    u32: __sanitizer_cov_trace_cmp4 __sanitizer_cov_trace_const_cmp4;
    u64: __sanitizer_cov_trace_cmp8 __sanitizer_cov_trace_const_cmp8;
}

/// `table` holds the number of cases, their width in bits, and then each case.
#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_switch(seen: u64, table: *const u64) {
    if is_noting() {
        // SAFETY: the file is mapped, and the compiler has made the table.
        unsafe {
            let (cases, width) = (*table as usize, (*table.add(1) as usize).div_ceil(8).min(8));
            for index in 0..cases.min(CASES) {
                note(
                    seen.to_le_bytes().as_ptr(),
                    (*table.add(2 + index)).to_le_bytes().as_ptr(),
                    width,
                    true,
                );
            }
        }
    }
}

/// The linker sends the program's calls of `memcmp` here.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_memcmp(left: *const u8, right: *const u8, length: usize) -> c_int {
    // SAFETY: the caller has given two arrays of this length.
    unsafe {
        if is_noting() && length > 0 {
            note(left, right, length, false);
        }
        __real_memcmp(left, right, length)
    }
}

/// The compiler calls `bcmp` where only equality matters.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_bcmp(left: *const u8, right: *const u8, length: usize) -> c_int {
    // SAFETY: the two functions ask the same of their callers.
    unsafe { __wrap_memcmp(left, right, length) }
}

/// Gives each `HashMap` the same keys in every run, so that a search's seed decides which branches are taken.
/// The standard library asks for those with `GRND_INSECURE`, which no other use of chance may.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_getrandom(buffer: *mut u8, length: usize, flags: c_uint) -> isize {
    const GRND_INSECURE: c_uint = 4;
    // SAFETY: the caller has given a buffer of this length.
    unsafe {
        if HEADER.is_null() || flags != GRND_INSECURE {
            return __real_getrandom(buffer, length, flags);
        }
        buffer.write_bytes(1, length);
    }
    length as isize
}
