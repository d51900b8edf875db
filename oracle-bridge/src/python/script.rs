//! The `tribunal` Python package as a short script and an archive, which is how every Python process gets it.

macro_rules! package {
    ($($path:literal),* $(,)?) => {
        concat!($("tribunal/", $path, "\0", include_str!(concat!("../../python/tribunal/", $path)), "\0"),*)
    };
}

/// The path and the text of every file but `boot.py`. A process compiles only those that it imports.
pub(super) static ARCHIVE: &str = package![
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
    "parameters.py",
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
];

/// A script that calls the `main` of one of the package's modules, and leaves what that returns in `result`.
/// `archive` is Python source that gives the bytes of the [`ARCHIVE`], and `arguments` is Python source too.
pub(super) fn calling(archive: &str, module: &str, arguments: &str) -> String {
    let boot = include_str!("../../python/tribunal/boot.py");
    format!("{boot}\nresult = run({archive}, 'tribunal.{module}', {arguments})\n")
}
