//! The checks and the benchmark of the web UI, which are npm scripts of `web/`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use ksift_testkit::{BOOTSTRAP_VARIABLE, tools};

use crate::system::{self, CHROMIUM, NPM, show};

/// The benchmark's name among the rows of `cargo xtask bench`.
pub const BENCH_ROW: &str = "browser";

/// The UI's folder, with its packages installed.
pub struct Web(());

impl Web {
    pub fn install() -> Result<Self> {
        system::require(&[NPM, CHROMIUM])?;
        show(&mut npm(&["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]))?;
        Ok(Self(()))
    }

    /// Runs Biome, the type checker and the unit tests.
    pub fn check(&self) -> Result<()> {
        show(&mut npm(&["run", "lint"]))?;
        show(&mut npm(&["test"]))
    }

    /// Drives the UI of the binary `ksift` in Chromium.
    pub fn test(&self, ksift: &Path, bootstrap: &str) -> Result<()> {
        show(&mut in_browser("e2e", ksift, bootstrap)?)
    }

    /// Prints a table of figures and targets.
    pub fn bench(&self, ksift: &Path, bootstrap: &str) -> Result<()> {
        show(&mut in_browser("bench", ksift, bootstrap)?)
    }
}

fn npm(arguments: &[&str]) -> Command {
    let mut npm = Command::new("npm");
    npm.args(arguments).current_dir(tools::workspace().join("web"));
    npm
}

fn in_browser(script: &str, ksift: &Path, bootstrap: &str) -> Result<Command> {
    let mut command = npm(&["run", "--silent", script]);
    command
        .env("KSIFT_BINARY", ksift)
        .env(BOOTSTRAP_VARIABLE, bootstrap)
        .env("KSIFT_TEST_PYTHON", tools::python()?.get_program());
    Ok(command)
}
