//! What every other layer stands on. Nothing here knows of suites or cases.

pub mod conflict;
mod context;
mod digest;
mod error;
pub mod escape;
pub mod files;
pub mod git;
pub mod near;
mod pairing;
pub mod parallel;
pub mod platform;
mod progress;
pub mod replace;
pub mod source;
mod status;
mod stop;

pub use context::{Cancel, Context};
pub use digest::Digest;
pub(crate) use error::refuse;
pub use error::{Error, Result};
pub use pairing::pair_up;
pub use progress::Progress;
pub use status::Status;
pub use stop::Stop;
