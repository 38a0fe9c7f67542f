//! What the trace inspector reads.

use axum::Json;
use axum::extract::State;
use reach_core::personal::mask;
use reach_core::reach::Reply;
use reach_core::traces::{SessionView, TraceSummary, TreeSpan};
use reach_core::{Listing, Permission, SpanId};
use reach_engine::traces::{Filter, SpanDetail};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::trace_id;
use crate::api::extract::{App, Path, Person, Query};
use crate::api::{ApiResult, Routes};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_traces))
        .routes(routes!(get_trace))
        .routes(routes!(search_trace))
        .routes(routes!(get_trace_session))
        .routes(routes!(get_span))
        .routes(routes!(replay_span))
}

#[derive(Serialize, ToSchema)]
struct TraceTree {
    /// Each span is followed by its descendants.
    spans: Vec<TreeSpan>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SpanSearch {
    text: String,
}

#[derive(Serialize, ToSchema)]
struct FoundSpans {
    span_ids: Vec<SpanId>,
}

/// Lists traces, the one most recently added to first.
#[utoipa::path(get, path = "/v1/traces", tag = "traces", params(Filter), responses((status = 200, body = Listing<TraceSummary>)))]
async fn list_traces(
    State(engine): App,
    person: Person,
    Query(filter): Query<Filter>,
) -> ApiResult<Listing<TraceSummary>> {
    let staff = person.with(Permission::Inspect)?;
    let mut traces = engine.base.traces.list(&filter).await?;
    if !staff.may(Permission::WorkTickets) {
        traces.items.iter_mut().flat_map(|trace| &mut trace.headline).for_each(|words| *words = mask(words));
    }
    Ok(Json(traces))
}

/// Gives every span of a trace, without its evidence.
#[utoipa::path(
    get, path = "/v1/traces/{id}", tag = "traces", params(("id" = String, Path)),
    responses((status = 200, body = TraceTree))
)]
async fn get_trace(State(engine): App, person: Person, Path(id): Path<String>) -> ApiResult<TraceTree> {
    person.with(Permission::Inspect)?;
    Ok(Json(TraceTree { spans: engine.base.traces.tree(&trace_id(&id)?).await? }))
}

/// Finds the spans of a trace whose name or evidence holds a text.
#[utoipa::path(
    get, path = "/v1/traces/{id}/search", tag = "traces", params(("id" = String, Path), SpanSearch),
    responses((status = 200, body = FoundSpans))
)]
async fn search_trace(
    State(engine): App,
    person: Person,
    Path(id): Path<String>,
    Query(search): Query<SpanSearch>,
) -> ApiResult<FoundSpans> {
    person.with(Permission::Inspect)?;
    Ok(Json(FoundSpans { span_ids: engine.base.traces.search(&trace_id(&id)?, &search.text).await? }))
}

/// Gives the session that a trace belongs to, with all of its turns.
#[utoipa::path(
    get, path = "/v1/traces/{id}/session", tag = "traces", params(("id" = String, Path)),
    responses((status = 200, body = SessionView))
)]
async fn get_trace_session(State(engine): App, person: Person, Path(id): Path<String>) -> ApiResult<SessionView> {
    let (staff, id) = (person.with(Permission::Inspect)?, trace_id(&id)?);
    let session = engine.session_of(&id).await?;
    engine.base.traces.audit_reading(&staff, &id).await?;
    Ok(Json(session))
}

/// Gives one span with a preview of its evidence.
#[utoipa::path(
    get, path = "/v1/traces/{id}/spans/{span_id}", tag = "traces",
    params(("id" = String, Path), ("span_id" = String, Path)), responses((status = 200, body = SpanDetail))
)]
async fn get_span(
    State(engine): App,
    person: Person,
    Path((id, span)): Path<(String, SpanId)>,
) -> ApiResult<SpanDetail> {
    let (staff, id) = (person.with(Permission::Inspect)?, trace_id(&id)?);
    let detail = engine.base.traces.detail(&id, &span).await?;
    engine.base.traces.audit_reading(&staff, &id).await?;
    Ok(Json(detail))
}

/// Runs a tool call again as a dry run, or a knowledge search again, under today's config.
#[utoipa::path(
    post, path = "/v1/traces/{id}/spans/{span_id}/replay", tag = "traces",
    params(("id" = String, Path), ("span_id" = String, Path)), responses((status = 200, body = Reply))
)]
async fn replay_span(State(engine): App, person: Person, Path((id, span)): Path<(String, SpanId)>) -> ApiResult<Reply> {
    let staff = person.with(Permission::Inspect)?;
    Ok(Json(engine.replay(staff.username, &trace_id(&id)?, &span).await?))
}
