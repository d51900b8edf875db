//! Finds the imports in a Python source. A process cannot report them all, since a module is loaded only once.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

/// `import NAMES` or `from MODULE import NAMES`, at the start of a statement.
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?:^|[:;])[ \t]*(?:from\s*([^\s#]+)\s+)?import\b[ \t]*(\([^)]*|(?:\\\s*|[^\n#;])*)")
        .unwrap()
});
/// The start of a `try` block, up to its first statement that is no import.
static ATTEMPT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\btry:(?:\s*(?:#.*|(?:from|import)\b[^\n(]*(?:\([^)]*\))?))*").unwrap());
/// A string that may be a module's name, as `import_module` takes it.
static QUOTED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"["'](\.*\w[\w.]*)["']"#).unwrap());

/// One name that is imported. Its last parts may be attributes, and not modules.
#[derive(Debug, PartialEq)]
pub struct Import {
    /// With slashes for dots. That of a relative import is absolute, since it starts at the source's own folder.
    pub path: PathBuf,
    /// Whether the source only tries to import it.
    pub is_optional: bool,
}

/// The imports in `source`, which is the text of `file`. Where it is unsure, it gives too many.
pub fn find(file: &Path, source: &str) -> Vec<Import> {
    let attempts = Vec::from_iter(ATTEMPT.find_iter(source).map(|found| found.range()));
    let mut imports = Vec::new();
    let mut add = |name: &str, at: usize| {
        let rest = name.trim_start_matches('.');
        let start = file.ancestors().nth(name.len() - rest.len()).filter(|_| rest != name);
        let path = start.unwrap_or(Path::new("")).join(rest.replace('.', "/"));
        imports.push(Import { path, is_optional: attempts.iter().any(|range| range.contains(&at)) });
    };
    for statement in STATEMENT.captures_iter(source) {
        let names = statement.get(2).expect("the group is not optional");
        let lines = names.as_str().lines().filter_map(|line| line.split('#').next());
        let items = lines.flat_map(|line| line.split([',', '(', '\\']));
        for name in items.filter_map(|item| item.split_whitespace().next()) {
            match statement.get(1).map(|module| module.as_str()) {
                Some(module) if module.ends_with('.') => add(&format!("{module}{name}"), names.start()),
                Some(module) => add(&format!("{module}.{name}"), names.start()),
                None => {
                    add(name, names.start());
                    // `import a.b` also gives the source all of `a`.
                    name.split_once('.').inspect(|(top, _)| add(top, names.start()));
                }
            }
        }
    }
    if ["import_module", "__import__", "sys.modules"].iter().any(|way| source.contains(way)) {
        QUOTED.captures_iter(source).for_each(|quoted| add(&quoted[1], source.len()));
    }
    imports
}

/// The path of a module's file without its ending, or that of the folder for a package.
pub fn stem(file: &Path) -> PathBuf {
    match file.file_prefix() {
        Some(name) if name != "__init__" => file.with_file_name(name),
        _ => file.parent().unwrap_or(file).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_an_import_is_found_and_no_prose() {
        for (source, wanted) in [
            ("import a.b as c, d  # e", "a/b a d"),
            ("from . import a; from ..b.c import d", "/top/pkg/a /top/b/c/d"),
            ("from a import (\n  b,  # c, d\n  e as f,\n)\nx = 1", "a/b a/e"),
            ("from a import b, \\\n  c\r\nimport d\r\n", "a/b a/c d"),
            ("def f():\n    if x: import a", "a"),
            ("try: import a\nexcept ImportError: import b", "a? b"),
            ("try:\n  # fast\n  import a\n  from b import (\n c)\nexcept: pass\nimport d", "a? b/c? d"),
            ("x = import_module('.a', __package__)", "/top/pkg/a"),
            ("'''We import a if we can.'''\nx = 'b'  # import c\nimported = 1", ""),
        ] {
            let shown =
                |it: &Import| format!("{}{}", it.path.display(), if it.is_optional { "?" } else { "" });
            let found = find(Path::new("/top/pkg/x.py"), source);
            assert_eq!(Vec::from_iter(found.iter().map(shown)).join(" "), wanted, "{source}");
        }
    }
}
