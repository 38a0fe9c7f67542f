//! Agents' requests to memory, and what is remembered without their asking.

mod entities;
mod leaves;
mod staff;

pub(super) use leaves::Occurrence;
use reach_core::json::texts_in;
use reach_core::memory::{MemoryOp, MemoryReply, MemoryRequest, Task, TaskId, TaskState};
use reach_core::review::Breach;
use reach_core::tickets::check_text;
use reach_core::{Authority, Caller, Limit};

use super::identity::identifier;
use crate::traces::Span;
use crate::{Engine, Error, Refusal, Result};

/// In characters. Every note above the leaves may go into every context.
const LONGEST_NOTE: usize = 2_000;
const RECALLED: usize = 5;

impl Engine {
    pub(super) async fn use_memory(
        &self,
        caller: &Caller,
        request: MemoryRequest,
        span: &mut Span,
    ) -> Result<MemoryReply> {
        let MemoryRequest { op, task_id, kind, text, query, top_k, id } = request;
        let task = self.task_of(caller, task_id).await?;
        span.set("task_id", &task.id);
        let missing = |field| Error::invalid(format!("missing field `{field}`"));
        if op == MemoryOp::Recall {
            let notes = match (query.filter(|query| !query.trim().is_empty()), id) {
                (_, Some(id)) => vec![self.memory.whole(&task.key, &id).await?],
                (Some(query), None) => {
                    check_text("query", &query)?;
                    span.set("query", &query);
                    self.memory.search(&task.key, &query, top_k.map_or(RECALLED, Limit::get)).await?
                }
                (None, None) => return self.take_up(caller, &task, span).await,
            };
            span.set("notes", &notes);
            return Ok(MemoryReply { notes: Some(notes), ..MemoryReply::DONE });
        }
        span.mark_write();
        let mut tx = self.base.store.begin().await?;
        let mut reply = MemoryReply::DONE;
        if op == MemoryOp::Remember {
            let (kind, text) = (kind.ok_or_else(|| missing("kind"))?, text.ok_or_else(|| missing("text"))?);
            check_text("text", &text)?;
            if !kind.is_leaf() && text.chars().nth(LONGEST_NOTE).is_some() {
                let advice = "keep anything longer as a `result`";
                return Err(Error::invalid(format!("text: at most {LONGEST_NOTE} characters; {advice}")));
            }
            span.set("kind", &kind);
            span.set("text", &text);
            self.memory.join(&mut tx, caller, &task).await?;
            reply.id = Some(self.memory.note(&mut tx, caller, &task, kind, &text).await?);
        } else if op == MemoryOp::Forget {
            span.set("id", &id);
            self.memory.forget(&mut tx, &task.key, &id.ok_or_else(|| missing("id"))?).await?;
        } else {
            self.memory.close(&mut tx, &task.key).await?;
        }
        tx.commit().await.map(|()| reply)
    }

    /// An agent that reads a task's board is taking the task up, so its session joins it.
    async fn take_up(&self, caller: &Caller, task: &Task, span: &mut Span) -> Result<MemoryReply> {
        let board = self.memory.board(&task.key).await?;
        if board.as_ref().is_some_and(|board| board.task.state == TaskState::Open) {
            self.sit_at(caller, task).await?;
        }
        span.set("board", &board);
        Ok(MemoryReply { board, entities: Some(self.entities(caller).await?), ..MemoryReply::DONE })
    }

    pub(super) async fn sit_at(&self, caller: &Caller, task: &Task) -> Result<()> {
        let current = self.memory.current(&self.base.store, caller).await?;
        if caller.turn.is_none() || current.is_some_and(|current| current.key == task.key) {
            return Ok(());
        }
        let mut tx = self.base.store.begin().await?;
        self.memory.join(&mut tx, caller, task).await?;
        tx.commit().await
    }

    /// Refuses a caller whose scope is incomplete, or every such customer would share one memory.
    pub(super) async fn task_of(&self, caller: &Caller, id: Option<TaskId>) -> Result<Task> {
        let id = identifier("task_id", id.map(|id| id.to_string()))?.map(TaskId::from);
        let config = self.base.config();
        if let Authority::Role(role) = &caller.authority
            && let Some(role) = config.roles.get(role).filter(|_| id.is_some())
            && let Some(field) = role.scope.iter().find(|field| !caller.scope.0.contains_key(*field))
        {
            let message = format!("context.{field} is missing, and tasks are kept apart by it");
            return Err(Error::refused(Refusal::Forbidden, "scope_missing", message));
        }
        self.memory.task(caller, id).await
    }

    /// The review rules that `text` breaks, as a message to the caller's customer.
    pub async fn review(&self, caller: &Caller, text: &str) -> Result<Vec<Breach>> {
        Ok(self.base.config().review.check(text, &self.declined(caller).await?))
    }

    /// What agents have noted, and what the application says in `context.declined_topics`.
    pub(super) async fn declined(&self, caller: &Caller) -> Result<Vec<String>> {
        let mut topics = self.memory.declined(caller).await?;
        topics.extend(caller.context.get("declined_topics").into_iter().flat_map(texts_in));
        Ok(topics)
    }
}
