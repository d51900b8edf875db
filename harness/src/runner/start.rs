//! Remembers the folder that the program was started in.
//!
//! A copy of the test program runs `main` from its beginning, so it must start in that folder even if `main`
//! has since moved to another.

use std::path::PathBuf;
use std::sync::OnceLock;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

// SAFETY: the loader calls each pointer in this section before `main`, as a C function. This one only asks
// for the current folder and allocates, which needs nothing of Rust's runtime, and it does not unwind.
// There is no safe way to run code before the user's `main`.
#[allow(unsafe_code)]
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static BEFORE_MAIN: extern "C" fn() = remember;

extern "C" fn remember() {
    folder();
}

/// The current folder as it was before `main`.
pub fn folder() -> PathBuf {
    FOLDER.get_or_init(|| std::env::current_dir().unwrap_or_else(|_| ".".into())).clone()
}
