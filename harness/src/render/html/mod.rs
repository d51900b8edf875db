//! Self-contained HTML pages, one for each verb that has a report. The templates escape all text, and a page's script
//! only filters, pages and unfolds what is already in it.

mod check;
mod compare;
mod entry;
mod filter;
mod fuzz;
mod mutation;
mod names;
mod plot;
mod source;
mod suite;
mod text;

pub use check::write as check;
pub use compare::write as compare;
pub use fuzz::write as fuzz;
pub use mutation::write as mutation;

use crate::report::Problem;
use crate::util::Status;

/// What every page has at its top.
struct Header {
    /// The verb, and what it ran on.
    subject: String,
    status: Status,
    totals: String,
    /// Whether only some of the cases ran.
    is_partial: bool,
    /// What the terminal says just before the totals.
    remarks: String,
    problems: Vec<Problem>,
    /// What the filter's box offers to do.
    placeholder: &'static str,
}

/// The class that colours an element.
#[derive(Clone, Copy, PartialEq)]
enum Tone {
    Good,
    Warning,
    Bad,
    Plain,
}

impl Tone {
    fn of(status: Status) -> Self {
        if status == Status::Success { Self::Good } else { Self::Bad }
    }

    /// The tone of what has this style in a terminal.
    fn of_style(style: anstyle::Style) -> Self {
        match style {
            super::GOOD => Self::Good,
            super::BAD => Self::Bad,
            _ => Self::Warning,
        }
    }
}

impl std::fmt::Display for Tone {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Good => "good",
            Self::Warning => "warn",
            Self::Bad => "bad",
            Self::Plain => "plain",
        })
    }
}
