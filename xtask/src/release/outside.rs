//! Uses the packages as their users will: unpacked, far from the repository, and by version.
//!
//! One workspace holds all the outside programs, so that they share one build of each crate.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use semver::Version;
use serde_json::{Value, json};

use crate::shell::{Run, cargo, read, write};
use crate::workspace::{Package, Workspace};

const PROGRAM: &str = "nmrf-cli";

/// Three spins that all want to differ. The best assignment is (1, 0, 1), and its product is 48.
const MODEL: &str = "MARKOV 3 2 2 2 4 1 0 2 0 1 2 1 2 2 0 2
2 1 3
4 1 4 4 1
4 1 4 4 1
4 1 2 2 1
";

pub struct Outside<'a> {
    /// Where the packages are unpacked, and the programs written.
    pub folder: PathBuf,
    /// Where the packages are, and where everything is built. It outlives the run, and with it the
    /// builds of other people's crates.
    pub target: PathBuf,
    pub version: &'a Version,
}

impl Outside<'_> {
    /// Unpacks the packages, and writes a program for each library. `lock` chooses other crates' versions.
    pub fn assemble(&self, workspace: &Workspace, lock: &Path) -> anyhow::Result<()> {
        write(&self.folder.join("Cargo.lock"), &read(lock)?)?;
        // A package can lack a file or a dependency at any level of optimisation, so take the cheapest.
        let mut manifest = format!(
            "[workspace]\nresolver = '3'\nmembers = ['uses/*', '{}']\n\
             [profile.dev]\ndebug = false\nincremental = false\n[patch.crates-io]\n",
            self.unpacked(PROGRAM)
        );
        for package in workspace.published() {
            let unpacked = self.unpacked(&package.name);
            // Without -m every file has one fixed date, and cargo would take the last run's build for this one's.
            let mut tar = Command::new("tar");
            let archive = self.target.join(format!("package/{unpacked}.crate"));
            tar.current_dir(&self.folder).arg("-xzmf").arg(archive).run()?;
            if package.is_library() {
                writeln!(manifest, "{} = {{ path = '{unpacked}' }}", package.name)?;
                self.write_user(package)?;
            }
        }
        write(&self.folder.join("Cargo.toml"), &manifest)
    }

    fn unpacked(&self, name: &str) -> String {
        format!("{name}-{}", self.version)
    }

    /// A crate of the package's README, as documentation whose code runs, and of its examples.
    /// It depends only on the crates that they name.
    fn write_user(&self, package: &Package) -> anyhow::Result<()> {
        let (name, version) = (&package.name, self.version);
        let unpacked = self.folder.join(self.unpacked(name));
        let user = self.folder.join("uses").join(name);
        let mut code = read(&unpacked.join("README.md"))?;
        write(&user.join("README.md"), &code)?;
        write(&user.join("src/lib.rs"), "#![doc = include_str!(\"../README.md\")]\n")?;

        let mut manifest = format!("[package]\nname = 'uses-{name}'\nedition = '2024'\n");
        for example in package.targets_of("example") {
            let path = unpacked.join(example.src_path.strip_prefix(package.folder())?);
            writeln!(manifest, "[[example]]\nname = '{}'\npath = {}", example.name, json!(path))?;
            code += &read(&path)?;
        }
        let mut dependencies = BTreeMap::from([(name, format!("'={version}'"))]);
        for used in package.dependencies.iter().filter(|used| names(&code, &used.name)) {
            let requirement =
                used.path.as_ref().map_or(used.req.clone(), |_| format!("={version}"));
            let (defaults, features) = (used.uses_default_features, json!(used.features));
            let entry = format!(
                "{{ version = '{requirement}', default-features = {defaults}, features = {features} }}"
            );
            dependencies.insert(&used.name, entry);
        }
        manifest += "[dependencies]\n";
        for (name, entry) in dependencies {
            writeln!(manifest, "{name} = {entry}")?;
        }
        write(&user.join("Cargo.toml"), &manifest)
    }

    fn cargo(&self, words: &str) -> Command {
        let mut command = cargo(&self.folder, words);
        command.arg("--target-dir").arg(&self.target);
        command
    }

    pub fn try_libraries(&self) -> anyhow::Result<()> {
        self.cargo("build --lib --examples --package uses-*").run()?;
        self.cargo("test --doc --package uses-*").run()
    }

    pub fn try_program(&self) -> anyhow::Result<()> {
        let mut install = self.cargo("install --locked --debug --root installed");
        let installed = self.folder.join(format!("installed/bin/nmrf{EXE_SUFFIX}"));
        install.arg("--path").arg(self.unpacked(PROGRAM)).run()?;
        try_installed_program(&installed, &self.folder, self.version)
    }
}

/// Writes `triangle.uai` in `folder`, and solves it.
pub fn try_installed_program(
    installed: &Path,
    folder: &Path,
    expected: &Version,
) -> anyhow::Result<()> {
    let nmrf = |words: &[&str]| Command::new(installed).current_dir(folder).args(words).read();

    let version = nmrf(&["--version"])?;
    ensure!(version.trim() == format!("nmrf {}", expected), "the program calls itself {version}");
    write(&folder.join("triangle.uai"), MODEL)?;
    let answer: Value = serde_json::from_str(&nmrf(&["map", "triangle.uai", "--json"])?)?;
    let is_best = answer["value"].as_f64().is_some_and(|value| (value.exp() - 48.0).abs() < 1e-9);
    ensure!(answer["status"] == "optimal" && is_best, "the program's answer is wrong: {answer}");
    Ok(())
}
/// Whether `code` has a path that starts at the crate `name`.
fn names(code: &str, name: &str) -> bool {
    code.contains(&format!("{}::", name.replace('-', "_")))
}
