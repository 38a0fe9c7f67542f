//! `collab` requests, and the work that carries hand-offs and pipelines on.

mod boards;
mod handoffs;
mod played;
mod runs;
mod steps;
mod stopping;

use std::sync::Arc;

use reach_core::collab::{CollabReply, CollabRequest, LockRequest, UnlockRequest, WaitRequest};
use reach_core::{Caller, Period};
use serde::Serialize;
use serde_json::json;

use crate::traces::Span;
use crate::{Engine, Error, Result};

const LOCKED_FOR: Period = Period::seconds(30);
const LONGEST_LEASE: Period = Period::hours(24);
const LARGEST_PAYLOAD: usize = 256 * 1024;

impl Engine {
    pub(crate) fn start_collab(self: &Arc<Self>) {
        self.collab.start();
        self.watch_handoffs();
        self.play_agents();
        self.drive_runs();
    }

    pub(super) async fn collaborate(
        &self,
        caller: &Caller,
        request: CollabRequest,
        span: &mut Span,
    ) -> Result<CollabReply> {
        if !matches!(request, CollabRequest::Wait(_)) {
            span.mark_write();
        }
        let reply = match request {
            CollabRequest::Lock(LockRequest { resource, ttl }) => {
                span.set("resource", &resource);
                let (resource, ttl) = (name("resource", resource)?, lease("ttl", ttl.unwrap_or(LOCKED_FOR))?);
                self.collab.lock(caller, &resource, ttl).await?
            }
            CollabRequest::Unlock(UnlockRequest { resource }) => {
                span.set("resource", &resource);
                self.collab.unlock(caller, &name("resource", resource)?).await?
            }
            CollabRequest::Handoff(request) => {
                span.set("args", &json!({ "to": request.to, "capability": request.capability }));
                self.hand_off(caller, request).await?
            }
            CollabRequest::Take(request) => self.take_handoff(caller, request.seconds).await?,
            CollabRequest::Ack(request) => self.acknowledge_handoff(caller, request).await?,
            CollabRequest::Reply(request) => self.reply_to_handoff(caller, request).await?,
            CollabRequest::Decline(request) => self.decline_handoff(caller, request).await?,
            CollabRequest::Start(request) => self.start_run(caller, request).await?,
            CollabRequest::Resume(request) => self.resume_own_run(caller, &request.run_id).await?,
            CollabRequest::Cancel(request) => self.cancel_own_run(caller, &request.run_id).await?,
            CollabRequest::Wait(WaitRequest { handoff_id, run_id, seconds }) => match (handoff_id, run_id) {
                (Some(id), None) => self.await_handoff(caller, &id, seconds).await?,
                (None, Some(id)) => self.await_run(caller, &id, seconds).await?,
                _ => return Err(Error::invalid("give either `handoff_id` or `run_id`")),
            },
        };
        span.set("result", &reply);
        if let Some(fault) = &reply.error {
            span.set("error", fault);
        }
        Ok(reply)
    }
}

fn name(field: &str, text: String) -> Result<String> {
    super::identity::identifier(field, Some(text))?
        .ok_or_else(|| Error::invalid(format!("{field}: it cannot be empty")))
}

fn lease(field: &str, period: Period) -> Result<Period> {
    if period == Period::ZERO || period > LONGEST_LEASE {
        return Err(Error::invalid(format!("{field}: longer than 0s, and at most 24h")));
    }
    Ok(period)
}

fn check_size(field: &str, payload: &impl Serialize) -> Result<()> {
    if serde_json::to_vec(payload).is_ok_and(|bytes| bytes.len() <= LARGEST_PAYLOAD) {
        return Ok(());
    }
    Err(Error::too_large(format!("{field}: at most {} KB of JSON", LARGEST_PAYLOAD / 1024)))
}

/// One agent serves many customers, and a model may have chosen the id that it asks about.
fn is_owner(caller: &Caller, maker: &Caller) -> bool {
    caller.agent == maker.agent && caller.scope.key() == maker.scope.key() && !caller.is_for_another_user_than(maker)
}
