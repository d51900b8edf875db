//! Functions, files, paths and other values that Python builds for a case.

use super::pair;
use crate::support::{Run, Sandbox, python};

const USE: &str = "def f(use, *arguments): return use(*arguments)";

#[test]
fn a_recipe_gives_what_python_gives_for_the_same_text() {
    let calls = [
        "f(lambda file: file.read(1), io.StringIO('ab'))",
        "f(lambda path: path.suffix, pathlib.Path('a/b.txt'))",
        "f(str, uuid.UUID(int=5))",
        "f(list, map(lambda x, y: x * y, iter([1, 2]), range(3, 9)))",
        "f(bytes, memoryview(b'abc')[::2])",
        "f(lambda *items: sorted(items, key=str.lower), 'b', 'A')",
        "f(lambda x: {1: 1, 2: 0}[x], 2)",
        "f(lambda: f(lambda _: tuple(collections.deque([1], maxlen=1)), 0))",
        "f(isinstance, type('Sub', (str,), {})('a'), str)",
        "f(dict, types.MappingProxyType({1: 2}))",
        "f(lambda a: hash(a) == hash(pickle.loads(pickle.dumps(a))), (1, 'a'))",
        "f(lambda kind: str(kind(2024, 1, 2)), date)",
        "f(functools.partial(lambda x, y: x - y, y=1), 3)",
    ];
    let sandbox = pair(USE, USE, &calls);
    let mut script = format!("{USE}\n");
    for call in calls {
        let imports = tribunal_bridge::value::Calls::parse(call, Some("f")).unwrap().imports();
        script += &format!("{}\nprint(repr({call}))\n", imports.join("\n"));
    }
    let printed = Run::of(sandbox.program(python()).args(["-c", &script])).exits(0).text();
    let manifest = sandbox.read("s/cases/published/added.json");
    for answer in printed.lines() {
        assert!(manifest.contains(&format!("\"{answer}")), "{answer} is not in {manifest}");
    }
    assert!(manifest.contains("'a' with arg2=StringIO(value='ab', position=1)"), "{manifest}");
    sandbox.run("check s").exits(0);
}

#[test]
fn what_a_lambda_raises_reaches_its_caller_and_a_hash_has_no_number() {
    let oracle = "def f(use):\n    try: return use(1)\n    except KeyError: return 'caught'";
    let port = oracle.replace("use(1)", "use(2)");
    let sandbox = pair(oracle, &port, &["f(lambda x: {2: 0}[x])", "f(hash)"]);
    sandbox.run("check s").exits(1).says("'caught'").ends_with("1 passed, 1 failed");
}

#[test]
fn a_recipe_reaches_no_file_and_no_private_name_and_keeps_to_its_limit() {
    let sandbox = pair(USE, USE, &["f(len, range(100000))"]);
    sandbox.write("s/kept", "precious");
    for (call, cause) in [
        ("f(lambda path: path.unlink(), pathlib.Path('kept'))", "may not use unlink"),
        ("f(pathlib.Path.write_text, pathlib.Path('kept'), '')", "may not use write_text"),
        ("f(str.format, '{0.__class__}', 1)", "may not use str.format"),
        ("f(len, range(100001))", "at most 100,000 items"),
        ("f(str, uuid.UUID('no'))", "cannot be passed"),
    ] {
        sandbox.feed("add s refused", call).exits(3).says(cause);
    }
    assert_eq!(sandbox.read("s/kept"), "precious");
}

#[test]
fn a_public_name_of_the_oracle_wins_even_where_the_port_lacks_it_and_python_is_not_asked() {
    let sandbox = Sandbox::new();
    let common = "def first(file): return file.read(1)\n";
    // No signature in the lock says that the oracle has this name.
    let oracle = format!(
        "{common}class _Native:\n    __signature__ = 0\n    def __call__(self, n): return -n\nabs = _Native()"
    );
    sandbox.write("o.py", oracle).write("p.py", common);
    sandbox.run("init s --oracle o.py --python p.py").exits(0);
    sandbox.feed("add s c --lines", "abs(-1)\nfirst(io.StringIO('ab'))").says("not ported: it has no abs");
    assert!(sandbox.read("s/suite.lock").contains("names\tabs first\n"));
    sandbox.run("check s --no-oracle").exits(1).says("it has no abs").says("1 passed, 1 failed");
    sandbox.run("freeze s").exits(0);
    assert!(sandbox.read("s/suite.lock").contains("names\tabs first\n"));
}

#[test]
fn only_a_worker_that_says_so_is_sent_a_recipe() {
    let sandbox = pair(USE, USE, &["f(abs, 1)"]);
    let worker = "import sys
for line in sys.stdin.buffer:
    verb, mark, number, length, _ = line.decode().split(' ', 4)
    sys.stdin.buffer.read(int(length))
    kind, body = ('ready/1', 'mock' + ' '.join(['\\ntakes'] * (len(sys.argv) > 1) + sys.argv[1:])) if verb == 'hello' else ('output', '1')
    print('reply', mark, number, kind, len(body), end=f'\\n{body}end\\n', flush=True)";
    sandbox.write("w.py", worker);
    sandbox.run("check s --worker -- python3 w.py").exits(1).says("takes only plain values");
    sandbox.run("check s --worker -- python3 w.py recipes").exits(0);
}
