//! The HTTP API, and the web UI that it embeds.
//!
//! A [`Server`] listens on loopback and answers only those who hold its [`Token`]. Every request
//! passes the `guard`; one about a cluster gets it from the `App`, and from nowhere else. The
//! `routes` turn JSON into calls of the engine and hold no logic of their own. Searches, tails,
//! `export`s and whatever is to `send` are `stream`s of events, carried by a WebSocket or as lines
//! of JSON.
//!
//! A [`TeamServer`] serves the same routes to many users, behind the gate that `team` describes.
//!
//! HTTP has a thread of its own, so that it keeps answering while scans fill the engine's workers.
//! Work crosses to those as a `Task`, which is cancelled when its client goes away.
//!
//! The routes' types make the [`openapi`] document, from which the UI's types are generated.

mod app;
mod assets;
mod clusters;
mod document;
mod error;
mod export;
mod extract;
mod guard;
mod held;
mod place;
mod query;
mod routes;
mod row;
mod send;
mod stream;
mod team;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use axum::Router;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::serve::ListenerExt;
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

use app::App;
pub use assets::has_ui;
pub use clusters::{Clusters, GivenCluster};
pub use document::openapi;
pub use guard::{Token, WeakToken};
pub use team::{StartError, TeamServer};

/// A port that is bound, and what is to be served on it.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    token: Token,
}

impl Server {
    /// On 127.0.0.1. Port 0 stands for any free one.
    pub fn bind(port: u16, token: Token) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        Ok(Self { address: listener.local_addr()?, listener, token })
    }

    /// The address to open. The token is in its fragment, which browsers send nowhere.
    pub fn url(&self) -> String {
        format!("http://{}/#token={}", self.address, self.token.as_str())
    }

    /// Serves until the future is dropped. Searches run on the caller's runtime.
    pub async fn run(self, clusters: Clusters) -> io::Result<()> {
        let router = Router::from(routes::guarded())
            .route_layer(from_fn_with_state(self.token, guard::require_token))
            .merge(routes::ticketed())
            .method_not_allowed_fallback(routes::wrong_method)
            .fallback(assets::serve)
            .layer(from_fn(guard::same_origin_only))
            .layer(from_fn(guard::add_headers))
            .with_state(App::new(clusters, Handle::current()));
        let serve = async move {
            // Events are small, and each is wanted at once.
            let listener = tokio::net::TcpListener::from_std(self.listener)?
                .tap_io(|socket| _ = socket.set_nodelay(true));
            axum::serve(listener, router).await
        };
        on_own_thread(serve).await
    }
}

/// Runs `serve` on the HTTP thread until the future is dropped.
async fn on_own_thread(
    serve: impl Future<Output = io::Result<()>> + Send + 'static,
) -> io::Result<()> {
    let (mut report, outcome) = oneshot::channel();
    let runtime = Builder::new_current_thread().enable_all().build()?;
    std::thread::Builder::new().name("http".to_owned()).spawn(move || {
        runtime.block_on(async {
            tokio::select! {
                result = serve => drop(report.send(result)),
                () = report.closed() => {}
            }
        });
    })?;
    outcome.await.map_err(|_| io::Error::other("the HTTP server stopped"))?
}
