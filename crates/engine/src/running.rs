//! Keeps each session to one run at a time, across engines.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use reach_core::{Period, random_hex};

use crate::store::{Store, sql};
use crate::{Base, Clock, Error, Result};

/// An engine that has not renewed its lease for this long has crashed.
const LEASE: Period = Period::seconds(15);
const RENEW_EVERY: Period = Period::seconds(4);

pub(crate) struct Running {
    store: Store,
    clock: Clock,
    engine: String,
    /// The sessions that have a run under way on this engine.
    own: Mutex<HashSet<String>>,
}

/// One session's right to run.
pub(crate) struct Floor {
    running: Arc<Running>,
    session: String,
}

impl Running {
    pub fn new(base: &Base) -> Arc<Self> {
        let (store, clock) = (base.store.clone(), base.clock.clone());
        Arc::new(Self { store, clock, engine: random_hex::<16>(), own: Mutex::default() })
    }

    pub async fn take_floor(self: &Arc<Self>, session: &str) -> Result<Floor> {
        if !self.own.lock().insert(session.to_owned()) {
            return Err(taken());
        }
        let floor = Floor { running: self.clone(), session: session.to_owned() };
        if floor.lease().await? { Ok(floor) } else { Err(taken()) }
    }
}

impl Floor {
    /// Does `run`, and then gives the floor up. It is cut short if another engine has taken this one for dead.
    pub async fn hold<T>(self, run: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = tokio::select! {
            outcome = run => outcome,
            () = self.renew_until_lost() => Err(taken()),
        };
        if let Err(error) = self.release().await {
            tracing::warn!("could not end the lease of a run: {error}");
        }
        outcome
    }

    async fn renew_until_lost(&self) {
        let clock = &self.running.clock;
        loop {
            clock.sleep_until(clock.now() + RENEW_EVERY).await;
            match self.lease().await {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => tracing::warn!("could not renew the lease of a run: {error}"),
            }
        }
    }

    /// Takes or renews the lease, unless another engine has it.
    async fn lease(&self) -> Result<bool> {
        let Running { store, clock, engine, .. } = &*self.running;
        let mut tx = store.begin().await?;
        sql("DELETE FROM floors WHERE expires_at <= $1").bind(clock.now()).run(&mut tx).await?;
        let claim = sql("INSERT INTO floors (session_key, engine, expires_at) VALUES ($1, $2, $3)
                         ON CONFLICT (session_key) DO UPDATE SET expires_at = $3 WHERE floors.engine = $2");
        let claimed = claim.bind(&self.session).bind(engine).bind(clock.now() + LEASE).run(&mut tx).await?;
        tx.commit().await.map(|()| claimed > 0)
    }

    async fn release(&self) -> Result<()> {
        let mut tx = self.running.store.begin().await?;
        let delete = sql("DELETE FROM floors WHERE session_key = $1 AND engine = $2");
        delete.bind(&self.session).bind(&self.running.engine).run(&mut tx).await?;
        tx.commit().await
    }
}

impl Drop for Floor {
    fn drop(&mut self) {
        self.running.own.lock().remove(&self.session);
    }
}

fn taken() -> Error {
    Error::conflict("run_in_progress", "this session's last run has not ended; wait for it")
}
