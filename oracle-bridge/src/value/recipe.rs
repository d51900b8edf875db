//! The values in a call that only Python can build: a standard name, a call of one, or a lambda.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::notation::{check_binding, is_literal_type, module_of};
use super::{Arguments, Calls, Value};

/// The most parameters that a made-up lambda has.
pub const MAX_PARAMETERS: usize = 4;
/// The most that any lambda may have.
const MAX_WRITTEN_PARAMETERS: usize = 10;

/// The text between the second pair of triple quotes in the file that Python reads too.
static TABLE: LazyLock<&str> = LazyLock::new(|| {
    let file = include_str!("../../python/tribunal/values/standard_names.py");
    file.split("\"\"\"").nth(3).expect("the file has a docstring and then the table")
});

static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let names_in = |line: &'static str| line.split('(').next().unwrap_or(line).split_whitespace();
    TABLE.lines().flat_map(names_in).collect()
});

static FIRST_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| NAMES.iter().filter_map(|name| name.split('.').next()).collect());

/// The types that `type(NAME, (BASE,), {})` may derive from.
const BASES: [&str; 11] =
    ["bytearray", "bytes", "complex", "dict", "float", "frozenset", "int", "list", "set", "str", "tuple"];

/// How to build a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Recipe {
    /// A standard type or function itself, such as `abs` or `datetime.date`.
    Name(&'static str),
    /// A call of one, such as `io.BytesIO(b'ab')`.
    Call(&'static str, Arguments),
    /// `lambda x, y: body`. A parameter is spelled `x`, `x=None`, `*`, `*x` or `**x`, in Python's order.
    Lambda {
        /// The names that the body has as variables.
        parameters: Vec<String>,
        /// What a call of it comes to.
        body: Value,
    },
}

impl Recipe {
    /// The table's own copy of a standard name, which has its module unless it is built in.
    pub fn standard_name(name: &str) -> Option<&'static str> {
        NAMES.get(name).copied()
    }

    /// Whether a standard name is this word, or starts with it as its module.
    pub fn is_standard_word(word: &str) -> bool {
        FIRST_WORDS.contains(word)
    }

    /// The table's ways to make values, each with its name. A built-in type in one stands for any value of it.
    pub fn templates() -> impl Iterator<Item = (&'static str, &'static str)> {
        TABLE.lines().filter_map(|line| Some((line.split_once('(')?.0, line)))
    }

    /// Whether `type(NAME, (BASE,), {})` may have this standard name as its base.
    pub fn can_be_base(name: &str) -> bool {
        BASES.contains(&name)
    }

    /// The standard name that it uses.
    pub fn name(&self) -> Option<&'static str> {
        match self {
            Self::Name(name) | Self::Call(name, _) => Some(name),
            Self::Lambda { .. } => None,
        }
    }

    /// The variables that a lambda gives its body.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let parameters = if let Self::Lambda { parameters, .. } = self { &parameters[..] } else { &[] };
        parameters.iter().filter_map(|parameter| parameter_name(parameter))
    }

    /// Refuses each form that could reach what the table leaves out, or that has another spelling.
    pub(super) fn check(&self) -> Result<(), String> {
        let refusal = match self {
            Self::Name("type" | "pickle.dumps" | "pickle.loads" | "collections.namedtuple") => {
                "this standard name can only be called"
            }
            // Pickling would import that module.
            Self::Call("collections.namedtuple", arguments)
                if arguments.keywords.iter().any(|(name, _)| name == "module") =>
            {
                "a named tuple cannot be given a `module` here"
            }
            Self::Call("type", arguments) if !is_subclass(arguments) => {
                "`type` can only make an empty subclass of a built-in type, as in type('Sub', (str,), {})"
            }
            // Other bytes could name any function of any module.
            Self::Call("pickle.loads", arguments) if !is_pickle(arguments) => {
                "`pickle.loads` can only be given what `pickle.dumps` gives, as in pickle.loads(pickle.dumps(x))"
            }
            Self::Call(name, arguments)
                if short_name(name).is_some_and(|word| !is_conversion(word, arguments)) =>
            {
                "this standard name is not called by a recipe"
            }
            Self::Lambda { parameters, .. } => return check_parameters(parameters),
            _ => return Ok(()),
        };
        Err(refusal.to_owned())
    }
}

/// Whether it calls a type that has literals, such as `tuple`, with a value that is yet to be worked out.
fn is_conversion(word: &str, arguments: &Arguments) -> bool {
    is_literal_type(word) && arguments.positional.iter().any(Value::is_computed)
}

/// The word for a standard name that can be written without its module, as `Decimal` can.
pub(super) fn short_name(name: &str) -> Option<&str> {
    let (module, word) = name.split_once('.').unwrap_or(("builtins", name));
    (module_of(word) == Some(module)).then_some(word)
}

fn is_subclass(Arguments { positional, keywords, .. }: &Arguments) -> bool {
    let [name, Value::Tuple(bases), Value::Dict(members)] = &positional[..] else { return false };
    let is_base = |base: &Value| matches!(base.as_recipe(), Some(Recipe::Name(name)) if BASES.contains(name));
    name.as_str().is_some()
        && matches!(&bases[..], [base] if is_base(base))
        && members.is_empty()
        && keywords.is_empty()
}

fn is_pickle(Arguments { positional, keywords, .. }: &Arguments) -> bool {
    let is_dump = |value: &Value| matches!(value.as_recipe(), Some(Recipe::Call("pickle.dumps", _)));
    matches!(&positional[..], [only] if is_dump(only)) && keywords.is_empty()
}

/// The variable that a parameter gives. A `*` alone gives none.
pub(super) fn parameter_name(parameter: &str) -> Option<&str> {
    let name = parameter.strip_prefix("**").or(parameter.strip_prefix('*'));
    let name = name.or(parameter.strip_suffix("=None")).unwrap_or(parameter);
    (parameter != "*").then_some(name)
}

fn check_parameters(parameters: &[String]) -> Result<(), String> {
    if parameters.len() > MAX_WRITTEN_PARAMETERS {
        return Err(format!("a lambda may have at most {MAX_WRITTEN_PARAMETERS} parameters"));
    }
    let (mut names, mut has_default, mut has_star) = (HashSet::new(), false, false);
    for (index, parameter) in parameters.iter().enumerate() {
        let next = parameters.get(index + 1);
        let is_in_place = match parameter.as_str() {
            "*" => !has_star && next.is_some_and(|next| !next.starts_with('*')),
            _ if parameter.starts_with("**") => next.is_none(),
            _ if parameter.starts_with('*') => !has_star,
            _ => has_star || !has_default || parameter.ends_with("=None"),
        };
        has_star |= parameter.starts_with('*');
        has_default |= parameter.ends_with("=None");
        if !is_in_place {
            return Err("a lambda's parameters are in an order that Python refuses".to_owned());
        }
        match parameter_name(parameter) {
            Some(name) if !names.insert(name) => return Err("a lambda has this parameter twice".to_owned()),
            None | Some("_") => {}
            Some(name) => check_binding(name)?,
        }
    }
    Ok(())
}

impl Value {
    /// Whether it is known only once the implementation has worked it out.
    pub fn is_computed(&self) -> bool {
        matches!(self, Self::Variable(_) | Self::Operation(_) | Self::Recipe(_))
    }

    /// The recipe that it is built by, if it is.
    pub fn as_recipe(&self) -> Option<&Recipe> {
        if let Self::Recipe(recipe) = self { Some(recipe) } else { None }
    }
}

impl From<Recipe> for Value {
    fn from(recipe: Recipe) -> Self {
        Self::Recipe(Box::new(recipe))
    }
}

impl Calls {
    /// Every recipe in the steps.
    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.0.iter().flat_map(|step| step.value.walk()).filter_map(Value::as_recipe)
    }

    /// The lines of Python that must come before the steps, for them to run there. They leave out the
    /// implementation's own names.
    pub fn imports(&self) -> Vec<String> {
        super::notation::imports(self)
    }
}
