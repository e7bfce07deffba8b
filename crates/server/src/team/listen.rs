//! Connections, from the first byte to an orderly end.

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{from_fn, from_fn_with_state};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use ksift_config::serve::Config;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::runtime::{Handle, Runtime};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use super::monitor::log;
use super::{StartError, Team, gate, start};
use crate::app::App;
use crate::{assets, guard, routes};

/// For a TLS handshake, and for a request's headers. It is also how long an idle connection stays,
/// and must outlast a load balancer's, which is often a minute.
const PATIENCE: Duration = Duration::from_secs(75);
const MAX_HEADER_BYTES: usize = 64 << 10;
/// How long running work has to end, and then the audit topic to take the last lines.
const GRACE: Duration = Duration::from_secs(10);
/// For the last events of that work to reach their clients.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// The address at the other end of a request's connection.
#[derive(Clone, Copy)]
pub(super) struct Peer(pub IpAddr);

/// A port that is bound, and the team that is to be served on it.
pub struct TeamServer {
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    team: Arc<Team>,
    background: Background,
}

/// A runtime cannot be dropped in the usual way from inside another.
struct Background(Option<Runtime>);

impl Drop for Background {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl TeamServer {
    /// With no login it listens on loopback only, unless `no_login` says that this is meant.
    pub async fn start(config: Config, no_login: bool) -> Result<Self, StartError> {
        let wanted = config.listen;
        if !(wanted.ip().is_loopback() || config.login.is_required() || no_login) {
            return Err(StartError::NoLogin(wanted));
        }
        for warning in &config.warnings {
            log("warning", warning, json!({}));
        }
        let bind = || -> std::io::Result<(SocketAddr, TcpListener)> {
            let listener = TcpListener::bind(wanted)?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) = bind().map_err(|error| StartError::Listen(wanted, error))?;
        let runtime = start::background().map_err(StartError::Threads)?;
        let (handle, background) = (runtime.handle().clone(), Background(Some(runtime)));
        let tls = config.tls.clone().map(TlsAcceptor::from);
        let team = Arc::new(Team::start(config, address, handle).await?);
        log("info", "listening", json!({"address": address, "url": team.site.url()}));
        Ok(Self { listener, tls, team, background })
    }

    /// Serves until `shutdown`. Running work then ends with a cursor or a report.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> std::io::Result<()> {
        let Self { listener, tls, team, background: _background } = self;
        let app = App::for_team(team.clone(), Handle::current());
        let router = Router::from(routes::guarded().merge(routes::ticketed()))
            .method_not_allowed_fallback(routes::wrong_method)
            .route_layer(from_fn_with_state((app.clone(), team.clone()), gate::pass))
            .fallback(assets::serve)
            .with_state(app);
        // The prefix has to go before a route is chosen.
        let router = Router::new()
            .fallback_service(router)
            .layer(from_fn_with_state(team.clone(), gate::strip_prefix))
            .layer(from_fn(guard::add_headers));
        let drain = async {
            shutdown.await;
            log("info", "shutting down", json!({}));
            team.stopping.send_replace(true);
            _ = timeout(GRACE, team.queues.idle()).await;
            _ = tokio::join!(sleep(LAST_WORDS), timeout(GRACE, team.audit.flush()));
        };
        tokio::select! {
            result = crate::on_own_thread(accept(listener, tls, router)) => result,
            () = drain => Ok(()),
        }
    }
}

async fn accept(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    router: Router,
) -> std::io::Result<()> {
    let mut listener = tokio::net::TcpListener::from_std(listener)?;
    loop {
        let (socket, peer) = axum::serve::Listener::accept(&mut listener).await;
        _ = socket.set_nodelay(true);
        let (peer, router) = (Peer(peer.ip().to_canonical()), router.clone());
        let handshake = tls.as_ref().cloned();
        tokio::spawn(async move {
            let Some(tls) = handshake else { return converse(socket, peer, router).await };
            if let Ok(Ok(socket)) = timeout(PATIENCE, tls.accept(socket)).await {
                converse(socket, peer, router).await;
            }
        });
    }
}

async fn converse(
    socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    peer: Peer,
    router: Router,
) {
    let router = TowerToHyperService::new(router);
    let answer = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEADER_BYTES);
    // A client that goes away is no news.
    _ = builder.serve_connection(TokioIo::new(socket), answer).with_upgrades().await;
}
