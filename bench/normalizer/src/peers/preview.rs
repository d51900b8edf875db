//! The preview on serde_json: a borrowed struct in, and the line out in two ways.

use std::borrow::Cow;

use serde::Deserialize;

use super::{nfc, write_integer};
use crate::race::Runner;

pub fn runners(inputs: &[Vec<u8>]) -> [Runner<'_>; 2] {
    [
        Runner::new("json-canon", inputs, |input, out| {
            normalize(input, out, |out, title| json_canon::to_writer(out, title).ok())
        }),
        Runner::new("serde_json", inputs, |input, out| {
            normalize(input, out, |out, title| serde_json::to_writer(out, title).ok())
        }),
    ]
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Preview<'a> {
    #[serde(borrow)]
    title: Cow<'a, str>,
    quantity: u8,
}

fn normalize(
    input: &[u8],
    out: &mut Vec<u8>,
    write: impl Fn(&mut Vec<u8>, &str) -> Option<()>,
) -> Option<()> {
    (input.len() <= 128).then_some(())?;
    let text = simdutf8::basic::from_utf8(input).ok()?;
    let preview: Preview = serde_json::from_str(text.strip_prefix('\u{FEFF}').unwrap_or(text)).ok()?;
    let title = nfc(&preview.title);
    let fits = !title.is_empty() && (title.len() <= 40 || title.chars().count() <= 40);
    (fits && (1..=3).contains(&preview.quantity)).then_some(())?;
    out.extend_from_slice(br#"{"decision":"ACCEPT","reason":"public-preview-valid","schemaValid":true,"#);
    out.extend_from_slice(br#""domainValid":true,"previewRecord":{"title":"#);
    write(out, &title)?;
    out.extend_from_slice(br#","quantity":"#);
    write_integer(out, preview.quantity);
    out.extend_from_slice(br#"},"parsed":true,"normalizedTitle":"#);
    write(out, &title)?;
    out.extend_from_slice(b"}\n");
    Some(())
}
