//! Turns a report's escaped text into HTML in which the differences and the spelled-out characters stand out.

use askama::filters::Safe;

use crate::report::Marked;
use crate::util::escape;

pub fn marked(text: &Marked) -> Safe<String> {
    html(text, false)
}

/// The same, with a new line after each `\n`.
pub fn by_line(text: &Marked) -> Safe<String> {
    html(text, true)
}

fn html(text: &Marked, breaks_lines: bool) -> Safe<String> {
    let mut out = String::new();
    for (piece, differs) in text.pieces() {
        out += if differs { "<mark>" } else { "" };
        for (part, is_spelled_out) in escape::split(piece) {
            // Quotes need no escape between tags, and they are a fifth of JSON.
            let part = part.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let line_break = if breaks_lines && part == "\\n" { "<br>" } else { "" };
            out.extend(if is_spelled_out { ["<i>", &part, "</i>", line_break] } else { [&part, "", "", ""] });
        }
        out += if differs { "</mark>" } else { "" };
    }
    Safe(out)
}
