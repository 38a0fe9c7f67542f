//! A server's ports: the one that it starts with, and the team's, which opens and closes while it runs.

use std::sync::Arc;

use axum::Router;
use reach_core::Staff;
use reach_engine::store::Setting;
use reach_engine::{Engine, Error, Result};
use serde::Serialize;
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use utoipa::ToSchema;

use super::certificate::{self, Generated};
use super::{Entrance, TeamAddress};
use crate::listener::{App, Listener};

/// What one port serves.
pub(crate) struct Site {
    /// For a caller in this process, who needs no guard.
    pub api: Router,
    pub whole: App,
}

/// Called for each port, with the token that closes it.
pub(crate) type MakeSite = Box<dyn Fn(&Arc<Hosting>, &Entrance, CancellationToken) -> Site + Send + Sync>;

pub struct Hosting {
    engine: Arc<Engine>,
    site: MakeSite,
    /// By way of the port that the server started with.
    usual: Entrance,
    closing: CancellationToken,
    /// The ports' tasks, and those of their connections.
    tasks: TaskTracker,
    team: Mutex<Team>,
}

#[derive(Default)]
struct Team {
    port: Option<Port>,
    /// The command line opened it, so the switch may not close it.
    is_fixed: bool,
    problem: Option<String>,
}

struct Port {
    address: TeamAddress,
    entrance: Entrance,
    closing: CancellationToken,
    accepting: JoinHandle<()>,
}

#[derive(Serialize, ToSchema)]
pub struct HostingState {
    /// Whether other machines can reach the engine.
    pub open: bool,
    /// The command line or the config file decides that, and the switch does not.
    pub fixed: bool,
    /// The team's port, or while that is closed a suggestion.
    pub address: Option<String>,
    pub url: String,
    /// What someone with an account pastes into a console.
    pub link: String,
    /// The generated certificate's SHA-256 fingerprint, as a browser shows it.
    pub fingerprint: Option<String>,
    /// The generated authority's certificate, in PEM.
    pub certificate: Option<String>,
    /// Why the team's port did not open again at the start.
    pub problem: Option<String>,
}

impl Hosting {
    /// Serves on `listener`, and on the team's port if its switch was left on. Also gives the API.
    pub(crate) async fn start(
        engine: Arc<Engine>,
        site: MakeSite,
        listener: Listener,
        local_url: &str,
    ) -> (Arc<Self>, Router) {
        let public = engine.base.config().server.public_url(listener.address.port());
        let usual = Entrance::at(public.unwrap_or_else(|| local_url.to_owned()));
        let (closing, tasks) = (CancellationToken::new(), TaskTracker::new());
        let hosting = Arc::new(Self { engine, site, usual, closing: closing.clone(), tasks, team: Mutex::default() });
        let (api, _) = hosting.serve(listener, &hosting.usual, closing);
        if let Err(error) = hosting.resume().await {
            tracing::error!("the team cannot reach this engine: {error}");
            hosting.team.lock().await.problem = Some(error.to_string());
        }
        (hosting, api)
    }

    /// Opens the team's port for as long as the server runs.
    pub async fn open(self: &Arc<Self>, address: TeamAddress) -> Result<()> {
        let mut team = self.team.lock().await;
        self.move_to(&mut team, Some(address)).await?;
        team.is_fixed = true;
        Ok(())
    }

    /// Opens the team's port, or without an address closes it. The next start does the same.
    pub(crate) async fn switch(self: &Arc<Self>, admin: &Staff, address: Option<TeamAddress>) -> Result<()> {
        let mut team = self.team.lock().await;
        if self.is_fixed(&team) {
            return Err(Error::conflict(
                "hosting_fixed",
                "the command line or the config file decides how it is served",
            ));
        }
        self.move_to(&mut team, address).await?;
        let address = team.port.as_ref().map(|port| port.address.clone());
        let mut tx = self.engine.base.store.begin().await?;
        self.switch_position().set(&mut tx, &address).await?;
        self.engine.accounts.announce_hosting(&mut tx, admin, address.map(String::from)).await?;
        tx.commit().await
    }

    pub async fn entrance(&self) -> Entrance {
        self.entrance_of(&*self.team.lock().await).clone()
    }

    pub(crate) async fn state(&self) -> Result<HostingState> {
        let team = self.team.lock().await;
        let entrance = self.entrance_of(&team);
        let address = team.port.as_ref().map(|port| port.address.clone()).or_else(TeamAddress::suggested);
        Ok(HostingState {
            open: !entrance.is_local(),
            fixed: self.is_fixed(&team),
            address: address.map(String::from),
            url: entrance.url.clone(),
            link: entrance.link(),
            fingerprint: entrance.fingerprint.map(|digest| digest.to_string()),
            certificate: if entrance.pin.is_some() { Some(certificate::authority(&self.engine).await?) } else { None },
            problem: team.problem.clone(),
        })
    }

    /// Closes every port at once. The future ends when the requests in flight are answered.
    pub(crate) fn stop(&self) -> impl Future<Output = ()> {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait()
    }

    async fn resume(self: &Arc<Self>) -> Result<()> {
        let left_on = self.switch_position().get(&self.engine.base.store).await?.flatten();
        self.move_to(&mut *self.team.lock().await, left_on.filter(|_| self.usual.is_local())).await
    }

    async fn move_to(self: &Arc<Self>, team: &mut Team, address: Option<TeamAddress>) -> Result<()> {
        let before = team.port.as_ref().map(|port| port.address.clone());
        // Closed first, because the new address may need the same port.
        if let Some(port) = team.port.take() {
            port.closing.cancel();
            port.accepting.await?;
        }
        if let Some(address) = address {
            match self.open_port(address).await {
                Ok(port) => team.port = Some(port),
                Err(error) => return self.move_back(team, before).await.and(Err(error)),
            }
        }
        team.problem = None;
        self.entrance_of(team).record(&self.engine).await
    }

    async fn move_back(self: &Arc<Self>, team: &mut Team, address: Option<TeamAddress>) -> Result<()> {
        let Some(address) = address else { return Ok(()) };
        match self.open_port(address).await {
            Ok(port) => team.port = Some(port),
            Err(error) => team.problem = Some(error.to_string()),
        }
        self.entrance_of(team).record(&self.engine).await
    }

    async fn open_port(self: &Arc<Self>, mut address: TeamAddress) -> Result<Port> {
        let config = self.engine.base.config();
        let (tls, pin, fingerprint) = match certificate::configured(&self.engine.base.workspace)? {
            Some(tls) => (tls, None, None),
            None => {
                let names = [address.name(), "localhost".to_owned(), "127.0.0.1".to_owned()];
                let names = names.into_iter().chain(config.server.hosts.iter().cloned()).collect();
                let Generated { tls, pin, fingerprint } = certificate::generated(&self.engine, names).await?;
                (tls, Some(pin), Some(fingerprint))
            }
        };
        let listener = Listener::bind(address.socket(), Some(tls), &config.server).await?;
        address.port = listener.address.port();
        let entrance = Entrance { url: format!("https://{address}"), pin, fingerprint };
        let closing = self.closing.child_token();
        let (_, accepting) = self.serve(listener, &entrance, closing.clone());
        Ok(Port { address, entrance, closing, accepting })
    }

    fn serve(
        self: &Arc<Self>,
        listener: Listener,
        entrance: &Entrance,
        closing: CancellationToken,
    ) -> (Router, JoinHandle<()>) {
        let Site { api, whole } = (self.site)(self, entrance, closing.clone());
        (api, self.tasks.spawn(listener.serve(whole, closing, self.tasks.clone())))
    }

    fn entrance_of<'a>(&'a self, team: &'a Team) -> &'a Entrance {
        team.port.as_ref().map_or(&self.usual, |port| &port.entrance)
    }

    fn is_fixed(&self, team: &Team) -> bool {
        team.is_fixed || !self.usual.is_local()
    }

    /// Kept by folder, so that a copy of the database does not open a port on another machine.
    fn switch_position(&self) -> Setting<Option<TeamAddress>> {
        Setting::keyed("team_port", &self.engine.base.workspace.folder().to_string_lossy())
    }
}
