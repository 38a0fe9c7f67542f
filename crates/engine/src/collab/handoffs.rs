//! Where hand-offs are kept.

use reach_core::collab::{Handoff, HandoffId, HandoffState};
use reach_core::memory::Task;
use reach_core::{AgentName, Caller, fingerprint};
use serde_json::json;

use super::Collab;
use crate::events::Topic;
use crate::store::{Db, Json, Query, Tx, sql, text_columns};
use crate::{Error, Result};

const PAGE: usize = 20;

text_columns!(HandoffId, HandoffState);

/// A hand-off, with the request that made it.
pub(crate) struct Passed {
    pub caller: Caller,
    pub handoff: Handoff,
    pub task: Task,
}

impl Collab {
    pub(crate) async fn add_handoff(&self, tx: &mut Tx, passed: &Passed, request: Option<&str>) -> Result<()> {
        let Passed { caller, handoff, task } = passed;
        sql("INSERT INTO handoffs (id, state, source, target, task, request, user_id, changed_at, caller, board, body)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, '')")
        .bind(&handoff.id)
        .bind(handoff.state)
        .bind(&handoff.from)
        .bind(&handoff.to)
        .bind(handoff.run_id.is_none().then(|| task_key(passed)))
        .bind(request)
        .bind(&caller.user_id)
        .bind(handoff.created_at)
        .bind(Json(caller))
        .bind(Json(task))
        .run(tx)
        .await?;
        self.save_handoff(tx, handoff).await
    }

    pub(crate) async fn save_handoff(&self, tx: &mut Tx, handoff: &Handoff) -> Result<()> {
        sql("UPDATE handoffs SET state = $2, due_at = $3, ticket_id = $4, changed_at = $5, body = $6 WHERE id = $1")
            .bind(&handoff.id)
            .bind(handoff.state)
            .bind(handoff.due_at)
            .bind(&handoff.ticket_id)
            .bind(self.base.clock.now())
            .bind(Json(handoff))
            .run(tx)
            .await?;
        let alarm = if handoff.has_ended() { &self.progress } else { &self.mail };
        alarm.ring_after(tx);
        self.base.events.publish(tx, Topic::Collab, handoff.id.as_str(), json!({ "to": handoff.to })).await
    }

    pub(crate) async fn handoff(&self, db: impl Db, id: &HandoffId) -> Result<Passed> {
        let found = read(db, select().push("id = ").push_bind(id)).await?.pop();
        found.ok_or_else(|| Error::not_found(format_args!("hand-off {id}")))
    }

    /// The one that this request made before. Without an idempotency key, only one that has not ended counts.
    pub(crate) async fn earlier_handoff(&self, tx: &mut Tx, caller: &Caller, request: &str) -> Result<Option<Handoff>> {
        let query = select()
            .push("request = ")
            .push_bind(request)
            .push(" ORDER BY state IN ('done', 'closed'), id DESC LIMIT 1");
        let latest = read(tx, query).await?.pop().map(|passed| passed.handoff);
        Ok(latest.filter(|handoff| caller.idempotency_key.is_some() || !handoff.has_ended()))
    }

    /// The source, target and state of each earlier hand-off of the same task.
    pub(crate) async fn chain(&self, tx: &mut Tx, new: &Passed) -> Result<Vec<(AgentName, AgentName, HandoffState)>> {
        sql("SELECT source, target, state FROM handoffs WHERE task = $1").bind(task_key(new)).all(tx).await
    }

    /// The oldest that waits for `agent` and passes `is_wanted`.
    pub(crate) async fn first_waiting(
        &self,
        mut db: impl Db,
        agent: &AgentName,
        is_wanted: impl Fn(&Handoff) -> bool,
    ) -> Result<Option<Passed>> {
        let mut after = HandoffId::from("");
        loop {
            let query = select().push("state = 'waiting' AND target = $1 AND id > $2 ORDER BY id LIMIT $3");
            let page = read(&mut db, query.bind(agent).bind(&after).bind(PAGE as i64)).await?;
            let is_last = page.len() < PAGE;
            for passed in page {
                if is_wanted(&passed.handoff) {
                    return Ok(Some(passed));
                }
                after = passed.handoff.id;
            }
            if is_last {
                return Ok(None);
            }
        }
    }

    /// Some of those whose time has run out, or whose ticket has ended.
    pub(crate) async fn due_handoffs(&self, db: impl Db) -> Result<Vec<Passed>> {
        let query = select().push(
            "due_at <= $1 OR state = 'escalated'
             AND EXISTS (SELECT 1 FROM tickets WHERE tickets.id = handoffs.ticket_id AND status = 'resolved') LIMIT $2",
        );
        read(db, query.bind(self.base.clock.now()).bind(PAGE as i64)).await
    }
}

fn select() -> Query {
    sql("SELECT caller, body, board FROM handoffs WHERE ")
}

async fn read(db: impl Db, query: Query) -> Result<Vec<Passed>> {
    Ok(query
        .all(db)
        .await?
        .into_iter()
        .map(|(Json(caller), Json(handoff), Json(task))| Passed { caller, handoff, task })
        .collect())
}

/// Not the caller's scope, which differs from role to role along one chain.
fn task_key(Passed { handoff, task, .. }: &Passed) -> String {
    let named = handoff.context.get("user_id").and_then(|id| id.as_str());
    let customer = named.or(task.user_id.as_deref()).or(task.scope.as_deref());
    fingerprint(&[&handoff.task_id, customer.unwrap_or_default()])
}
