//! Puts recorded steps together into cases: one for each call that uses no object, and one for each object's life.

use std::collections::{BTreeSet, HashMap};

use tribunal_bridge::record::End;
use tribunal_bridge::value::{Calls, Operation, Recipe, Step, Value};

/// A life with more steps than this goes on in another case, from the object as it was made.
const MAX_OWN_STEPS: usize = 100;
/// The most steps in a case, with those of the other objects that it uses.
const MAX_STEPS: usize = 2 * MAX_OWN_STEPS;

/// A case as it was recorded.
pub struct Case {
    pub calls: Calls,
    /// How each step ended, where that is known. It is empty unless the case has a stand-in for a function or an
    /// iterator, and so may not do what the program did.
    pub ends: Vec<Option<End>>,
}

struct Recorded {
    value: Value,
    has_stand_in: bool,
    end: Option<End>,
    /// For a standard value, such as an `ExitStack`: the object of the oracle's in whose life it has been used.
    host: Option<usize>,
    test: usize,
    /// The steps that made the objects that it uses. It belongs to the life of the first.
    uses: Vec<usize>,
    /// The later steps in the life of the object that it made.
    life: Vec<usize>,
    is_used: bool,
}

/// Steps are known by their indices, which also name their variables until a case is written.
#[derive(Default)]
pub struct Histories {
    steps: Vec<Recorded>,
    indices: HashMap<String, usize>,
}

impl Histories {
    /// Takes the next step, with the index of its test. Gives false if it uses an object whose step was not taken.
    pub fn push(&mut self, variable: String, mut value: Value, has_stand_in: bool, test: usize) -> bool {
        let (mut uses, mut is_whole, index) = (Vec::new(), true, self.steps.len());
        replace_variables(&mut value, &mut |name| {
            let origin = self.indices.get(name).copied();
            uses.extend(origin);
            is_whole &= origin.is_some();
            Value::Variable(origin.unwrap_or_default().to_string())
        });
        if !is_whole {
            return false;
        }
        self.put_owner_first(&mut uses);
        if let Some(&owner) = uses.first() {
            let is_read = matches!(&value, Value::Operation(it) if matches!(**it, Operation::Get { .. }));
            // To read an attribute twice running shows nothing more.
            if let Some(&last) =
                self.steps[owner].life.last().filter(|last| is_read && self.steps[**last].value == value)
            {
                self.indices.insert(variable, last);
                return true;
            }
            self.steps[owner].life.push(index);
        }
        uses.iter().for_each(|origin| self.steps[*origin].is_used = true);
        self.steps.push(Recorded {
            value,
            has_stand_in,
            end: None,
            host: None,
            test,
            uses,
            life: Vec::new(),
            is_used: false,
        });
        self.indices.insert(variable, index);
        true
    }

    /// A step belongs to the life of the first of the oracle's objects that it uses. A standard value that it uses
    /// with that object goes on in the same life.
    fn put_owner_first(&mut self, uses: &mut Vec<usize>) {
        let is_standard = |step: &Recorded| step.uses.is_empty() && step.value.as_recipe().is_some();
        let own = uses.iter().copied().find(|origin| !is_standard(&self.steps[*origin]));
        let Some(owner) = own.or_else(|| uses.iter().find_map(|origin| self.steps[*origin].host)) else {
            return;
        };
        for origin in uses.iter() {
            let step = &mut self.steps[*origin];
            step.host = is_standard(step).then_some(owner);
        }
        if uses[0] != owner {
            uses.insert(0, owner);
        }
    }

    pub fn note_end(&mut self, variable: &str, end: End) {
        if let Some(index) = self.indices.get(variable) {
            self.steps[*index].end = Some(end);
        }
    }

    /// The steps that are each case's own, in order.
    pub fn cases(&self) -> Vec<Vec<usize>> {
        let lives = self.steps.iter().enumerate().flat_map(|(index, step)| {
            let alone = (step.uses.is_empty() && !step.is_used).then(|| vec![index]);
            alone.into_iter().chain(step.life.chunks(MAX_OWN_STEPS).map(<[usize]>::to_vec))
        });
        // A life whose every step makes an object for another life is part of those.
        lives.filter(|own| own.iter().any(|index| !self.steps[*index].is_used)).collect()
    }

    /// One of those cases in full, with its test. It is `None` if it would have too many steps.
    pub fn case(&self, own: &[usize]) -> (Option<Case>, usize) {
        let steps = self.with_what_they_need(own, true).or_else(|| self.with_what_they_need(own, false));
        (steps.map(|steps| self.write(&steps)), self.steps[own[0]].test)
    }

    /// These steps and those that made their objects. `takes_history` adds what had been done to other objects.
    fn with_what_they_need(&self, own: &[usize], takes_history: bool) -> Option<BTreeSet<usize>> {
        let (owner, mut pending, mut taken) =
            (self.steps[own[0]].uses.first(), own.to_vec(), BTreeSet::new());
        while let Some(index) = pending.pop() {
            if !taken.insert(index) {
                continue;
            } else if taken.len() > MAX_STEPS {
                return None;
            }
            for origin in &self.steps[index].uses {
                let life = self.steps[*origin]
                    .life
                    .iter()
                    .take_while(|it| **it < index && takes_history && Some(origin) != owner);
                pending.extend(life.take(MAX_STEPS).chain([origin]).filter(|it| !taken.contains(*it)));
            }
        }
        Some(taken)
    }

    /// An object that is made from plain values and used once is made where it is used.
    fn write(&self, indices: &BTreeSet<usize>) -> Case {
        let (mut counts, mut plain) = (HashMap::<usize, usize>::new(), Calls(Vec::new()));
        for step in indices.iter().map(|index| &self.steps[*index]) {
            step.uses.iter().for_each(|origin| *counts.entry(*origin).or_default() += 1);
            plain.0.push(Step { binds: None, value: step.value.clone() });
        }
        let mut own_names = plain.names();
        own_names.extend(plain.recipes().flat_map(Recipe::variables));
        let (has_stand_in, mut ends) =
            (indices.iter().any(|index| self.steps[*index].has_stand_in), Vec::new());
        let mut names = (0..).map(variable_name).filter(|name| !own_names.contains(&name.as_str()));
        let (mut stand_ins, mut steps) = (HashMap::<String, Value>::new(), Vec::new());
        for index in indices {
            let mut value = self.steps[*index].value.clone();
            replace_variables(&mut value, &mut |name| stand_ins[name].clone());
            match counts.get(index) {
                None => steps.push(Step { binds: None, value }),
                Some(1) if self.steps[*index].uses.is_empty() => {
                    _ = stand_ins.insert(index.to_string(), value)
                }
                Some(_) => {
                    let name = names.next().expect("there is no end of names");
                    stand_ins.insert(index.to_string(), Value::Variable(name.clone()));
                    steps.push(Step { binds: Some(name), value });
                }
            }
            if has_stand_in && ends.len() < steps.len() {
                ends.push(self.steps[*index].end.clone());
            }
        }
        Case { calls: Calls(steps), ends }
    }
}

/// `a` to `z`, then `a2` and so on.
fn variable_name(number: usize) -> String {
    let letter = char::from(b'a' + (number % 26) as u8);
    if number < 26 { letter.to_string() } else { format!("{letter}{}", number / 26 + 1) }
}

/// Leaves alone the parameters of a lambda. A recorded one has none that is spelled as a step's variable is.
pub fn replace_variables(value: &mut Value, replace: &mut dyn FnMut(&str) -> Value) {
    if let Value::Variable(name) = value {
        *value = replace(name);
        return;
    }
    let parameters = value.as_recipe().into_iter().flat_map(Recipe::variables);
    let parameters = Vec::from_iter(parameters.map(str::to_owned));
    for child in value.children_mut() {
        if parameters.is_empty() {
            replace_variables(child, replace);
        } else {
            let is_parameter = |name: &str| parameters.iter().any(|parameter| parameter == name);
            replace_variables(child, &mut |name| {
                if is_parameter(name) { Value::Variable(name.to_owned()) } else { replace(name) }
            });
        }
    }
}
