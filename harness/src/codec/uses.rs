//! Which of an implementation's names each step of a case uses, as far as its text tells.
//!
//! | the case has | the name is |
//! |---|---|
//! | `parse('1')`, `Stack()` | `parse`, `Stack` |
//! | `s = Stack(); s.push(1); len(s)` | `Stack.push`, `Stack.__len__` |
//! | `parse('1').major` | `parse().major`, since the class of a result is not known |
//! | `copy.copy(s)` | `copy.copy(Stack)` |

use foldhash::HashMap;
use tribunal_bridge::value::{Calls, Operation, Operator, Recipe, Value};

/// One call, attribute or operator of the implementation.
pub struct Use<'a> {
    pub name: String,
    /// The index of its step.
    pub step: usize,
    /// The expression that it is the last part of.
    pub value: &'a Value,
}

/// Every use, with operands before what is done with them.
pub fn uses(calls: &Calls) -> Vec<Use<'_>> {
    let mut reader = Reader { owners: HashMap::default(), step: 0, found: Vec::new() };
    for step in &calls.0 {
        let owner = reader.read(&step.value);
        reader.owners.extend(step.binds.as_deref().map(|variable| (variable, owner)));
        reader.step += 1;
    }
    reader.found
}

/// Each name once, in the order of first use. There is at least one in a case.
pub fn names(calls: &Calls) -> Vec<String> {
    let mut names = Vec::from_iter(uses(calls).into_iter().map(|used| used.name));
    if names.len() > 1 {
        let mut seen = foldhash::HashSet::default();
        let is_first = Vec::from_iter(names.iter().map(|name| seen.insert(name)));
        let mut is_first = is_first.into_iter();
        names.retain(|_| is_first.next() == Some(true));
    } else if names.is_empty() {
        // All its uses are inside lambdas.
        names.extend(calls.names().into_iter().map(str::to_owned));
    }
    names
}

/// Whether a name is that of a member of what some call returns.
pub fn is_of_a_result(name: &str) -> bool {
    name.contains("()")
}

/// The last part of a dotted name.
pub fn member(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

struct Reader<'a> {
    /// For each variable, what [`Reader::read`] gave for its value.
    owners: HashMap<&'a str, Option<String>>,
    step: usize,
    found: Vec<Use<'a>>,
}

impl<'a> Reader<'a> {
    /// Notes the uses in `value`. If that comes from the implementation, it gives what its members are named after.
    fn read(&mut self, value: &'a Value) -> Option<String> {
        match value {
            Value::Variable(name) => return self.owners.get(name.as_str())?.clone(),
            Value::Recipe(recipe) if matches!(**recipe, Recipe::Lambda { .. }) => return None,
            _ => {}
        }
        let mut first = None;
        for (index, child) in value.children().into_iter().enumerate() {
            first = first.or(self.read(child).map(|owner| (index, owner)));
        }
        let Some(operation) = value.as_operation() else {
            let (Value::Recipe(recipe), Some((_, owner))) = (value, first) else { return None };
            let Recipe::Call(function, _) = **recipe else { return None };
            self.note(format!("{function}({owner})"), value);
            return Some(owner);
        };
        let (owner, member) = match operation {
            Operation::Call { on: None, name, .. } | Operation::Get { on: None, name } => {
                (None, name.clone())
            }
            Operation::Call { name, .. } | Operation::Get { name, .. } => {
                (Some(first.filter(|(index, _)| *index == 0)?.1), name.clone())
            }
            Operation::Apply(operator, operands) => {
                let (index, owner) = first?;
                // An index or an item that is looked for does not decide whose method it is.
                let is_the_object = index == 0 || !(operator.is_statement() || is_of_a_container(*operator));
                let member =
                    special_member(*operator, &operands.positional, &owner).filter(|_| is_the_object)?;
                (Some(owner), member)
            }
        };
        let is_called =
            !matches!(operation, Operation::Get { .. }) && !member.starts_with(char::is_uppercase);
        let name = match &owner {
            Some(owner) => [owner, ".", &member].concat(),
            None => member,
        };
        let result = [name.as_str(), if is_called { "()" } else { "" }].concat();
        self.note(name, value);
        // What comes of a result goes by that result's name, so that a long chain of steps makes no long name.
        Some(owner.filter(|owner| is_of_a_result(owner)).unwrap_or(result))
    }

    fn note(&mut self, name: String, value: &'a Value) {
        self.found.push(Use { name, step: self.step, value });
    }
}

fn is_of_a_container(operator: Operator) -> bool {
    matches!(operator, Operator::GetItem | Operator::GetSlice | Operator::Contains | Operator::Call)
}

/// The method or attribute behind an operator, unless the operator only looks at a result.
fn special_member(operator: Operator, operands: &[Value], owner: &str) -> Option<String> {
    Some(match operator {
        Operator::Is => return None,
        Operator::List if is_of_a_result(owner) && operands[0].as_operation().is_some() => return None,
        Operator::List => "__iter__".to_owned(),
        Operator::Not => "__bool__".to_owned(),
        Operator::GetSlice => "__getitem__".to_owned(),
        Operator::SetAttr => operands[1].as_str()?.to_owned(),
        _ => format!("__{operator:?}__").to_lowercase(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_named_after_where_its_object_comes_from() {
        for (case, expected) in [
            ("list(split(trim('a')))", "trim split"),
            (
                "s = Stack(); s.push(1); len(s); s.push(2); s.size = 3",
                "Stack Stack.push Stack.__len__ Stack.size",
            ),
            ("v = parse('1'); v.major; 1 < v", "parse parse().major parse().__lt__"),
            (
                "a = V(1); a = a + a; a = a.twice(); a.twice().x",
                "V V.__add__ V.__add__().twice V.__add__().x",
            ),
            ("t = copy.copy(Stack()); t.pop()", "Stack copy.copy(Stack) Stack.pop"),
            ("'a'.join(words()); [1][index()]", "words index"),
            ("text.Wrapper().wrap('a')", "text text.Wrapper text.Wrapper.wrap"),
            ("sorted([1], key=lambda x: rank(x))", "rank"),
        ] {
            let calls = Calls::parse_with(case, None, &|_| false).unwrap();
            assert_eq!(names(&calls).join(" "), expected, "{case}");
        }
    }
}
