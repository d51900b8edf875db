//! A call that Tribunal makes up or replays changes nothing outside its scratch folder.

mod allowed;
mod limits;
mod settings;
mod table;
mod victims;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::{Run, Sandbox};

/// What the kernel seems to offer.
#[derive(Clone, Copy, PartialEq)]
enum System {
    Whole,
    WithoutLandlock,
    WithoutSeccomp,
    Bare,
}

impl System {
    /// Runs `tribunal` where the system calls for the rest fail as they do on a kernel that lacks them.
    fn run(self, sandbox: &Sandbox, arguments: &str) -> Run {
        let absent: &[i64] = match self {
            Self::Whole => &[],
            Self::WithoutLandlock => &[libc::SYS_landlock_create_ruleset],
            Self::WithoutSeccomp => &[libc::SYS_seccomp],
            Self::Bare => &[libc::SYS_landlock_create_ruleset, libc::SYS_seccomp],
        };
        let mut command = sandbox.command(arguments);
        let run = std::thread::spawn(move || {
            let (rules, failure) =
                (absent.iter().map(|call| (*call, Vec::new())), SeccompAction::Errno(libc::ENOSYS as u32));
            let architecture = std::env::consts::ARCH.try_into().unwrap();
            let filter =
                SeccompFilter::new(rules.collect(), SeccompAction::Allow, failure, architecture).unwrap();
            seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
            Run::of(&mut command)
        });
        let run = run.join().unwrap();
        let warns = run.text().contains("confined only by Python's audit hook");
        assert!(
            warns == absent.contains(&libc::SYS_seccomp) || run.stdout.is_empty() && run.code == Some(2),
            "{}",
            run.text()
        );
        run
    }
}

/// A suite of calls in `suite/`, from the source of two functions called `f`, with one case.
fn pair(oracle: &str, port: &str, case: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let here = sandbox.path("").display().to_string();
    sandbox.write("oracle.py", oracle.replace("HERE/", &here)).write("port.py", port.replace("HERE/", &here));
    sandbox.write("data.txt", "precious");
    sandbox.run("init suite --oracle oracle.py:f --io values --python port.py:f").exits(0);
    sandbox.add_lines("suite", "first", &[case]);
    sandbox
}
