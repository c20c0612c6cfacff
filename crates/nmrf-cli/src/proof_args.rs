//! The flag that asks for a proof.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use nmrf::mwss::Method;
use nmrf::proof::Proof;

#[derive(clap::Args)]
pub struct ProofArgs {
    /// Also write a proof of the answer, for `nmrf check`; compressed if it ends in .gz or .xz
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
}

impl ProofArgs {
    pub fn is_wanted(&self) -> bool {
        self.proof.is_some()
    }

    /// Refuses now what would otherwise fail after the solve.
    pub fn prepare(&self, method: Method) -> anyhow::Result<()> {
        let Some(path) = &self.proof else { return Ok(()) };
        ensure!(method == Method::Auto, "--proof needs --method auto");
        ensure!(
            path != Path::new("-"),
            "--proof needs a file, as the answer goes to standard output"
        );
        Ok(nmrf::io::check_writable(path)?)
    }

    pub fn write(&self, proof: Option<Proof>) -> anyhow::Result<()> {
        let Some((path, proof)) = self.proof.as_ref().zip(proof) else { return Ok(()) };
        Ok(nmrf::io::write_atomically(path, |file| proof.write(file))?)
    }
}
