//! Turns the probes that fired into what a report says of the oracle's branches.

use std::collections::BTreeMap;

use tribunal_bridge::probe::{Function, Survey};

use crate::fuzz::functions_that_count;
use crate::report::{BranchCoverage, Branches, FunctionCoverage, MissedBranch, SourceFile};
use crate::util::escape;

/// How many of these functions' branches were reached.
pub fn count(functions: &[&Function], is_reached: impl Fn(u32) -> bool) -> Branches {
    let all = || functions.iter().flat_map(|function| &function.branches);
    Branches { reached: all().filter(|probe| is_reached(**probe)).count(), total: all().count() }
}

/// The branches of all that a case could run, with their source. `None` if there is no such branch.
pub fn describe(survey: &Survey, is_reached: impl Fn(u32) -> bool) -> Option<BranchCoverage> {
    let mut counted = functions_that_count(survey, true, &is_reached);
    counted.retain(|function| !function.branches.is_empty());
    counted.sort_by_key(|function| (function.file, function.ways[0].0));
    let (mut functions, mut sources) = (Vec::new(), BTreeMap::new());
    for function in &counted {
        let file = &survey.files[function.file];
        let source =
            sources.entry(function.file).or_insert_with(|| SourceFile::read(&file.label, &file.path));
        let ways = function.branches.iter().zip(&function.ways);
        let mut missed: Vec<_> = ways
            .filter(|(probe, _)| !is_reached(**probe))
            .map(|(_, (line, way))| MissedBranch {
                line: *line,
                never: way.clone(),
                source: source.lines.get(line - 1).map_or("", |line| line.trim()).to_owned(),
            })
            .collect();
        missed.sort_by_key(|branch| branch.line);
        functions.push(FunctionCoverage {
            file: source.file.clone(),
            name: escape::prose(&function.name),
            line: function.ways[0].0,
            branches: function.branches.len(),
            missed,
        });
    }
    let (total, sources) = (count(&counted, &is_reached), sources.into_values().collect());
    (total.total > 0).then_some(BranchCoverage { total, functions, cut_short: 0, sources })
}
