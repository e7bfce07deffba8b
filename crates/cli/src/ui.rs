//! `ksift ui`

use std::env;
use std::io::{self, Write};

use anyhow::Context;
use clap::Args;
use ksift_config::Store;
use ksift_server::{Clusters, GivenCluster, Server, Token};
use tempfile::NamedTempFile;

use crate::connection::ConnectionArgs;
use crate::exit::Exit;
use crate::show;

/// A browser keeps settings and saved searches for each port, so it is best to stay with one.
const USUAL_PORT: u16 = 7070;
const TOKEN_VARIABLE: &str = "KSIFT_UI_TOKEN";

/// Search in the browser
#[derive(Args)]
#[command(after_help = "\
It offers the saved clusters, and the one that the connection flags give. Only this machine can \
reach it, and only with the token in the printed address. KSIFT_UI_TOKEN sets that token, for scripts.

Examples:
  ksift ui                                  add a cluster in the browser, or use a saved one
  ksift ui -b kafka:9092 -r http://registry:8081")]
pub struct UiArgs {
    /// The loopback port of the UI; 0 for any [default: 7070, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,

    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
}

pub async fn run(args: &UiArgs, connection: &ConnectionArgs) -> anyhow::Result<Exit> {
    let (given, _demo) = connection.given()?;
    args.serve(args.bind()?, given).await
}

impl UiArgs {
    pub fn bind(&self) -> anyhow::Result<Server> {
        let token = match env::var(TOKEN_VARIABLE) {
            Ok(text) => text.parse().context(TOKEN_VARIABLE)?,
            Err(_) => Token::random(),
        };
        let Some(port) = self.port else {
            let server =
                Server::bind(USUAL_PORT, token.clone()).or_else(|_| Server::bind(0, token));
            return server.context("cannot listen on 127.0.0.1");
        };
        Server::bind(port, token).with_context(|| {
            format!("cannot listen on 127.0.0.1:{port} (--port 0 takes a free port)")
        })
    }

    /// Prints the address, and serves until Ctrl-C.
    pub async fn serve(&self, server: Server, given: Option<GivenCluster>) -> anyhow::Result<Exit> {
        let (url, clusters) = (server.url(), Clusters::new(given, Store::of_user()?));
        let has_ui = ksift_server::has_ui();
        let what = if has_ui { "The UI is at" } else { "This build has no UI. Its API is at" };
        writeln!(io::stdout(), "{what} {url}")?;
        let _page = (has_ui && !self.no_open).then(|| {
            open_in_browser(&url)
                .inspect_err(|error| show::note(&format!("cannot open a browser: {error}")))
        });
        tokio::select! {
            result = server.run(clusters) => result?,
            result = tokio::signal::ctrl_c() => result?,
        }
        Ok(Exit::Success)
    }
}

/// Every local user can read a process's arguments, so the browser is not given the token, but a
/// page that only this user can read and that leads on to `url`.
fn open_in_browser(url: &str) -> io::Result<NamedTempFile> {
    let mut page = tempfile::Builder::new().prefix("ksift-").suffix(".html").tempfile()?;
    write!(
        page,
        r#"<!doctype html><meta http-equiv="refresh" content="0;url={url}"><a href="{url}">Open ksift</a>"#
    )?;
    open::that_detached(page.path())?;
    Ok(page)
}
