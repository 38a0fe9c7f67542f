//! What every reach stands on.

use std::sync::Arc;

use futures::TryFutureExt;

use crate::config::Config;
use crate::events::Events;
use crate::scheduler::{Alarm, Scheduler};
use crate::sessions::Sessions;
use crate::store::{Location, Schema, Store, sql};
use crate::traces::Traces;
use crate::{Clock, Result, Workspace};

#[derive(Clone)]
pub struct Base {
    pub workspace: Arc<Workspace>,
    pub clock: Clock,
    pub store: Store,
    pub events: Events,
    pub sessions: Sessions,
    pub scheduler: Scheduler,
    pub traces: Traces,
}

impl Base {
    pub(crate) async fn open(workspace: Arc<Workspace>, clock: Clock) -> Result<Self> {
        let location = workspace.database()?;
        let store = Store::open(location.clone(), Schema::main(&location)).await?;
        keep_time(clock.clone(), store.clone()).await?;
        Ok(Self {
            events: Events::new(store.clone(), clock.clone()),
            sessions: Sessions::open(store.clone(), clock.clone()).await?,
            scheduler: Scheduler::new(clock.clone()),
            traces: Traces::open(workspace.clone(), store.clone(), clock.clone()).await?,
            workspace,
            clock,
            store,
        })
    }

    /// The config as it stands now. Hold on to it for the length of one request, so that a reload cannot split it.
    pub fn config(&self) -> Arc<Config> {
        self.workspace.config()
    }

    pub(crate) async fn start(&self) -> Result<()> {
        self.events.start(&self.scheduler).await?;
        self.traces.start(&self.scheduler);
        let (clock, store) = (self.clock.clone(), self.store.clone());
        self.scheduler
            .repeat("clock", Alarm::default(), move || keep_time(clock.clone(), store.clone()).map_ok(|()| None));
        let sessions = self.sessions.clone();
        self.scheduler.hourly("old steps", move || sessions.clone().forget_old());
        Ok(())
    }

    pub(crate) async fn stop(&self) {
        self.scheduler.stop().await;
        self.traces.close().await;
        self.store.close().await;
    }
}

/// Engines on PostgreSQL all keep its time. By their own clocks, one that is ahead would fire every timer early and
/// take the others' leases for expired.
async fn keep_time(clock: Clock, store: Store) -> Result<()> {
    match store.location() {
        Location::Sqlite(_) => Ok(()),
        Location::Postgres(_) => {
            clock.follow(sql("SELECT (EXTRACT(EPOCH FROM clock_timestamp()) * 1000)::BIGINT").one(&store)).await
        }
    }
}
