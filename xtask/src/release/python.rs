//! Builds the wheel and the source package, and uses each as a Python user will.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use semver::Version;

use super::outside::try_installed_program;
use crate::shell::Run;

const MATURIN: &str = "maturin>=1.9.4,<2";

/// It runs beside the model that the program was tried on.
const SOLVE: &str = "
import math, nmrf
result = nmrf.read('triangle.uai').map()
assert result.status == 'optimal' and math.isclose(math.exp(result.value), 48), result
";

pub struct Python<'a> {
    /// Where the environments are made, outside the checkout.
    pub folder: &'a Path,
    /// Where everything is built. The packages are left in its folder `python`.
    pub target: &'a Path,
    pub version: &'a Version,
}

impl Python<'_> {
    /// Builds the source package of the workspace at `root`, and the wheel from that.
    pub fn build(&self, root: &Path) -> anyhow::Result<()> {
        let tools = self.environment("tools")?;
        self.command(&tools, "pip").args(["install", "--quiet", MATURIN]).run()?;
        if self.packages().exists() {
            std::fs::remove_dir_all(self.packages())?;
        }
        let mut maturin = self.command(&tools, "maturin");
        maturin.current_dir(root.join("crates/nmrf-py"));
        maturin
            .args(["build", "--sdist", "--profile", "python", "--out"])
            .arg(self.packages())
            .run()
    }

    pub fn try_wheel(&self) -> anyhow::Result<()> {
        let scripts = self.environment("wheel")?;
        let mut pip = self.command(&scripts, "pip");
        pip.env("PATH", &scripts).args(["install", "--quiet"]).arg(self.package("whl")?).run()?;
        self.solve(&scripts)
    }

    pub fn try_source(&self) -> anyhow::Result<()> {
        let scripts = self.environment("source")?;
        let mut pip = self.command(&scripts, "pip");
        // The wheel has tried the optimised build.
        pip.env("MATURIN_PEP517_ARGS", "--profile dev").env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
        pip.args(["install", "--quiet", "--no-cache-dir"]).arg(self.package("gz")?).run()?;
        self.solve(&scripts)
    }

    fn solve(&self, scripts: &Path) -> anyhow::Result<()> {
        try_installed_program(
            &scripts.join(format!("nmrf{EXE_SUFFIX}")),
            self.folder,
            self.version,
        )?;
        self.command(scripts, "python").env("PATH", scripts).args(["-c", SOLVE]).run()
    }

    pub fn packages(&self) -> PathBuf {
        self.target.join("python")
    }

    /// The one package whose name has this `extension`.
    fn package(&self, extension: &str) -> anyhow::Result<PathBuf> {
        let mut paths = Vec::new();
        for entry in std::fs::read_dir(self.packages())? {
            paths.push(entry?.path());
        }
        paths.retain(|path| path.extension().is_some_and(|ending| ending == extension));
        ensure!(paths.len() < 2, "maturin made several .{extension} files");
        paths.pop().with_context(|| format!("maturin made no .{extension} file"))
    }

    /// Makes a fresh environment, and returns the folder of its programs.
    fn environment(&self, name: &str) -> anyhow::Result<PathBuf> {
        let root = self.folder.join(name);
        Command::new("python3").args(["-m", "venv"]).arg(&root).run()?;
        Ok(root.join(if cfg!(windows) { "Scripts" } else { "bin" }))
    }

    fn command(&self, scripts: &Path, program: &str) -> Command {
        let mut command = Command::new(scripts.join(program));
        command.current_dir(self.folder).env("CARGO_TARGET_DIR", self.target.join("python-build"));
        command
    }
}
