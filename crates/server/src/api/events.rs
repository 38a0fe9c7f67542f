//! The event log as server-sent events.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::Sse;
use axum::response::sse::Event as Message;
use futures::{Stream, StreamExt, stream};
use http::HeaderMap;
use reach_core::Timestamp;
use reach_engine::Engine;
use reach_engine::accounts::Principal;
use reach_engine::events::{Event, Follower};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{App, At, Credential, Query};
use super::{ApiError, Routes};

const HEARTBEAT: Duration = Duration::from_secs(5);

pub fn routes() -> Routes {
    Routes::new().routes(routes!(follow_events))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Resume {
    /// The id of the last message seen. `Last-Event-ID` wins over it. With neither, the stream starts from now.
    after: Option<i64>,
}

/// Proof of life, and the engine's time for countdowns to follow.
#[derive(Serialize, ToSchema)]
struct Heartbeat {
    now: Timestamp,
}

/// Follows changes. A `change` message holds an `Event`. A `heartbeat` comes first, and then every five seconds.
///
/// Staff get every change, and an agent gets the outcomes of its own tickets.
#[utoipa::path(
    get, path = "/v1/events", tag = "events", params(Resume),
    responses((status = 200, content((Event = "text/event-stream"), (Heartbeat = "text/event-stream; event=heartbeat"))))
)]
async fn follow_events(
    State(engine): App,
    Credential(credential): Credential,
    venue: At,
    headers: HeaderMap,
    Query(resume): Query<Resume>,
) -> Result<Sse<impl Stream<Item = Result<Message, axum::Error>>>, ApiError> {
    let principal = engine.accounts.authenticate(&credential).await?;
    let last_id = headers.get("last-event-id").and_then(|header| header.to_str().ok()?.parse().ok());
    let follower = engine.base.events.follow(last_id.or(resume.after)).await?;
    let listener = Listener { engine, credential, principal, follower, heartbeat_due: Instant::now() };
    let messages = stream::unfold(listener, async |mut listener| Some((listener.next().await?, listener)));
    Ok(Sse::new(messages.take_until(venue.closing.clone().cancelled_owned())))
}

struct Listener {
    engine: Arc<Engine>,
    credential: String,
    principal: Principal,
    follower: Follower,
    heartbeat_due: Instant,
}

impl Listener {
    /// Ends when the credential is revoked or the store fails. The client then reconnects from its last id.
    async fn next(&mut self) -> Option<Result<Message, axum::Error>> {
        while Instant::now() < self.heartbeat_due {
            let Ok(event) = timeout_at(self.heartbeat_due, self.follower.next()).await else { break };
            let event = event.ok()?;
            if self.principal.is_subject_of(&event) {
                self.engine.accounts.authenticate(&self.credential).await.ok()?;
            }
            if self.principal.may_see(&event) {
                return Some(self.message("change").json_data(event));
            }
        }
        self.engine.accounts.authenticate(&self.credential).await.ok()?;
        self.heartbeat_due = Instant::now() + HEARTBEAT;
        Some(self.message("heartbeat").json_data(Heartbeat { now: self.engine.base.clock.now() }))
    }

    fn message(&self, name: &str) -> Message {
        Message::default().event(name).id(self.follower.seen().to_string())
    }
}
