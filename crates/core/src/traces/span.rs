//! One step of a trace.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::label;
use crate::json::{parsed, render};
use crate::status::Status;
use crate::{AgentName, Caller, SpanId, Timestamp, TraceId, Username};

/// A whole span: one line of a block, an archive or an exported trace.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpanRecord {
    pub trace_id: TraceId,
    pub span: Outline,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentName>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_id: Option<String>,
    /// Absent on a request's steps, and on spans from outside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<Box<Caller>>,
    pub evidence: Evidence,
}

/// What a tree needs to know of a span. Times are microseconds since the epoch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = SpanOutline)]
pub struct Outline {
    pub span_id: SpanId,
    pub parent_id: Option<SpanId>,
    pub name: String,
    pub kind: SpanKind,
    pub status: Status,
    pub start_us: i64,
    pub end_us: i64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
    /// The member of staff who made the request, or who dealt with the ticket.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub person: Option<Username>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SpanKind {
    Route,
    Tool,
    Knowledge,
    /// A read or a write of a task's memory, or the fitting of a model's context.
    Memory,
    /// The answer gate, or a hand-over.
    Answer,
    Model,
    Person,
    /// A lock, a hand-off or a pipeline.
    Collab,
    /// A stage of its parent, such as one attempt at a call.
    Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SpanOrigin)]
pub enum Origin {
    /// A request that changes nothing. It is a line of the audit log too.
    Read,
    /// A request that may change something. It is a line of the audit log too.
    Write,
    /// Any other span of the engine's own.
    Engine,
    /// Sent over OTLP or imported, so the engine does not vouch for it.
    Outside,
}

/// Values stay as JSON text, which keeps every digit and costs one copy to store.
pub type Evidence = IndexMap<Cow<'static, str>, Box<RawValue>>;

/// A value that JSON cannot spell becomes the reason why.
pub fn evidence_of(value: &(impl Serialize + ?Sized)) -> Box<RawValue> {
    render(value).unwrap_or_else(|error| evidence_of(error.to_string().as_str()))
}

impl Origin {
    pub fn is_request(self) -> bool {
        matches!(self, Self::Read | Self::Write)
    }
}

impl Outline {
    /// A span that went well and took no time.
    pub fn new(span_id: SpanId, parent_id: Option<SpanId>, kind: SpanKind, name: &str, start_us: i64) -> Self {
        let (name, status, marks) = (label(name), Status::Ok, Vec::new());
        Self { span_id, parent_id, name, kind, status, start_us, end_us: start_us, marks, person: None }
    }

    pub fn start(&self) -> Timestamp {
        Timestamp::from_millis(self.start_us / 1000)
    }

    pub fn end(&self) -> Timestamp {
        Timestamp::from_millis(self.end_us / 1000)
    }

    pub fn duration_us(&self) -> i64 {
        self.end_us.saturating_sub(self.start_us).max(0)
    }
}

impl SpanRecord {
    pub fn value(&self, key: &str) -> Option<Value> {
        self.evidence.get(key).map(|json| parsed(json)).filter(|value| !value.is_null())
    }

    pub fn text(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.evidence.get(key)?.get()).ok()
    }

    pub fn fields(&self) -> Map<String, Value> {
        self.evidence.iter().map(|(key, json)| (key.to_string(), parsed(json))).collect()
    }

    /// Roughly the memory that it holds.
    pub fn size(&self) -> usize {
        let reason = self.caller.as_ref().and_then(|caller| caller.reason.as_ref()).map_or(0, String::len);
        512 + reason + self.evidence.iter().map(|(key, json)| key.len() + json.get().len()).sum::<usize>()
    }

    /// Whether its name or evidence holds `lowercase_text`.
    pub fn mentions(&self, lowercase_text: &str) -> bool {
        let quoted = evidence_of(lowercase_text);
        let escaped = &quoted.get()[1..quoted.get().len() - 1];
        let reason = self.caller.as_ref().and_then(|caller| caller.reason.as_ref());
        [&self.span.name].into_iter().chain(reason).any(|text| text.to_lowercase().contains(lowercase_text))
            || self.evidence.values().any(|json| json.get().to_lowercase().contains(escaped))
    }

    /// Leaves what was done, by whom and when, and nothing of the customer.
    pub fn erase(&mut self) {
        (self.session_id, self.user_id) = (None, None);
        self.evidence = Evidence::from([("erased".into(), evidence_of(&true))]);
        if let Some(caller) = &mut self.caller {
            caller.erase();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = SpanMark)]
pub enum Mark {
    Write,
    /// An argument that the model sent was changed or dropped.
    Repaired,
    Cached,
    /// It gave the outcome of an earlier write.
    Repeated,
    DryRun,
}
