//! A line for each thing that a search has left open, and for each that the port lacks.

use super::{put, some_of};
use crate::report::{Extent, Gap, Lack, OpenItem, OpenReason, group_by};

/// How many names a line lists, and how many lines one function or class gets, unless all are asked for.
const NAMES: usize = 6;
const LINES: usize = 6;

/// The lines for the open items of the function or class `name`. Those with one reason share a line.
/// `example` tells how to give a valid call.
pub fn open_items(name: &str, items: &[OpenItem], example: &str, extent: Extent) -> String {
    let (mut out, groups) = (String::new(), group_by(items, |item| predicate(&item.reason)));
    for (predicate, items) in groups.iter().take(extent.limit(LINES)) {
        let short = |item: &&OpenItem| {
            format!(
                "`{}`",
                item.name.strip_prefix(name).and_then(|it| it.strip_prefix('.')).unwrap_or(&item.name)
            )
        };
        let (shown, limit) = (Vec::from_iter(items.iter().map(short)), extent.limit(NAMES));
        let skips = Vec::from_iter(items.iter().take(limit).map(|item| item.name.as_str())).join(",");
        let can_be_written = !matches!(
            items[0].reason,
            OpenReason::LacksArgument(_)
                | OpenReason::NotCallable
                | OpenReason::CannotReachPort
                | OpenReason::SharesState
                | OpenReason::NeverOfType(None)
        );
        let example = if can_be_written { format!("{example}, or ") } else { String::new() };
        let verb = if items.len() == 1 { "was" } else { "were" };
        put!(out, "{name}: {} {verb} {predicate}; {example}--skip {skips}", some_of(shown.iter(), limit));
    }
    if groups.len() > extent.limit(LINES) {
        put!(out, "{name}: more is open; --full shows it");
    }
    out
}

/// What follows "was".
fn predicate(reason: &OpenReason) -> String {
    match reason {
        OpenReason::NeverReturned => "never used in a way that the oracle accepts",
        OpenReason::LacksArgument(name) => {
            return format!("never called, as no value can be made for `{name}`");
        }
        OpenReason::NotCallable => "never called, as no call of that kind is made up",
        OpenReason::CannotReachPort => "never compared, as the port has no way to be asked",
        OpenReason::OfResult => "never used on what it returns",
        OpenReason::SharesState => "never compared in enough sequences with it, and they share state",
        OpenReason::NeverGiven => "never given a value",
        OpenReason::OnlyDefault => "never given a value other than the default",
        OpenReason::NeverOfType(Some(name)) => return format!("never given a value of the type {name}"),
        OpenReason::NeverOfType(None) => {
            "never given one of the declared types, of which no value can be made"
        }
        OpenReason::NeverByPosition => "never given by position",
        OpenReason::NeverByKeyword => "never given by keyword",
        OpenReason::NeverLeftOut => "never left out",
    }
    .to_owned()
}

/// A line for each sort of lack, however many names have it. Each gap comes with the call that shows it.
pub fn gaps(gaps: &[(&Gap, &str)], extent: Extent) -> String {
    let (mut out, mut gaps) = (String::new(), gaps.to_vec());
    gaps.sort_by_key(|(gap, _)| &gap.lack);
    let mut groups = group_by(&gaps, |(gap, _)| lack(&gap.lack));
    groups.sort_by_key(|(_, gaps)| &gaps[0].0.lack);
    for (lack, gaps) in groups {
        let names = some_of(gaps.iter().map(|(gap, _)| &gap.name), extent.limit(2 * NAMES));
        let call =
            gaps.iter().map(|(_, call)| call).min_by_key(|call| call.len()).expect("a group has a gap");
        let remedy = match gaps[0].0.lack {
            Lack::Keyword => "; --ignore parameter-names accepts that",
            Lack::Subclasses => "; --ignore subclasses accepts that",
            Lack::Name if gaps.iter().any(|(gap, _)| gap.name.ends_with("__")) => {
                "; --skip takes those names"
            }
            _ => "",
        };
        let is_only_a_name = gaps.iter().any(|(gap, _)| gap.name == **call);
        let example = if is_only_a_name { String::new() } else { format!(", as in `{call}`") };
        put!(out, "the port {lack} {names}{example}{remedy}");
    }
    out
}

/// What stands between "the port" and the names.
fn lack(lack: &Lack) -> String {
    match lack {
        Lack::Name => "lacks",
        Lack::Parameter => "refuses every value for",
        Lack::Keyword => "does not take by that keyword",
        Lack::Position => "does not take by position",
        Lack::Default => "has no default for",
        Lack::OtherValues => "takes only the default for",
        Lack::Type(name) => return format!("refuses the type {name} for"),
        Lack::Bits(bits) => return format!("refuses integers from 2**{bits} up for"),
        Lack::Subclasses => "differs only for an instance of a subclass as",
        Lack::Negatives => "refuses negative integers for",
        Lack::SomeValues => "has a type that is too narrow for",
        Lack::Surrogates => "refuses text with a lone surrogate for",
    }
    .to_owned()
}
