//! The `tribunal` library.
