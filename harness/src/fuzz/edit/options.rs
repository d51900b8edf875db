//! Edits of a request's options.

use tribunal_bridge::OptionValue;

use super::Editor;
use crate::fuzz::random::pick;

/// An integer option is often a width or a count, so a vast one would only exhaust time or memory.
const MAX_INTEGER: i128 = 1 << 17;

impl Editor<'_> {
    pub(super) fn vary_options(&mut self) -> Option<()> {
        let (name, old) =
            self.rng.choice(self.options.values()).map(|(name, it)| (name.clone(), it.clone()))?;
        let new = match old {
            OptionValue::Boolean(old) => OptionValue::Boolean(!old),
            _ if self.chance(25) => self.sources.queue.donor(self.rng)?.input.options.values()[&name].clone(),
            OptionValue::Integer(old) => OptionValue::Integer(match self.rng.u8(..8) {
                0..2 => old.saturating_add(*pick(self.rng, &[-1, 1])),
                2 => self.parent?.request.input.len() as i64 + self.rng.i64(-2..=1),
                3 => Some(self.other_integer(old.into())).filter(|it| it.abs() <= MAX_INTEGER)? as i64,
                _ => self.rng.i64(-1..=20),
            }),
            OptionValue::String(_) => {
                let text = match self.rng.u8(..8) {
                    0 => String::new(),
                    1..4 => self.character(),
                    _ => String::from_utf8(self.word()).ok()?,
                };
                // A command gets its options as arguments, which cannot hold NUL.
                OptionValue::String(text.replace('\0', ""))
            }
        };
        self.options = self.options.with(&name, new);
        Some(())
    }
}
