//! The arguments of one call, once they are worked out: where each goes, and what the case calls it.

use super::Raise;
use super::call::Layout;
use crate::Parameter;
use crate::value::Value;
use crate::value::binding::{Binding, Source};

/// How the case gives one argument.
#[derive(Clone)]
pub(super) struct Origin {
    /// Its place among the arguments as they are written.
    pub place: usize,
    pub keyword: Option<String>,
    /// The variable that it comes straight from.
    pub variable: Option<String>,
}

pub(super) struct Operands {
    /// In the order that the `layout` describes. A method's object comes first.
    pub values: Vec<Value>,
    /// For each value. A default has none.
    pub origins: Vec<Option<Origin>>,
    pub layout: Layout,
    /// Whether the call is the whole of its step.
    pub is_outermost: bool,
}

impl Operands {
    /// Values that no case has written.
    pub fn of(values: Vec<Value>) -> Self {
        let (origins, layout) = (vec![None; values.len()], Layout::of(values.len()));
        Self { values, origins, layout, is_outermost: false }
    }

    /// Drops the object, for a static method that is called on one.
    pub fn drop_receiver(&mut self) {
        self.values.remove(0);
        self.origins.remove(0);
        self.origins.iter_mut().flatten().for_each(|origin| origin.place -= 1);
        self.layout.given -= 1;
    }

    /// Puts the keywords in the order of the oracle's parameters, and fills in its defaults. One that is no plain
    /// value is `None`. A call that Python would refuse is left as it is, unless it has a keyword.
    pub fn bind(&mut self, parameters: &[Parameter], name: &str, is_method: bool) -> Result<(), Raise> {
        let count = self.values.len() - self.layout.keywords.len();
        let names = Vec::from_iter(self.layout.keywords.iter().map(String::as_str));
        let Some(binding) = Binding::of(parameters, count - usize::from(is_method), &names) else {
            return names.first().map_or(Ok(()), |keyword| Err(Raise::no_position(keyword, name)));
        };
        let written = self.values.split_off(count).into_iter().zip(self.origins.split_off(count));
        let mut written = Vec::from_iter(written.map(Some));
        let mut add = |sources: &[Source<'_>]| {
            for source in sources {
                let (value, origin) = match *source {
                    Source::Keyword(index) => written[index].take().expect("a keyword has one parameter"),
                    Source::Default(value) => (value.clone(), None),
                    Source::Unknown => (Value::None, None),
                };
                self.values.push(value);
                self.origins.push(origin);
            }
            sources.iter().rposition(|source| matches!(source, Source::Keyword(_))).map_or(0, |last| last + 1)
        };
        let known = binding.before_rest.iter().rposition(|source| !matches!(source, Source::Unknown));
        self.layout.given += add(&binding.before_rest[..known.map_or(0, |last| last + 1)]);
        (self.layout.after_rest, self.layout.given_after_rest) =
            (binding.after_rest.len(), add(&binding.after_rest));
        let mut is_left = written.iter().map(Option::is_some);
        self.layout.keywords.retain(|_| is_left.next() == Some(true));
        for (value, origin) in written.into_iter().flatten() {
            self.values.push(value);
            self.origins.push(origin);
        }
        Ok(())
    }
}
