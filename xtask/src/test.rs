//! `cargo xtask test`: every check that a change must pass.

use std::process::Command;

use anyhow::{Result, ensure};
use ksift_testkit::{BOOTSTRAP_VARIABLE, Cluster, tools};

use crate::bench;
use crate::system::{self, CURL, GO, JDK, KCAT, KERBEROS, MAVEN, OPENSSL, PYTHON, cargo, show};
use crate::web::Web;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the web UI's linters and tests
    #[arg(long)]
    web: bool,
    /// Run only `cargo test` with these arguments, and no linters; with --web, Playwright's
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Options {
    pub fn run(self) -> Result<()> {
        system::require(&[JDK, MAVEN, PYTHON, GO, KCAT, OPENSSL, CURL])?;
        if !self.web && !self.arguments.is_empty() {
            return test(&self.arguments.iter().map(String::as_str).collect::<Vec<_>>());
        }
        let web = Web::install()?;
        web.check()?;
        if self.web {
            show(&mut cargo(&["build", "--locked", "-p", "ksift"]))?;
            return test_in_browser(&web, &self.arguments);
        }
        system::require(&KERBEROS)?;
        lint_rust()?;
        lint_python()?;
        lint_benchmark_peers()?;
        test(&["--workspace", "--all-features", "--locked", "--no-fail-fast"])?;
        test_in_browser(&web, &[])
    }
}

fn lint_rust() -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !system::succeeds(&["cargo", subcommand, "--version"]) {
            show(Command::new("rustup").args(["component", "add", component]))?;
        }
    }
    show(&mut cargo(&["fmt", "--all", "--check"]))?;
    show(
        cargo(&["clippy", "--workspace", "--all-targets", "--all-features", "--locked"])
            .args(["--", "-D", "warnings"]),
    )
}

fn lint_python() -> Result<()> {
    show(tools::python()?.args(["-m", "ruff", "check"]))?;
    show(tools::python()?.args(["-m", "ruff", "format", "--check"]))
}

/// No test runs the peers, so this is what keeps them compiling.
fn lint_benchmark_peers() -> Result<()> {
    let module = bench::source("go");
    let unformatted = tools::run(tools::go("gofmt")?.arg("-l").arg(&module))?;
    ensure!(unformatted.is_empty(), "gofmt would change:\n{unformatted}");
    show(tools::go("go")?.args(["vet", "./..."]).current_dir(module))?;
    bench::java_peer().map(drop)
}

/// Tests the `ksift` that was last built beside this program.
fn test_in_browser(web: &Web, arguments: &[String]) -> Result<()> {
    web.test(&std::env::current_exe()?.with_file_name("ksift"), arguments)
}

fn test(arguments: &[&str]) -> Result<()> {
    let kafka = Cluster::builder().start()?;
    show(
        cargo(&["test"])
            .args(arguments)
            .env(BOOTSTRAP_VARIABLE, kafka.bootstrap())
            // No test may look for cloud credentials on the network.
            .env("AWS_EC2_METADATA_DISABLED", "true"),
    )
}
