//! The compiled copy of Tribunal's own Python, which only saves time.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Run, Sandbox};

fn check(sandbox: &Sandbox) {
    let mut command = sandbox.command("check shout");
    Run::of(command.env("XDG_CACHE_HOME", sandbox.path("cache"))).exits(0).ends_with("4 passed, 0 failed");
}

#[test]
#[ignore = "a load test: it times slow answers against deadlines"]
fn a_cache_that_is_damaged_or_cannot_be_written_changes_no_result() {
    let sandbox = Sandbox::shout();
    check(&sandbox);
    let files = sandbox.snapshot("cache");
    assert!(!files.is_empty());
    for damage in
        [|bytes: &[u8]| bytes[..bytes.len() / 2].to_vec(), |_: &[u8]| Vec::new(), |_: &[u8]| b"N".to_vec()]
    {
        for (path, bytes) in &files {
            std::fs::write(sandbox.path("cache").join(path), damage(bytes)).unwrap();
        }
        check(&sandbox);
    }
    let mode = std::fs::metadata(sandbox.path("cache/tribunal")).unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0, "others can reach it");
    check(sandbox.remove("cache").write("cache", "a file"));
}
