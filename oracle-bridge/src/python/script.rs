//! The `tribunal` Python package as one script, which is how every Python process gets it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::json;

macro_rules! package {
    ($($path:literal),* $(,)?) => {
        [$((concat!("tribunal/", $path), include_str!(concat!("../../python/tribunal/", $path)))),*]
    };
}

/// `boot.py`, and a line that gives it the text of every other file. A JSON string is a Python literal too.
static PACKAGE: LazyLock<String> = LazyLock::new(|| {
    let sources = BTreeMap::from(package![
        "__init__.py",
        "analysis/__init__.py",
        "analysis/constants.py",
        "analysis/imports.py",
        "analysis/integers.py",
        "analysis/interface.py",
        "analysis/typed/__init__.py",
        "analysis/typed/annotations.py",
        "analysis/typed/classes.py",
        "analysis/typed/hints.py",
        "analysis/typed/source.py",
        "analysis/typed/stubs.py",
        "analysis/location.py",
        "analysis/mutants/__init__.py",
        "analysis/mutants/edits.py",
        "analysis/mutants/literals.py",
        "analysis/mutants/reach.py",
        "analysis/mutants/source.py",
        "analysis/mutants/survey.py",
        "analysis/signatures.py",
        "analysis/suits_values.py",
        "calls.py",
        "embedded.py",
        "function.py",
        "generator.py",
        "guard.py",
        "identity.py",
        "loader.py",
        "module_guard.py",
        "mutant_host.py",
        "probes/__init__.py",
        "probes/confinement.py",
        "probes/constants.py",
        "probes/hooks.py",
        "probes/limit.py",
        "probes/nodes.py",
        "probes/operands.py",
        "probes/patterns.py",
        "probes/program.py",
        "probes/reach.py",
        "probes/rewrite.py",
        "probes/study.py",
        "probes/survey.py",
        "public.py",
        "site_hook.py",
        "tracking.py",
        "values/__init__.py",
        "values/attributes.py",
        "values/endings.py",
        "values/implementation.py",
        "values/objects.py",
        "values/reading.py",
        "values/reprs.py",
        "values/standard.py",
        "values/steps.py",
        "values/writing.py",
        "wire.py",
        "worker.py",
    ]);
    format!("{}\nSOURCES.update({})\n", include_str!("../../python/tribunal/boot.py"), json!(sources))
});

/// A script that calls the `main` of one of the package's modules, and leaves what that returns in `result`.
/// `arguments` is Python source.
pub(super) fn calling(module: &str, arguments: &str) -> String {
    format!("{}result = run('tribunal.{module}', {arguments})\n", *PACKAGE)
}
