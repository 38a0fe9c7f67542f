//! Send queues: a message is reviewed, waits for its action's next slot, is reviewed again, and goes as a write.

use std::sync::Arc;

use reach_core::json::Rendered;
use reach_core::json::texts_in;
use reach_core::reach::{Fault, Status};
use reach_core::review::objection;
use reach_core::tools::ToolReply;
use reach_core::traces::SpanKind;
use reach_core::{Caller, Language, Limit, Listing, Period, Permission, Staff, Timestamp};
use serde_json::{Value, json};

use super::record_outcome;
use crate::accounts::require;
use crate::config::memory::SendQueue;
use crate::events::Topic;
use crate::scheduler::Alarm;
use crate::tools::sends::{self, Queued};
use crate::tools::{Admitted, SendState, SendStatus};
use crate::traces::Span;
use crate::{Engine, Result};

/// The waits after each attempt that left no outcome, whether the service was down or this engine crashed.
const RETRY_AFTER: [Period; 4] = [Period::minutes(1), Period::minutes(5), Period::minutes(30), Period::hours(2)];
const BROKE_A_RULE: &str = "review";

impl Engine {
    pub(super) async fn enqueue(
        &self,
        caller: &Caller,
        queue: &SendQueue,
        call: Admitted,
        span: &mut Span,
    ) -> Result<ToolReply> {
        span.mark_write();
        if let Some(refusal) = self.review_call(caller, &call, span).await? {
            return Ok(refusal);
        }
        let (action, now) = (&call.action.name, self.base.clock.now());
        let mut tx = self.base.store.begin().await?;
        let Some((status, repeated)) = sends::enter(&mut tx, caller.clone(), queue, &call, now).await? else {
            let message =
                format!("{} messages already wait, so this one was not queued; send it later", queue.max_waiting);
            return tx.commit().await.map(|()| ToolReply::faulted(Status::Error, Fault::new("queue_full", message)));
        };
        self.base.events.publish(&mut tx, Topic::Send, action, Value::Null).await?;
        tx.commit().await?;
        let note = "It passed review and is sent in its turn. The same call again tells how it has fared.";
        Ok(ToolReply {
            args: Some(call.args),
            result: Some(Rendered::of(&json!({ "state": status.state }))),
            ticket_id: status.ticket_id,
            repeated,
            ..ToolReply::noting(Status::Ok, note)
        })
    }

    pub async fn sends(&self, staff: &Staff, cursor: Option<&str>, limit: Limit) -> Result<Listing<SendStatus>> {
        require(staff, Permission::ReadTickets)?;
        sends::list(&self.base.store, cursor, limit).await
    }

    pub(super) fn work_send_queues(self: &Arc<Self>) {
        let engine = self.clone();
        self.base.scheduler.repeat("send queues", Alarm::default(), move || engine.clone().send_what_is_due());
    }

    async fn send_what_is_due(self: Arc<Self>) -> Result<Option<Timestamp>> {
        let mut times = Vec::new();
        for (action, due, last_taken) in sends::waiting(&self.base.store).await? {
            // A queue that has left the config holds nothing back.
            let every = self.base.config().send_queue(&action).map_or_default(|queue| queue.every);
            let due = last_taken.map_or(due, |taken| due.max(taken + every));
            if due <= self.base.clock.now() {
                self.send_next(&action, every).await?;
            }
            times.push(due);
        }
        Ok(times.into_iter().min())
    }

    async fn send_next(self: &Arc<Self>, action: &str, every: Period) -> Result<()> {
        let mut tx = self.base.store.begin().await?;
        let now = self.base.clock.now();
        let Some(mut queued) = sends::take(&mut tx, action, every, now).await? else { return Ok(()) };
        let wait = RETRY_AFTER.get(queued.status.attempts as usize);
        let retry_at = now + *wait.unwrap_or(&RETRY_AFTER[0]);
        queued.status.attempts += 1;
        sends::save(&mut tx, &queued, Some(retry_at)).await?;
        tx.commit().await?;

        let reply = self.deliver(&queued).await?;
        let status = &mut queued.status;
        (status.ticket_id, status.problem) = (reply.ticket_id, reply.error.map(|fault| fault.code));
        status.state = match reply.status {
            Status::Ok => SendState::Sent,
            _ if status.ticket_id.is_some() => SendState::WithPerson,
            _ if status.problem.as_deref() == Some(BROKE_A_RULE) => SendState::Blocked,
            // The ledger sends again only what never arrived. A refusal comes back as a repeat.
            Status::Error | Status::Pending | Status::Locked if wait.is_some() && !reply.repeated => SendState::Queued,
            _ => SendState::Failed,
        };
        let due_at = (status.state == SendState::Queued).then_some(retry_at);
        let mut tx = self.base.store.begin().await?;
        sends::save(&mut tx, &queued, due_at).await?;
        self.base.events.publish(&mut tx, Topic::Send, action, Value::Null).await?;
        tx.commit().await
    }

    /// Grants, rules and the customer's wishes may all have changed while it waited.
    async fn deliver(self: &Arc<Self>, Queued { status, caller, args }: &Queued) -> Result<ToolReply> {
        let mut span = self.base.traces.request(caller, None, SpanKind::Tool, &status.action);
        span.set("queued_at", &status.queued_at);
        let reply = match self.tools.admit(caller, &status.action, args.clone(), &mut span) {
            Err(refusal) => *refusal,
            Ok(call) => match self.review_call(caller, &call, &mut span).await? {
                Some(refusal) => refusal,
                None => self.write(caller, call, &mut span).await?,
            },
        };
        record_outcome(&mut span, &reply);
        span.finish(reply.status).await;
        Ok(reply)
    }

    async fn review_call(&self, caller: &Caller, call: &Admitted, span: &mut Span) -> Result<Option<ToolReply>> {
        let text = texts_in(&call.args).join(" | ");
        let breaches = self.review(caller, &text).await?;
        Ok((!breaches.is_empty()).then(|| {
            span.set("breaches", &breaches);
            ToolReply::faulted(Status::Denied, Fault::new(BROKE_A_RULE, objection(&breaches, Language::of(&text))))
        }))
    }
}
