//! No limit of ours becomes an answer or a difference.

use super::pair;
use crate::support::Sandbox;

const PLAIN: &str = "def f(n: int): return n";

#[test]
fn idle_threads_and_reserved_memory_do_not_count() {
    let port = "import mmap, threading
def f(n):
    go = threading.Event()
    threads = [threading.Thread(target=go.wait) for _ in range(200)]
    for thread in threads:
        thread.start()
    with mmap.mmap(-1, 2 << 30, flags=mmap.MAP_PRIVATE) as reserved:
        reserved[0] = 1
    go.set()
    return n";
    pair(PLAIN, port, "f(1)").run("fuzz suite --runs 5 --seed 1").exits(0).says("5 agree");
}

/// It would go on to give a wrong answer, whether or not it gets the memory. If it does, it waits to be measured.
const GREEDY: &str = "import signal
def f(n: int):
    if n == 0:
        try:
            kept = b'x' * (1 << 30)
            signal.pause()
        except MemoryError:
            pass
        return 'wrong'
    return n";

#[test]
fn a_port_that_fills_the_memory_is_named_and_is_no_finding() {
    let run = pair(PLAIN, GREEDY, "f(1)").run("fuzz suite --runs 100 --seed 1 --timeout 60s").exits(0);
    run.says("the candidate passed the limit on memory, threads or disk; the first was `f(0)`")
        .says("0 differ");
}

#[test]
#[ignore = "a load test: its inputs use up memory"]
fn what_is_too_much_for_the_oracle_is_passed_over_even_with_side_effects() {
    let source = GREEDY
        .replace("b'x' * (1 << 30)", "[b'x' * (1 << 20) for n in range(1200)]")
        .replace("b'x'", "bytearray(1)");
    let run = pair(&source, PLAIN, "f(1)").run("fuzz suite --runs 100 --seed 1 --side-effects --timeout 60s");
    run.exits(0).says("0 differ").never_says("0 passed over");
}

#[test]
#[ignore = "a load test: it makes thousands of threads and files"]
fn a_port_with_too_many_threads_or_files_on_every_input_is_no_pass() {
    let threads =
        "for _ in range(2100): threading.Thread(target=threading.Event().wait, daemon=True).start()";
    for excess in [threads, "for name in range(20100): os.mkdir(str(name))"] {
        let sandbox = Sandbox::new();
        let port = format!("import os, threading\ndef f(n):\n    {excess}\n    threading.Event().wait()");
        sandbox.write("oracle.py", PLAIN).write("port.py", port);
        sandbox.run("init suite --oracle oracle.py:f --io values --python port.py:f").exits(0);
        let run = sandbox.run("fuzz suite --runs 1 --seed 1 --timeout 60s").exits(2);
        let limit = if excess == threads { "2048 threads and processes" } else { "20000 files" };
        run.says(limit).says("the candidate passed a limit on every input");
    }
}

#[test]
fn a_case_that_ran_as_written_does_not_make_that_a_pass() {
    let port = "import os, threading
def f(n):
    if os.environ.get('TRIBUNAL_SUPERVISOR') is not None:
        with open('large', 'wb') as file:
            os.posix_fallocate(file.fileno(), 0, (1 << 30) + 4096)
        threading.Event().wait()
    return n";
    let run = pair(PLAIN, port, "f(1)").run("fuzz suite --runs 2 --seed 1 --timeout 60s").exits(2);
    run.says("1 GiB of them").says("the candidate passed a limit on every input");
}

#[test]
#[ignore = "a load test: it waits for threads that never end"]
fn a_port_that_alone_uses_shared_memory_or_leaves_a_thread_is_stopped() {
    let port = "import ctypes\ndef f(n):\n    if n != 1: ctypes.CDLL(None).shmctl(-1, 0, None)\n    return n";
    pair(PLAIN, port, "f(1)")
        .run("fuzz suite --runs 9 --seed 1 --first")
        .exits(1)
        .says("memory that other programs share");
    let port = "import threading
def f(n):
    if n != 1: threading.Thread(target=threading.Event().wait).start()
    return 1";
    let run = pair(PLAIN, port, "f(1)").run("fuzz suite --runs 9 --seed 1 --first --save").exits(1);
    run.says("not saved").says("leave a thread or a process running");
}
