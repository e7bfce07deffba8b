//! Running programs in view of the user, and installing the ones that are missing.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use ksift_testkit::tools;

/// A program that a task needs.
pub struct Need {
    /// A command that succeeds when it is installed.
    pub probe: &'static [&'static str],
    /// Its package in Debian and Ubuntu.
    pub package: &'static str,
}

pub const JDK: Need = Need { probe: &["javac", "-version"], package: "default-jdk-headless" };
pub const MAVEN: Need = Need { probe: &["mvn", "--version"], package: "maven" };
pub const PYTHON: Need =
    Need { probe: &["python3", "-c", "import ensurepip"], package: "python3-venv" };
pub const GO: Need = Need { probe: &["go", "version"], package: "golang-go" };
pub const KCAT: Need = Need { probe: &["kcat", "-V"], package: "kcat" };
pub const NPM: Need = Need { probe: &["npm", "--version"], package: "npm" };
pub const CHROMIUM: Need = Need { probe: &["chromium", "--version"], package: "chromium" };
pub const OPENSSL: Need = Need { probe: &["openssl", "version"], package: "openssl" };
/// To build the `kerberos` feature, and to run a realm.
pub const KERBEROS: [Need; 5] = [
    Need { probe: &["krb5-config", "--version"], package: "libkrb5-dev" },
    Need { probe: &["sh", "-c", "ls /usr/lib/llvm-*/lib/libclang.so"], package: "libclang-dev" },
    Need { probe: &["test", "-x", "/usr/sbin/krb5kdc"], package: "krb5-kdc" },
    Need { probe: &["test", "-x", "/usr/sbin/kadmin.local"], package: "krb5-admin-server" },
    Need { probe: &["klist", "-V"], package: "krb5-user" },
];
pub const RIPGREP: Need = Need { probe: &["rg", "--version"], package: "ripgrep" };
pub const JQ: Need = Need { probe: &["jq", "--version"], package: "jq" };
pub const CURL: Need = Need { probe: &["curl", "--version"], package: "curl" };
pub const GNU_TIME: Need = Need { probe: &["time", "--version"], package: "time" };

/// Installs what is missing if we are root and have apt, and otherwise names it.
pub fn require(needs: &[Need]) -> Result<()> {
    let missing: Vec<_> = needs.iter().filter(|n| !succeeds(n.probe)).map(|n| n.package).collect();
    if missing.is_empty() {
        return Ok(());
    }
    ensure!(
        rustix::process::geteuid().is_root() && succeeds(&["apt-get", "--version"]),
        "some programs are missing; on Debian or Ubuntu: sudo apt-get install {}",
        missing.join(" ")
    );
    show(Command::new("apt-get").args(["update", "-qq"]))?;
    show(
        Command::new("apt-get")
            .args(["install", "-qq", "--no-install-recommends"])
            .args(missing)
            .env("DEBIAN_FRONTEND", "noninteractive"),
    )
}

pub fn succeeds(words: &[&str]) -> bool {
    tools::run(Command::new(words[0]).args(&words[1..])).is_ok()
}

/// Runs a command with its output on the terminal, from the workspace's root unless it names a folder.
pub fn show(command: &mut Command) -> Result<()> {
    if command.get_current_dir().is_none() {
        command.current_dir(tools::workspace());
    }
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` ended with {status}");
    Ok(())
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(arguments);
    // `cargo run` describes xtask in these. Build scripts that watch them would rebuild each time.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}
