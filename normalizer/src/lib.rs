//! Byte-exact normalizers for three JSON contracts: [`catalog`], [`context`] and [`preview`].
//!
//! Each module has a reusable `Normalizer`. Its `normalize` appends the contract's one line to a buffer,
//! and returns a typed rejection when that line is an error line.
//!
//! ```
//! let mut normalizer = tribunal_normalizer::catalog::Normalizer::new();
//! let mut out = Vec::new();
//! normalizer.normalize(br#"{"quantity": 2, "id": "a", "label": " Tea "}"#, &mut out)?;
//! assert!(out.ends_with(b"[{\"id\":\"a\",\"label\":\"Tea\",\"quantity\":2}]}\n"));
//! # Ok::<(), tribunal_normalizer::catalog::Rejection>(())
//! ```
//!
//! All three stand on [`json`], which knows no contract.

pub mod catalog;
pub mod context;
pub mod json;
pub mod preview;
mod unicode;
