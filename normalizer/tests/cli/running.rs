//! Exit codes, options, files, pipes and the worker.

use std::fs::File;
use std::io::{Seek, pipe};

use crate::{CONTEXT, PREVIEW, RECORD, Run, file_of, normalizer, run};

#[test]
fn usage_and_io_errors_exit_2_and_print_no_line() {
    let table = file_of("{}");
    let table = table.path().to_str().unwrap();
    let cases: [(&[&str], &str); 8] = [
        (&[], "Usage:"),
        (&["catalogue"], "catalog"),
        (&["context", "--enrich"], "--enrich"),
        (&["context", "--worker", "input.json"], "--worker"),
        (&["catalog", "no-such\x1B.jsonl"], r"cannot read no-such\u{1b}.jsonl"),
        (&["catalog", "--enrich", "--fixture", "no-such.json"], "cannot read no-such.json"),
        (&["catalog", "--fixture", table], "ids"),
        (&["preview", "--worker"], "worker protocol"),
    ];
    for (args, cause) in cases {
        let run = run(args, PREVIEW);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{args:?}");
        assert!(run.stderr.contains(cause), "{args:?}: {}", run.stderr);
    }
}

#[test]
fn a_bad_fixture_exits_2_and_names_the_entry_and_its_place() {
    let table =
        file_of("{\"ids\": {\r\n \"a\": {\"kind\": \"denied\"},\r\n \"a\": {\"kind\": \"missing\"}}}");
    let run = run(&["catalog", "--enrich", "--fixture", table.path().to_str().unwrap()], RECORD);
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
    assert!(run.stderr.contains(r#"entry "a": the id is listed twice"#), "{}", run.stderr);
    assert!(run.stderr.contains("line 3, column 2"), "{}", run.stderr);
}

#[test]
fn no_more_than_one_byte_past_the_limit_is_read() {
    for (contract, limit, reason) in [
        ("catalog", 65_536, "oversized_input"),
        ("context", 1 << 20, "oversized"),
        ("preview", 128, "byte-budget"),
    ] {
        // The child's stdin shares this file's position.
        let mut input = file_of(vec![b' '; limit + 20_000]).into_file();
        let run: Run = normalizer(&[contract]).stdin(input.try_clone().unwrap()).output().unwrap().into();
        assert_eq!((run.code, input.stream_position().unwrap()), (1, limit as u64 + 1));
        assert!(run.stdout.contains(reason));

        let endless: Run =
            normalizer(&[contract]).stdin(File::open("/dev/zero").unwrap()).output().unwrap().into();
        assert_eq!(endless.stdout, run.stdout);
    }
}

#[test]
fn a_reader_that_has_left_causes_no_panic() {
    for (input, code) in [(RECORD, 0), ("?", 1)] {
        let (reader, writer) = pipe().unwrap();
        drop(reader);
        let mut command = normalizer(&["catalog"]);
        command.stdin(file_of(input).into_file()).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(code));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let run: Run = normalizer(&["preview", "--absent"]).stdout(full).output().unwrap().into();
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("cannot write to stdout"));
}

#[test]
fn accepted_input_exits_0_from_stdin_or_a_file() {
    let cases: [(&[&str], &str, &str); 5] = [
        (&["catalog"], RECORD, r#""quantity":2}]}"#),
        (&["catalog", "--enrich"], RECORD, r#""quantity":2,"category":7}]}"#),
        (&["context"], CONTEXT, r#""tsc_version":"2.0"}}"#),
        (&["preview"], PREVIEW, r#""normalizedTitle":"Tea & Bread"}"#),
        (&["preview", "--html"], PREVIEW, r#""htmlText":"Tea &amp; Bread"}"#),
    ];
    for (args, input, end) in cases {
        let file = file_of(input);
        let named = [args, &[file.path().to_str().unwrap()]].concat();
        for run in [run(args, input), run(&[args, &["-"]].concat(), input), run(&named, "")] {
            assert_eq!((run.code, run.stderr.as_str()), (0, ""));
            assert!(run.stdout.ends_with(&format!("{end}\n")), "{}", run.stdout);
        }
    }
}

#[test]
fn a_fixture_replaces_the_built_in_table() {
    let table = file_of("\u{FEFF}{\"ids\": {\"b\": {\"kind\": \"found\", \"category_code\": 5}}}\r\n");
    let input = format!("{RECORD}\n{}", RECORD.replace("widget-1", "b"));
    let run = run(&["catalog", "--enrich", "--fixture", table.path().to_str().unwrap()], input);
    assert!(run.stdout.contains(r#""category":null},{"id":"b","label":"Tea","quantity":2,"category":5}"#));
}

#[test]
fn absent_reads_nothing() {
    let mut input = file_of(PREVIEW).into_file();
    let run: Run =
        normalizer(&["preview", "--absent"]).stdin(input.try_clone().unwrap()).output().unwrap().into();
    assert_eq!((run.code, input.stream_position().unwrap()), (0, 0));
    assert!(run.stdout.starts_with(r#"{"decision":"NOT-COMPUTED""#));
}

#[test]
fn the_examples_in_the_help_work() {
    for contract in ["catalog", "context", "preview"] {
        let help = run(&[contract, "--help"], "").stdout;
        let (input, rest) = help.split_once("echo '").unwrap().1.split_once("' | normalizer ").unwrap();
        let args: Vec<&str> = rest.lines().next().unwrap().split(' ').collect();
        assert_eq!((args[0], run(&args, input).code), (contract, 0));
    }
}

#[test]
fn a_worker_gives_the_lines_that_the_command_gives() {
    let cases = [
        ("catalog", RECORD, vec![None, Some("enrich"), None]),
        ("context", CONTEXT, vec![None]),
        ("preview", PREVIEW, vec![Some("html"), Some("absent"), None]),
    ];
    for (contract, valid, options) in cases {
        let (mut requests, mut replies) = (String::new(), String::new());
        for (id, (option, input)) in
            options.iter().flat_map(|option| [(option, valid), (option, "?")]).enumerate()
        {
            let json = option.map_or("{}".to_owned(), |name| format!(r#"{{"{name}":true}}"#));
            requests += &format!("run MARK {id} {} {json}\n{input}", input.len());
            let flag = option.map(|name| format!("--{name}"));
            let line = run(&[contract, flag.as_deref().unwrap_or("-")], input).stdout;
            replies += &format!("reply MARK {id} output {}\n{line}end\n", line.len());
        }
        let worker = run(&[contract, "--worker"], requests);
        assert_eq!((worker.code, worker.stdout, worker.stderr), (0, replies, String::new()));
    }
}
