//! `--worker`: a contract behind Tribunal's worker protocol. An error line is an output like any other.

use anyhow::{Context, Result};
use tribunal_bridge::{Outcome, Request};
use tribunal_normalizer::catalog::{self, Fixture};
use tribunal_normalizer::{context, preview};

pub fn catalog(fixture: Fixture) -> Result<()> {
    let (mut plain, mut enriching) = (catalog::Normalizer::new(), catalog::Normalizer::enriching(fixture));
    serve(|request, line| {
        let normalizer = if request.options.flag("enrich") { &mut enriching } else { &mut plain };
        _ = normalizer.normalize(&request.input, line);
    })
}

pub fn context() -> Result<()> {
    let mut normalizer = context::Normalizer::new();
    serve(|request, line| _ = normalizer.normalize(&request.input, line))
}

pub fn preview() -> Result<()> {
    let (mut plain, mut html) = (preview::Normalizer::new(), preview::Normalizer::new().html(true));
    serve(|request, line| {
        let normalizer = if request.options.flag("html") { &mut html } else { &mut plain };
        if request.options.flag("absent") {
            normalizer.absent(line);
        } else {
            _ = normalizer.normalize(&request.input, line);
        }
    })
}

fn serve(mut answer: impl FnMut(&Request, &mut Vec<u8>)) -> Result<()> {
    tribunal_bridge::serve(concat!("normalizer ", env!("CARGO_PKG_VERSION")), |request| {
        let mut line = Vec::with_capacity(request.input.len() + 256);
        answer(request, &mut line);
        Outcome::Output(line)
    })
    .context("the worker stopped")
}
