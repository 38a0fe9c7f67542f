//! Derives a session's entities from its steps.

use reach_core::json::unmangle;
use reach_core::reach::Status;
use reach_core::tools::{Entities, PastCall, ToolCall};
use reach_core::{Caller, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sessions::Step;
use crate::store::Tx;
use crate::{Engine, Result};

/// A result that came after its call had been answered, as that of an approved write does.
#[derive(Serialize, Deserialize)]
struct LateResult {
    at: Timestamp,
    action: String,
    result: Value,
}

impl Step for LateResult {
    const KIND: &'static str = "late_result";
}

impl Engine {
    pub(in crate::dispatcher) async fn entities(&self, caller: &Caller) -> Result<Entities> {
        let mut entities = Entities::default();
        self.past_calls(caller).await?.iter().for_each(|call| entities.absorb(&call.action, &call.result));
        Ok(entities)
    }

    /// Oldest first.
    pub(in crate::dispatcher) async fn past_calls(&self, caller: &Caller) -> Result<Vec<PastCall>> {
        let (sessions, store) = (&self.base.sessions, &self.base.store);
        let prompt = sessions.in_session::<ToolCall>(store, caller).await?.into_iter();
        let prompt =
            prompt.filter(|call| call.status == Status::Ok).map(|ToolCall { at, action, args, result, .. }| {
                (at, PastCall { action, args, result: result.unwrap_or_default() })
            });
        let late = sessions.in_session(store, caller).await?.into_iter();
        let late = late.map(|LateResult { at, action, result }| (at, PastCall { action, args: Value::Null, result }));
        let mut calls: Vec<_> = prompt.chain(late).collect();
        calls.sort_by_key(|(at, _)| *at);
        Ok(calls.into_iter().map(|(_, call)| call).collect())
    }

    /// The arguments with their references filled in, or else the question to ask.
    pub(in crate::dispatcher) async fn fill_in(&self, caller: &Caller, args: Value) -> Result<Result<Value, String>> {
        if !Entities::may_be_in(&args) {
            return Ok(Ok(args));
        }
        let mut args = args.as_str().and_then(unmangle).unwrap_or(args);
        Ok(Box::pin(self.entities(caller)).await?.resolve(&mut args).map(|()| args))
    }

    pub(in crate::dispatcher) async fn note_late_result(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        action: &str,
        result: &Value,
    ) -> Result<()> {
        if let Some(task) = self.memory.task_for_leaves(&mut *tx, caller).await? {
            self.memory.note_result(tx, caller, &task, action, result).await?;
        }
        let step = LateResult { at: self.base.clock.now(), action: action.to_owned(), result: result.clone() };
        self.base.sessions.record_in(tx, caller, &step).await
    }
}
