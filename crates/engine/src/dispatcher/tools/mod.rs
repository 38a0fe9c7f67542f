//! Tool calls, and the tickets that a write may need.

mod decisions;
mod overdue;
mod playground;
mod sending;
mod writes;

use std::sync::Arc;

pub use decisions::Decider;
pub use playground::Trial;
use reach_core::Caller;
use reach_core::reach::Status;
use reach_core::tools::{ToolCall, ToolReply, ToolRequest};

use crate::traces::Span;
use crate::{Engine, Result};

const MOST_NAMED: usize = 10;

impl Engine {
    pub(super) fn start_tools(self: &Arc<Self>) {
        self.tools.start();
        self.watch_overdue_writes();
        self.work_send_queues();
    }

    pub(super) async fn call_tool(
        self: &Arc<Self>,
        caller: &Caller,
        ToolRequest { action, args, dry_run }: ToolRequest,
        span: &mut Span,
    ) -> Result<ToolReply> {
        let as_sent = caller.turn.is_some().then(|| args.clone());
        let args = self.fill_in(caller, args).await?.map_err(|question| Box::new(ToolReply::asking(question)));
        let admitted = args.and_then(|args| self.tools.admit(caller, &action, args, span));
        let dropped: Vec<_> = admitted.iter().flat_map(|call| &call.dropped).take(MOST_NAMED).cloned().collect();
        let mut reply = match admitted {
            Err(refusal) => *refusal,
            Ok(call) if dry_run => {
                span.set("dry_run", &true);
                let note = call.demand.map(|demand| format!("It would wait for approval: {}.", demand.reason));
                ToolReply { args: Some(call.args), note, ..ToolReply::new(Status::Ok) }
            }
            Ok(call) if call.action.is_write() => match self.base.config().send_queue(&action) {
                Some(queue) => Box::pin(self.enqueue(caller, queue, call, span)).await?,
                None => Box::pin(self.write(caller, call, span)).await?,
            },
            Ok(call) => {
                let reply = self.tools.read(caller, &call, span).await?;
                ToolReply { args: Some(call.args), ..reply }
            }
        };
        if !dropped.is_empty() {
            reply
                .add_note(format!("These are no arguments of this action, and had no effect: {}.", dropped.join(", ")));
        }
        record_outcome(span, &reply);
        if let Some(as_sent) = as_sent {
            let step = ToolCall {
                at: self.base.clock.now(),
                description: self.describe(&action),
                action,
                status: reply.status,
                args: reply.args.clone().unwrap_or(as_sent),
                result: reply.result_value(),
                problem: reply.problem().map(str::to_owned),
                code: reply.code(),
                dry_run,
            };
            Box::pin(self.base.sessions.record(caller, &step)).await?;
        }
        Ok(reply)
    }

    pub(super) fn describe(&self, action: &str) -> Option<String> {
        let description = self.tools.catalogue().action(action)?.config.description.clone();
        Some(description).filter(|description| !description.is_empty())
    }
}

fn record_outcome(span: &mut Span, reply: &ToolReply) {
    macro_rules! record {
        ($($field:ident),*) => {$(
            if let Some(value) = &reply.$field {
                span.set(stringify!($field), value);
            }
        )*};
    }
    record!(result, truncated, error, question, note, ticket_id);
}
