//! `tribunal init`

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments, _: crate::settings::Settings) -> crate::Result<crate::exit::Status> {
    crate::error::refuse!("`init` is not part of this build")
}
