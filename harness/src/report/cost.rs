//! What a port costs in time and memory, against the oracle.

use serde::Serialize;

/// What was measured of one name, or of a suite that has no names. None of it bears on the exit code.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// The oracle's time over the port's, on the same valid calls.
    pub speed: Option<f64>,
    /// Whether a side is a debug build, whose time says nothing.
    pub is_debug_build: bool,
    /// An input on which the port takes far longer than the oracle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slower: Option<Slowdown>,
    /// An input for which the port keeps more memory each time, and the oracle does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaks: Option<Leak>,
}

/// An input on which the port takes far longer than the oracle.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Slowdown {
    /// The input, with `...` for most of a long part.
    pub input: String,
    /// The port's processor time over the oracle's.
    pub factor: f64,
    /// How the port's time depends on the input's size. `None` for an input that was not grown.
    pub growth: Option<Scaling>,
}

/// How a time depends on the size of an input.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Scaling {
    /// The size at which the two sides were compared.
    pub size: usize,
    /// What that counts.
    pub unit: SizeUnit,
    /// The time goes as the size to this power.
    pub exponent: f64,
}

/// What the size of a grown input counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SizeUnit {
    /// The items of a container.
    Items,
    /// The characters of a text.
    Characters,
    /// Bytes.
    Bytes,
    /// The steps that an object is taken through.
    Steps,
    /// Nothing: it is the value of an integer in the input.
    Value,
}

/// An input for which the port keeps more memory each time.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Leak {
    /// The input.
    pub input: String,
    /// The bytes that each call keeps, if those grew steadily.
    pub bytes: Option<f64>,
    /// The references to Python objects that each call keeps, if those grew steadily.
    pub references: Option<f64>,
    /// Over how many calls that was seen.
    pub calls: u64,
}
