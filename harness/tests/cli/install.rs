//! The ways to get Tribunal, tried from outside the checkout. The installs are of the last commit.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use crate::manual;
use crate::support::{Run, Sandbox, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The tests share one build folder, where each would replace the other's programs.
static TURN: Mutex<()> = Mutex::new(());

fn build_folder() -> PathBuf {
    workspace().join("target/outside")
}

fn cargo(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.program(env!("CARGO"));
    command.args(shlex::split(arguments).unwrap());
    building(command)
}

fn building(mut command: Command) -> Command {
    command.env("CARGO_TARGET_DIR", build_folder());
    // Cargo reads profiles only from a workspace's root, and these builds must share their dependencies.
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    command
}

fn clone(sandbox: &Sandbox) {
    Run::of(sandbox.program("git").args(["clone", "--quiet"]).arg(workspace()).arg("tribunal")).exits(0);
}

/// Removes the sources, then uses the programs in `installed/` on a new suite and on a copied one.
fn use_what_was_installed(sandbox: &Sandbox) {
    sandbox.copy(sandbox.path("tribunal/corpus/catalog"), "catalog").remove("tribunal");
    let shell = |line: &str| {
        let script = format!("PATH=\"$PWD/installed/bin:$PATH\"; {line}");
        Run::of(sandbox.program("sh").args(["-c", &script]))
    };
    assert_eq!(shell("ls installed/bin").stdout, "normalizer\ntribunal\n");
    sandbox.write("words.py", "def upper(text): return text.upper()");
    shell("tribunal init suite --oracle words.py:upper --io text -- tr a-z A-Z").exits(0);
    shell(r"printf 'abc\nß\n' | tribunal add suite word --lines").exits(0);
    shell("tribunal check suite").exits(1).ends_with("1 passed, 1 failed");
    shell("tribunal check catalog -- normalizer catalog").exits(0).says(" passed, 0 failed");
    shell("ldd installed/bin/*").exits(0).says("libc.so").never_says("libpython");
}

#[test]
#[ignore = "needs git, ldd, the crate registry and a long build"]
fn both_programs_install_from_the_repository() {
    let (_turn, sandbox) = (TURN.lock(), Sandbox::new());
    clone(&sandbox);
    let mut install =
        cargo(&sandbox, "install --debug --locked --root installed tribunal tribunal-normalizer");
    Run::of(install.arg(format!("--git=file://{}", sandbox.path("tribunal").display()))).exits(0);
    use_what_was_installed(&sandbox);
}

#[test]
#[ignore = "needs git, tar, ldd, the crate registry and a long build"]
fn both_programs_install_from_their_packages() {
    let (_turn, sandbox) = (TURN.lock(), Sandbox::new());
    clone(&sandbox);
    // The installs below build what verification would.
    Run::of(cargo(&sandbox, "package --workspace --no-verify").current_dir(sandbox.path("tribunal")))
        .exits(0);
    for name in ["tribunal", "tribunal-bridge", "tribunal-normalizer"] {
        let archive = build_folder().join(format!("package/{name}-{VERSION}.crate"));
        Run::of(sandbox.program("tar").arg("-xmzf").arg(archive)).exits(0);
    }
    let bridge = sandbox.path(&format!("tribunal-bridge-{VERSION}"));
    for name in ["tribunal", "tribunal-normalizer"] {
        let mut install =
            cargo(&sandbox, &format!("install --debug --root installed --path {name}-{VERSION}"));
        Run::of(install.arg(format!("--config=patch.crates-io.tribunal-bridge.path={bridge:?}"))).exits(0);
    }
    use_what_was_installed(&sandbox);
}

#[test]
#[ignore = "needs git, the crate registry and a long build"]
fn a_new_crate_gets_a_tested_port_by_following_the_readme_and_the_guide() {
    let (_turn, sandbox) = (TURN.lock(), Sandbox::new());
    clone(&sandbox);
    Run::of(&mut cargo(&sandbox, "new --lib --vcs none port")).exits(0);
    for (page, folder) in [("README.md", "port"), ("docs/porting.md", ".")] {
        let mut bash = building(sandbox.program("bash"));
        bash.current_dir(sandbox.path(folder));
        manual::follow_text(bash, page, &manual::sections(page).0, &[]);
    }
    let init = sandbox.run("init other --oracle port/shout.py:shout").exits(0);
    let manifest = sandbox.read("port/Cargo.toml");
    for line in manifest.lines().skip_while(|line| *line != "[dev-dependencies]") {
        assert!(init.stdout.contains(line), "`init` and the README differ on {line}");
    }
}
