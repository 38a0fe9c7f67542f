//! Notes the turns and results of a session that is on a task.

use reach_core::Caller;
use reach_core::reach::{Outcome, Reach, Status};
use reach_core::tickets::Speaker;

use crate::{Engine, Result};

/// What a request adds to its task, as far as the request itself tells.
pub(in crate::dispatcher) enum Occurrence {
    Call { action: String },
    Exchange { heard: String },
}

impl Occurrence {
    pub fn of(caller: &Caller, reach: &Reach) -> Option<Self> {
        caller.turn.as_ref()?;
        match reach {
            Reach::Tool(request) if !request.dry_run => Some(Self::Call { action: request.action.clone() }),
            Reach::Answer(request) | Reach::Human(request) => {
                Some(Self::Exchange { heard: request.user_query.clone() })
            }
            Reach::Message(request) => Some(Self::Exchange { heard: request.text.clone() }),
            _ => None,
        }
    }
}

impl Engine {
    pub(in crate::dispatcher) async fn memorize(
        &self,
        caller: &Caller,
        what: Occurrence,
        outcome: &Outcome,
    ) -> Result<()> {
        let memory = &self.memory;
        let Some(task) = memory.task_for_leaves(&self.base.store, caller).await? else { return Ok(()) };
        let mut tx = self.base.store.begin().await?;
        let ticket = match (what, outcome) {
            (Occurrence::Call { action }, Outcome::Tool(reply)) => {
                if let Some(result) = reply.result_value().filter(|_| !reply.repeated) {
                    memory.note_result(&mut tx, caller, &task, &action, &result).await?;
                }
                reply.ticket_id.as_ref()
            }
            (Occurrence::Exchange { heard }, Outcome::Conversation(reply)) => {
                memory.note_turn(&mut tx, caller, &task, Speaker::Customer, &heard).await?;
                if let Some(answer) = reply.answer.as_ref().filter(|_| reply.status == Status::Ok) {
                    memory.note_turn(&mut tx, caller, &task, Speaker::Agent, answer).await?;
                }
                reply.ticket_id.as_ref()
            }
            _ => None,
        };
        if let Some(ticket) = ticket {
            memory.pin(&mut tx, ticket, &task).await?;
        }
        tx.commit().await
    }
}
