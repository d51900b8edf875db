//! A suite's files as people save and type them: the same result, or the place and cause of the mistake.

use crate::support::{BASICS, SHOUT_HIDDEN, SHOUT_PUBLISHED, Sandbox};

const CONFIG: &str = "shout/suite.toml";
const HIDDEN: &str = "shout/cases/hidden/secretfile.json";
const CONTROL: &str = "shout/controls/once.toml";
const KNOWN: &str = "shout/known-failures/port.toml";

/// With a control whose edit spans lines, and a candidate that has a known failure.
fn furnished() -> Sandbox {
    let sandbox = Sandbox::shout();
    let control = "mistake = 'Once.'\n[[edit]]\nfind = '''\n):\n    return'''\nreplace = '''\n):\n    twice = 0; return'''\n";
    sandbox.write(CONTROL, control).write(KNOWN, "\"shout::published::basics::doubled\" = \"Not yet\"\n");
    sandbox.edit("shout/port.py", "2 if", "1 if");
    sandbox
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn however_the_files_are_saved_the_results_and_the_lock_hold() {
    let results = |sandbox: &Sandbox| {
        ["check", "controls", "coverage", "freeze"]
            .map(|verb| sandbox.run(&format!("{verb} shout")).exits(0).stdout)
    };
    let clean = results(&furnished());
    let data = [CONFIG, BASICS, HIDDEN, CONTROL, KNOWN, "shout/suite.lock"];
    let all = [&data[..], &["shout/SPEC.md", "shout/oracle.py"]].concat();
    type Save = fn(&str) -> String;
    let ways: [(&[&str], Save); 4] = [
        (&all, |text| format!("\u{feff}{text}")),
        (&all, |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        (&data, |text| text.trim_end().to_owned()),
        (&data, |text| format!("{text}\n  \n\n")),
    ];
    for (files, save) in ways {
        let sandbox = furnished();
        files.iter().for_each(|file| _ = sandbox.write(file, save(&sandbox.read(file))));
        assert_eq!(results(&sandbox), clean, "{:?}", save("a\nb\n"));
    }
}

#[test]
fn however_they_are_typed_the_lock_holds() {
    let sandbox = Sandbox::shout();
    let sorted: serde_json::Value = serde_json::from_str(SHOUT_PUBLISHED).unwrap();
    let config = "# Ours\nrequirement_pattern='SH-[0-9]+'\n\tspec = 'SPEC.md'\noptions.twice = false\n\
                  candidates.port = { python = 'port.py:shout' }\n[oracle]\nfiles = [\n  'fixtures/*',\n]\n\
                  python = 'oracle.py:shout'";
    for (file, text) in [
        (CONFIG, config.to_owned()),
        (BASICS, sorted.to_string()),
        (BASICS, format!("{sorted:#}").replace("  ", "\t")),
        (BASICS, SHOUT_PUBLISHED.replace(r#"_output": "ABC\n""#, r#"_output_hex": "41 42 43 0A""#)),
        (BASICS, SHOUT_PUBLISHED.replace(r#""input": "abc""#, r#""\u0069nput": "\u0061bc", "twice": false"#)),
    ] {
        sandbox.write(file, text).run("check shout").exits(0).ends_with("4 passed, 0 failed");
    }
}

#[test]
fn paths_may_have_spaces_and_accents() {
    let sandbox = Sandbox::shout();
    let suite = "Mes données/crié à tue-tête";
    sandbox.write("Mes données/.keep", "").copy(sandbox.path("shout"), suite);
    sandbox.run(&format!("check '{suite}/'")).exits(0);
    let manifest = r#"{"cases": [{"name": "déjà vu", "input_file": "cases/données brutes/é 1.txt"}]}"#;
    sandbox.write(&format!("{suite}/cases/published/Été 2.JSON"), manifest);
    sandbox
        .write(&format!("{suite}/cases/données brutes/é 1.txt"), "vu")
        .run(&format!("freeze '{suite}'"))
        .exits(0);
    sandbox.feed(&format!("add '{suite}' 'où ça'"), "là").exits(0);
    sandbox.run("check 'Mes données'").exits(0).ends_with("6 passed, 0 failed");
}

/// What to replace in a manifest's first case, with what, the text at which the mistake is, and its cause.
const MANIFEST_MISTAKES: [(&str, &str, &str, &str); 14] = [
    (r#""input""#, r#""imput""#, r#""imput""#, "did you mean `input`?"),
    (r#""input""#, r#""secretkey": 1, "input""#, r#""secretkey"#, "unknown key"),
    (
        r#""input""#,
        r#""secretkey": 1,  "secretkey": 2, "input""#,
        r#""secretkey": 2"#,
        "this key is repeated",
    ),
    (r#""cases""#, r#""secretkey": 1, "cases""#, r#""secretkey"#, "unknown key"),
    (r#""input""#, r#""input": "secret", "input" "#, r#""input" "#, "the key `input` is repeated"),
    (r#""input""#, r#""input_hex": "", "input""#, r#""input":"#, "give only one of `input`, `input_hex`"),
    (r#""input""#, r#""input_hex": "secret", "input""#, r#""secret","#, "must be pairs of hex digits"),
    (r#""input""#, r#""input_file": "secret", "input""#, r#""secret","#, "cannot read this `input_file`"),
    (r#""input""#, r#""twice": "secret", "input""#, r#""secret","#, "the option `twice` takes a boolean"),
    (r#"["SH-1"]"#, r#""secret""#, r#""secret","#, "`covers` must be a list"),
    (r#"["SH-1"]"#, r#"["SH-1",]"#, ",]", "a trailing comma"),
    (r#""input""#, "// secret\n\"input\"", "//", "JSON has no comments"),
    (r#""input""#, "“input”", "“", "a curly quote"),
    (r#" "input""#, "\u{a0}\"input\"", "\u{a0}", "an invisible character, U+00A0"),
];

/// `:LINE:COLUMN: ` of the first `mark` in `text`.
fn place(text: &str, mark: &str) -> String {
    let lines: Vec<_> = text[..text.find(mark).unwrap()].split('\n').collect();
    format!(":{}:{}: ", lines.len(), lines[lines.len() - 1].chars().count() + 1)
}

#[test]
fn a_mistake_in_a_manifest_has_its_place_and_cause() {
    let sandbox = Sandbox::shout();
    for (from, to, mark, cause) in MANIFEST_MISTAKES {
        let text = SHOUT_PUBLISHED.replacen("word", "wörd", 1).replacen(from, to, 1);
        for saved in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let run = sandbox.write(BASICS, saved).run("check shout").exits(2);
            run.says(&format!("{BASICS}{}", place(&text, mark))).says(cause);
        }
    }
}

#[test]
fn in_a_hidden_one_it_reveals_nothing() {
    let sandbox = Sandbox::shout();
    for (from, to, mark, cause) in MANIFEST_MISTAKES {
        let text = SHOUT_HIDDEN.replacen(from, to, 1);
        let run = sandbox.write(HIDDEN, &text).run("check shout").exits(2);
        run.says(&place(&text, mark)).says(cause).never_says("secret");
    }
    sandbox.write(HIDDEN, SHOUT_HIDDEN.replace("note", "secretkey"));
    sandbox.run("check shout --reveal").exits(2).says(HIDDEN).says("unknown key `secretkey`");
    std::os::unix::fs::symlink("nowhere", sandbox.remove(HIDDEN).path(HIDDEN)).unwrap();
    sandbox.run("check shout").exits(2).says("cases/hidden: No such file").never_says("secret");
}

#[test]
fn a_mistake_in_a_toml_file_has_its_place_and_cause() {
    let sandbox = furnished();
    for (file, from, to, mark, cause) in [
        (CONFIG, "spec =", "sepc =", "sepc", "unknown field `sepc`"),
        (CONFIG, "files", "file", "file", "unknown field `file`"),
        (CONFIG, "twice = false", "twice = false\ntwice=true", "twice=", "duplicate key"),
        (CONFIG, "\"SPEC.md\"", "“SPEC.md”", "“", "a curly quote"),
        (CONFIG, "spec =", "spec\u{a0}=", "\u{a0}", "an invisible character, U+00A0"),
        (CONFIG, "= \"SPEC", "=\u{a0}\"SPEC", "\u{a0}", "an invisible character, U+00A0"),
        (CONFIG, "[options]", "timeout = '10'\n[options]", "'10'", "not a length of time"),
        (CONTROL, "replace", "replase", "replase", "unknown field `replase`"),
        (CONTROL, "'Once.'", "'Once.'\u{200b}", "\u{200b}", "an invisible character, U+200B"),
        (KNOWN, "\"Not yet\"", "true", "true", "an entry is"),
    ] {
        let clean = sandbox.read(file);
        let text = clean.replacen(from, to, 1);
        let verb = if file == CONTROL { "controls shout" } else { "check shout" };
        sandbox.write(file, &text).run(verb).exits(2).says(&format!("{file}{}{cause}", place(&text, mark)));
        sandbox.write(file, clean);
    }
}

#[test]
fn another_encoding_is_named() {
    let sandbox = furnished();
    for (file, verb, code) in [
        (CONFIG, "check", 2),
        (BASICS, "check", 2),
        (KNOWN, "check", 2),
        (CONTROL, "controls", 2),
        ("shout/suite.lock", "check", 3),
    ] {
        let clean = sandbox.read(file);
        for (bytes, complaint) in [
            (utf16(&format!("\u{feff}{clean}")), ":1:1: the file is UTF-16"),
            (utf16(&clean), ":1:1: the file is UTF-16"),
            ([b"\n caf\xe9", clean.as_bytes()].concat(), ":2:5: this byte is not UTF-8"),
        ] {
            sandbox
                .write(file, bytes)
                .run(&format!("{verb} shout"))
                .exits(code)
                .says(&format!("{file}{complaint}"));
        }
        sandbox.write(file, clean);
    }
    sandbox.feed("add shout line --lines", utf16("\u{feff}a\r\nb\r\n")).exits(2).says("is UTF-16");
}

#[test]
fn a_manifest_in_the_wrong_place_is_not_passed_over() {
    let sandbox = Sandbox::shout();
    for place in
        ["published/more", "publised/more.json", "published/deeper/more.json", "published/more.json.txt"]
    {
        let path = format!("shout/cases/{place}");
        sandbox
            .write(&path, SHOUT_PUBLISHED.replace("\n  ]", ",\n  ]"))
            .run("check shout")
            .exits(2)
            .says(&format!("{path} would never run"));
        sandbox.remove(&path);
    }
    let path = "shout/cases/hidden/secretfolder/secret.json";
    sandbox
        .write(path, SHOUT_HIDDEN)
        .run("check shout")
        .exits(2)
        .says("would never run")
        .never_says("secret");
    sandbox.remove(path);
    sandbox.write("shout/cases/index.json", r#"{"cases": [{"name": "word", "in": "basics.json"}]}"#);
    for litter in ["basics.json~", "basics.json.orig", "._basics.json", ".DS_Store"] {
        sandbox.write(&format!("shout/cases/published/{litter}"), SHOUT_PUBLISHED);
    }
    sandbox.run("check shout").exits(0).ends_with("4 passed, 0 failed");
}
