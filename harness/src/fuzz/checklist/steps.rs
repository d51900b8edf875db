//! How each step of an input has ended for one side.

use tribunal_bridge::value::{Ending, StepResult, Value};
use tribunal_bridge::{FaultKind, Outcome};

use crate::codec::Io;

/// How Python refuses an argument of a wrong type. An `AttributeError` has other causes too.
const TYPE_ERROR: &str = "TypeError";
const ATTRIBUTE_ERROR: &str = "AttributeError";
/// How an extension module refuses a value that its own types have no room for.
const RANGE_ERRORS: [&str; 2] = ["OverflowError", "UnicodeEncodeError"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepEnd {
    Returned,
    TypeError,
    AttributeError,
    OutOfRange,
    /// Any other exception, or none that says which.
    Raised,
    /// The side abstains, and does not say at which step.
    Declined,
}

impl StepEnd {
    fn of_class(name: &str) -> Self {
        match name {
            TYPE_ERROR => Self::TypeError,
            ATTRIBUTE_ERROR => Self::AttributeError,
            _ if RANGE_ERRORS.contains(&name) => Self::OutOfRange,
            _ => Self::Raised,
        }
    }

    /// A generator does its work as it is read, so one that ends in an exception has not accepted its arguments.
    fn of_result(result: &StepResult) -> Self {
        match &result.ending {
            Ending::Raised(None) => Self::Raised,
            Ending::Raised(Some(class)) | Ending::Returned(Value::Iterator(_, Some(class))) => {
                Self::of_class(&class.name)
            }
            _ => Self::Returned,
        }
    }

    /// Whether it may say that an argument has a wrong type.
    pub fn is_type_error(self) -> bool {
        matches!(self, Self::TypeError | Self::AttributeError)
    }

    /// Whether it is how a port says that it lacks something.
    pub fn is_refusal(self) -> bool {
        !matches!(self, Self::Returned | Self::Raised)
    }
}

/// One for each of the `count` steps that was run. There are none after any other fault.
pub fn ends(io: Io, outcome: &Outcome, count: usize) -> Vec<StepEnd> {
    match outcome {
        // The notation writes every exception with a word that starts so, which spares most answers the reading.
        Outcome::Output(text) if memchr::memmem::find(text, b"raise").is_none() => {
            vec![StepEnd::Returned; count]
        }
        Outcome::Output(text) => {
            io.structure(text).iter().flat_map(|reply| &reply.0).map(StepEnd::of_result).collect()
        }
        Outcome::Raised(exception) => vec![StepEnd::of_class(&exception.class)],
        Outcome::Rejected(_) => vec![StepEnd::Raised],
        Outcome::Abstained(_) => vec![StepEnd::Declined; count],
        // A step that does not fit is among those that raise with no class.
        _ if let Some(refused) = outcome.if_refused() => {
            let blame = |end| if end == StepEnd::Raised { StepEnd::TypeError } else { end };
            ends(io, refused, count).into_iter().map(blame).collect()
        }
        Outcome::Fault(fault) if fault.kind == FaultKind::Undecodable => vec![StepEnd::TypeError; count],
        Outcome::Fault(_) => Vec::new(),
    }
}
