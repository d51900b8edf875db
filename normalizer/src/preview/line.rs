//! The three forms of the preview's line, and the HTML sink.

use super::{Gate, Rejection};
use crate::json::write;

/// PREV-015. `title` appends the title's content.
#[inline(always)]
pub(super) fn accepted(out: &mut Vec<u8>, quantity: u8, title: impl Fn(&mut Vec<u8>)) {
    out.extend_from_slice(br#"{"decision":"ACCEPT","reason":"public-preview-valid","schemaValid":true,"#);
    out.extend_from_slice(br#""domainValid":true,"previewRecord":{"title":""#);
    title(out);
    out.extend_from_slice(br#"","quantity":"#);
    write::integer(out, quantity.into());
    out.extend_from_slice(br#"},"parsed":true,"normalizedTitle":""#);
    title(out);
    out.push(b'"');
}

/// PREV-018
pub(super) fn absent(out: &mut Vec<u8>) {
    out.extend_from_slice(
        br#"{"decision":"NOT-COMPUTED","reason":null,"schemaValid":null,"domainValid":null,"#,
    );
    out.extend_from_slice(br#""previewRecord":null,"parsed":null,"normalizedTitle":null"#);
}

/// PREV-016
pub(super) fn rejected(out: &mut Vec<u8>, rejection: &Rejection) {
    out.extend_from_slice(br#"{"decision":"REJECT","reason":"#);
    write::string(out, rejection.reason());
    out.extend_from_slice(br#","schemaValid":"#);
    write::literal(out, Some(rejection.gate() > Gate::Schema));
    out.extend_from_slice(br#","domainValid":false,"previewRecord":null,"parsed":"#);
    write::literal(out, Some(rejection.gate() > Gate::Parse));
    out.extend_from_slice(br#","normalizedTitle":"#);
    string_or_null(out, rejection.normalized_title.as_deref());
}

/// PREV-019, PREV-020
#[inline(always)]
pub(super) fn end(out: &mut Vec<u8>, html: bool, accepted_title: Option<&str>) {
    if html {
        out.extend_from_slice(br#","htmlText":"#);
        string_or_null(out, accepted_title.map(html_text).as_deref());
    }
    out.extend_from_slice(b"}\n");
}

fn string_or_null(out: &mut Vec<u8>, text: Option<&str>) {
    match text {
        Some(text) => write::string(out, text),
        None => write::literal(out, None),
    }
}

/// A title as it goes into HTML text or a quoted attribute, and into no other sink (PREV-019).
pub fn html_text(title: &str) -> String {
    let mut html = String::with_capacity(title.len());
    for character in title.chars() {
        match character {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' => html.push_str("&quot;"),
            '\'' => html.push_str("&#x27;"),
            _ => html.push(character),
        }
    }
    html
}
