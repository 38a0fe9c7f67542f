//! The demo shop's chat. Any other workspace answers 404 here.

use axum::Json;
use reach_core::{Listing, Permission};
use reach_demo::{Conversation, ConversationId, Storefront};
use reach_engine::Error;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{At, Body, Person};
use super::{ApiResult, Routes};

const LONGEST_MESSAGE: usize = 1000;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_demo_conversations)).routes(routes!(send_demo_message))
}

fn storefront(venue: &At) -> Result<Storefront, Error> {
    venue
        .shop
        .as_ref()
        .and_then(|shop| shop.0.get().cloned())
        .ok_or_else(|| Error::not_found("demo shop in this workspace"))
}

/// The customers' conversations, newest first.
#[utoipa::path(
    get, path = "/v1/demo/conversations", tag = "demo", responses((status = 200, body = Listing<Conversation>))
)]
async fn list_demo_conversations(venue: At, person: Person) -> ApiResult<Listing<Conversation>> {
    person.with(Permission::ReadTickets)?;
    Ok(Json(storefront(&venue)?.conversations().into()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DemoMessage {
    /// Without it, a new customer speaks.
    conversation_id: Option<ConversationId>,
    text: String,
}

/// Speaks as a customer, and waits for the scripted agent's turn.
#[utoipa::path(
    post, path = "/v1/demo/messages", tag = "demo", request_body = DemoMessage,
    responses((status = 200, body = Conversation))
)]
async fn send_demo_message(venue: At, person: Person, Body(message): Body<DemoMessage>) -> ApiResult<Conversation> {
    person.with(Permission::WorkTickets)?;
    let storefront = storefront(&venue)?;
    if !(1..=LONGEST_MESSAGE).contains(&message.text.trim().chars().count()) {
        return Err(Error::invalid(format!("text: 1 to {LONGEST_MESSAGE} characters")).into());
    }
    // A task of its own, so that the turn ends even if the caller hangs up.
    let turn = tokio::spawn(async move { storefront.type_in(message.conversation_id, message.text.trim()).await });
    Ok(Json(turn.await.map_err(Error::from)?.ok_or_else(|| Error::not_found("such conversation"))?))
}
