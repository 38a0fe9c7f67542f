//! A started engine, listening on a port.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4};
use std::sync::Arc;
use std::time::Duration;

use axum::{Extension, Router};
use reach_engine::{Engine, Result};
use tower_http::catch_panic::CatchPanicLayer;

use crate::listener::Listener;
use crate::shop::Shop;
use crate::team::{Hosting, MakeSite, Site, certificate};
use crate::{api, assets, guard};

pub const DEFAULT_ADDRESS: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 8000));
/// How long requests in flight have to finish when the server stops.
const GRACE: Duration = Duration::from_secs(5);
/// How long a request whose write outlasted that has to give its answer.
const LAST_WORD: Duration = Duration::from_secs(2);

pub struct Server {
    engine: Arc<Engine>,
    api: Router,
    url: String,
    address: SocketAddr,
    hosting: Arc<Hosting>,
}

impl Server {
    /// Starts `engine` and serves it. If either fails, the engine is left stopped.
    pub async fn start(engine: Arc<Engine>, address: SocketAddr) -> Result<Self> {
        Self::start_with(engine, address, None).await
    }

    pub(crate) async fn start_with(engine: Arc<Engine>, address: SocketAddr, shop: Option<Shop>) -> Result<Self> {
        let listening = async {
            engine.occupy()?;
            let tls = certificate::configured(&engine.base.workspace)?;
            let listener = Listener::bind(address, tls, &engine.base.config().server).await?;
            engine.start().await?;
            Ok(listener)
        };
        let listener = match listening.await {
            Ok(listener) => listener,
            Err(error) => {
                engine.stop().await;
                return Err(error);
            }
        };
        let (address, url) = (listener.address, local_url(&listener));
        let (hosting, api) = Hosting::start(engine.clone(), site(engine.clone(), shop), listener, &url).await;
        Ok(Self { engine, api, url, address, hosting })
    }

    pub fn engine(&self) -> &Arc<Engine> {
        &self.engine
    }

    pub fn hosting(&self) -> &Arc<Hosting> {
        &self.hosting
    }

    /// The API, for a caller in this process.
    pub fn api(&self) -> Router {
        self.api.clone()
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where a client on this machine reaches it.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    pub async fn stop(self) {
        let answered = self.hosting.stop();
        self.engine.collab.end_waits();
        let _ = tokio::time::timeout(GRACE, answered).await;
        self.engine.wind_down().await;
        let _ = tokio::time::timeout(LAST_WORD, self.hosting.stop()).await;
        self.engine.stop().await;
    }
}

fn local_url(listener: &Listener) -> String {
    let mut address = listener.address;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    format!("{}://{address}", listener.scheme())
}

fn site(engine: Arc<Engine>, shop: Option<Shop>) -> MakeSite {
    Box::new(move |hosting, entrance, closing| {
        let venue = Arc::new(api::Venue { closing, hosting: hosting.clone(), shop: shop.clone() });
        let api = api::router(engine.clone()).layer((CatchPanicLayer::new(), Extension(venue)));
        Site { whole: guard::around(api.clone().merge(assets::router()), engine.clone(), &entrance.url), api }
    })
}
