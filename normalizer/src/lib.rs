//! The `tribunal-normalizer` library.
