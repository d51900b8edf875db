//! Ports of the modules in `oracles/`, each with model-written mistakes that are chosen at run time.
//!
//! Every port takes a [`Mistake`] first. An overflow that is part of a mistake is written as wrapping, so
//! that it behaves as in a release build under any profile.

pub mod csv_rows;
pub mod lz_block;
pub mod netkit;
pub mod series;
pub mod task_graph;
pub mod timestamp;
pub mod word_wrap;

/// An answer, or why the oracle raises `ValueError`.
pub type Checked<T> = Result<T, &'static str>;

fn need(condition: bool, why: &'static str) -> Checked<()> {
    if condition { Ok(()) } else { Err(why) }
}

macro_rules! mistakes {
    ($($variant:ident $name:literal,)*) => {
        /// The one mistake that a port makes. `subjects.py` describes each.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Mistake {
            $($variant,)*
        }

        impl Mistake {
            pub fn named(name: &str) -> Option<Self> {
                [$(($name, Self::$variant)),*].into_iter().find(|it| it.0 == name).map(|it| it.1)
            }
        }
    };
}

mistakes! {
    Right "right",
    ByteDelimiter "byte-delimiter",
    QuotedBlank "quoted-blank",
    StaleScratch "stale-scratch",
    CenturyLeap "century-leap",
    SignedHours "signed-hours",
    LongFraction "long-fraction",
    ZeroOffset "zero-offset",
    ShortCopy "short-copy",
    NarrowLength "narrow-length",
    RustSpaces "rust-spaces",
    IndentBytes "indent-bytes",
    EmptyTail "empty-tail",
    TruncatedBucket "truncated-bucket",
    UnstableSort "unstable-sort",
    LaneSum "lane-sum",
    RepeatedNeed "repeated-need",
    CycleByKeys "cycle-by-keys",
    ForwardCursor "forward-cursor",
    PlusSign "plus-sign",
    LastRun "last-run",
    FullShift "full-shift",
    OpenRange "open-range",
    SaturatedEnd "saturated-end",
    NestedRange "nested-range",
    AllDots "all-dots",
    StaleLookup "stale-lookup",
    SharedLength "shared-length",
    SwapRemove "swap-remove",
}
