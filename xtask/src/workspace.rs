//! What `cargo metadata` says about the workspace's own packages.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::shell::{Run, cargo};

#[derive(Deserialize)]
pub struct Workspace {
    #[serde(rename = "workspace_root")]
    pub root: PathBuf,
    #[serde(rename = "target_directory")]
    pub target: PathBuf,
    pub packages: Vec<Package>,
}

#[derive(Default, Deserialize)]
pub struct Package {
    pub name: String,
    pub manifest_path: PathBuf,
    pub dependencies: Vec<Dependency>,
    pub targets: Vec<Target>,
    /// The registries that may have it, if not all.
    pub publish: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
pub struct Dependency {
    pub name: String,
    pub req: String,
    /// `dev`, `build`, or nothing for a normal one.
    pub kind: Option<String>,
    pub features: Vec<String>,
    pub uses_default_features: bool,
    /// Only the workspace's own packages have one.
    pub path: Option<PathBuf>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
    pub src_path: PathBuf,
}

impl Workspace {
    /// The workspace that `folder` is in.
    pub fn load(folder: &Path) -> anyhow::Result<Self> {
        Ok(serde_json::from_str(&cargo(folder, "metadata --format-version 1 --no-deps").read()?)?)
    }

    pub fn published(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| package.publish.is_none())
    }

    /// The arguments that select the published packages for cargo.
    pub fn selection(&self) -> impl Iterator<Item = &str> {
        self.published().flat_map(|package| ["--package", &package.name])
    }
}

impl Package {
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().expect("a manifest is in a folder")
    }

    /// Whether it has a library for others to use. That of a program only serves the program.
    pub fn is_library(&self) -> bool {
        self.targets_of("lib").next().is_some() && self.targets_of("bin").next().is_none()
    }

    pub fn targets_of(&self, kind: &str) -> impl Iterator<Item = &Target> {
        self.targets.iter().filter(move |target| target.kind.iter().any(|own| own == kind))
    }
}
