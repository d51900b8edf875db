//! Builds a package's test target, and says how cargo would run it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::flags::Flags;
use super::workspace::{Member, Workspace};
use super::{Kind, Wanted, build_for_this_run, project_of};
use crate::{Error, Program};

/// Gives the program of the test target `test`, which is brought up to date once per process. It starts in its
/// package's folder, with the variables by which cargo tells a test of its package.
///
/// It is found and built as by [`cargo_build`](super::cargo_build), but outside a test run it has the profile of
/// `cargo test`. With no `package`, that is the one of [`package_of_test`].
pub fn cargo_build_test(package: Option<&str>, test: &str, dir: &Path) -> Result<Program, Error> {
    type Asked = (PathBuf, Option<String>, String);
    static BUILT: Mutex<BTreeMap<Asked, Program>> = Mutex::new(BTreeMap::new());
    let asked = (project_of(dir), package.map(str::to_owned), test.to_owned());
    let mut built = BUILT.lock().unwrap();
    if !built.contains_key(&asked) {
        let program = build(package, test, &asked.0);
        built.insert(
            asked.clone(),
            program.map_err(|cause| Error::BuildTest { test: test.to_owned(), cause })?,
        );
    }
    Ok(built[&asked].clone())
}

/// The package that a test target's name alone stands for, as seen from `dir`. The target need not exist yet.
pub fn package_of_test(test: &str, dir: &Path) -> Result<String, Error> {
    let project = project_of(dir);
    let name = |workspace: Workspace| Ok(usual_member(&workspace, test, &project)?.name.clone());
    let found = Workspace::read(&Flags::plain(&project)).and_then(name);
    found.map_err(|cause| Error::BuildTest { test: test.to_owned(), cause })
}

/// The package in the project's folder, unless it lacks the target and just one other has it.
fn usual_member<'w>(workspace: &'w Workspace, test: &str, project: &Path) -> Result<&'w Member, String> {
    let having =
        Vec::from_iter(workspace.members.iter().filter(|member| member.target(Kind::Test, test).is_some()));
    match (&having[..], workspace.member_in(project)) {
        ([only], _) => Ok(only),
        (_, Some(nearest)) => Ok(nearest),
        _ => Err("it is not known which package has it; work in that package's folder, or name it with \
                  `cargo` in suite.toml"
            .to_owned()),
    }
}

/// The member that has the test target, and that target's name as cargo spells it.
pub(super) fn test_of<'w>(
    workspace: &'w Workspace,
    package: Option<&str>,
    test: &str,
    project: &Path,
) -> Result<(&'w Member, &'w str), String> {
    let member = match package {
        Some(name) => workspace.required_member(name)?,
        None => usual_member(workspace, test, project)?,
    };
    let target = member.target(Kind::Test, test).ok_or_else(|| {
        format!(
            "the package `{}` has no test target of that name; write tests/{test}.rs, and give it \
             `harness = false` under [[test]] in Cargo.toml",
            member.name
        )
    })?;
    Ok((member, &target.name))
}

fn build(package: Option<&str>, test: &str, project: &Path) -> Result<Program, String> {
    let workspace = Workspace::read(&Flags::plain(project))?;
    let (member, test) = test_of(&workspace, package, test, project)?;
    let path =
        build_for_this_run(&Wanted::new(project.to_owned(), &member.name, Kind::Test, test), &workspace)?;
    let mut program = Program::new(path, [""; 0], member.dir().to_owned());
    let variables = [
        ("CARGO_MANIFEST_DIR", member.dir().as_os_str()),
        ("CARGO_PKG_NAME", member.name.as_ref()),
        ("CARGO_PKG_VERSION", member.version.as_ref()),
    ];
    program.env.extend(variables.map(|(name, value)| (name.into(), Some(value.to_owned()))));
    Ok(program)
}
