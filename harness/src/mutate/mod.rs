//! Mutation scoring.
