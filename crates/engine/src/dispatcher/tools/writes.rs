//! A write from request to outcome: repeated, held for a person, or sent once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use reach_core::collab::Lock;
use reach_core::reach::{Fault, Status};
use reach_core::tickets::{WriteCase, WriteOutcome, WriteQuestion};
use reach_core::tools::{Demand, ToolReply, WriteState};
use reach_core::traces::SpanKind;
use reach_core::{Caller, Role, TicketId, WriteId};
use serde_json::json;

use crate::store::Tx;
use crate::tools::Admitted;
use crate::tools::ledger::{Hold, Precedent, Write};
use crate::traces::Span;
use crate::{Engine, Result, outage};

/// How long a repeat waits for the first one's outcome. A crashed sender is found out sooner.
const LONGEST_WAIT: Duration = Duration::from_secs(40);
const LOOK_EVERY: Duration = Duration::from_millis(25);

impl Engine {
    pub(super) async fn write(
        self: &Arc<Self>,
        caller: &Caller,
        mut call: Admitted,
        span: &mut Span,
    ) -> Result<ToolReply> {
        span.mark_write();
        let write = Write::new(caller.clone(), &call, self.base.clock.now());
        let (engine, mut step) = (self.clone(), span.child(SpanKind::Step, "write"));
        // An agent that hangs up must not leave a write half recorded.
        let work = self.base.scheduler.finish(async move {
            let id = write.id.clone();
            let outcome = engine.enter_write(write, &mut call, &mut step).await;
            match &outcome {
                Ok(Some(write)) => step.finish(write.reply.status).await,
                Ok(None) => step.finish(Status::Denied).await,
                Err(error) => step.fail(error).await,
            }
            outcome.map(|write| write.map(|write| (write.id != id, write)))
        })?;
        let Some((repeated, write)) = work.await?? else {
            let message = "this idempotency_key was used for another call; a new call needs a new key";
            return Ok(ToolReply::faulted(Status::Denied, Fault::new("key_reused", message)));
        };
        span.set("write_id", &write.id);
        if repeated {
            span.set("repeated", &true);
        }
        let done_at = (repeated && write.state == WriteState::Done).then_some(write.changed_at);
        let mut reply = ToolReply { repeated, ..self.outcome_of(write).await? };
        if let Some(at) = done_at {
            let at = at.utc().with_timezone(&self.base.config().timezone).format("%Y-%m-%d %H:%M");
            reply.add_note(format!("This is the result from {at}. Nothing was sent now."));
        }
        Ok(reply)
    }

    /// Gives this write, or the earlier one that it repeats. Gives nothing if its key belongs to another call.
    async fn enter_write(&self, mut write: Write, call: &mut Admitted, span: &mut Span) -> Result<Option<Write>> {
        let ledger = &self.tools.ledger;
        let mut tx = self.base.store.begin().await?;
        let asking = match ledger.precedent(&mut tx, &write, &call.action, &self.tools.catalogue()).await? {
            Precedent::KeyTaken => return tx.commit().await.map(|()| None),
            Precedent::Same(earlier) => return tx.commit().await.map(|()| Some(*earlier)),
            Precedent::Overtaken => {
                let english = "it was done before, and the action has since run with other arguments or been undone";
                let reason = self
                    .base
                    .config()
                    .language
                    .pick(english, "此前已执行过，之后又以其他参数执行过或已被撤销")
                    .to_owned();
                let tier = call.demand.as_ref().map_or(Role::Frontline, |demand| demand.tier);
                Some((WriteQuestion::Repeat, Demand { reason, tier }))
            }
            Precedent::None => call.demand.clone().map(|demand| (WriteQuestion::Approval, demand)),
        };
        if let Some(lock) = self.obstacle(&mut tx, &write, call).await? {
            write.enter(WriteState::Void, ToolReply::locked(lock), self.base.clock.now());
            return tx.commit().await.map(|()| Some(write));
        }
        let Some((question, demand)) = asking else {
            let hold = self.begin_sending(tx, &mut write, call).await?;
            return self.send(hold, write, call, span).await.map(Some);
        };
        let note = format!("A person must approve it first: {}. It then runs by itself.", demand.reason);
        write.enter(WriteState::Pending, ToolReply::noting(Status::Pending, note), self.base.clock.now());
        self.ask_about(&mut tx, &mut write, question, demand).await?;
        ledger.save(&mut tx, &write).await?;
        tx.commit().await?;
        Ok(Some(write))
    }

    pub(super) async fn obstacle(&self, tx: &mut Tx, write: &Write, call: &Admitted) -> Result<Option<Lock>> {
        let Some(resource) = call.action.config.resource(&call.args) else { return Ok(None) };
        self.collab.obstacle(tx, &write.caller, &resource).await
    }

    /// Commits the record that the write is leaving, with its lock and whatever else `tx` holds. Look for an
    /// [`Self::obstacle`] first.
    pub(super) async fn begin_sending(&self, mut tx: Tx, write: &mut Write, call: &mut Admitted) -> Result<Hold> {
        if let Some(resource) = call.action.config.resource(&call.args) {
            let (writer, longest) = ((&write.caller, &write.id), call.action.patience.longest());
            call.fence = Some(self.collab.begin_write(&mut tx, writer, &resource, longest).await?);
            write.is_locking = true;
        }
        write.enter(WriteState::Sending, ToolReply::new(Status::Pending), self.base.clock.now());
        let hold = self.tools.ledger.hold(&write.id);
        self.tools.ledger.save(&mut tx, write).await?;
        tx.commit().await?;
        Ok(hold)
    }

    pub(super) async fn send(&self, hold: Hold, write: Write, call: &Admitted, span: &mut Span) -> Result<Write> {
        let (state, reply) = self.tools.ledger.under_lease(&hold, self.tools.write(&write, call, span)).await;
        outage::outlast(|| self.record_sent(&write.id, state, reply.clone(), span)).await
    }

    async fn record_sent(&self, id: &WriteId, state: WriteState, reply: ToolReply, span: &Span) -> Result<Write> {
        let mut tx = self.base.store.begin().await?;
        // Another engine may have given this one up for dead, and asked a person.
        let mut write = self.tools.ledger.get(&mut tx, id).await?;
        if write.state == WriteState::Sending || write.state == WriteState::Unknown && state != WriteState::Unknown {
            self.conclude(&mut tx, &mut write, state, reply).await?;
            self.tools.await_audit_line(&mut tx, &write, span).await?;
        }
        tx.commit().await?;
        Ok(write)
    }

    /// Records what became of a write that was sent, and shows it on the ticket that was waiting for it.
    pub(super) async fn conclude(
        &self,
        tx: &mut Tx,
        write: &mut Write,
        state: WriteState,
        reply: ToolReply,
    ) -> Result<()> {
        let (waiting, problem) = (write.ticket_id.clone(), reply.problem().unwrap_or_default().to_owned());
        write.enter(state, reply, self.base.clock.now());
        if write.is_locking {
            self.collab.end_write(tx, &write.id).await?;
        }
        let outcome = match state {
            WriteState::Done => WriteOutcome::Done { result: write.reply.result_value().unwrap_or_default() },
            WriteState::Unknown => {
                let demand = Demand { reason: problem, tier: Role::Frontline };
                WriteOutcome::Unknown { ticket_id: self.ask_about(tx, write, WriteQuestion::Unknown, demand).await? }
            }
            _ => WriteOutcome::Failed { code: write.reply.code(), message: problem },
        };
        if let Some(ticket) = waiting {
            if let WriteOutcome::Done { result } = &outcome {
                self.note_late_result(tx, &write.caller, &write.action, result).await?;
            }
            self.tickets.finish_write(tx, &ticket, outcome).await?;
        }
        self.tools.announce_write(tx, &write.action).await?;
        self.tools.ledger.save(tx, write).await
    }

    async fn ask_about(
        &self,
        tx: &mut Tx,
        write: &mut Write,
        question: WriteQuestion,
        demand: Demand,
    ) -> Result<TicketId> {
        // After a crash, the action may be gone from the config.
        let action = self.tools.catalogue().action(&write.action).cloned();
        let case = WriteCase {
            write_id: write.id.clone(),
            question,
            action: write.action.clone(),
            description: self.describe(&write.action).unwrap_or_default(),
            args: write.args.clone(),
            schema: action.map_or(json!({}), |action| action.signature.schema_for_staff(&write.caller.scope)),
            detail: demand.reason,
            code: write.reply.code(),
            least_tier: demand.tier,
            expires_at: write.due_at(),
        };
        let ticket = self.tickets.open_write(tx, &write.caller, case).await?;
        Ok(write.ticket_id.insert(ticket).clone())
    }

    /// Waits while the write is being sent, by this engine or another.
    async fn outcome_of(&self, mut write: Write) -> Result<ToolReply> {
        let started = Instant::now();
        while write.state == WriteState::Sending {
            if started.elapsed() > LONGEST_WAIT || self.base.scheduler.stopping().is_cancelled() {
                write.reply = ToolReply::noting(Status::Pending, "It is still running. Ask again for its outcome.");
                break;
            }
            tokio::time::sleep(LOOK_EVERY.max(started.elapsed() / 10)).await;
            write = self.tools.ledger.get(&self.base.store, &write.id).await?;
        }
        Ok(write.into_reply())
    }
}
