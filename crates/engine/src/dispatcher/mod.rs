//! The one door. Every request is identified, traced and routed here, and this is where the reaches are joined.

mod collab;
pub mod context;
pub mod desk;
mod dialogue;
mod identity;
mod inspection;
pub mod knowledge;
mod memory;
mod route;
pub(crate) mod run;
mod start;
pub mod toolbox;
pub mod tools;

use std::sync::Arc;

use identity::traceparent;
use reach_core::reach::{Outcome, Reach, Reply, Request};
use reach_core::traces::SpanKind;
use reach_core::{AgentName, Caller, SpanId};

use crate::{Engine, Result};

impl Engine {
    /// Serves one request from an agent.
    pub async fn reach(self: &Arc<Self>, agent: &AgentName, request: Request) -> Result<Reply> {
        let parent = request.envelope.traceparent.as_deref().and_then(traceparent).map(|(_, parent)| parent);
        let caller = self.identify(agent, request.envelope).await?;
        self.dispatch(&caller, parent, request.reach).await
    }

    /// Serves one request for a caller who is already known, such as a person working from a ticket.
    pub async fn dispatch(self: &Arc<Self>, caller: &Caller, parent: Option<SpanId>, reach: Reach) -> Result<Reply> {
        let reach = reach.unwrapped();
        let (kind, name) = match &reach {
            Reach::Tool(request) => (SpanKind::Tool, request.action.as_str()),
            Reach::Knowledge(_) => (SpanKind::Knowledge, "knowledge"),
            Reach::Answer(_) => (SpanKind::Answer, "answer"),
            Reach::Human(_) => (SpanKind::Answer, "human"),
            Reach::Message(_) => (SpanKind::Answer, "message"),
            Reach::Memory(request) => (SpanKind::Memory, request.op.into()),
            Reach::Collab(request) => (SpanKind::Collab, request.into()),
            Reach::Output(_) => (SpanKind::Answer, "output"),
        };
        let mut span = self.base.traces.request(caller, parent, kind, name);
        let occurrence = memory::Occurrence::of(caller, &reach);
        // Boxed, or the state of each would be copied along with every tool call.
        let outcome = match reach {
            Reach::Tool(request) => self.call_tool(caller, request, &mut span).await.map(Outcome::Tool),
            Reach::Knowledge(request) => {
                Box::pin(self.knowledge.search(caller, request, &mut span)).await.map(Outcome::Knowledge)
            }
            Reach::Answer(request) => {
                Box::pin(self.answer(caller, request, &mut span)).await.map(Outcome::Conversation)
            }
            Reach::Human(request) => {
                Box::pin(self.hand_over(caller, request, &mut span)).await.map(Outcome::Conversation)
            }
            Reach::Message(request) => {
                Box::pin(self.relay(caller, request, &mut span)).await.map(Outcome::Conversation)
            }
            Reach::Memory(request) => Box::pin(self.use_memory(caller, request, &mut span)).await.map(Outcome::Memory),
            Reach::Collab(request) => Box::pin(self.collaborate(caller, request, &mut span)).await.map(Outcome::Collab),
            Reach::Output(request) => {
                Box::pin(self.unusable_output(caller, request, &mut span)).await.map(Outcome::Conversation)
            }
        };
        if let (Some(occurrence), Ok(outcome)) = (occurrence, &outcome)
            && let Err(error) = Box::pin(self.memorize(caller, occurrence, outcome)).await
        {
            // The request itself was served, and its caller must hear so.
            tracing::error!("could not add to a task's memory: {error}");
        }
        match &outcome {
            Ok(outcome) => span.finish(outcome.status()).await,
            Err(error) => span.fail(error).await,
        }
        Ok(Reply { trace_id: caller.trace_id.clone(), outcome: outcome? })
    }
}
