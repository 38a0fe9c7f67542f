//! Reads tasks and their boards.

use reach_core::memory::{Board, Note, TaskKey, TaskRow, Words};
use reach_core::{Limit, Listing, TicketId};

use super::{Memory, NOTE, read_note};
use crate::store::{Json, Query, sql};
use crate::{Result, cursor};

/// Older ones are found by search.
const MOST_NOTES: i64 = 200;
const TASKS: &str = "SELECT key, task_id, state, agent, changed_at,
                     (SELECT words FROM task_notes WHERE task_key = key AND kind = 'goal') FROM tasks ";

impl Memory {
    /// The goal and the notes under it, without leaves.
    pub async fn board(&self, key: &TaskKey) -> Result<Option<Board>> {
        let Some(task) = self.rows(sql(TASKS).push("WHERE key = $1").bind(key)).await?.pop() else { return Ok(None) };
        let notes = self.latest(key, "NOT IN ('goal', 'turn', 'result')").await?;
        Ok(Some(Board { task, notes, leaves: Vec::new() }))
    }

    pub(crate) async fn tree(&self, key: &TaskKey) -> Result<Option<Board>> {
        let Some(board) = self.board(key).await? else { return Ok(None) };
        Ok(Some(Board { leaves: self.latest(key, "IN ('turn', 'result')").await?, ..board }))
    }

    pub(crate) async fn pinned(&self, ticket: &TicketId) -> Result<Option<TaskKey>> {
        sql("SELECT task_key FROM task_seats WHERE seat = $1").bind(ticket).optional(&self.base.store).await
    }

    /// The tasks that have a board, last changed first.
    pub(crate) async fn list(&self, cursor: Option<&str>, limit: Limit) -> Result<Listing<TaskRow>> {
        let mut query = sql(TASKS)
            .push("WHERE had_board = 1 AND EXISTS (SELECT 1 FROM task_notes WHERE task_key = key AND kind NOT IN ('turn', 'result'))");
        if let Some(cursor) = cursor {
            let (at, key) = cursor::read_pair::<String>(cursor)?;
            query = query.push(" AND (changed_at, key) < ($1, $2)").bind(at).bind(key);
        }
        let query = query.push(" ORDER BY changed_at DESC, key DESC LIMIT ").push_bind(limit.and_one_more());
        Ok(Listing::page(self.rows(query).await?, limit, |last| cursor::pair(last.changed_at.millis(), &last.key)))
    }

    async fn rows(&self, query: Query) -> Result<Vec<TaskRow>> {
        let rows = query.all::<(_, _, _, _, _, Option<Json<Words>>)>(&self.base.store).await?.into_iter();
        Ok(rows
            .map(|(key, task_id, state, agent, changed_at, goal)| TaskRow {
                key,
                task_id,
                state,
                agent,
                changed_at,
                goal: goal.map(|Json(goal)| goal.text),
            })
            .collect())
    }

    async fn latest(&self, key: &TaskKey, kinds: &'static str) -> Result<Vec<Note>> {
        let text =
            format!("SELECT {NOTE} FROM task_notes WHERE task_key = $1 AND kind {kinds} ORDER BY seq DESC LIMIT $2");
        let newest_first = sql(text).bind(key).bind(MOST_NOTES).all(&self.base.store).await?;
        Ok(newest_first.into_iter().rev().map(read_note).collect())
    }
}
