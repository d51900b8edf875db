//! One test for each case of the suite, with the candidate that its `suite.toml` names.

fn main() -> std::process::ExitCode {
    tribunal::Runner::new().suites("shlex/suite").run()
}
