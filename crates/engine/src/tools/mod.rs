//! The tools reach: the one path that every call takes.
//!
//! A call is admitted (`admission`), sent under its connector's limits (`attempts`), and its answer is made fit for a
//! model (`results`). A read may come from the `cache`. A write goes through the `ledger`, which the dispatcher joins
//! to tickets.

mod admission;
mod attempts;
mod audit;
mod cache;
mod catalogue;
mod connector;
mod health;
pub(crate) mod ledger;
mod patience;
mod reload;
mod results;
pub(crate) mod sends;
mod statistics;
mod transport;

use std::sync::Arc;

pub(crate) use admission::Admitted;
use arc_swap::ArcSwap;
use cache::Slot;
pub use catalogue::{Action, ActionOverview, Catalogue};
pub use health::{ConnectorHealth, ConnectorState};
use ledger::Ledger;
use reach_core::Caller;
use reach_core::reach::{Fault, Status};
use reach_core::tools::{ToolReply, WriteState};
pub use reload::ConfigStatus;
pub use sends::{SendState, SendStatus};
use transport::Cause;

use crate::scheduler::Alarm;
use crate::store::{Location, Tx};
use crate::traces::Span;
use crate::{Base, Result};

pub struct Tools {
    base: Base,
    catalogue: ArcSwap<Catalogue>,
    reload: reload::Reload,
    pub(crate) ledger: Ledger,
}

impl Tools {
    pub(crate) fn new(base: Base) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            catalogue: ArcSwap::from_pointee(Catalogue::new(base.config(), &base, None)?),
            reload: reload::Reload::new(&base),
            ledger: Ledger::new(&base),
            base,
        }))
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.watch_config();
        let tools = self.clone();
        self.base.scheduler.repeat("recent writes", Alarm::default(), move || {
            let tools = tools.clone();
            async move { tools.heed_writes().await.and(tools.confirm_audit_lines().await) }
        });
        let tools = self.clone();
        self.base.scheduler.hourly("old writes and results", move || {
            let tools = tools.clone();
            async move {
                sends::forget_old(&tools.base.store, tools.base.clock.now()).await?;
                tools.ledger.forget_old().await.and(tools.forget_old_results().await)
            }
        });
    }

    /// The actions as they stand now. A reload makes a new catalogue, and leaves this one as it is.
    pub fn catalogue(&self) -> Arc<Catalogue> {
        self.catalogue.load_full()
    }

    /// The actions that a connector's service says it has.
    pub async fn offered_by(&self, name: &str) -> Result<Vec<serde_json::Value>> {
        let connector = self.catalogue().connectors().find(|connector| connector.name == name).cloned();
        let connector = connector.ok_or_else(|| crate::Error::not_found(format!("connector `{name}`")))?;
        connector.transport.offered().await.map_err(|failure| crate::Error::Failed(failure.fault.message))
    }

    /// Runs an action that changes nothing.
    pub(crate) async fn read(&self, caller: &Caller, call: &Admitted, span: &mut Span) -> Result<ToolReply> {
        let clock = &self.base.clock;
        let look = |slot: &Option<Slot<'_>>| slot.as_ref()?.get(clock.now());
        let mut slot = call.cache_slot(caller);
        let mut hit = look(&slot);
        // Another engine may have written since this one last heard.
        if hit.is_some() && matches!(self.base.store.location(), Location::Postgres(_)) {
            slot = self.heed_writes().await.ok().and(slot).map(Slot::renewed);
            hit = look(&slot);
        }
        if let Some(reply) = hit {
            span.set("cached", &true);
            return Ok(reply);
        }
        let reply = match self.attempt(caller, call, None, span).await {
            Ok(raw) => self.present(caller, call, raw, span).await?,
            Err(failure) => ToolReply::faulted(Status::Error, failure.fault),
        };
        if let Some(slot) = slot.filter(|_| reply.status == Status::Ok) {
            slot.put(&reply, clock.now());
        }
        Ok(reply)
    }

    /// Sends a write that the ledger already holds, and says what became of it.
    pub(crate) async fn write(
        &self,
        write: &ledger::Write,
        call: &Admitted,
        span: &mut Span,
    ) -> (WriteState, ToolReply) {
        let sent = self.attempt(&write.caller, call, Some(&write.id), span).await;
        call.action.connector.cache.clear();
        let without_result = |why: &str| ToolReply::noting(Status::Ok, format!("It was done, but {why}."));
        let failure = match sent {
            Ok(raw) => {
                let reply = match self.present(&write.caller, call, raw, span).await {
                    Ok(reply) => reply.problem().map(without_result).unwrap_or(reply),
                    Err(_) => without_result("its result could not be stored"),
                };
                return (WriteState::Done, reply);
            }
            Err(failure) => failure,
        };
        match failure.cause {
            Cause::Unreadable => (WriteState::Done, without_result(&failure.fault.message)),
            Cause::Uncertain => (WriteState::Unknown, unknown(failure.fault)),
            Cause::Refused => (WriteState::Refused, ToolReply::faulted(Status::Error, failure.fault)),
            Cause::Unreachable | Cause::Throttled | Cause::NotTaken => {
                (WriteState::Void, ToolReply::faulted(Status::Error, failure.fault))
            }
        }
    }

    /// Removes one customer's arguments and results, and gives the number of records changed.
    pub(crate) async fn erase(&self, tx: &mut Tx, user_id: &str) -> Result<u64> {
        self.catalogue().connectors().for_each(|connector| connector.cache.clear());
        Ok(self.ledger.erase(tx, user_id).await?
            + results::erase(tx, user_id).await?
            + sends::erase(tx, user_id).await?)
    }
}

/// The reply for a write that may or may not have happened.
pub(crate) fn unknown(fault: Fault) -> ToolReply {
    let note = "It may or may not have happened. A person will find out. Do not try it again.";
    ToolReply { error: Some(fault), ..ToolReply::noting(Status::Unknown, note) }
}
