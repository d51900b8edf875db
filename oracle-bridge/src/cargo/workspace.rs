//! What `cargo metadata` says of a workspace.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::flags::Flags;
use super::{Kind, Wanted, real};
use crate::command::capture;

#[derive(Deserialize)]
pub(super) struct Workspace {
    #[serde(rename = "packages")]
    pub members: Vec<Member>,
    /// The ids of the members that cargo selects when it is given none, which depends on where it runs.
    workspace_default_members: Vec<String>,
    pub workspace_root: PathBuf,
    /// Where finished executables go.
    pub target_directory: PathBuf,
    /// Where the compiler's own output goes. A cargo that cannot keep the two apart does not say.
    pub build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(super) struct Member {
    pub id: String,
    pub name: String,
    pub version: String,
    manifest_path: PathBuf,
    pub targets: Vec<Target>,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    #[serde(default, rename = "required-features")]
    pub required_features: Vec<String>,
}

impl Target {
    pub fn is(&self, kind: Kind) -> bool {
        self.kind.iter().any(|word| word == kind.word())
    }
}

impl Member {
    pub fn binaries(&self) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(|target| target.is(Kind::Binary))
    }

    pub fn target(&self, kind: Kind, name: &str) -> Option<&Target> {
        let targets = || self.targets.iter().filter(|target| target.is(kind));
        // A test program knows its own name only from that of its file, which has `_` for each `-`.
        let by_file = || targets().find(|target| kind == Kind::Test && target.name.replace('-', "_") == name);
        targets().find(|target| target.name == name).or_else(by_file)
    }

    /// The folders of its targets' roots, apart from that of its build script.
    pub fn source_folders(&self) -> impl Iterator<Item = &Path> {
        let targets = self.targets.iter().filter(|target| target.kind != ["custom-build"]);
        targets.filter_map(|target| target.src_path.parent())
    }

    pub fn dir(&self) -> &Path {
        self.manifest_path.parent().expect("a manifest is in a folder")
    }

    /// Whether `package` names it, with a version after `@` or without.
    pub fn is_called(&self, package: &str) -> bool {
        package.split('@').next() == Some(&self.name)
    }
}

impl Workspace {
    pub fn read(flags: &Flags) -> Result<Self, String> {
        let json = capture(flags.cargo("metadata").args(["--no-deps", "--format-version=1"]), Duration::MAX)?;
        serde_json::from_slice(&json).map_err(|cause| format!("cannot read `cargo metadata`: {cause}"))
    }

    pub fn member(&self, package: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.is_called(package))
    }

    pub fn required_member(&self, package: &str) -> Result<&Member, String> {
        self.member(package).ok_or_else(|| format!("the workspace has no package `{package}`"))
    }

    pub fn has_shared_library(&self) -> bool {
        let mut kinds =
            self.members.iter().flat_map(|member| &member.targets).flat_map(|target| &target.kind);
        kinds.any(|kind| kind.ends_with("dylib"))
    }

    /// The folder of all that is built here.
    pub fn own_builds(&self) -> PathBuf {
        self.target_directory.join("tribunal-builds")
    }

    pub fn default_members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| self.workspace_default_members.contains(&member.id))
    }

    /// A member's executable, or `None` if the package is no member. It may still be a dependency.
    pub fn binary(&self, package: &str, program: &str) -> Result<Option<&Target>, String> {
        let Some(member) = self.member(package) else { return Ok(None) };
        let found = member.target(Kind::Binary, program);
        found.map(Some).ok_or_else(|| format!("it has no executable called `{program}`"))
    }

    /// The other members that have a target of the wanted kind and name.
    pub fn namesakes(&self, wanted: &Wanted) -> Vec<&Member> {
        let others = self.members.iter().filter(|member| !member.is_called(&wanted.package));
        others.filter(|member| member.target(wanted.kind, &wanted.program).is_some()).collect()
    }

    pub fn member_in(&self, dir: &Path) -> Option<&Member> {
        self.members.iter().find(|member| real(member.dir()) == dir)
    }

    /// Whether `executable` lies where cargo puts this workspace's tests.
    pub fn has_test(&self, executable: &Path) -> bool {
        let build_dir = self.build_directory.as_ref().unwrap_or(&self.target_directory);
        executable.parent().is_some_and(|dir| dir.ends_with("deps"))
            && [build_dir, &self.workspace_root].iter().any(|dir| executable.starts_with(real(dir)))
    }
}
