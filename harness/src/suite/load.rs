//! Loads cases: all of a suite's, one by its id, or those of manifests from outside it.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::known_failures::KnownFailures;
use super::manifest::Manifest;
use super::{Access, CASES, Case, HIDDEN, Origin, PUBLISHED, Suite};
use crate::util::platform::FileId;
use crate::util::source::{Source, read_bytes, read_file_or_stream};
use crate::util::{Result, files, parallel, refuse};

impl Suite {
    /// Reads all its cases, published and then hidden. They are not compared with the lock.
    pub fn cases(&self) -> Result<Vec<Case>> {
        self.own_cases(&Access::read(&self.dir)?)
    }

    pub(crate) fn own_cases(&self, _: &Access) -> Result<Vec<Case>> {
        self.cases_unguarded()
    }

    /// The same without waiting for writers, for code that may run while this very process is the writer.
    pub(crate) fn cases_unguarded(&self) -> Result<Vec<Case>> {
        let found = [self.files_below(&self.dir.join(CASES))?, self.files_astray()?].concat();
        let mut cases = self.load(found, &self.zones())?;
        if let Some(prefix) = self.source_prefix() {
            if let Some(case) = cases.iter().find(|case| case.origin.prefix == prefix) {
                refuse!(
                    "{} has the name that the cases of [[sources]] go by; rename it",
                    case.origin.path.display()
                );
            }
            cases.splice(..0, self.source_cases(None)?);
        }
        KnownFailures::of_oracle(self)?.mark(&mut cases);
        Ok(self.mark_readers_of_hidden_data(cases))
    }

    /// The files under `cases` that are no manifests and that none of `cases` reads.
    pub(crate) fn unused_files(&self, cases: &[Case]) -> Result<Vec<PathBuf>> {
        let used = HashSet::<_>::from_iter(cases.iter().flat_map(Case::data_files).map(FileId::of));
        let is_manifest = |path: &Path| {
            self.zones().iter().any(|zone| path.parent() == Some(zone)) && files::has_extension(path, "json")
        };
        let mut found = self.files_below(&self.dir.join(CASES))?;
        found.retain(|path| !is_manifest(path) && !used.contains(&FileId::of(path)));
        Ok(found)
    }

    /// The cases of one manifest, or of a folder of them and its `published` and `hidden` folders.
    pub(crate) fn cases_at(&self, path: &Path) -> Result<Vec<Case>> {
        let cases = if path.is_dir() {
            self.load(self.files_below(path)?, &[path.to_owned(), path.join(PUBLISHED), path.join(HIDDEN)])?
        } else {
            let origin = self.origin(path.to_owned());
            self.parse_manifest(&origin, read_file_or_stream(path))?.cases(self, &origin)?
        };
        self.hide_data_of(&cases);
        Ok(self.mark_readers_of_hidden_data(cases))
    }

    /// The case with this id, for which only its own manifest is read. Whether it reads hidden data is left
    /// for [`Suite::shows`] to find out, if there is ever something to show.
    pub(crate) fn find_case(&self, id: &str, _: &Access) -> Result<Option<Case>> {
        let is_source = self.source_prefix().is_some_and(|prefix| id.starts_with(&prefix));
        let mut case =
            if is_source { self.source_cases(Some(id))?.pop() } else { self.find_in_manifests(id)? };
        KnownFailures::of_oracle(self)?.mark(case.as_mut_slice());
        Ok(case)
    }

    fn find_in_manifests(&self, id: &str) -> Result<Option<Case>> {
        for zone in self.zones() {
            for path in files::with_extension(&zone, "json")? {
                let could_hold =
                    |is_hidden| id.starts_with(&Origin::new(&self.name, path.clone(), is_hidden).prefix);
                if (could_hold(false) || could_hold(true))
                    && let origin = self.origin(path)
                    && id.starts_with(&origin.prefix)
                {
                    return Ok(self.read_cases(&origin)?.into_iter().find(|case| case.id.as_str() == id));
                }
            }
        }
        Ok(None)
    }

    pub(crate) fn origin(&self, path: PathBuf) -> Arc<Origin> {
        let is_hidden = self.hides_manifest(&path);
        Arc::new(Origin::new(&self.name, path, is_hidden))
    }

    pub(super) fn parse_manifest(&self, origin: &Origin, read: io::Result<Vec<u8>>) -> Result<Manifest> {
        let reveal = self.context.reveal;
        Manifest::parse(Source::decode(read, origin.label(reveal))?, origin.is_hidden && !reveal)
    }

    fn read_manifest(&self, origin: &Origin) -> Result<Manifest> {
        self.parse_manifest(origin, read_bytes(&origin.path))
    }

    /// A manifest's text, to be edited. It must still hold `cases`: an editor does not wait for the store.
    pub(crate) fn reread_manifest<'c>(
        &self,
        origin: &Arc<Origin>,
        cases: impl IntoIterator<Item = &'c Case>,
    ) -> Result<Manifest> {
        let manifest = self.read_manifest(origin)?;
        let identity = |case: &Case| (case.id.clone(), case.request.clone(), case.pinned);
        if !manifest.cases(self, origin)?.iter().map(identity).eq(cases.into_iter().map(identity)) {
            refuse!("{} was edited while the oracle ran; nothing was written", manifest.source.label);
        }
        Ok(manifest)
    }

    fn read_cases(&self, origin: &Arc<Origin>) -> Result<Vec<Case>> {
        self.read_manifest(origin)?.cases(self, origin)
    }

    /// Reads those of the files `found` that are manifests in `folders`, and makes sure that no other is one.
    fn load(&self, found: Vec<PathBuf>, folders: &[PathBuf]) -> Result<Vec<Case>> {
        let index = |path: &PathBuf| folders.iter().position(|folder| path.parent() == Some(folder));
        let is_manifest = |path: &PathBuf| index(path).is_some() && files::has_extension(path, "json");
        let (mut manifests, others): (Vec<_>, Vec<_>) = found.into_iter().partition(is_manifest);
        manifests.sort_by_key(index);
        let origins: Vec<_> = manifests.into_iter().map(|path| self.origin(path)).collect();
        let mut prefixes = HashSet::new();
        if let Some(origin) = origins.iter().find(|origin| !prefixes.insert(&origin.prefix)) {
            refuse!("two manifests have the same name: {}", origin.label(self.context.reveal));
        }
        let lists = parallel::map(&origins, self.context.jobs, |origin| self.read_cases(origin))?;
        let mut cases = Vec::with_capacity(lists.iter().map(Vec::len).sum());
        cases.extend(lists.into_iter().flatten());
        self.refuse_stray_manifests(&others, &cases)?;
        Ok(cases)
    }

    /// Such a case must not seed the fuzzer, or share a worker with published cases.
    fn mark_readers_of_hidden_data(&self, mut cases: Vec<Case>) -> Vec<Case> {
        for case in cases.iter_mut().filter(|case| !case.is_hidden() && self.hides(case)) {
            Arc::make_mut(&mut case.origin).reads_hidden_data = true;
        }
        cases
    }
}
