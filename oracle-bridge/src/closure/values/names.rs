//! All that a port has registered, and what it says of that in its handshake.

use std::any::TypeId;
use std::collections::BTreeMap;

use super::function::AnyFunction;
use super::{Raise, operators, probe, recipes};
use crate::protocol::abilities::{ANY_NAME, SIGNATURES};
use crate::protocol::{Abilities, PortType};

/// What a case can reach without an object. A name may have dots, as `Stack.empty` and `version.parse` do.
#[derive(Default)]
pub(super) struct Names {
    /// Functions, constructors and static methods.
    pub functions: BTreeMap<String, AnyFunction>,
    /// Each is a function of no arguments.
    pub constants: BTreeMap<String, AnyFunction>,
    pub classes: BTreeMap<TypeId, Members>,
    /// The bases of each exception class.
    pub exceptions: BTreeMap<String, Vec<String>>,
    /// The function of a port that is only one, and does not know the oracle's name for it.
    pub unnamed: Option<AnyFunction>,
}

/// What the objects of one class have.
#[derive(Default)]
pub(super) struct Members {
    /// Its name in an answer.
    pub class: String,
    /// Each name by which a case reaches it.
    pub paths: Vec<String>,
    pub methods: BTreeMap<String, AnyFunction>,
    /// They are in the order in which they were registered.
    pub attributes: Vec<(String, AnyFunction)>,
    pub setters: BTreeMap<String, AnyFunction>,
    /// The plain constants of the class, which Python shows among an object's attributes.
    pub constants: Vec<(String, AnyFunction)>,
    /// Makes an object of the other operand of a comparison.
    pub conversion: Option<AnyFunction>,
    pub is_dataclass: bool,
    /// Whether an object is shown as the member of an enum, by its attributes `name` and `value`.
    pub is_enum: bool,
}

#[track_caller]
pub(super) fn insert<T>(map: &mut BTreeMap<String, T>, name: &str, item: T) {
    assert!(map.insert(name.to_owned(), item).is_none(), "`{name}` is registered twice");
}

pub(super) fn lacks(name: &str) -> Raise {
    Raise::not_ported(format!("it has no {name}"))
}

impl Members {
    pub fn lacks(&self, name: &str) -> Raise {
        lacks(&format!("{}.{name}", self.class))
    }

    pub fn method(&self, name: &str) -> Result<&AnyFunction, Raise> {
        self.methods.get(name).ok_or_else(|| self.lacks(name))
    }

    pub fn attribute(&self, name: &str) -> Option<&AnyFunction> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, getter)| getter)
    }

    /// Each full name that one of its members has, such as `Stack.push`.
    pub fn keys(&self, member: &str) -> impl Iterator<Item = String> {
        self.paths.iter().chain([&self.class]).map(move |path| format!("{path}.{member}"))
    }
}

impl Names {
    /// Takes in what another has, with `prefix` before each of its names.
    #[track_caller]
    pub fn merge(&mut self, prefix: &str, other: Self) {
        for (own, theirs) in [(&mut self.functions, other.functions), (&mut self.constants, other.constants)]
        {
            for (name, function) in theirs {
                insert(own, &format!("{prefix}{name}"), function);
            }
        }
        for (type_id, mut members) in other.classes {
            members.paths.iter_mut().for_each(|path| path.insert_str(0, prefix));
            if let Some(earlier) = self.classes.insert(type_id, members) {
                panic!("the Rust type of `{}` is registered twice", earlier.class);
            }
        }
        self.exceptions.extend(other.exceptions);
    }

    /// Makes `alias` mean what `name` does, and so for all that is reached through it. False if there is no such name.
    #[track_caller]
    pub fn alias(&mut self, alias: &str, name: &str) -> bool {
        let renamed = |old: &str| {
            let rest = old.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('.'))?;
            Some(format!("{alias}{rest}"))
        };
        let mut count = 0;
        for map in [&mut self.functions, &mut self.constants] {
            let copies = map.iter().filter_map(|(old, function)| Some((renamed(old)?, function.clone())));
            for (new, function) in Vec::from_iter(copies) {
                insert(map, &new, function);
                count += 1;
            }
        }
        for members in self.classes.values_mut() {
            let more = Vec::from_iter(members.paths.iter().filter_map(|old| renamed(old)));
            count += more.len();
            members.paths.extend(more);
        }
        count > 0
    }

    pub fn abilities(&self) -> Abilities {
        let types = |function: &AnyFunction, skipped: usize| {
            Some(function.parameters()?.iter().skip(skipped).map(probe::port_type).collect())
        };
        let mut offers = BTreeMap::new();
        for members in self.classes.values() {
            offers.extend(members.paths.iter().chain([&members.class]).map(|path| (path.clone(), None)));
            let attributes = members.attributes.iter().map(|(name, _)| name.clone());
            for name in attributes.chain(operators::implied(members)) {
                offers.extend(members.keys(&name).map(|key| (key, None)));
            }
            for (name, method) in &members.methods {
                let types = match operators::COMPARISONS.contains(&name.as_str()) {
                    true if let Some(conversion) = &members.conversion => types(conversion, 0)
                        .map(|other: Vec<_>| vec![PortType::Union([vec![PortType::Object], other].concat())]),
                    _ => types(method, 1),
                };
                offers.extend(members.keys(name).map(|key| (key, types.clone())));
            }
        }
        offers.extend(self.constants.keys().map(|name| (name.clone(), None)));
        offers.extend(self.functions.iter().map(|(name, function)| (name.clone(), types(function, 0))));
        offers.extend(self.unnamed.iter().map(|function| (ANY_NAME.to_owned(), types(function, 0))));
        let takes = recipes::names().chain([SIGNATURES]).map(str::to_owned).collect();
        Abilities { takes, offers: Some(offers) }
    }
}
