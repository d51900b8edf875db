//! What is no side effect, and what a scratch folder must not change about an answer.

use super::{System, pair};
use crate::support::Sandbox;

const HARMLESS: &str = r#"
import asyncio, concurrent.futures, multiprocessing, os, shutil, socket, sqlite3, tempfile, threading
def f(n: int):
    asyncio.run(asyncio.sleep(0))
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as nameless:
        os.makedirs(f"{folder}/a/b")
        shutil.copy2(__file__, f"{folder}/a/file")
        os.rename(f"{folder}/a/file", f"{folder}/a/b/file")
        sqlite3.connect(f"{folder}/db").executescript("create table t(k)")
        nameless.write(b"x")
    sqlite3.connect(":memory:").execute("create table t(k)")
    one, other = socket.socketpair()
    one.sendmsg([b"x"])
    reading, writing = os.pipe()
    os.close(reading), os.close(writing), one.close(), other.close()
    with open(os.devnull, "w") as sink, concurrent.futures.ThreadPoolExecutor(2) as pool:
        print(pool.submit(abs, n).result(), file=sink)
    os.makedirs(os.path.dirname(__file__), exist_ok=True)
    os.kill(os.getppid(), 0)
    if not (child := os.fork()):
        threading.Event().wait()
    os.kill(child, 9), os.waitpid(child, 0)
    with multiprocessing.Lock():
        return n
"#;

#[test]
fn temporary_files_pipes_threads_and_children_are_no_side_effects() {
    let sandbox = pair(HARMLESS, "def f(n): return n", "f(1)");
    for system in [System::Whole, System::Bare] {
        system
            .run(&sandbox, "fuzz suite --runs 10 --seed 1")
            .exits(0)
            .says("10 agree, 0 differ, 0 passed over");
    }
}

#[test]
fn a_shell_script_finds_its_files_and_its_streams() {
    let sandbox = pair("def f(n): return n", "def f(n): return n", "f(1)");
    let config =
        "io = 'text'\n[oracle]\ncommand = ['cat']\n[candidates.port]\ncommand = ['bash', '../port.sh']\n";
    let script =
        "set -e; echo > /dev/stderr; t=$(mktemp); cat > $t; cat empty $t <(true) > /dev/stdout; rm $t";
    sandbox.write("text/suite.toml", config).write("text/empty", "").write("port.sh", script);
    sandbox.run("freeze text").exits(0);
    sandbox.feed("add text first", "abc").exits(0);
    sandbox.run("fuzz text --runs 10 --seed 1").exits(0).says("10 agree, 0 differ, 0 passed over");
}

#[test]
fn the_name_of_a_scratch_folder_is_no_difference() {
    let source = "import os, tempfile\ndef f(n: int):\n    return n == 1 or [os.getcwd().split('/'), tempfile.gettempdir()]";
    pair(source, source, "f(1)").run("fuzz suite --runs 20 --seed 1").exits(0).says("20 agree");
}

#[test]
fn a_database_that_is_opened_for_writing_can_be_read() {
    let source = "import sqlite3\n_db = sqlite3.connect('HERE/app.db')\n_db.execute('create table if not exists t(k)')\n\
                  def f(n: int): return n + len(_db.execute('select * from t').fetchall())";
    let sandbox = pair(source, "def f(n): return n + 0 if n > 0 else 0", "f(1)");
    sandbox.run("fuzz suite --runs 100 --seed 1 --first").exits(1).says("f(-1)").never_says("stopped");
    System::Bare
        .run(&sandbox, "fuzz suite --runs 100")
        .exits(2)
        .says("app.db for writing")
        .says("side_effects = true");
}

const WRITER: &str = "import os
def f(n: int):
    was_there = os.path.exists('new.txt')
    with open('notes.txt', 'a') as notes:
        notes.write(str(n))
    if n != 1:
        open('new.txt', 'w').close()
        os.remove('suite.toml')
    return n == 1 or (was_there, os.path.getsize('notes.txt'))
";

fn writers(port: &str) -> Sandbox {
    pair(WRITER, port, "f(1)")
}

#[test]
fn each_call_may_change_its_folder_and_finds_it_as_it_was() {
    let sandbox = writers(WRITER);
    let lock = sandbox.read("suite/suite.lock");
    sandbox.run("fuzz suite --runs 60 --seed 1").exits(0).says("60 agree").never_says("the first was");
    assert!(!sandbox.path("suite/new.txt").exists() && sandbox.path("suite/suite.toml").exists());
    assert!(sandbox.read("suite/notes.txt").bytes().all(|byte| byte == b'1'));
    assert_eq!(sandbox.read("suite/suite.lock"), lock);
}

#[test]
fn such_a_call_is_compared_but_not_saved() {
    let sandbox = writers(&WRITER.replace("(was_there,", "(not was_there,"));
    let run = sandbox.run("fuzz suite --runs 20 --seed 1 --save").exits(1).says("FINDING 1");
    run.says("not saved: 1 call").says("suite/notes.txt");
    assert!(!sandbox.path("suite/cases/published/fuzz.json").exists());
}

#[test]
fn files_that_differ_are_named() {
    let sandbox = writers(&WRITER.replace("write(str(n))", "write(str(n).replace('0', '9'))"));
    sandbox
        .run("fuzz suite --runs 40 --seed 1")
        .exits(0)
        .says("the two left different files; the first was `f(");
}

#[test]
fn no_scratch_folder_is_left() {
    let source = "import os, tempfile\ndef f(n: int):\n    if n != 1:\n        os.chmod(tempfile.mkdtemp(), 0)\n    return n";
    let sandbox = pair(source, source, "f(1)");
    std::fs::create_dir(sandbox.path("temporary")).unwrap();
    let mut fuzz = sandbox.command("fuzz suite --runs 10 --seed 1");
    crate::support::Run::of(fuzz.env("TMPDIR", sandbox.path("temporary"))).exits(0).says("10 agree");
    assert_eq!(std::fs::read_dir(sandbox.path("temporary")).unwrap().count(), 0);
}
