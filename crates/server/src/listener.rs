//! A bound port, and the limits on its connections.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::response::Response;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use parking_lot::Mutex;
use reach_engine::config::server::{Limits, Server};
use reach_engine::{Error, Result};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

const LARGEST_HEAD: u32 = 64 << 10;
/// Longer than any proxy or client keeps an idle connection, so that none sends on one that we are closing.
const LONGEST_IDLE: Duration = Duration::from_mins(30);
const PING_EVERY: Duration = Duration::from_mins(1);

pub type App = BoxCloneSyncService<http::Request<Incoming>, Response, Infallible>;

pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
    tls: Option<TlsAcceptor>,
    /// Whether peers are the clients themselves. Plain HTTP comes only from a proxy or from this machine.
    is_direct: bool,
    limits: Limits,
}

/// The other end of a request's connection.
#[derive(Clone, Copy)]
pub struct Peer {
    pub address: IpAddr,
    pub may_be_proxy: bool,
    pub patience: Duration,
}

impl Listener {
    pub async fn bind(address: SocketAddr, tls: Option<TlsAcceptor>, config: &Server) -> Result<Self> {
        if tls.is_none() && !address.ip().is_loopback() && !config.behind_proxy {
            return Err(Error::invalid(format!(
                "on {address}, passwords and keys would cross the network in clear; serve with --team instead, or set \
                 `server.tls`, or `server.behind_proxy` if only a TLS proxy can reach this port"
            )));
        }
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::AddrInUse => Error::conflict(
                "port_in_use",
                format!("{address} is in use; stop what holds it, or choose another port"),
            ),
            _ => Error::conflict("cannot_listen", format!("could not listen on {address}: {error}")),
        };
        // Many systems start a process with 1,024, and connections would then leave the database none.
        rlimit::increase_nofile_limit(4 * u64::from(config.limits.connections.get()) + 1024).map_err(failed)?;
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        let is_direct = tls.is_some() && !config.behind_proxy;
        Ok(Self { address: socket.local_addr().map_err(failed)?, socket, tls, is_direct, limits: config.limits })
    }

    pub fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

    /// Frees the port once `closing` is cancelled. Each of `connections` ends when its requests are answered.
    pub async fn serve(self, app: App, closing: CancellationToken, connections: TaskTracker) {
        let mut http = Builder::new(TokioExecutor::new());
        http.http1().timer(TokioTimer::new()).header_read_timeout(LONGEST_IDLE).max_buf_size(LARGEST_HEAD as usize);
        http.http2().timer(TokioTimer::new()).keep_alive_interval(PING_EVERY).max_header_list_size(LARGEST_HEAD);
        let site = Arc::new(Site { app, http, tls: self.tls, closing: closing.clone() });
        let seats = Arc::new(Mutex::new(Seats::default()));
        while let Some(accepted) = closing.run_until_cancelled(self.socket.accept()).await {
            let Ok((stream, from)) = accepted.inspect_err(|error| tracing::warn!("could not accept: {error}")) else {
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            let (address, patience) = (from.ip().to_canonical(), self.limits.patience.duration());
            let peer = Peer { address, may_be_proxy: !self.is_direct, patience };
            if seats.lock().take(peer, self.limits) {
                let (site, seats) = (site.clone(), seats.clone());
                connections.spawn(async move {
                    site.greet(stream, peer).await;
                    seats.lock().give_back(peer);
                });
            }
        }
    }
}

struct Site {
    app: App,
    http: Builder<TokioExecutor>,
    tls: Option<TlsAcceptor>,
    closing: CancellationToken,
}

impl Site {
    /// A connection's errors are its client's business, so none is reported.
    async fn greet(&self, stream: TcpStream, peer: Peer) {
        let _ = stream.set_nodelay(true);
        let Some(tls) = &self.tls else { return self.converse(stream, peer).await };
        let securing = timeout(peer.patience, secure(tls, stream));
        if let Some(Ok(Ok(stream))) = self.closing.run_until_cancelled(securing).await {
            self.converse(stream, peer).await;
        }
    }

    async fn converse(&self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, peer: Peer) {
        let has_asked = AtomicBool::new(false);
        let service = service_fn(|mut request: http::Request<Incoming>| {
            has_asked.store(true, Relaxed);
            request.extensions_mut().insert(peer);
            self.app.clone().oneshot(request)
        });
        let dismissed = async {
            if timeout(peer.patience, self.closing.cancelled()).await.is_err() && has_asked.load(Relaxed) {
                self.closing.cancelled().await;
            }
        };
        let mut connection = pin!(self.http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            biased;
            _ = connection.as_mut() => {}
            () = dismissed => if has_asked.load(Relaxed) {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }
}

/// A browser takes a bare `192.168.1.5:8443` for plain HTTP, so such a client is told what to do.
async fn secure(tls: &TlsAcceptor, mut stream: TcpStream) -> io::Result<TlsStream<TcpStream>> {
    const ADVICE: &str = "HTTP/1.1 400 Bad Request\r\ncontent-type: text/plain; charset=utf-8\r\nconnection: close\r\n\r\n\
                          Begin the address with https://\n请在地址前加上 https://\n";
    let mut first = [0];
    stream.peek(&mut first).await?;
    if !first[0].is_ascii_uppercase() {
        return tls.accept(stream).await;
    }
    stream.write_all(ADVICE.as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with the request unread would reset the connection.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    Err(ErrorKind::InvalidData.into())
}

/// How many connections are open.
#[derive(Default)]
struct Seats {
    all: u32,
    by_address: HashMap<IpAddr, u32>,
}

impl Seats {
    fn take(&mut self, peer: Peer, limits: Limits) -> bool {
        let theirs = self.by_address.get(&peer.address).copied().unwrap_or_default();
        let has_share = peer.may_be_proxy || theirs < limits.connections_per_address.get();
        let is_free = has_share && self.all < limits.connections.get();
        if is_free {
            self.all += 1;
            self.by_address.insert(peer.address, theirs + 1);
        }
        is_free
    }

    fn give_back(&mut self, peer: Peer) {
        self.all -= 1;
        if let Some(others @ 1..) = self.by_address.remove(&peer.address).map(|theirs| theirs - 1) {
            self.by_address.insert(peer.address, others);
        }
    }
}
