//! A search for each of the oracle's names, as `fuzz` and `compare` both run them, and the table that comes of it.

mod listing;
mod row;
mod searches;
mod turns;

pub use listing::Names;
pub use row::Row;
pub use searches::{Searches, Settings, rows_in};
