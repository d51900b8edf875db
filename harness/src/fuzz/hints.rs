//! Relates values to types: the type of a value, whether a value is of a type, and the union of two.

use tribunal_bridge::probe::Hint;
use tribunal_bridge::value::{Operation, Recipe, Value};

use super::made::{self, ARRAY};

/// The narrowest type of which the fuzzer can make more values like this one.
pub fn hint_of(value: &Value) -> Hint {
    let of_all = |items: &mut dyn Iterator<Item = &Value>| {
        Box::new(items.map(hint_of).reduce(unite).unwrap_or(NOTHING))
    };
    match value {
        Value::None => Hint::None,
        Value::Bool(_) => Hint::Bool,
        Value::Int(_) => Hint::Int,
        Value::Float(_) => Hint::Float,
        Value::Complex(..) => Hint::Complex,
        Value::Str(_) => Hint::Str,
        Value::Bytes(_) => Hint::Bytes,
        Value::ByteArray(_) => Hint::ByteArray,
        Value::Decimal(_) => Hint::Decimal,
        Value::Fraction(..) => Hint::Fraction,
        Value::Date(_) => Hint::Date,
        Value::Time(_) => Hint::Time,
        Value::DateTime(..) => Hint::DateTime,
        Value::TimeDelta(_) => Hint::TimeDelta,
        Value::List(items) => Hint::List(of_all(&mut items.iter())),
        Value::Set(items) => Hint::Set(of_all(&mut items.iter())),
        Value::FrozenSet(items) => Hint::FrozenSet(of_all(&mut items.iter())),
        Value::Tuple(items) => Hint::Tuple(items.iter().map(hint_of).collect()),
        Value::Dict(entries) => Hint::Dict(
            of_all(&mut entries.iter().map(|it| &it.0)),
            of_all(&mut entries.iter().map(|it| &it.1)),
        ),
        _ if let Some(plain) = made::in_subclass(value) => hint_of(plain),
        _ if let Some((name, _)) = made::maker(value).filter(|(name, _)| made::can_make(name)) => {
            let contents =
                value.children().pop().filter(|last| matches!(last, Value::List(_) | Value::Dict(_)));
            Hint::Made(
                name.to_owned(),
                contents.filter(|_| name != ARRAY).map(|last| Box::new(hint_of(last))),
            )
        }
        Value::Operation(operation) => match &**operation {
            Operation::Call { on: None, name, .. } => Hint::Object(name.clone()),
            Operation::Get { on: Some(Value::Recipe(_)), .. } => function_of(Some(1)),
            _ => Hint::Opaque,
        },
        Value::Recipe(recipe) => match &**recipe {
            Recipe::Lambda { parameters, body } => {
                let count =
                    (!parameters.iter().any(|name| name.starts_with('*'))).then_some(parameters.len());
                let result = if body.walk().any(Value::is_computed) { Hint::Any } else { hint_of(body) };
                Hint::Function(count.map(|count| vec![Hint::Any; count]), Box::new(result))
            }
            // It may be wanted as a type or as a function, and nothing says with how many arguments.
            Recipe::Name(name) => Hint::Name((*name).to_owned()),
            Recipe::Call(..) => Hint::Opaque,
        },
        Value::Variable(_) | Value::Object(_) | Value::Iterator(..) => Hint::Opaque,
    }
}

fn function_of(count: Option<usize>) -> Hint {
    Hint::Function(count.map(|count| vec![Hint::Any; count]), Box::new(Hint::Any))
}

/// How an annotation would name it, without its items. `None` if no value of it can be made.
pub fn type_name(hint: &Hint) -> Option<String> {
    Some(match hint {
        Hint::Opaque => return None,
        Hint::Object(class) => class.clone(),
        Hint::Made(name, _) if name == "iter" => "iterator".to_owned(),
        Hint::Made(name, _) => name.clone(),
        Hint::Name(name) => format!("type[{name}]"),
        Hint::Any | Hint::Union(_) => "object".to_owned(),
        Hint::TupleOf(_) => "tuple".to_owned(),
        Hint::Record(_) => "dict".to_owned(),
        Hint::Literal(_) => "Literal".to_owned(),
        Hint::None | Hint::Decimal | Hint::Fraction => format!("{hint:?}"),
        _ => format!("{hint:?}").split('(').next()?.to_lowercase(),
    })
}

/// The type of the items of a container that has only been seen empty.
pub const NOTHING: Hint = Hint::Union(Vec::new());

/// The type's alternatives, or else the type itself.
pub fn members(hint: &Hint) -> &[Hint] {
    if let Hint::Union(members) = hint { members } else { std::slice::from_ref(hint) }
}

/// A type that has the values of both. Two containers of one kind become one, whose items are of either's type.
pub fn unite(first: Hint, second: Hint) -> Hint {
    let mut all = members(&first).to_vec();
    for new in members(&second) {
        match all.iter_mut().find_map(|old| Some((merged(old, new)?, old))) {
            Some((both, old)) => *old = both,
            None => all.push(new.clone()),
        }
    }
    if all.len() == 1 { all.remove(0) } else { Hint::Union(all) }
}

fn merged(first: &Hint, second: &Hint) -> Option<Hint> {
    let both = |a: &Hint, b: &Hint| Box::new(unite(a.clone(), b.clone()));
    let any_of = |items: &[Hint]| items.iter().cloned().fold(NOTHING, unite);
    Some(match (first, second) {
        _ if first == second => first.clone(),
        (Hint::List(a), Hint::List(b)) => Hint::List(both(a, b)),
        (Hint::Set(a), Hint::Set(b)) => Hint::Set(both(a, b)),
        (Hint::FrozenSet(a), Hint::FrozenSet(b)) => Hint::FrozenSet(both(a, b)),
        (Hint::Dict(a, c), Hint::Dict(b, d)) => Hint::Dict(both(a, b), both(c, d)),
        (Hint::Tuple(a), Hint::Tuple(b)) if a.len() == b.len() => {
            Hint::Tuple(a.iter().zip(b).map(|(a, b)| *both(a, b)).collect())
        }
        (Hint::Tuple(a), Hint::Tuple(b)) => Hint::TupleOf(both(&any_of(a), &any_of(b))),
        (Hint::TupleOf(a), Hint::Tuple(b)) => Hint::TupleOf(both(a, &any_of(b))),
        (Hint::Made(name, Some(a)), Hint::Made(other, Some(b))) if name == other => {
            Hint::Made(name.clone(), Some(both(a, b)))
        }
        (Hint::Function(parameters, a), Hint::Function(others, b)) if parameters == others => {
            Hint::Function(parameters.clone(), both(a, b))
        }
        _ => return None,
    })
}

/// Whether the value is of the type. What an earlier step works out is taken on trust. A list passes for a tuple,
/// since JSON has no other.
pub fn fits(value: &Value, hint: &Hint) -> bool {
    match (hint, value) {
        (Hint::Any, _) | (Hint::Float, Value::Int(_)) => true,
        (Hint::Union(members), _) => members.iter().any(|member| fits(value, member)),
        (Hint::Literal(values), _) => values.contains(value),
        _ if let Some(plain) = made::in_subclass(value) => fits(plain, hint),
        (Hint::Made(name, contents), _) => {
            let last = value.children().pop().filter(|_| name != ARRAY);
            made::maker(value).is_some_and(|(maker, _)| maker == name)
                && contents.as_ref().zip(last).is_none_or(|(hint, last)| fits(last, hint))
        }
        (Hint::Function(wanted, _), Value::Recipe(recipe)) => match (&**recipe, hint_of(value)) {
            (_, Hint::Function(Some(taken), _)) => {
                wanted.as_ref().is_none_or(|wanted| wanted.len() == taken.len())
            }
            (Recipe::Call(name, _), _) => !made::can_make(name),
            _ => true,
        },
        (Hint::Function(..), Value::Operation(_)) => made::maker(value).is_none(),
        (Hint::Object(_), _) if value.is_computed() => {
            matches!(hint_of(value), Hint::Object(_) | Hint::Opaque)
        }
        (Hint::Opaque, _) if value.is_computed() => true,
        (Hint::List(item), Value::List(items))
        | (Hint::TupleOf(item), Value::Tuple(items) | Value::List(items))
        | (Hint::Set(item), Value::Set(items))
        | (Hint::FrozenSet(item), Value::FrozenSet(items)) => items.iter().all(|value| fits(value, item)),
        (Hint::Tuple(hints), Value::Tuple(items) | Value::List(items)) => {
            hints.len() == items.len() && items.iter().zip(hints).all(|(value, hint)| fits(value, hint))
        }
        (Hint::Dict(key, item), Value::Dict(entries)) => {
            entries.iter().all(|(k, v)| fits(k, key) && fits(v, item))
        }
        (Hint::Record(fields), Value::Dict(entries)) => {
            let has = |name: &str| entries.iter().any(|(key, _)| key.as_str() == Some(name));
            fields.iter().all(|(name, _, is_required)| !is_required || has(name))
                && entries
                    .iter()
                    .all(|(key, value)| field_of(fields, key).is_some_and(|hint| fits(value, hint)))
        }
        _ => value.children().is_empty() && hint_of(value) == *hint,
    }
}

pub fn field_of<'h>(fields: &'h [(String, Hint, bool)], key: &Value) -> Option<&'h Hint> {
    fields.iter().find(|(name, ..)| key.as_str() == Some(name)).map(|(_, hint, _)| hint)
}

/// Whether it says no more of some part than that it may be anything, as a bare `list` does.
pub fn is_vague(hint: &Hint) -> bool {
    match hint {
        Hint::Any | Hint::Function(None, _) => true,
        Hint::Made(_, Some(item)) | Hint::Function(_, item) => is_vague(item),
        Hint::List(item) | Hint::TupleOf(item) | Hint::Set(item) | Hint::FrozenSet(item) => is_vague(item),
        Hint::Dict(key, item) => is_vague(key) || is_vague(item),
        Hint::Tuple(items) | Hint::Union(items) => items.iter().any(is_vague),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_has_the_values_of_both_and_no_other_type() {
        let value = |text| Value::parse(text).unwrap();
        let seen = ["[]", "[1]", "['a']", "{'k': (1, 2.5)}", "None"].map(value);
        let hint = seen.iter().map(hint_of).reduce(unite).unwrap();
        assert!(seen.iter().chain(&["['b', 2]", "{'': (0, 1)}"].map(value)).all(|it| fits(it, &hint)));
        assert!(
            !["1", "[None]", "{1: (1, 2.5)}", "{'k': (1,)}", "[True]"]
                .map(value)
                .iter()
                .any(|it| fits(it, &hint))
        );
    }
}
