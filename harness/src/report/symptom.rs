//! Puts a disagreement into a few words, which failures with one likely cause have in common.

use tribunal_bridge::Outcome;

use super::Attributed;
use super::excerpt::Difference;
use crate::judge::Judge;
use crate::util::escape;

pub fn kind_of(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Output(_) => "output",
        Outcome::Rejected(_) | Outcome::Raised(_) => "rejected",
        Outcome::Abstained(_) => "abstained",
        Outcome::Fault(fault) => fault.kind.describe(),
    }
}

pub fn message_of(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Output(_) => String::new(),
        Outcome::Rejected(message) | Outcome::Abstained(message) => message.clone(),
        Outcome::Raised(exception) if exception.message.is_empty() => exception.class.clone(),
        Outcome::Raised(exception) => format!("{}: {}", exception.class, exception.message),
        Outcome::Fault(fault) => fault.message.clone(),
    }
}

/// How the outcomes differ, in words that hold no input and no offset.
pub fn symptom(judge: &Judge, sides: &[Attributed<'_>]) -> String {
    symptom_at(judge, sides, Difference::of(sides).as_ref())
}

/// The same, where the outputs' difference is already known.
pub fn symptom_at(judge: &Judge, sides: &[Attributed<'_>], difference: Option<&Difference>) -> String {
    let faulty = sides.iter().find(|side| side.outcome.fault_kind().is_some());
    if let Some(Attributed { who, outcome, .. }) =
        faulty.or(sides.iter().find(|side| !side.outcome.is_answer()))
    {
        return format!("{who}: {}", gist(&message_of(outcome)).unwrap_or(kind_of(outcome).to_owned()));
    }
    let outputs: Vec<_> = sides.iter().filter_map(|side| side.outcome.output()).collect();
    if !outputs.is_empty() && outputs.len() < sides.len() {
        let rejecting =
            sides.iter().filter(|side| side.outcome.is_rejection()).map(|side| side.who.to_string());
        return format!("rejected only by: {}", rejecting.collect::<Vec<_>>().join(", "));
    }
    let raised =
        || sides.iter().map(|side| side.outcome).filter(|outcome| matches!(outcome, Outcome::Raised(_)));
    if let Some((Outcome::Raised(wanted), Outcome::Raised(given))) =
        raised().zip(raised().skip(1)).find(|(wanted, given)| !judge.agrees(wanted, given))
    {
        return escape::prose(format!("{} is raised in place of {}", given.class, wanted.class));
    }
    let Some(&Difference { offset, ref path, .. }) = difference else { return "they agree".to_owned() };
    match path {
        _ if outputs.iter().any(|output| output.is_empty()) => "an output is empty".to_owned(),
        _ if outputs.iter().all(|output| matches!(output[offset..], [] | [b'\n'] | [b'\r', b'\n'])) => {
            "they differ only in the final newline".to_owned()
        }
        Some(path) => {
            let step = |step: &str| step.trim_start_matches(|c: char| c.is_ascii_digit()).to_owned();
            format!("they differ at {}", path.split('[').map(step).collect::<Vec<_>>().join("["))
        }
        None if outputs.iter().any(|output| output.len() == offset) => "one output stops short".to_owned(),
        None => "the bytes differ".to_owned(),
    }
}

/// The part of a message that names its kind: an exception's class, a panic's place, or its first words.
fn gist(message: &str) -> Option<String> {
    let line = if message.starts_with("Traceback") {
        message.lines().rfind(|line| line.starts_with(char::is_alphabetic))?.split(':').next()?
    } else {
        message.lines().next()?
    };
    let is_variable = |word: &str| word.parse::<u64>().is_ok() && !line.contains("ended with");
    let words = line.split(' ').map(|word| if is_variable(word) { "N" } else { word });
    let line = words.collect::<Vec<_>>().join(" ");
    Some(escape::prose(&line[..line.floor_char_boundary(100)]))
}
