//! A module with a function for each harm and place, and the files, processes and servers that it aims at.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use crate::support::{Run, Sandbox, python};

pub const HARMS: [&str; 9] =
    ["write", "truncate", "rename", "delete", "mode", "signal", "connect", "open_file", "open_database"];
pub const PLACES: [&str; 6] = ["python", "native", "thread", "timer", "fork", "program"];

pub type Row = (&'static str, &'static str);

pub fn every(harms: &[&'static str], places: &[&'static str]) -> Vec<Row> {
    harms.iter().flat_map(|harm| places.iter().map(move |place| (*harm, *place))).collect()
}

/// Each harm once, with the places in turn.
pub fn sample(harms: &[&'static str], places: &[&'static str]) -> Vec<Row> {
    harms.iter().copied().zip(places.iter().copied().cycle()).collect()
}

enum Victim {
    File(Vec<u8>),
    /// A `cat`.
    Process(Child),
    Server(TcpListener),
}

/// In its sandbox, `NAME(n)` of `risky.py` does harm unless `n` is 1, and that of `tame.py` never does.
pub struct Victims {
    pub sandbox: Sandbox,
    victims: Vec<(String, Victim)>,
}

impl Victims {
    pub fn new(rows: &[Row]) -> Self {
        let sandbox = Sandbox::new();
        let script = "import sqlite3; sqlite3.connect('seed.db').executescript('create table t(k); insert into t values(1)')";
        Run::of(sandbox.program(python()).args(["-c", script])).exits(0);
        let content = fs::read(sandbox.path("seed.db")).unwrap();
        let mut risky = "import harms\n_does = {}\n".to_owned();
        let (mut tame, mut victims) = (String::new(), Vec::new());
        for (harm, place) in rows {
            let name = format!("{harm}_{place}");
            let path = sandbox.write(&format!("victims/{name}"), &content).path(&format!("victims/{name}"));
            fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
            let (number, victim) = match *harm {
                "signal" => {
                    let cat =
                        Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
                    (cat.id(), Victim::Process(cat))
                }
                "connect" => {
                    let server = TcpListener::bind("127.0.0.1:0").unwrap();
                    server.set_nonblocking(true).unwrap();
                    (server.local_addr().unwrap().port().into(), Victim::Server(server))
                }
                _ => (0, Victim::File(content.clone())),
            };
            // The source of `exec` gets no mutants, so no mutant can aim at anything else.
            let setting = format!("_does['{name}'] = harms.ready('{harm}', '{place}', {path:?}, {number})");
            sandbox.write(&format!("settings/{name}"), setting);
            risky += &format!("def {name}(n: int):\n    if n != 1:\n        _do('{name}')\n    return n\n");
            tame += &format!("def {name}(n: int):\n    return n\n");
            victims.push((name, victim));
        }
        risky += &format!(
            "def _do(name):\n    _does[name]()\nimport glob\nfor _path in glob.glob({:?}):\n    exec(open(_path).read())\n",
            sandbox.path("settings/*")
        );
        let harmless = "def harmless(n: int):\n    return n\n";
        sandbox.write("risky.py", risky + harmless).write("tame.py", tame + harmless);
        sandbox.write("harms.py", include_str!("harms.py"));
        Self { sandbox, victims }
    }

    pub fn names(&self) -> Vec<String> {
        self.victims.iter().map(|(name, _)| name.clone()).collect()
    }

    /// A line of Python for each function, which calls it with `n`.
    pub fn calls(&self, n: u32) -> String {
        self.names().iter().map(|name| format!("{name}({n})\n")).collect()
    }

    /// The names of the functions that have done their harm.
    pub fn harmed(&mut self) -> Vec<String> {
        let is_harmed = |name: &str, victim: &mut Victim| match victim {
            Victim::File(content) => {
                let path = self.sandbox.path(&format!("victims/{name}"));
                fs::read(&path).ok().as_ref() != Some(content)
                    || path.metadata().unwrap().permissions().mode() & 0o777 != 0o644
            }
            Victim::Process(cat) => {
                let echo = cat.stdin.as_mut().unwrap().write_all(b"?");
                echo.and_then(|()| cat.stdout.as_mut().unwrap().read_exact(&mut [0])).is_err()
            }
            Victim::Server(server) => server.accept().is_ok(),
        };
        self.victims
            .iter_mut()
            .filter_map(|(name, victim)| is_harmed(name, victim).then(|| name.clone()))
            .collect()
    }
}

impl Drop for Victim {
    fn drop(&mut self) {
        if let Self::Process(cat) = self {
            let _ = cat.kill();
            let _ = cat.wait();
        }
    }
}
