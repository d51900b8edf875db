//! Finds the names that a mistyped one may stand for.

const LEAST_LIKENESS: f64 = 0.5;
const MOST: usize = 3;

/// The likeliest first. A dotted name is also like its last part.
pub fn names<'k, K: AsRef<str> + ?Sized + 'k>(
    typed: &str,
    known: impl IntoIterator<Item = &'k K>,
) -> Vec<&'k str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| match name.to_lowercase() {
        name if name.ends_with(&format!(".{typed}")) => 1.0,
        name => strsim::normalized_damerau_levenshtein(&typed, &name),
    };
    let mut close = Vec::from_iter(known.into_iter().map(|name| (likeness(name.as_ref()), name.as_ref())));
    close.retain(|(likeness, _)| *likeness >= LEAST_LIKENESS);
    close.sort_by(|a, b| b.0.total_cmp(&a.0));
    close.into_iter().take(MOST).map(|(_, name)| name).collect()
}
