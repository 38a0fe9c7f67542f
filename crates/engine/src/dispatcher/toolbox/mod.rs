//! Everything that a model may call, under the names that it sees: the caller's actions, and the built-in tools.
//!
//! MCP, the function-calling endpoints and the engine's own loop all list and run tools through a [`Toolbox`].

mod builtin;
mod definition;
mod rehearsal;
mod reply;
mod results;
mod search;
mod situation;
mod teamwork;
mod waiting;

use std::borrow::Cow;
use std::sync::Arc;

pub use builtin::Builtin;
pub(crate) use definition::action_name;
pub use definition::{ToolDefinition, function_name};
use reach_core::reach::Reach;
use reach_core::tickets::AnswerRequest;
use reach_core::tools::ToolRequest;
use reach_core::{AgentName, Authority, Caller, SpanId};
pub use reply::ModelReply;
use serde_json::Value;
pub use situation::Situation;
use tokio_util::sync::CancellationToken;

use crate::config::Config;
use crate::config::agents::AgentRole;
use crate::{Engine, Result};

/// Past this many actions, a model gets a search instead of their definitions, unless its role says otherwise.
const LISTED_ACTIONS: usize = 50;

pub struct Toolbox {
    pub(super) engine: Arc<Engine>,
    pub caller: Caller,
    /// The span under which calls are traced.
    pub parent: Option<SpanId>,
    /// What the application knows of the conversation. An answer or a hand-over takes the customer's words from it.
    pub conversation: Option<AnswerRequest>,
    /// Ends a wait for a ticket early.
    pub interrupt: Option<CancellationToken>,
    /// Reads are real, and nothing else is.
    pub is_rehearsal: bool,
}

impl Engine {
    pub async fn toolbox(self: &Arc<Self>, agent: &AgentName, situation: Situation) -> Result<Toolbox> {
        let Situation { envelope, conversation } = situation;
        let parent = envelope.traceparent.as_deref().and_then(super::traceparent).map(|(_, parent)| parent);
        let caller = self.identify(agent, envelope).await?;
        Ok(Toolbox { engine: self.clone(), caller, parent, conversation, interrupt: None, is_rehearsal: false })
    }
}

impl Toolbox {
    /// The tools to offer a model.
    pub fn definitions(&self) -> Vec<ToolDefinition> {
        let (config, catalogue, viewer) = (self.engine.base.config(), self.engine.tools.catalogue(), self.viewer());
        let most = self.role(&config).and_then(|role| role.listed_actions).unwrap_or(LISTED_ACTIONS);
        let mut actions: Vec<_> = catalogue.granted(&viewer).take(most.saturating_add(1)).collect();
        let is_large = actions.len() > most;
        if is_large {
            actions.clear();
        }
        let builtins = Builtin::all().filter(|builtin| builtin.is_offered(is_large));
        let actions = actions.into_iter().map(|action| ToolDefinition::of(action, &viewer.scope));
        actions.chain(builtins.filter_map(|builtin| self.offer(builtin))).collect()
    }

    /// Runs a call as the model made it. `arguments` is an object, or text that should hold one.
    ///
    /// Whatever the model got wrong comes back as a reply. An error is the engine's or the application's.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<ModelReply> {
        match name.parse::<Builtin>() {
            Ok(builtin) if self.is_rehearsal && !builtin.can_be_rehearsed() => Ok(rehearsal::skipped()),
            // Boxed, so that the far more common call of an action does not carry the built-in tools' state.
            Ok(builtin) => Box::pin(builtin.run(self, arguments)).await.or_else(ModelReply::from_refusal),
            Err(_) => self.call_action(name, arguments).await,
        }
    }

    async fn call_action(&self, name: &str, args: Value) -> Result<ModelReply> {
        let action = definition::action_name(&self.engine.tools.catalogue(), name);
        self.dispatch(Reach::Tool(ToolRequest { action, args, dry_run: false })).await
    }

    pub(super) async fn dispatch(&self, mut reach: Reach) -> Result<ModelReply> {
        if let Some(reply) = self.is_rehearsal.then(|| self.stand_in(&mut reach)).flatten() {
            return Ok(reply);
        }
        let caller = self.caller_of(&reach);
        Ok(ModelReply::of(self.engine.dispatch(&caller, self.parent.clone(), reach).await?.outcome))
    }

    /// A write's ticket should name the customer. Other requests are left alone: a hand-off passes its context on.
    fn caller_of(&self, reach: &Reach) -> Cow<'_, Caller> {
        let mut caller = Cow::Borrowed(&self.caller);
        if let (Reach::Tool(_), Some(AnswerRequest { customer, .. })) = (reach, &self.conversation)
            && !customer.is_empty()
        {
            caller.to_mut().context.entry("customer").or_insert_with(|| customer.clone().into());
        }
        caller
    }

    /// The caller as if its whole scope were known. Many clients list tools once, and give the scope with each call.
    pub(super) fn viewer(&self) -> Caller {
        let (config, mut viewer) = (self.engine.base.config(), self.caller.clone());
        for field in self.role(&config).into_iter().flat_map(|role| &role.scope) {
            viewer.scope.0.entry(field.clone()).or_default();
        }
        viewer
    }

    fn role<'c>(&self, config: &'c Config) -> Option<&'c AgentRole> {
        match &self.caller.authority {
            Authority::Role(role) => config.roles.get(role),
            Authority::Operator => None,
        }
    }
}
