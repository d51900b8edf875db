//! Which of the words that start a standard name, such as `hash` or `io`, a whole module has taken for itself.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// What a lock says of the oracle's names.
#[derive(Default)]
pub struct LockedNames {
    /// All the public ones. A lock has them once a case needs them.
    pub all: Option<BTreeSet<String>>,
    /// Those that it has a signature for.
    pub some: BTreeSet<String>,
}

/// Where the names can be learned.
pub trait NameSource: Send + Sync {
    fn locked(&self) -> LockedNames;
    /// The oracle's public names, unless it cannot be asked.
    fn ask(&self) -> Option<BTreeSet<String>>;
}

/// The oracle's public names. They are looked for only when a case has such a word, and then only once.
#[derive(Clone, Default)]
pub struct OwnNames(Option<Arc<Lookup>>);

struct Lookup {
    source: Box<dyn NameSource>,
    locked: OnceLock<LockedNames>,
    heard: OnceLock<BTreeSet<String>>,
    asked: OnceLock<Option<BTreeSet<String>>>,
    is_lock_stale: AtomicBool,
}

impl OwnNames {
    pub fn from_source(source: impl NameSource + 'static) -> Self {
        let (locked, heard, asked) = Default::default();
        Self(Some(Arc::new(Lookup {
            source: Box::new(source),
            locked,
            heard,
            asked,
            is_lock_stale: false.into(),
        })))
    }

    /// Where the names cannot be known, every word is taken for the oracle's, as it was before the table had it.
    pub fn contains(&self, word: &str) -> bool {
        let Some(lookup) = &self.0 else { return true };
        if !lookup.is_lock_stale.load(Relaxed) {
            let locked = lookup.locked.get_or_init(|| lookup.source.locked());
            match &locked.all {
                Some(names) => return names.contains(word),
                None if locked.some.contains(word) => return true,
                None => {}
            }
        }
        lookup
            .asked
            .get_or_init(|| lookup.heard.get().cloned().or_else(|| lookup.source.ask()))
            .as_ref()
            .is_none_or(|names| names.contains(word))
    }

    /// Takes in what the oracle has said for another reason, so that it need not be loaded again.
    pub fn learn(&self, names: &[String]) {
        if let Some(lookup) = self.0.as_ref().filter(|_| !names.is_empty()) {
            lookup.heard.get_or_init(|| names.iter().cloned().collect());
        }
    }

    /// From now on the oracle is asked, since it may have changed.
    pub fn distrust_lock(&self) {
        self.0.iter().for_each(|lookup| lookup.is_lock_stale.store(true, Relaxed));
    }

    /// The names, if the oracle has had to be asked for them.
    pub fn asked(&self) -> Option<BTreeSet<String>> {
        self.0.as_ref()?.asked.get()?.clone()
    }
}

impl fmt::Debug for OwnNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OwnNames").finish_non_exhaustive()
    }
}
