//! Adds to a task's tree, and puts sessions and tickets on the task.

use reach_core::json::plain_text;
use reach_core::memory::{NoteId, NoteKind, Task, TaskKey, Words};
use reach_core::tickets::Speaker;
use reach_core::{Caller, TicketId};
use serde_json::Value;

use super::{Memory, no_note, note_id, number};
use crate::events::Topic;
use crate::store::{Json, Tx, sql};
use crate::{Error, Result};

impl Memory {
    /// Opens the task if it is new, and again if it was closed.
    pub async fn note(&self, tx: &mut Tx, caller: &Caller, task: &Task, kind: NoteKind, text: &str) -> Result<NoteId> {
        if kind.is_leaf() {
            let content = Value::from(text);
            return self.add(tx, caller, task, kind, Words::summary(&content), &content).await;
        }
        // A retried request must not say it twice.
        let words = Words { text: text.trim().to_owned(), ..Words::default() };
        let same = sql("SELECT seq FROM task_notes JOIN tasks ON key = task_key
                        WHERE key = $1 AND state = 'open' AND kind = $2 AND words = $3");
        if let Some(seq) = same.bind(&task.key).bind(kind).bind(Json(&words)).optional(&mut *tx).await? {
            return Ok(note_id(seq));
        }
        if kind == NoteKind::Goal {
            sql("DELETE FROM task_notes WHERE task_key = $1 AND kind = 'goal'").bind(&task.key).run(tx).await?;
        }
        let id = self.add(tx, caller, task, kind, words, &Value::Null).await?;
        sql("UPDATE tasks SET had_board = 1 WHERE key = $1").bind(&task.key).run(tx).await?;
        if kind == NoteKind::Conclusion {
            let adopt = sql("UPDATE task_notes SET parent = $2
                             WHERE task_key = $1 AND parent IS NULL AND kind IN ('turn', 'result')");
            adopt.bind(&task.key).bind(number(&id)?).run(tx).await?;
        }
        self.announce(tx, &task.key).await?;
        Ok(id)
    }

    pub(crate) async fn note_turn(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        task: &Task,
        by: Speaker,
        text: &str,
    ) -> Result<()> {
        let content = Value::from(text);
        let words = Words { speaker: Some(by), ..Words::summary(&content) };
        // An application may relay the customer's words, and then send them again with its answer.
        let last = sql("SELECT words FROM task_notes WHERE task_key = $1 AND kind = 'turn' ORDER BY seq DESC LIMIT 1");
        let last: Option<Json<Words>> = last.bind(&task.key).optional(&mut *tx).await?;
        if text.trim().is_empty()
            || last.is_some_and(|Json(last)| last.speaker == words.speaker && last.text == words.text)
        {
            return Ok(());
        }
        self.add(tx, caller, task, NoteKind::Turn, words, &content).await.map(drop)
    }

    pub(crate) async fn note_result(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        task: &Task,
        action: &str,
        result: &Value,
    ) -> Result<()> {
        let words = Words { action: Some(action.to_owned()), ..Words::summary(result) };
        self.add(tx, caller, task, NoteKind::Result, words, result).await.map(drop)
    }

    /// Puts the caller's session on `task`. From then on its turns and results are noted there.
    pub async fn join(&self, tx: &mut Tx, caller: &Caller, task: &Task) -> Result<()> {
        let Some(seat) = Task::seat(caller) else { return Ok(()) };
        self.open(tx, caller, task).await?;
        let upsert = sql(
            "INSERT INTO task_seats (seat, task_key) VALUES ($1, $2) ON CONFLICT (seat) DO UPDATE SET task_key = $2",
        );
        upsert.bind(seat).bind(&task.key).run(tx).await.map(drop)
    }

    /// Shows `task` on a ticket, wherever the ticket's session goes next.
    pub async fn pin(&self, tx: &mut Tx, ticket: &TicketId, task: &Task) -> Result<()> {
        let insert = sql("INSERT INTO task_seats (seat, task_key) VALUES ($1, $2) ON CONFLICT (seat) DO NOTHING");
        insert.bind(ticket).bind(&task.key).run(tx).await.map(drop)
    }

    pub(crate) async fn forget(&self, tx: &mut Tx, task: &TaskKey, id: &NoteId) -> Result<()> {
        let seq = number(id)?;
        if sql("DELETE FROM task_notes WHERE task_key = $1 AND seq = $2").bind(task).bind(seq).run(tx).await? == 0 {
            return Err(no_note());
        }
        sql("UPDATE task_notes SET parent = NULL WHERE task_key = $1 AND parent = $2")
            .bind(task)
            .bind(seq)
            .run(tx)
            .await?;
        self.announce(tx, task).await
    }

    pub async fn close(&self, tx: &mut Tx, task: &TaskKey) -> Result<()> {
        let close = sql("UPDATE tasks SET state = 'closed', changed_at = $2 WHERE key = $1");
        if close.bind(task).bind(self.base.clock.now()).run(tx).await? == 0 {
            return Err(Error::not_found("such task for this customer"));
        }
        // Or whatever its sessions say next would open it again.
        let leave =
            sql("DELETE FROM task_seats WHERE task_key = $1 AND seat NOT IN (SELECT id FROM tickets WHERE id = seat)");
        leave.bind(task).run(tx).await?;
        self.announce(tx, task).await
    }

    async fn open(&self, tx: &mut Tx, caller: &Caller, task: &Task) -> Result<()> {
        // A task that outlived its retention may have left declined topics, whose numbers are taken.
        sql("INSERT INTO tasks (key, task_id, scope, user_id, agent, state, last_note, changed_at)
             VALUES ($1, $2, $3, $4, $5, 'open', COALESCE((SELECT MAX(seq) FROM task_notes WHERE task_key = $1), 0), $6)
             ON CONFLICT (key) DO UPDATE SET user_id = COALESCE(tasks.user_id, $4)")
        .bind(&task.key)
        .bind(&task.id)
        .bind(&task.scope)
        .bind(&task.user_id)
        .bind(&caller.agent)
        .bind(self.base.clock.now())
        .run(tx)
        .await
        .map(drop)
    }

    async fn add(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        task: &Task,
        kind: NoteKind,
        words: Words,
        whole: &Value,
    ) -> Result<NoteId> {
        self.open(tx, caller, task).await?;
        if task.id.is_none() {
            // A session that goes on after closing its own task has moved on from that goal.
            let met = sql("DELETE FROM task_notes WHERE kind = 'goal'
                           AND task_key = (SELECT key FROM tasks WHERE key = $1 AND state = 'closed')");
            met.bind(&task.key).run(tx).await?;
        }
        let now = self.base.clock.now();
        let next = sql("UPDATE tasks SET last_note = last_note + 1, state = 'open', changed_at = $2 WHERE key = $1
                        RETURNING last_note");
        let seq: i64 = next.bind(&task.key).bind(now).one(&mut *tx).await?;
        sql("INSERT INTO task_notes (task_key, seq, kind, agent, scope, user_id, at, words, whole)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)")
        .bind(&task.key)
        .bind(seq)
        .bind(kind)
        .bind(&caller.agent)
        .bind(&task.scope)
        .bind(caller.user_id.as_ref().or(task.user_id.as_ref()))
        .bind(now)
        .bind(Json(&words))
        .bind(words.summarized.then(|| Json(plain_text(whole))))
        .run(tx)
        .await?;
        Ok(note_id(seq))
    }

    async fn announce(&self, tx: &mut Tx, task: &TaskKey) -> Result<()> {
        self.base.events.publish(tx, Topic::Task, task.as_str(), Value::Null).await
    }
}
