//! The kinds of input and output, and the one spelling of each answer.

use serde::{Deserialize, Serialize};
use tribunal_bridge::{Encoding, FaultKind, Outcome};

use super::json;
use crate::util::Result;

/// What a suite's implementations take and give.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(from = "WrittenIo")]
pub struct Io {
    /// What they take.
    pub input: Encoding,
    /// What they give.
    pub output: Encoding,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "`io` is \"bytes\", \"text\" or \"json\", or a pair such as { input = \"bytes\", output = \"json\" }"
)]
enum WrittenIo {
    Both(Encoding),
    Pair { input: Encoding, output: Encoding },
}

impl From<WrittenIo> for Io {
    fn from(written: WrittenIo) -> Self {
        match written {
            WrittenIo::Both(both) => Self { input: both, output: both },
            WrittenIo::Pair { input, output } => Self { input, output },
        }
    }
}

impl Io {
    /// An output in the spelling that is frozen and compared, or else what is wrong with it.
    pub(crate) fn canonical_output(self, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
        match self.output {
            Encoding::Bytes | Encoding::Text => Ok(bytes),
            Encoding::Json => json::canonical(&bytes),
        }
    }

    /// What an implementation gave, made ready to compare.
    pub(crate) fn decode(self, outcome: Outcome) -> Outcome {
        let Outcome::Output(bytes) = outcome else { return outcome };
        let unusable =
            |why| Outcome::fault(FaultKind::BadOutput, format!("the output is not one JSON value: {why}"));
        self.canonical_output(bytes).map_or_else(unusable, Outcome::Output)
    }
}
