//! Lists of tickets, one ticket, its files, and who is looking at it.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::StatusCode;
use http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use reach_core::tickets::{AttachmentId, TicketCounts, TicketRow, TicketView};
use reach_core::{Listing, TicketId, Username};
use reach_engine::Error;
use reach_engine::accounts::Principal;
use reach_engine::tickets::TicketFilter;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::api::extract::{Anyone, App, At, Body, Path, Person, Query};
use crate::api::{ApiError, ApiResult, Routes};

const LONGEST_WAIT: u64 = 300;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tickets))
        .routes(routes!(count_tickets))
        .routes(routes!(list_alike_tickets))
        .routes(routes!(get_ticket))
        .routes(routes!(reveal_ticket))
        .routes(routes!(get_attachment))
        .routes(routes!(view_ticket, leave_ticket))
}

/// Unresolved tickets by deadline, and then resolved ones from the latest back.
#[utoipa::path(
    get, path = "/v1/tickets", tag = "tickets", params(TicketFilter), responses((status = 200, body = Listing<TicketRow>))
)]
async fn list_tickets(
    State(engine): App,
    Person(staff): Person,
    Query(filter): Query<TicketFilter>,
) -> ApiResult<Listing<TicketRow>> {
    Ok(Json(engine.tickets.list(&staff, filter).await?))
}

/// The numbers for the queue's tabs and the wall.
#[utoipa::path(get, path = "/v1/tickets/counts", tag = "tickets", responses((status = 200, body = TicketCounts)))]
async fn count_tickets(State(engine): App, Person(staff): Person) -> ApiResult<TicketCounts> {
    Ok(Json(engine.tickets.counts(&staff).await?))
}

/// The queue's other open conversations that ask the same, and that the caller may resolve.
#[utoipa::path(
    get, path = "/v1/tickets/{id}/alike", tag = "tickets", params(("id" = String, Path)),
    responses((status = 200, body = Listing<TicketRow>))
)]
async fn list_alike_tickets(
    State(engine): App,
    Person(staff): Person,
    Path(id): Path<TicketId>,
) -> ApiResult<Listing<TicketRow>> {
    Ok(Json(engine.tickets_alike(&staff, &id).await?.into()))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Poll {
    /// Seconds to wait for an outcome, 300 at most.
    wait: Option<u64>,
    /// Leaves the outcomes untaken, for an application that acknowledges each one itself.
    peek: Option<bool>,
}

/// One ticket. Its agent sees no internal note, and by reading it takes its outcomes.
#[utoipa::path(
    get, path = "/v1/tickets/{id}", tag = "tickets", params(("id" = String, Path), Poll),
    responses((status = 200, body = TicketView))
)]
async fn get_ticket(
    State(engine): App,
    Anyone(reader): Anyone,
    venue: At,
    Path(id): Path<TicketId>,
    Query(poll): Query<Poll>,
) -> ApiResult<TicketView> {
    if let Some(seconds) = poll.wait {
        if seconds > LONGEST_WAIT {
            return Err(Error::invalid(format!("wait: at most {LONGEST_WAIT} seconds")).into());
        }
        tokio::select! {
            waited = engine.tickets.wait(&reader, &id) => waited?,
            () = tokio::time::sleep(Duration::from_secs(seconds)) => {}
            () = venue.closing.cancelled() => {}
        }
    }
    let view = engine.ticket(&reader, &id).await?;
    if let Principal::Agent(agent) = &reader
        && poll.peek != Some(true)
    {
        engine.tickets.take_outcomes(agent, &view).await?;
    }
    Ok(Json(view))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RevealTicket {
    reason: Option<String>,
}

/// The ticket with its personal details unmasked. The audit log records who asked.
#[utoipa::path(
    post, path = "/v1/tickets/{id}/reveal", tag = "tickets", params(("id" = String, Path)), request_body = RevealTicket,
    responses((status = 200, body = TicketView))
)]
async fn reveal_ticket(
    State(engine): App,
    Person(staff): Person,
    Path(id): Path<TicketId>,
    Body(body): Body<RevealTicket>,
) -> ApiResult<TicketView> {
    Ok(Json(engine.reveal_ticket(&staff, &id, body.reason).await?))
}

/// A file's bytes. Only a plain picture keeps its type; anything else is a download.
#[utoipa::path(
    get, path = "/v1/tickets/{id}/attachments/{attachment}", tag = "tickets",
    params(("id" = String, Path), ("attachment" = String, Path)),
    responses((status = 200, content_type = "application/octet-stream", body = String))
)]
async fn get_attachment(
    State(engine): App,
    Anyone(reader): Anyone,
    Path((id, attachment)): Path<(TicketId, AttachmentId)>,
) -> Result<impl IntoResponse, ApiError> {
    let (file, bytes) = engine.tickets.attachment(&reader, &id, &attachment).await?;
    let (content_type, disposition) =
        if file.inline { (file.content_type, "inline") } else { ("application/octet-stream".to_owned(), "attachment") };
    let guards = [
        (CONTENT_DISPOSITION, disposition),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
        (CACHE_CONTROL, "no-store"),
    ];
    Ok(([(CONTENT_TYPE, content_type)], guards, bytes))
}

#[derive(Serialize, ToSchema)]
struct TicketViewers {
    /// Who else is looking at it.
    viewers: Vec<Username>,
}

/// Says that the caller has the ticket on screen. It holds for 45 seconds.
#[utoipa::path(
    put, path = "/v1/tickets/{id}/viewer", tag = "tickets", params(("id" = String, Path)),
    responses((status = 200, body = TicketViewers))
)]
async fn view_ticket(State(engine): App, Person(staff): Person, Path(id): Path<TicketId>) -> ApiResult<TicketViewers> {
    Ok(Json(TicketViewers { viewers: engine.tickets.look_at(&staff, &id).await? }))
}

/// Says that the caller has left the ticket.
#[utoipa::path(
    delete, path = "/v1/tickets/{id}/viewer", tag = "tickets", params(("id" = String, Path)), responses((status = 204))
)]
async fn leave_ticket(
    State(engine): App,
    Person(staff): Person,
    Path(id): Path<TicketId>,
) -> Result<StatusCode, ApiError> {
    engine.tickets.look_away(&staff, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
