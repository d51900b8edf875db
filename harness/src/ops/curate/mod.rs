//! What the verbs that write cases share. Every answer written here comes from the oracle or the user.

mod consult;
pub mod json_input;
mod pending;
mod screen;
mod stability;

pub use consult::{consult_oracle, signatures};
pub use pending::{NewCase, OnObjection, Pending, Placement, add_found, save_found};
