//! What a call does besides returning, as the `effects` part of a reply tells it.
//!
//! ```text
//! part = [[STEP, KIND, SUBJECT, VALUE]...]
//! ```

use crate::Answer;
use crate::value::Value;

/// Of what a worker prints without knowing it, only this much is compared.
pub(crate) const MAX_PRINTED: usize = 1 << 20;

/// One thing that a step has done, and that its result does not show.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// The index of the step.
    pub step: usize,
    /// What sort of thing it is.
    pub kind: EffectKind,
    /// What tells it from the others of its kind in its step.
    pub subject: Value,
    /// What there is to compare.
    pub value: Value,
}

/// The sorts of [`Effect`]. A subject or a value that is not mentioned is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// The value was printed to stdout.
    Printed,
    /// The value is all that was printed to stdout, in steps that are not known.
    PrintedInAll,
    /// There was a warning, whose category is the subject.
    Warning,
    /// The exception derives from the standard class that the subject names.
    Base,
    /// The exception has an attribute, whose name is the subject.
    Attribute,
    /// The exception is a `SystemExit`, and the value is its status.
    Exit,
    /// The subject is the path to a mutable part of the result, and the value says what holds that too.
    Shared,
    /// The subject is the path to a part whose sharing is not known, but for the attributes in the value.
    Unseen,
}

impl Effect {
    /// Whether the two tell of the same matter, whatever they say of it.
    pub fn is_about_same(&self, other: &Self) -> bool {
        (self.step, self.kind, &self.subject) == (other.step, other.kind, &other.subject)
    }
}

/// Takes in the start of what came on the stdout of our Python worker before its reply. That knows nothing of
/// what native code or a child has printed.
pub(crate) fn add_stdout(answer: &mut Answer, stdout: &[u8]) {
    if stdout.len() > answer.observation.as_ref().map_or(0, |observation| observation.written) {
        let mut text = String::new();
        for chunk in stdout.utf8_chunks() {
            text += chunk.valid();
            text.extend(chunk.invalid().escape_ascii().map(char::from));
        }
        let effects = answer.effects.get_or_insert_default();
        effects.retain(|effect| effect.kind != EffectKind::Printed);
        effects.push(Effect {
            step: 0,
            kind: EffectKind::PrintedInAll,
            subject: Value::None,
            value: text.as_str().into(),
        });
    }
}

/// `None` if the part is not of the right form.
pub(super) fn read(part: &[u8]) -> Option<Vec<Effect>> {
    let Value::List(entries) = Value::from_json(part).ok()? else { return None };
    let mut effects = Vec::with_capacity(entries.len());
    for entry in entries {
        let Value::List(entry) = entry else { return None };
        let [Value::Int(step), kind, subject, value] = <[Value; 4]>::try_from(entry).ok()? else {
            return None;
        };
        let kind = match kind.as_str()? {
            "printed" => EffectKind::Printed,
            "warning" => EffectKind::Warning,
            "base" => EffectKind::Base,
            "attribute" => EffectKind::Attribute,
            "exit" => EffectKind::Exit,
            "shared" => EffectKind::Shared,
            "unseen" => EffectKind::Unseen,
            // A later version may know it.
            _ => continue,
        };
        effects.push(Effect { step: step.try_into().ok()?, kind, subject, value });
    }
    Some(effects)
}
