//! The parameters of one function, and what is known of their types.

use crate::fuzz::hints::{NOTHING, fits, hint_of, is_vague, members, unite};
use crate::fuzz::made::Recipes;
use std::collections::BTreeMap;
use tribunal_bridge::probe::{Hint, ParameterHint, ParameterKind};
use tribunal_bridge::value::{Arguments, Value};

#[derive(Clone, Default)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// Whether the parameters are all that it has, and not only those that the seeds use.
    pub is_declared: bool,
    /// The class of its result, if that is one of the implementation's.
    pub returns: Option<String>,
    /// Whether its result may be something else too, such as `None`.
    pub returns_union: bool,
    /// Whether samples have been tried on it.
    pub is_tried: bool,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    pub is_required: bool,
    pub default: Option<Value>,
    declared: Option<Hint>,
    /// What the declared type is under each constraint of each of its type variables.
    pub choices: BTreeMap<String, Vec<Hint>>,
    /// The type of the values that the seeds give it, or that the oracle was found to accept.
    pub seen: Hint,
    /// The type of the values to make for it.
    pub hint: Hint,
    /// Whether the oracle has so far not looked at it, so that its type is not known.
    pub was_ignored: bool,
    /// How often its type has been looked for in vain.
    pub fruitless_lessons: u8,
    /// Whether the oracle has been asked which other forms of its values it takes.
    pub is_widened: bool,
    /// Whether it is to be given only by position.
    pub avoids_keyword: bool,
}

impl Parameter {
    pub fn undeclared(name: &str, kind: ParameterKind, is_required: bool) -> Self {
        let (name, choices) = (name.to_owned(), BTreeMap::new());
        let (default, declared, seen, hint) = (None, None, NOTHING, NOTHING);
        let (was_ignored, is_widened, avoids_keyword) = (false, false, false);
        Self {
            name,
            kind,
            is_required,
            default,
            declared,
            choices,
            seen,
            hint,
            was_ignored,
            fruitless_lessons: 0,
            is_widened,
            avoids_keyword,
        }
    }

    pub(super) fn declared(
        ParameterHint { parameter: known, hint, choices }: &ParameterHint,
        recipes: &Recipes,
    ) -> Self {
        let mut parameter = Self {
            default: known.default.clone(),
            declared: hint.as_ref().map(|hint| recipes.narrow(hint)),
            choices: choices.clone(),
            ..Self::undeclared(&known.name, known.kind, known.is_required)
        };
        parameter.settle();
        if known.kind == ParameterKind::Keywords && hint.is_none() {
            parameter.allow(Hint::Any);
        }
        parameter
    }

    /// Takes in a value that the oracle accepts.
    pub fn observe(&mut self, value: &Value) {
        if self.declared.as_ref().is_none_or(|declared| is_vague(declared) || !fits(value, declared)) {
            self.allow(hint_of(value));
        }
    }

    /// Takes in a type that the oracle accepts.
    pub fn allow(&mut self, hint: Hint) {
        self.seen = unite(std::mem::replace(&mut self.seen, NOTHING), hint);
        self.choices.clear();
        self.settle();
    }

    fn settle(&mut self) {
        let declared = self.declared.clone().filter(|declared| !is_vague(declared) || self.seen == NOTHING);
        let default = self.default.as_ref().filter(|_| declared.is_none()).map(hint_of);
        // The declared type comes first, so that its members stay apart: `list[int] | list[str]` has no mixed list.
        self.hint = default.into_iter().chain([self.seen.clone()]).fold(declared.unwrap_or(NOTHING), unite);
    }

    /// Whether nothing says what to give it, other than `None`.
    pub fn is_untyped(&self) -> bool {
        self.declared.is_none() && members(&self.hint).iter().all(|member| *member == Hint::None)
    }

    pub fn has_guessed_type(&self) -> bool {
        self.declared.as_ref().is_none_or(is_vague)
    }

    pub fn takes_position(&self) -> bool {
        matches!(self.kind, ParameterKind::Positional | ParameterKind::Either)
    }

    pub fn takes_keyword(&self) -> bool {
        matches!(self.kind, ParameterKind::Keyword | ParameterKind::Either)
    }
}

impl Signature {
    /// The index of the parameter that gets each argument: the positional ones, and then the keywords.
    pub fn bind(&self, arguments: &Arguments) -> Vec<Option<usize>> {
        let find = |test: &dyn Fn(usize, &Parameter) -> bool, rest| {
            let own = self.parameters.iter().enumerate().position(|(index, it)| test(index, it));
            own.or(self.parameters.iter().position(|it| it.kind == rest))
        };
        let by_position = (0..arguments.positional.len())
            .map(|position| find(&|index, it| index == position && it.takes_position(), ParameterKind::Rest));
        let by_name = arguments
            .keywords
            .iter()
            .map(|(name, _)| find(&|_, it| it.name == *name && it.takes_keyword(), ParameterKind::Keywords));
        by_position.chain(by_name).collect()
    }

    pub(super) fn observe(&mut self, arguments: &Arguments) {
        if !self.is_declared {
            let is_first = self.parameters.is_empty();
            let known = self.parameters.iter().filter(|it| it.takes_position()).count();
            for index in known..arguments.positional.len() {
                self.parameters.insert(index, Parameter::undeclared("", ParameterKind::Positional, is_first));
            }
            self.parameters.iter_mut().skip(arguments.positional.len()).for_each(|it| it.is_required = false);
            for (name, _) in &arguments.keywords {
                if !self.parameters.iter().any(|it| it.name == *name) {
                    self.parameters.push(Parameter::undeclared(name, ParameterKind::Keyword, false));
                }
            }
        }
        for (index, value) in self.bind(arguments).into_iter().zip(all_of(arguments)) {
            index.inspect(|index| self.parameters[*index].observe(value));
        }
    }
}

pub fn all_of(arguments: &Arguments) -> impl Iterator<Item = &Value> {
    arguments.positional.iter().chain(arguments.keywords.iter().map(|(_, value)| value))
}
