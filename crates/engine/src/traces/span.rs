//! A span while it is being written. Every request passes here, so nothing here waits or touches the disk.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use reach_core::reach::{Fault, Status};
use reach_core::traces::{Evidence, Origin, Outline, SpanKind, SpanRecord, evidence_of};
use reach_core::{Caller, SpanId, Timestamp};
use serde::Serialize;

use super::Traces;
use super::queue::Queue;
use crate::Error;
use crate::store::Tx;

pub struct Span {
    /// Taken when the span ends.
    record: Option<SpanRecord>,
    family: Arc<Family>,
}

/// A span and its descendants, which go to the writer together when the last of them ends.
struct Family {
    queue: Arc<Queue>,
    /// Whether the audit log has a copy in a file.
    is_mirrored: bool,
    born: Instant,
    born_us: i64,
    ended: Mutex<Vec<SpanRecord>>,
}

impl Traces {
    /// Starts the span of one request. Finishing it also writes the request's line in the audit log.
    pub(crate) fn request(&self, caller: &Caller, parent: Option<SpanId>, kind: SpanKind, name: &str) -> Span {
        let now_us = self.clock.now().millis() * 1000;
        self.found_family(caller, Origin::Read, Outline::new(SpanId::random(), parent, kind, name, now_us), now_us)
    }

    /// Starts a span in the caller's trace that is no request, such as a person's time on a ticket.
    /// Writing one again under the same `id` replaces it.
    pub fn span(&self, caller: &Caller, id: SpanId, kind: SpanKind, name: &str, start: Timestamp) -> Span {
        let span = Outline::new(id, None, kind, name, start.millis() * 1000);
        self.found_family(caller, Origin::Engine, span, self.clock.now().millis() * 1000)
    }

    fn found_family(&self, caller: &Caller, origin: Origin, span: Outline, born_us: i64) -> Span {
        let record = SpanRecord {
            trace_id: caller.trace_id.clone(),
            span,
            origin,
            agent: Some(caller.agent.clone()),
            session_id: caller.turn.as_ref().map(|turn| turn.session_id.clone()),
            user_id: caller.user_id.clone(),
            caller: Some(Box::new(caller.clone())),
            evidence: Evidence::with_capacity(7),
        };
        let (queue, is_mirrored) = (self.queue.clone(), self.workspace.config().observer.audit_log.is_some());
        let family = Family { queue, is_mirrored, born: Instant::now(), born_us, ended: Mutex::default() };
        Span { record: Some(record), family: Arc::new(family) }
    }
}

impl Span {
    pub fn id(&self) -> &SpanId {
        &self.record().span.span_id
    }

    /// Adds evidence for the inspector.
    pub fn set(&mut self, key: &'static str, value: &impl Serialize) {
        if let Some(record) = &mut self.record {
            record.evidence.insert(key.into(), evidence_of(value));
        }
    }

    pub fn child(&self, kind: SpanKind, name: &str) -> Span {
        let parent = self.record();
        let record = SpanRecord {
            trace_id: parent.trace_id.clone(),
            span: Outline::new(SpanId::random(), Some(self.id().clone()), kind, name, self.family.now_us()),
            origin: Origin::Engine,
            agent: None,
            session_id: None,
            user_id: parent.user_id.clone(),
            caller: None,
            evidence: Evidence::new(),
        };
        Span { record: Some(record), family: self.family.clone() }
    }

    /// Marks the span as a write, which has an audit line and is kept for longer. It does nothing to a child.
    pub fn mark_write(&mut self) {
        if let Some(record) = self.record.as_mut().filter(|record| record.caller.is_some()) {
            record.origin = Origin::Write;
        }
    }

    /// Waits only when the span writer is behind, or for a person's request, whose line is on disk before the reply.
    pub async fn finish(mut self, status: Status) {
        let is_by_staff = self.record().caller.as_ref().is_some_and(|caller| caller.staff.is_some());
        self.end(status);
        let awaited = (is_by_staff || self.family.queue.is_full()).then(|| self.family.queue.clone());
        drop(self);
        if let Some(queue) = awaited {
            queue.catch_up().await;
        }
    }

    pub async fn fail(mut self, error: &Error) {
        let code = if let Error::Refused { code, .. } = error { code } else { "internal" };
        self.set("error", &Fault::new(code, error.to_string()));
        self.finish(Status::Error).await;
    }

    /// Finishes the span if and when `tx` commits.
    pub fn finish_with(mut self, tx: &mut Tx, status: Status) {
        let (record, family) = (self.record.take(), self.family.clone());
        tx.after_commit(move || Span { record, family }.end(status));
    }

    fn record(&self) -> &SpanRecord {
        self.record.as_ref().expect("a span has its record until it ends")
    }

    fn end(&mut self, status: Status) {
        let Some(mut record) = self.record.take() else { return };
        (record.span.status, record.span.end_us) = (status, self.family.now_us());
        let mut ended = self.family.ended.lock();
        let place = if record.caller.is_some() { 0 } else { ended.len() };
        ended.insert(place, record);
    }
}

/// A request whose caller hung up may still have reached its service, so it is audited all the same.
impl Drop for Span {
    fn drop(&mut self) {
        if self.record.as_ref().is_some_and(|record| record.origin.is_request()) {
            self.set("error", &Fault::new("abandoned", "the caller hung up before the reply"));
            self.end(Status::Error);
        }
    }
}

impl Family {
    fn now_us(&self) -> i64 {
        self.born_us + self.born.elapsed().as_micros() as i64
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let spans = std::mem::take(self.ended.get_mut());
        if !spans.is_empty() {
            self.queue.push_spans(spans, self.is_mirrored);
        }
    }
}
