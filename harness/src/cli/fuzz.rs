//! `tribunal fuzz`

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments, _: crate::settings::Settings) -> crate::Result<crate::exit::Status> {
    crate::error::refuse!("`fuzz` is not part of this build")
}
