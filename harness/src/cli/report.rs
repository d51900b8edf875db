//! `tribunal report`

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments) -> crate::Result<crate::exit::Status> {
    crate::error::refuse!("`report` is not part of this build")
}
