//! Which code gets probes, and what a trace tells apart.

use std::collections::BTreeSet;
use std::fs;

use tribunal_bridge::probe::Survey;
use tribunal_bridge::{Deadlines, Encoding};

use crate::{Oracle, ask, survey, trace};

fn labels(survey: &Survey) -> Vec<&str> {
    survey.files.iter().map(|file| file.label.as_str()).collect()
}

#[test]
fn traces_tell_branches_distances_edits_and_groups_apart() {
    let oracle = Oracle::new(
        "
import re
scan = re.compile('(a)?(b)?').match
def unused(): pass
def run(text):
    scan(text.strip())
    return 'long' if len(text) > 40 else 'short'
",
    );
    let (probed, other) = (oracle.probed(), oracle.probed());
    let inputs = ["x", "a", "b", " ", &"x".repeat(39), &"x".repeat(40), &"x".repeat(41)];
    let traces = inputs.map(|input| trace(&*probed, input));
    assert_eq!(traces.iter().collect::<BTreeSet<_>>().len(), inputs.len());
    assert_eq!(trace(&*other, inputs[6]), traces[6]);
    let survey = survey(&*probed);
    assert_eq!((labels(&survey), survey.functions.len()), (vec!["oracle.py"], 1));
    assert_eq!((survey.functions[0].branches.len(), survey.functions[0].branches[0]), (3, traces[0][0]));
}

#[test]
fn the_users_other_files_are_probed() {
    let oracle =
        Oracle::new("from early import TABLE\ndef run(text):\n import late\n return late.g(TABLE[0](text))");
    fs::write(oracle.dir.path().join("early.py"), "def f(text): return text\nTABLE = [f]").unwrap();
    fs::write(oracle.dir.path().join("late.py"), "def g(text): return text").unwrap();
    let probed = oracle.probed();
    assert_eq!(trace(&*probed, "").len(), 3);
    let survey = survey(&*probed);
    assert_eq!(labels(&survey), ["oracle.py", "early.py", "late.py"]);
    assert_eq!(survey.functions[0].callees, [1, 2]);
}

#[test]
fn a_thin_wrapper_is_followed_into_its_library() {
    for function in
        Oracle::new("import os\ndef run(text): return os.path.splitext(text)[0]").in_every_python(9)
    {
        let probed = function.probed(true, Deadlines::default());
        assert_eq!(labels(&survey(&*probed))[..2], ["oracle.py", "posixpath.py"]);
        assert_ne!(trace(&*probed, "a.b"), trace(&*probed, "ab"));
    }
}

#[test]
fn our_own_use_of_a_library_fires_no_probes() {
    let mut oracle = Oracle::new("import json\ndef run(it): return json.loads(json.dumps(it)) if it else it");
    (oracle.function.input, oracle.function.output) = (Encoding::Json, Encoding::Json);
    let probed = oracle.probed();
    assert_eq!(trace(&*probed, "[]").len(), 2);
    assert!(trace(&*probed, "[1]").len() > 9);
}

#[test]
fn an_oracle_without_source_has_empty_traces() {
    let oracle = Oracle::new("run = str.upper");
    let probed = oracle.probed();
    let answer = ask(&*probed, "a");
    assert_eq!(answer.outcome.output(), Some(&b"A"[..]));
    assert!(answer.observation.unwrap().trace.is_empty() && survey(&*probed).files.is_empty());
}
