//! A test target that becomes the program in `TEST_PROGRAM`, so that nextest can run one that is already built.

use std::os::unix::process::CommandExt;
use std::{env, process};

fn main() {
    let program = env::var_os("TEST_PROGRAM").expect("the benchmark names a program");
    panic!("{}", process::Command::new(program).args(env::args_os().skip(1)).exec());
}
