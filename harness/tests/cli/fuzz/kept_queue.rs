//! `--corpus`: what one run hands to the next, and what it leaves alone.

use crate::support::Sandbox;

fn append(sandbox: &Sandbox, file: &str, lines: &[&str]) {
    sandbox.write(file, sandbox.read(file) + &lines.join("\n") + "\n");
}

#[test]
fn a_run_goes_on_from_the_last_and_takes_only_what_fits() {
    let sandbox = Sandbox::new();
    let oracle = "def mark(n: int): return n * n % 1000003 == 4 and n > 9\n\
                  def note(path: str): return len(path) > 40 and open(path, 'w').close()\n";
    let outside = sandbox.path("outside-the-scratch-folder-by-a-long-name");
    sandbox.write("old.py", oracle).write("new.py", oracle);
    // This is the name that the queue would have had.
    sandbox.write("kept/old_py.queue", "mine").write("kept/notes.txt", "mine too");
    let compare = "compare old.py new.py --runs 600 --seed 1 --corpus kept --skip note";
    sandbox.run(compare).exits(0).says("loaded 0 inputs").says("passed over 2 files");

    let file = "kept/old_py.2.queue";
    let writes = format!(r#"{{"text": "note('{}')"}}"#, outside.display());
    let unfit = [r#"{"text": "mark('a')"}"#, r#"{"text": "gone(1)"}"#, r#"{"text": "mark()"}"#, r#"{"te"#];
    append(&sandbox, file, &[&unfit[..], &[&writes]].concat());
    sandbox.run(compare).exits(0).says("passed over 4 inputs").never_says("loaded 0");
    assert!(sandbox.read(file).contains("note(") && !sandbox.read(file).contains("gone("));

    // No search would come upon this number, at which only the port has an error.
    sandbox.write("new.py", oracle.replace("return n *", "return 1 // (n - 500001500007) is None or n *"));
    append(&sandbox, file, &[r#"{"text": "mark(500001500007)"}"#]);
    sandbox.run(&compare.replace(" --skip note", "")).exits(1).says("mark(500001500007)");
    assert!(!outside.exists());
    assert_eq!([sandbox.read("kept/old_py.queue"), sandbox.read("kept/notes.txt")], ["mine", "mine too"]);
}

#[test]
fn runs_at_once_leave_a_whole_queue_with_nothing_hidden() {
    let sandbox = Sandbox::shout();
    sandbox.run("fuzz shout --corpus shout/cases/published/queue").exits(2).says("among the suite's cases");
    std::thread::scope(|scope| {
        for seed in [1, 2] {
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox.run(&format!("fuzz shout --runs 200 --seed {seed} --corpus kept")).exits(0)
            });
        }
    });
    sandbox
        .run("fuzz shout --runs 200 --corpus kept")
        .exits(0)
        .never_says("loaded 0")
        .never_says("corpus: passed");
    assert!(sandbox.snapshot("kept").len() == 2 && !sandbox.read("kept/shout.queue").contains("secret"));
}

#[test]
fn a_whole_queue_comes_before_the_runs_and_what_differs_stays_in_it() {
    let sandbox = Sandbox::new();
    let oracle =
        "def mark(n: int):\n    if n * n % 1000003 == 4 and n > 9999999: return 'rare'\n    return 'usual'\n";
    sandbox.write("o.py", oracle).write("p.py", oracle.replace("rare", "wrong"));
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.add_lines("s", "c", &["mark(1)", "mark(2)", "mark(3)"]);
    sandbox.run("fuzz s --runs 3 --corpus kept").exits(0);
    let numbers = (10..300).chain([500001500002_u64]);
    let lines = Vec::from_iter(numbers.map(|number| format!(r#"{{"text": "mark({number})"}}"#)));
    append(&sandbox, "kept/s.queue", &Vec::from_iter(lines.iter().map(String::as_str)));

    sandbox.run("fuzz s --runs 2 --seed 1 --corpus kept").exits(1).says("293 inputs compared");
    assert!(
        sandbox.read("kept/s.queue").contains("500001500002")
            && !sandbox.read("kept/s.queue").contains("299")
    );
    sandbox.run("mutate s --save --runs 20 --corpus kept").says("corpus: loaded");
    assert!(sandbox.read("s/cases/published/mutants.json").contains("rare"));
}

#[test]
fn what_a_run_does_not_come_to_stays() {
    let sandbox = Sandbox::new();
    let oracle = "def first(n: int): return n\ndef second(n: int): return n\n";
    sandbox.write("o.py", oracle).write("p.py", oracle);
    sandbox.run("compare o.py p.py --runs 2 --seed 1 --corpus kept");
    append(&sandbox, "kept/o_py.queue", &[r#"{"text": "first(1234); second(1234)"}"#]);
    sandbox.write("p.py", oracle.replacen("return n", "return n or None", 1));
    append(&sandbox, "kept/o_py.queue", &[r#"{"text": "first(0)"}"#]);
    sandbox
        .run("compare o.py p.py --runs 2 --first --corpus kept")
        .exits(1)
        .says("the run ended before it had tried");
    assert!(sandbox.read("kept/o_py.queue").contains("second(1234)"));
}
