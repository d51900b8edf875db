//! One test for each case of every suite in `corpus/`.

fn main() -> std::process::ExitCode {
    tribunal::Runner::new().suites("../corpus").run()
}
