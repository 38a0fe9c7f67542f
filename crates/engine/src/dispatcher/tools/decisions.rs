//! What a person decides about a write: approve it, reject it, or say whether it happened.

use std::sync::Arc;
use std::time::Duration;

use reach_core::reach::{Fault, Status};
use reach_core::tickets::{WriteCase, WriteDecision};
use reach_core::tools::{ToolReply, WriteState};
use reach_core::traces::SpanKind;
use reach_core::{Caller, Permission, Staff, TicketId};
use serde_json::Value;

use super::record_outcome;
use crate::accounts::require;
use crate::store::Tx;
use crate::tools::Admitted;
use crate::tools::ledger::{Hold, Write};
use crate::traces::Span;
use crate::{Engine, Error, Refusal, Result};

/// An approval waits this long for its outcome, so that the ticket usually comes back with it.
const GLANCE: Duration = Duration::from_secs(1);

/// Who decides, on which ticket, having seen which version of it.
#[derive(Clone)]
pub struct Decider {
    pub staff: Staff,
    pub ticket: TicketId,
    pub version: Option<i64>,
}

impl Engine {
    /// Runs the write once, with `edited` in place of its arguments if they are given.
    pub async fn approve_write(self: &Arc<Self>, by: Decider, edited: Option<Value>) -> Result<()> {
        let (asker, case) = self.case_for(&by).await?;
        // A date that the person types counts from now.
        let caller = Caller { staff: Some(by.staff.username.clone()), spoke_at: self.base.clock.now(), ..asker };
        let (engine, (approved, on_record)) = (self.clone(), tokio::sync::oneshot::channel());
        let sent = self.base.scheduler.finish(async move {
            let mut span = engine.base.traces.request(&caller, None, SpanKind::Tool, &case.action);
            span.mark_write();
            span.set("write_id", &case.write_id);
            let (hold, write, call) = match engine.record_approval(&by, &caller, &case, edited, &mut span).await {
                Ok(leaving) => leaving,
                Err(error) => {
                    span.fail(&error).await;
                    return drop(approved.send(Err(error)));
                }
            };
            let _ = approved.send(Ok(()));
            match engine.send(hold, write, &call, &mut span).await.map(Write::into_reply) {
                Ok(reply) => {
                    record_outcome(&mut span, &reply);
                    span.finish(reply.status).await;
                }
                Err(error) => span.fail(&error).await,
            }
        })?;
        on_record.await.map_err(|error| Error::failed("record the approval", error))??;
        let _ = tokio::time::timeout(GLANCE, sent).await;
        Ok(())
    }

    pub async fn reject_write(&self, by: &Decider, reason: String) -> Result<()> {
        if reason.trim().is_empty() {
            return Err(Error::mistaken("blank", "reason: say why, so that the agent can tell the customer"));
        }
        let fault = Fault::new("rejected", format!("a person rejected it: {reason}"));
        let reply = ToolReply::faulted(Status::Denied, fault);
        self.close_write(by, WriteDecision::Rejected { reason }, WriteState::Rejected, reply).await
    }

    /// Records whether a write with an unknown outcome took place. If it did not, it may be asked for again.
    pub async fn settle_write(&self, by: &Decider, happened: bool, note: Option<String>) -> Result<()> {
        let (decision, state, reply) = if happened {
            let reply = ToolReply::noting(Status::Ok, "A person confirmed that it was done.");
            (WriteDecision::Happened { note }, WriteState::Done, reply)
        } else {
            let fault = Fault::new("did_not_happen", "a person found that it did not happen");
            (WriteDecision::DidNotHappen { note }, WriteState::Void, ToolReply::faulted(Status::Error, fault))
        };
        self.close_write(by, decision, state, reply).await
    }

    async fn close_write(
        &self,
        by: &Decider,
        decision: WriteDecision,
        state: WriteState,
        reply: ToolReply,
    ) -> Result<()> {
        let (_, case) = self.case_for(by).await?;
        let (mut tx, mut write) = self.decide(by, &case, decision).await?;
        write.enter(state, reply, self.base.clock.now());
        self.tools.ledger.save(&mut tx, &write).await?;
        tx.commit().await
    }

    async fn case_for(&self, by: &Decider) -> Result<(Caller, WriteCase)> {
        require(&by.staff, Permission::WorkTickets)?;
        self.tickets.write_case(&by.ticket).await
    }

    async fn record_approval(
        &self,
        by: &Decider,
        caller: &Caller,
        case: &WriteCase,
        edited: Option<Value>,
        span: &mut Span,
    ) -> Result<(Hold, Write, Admitted)> {
        let mut call = self.vet_approval(&by.staff, caller, case, edited, span)?;
        let (mut tx, mut write) = self.decide(by, case, WriteDecision::Approved { args: call.args.clone() }).await?;
        if write.args.is_null() {
            return Err(Error::conflict("erased", "this customer's data was erased; reject the request"));
        }
        if let Some(lock) = self.obstacle(&mut tx, &write, &call).await? {
            return Err(Error::conflict("locked", lock.fault().message));
        }
        write.args = call.args.clone();
        Ok((self.begin_sending(tx, &mut write, &mut call).await?, write, call))
    }

    /// Edited or not, the arguments pass every stage again, under the config as it is now.
    fn vet_approval(
        &self,
        staff: &Staff,
        caller: &Caller,
        case: &WriteCase,
        edited: Option<Value>,
        span: &mut Span,
    ) -> Result<Admitted> {
        let is_edited = edited.is_some();
        let admitted = self.tools.admit(caller, &case.action, edited.unwrap_or_else(|| case.args.clone()), span);
        let call = admitted.map_err(|reply| match (reply.status, reply.problem().unwrap_or_default()) {
            (Status::NeedsInput, question) => Error::refused(Refusal::Invalid, "needs_input", question).about(question),
            (_, why) => Error::conflict("not_granted", format!("it can no longer run: {why}")),
        })?;
        if !call.action.signature.has_units_of(&case.schema) || !is_edited && call.args != case.args {
            let message = "the action has changed in the config file since this was asked; reject the request";
            return Err(Error::conflict("action_changed", message));
        }
        match call.demand.as_ref().filter(|demand| !staff.may_hold(demand.tier)) {
            Some(demand) => {
                let message = format!("this needs the {} tier, because {}; escalate it", demand.tier, demand.reason);
                Err(Error::refused(Refusal::Forbidden, "tier_too_low", message))
            }
            None => Ok(call),
        }
    }

    /// Resolves the ticket, provided that the ledger still waits for it.
    async fn decide(&self, by: &Decider, case: &WriteCase, decision: WriteDecision) -> Result<(Tx, Write)> {
        let mut tx = self.base.store.begin().await?;
        self.tickets.decide_write(&mut tx, &by.ticket, &by.staff, by.version, decision).await?;
        let write = self.tools.ledger.get(&mut tx, &case.write_id).await?;
        let is_waiting = matches!(write.state, WriteState::Pending | WriteState::Unknown)
            && write.ticket_id.as_ref() == Some(&by.ticket)
            && write.due_at().is_none_or(|expiry| self.base.clock.now() < expiry);
        if !is_waiting {
            return Err(Error::conflict("closed", "this request has expired or was already decided"));
        }
        Ok((tx, write))
    }
}
