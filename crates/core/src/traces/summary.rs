//! A trace's row in the list, added up from the parts in which it arrived.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Origin, SpanKind, SpanRecord, label};
use crate::status::Status;
use crate::{AgentName, SpanId, Timestamp, TraceId};

/// Whichever of these comes first among a trace's statuses stands for the whole.
const GRAVEST_FIRST: [Status; 7] = [
    Status::Unknown,
    Status::Error,
    Status::Denied,
    Status::Locked,
    Status::Pending,
    Status::NeedsInput,
    Status::Revise,
];

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TraceSummary {
    pub trace_id: TraceId,
    /// The name of its first span.
    pub name: String,
    /// The customer's words, or else what was looked up.
    pub headline: Option<String>,
    pub status: Status,
    pub agent: Option<AgentName>,
    pub session_id: Option<String>,
    pub start: Timestamp,
    pub duration_us: i64,
    pub span_count: usize,
    /// Whether a person took part.
    pub escalated: bool,
}

/// Stored with every request, hence the short names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SegmentSummary {
    #[serde(rename = "i")]
    lead: SpanId,
    #[serde(rename = "n")]
    pub name: String,
    #[serde(rename = "k")]
    pub kind: SpanKind,
    #[serde(rename = "h", default, skip_serializing_if = "Option::is_none")]
    headline: Option<String>,
    #[serde(rename = "s")]
    pub status: Status,
    #[serde(rename = "b")]
    pub start_us: i64,
    #[serde(rename = "d")]
    duration_us: i64,
    #[serde(rename = "c")]
    pub span_count: usize,
}

impl SegmentSummary {
    /// `lead` is the first of `spans`. A request's own status counts, and not that of an attempt which it outlived.
    pub fn new(lead: &SpanRecord, spans: &[SpanRecord]) -> Self {
        let outlines = || spans.iter().map(|record| &record.span);
        let start_us = outlines().map(|span| span.start_us).min().unwrap_or_default();
        let end_us = outlines().map(|span| span.end_us).max().unwrap_or_default();
        let is_own = lead.origin != Origin::Outside;
        Self {
            lead: lead.span.span_id.clone(),
            name: lead.span.name.clone(),
            kind: lead.span.kind,
            headline: ["user_query", "query", "text"].iter().find_map(|key| lead.text(key)).map(|text| label(&text)),
            status: if is_own { lead.span.status } else { gravest(outlines().map(|span| span.status)) },
            start_us,
            duration_us: end_us.saturating_sub(start_us).max(0),
            span_count: spans.len(),
        }
    }
}

impl TraceSummary {
    /// Takes the parts in order of arrival. One that was sent or written again counts once.
    pub fn new(trace_id: TraceId, parts: Vec<(SegmentSummary, Option<AgentName>, Option<String>)>) -> Option<Self> {
        let agent = parts.iter().find_map(|(_, agent, _)| agent.clone());
        let session_id = parts.iter().find_map(|(_, _, session_id)| session_id.clone());
        let parts: IndexMap<_, _> = parts.into_iter().map(|(part, ..)| (part.lead.clone(), part)).collect();
        let first = parts.values().min_by_key(|part| part.start_us)?;
        let end_us = parts.values().map(|part| part.start_us.saturating_add(part.duration_us)).max()?;
        let escalated = parts.values().any(|part| part.kind == SpanKind::Person);
        // Once a person has a request, their span says whether it still waits.
        let is_taken_over =
            |part: &SegmentSummary| escalated && part.status == Status::Pending && part.kind != SpanKind::Person;
        let with_words = parts.values().filter(|part| part.headline.is_some());
        Some(Self {
            trace_id,
            name: first.name.clone(),
            headline: with_words
                .min_by_key(|part| part.kind != SpanKind::Answer)
                .and_then(|part| part.headline.clone()),
            status: gravest(parts.values().filter(|part| !is_taken_over(part)).map(|part| part.status)),
            agent,
            session_id,
            start: Timestamp::from_millis(first.start_us / 1000),
            duration_us: end_us.saturating_sub(first.start_us),
            span_count: parts.values().map(|part| part.span_count).sum(),
            escalated,
        })
    }
}

fn gravest(statuses: impl Iterator<Item = Status>) -> Status {
    let rank = |status: &Status| GRAVEST_FIRST.iter().position(|grave| grave == status).unwrap_or(GRAVEST_FIRST.len());
    statuses.min_by_key(rank).unwrap_or(Status::Ok)
}
