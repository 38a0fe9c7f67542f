//! The record of every write. It commits before the write leaves, and is why none runs twice.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use reach_core::reach::Status;
use reach_core::tools::{Earlier, Repetition, ToolReply, WriteState, canonical};
use reach_core::{Caller, Period, TicketId, Timestamp, TraceId, WriteId, fingerprint};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Action, Admitted, Catalogue};
use crate::store::{Db, Json, Query, Store, Tx, sql, text_columns};
use crate::{Base, Clock, Error, Result};

/// A sender that has not renewed its lease for this long has crashed.
const LEASE: Period = Period::seconds(15);
const RENEW_EVERY: Period = Period::seconds(4);
const APPROVAL_LASTS: Period = Period::hours(24);
/// Without a key, the same words this soon are a retry, though "in 90 minutes" has come to mean another time.
pub(super) const RETRIED_WITHIN: Period = Period::minutes(5);
/// How long an idempotency key is remembered, once its write has an outcome.
const KEPT_FOR: Period = Period::days(90);

text_columns!(WriteState);

pub(crate) struct Ledger {
    store: Store,
    clock: Clock,
    /// The writes that this engine is sending. It has not crashed, however far its clock jumps.
    held: Arc<Mutex<HashSet<WriteId>>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Write {
    pub id: WriteId,
    pub state: WriteState,
    pub changed_at: Timestamp,
    pub caller: Caller,
    pub action: String,
    /// As they are, or would be, sent.
    pub args: Value,
    /// A fingerprint of the arguments before repair, if that changed them.
    wording: Option<String>,
    /// Its approval, and later the question of whether it happened.
    pub ticket_id: Option<TicketId>,
    /// It was sent under a lock, which its outcome frees.
    pub is_locking: bool,
    /// What whoever asks is told.
    pub reply: ToolReply,
}

/// What the ledger knows of a write that is being asked for.
pub(crate) enum Precedent {
    None,
    Same(Box<Write>),
    /// It was done, and the action has since run with other arguments, or its opposite has.
    Overtaken,
    /// The idempotency key belongs to another call.
    KeyTaken,
}

/// Marks a write as this engine's until it is dropped.
pub(crate) struct Hold {
    id: WriteId,
    held: Arc<Mutex<HashSet<WriteId>>>,
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.held.lock().remove(&self.id);
    }
}

impl Write {
    pub fn new(caller: Caller, call: &Admitted, now: Timestamp) -> Self {
        let wording = call.wording.as_ref().filter(|wording| **wording != canonical(&call.args));
        Self {
            wording: wording.map(|wording| fingerprint(&[&call.action.name, &caller.scope.key(), wording])),
            id: TraceId::random().to_string().into(),
            state: WriteState::Sending,
            changed_at: now,
            caller,
            action: call.action.name.clone(),
            args: call.args.clone(),
            ticket_id: None,
            is_locking: false,
            reply: ToolReply::new(Status::Pending),
        }
    }

    pub fn enter(&mut self, state: WriteState, reply: ToolReply, now: Timestamp) {
        (self.state, self.reply, self.changed_at) = (state, reply, now);
    }

    /// When its approval expires, or its sender's first lease runs out.
    pub fn due_at(&self) -> Option<Timestamp> {
        match self.state {
            WriteState::Pending => Some(self.changed_at + APPROVAL_LASTS),
            WriteState::Sending => Some(self.changed_at + LEASE),
            _ => None,
        }
    }

    pub fn into_reply(self) -> ToolReply {
        ToolReply { args: Some(self.args), ticket_id: self.ticket_id, write_id: Some(self.id), ..self.reply }
    }

    fn may_be_retry_of(&self, earlier: &Self) -> bool {
        let (now, then) = (self.caller.spoke_at, earlier.caller.spoke_at);
        now.since(then).max(then.since(now)) <= RETRIED_WITHIN
    }

    fn series(&self) -> String {
        series(&self.action, &self.caller)
    }

    fn content(&self) -> String {
        fingerprint(&[&self.series(), &canonical(&self.args)])
    }
}

/// The agent is no part of it: a refund is the same refund whichever agent asks.
fn series(action: &str, caller: &Caller) -> String {
    fingerprint(&[action, &caller.scope.key()])
}

fn key_of(Caller { agent, scope, idempotency_key, .. }: &Caller) -> Option<String> {
    Some(fingerprint(&[agent.as_str(), &scope.key(), idempotency_key.as_ref()?]))
}

impl Ledger {
    /// Starts a key that the engine made up in order to find a write again. Unlike a caller's, it licenses no repeat.
    /// No caller can send it, since a key with a control character is refused.
    pub(crate) const IMPLIED_KEY: &str = "implied\t";

    pub(super) fn new(base: &Base) -> Self {
        Self { store: base.store.clone(), clock: base.clock.clone(), held: Arc::default() }
    }

    pub async fn precedent(
        &self,
        tx: &mut Tx,
        write: &Write,
        action: &Action,
        catalogue: &Catalogue,
    ) -> Result<Precedent> {
        let (key, content) = (key_of(&write.caller), write.content());
        let select = sql("SELECT turn, asked, sent, body FROM writes WHERE ");
        let select = match &key {
            Some(key) => select.push("key = $1 ORDER BY CASE state WHEN 'void' THEN 1 ELSE 0 END,").bind(key),
            None => {
                select.push("(asked = $1 OR sent = $1) AND state NOT IN ('void', 'refused') ORDER BY").bind(&content)
            }
        };
        let mut found: Option<(i64, String, String, Json<Write>)> =
            select.push(" turn DESC LIMIT 1").optional(&mut *tx).await?;
        let has_same_key = key.is_some() && found.is_some();
        let is_implied = write.caller.idempotency_key.as_ref().is_some_and(|key| key.starts_with(Self::IMPLIED_KEY));
        if found.is_none() && is_implied {
            let alike = sql("SELECT turn, asked, sent, body FROM writes WHERE (asked = $1 OR sent = $1)
                             AND state IN ('pending', 'sending', 'unknown', 'done') ORDER BY turn DESC LIMIT 1");
            found = alike.bind(&content).optional(&mut *tx).await?;
        }
        if found.is_none()
            && (key.is_none() || is_implied)
            && let Some(wording) = &write.wording
        {
            let alike = sql("SELECT turn, asked, sent, body FROM writes WHERE wording = $1
                             AND state NOT IN ('void', 'refused') ORDER BY turn DESC LIMIT 1");
            found = alike.bind(wording).optional(&mut *tx).await?;
            found = found.filter(|(.., Json(earlier))| write.may_be_retry_of(earlier));
        }
        let Some((turn, asked, sent, Json(earlier))) = found else { return Ok(Precedent::None) };
        let has_same_words = write.wording.is_some() && write.wording == earlier.wording;
        if content != asked && content != sent && !has_same_words {
            return Ok(Precedent::KeyTaken);
        }
        let later = sql("SELECT turn FROM writes WHERE series = $1 AND turn > $2 AND sent <> $3
                         AND state IN ('sending', 'unknown', 'done') LIMIT 1");
        let later: Option<i64> = later.bind(write.series()).bind(turn).bind(sent).optional(&mut *tx).await?;
        let (state, changed_at) = (earlier.state, earlier.changed_at);
        let mut is_overtaken = later.is_some();
        for opposite in catalogue.opposites(action) {
            let last =
                sql("SELECT changed_at FROM writes WHERE series = $1 AND state IN ('sending', 'unknown', 'done')
                            ORDER BY turn DESC LIMIT 1");
            let last: Option<Timestamp> = last.bind(series(opposite, &write.caller)).optional(&mut *tx).await?;
            is_overtaken |= last >= Some(changed_at);
        }
        let history = Earlier { state, changed_at, has_same_key, is_overtaken };
        Ok(match history.judge(action.config.idempotent, self.clock.now()) {
            Repetition::New => Precedent::None,
            Repetition::Same => Precedent::Same(Box::new(earlier)),
            Repetition::Doubtful => Precedent::Overtaken,
        })
    }

    /// Stores a new write, or a change to one. A write that is being sent moves to the end of its series.
    pub async fn save(&self, tx: &mut Tx, write: &Write) -> Result<()> {
        sql("INSERT INTO writes (id, series, turn, asked, sent, key, state, changed_at, due_at, user_id, body, wording)
             VALUES ($1, $2, COALESCE((SELECT MAX(turn) FROM writes WHERE series = $2), 0) + 1,
                     $3, $3, $4, $5, $6, $7, $8, $9, $10)
             ON CONFLICT (id) DO UPDATE SET state = $5, changed_at = $6, due_at = $7, body = $9,
                 turn = CASE WHEN $5 = 'sending' THEN excluded.turn ELSE writes.turn END,
                 sent = CASE WHEN $5 = 'sending' THEN excluded.sent ELSE writes.sent END")
        .bind(&write.id)
        .bind(write.series())
        .bind(write.content())
        .bind(key_of(&write.caller))
        .bind(write.state)
        .bind(write.changed_at)
        .bind(write.due_at())
        .bind(&write.caller.user_id)
        .bind(Json(write))
        .bind(&write.wording)
        .run(tx)
        .await
        .map(drop)
    }

    pub async fn get(&self, db: impl Db, id: &WriteId) -> Result<Write> {
        let found = writes(sql("SELECT body FROM writes WHERE id = $1").bind(id), db).await?.pop();
        found.ok_or_else(|| Error::not_found("record of that write any longer"))
    }

    /// The latest write under the caller's idempotency key.
    pub async fn under_key(&self, db: impl Db, caller: &Caller) -> Result<Option<Write>> {
        let query = sql("SELECT body FROM writes WHERE key = $1 ORDER BY turn DESC LIMIT 1").bind(key_of(caller));
        Ok(writes(query, db).await?.pop())
    }

    /// Approvals that have expired, and writes whose sender has crashed.
    pub async fn overdue(&self, db: impl Db) -> Result<Vec<Write>> {
        let held: Vec<_> = self.held.lock().iter().cloned().collect();
        let query = sql("SELECT body FROM writes WHERE due_at <= $1").bind(self.clock.now());
        let query = if held.is_empty() { query } else { query.push(" AND id NOT IN ").push_list(held) };
        writes(query.push(" ORDER BY due_at LIMIT 20"), db).await
    }

    pub fn hold(&self, id: &WriteId) -> Hold {
        self.held.lock().insert(id.clone());
        Hold { id: id.clone(), held: self.held.clone() }
    }

    /// Runs `work`, and meanwhile shows other engines that the write's sender is alive.
    pub async fn under_lease<T>(&self, hold: &Hold, work: impl Future<Output = T>) -> T {
        let renewals = async {
            loop {
                self.clock.sleep_until(self.clock.now() + RENEW_EVERY).await;
                if let Err(error) = self.renew(&hold.id).await {
                    tracing::warn!("could not renew the lease of a write: {error}");
                }
            }
        };
        tokio::select! {
            outcome = work => outcome,
            never = renewals => never,
        }
    }

    async fn renew(&self, id: &WriteId) -> Result<()> {
        let mut tx = self.store.begin().await?;
        let update = sql("UPDATE writes SET due_at = $2 WHERE id = $1 AND state = 'sending'");
        update.bind(id).bind(self.clock.now() + LEASE).run(&mut tx).await?;
        tx.commit().await
    }

    /// Keeps the fingerprints, so that a retry still does not run twice. An approval that waits can no longer run.
    pub(super) async fn erase(&self, tx: &mut Tx, user_id: &str) -> Result<u64> {
        let theirs = writes(sql("SELECT body FROM writes WHERE user_id = $1").bind(user_id), &mut *tx).await?;
        for mut write in theirs.iter().cloned() {
            write.caller.erase();
            (write.caller.staff, write.caller.available_actions) = (None, None);
            write.args = Value::Null;
            write.reply = ToolReply::noting(write.reply.status, "Its details were erased.");
            let update = sql("UPDATE writes SET user_id = NULL, body = $2 WHERE id = $1");
            update.bind(&write.id).bind(Json(&write)).run(tx).await?;
        }
        Ok(theirs.len() as u64)
    }

    pub(super) async fn forget_old(&self) -> Result<()> {
        let statement = "DELETE FROM writes WHERE id IN (SELECT id FROM writes WHERE changed_at < $1
                         AND state NOT IN ('pending', 'sending', 'unknown') LIMIT 500)";
        self.store.purge(|| sql(statement).bind(self.clock.now() - KEPT_FOR)).await
    }
}

async fn writes(query: Query, db: impl Db) -> Result<Vec<Write>> {
    Ok(query.all(db).await?.into_iter().map(|Json(write)| write).collect())
}
