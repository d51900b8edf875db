//! The `tribunal-bridge` library.
