//! `tribunal completions`

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> crate::Result<crate::exit::Status> {
    crate::error::refuse!("`completions` is not part of this build")
}
