//! The context's string treatments as serde types. A string is copied only if it changes.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::nfc;

#[derive(Serialize)]
pub struct Text<'a, const BOUND: usize>(pub Cow<'a, str>);

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Folded<'a, const BOUND: usize>(pub Cow<'a, str>);

#[derive(Serialize)]
pub struct Domain<'a>(Cow<'a, str>);

#[derive(Serialize)]
pub struct Set<'a, const ITEMS: usize, const BOUND: usize>(pub Vec<Folded<'a, BOUND>>);

#[derive(Deserialize)]
struct Raw<'a>(#[serde(borrow)] Cow<'a, str>);

fn composed(text: Cow<'_, str>) -> Cow<'_, str> {
    match nfc(&text) {
        Cow::Owned(changed) => Cow::Owned(changed),
        Cow::Borrowed(_) => text,
    }
}

pub fn plain(text: Cow<'_, str>) -> Cow<'_, str> {
    let padding = |character: char| character.is_whitespace() || ('\u{1C}'..='\u{1F}').contains(&character);
    match composed(text) {
        Cow::Borrowed(text) => Cow::Borrowed(text.trim_matches(padding)),
        Cow::Owned(text) if text.trim_matches(padding).len() == text.len() => Cow::Owned(text),
        Cow::Owned(text) => Cow::Owned(text.trim_matches(padding).to_owned()),
    }
}

fn folded(text: Cow<'_, str>) -> Cow<'_, str> {
    let text = plain(text);
    let lower = text.is_ascii() && !text.bytes().any(|byte| byte.is_ascii_uppercase());
    if lower { text } else { composed(text.to_lowercase().into()) }
}

fn bounded<E: Error>(text: Cow<'_, str>, bound: usize) -> Result<Cow<'_, str>, E> {
    if text.len() <= bound || text.chars().count() <= bound { Ok(text) } else { Err(E::custom("oversized")) }
}

impl<'de: 'a, 'a, const BOUND: usize> Deserialize<'de> for Text<'a, BOUND> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        bounded(plain(Raw::deserialize(input)?.0), BOUND).map(Self)
    }
}

impl<'de: 'a, 'a, const BOUND: usize> Deserialize<'de> for Folded<'a, BOUND> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        bounded(folded(Raw::deserialize(input)?.0), BOUND).map(Self)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Domain<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut name = folded(Raw::deserialize(input)?.0);
        if name.ends_with('.') {
            name.to_mut().pop();
        }
        bounded(name, 253).map(Self)
    }
}

impl<'de: 'a, 'a, const ITEMS: usize, const BOUND: usize> Deserialize<'de> for Set<'a, ITEMS, BOUND> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut items = Vec::deserialize(input)?;
        if items.len() > ITEMS {
            return Err(D::Error::custom("oversized"));
        }
        items.sort_unstable();
        items.dedup();
        Ok(Self(items))
    }
}
