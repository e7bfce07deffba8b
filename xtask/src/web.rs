//! The checks and the benchmark of the web UI, which are npm scripts of `web/`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use ksift_testkit::{BOOTSTRAP_VARIABLE, Certificates, Cluster, Sasl, tools};

use crate::system::{self, CHROMIUM, NPM, show};

/// The benchmark's name among the rows of `cargo xtask bench`.
pub const BENCH_ROW: &str = "browser";
const AUTHORIZER: &str = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";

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

    /// Drives the UI of the binary `ksift` in Chromium. `arguments` are Playwright's.
    pub fn test(&self, ksift: &Path, arguments: &[String]) -> Result<()> {
        let certificates = Certificates::get()?;
        let kafka = Cluster::builder()
            .setting("authorizer.class.name", AUTHORIZER)
            .setting("super.users", "User:ANONYMOUS")
            .listener("SECURE", "SASL_SSL")
            .certificate("SECURE", &certificates.path("broker.both.pem"))
            .logins("SECURE", &[Sasl::Scram512])
            .scram_user("reader", "pass-s3cret")
            .start()?;
        show(
            in_browser("e2e", ksift, &kafka.bootstrap())?
                .env("KSIFT_TEST_SECURE", kafka.listener("SECURE"))
                .env("KSIFT_TEST_CA", certificates.path("ca.pem"))
                .arg("--")
                .args(arguments),
        )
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
