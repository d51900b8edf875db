//! Values, calls and replies as implementations get and give them: JSON, in which a plain value stands for itself.
//!
//! Any other value is an object with one key, its tag, such as `{"$tuple": [1, 2]}`.

mod read;
mod read_scalars;
mod read_steps;
mod write;

/// Every tag. An object with any other key, or with several keys, is a dict.
const TAGS: [&str; 21] = [
    "$int",
    "$float",
    "$complex",
    "$str",
    "$bytes",
    "$bytearray",
    "$tuple",
    "$set",
    "$frozenset",
    "$dict",
    "$decimal",
    "$fraction",
    "$date",
    "$timedelta",
    "$time",
    "$datetime",
    "$object",
    "$iterator",
    "$variable",
    "$operation",
    "$steps",
];

/// The tag that only a call has. In an answer, an object with this key is a dict.
const RECIPE: &str = "$recipe";

/// A longer integer is sent in hex, which Python's limit on digits does not apply to.
const MAX_DECIMAL_DIGITS: usize = 4000;
