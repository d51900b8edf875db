//! Changes how one argument of a call is given, and keeps the call one that Python would take.

use tribunal_bridge::probe::ParameterKind;
use tribunal_bridge::value::{Arguments, Calls, Operation, Value};

use super::{Api, Signature, all_of};

pub enum Passing {
    ByPosition(Value),
    ByKeyword(Value),
    LeftOut,
}

impl Signature {
    /// The value that the parameter with this index gets, if the call gives it one.
    pub fn argument<'v>(&self, arguments: &'v Arguments, index: usize) -> Option<&'v Value> {
        let position = self.bind(arguments).iter().position(|bound| *bound == Some(index))?;
        all_of(arguments).nth(position)
    }

    /// By position if it is the next one, since a port may name it otherwise.
    pub fn usual_passing(&self, arguments: &Arguments, index: usize, value: Value) -> Passing {
        let parameter = &self.parameters[index];
        let is_next = parameter.takes_position() && arguments.positional.len() >= index;
        if is_next || !parameter.takes_keyword() || parameter.avoids_keyword {
            Passing::ByPosition(value)
        } else {
            Passing::ByKeyword(value)
        }
    }

    /// Earlier parameters that were left out get their defaults if they must, and later ones go by keyword.
    pub fn with_argument(&self, arguments: &Arguments, index: usize, passing: Passing) -> Option<Arguments> {
        let bound = Vec::from_iter(self.bind(arguments).into_iter().zip(all_of(arguments)));
        let values_of =
            |index| bound.iter().filter(move |(it, _)| *it == Some(index)).map(|(_, it)| (*it).clone());
        let mut values =
            Vec::from_iter((0..self.parameters.len()).map(|index| Vec::from_iter(values_of(index))));
        let given = arguments.positional.len();
        // The parameters before this index go by position.
        let end;
        (values[index], end) = match passing {
            Passing::ByPosition(value) => (vec![value], given.max(index + 1)),
            Passing::ByKeyword(value) => (vec![value], given.min(index)),
            Passing::LeftOut => (Vec::new(), given.min(index)),
        };
        let mut new = Arguments::default();
        for (position, (parameter, values)) in self.parameters.iter().zip(values).enumerate() {
            match parameter.kind {
                ParameterKind::Rest => new.positional.extend(values.into_iter().filter(|_| position < end)),
                ParameterKind::Keywords => {
                    let keywords = arguments.keywords.iter().zip(&bound[given..]);
                    let own =
                        keywords.filter(|(_, (bound, _))| *bound == Some(position) && position != index);
                    new.keywords.extend(own.map(|(keyword, _)| keyword.clone()));
                }
                _ if parameter.takes_position() && position < end => {
                    new.positional.push(values.into_iter().next().or(parameter.default.clone())?)
                }
                _ if parameter.takes_keyword() => {
                    new.keywords.extend(values.into_iter().map(|value| (parameter.name.clone(), value)))
                }
                _ if parameter.is_required => return None,
                _ => {}
            }
        }
        Some(new)
    }
}

impl Api {
    /// Calls `edit` with the name, the signature and the arguments of each call that has a signature, inner ones first.
    pub fn edit_arguments(&self, calls: &mut Calls, edit: &mut dyn FnMut(&str, &Signature, &mut Arguments)) {
        fn visit(value: &mut Value, each: &mut dyn FnMut(&mut Operation)) {
            value.children_mut().into_iter().for_each(|child| visit(child, each));
            if let Value::Operation(operation) = value {
                each(operation);
            }
        }
        let classes = self.classes(calls, calls.0.len());
        for step in &mut calls.0 {
            visit(&mut step.value, &mut |operation| {
                if let Some((key, signature)) =
                    self.key_of(operation, &classes).and_then(|key| self.signatures.get_key_value(&key))
                    && let Operation::Call { arguments, .. } = operation
                {
                    edit(key, signature, arguments);
                }
            });
        }
    }

    /// Leaves out each optional argument of `key`, but for that of the parameter with the `kept` index.
    pub fn drop_optional(&self, calls: &mut Calls, key: &str, kept: usize) {
        self.edit_arguments(calls, &mut |called, signature, arguments| {
            let parameters = signature.parameters.iter().enumerate().rev();
            for (index, _) in
                parameters.filter(|(index, other)| called == key && !other.is_required && *index != kept)
            {
                if let Some(fewer) = signature.with_argument(arguments, index, Passing::LeftOut) {
                    *arguments = fewer;
                }
            }
        });
    }

    /// Gives by position each argument whose keyword is to be avoided.
    pub fn drop_avoided_keywords(&self, calls: &mut Calls) {
        self.edit_arguments(calls, &mut |_, signature, arguments| {
            for (index, _) in signature.parameters.iter().enumerate().filter(|(_, it)| it.avoids_keyword) {
                let value = signature.argument(arguments, index).cloned();
                if let Some(new) =
                    value.and_then(|it| signature.with_argument(arguments, index, Passing::ByPosition(it)))
                {
                    *arguments = new;
                }
            }
        });
    }
}
