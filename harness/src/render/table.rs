//! Lays rows of text out in columns.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::{plain, put};

/// The cells may have styles. Those in the columns of `numbers` are set to the right.
pub fn lay_out(heads: &[&str], numbers: Range<usize>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let head = Vec::from_iter(heads.iter().map(|head| (*head).to_owned()));
    let rows = Vec::from_iter([head].into_iter().chain(rows));
    let width = |cell: &str| plain(cell).width();
    let widest = |column: usize| rows.iter().map(|row| width(&row[column])).max().unwrap_or(0);
    let (widths, mut out) = (Vec::from_iter((0..heads.len()).map(widest)), String::new());
    for row in &rows {
        let padded = |column: usize| {
            let (cell, gap) = (&row[column], " ".repeat(widths[column] - width(&row[column])));
            if numbers.contains(&column) { gap + cell } else { cell.clone() + &gap }
        };
        put!(out, "{}", Vec::from_iter((0..heads.len()).map(padded)).join("  ").trim_end());
    }
    out
}
