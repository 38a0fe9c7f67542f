//! Sends one call: in its turn, within its deadline, and again when that is safe.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use parking_lot::Mutex;
use reach_core::reach::Status;
use reach_core::tools::ActionKind;
use reach_core::traces::SpanKind;
use reach_core::{Caller, WriteId};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::transport::{Call, Cause, Failure};
use super::{Admitted, Tools};
use crate::traces::Span;

/// Jitter adds up to as much again.
const FIRST_PAUSE: Duration = Duration::from_millis(100);

impl Tools {
    /// Gives the service's answer, with no secret in it.
    pub(super) async fn attempt(
        &self,
        caller: &Caller,
        call: &Admitted,
        write: Option<&WriteId>,
        span: &mut Span,
    ) -> Result<Value, Failure> {
        let (action, connector) = (&call.action, &call.action.connector);
        connector.breaker.admit(&self.base.clock).map_err(|trial| {
            let seconds = trial.since(self.base.clock.now()).as_millis().div_ceil(1000);
            let message = format!("{} keeps failing, so nothing was sent; try again in {seconds} s", connector.name);
            Failure::new(Cause::NotTaken, "circuit_open", message)
        })?;
        let started = Instant::now();
        let (id, blocked) = (span.id().clone(), Mutex::default());
        let request = Call {
            action: &action.config,
            args: &call.args,
            write,
            timeout: action.patience.timeout,
            fence: call.fence,
            replay: (action.kind == ActionKind::Compute).then(|| (&id, self.base.clock.now())),
            blocked: &blocked,
        };
        let outcome = persist(call, request, started + action.patience.deadline, span).await;
        let blocked = blocked.into_inner();
        if !blocked.is_empty() {
            span.set("blocked", &blocked);
        }
        action.statistics.record(started.elapsed(), outcome.is_ok());
        match outcome.as_ref().map_err(|failure| failure.cause) {
            Err(Cause::Unreachable | Cause::Uncertain) => connector.breaker.failed(self.base.clock.now()),
            Err(Cause::Throttled | Cause::NotTaken) => {}
            Ok(_) | Err(Cause::Refused | Cause::Unreadable) => connector.breaker.succeeded(),
        }
        outcome.map_err(|failure| failure.quoting(|said| call.complaint(caller, said)))
    }
}

async fn persist(call: &Admitted, request: Call<'_>, deadline: Instant, span: &Span) -> Result<Value, Failure> {
    let mut pauses = None;
    loop {
        let mut step = span.child(SpanKind::Step, "attempt");
        let failure = match once(call, request, deadline).await {
            Ok(raw) => {
                step.finish(Status::Ok).await;
                return Ok(raw);
            }
            Err(failure) => failure,
        };
        step.set("error", &failure.fault);
        if let Some(said) = &failure.said {
            step.set("raw_result", said);
        }
        step.finish(Status::Error).await;
        let may_retry = match failure.cause {
            Cause::Unreachable | Cause::Throttled => true,
            Cause::Uncertain => request.write.is_none(),
            Cause::NotTaken | Cause::Refused | Cause::Unreadable => false,
        };
        let pauses = pauses.get_or_insert_with(|| {
            let backoff = ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_jitter();
            backoff.with_max_times(call.action.patience.retries.into()).build()
        });
        match pauses.next().map(|pause| pause.max(failure.retry_after.unwrap_or_default())) {
            Some(pause) if may_retry && pause < deadline.saturating_duration_since(Instant::now()) => {
                sleep(pause).await
            }
            _ => return Err(failure),
        }
    }
}

async fn once(call: &Admitted, request: Call<'_>, deadline: Instant) -> Result<Value, Failure> {
    let (connector, Call { write, timeout, .. }) = (&call.action.connector, request);
    let (name, transport) = (&connector.name, &connector.transport);
    let busy = |what| Failure::new(Cause::NotTaken, "busy", format!("{name} is at its limit, so {what}; try later"));
    let queued_at = Instant::now();
    let _slot = timeout_at(deadline, connector.turn()).await.map_err(|_| busy("nothing was sent"))?;
    let waited = queued_at.elapsed();
    let mut limit = deadline.min(Instant::now() + timeout);
    if write.is_some() {
        let unready =
            |_| Failure::new(Cause::Unreachable, "timeout", format!("{name} was not ready, so nothing was sent"));
        timeout_at(limit, transport.prepare()).await.map_err(unready)??;
        // Cutting a write short would only turn a known outcome into an unknown one.
        limit = Instant::now() + timeout;
    }
    // A read that spent most of its time in our own queue says nothing about the service, so the breaker ignores it.
    let was_starved = write.is_none() && limit == deadline && waited > limit.saturating_duration_since(Instant::now());
    let late = |_| {
        let timeout = Failure::new(Cause::Uncertain, "timeout", format!("{name} did not answer in time"));
        if was_starved { busy("the time ran out") } else { timeout }
    };
    timeout_at(limit, transport.call(request)).await.map_err(late)?
}
