//! `diff`: one case, one input, or a folder of inputs.

use crate::support::Sandbox;

#[test]
fn a_case_shows_all_three_even_when_they_agree() {
    let sandbox = Sandbox::shout();
    let run = sandbox.run("diff shout doubled").exits(0).says("PASS shout::published::basics::doubled");
    run.says("options    twice=true\n  frozen     ABAB\\n  (5 bytes)\n  oracle     ABAB\\n  (5 bytes)\n  candidate  ABAB");
    sandbox
        .run("diff shout basics::word -- cat")
        .exits(1)
        .says("the candidate is wrong")
        .says("candidate  abc");
}

#[test]
fn a_name_must_stand_for_one_case() {
    let sandbox = Sandbox::shout();
    sandbox.run("diff shout nothing").exits(2).says("no case");
    sandbox.write("shout/cases/published/more.json", r#"{"cases": [{"name": "word", "input": "w"}]}"#);
    sandbox.run("diff shout word").exits(2).says("several cases").says("shout::published::more::word");
}

#[test]
fn any_input_goes_before_the_oracle_and_the_candidate() {
    let sandbox = Sandbox::shout();
    sandbox
        .feed("diff shout --input - --set twice=true", "hi")
        .exits(0)
        .says(r"oracle     HIHI\n")
        .never_says("frozen");
    sandbox
        .write("in", "hi ")
        .run("diff shout --input in -- cat")
        .exits(1)
        .says(r"candidate  hi\x20")
        .ends_with("0 agree, 1 differ");
}

#[test]
fn a_folder_lists_each_disagreement_and_stops_on_none() {
    let sandbox = Sandbox::shout();
    sandbox.write("in/same", "a").write("in/wrong", "b").write("in/crash", "c").write("in/abstain", "d");
    let quirks = "    if body == b'b': return b'?'\n    if body == b'c': __import__('os').abort()\n    \
                  if body == b'd': raise NotImplementedError\n    return";
    sandbox.edit("shout/port.py", "    return", quirks);
    let run = sandbox
        .run("diff shout --input in")
        .exits(1)
        .says("DIFFERS wrong")
        .says("DIFFERS crash")
        .says("SIGABRT");
    run.says("DIFFERS abstain").never_says("same").ends_with("1 agree, 3 differ");
}

#[test]
fn where_the_oracle_abstains_only_a_crash_counts() {
    let sandbox = Sandbox::shout();
    sandbox.edit(
        "shout/oracle.py",
        "    return",
        "    if body == b'?': raise NotImplementedError\n    return",
    );
    sandbox.run("freeze shout --reason narrower").exits(0);
    sandbox.feed("diff shout --input -", "?").exits(2).says("1 passed over").says("no comparison was made");
    sandbox.feed("diff shout --input - -- sh -c 'kill -9 $$'", "?").exits(1).says("SIGKILL");
}

#[test]
fn output_is_bounded_unless_asked_for_whole() {
    let sandbox = Sandbox::shout();
    sandbox.write("in", "a".repeat(100_000));
    assert!(sandbox.run("diff shout --input in -- cat").exits(1).stdout.len() < 1500);
    sandbox.run("diff shout --input in --full -- cat").exits(1).says(&"A".repeat(100_000));
}
