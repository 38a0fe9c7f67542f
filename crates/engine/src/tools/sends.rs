//! The rows of the send queues.

use reach_core::tools::canonical;
use reach_core::{Caller, Limit, Listing, Period, TicketId, Timestamp, TraceId, fingerprint};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Admitted;
use super::ledger::RETRIED_WITHIN;
use crate::config::memory::SendQueue;
use crate::store::{Db, Json, Store, Tx, sql, text_columns};
use crate::{Result, cursor};

/// Without an idempotency key, the same message within this time is a repeat.
const REPEAT_WITHIN: Period = Period::hours(24);
const KEPT_FOR: Period = Period::days(30);

text_columns!(SendState);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SendState {
    Queued,
    Sent,
    /// It broke a review rule that arose while it waited.
    Blocked,
    Failed,
    /// A person must approve it, or find out whether it went. Its ticket has the outcome.
    WithPerson,
}

/// What has become of a message.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SendStatus {
    pub number: i64,
    pub action: String,
    pub state: SendState,
    pub queued_at: Timestamp,
    pub attempts: u32,
    pub trace_id: TraceId,
    pub ticket_id: Option<TicketId>,
    /// The code of the last error. Its trace has the rest.
    pub problem: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Queued {
    pub status: SendStatus,
    /// Always with an idempotency key, so that the ledger knows a second delivery for what it is.
    pub caller: Caller,
    pub args: Value,
}

/// Gives the message as queued, and whether that was by an earlier call. Gives nothing if the queue is full.
pub(crate) async fn enter(
    tx: &mut Tx,
    mut caller: Caller,
    SendQueue { action, max_waiting, .. }: &SendQueue,
    Admitted { args, wording, .. }: &Admitted,
    now: Timestamp,
) -> Result<Option<(SendStatus, bool)>> {
    let (user, key) = (caller.user_id.as_deref().unwrap_or_default(), caller.idempotency_key.as_deref());
    let print_of = |args: &str| fingerprint(&[action, &caller.scope.key(), user, args, key.unwrap_or_default()]);
    let (print, wording) = (print_of(&canonical(args)), wording.as_deref().map(print_of));
    let since = |within| now - if key.is_some() { KEPT_FOR } else { within };
    let earlier = sql("SELECT body FROM sends WHERE state NOT IN ('failed', 'blocked')
                       AND (fingerprint = $1 AND (due_at IS NOT NULL OR queued_at > $2) OR wording = $3 AND queued_at > $4)
                       ORDER BY seq DESC LIMIT 1");
    let earlier = earlier.bind(&print).bind(since(REPEAT_WITHIN)).bind(&wording).bind(since(RETRIED_WITHIN));
    if let Some(Json(Queued { status, .. })) = earlier.optional(&mut *tx).await? {
        return Ok(Some((status, true)));
    }
    let waiting = sql("SELECT COUNT(*) FROM sends WHERE action = $1 AND due_at IS NOT NULL").bind(action);
    if waiting.one::<i64>(&mut *tx).await? >= max_waiting.get().into() {
        return Ok(None);
    }
    caller.idempotency_key.get_or_insert_with(|| format!("send {}", TraceId::random()));
    let status = SendStatus {
        number: sql("SELECT COALESCE(MAX(seq), 0) + 1 FROM sends").one(&mut *tx).await?,
        action: action.to_owned(),
        state: SendState::Queued,
        queued_at: now,
        attempts: 0,
        trace_id: caller.trace_id.clone(),
        ticket_id: None,
        problem: None,
    };
    let queued = Queued { status, caller, args: args.clone() };
    sql("INSERT INTO sends (seq, fingerprint, action, state, user_id, queued_at, due_at, body, wording)
         VALUES ($1, $2, $3, 'queued', $4, $5, $5, $6, $7)")
    .bind(queued.status.number)
    .bind(print)
    .bind(action)
    .bind(&queued.caller.user_id)
    .bind(now)
    .bind(Json(&queued))
    .bind(wording)
    .run(tx)
    .await?;
    Ok(Some((queued.status, false)))
}

/// For each action with messages waiting: when the first is due, and when the action last took one.
pub(crate) async fn waiting(db: impl Db) -> Result<Vec<(String, Timestamp, Option<Timestamp>)>> {
    sql("SELECT action, MIN(due_at), (SELECT taken_at FROM send_slots WHERE send_slots.action = sends.action)
         FROM sends WHERE due_at IS NOT NULL GROUP BY action")
    .all(db)
    .await
}

/// Takes the action's slot for its oldest message that is due, unless another engine just has.
pub(crate) async fn take(tx: &mut Tx, action: &str, every: Period, now: Timestamp) -> Result<Option<Queued>> {
    let oldest = sql("SELECT body FROM sends WHERE action = $1 AND due_at <= $2
                      AND NOT EXISTS (SELECT 1 FROM send_slots WHERE action = $1 AND taken_at > $3) ORDER BY seq LIMIT 1");
    let Some(Json(queued)) = oldest.bind(action).bind(now).bind(now - every).optional(&mut *tx).await? else {
        return Ok(None);
    };
    let slot = sql(
        "INSERT INTO send_slots (action, taken_at) VALUES ($1, $2) ON CONFLICT (action) DO UPDATE SET taken_at = $2",
    );
    slot.bind(action).bind(now).run(tx).await?;
    Ok(Some(queued))
}

pub(crate) async fn save(tx: &mut Tx, queued: &Queued, due_at: Option<Timestamp>) -> Result<()> {
    let update = sql("UPDATE sends SET state = $2, due_at = $3, body = $4 WHERE seq = $1 AND queued_at = $5");
    let update = update.bind(queued.status.number).bind(queued.status.state).bind(due_at).bind(Json(queued));
    update.bind(queued.status.queued_at).run(tx).await.map(drop)
}

/// Newest first.
pub(crate) async fn list(store: &Store, cursor: Option<&str>, limit: Limit) -> Result<Listing<SendStatus>> {
    let before = cursor::read_or(cursor, i64::MAX)?;
    let query = sql("SELECT body FROM sends WHERE seq < $1 ORDER BY seq DESC LIMIT $2");
    let rows: Vec<Json<Queued>> = query.bind(before).bind(limit.and_one_more()).all(store).await?;
    let statuses = rows.into_iter().map(|Json(queued)| queued.status).collect();
    Ok(Listing::page(statuses, limit, |last: &SendStatus| last.number.to_string()))
}

pub(super) async fn forget_old(store: &Store, now: Timestamp) -> Result<()> {
    let statement =
        "DELETE FROM sends WHERE seq IN (SELECT seq FROM sends WHERE due_at IS NULL AND queued_at < $1 LIMIT 200)";
    store.purge(|| sql(statement).bind(now - KEPT_FOR)).await
}

/// What still waits is never sent.
pub(super) async fn erase(tx: &mut Tx, user_id: &str) -> Result<u64> {
    sql("DELETE FROM sends WHERE user_id = $1").bind(user_id).run(tx).await
}
