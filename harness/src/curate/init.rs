//! Writes a new suite.
