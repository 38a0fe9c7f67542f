//! The engine's own agent: route, then let the model call tools until it answers through the gate.

mod context;
mod steps;
mod turn;

use std::sync::Arc;

use reach_core::AgentName;
use reach_core::reach::{Envelope, Reach, Status};
use reach_core::routing::{Proposal, RouteRequest};
use reach_core::run::{RunReply, RunStep};
use reach_core::tickets::{AnswerRequest, MessageRequest};
use serde_json::json;
use steps::Steps;
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinHandle;
use turn::Turn;

use super::dialogue::Dialogue;
use super::route::LONGEST_QUERY;
use super::toolbox::{Builtin, Situation, Toolbox};
use crate::{Engine, Error, Result};

impl Engine {
    /// Starts one turn. It goes on if the caller hangs up, so that a slow model still ends in a ticket.
    pub async fn start_turn(
        self: &Arc<Self>,
        agent: &AgentName,
        envelope: Envelope,
        conversation: AnswerRequest,
        watcher: Option<UnboundedSender<RunStep>>,
    ) -> Result<JoinHandle<Result<RunReply>>> {
        if self.base.config().model.base_url.is_none() {
            return Err(Error::conflict("no_model", "a run needs `model.base_url` in the config file"));
        }
        if envelope.idempotency_key.is_some() {
            return Err(Error::invalid("idempotency_key: a run takes none; send the same request again to resume it"));
        }
        conversation.check()?;
        let toolbox = self.toolbox(agent, Situation { envelope, conversation: Some(conversation) }).await?;
        let turn = toolbox.caller.turn.as_ref().ok_or_else(|| Error::invalid("session_id: a run needs one"))?;
        let floor = self.running.take_floor(&turn.session_key).await?;
        self.base.scheduler.finish(async move { floor.hold(Box::pin(toolbox.run(watcher))).await })
    }
}

impl Toolbox {
    /// Takes the turn of `self.conversation`. With no model, it does just what routing proposes.
    pub(crate) async fn run(&self, watcher: Option<UnboundedSender<RunStep>>) -> Result<RunReply> {
        let (config, conversation) = (self.engine.base.config(), self.conversation.as_ref());
        let conversation = conversation.ok_or_else(|| Error::invalid("user_query: a run needs one"))?;
        let (mut steps, words) = (Steps::new(self, watcher), &conversation.user_query);
        let dialogue = Dialogue::open(self, words, config.run.max_steps).await?;
        if !dialogue.has_begun() && !self.is_rehearsal {
            let message = MessageRequest { text: words.clone(), attachments: conversation.attachments.clone() };
            let heard = self.dispatch(Reach::Message(message)).await?;
            if heard.status() == Status::Pending {
                return Ok(steps.ending(&heard));
            }
        }
        if words.trim().is_empty() {
            // Only files came, and the model sees none.
            return Ok(steps.ending(&self.dispatch(Reach::Human(conversation.clone())).await?));
        }
        let query: String = words.chars().take(LONGEST_QUERY).collect();
        let route = self.route(RouteRequest { query, top_k: None }).await?;
        steps.add(RunStep::Route(route.clone()));
        if config.model.base_url.is_none() {
            return self.follow(route.proposal, words, steps).await;
        }
        Turn { toolbox: self, config: &config, conversation, dialogue, steps }.take(&route).await
    }

    async fn follow(&self, proposal: Proposal, words: &str, mut steps: Steps<'_>) -> Result<RunReply> {
        let (name, args) = match proposal {
            Proposal::Tool { question: Some(question), .. } => {
                return Ok(steps.reply(Status::NeedsInput, Some(question)));
            }
            Proposal::Agent { .. } => return Ok(steps.reply(Status::Ok, None)),
            Proposal::Tool { action, args, .. } => (action, args.into()),
            Proposal::Knowledge => (Builtin::SearchKnowledge.name().to_owned(), json!({ "query": words })),
        };
        let status = steps.call(&name, args).await?.status();
        Ok(steps.reply(status, None))
    }
}
