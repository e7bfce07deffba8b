//! `ksift serve`

use std::collections::BTreeMap;
use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};
use ksift_config::serve::{self, Config};
use ksift_server::TeamServer;

use crate::exit::Exit;
use crate::show;

const MIN_PASSWORD_LENGTH: usize = 8;

/// Serve the UI to a team, with login, roles and masking
#[derive(Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "\
Its clusters and settings come from the file and from variables, Kpow's among them. The connection \
flags do not apply. Nothing may be read or produced until a setting allows it.

Examples:
  BOOTSTRAP=kafka:9092 ALLOW_TOPIC_INSPECT=true ksift serve     on 127.0.0.1:3000, with no login
  ksift serve --config /etc/ksift/ksift.toml"
)]
pub struct ServeArgs {
    #[command(subcommand)]
    tool: Option<Tool>,

    /// The file of settings
    #[arg(long, value_name = "FILE", env = "KSIFT_SERVE_CONFIG")]
    config: Option<PathBuf>,

    /// Listen beyond loopback although there is no login
    #[arg(long)]
    no_login: bool,
}

#[derive(Subcommand)]
enum Tool {
    /// Read a password from standard input, and print its hash for the users file
    HashPassword,
    /// Print a new API token, and its hash for the users file
    NewToken,
}

pub async fn run(args: ServeArgs) -> anyhow::Result<Exit> {
    match args.tool {
        Some(Tool::HashPassword) => {
            writeln!(io::stdout(), "password = \"{}\"", serve::hash_password(&read_password()?))?;
        }
        Some(Tool::NewToken) => {
            let (token, hash) = serve::new_token();
            writeln!(io::stdout(), "{token}\nsha256 = \"{hash}\"")?;
        }
        None => {
            let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
            let variables =
                BTreeMap::from_iter(env::vars_os().map(|(name, it)| (text(name), text(it))));
            let config = Config::read(args.config.as_deref(), &variables)?;
            let shutdown = shutdown()?;
            tokio::pin!(shutdown);
            let server = tokio::select! {
                server = TeamServer::start(config, args.no_login) => server?,
                () = &mut shutdown => return Ok(Exit::Success),
            };
            server.run(shutdown).await?;
        }
    }
    Ok(Exit::Success)
}

fn read_password() -> anyhow::Result<String> {
    if io::stdin().is_terminal() {
        show::note("type the password; it will show, unless you pipe it in");
    }
    let password = io::stdin().lines().next().context("no password on standard input")??;
    let is_long_enough = password.chars().count() >= MIN_PASSWORD_LENGTH;
    ensure!(is_long_enough, "a password needs {MIN_PASSWORD_LENGTH} characters or more");
    Ok(password)
}

/// Resolves on Ctrl-C, or when a supervisor asks.
fn shutdown() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut asked = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut asked = tokio::signal::windows::ctrl_shutdown()?;
    Ok(async move {
        tokio::select! {
            _ = asked.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        }
    })
}
