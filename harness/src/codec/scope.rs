//! Which of an oracle's names a search is about, as `--only` and `--skip` choose them.

/// Each name is dotted: `f`, `Class`, `Class.method`, `f.parameter` or `Class.method.parameter`. The default has
/// every name.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

impl Scope {
    /// What leads to a name of `only` is in scope too, since `Class.method` cannot be called without its class.
    pub fn has(&self, name: &str) -> bool {
        let is_chosen = |only: &String| is_within(name, only) || is_within(only, name);
        !self.skips(name) && (self.only.is_empty() || self.only.iter().any(is_chosen))
    }

    pub fn skips(&self, name: &str) -> bool {
        self.skip.iter().any(|skipped| is_within(name, skipped))
    }
}

/// Whether `name` is `outer` or a part of it.
fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_brings_its_parts_and_what_leads_to_it() {
        let scope = Scope { only: vec!["Bag.add".into(), "f".into()], skip: vec!["f.fast".into()] };
        assert!(["Bag", "Bag.add", "Bag.add.item", "f", "f.faster"].iter().all(|name| scope.has(name)));
        assert!(!["Bag.address", "Bags", "f.fast", "g"].iter().any(|name| scope.has(name)));
    }
}
