//! Holds the source to the layers in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex_lite::Regex;
use walkdir::WalkDir;

/// Each may use only those before it. The last two are siblings, and neither may use the other.
const LAYERS: [&str; 12] = [
    "util", "codec", "judge", "suite", "target", "report", "fuzz", "ops", "render", "console", "runner",
    "cli",
];
const SIBLINGS: usize = 10;
/// From this one on, a layer may print, read the environment and end the program.
const FIRST_DOOR: usize = 9;

/// What is wrong with the file at `path`, which is from `src`.
fn violations(path: &str, source: &str) -> Vec<String> {
    let rank_of = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    let Some(own) = rank_of(path.split(['/', '.']).next().unwrap()) else {
        return vec![format!("{path} is in no layer")];
    };
    let source = source.split("#[cfg(test)]\nmod tests").next().unwrap();
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    // A path that starts at the crate's root, directly or through enough `super`s.
    let depth = path.trim_end_matches("/mod.rs").split('/').count();
    let from_root = Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth}}})(\w*)")).unwrap();
    let is_allowed = |name: &str| rank_of(name).is_some_and(|rank| rank == own || rank < own.min(SIBLINGS));
    let imports = from_root
        .captures_iter(&code)
        .filter(|found| !is_allowed(&found[1]))
        .map(|found| found[0].to_owned());
    let effects = Regex::new(r"\be?print(ln)?!|\benv::var|process::exit|anstream::std").unwrap();
    let effects =
        effects.find_iter(&code).filter(|_| own < FIRST_DOOR).map(|found| found.as_str().to_owned());
    // What an `io` means is asked of the codec. `init` has only a line of advice for each kind.
    let kinds = code.find("Encoding::").filter(|_| !path.starts_with("codec/") && path != "render/init.rs");
    imports
        .chain(effects)
        .chain(kinds.map(|_| "Encoding::".to_owned()))
        .map(|found| format!("{path} uses `{found}`"))
        .collect()
}

#[test]
fn each_layer_uses_only_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files =
        WalkDir::new(&source).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let files: Vec<_> = files
        .filter(|entry| !["lib.rs", "main.rs"].iter().any(|name| entry.path() == source.join(name)))
        .collect();
    assert!(files.len() > LAYERS.len());
    let check = |path: &Path| {
        violations(
            path.strip_prefix(&source).unwrap().to_str().unwrap(),
            &std::fs::read_to_string(path).unwrap(),
        )
    };
    assert_eq!(Vec::from_iter(files.iter().flat_map(|file| check(file.path()))), [""; 0]);
}

#[test]
fn each_way_round_the_order_is_noticed() {
    for (path, source) in [
        ("suite/case.rs", "use crate::report::Detail;"),
        ("suite/case.rs", "fn f() { super::super::ops::check() }"),
        ("suite/mod.rs", "use super::target::Target;"),
        ("judge.rs", "use crate::{util, suite};"),
        ("judge.rs", "use crate::Suite;"),
        ("cli/mod.rs", "use crate::runner::Runner;"),
        ("runner/mod.rs", "use crate::cli::main;"),
        ("ops/add.rs", "fn f() { std::env::var(\"A\"); }"),
        ("render/mod.rs", "fn f() { eprintln!(); }"),
        ("ops/add.rs", "fn f() { io.input == Encoding::Json }"),
        ("helpers.rs", ""),
    ] {
        assert_eq!(violations(path, source).len(), 1, "{path}: {source}");
    }
    assert_eq!(violations("ops/add.rs", "use crate::suite::Case;\nuse super::check;"), [""; 0]);
}

/// For each file or folder in `folder`, the others there that it imports. `mod` stands for the folder's own file.
fn imports_within(folder: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let files =
        WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let files = Vec::from_iter(files.map(|entry| entry.path().strip_prefix(folder).unwrap().to_owned()));
    let unit = |file: &Path| {
        Path::new(file.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap().to_owned()
    };
    let mut imports = BTreeMap::from_iter(files.iter().map(|file| (unit(file), BTreeSet::new())));
    let name = folder.file_name().unwrap().to_str().unwrap();
    for file in files.iter().filter(|file| unit(file) != "tests") {
        let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
        let start = match depth {
            0 => "use ".to_owned(),
            _ => format!("(?:use (?:super::){{{depth}}}|crate::(?:ops::)?{name}::)"),
        };
        let source = std::fs::read_to_string(folder.join(file)).unwrap();
        let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for found in Regex::new(&format!(r"{start}(?:(\w+)|\{{([^;]*)\}})")).unwrap().captures_iter(source) {
            for item in found.get(1).or(found.get(2)).unwrap().as_str().split(',').map(str::trim) {
                let used = if imports.contains_key(item) { item } else { "mod" };
                imports.get_mut(&unit(file)).unwrap().extend((used != unit(file)).then(|| used.to_owned()));
            }
        }
    }
    imports
}

/// The files that are in a cycle of imports, or import one that is.
fn tangled(mut imports: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    while let Some((leaf, _)) =
        imports.iter().find(|(_, own)| !own.iter().any(|used| imports.contains_key(used)))
    {
        imports.remove(&leaf.clone());
    }
    imports.into_keys().collect()
}

#[test]
fn the_parts_of_the_search_and_of_mutate_import_each_other_in_no_cycle() {
    for folder in ["src/fuzz", "src/ops/mutate"] {
        let imports = imports_within(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        assert!(imports.values().filter(|own| !own.is_empty()).count() > 5);
        assert_eq!(tangled(imports), [""; 0], "in {folder}");
    }
}

#[test]
fn a_cycle_of_imports_is_noticed_even_through_the_folders_own_file() {
    let folder = tempfile::tempdir().unwrap();
    for (file, source) in
        [("mod.rs", "pub use a::A;"), ("a.rs", "use super::{b, c};"), ("b.rs", "use super::A;"), ("c.rs", "")]
    {
        std::fs::write(folder.path().join(file), source).unwrap();
    }
    assert_eq!(tangled(imports_within(folder.path())), ["a", "b", "mod"]);
}
