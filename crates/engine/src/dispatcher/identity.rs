//! Who a request is from, and the session and the trace that it belongs to.

use reach_core::reach::{Context, Envelope};
use reach_core::{AgentName, Authority, Caller, Scope, SpanId, TraceId, fingerprint};
use serde_json::Value;

use crate::sessions::Sessions;
use crate::{Engine, Error, Result};

const LONGEST_ID: usize = 256;

impl Engine {
    /// Binds a request to its agent's role, scope, session and trace.
    pub async fn identify(&self, agent: &AgentName, envelope: Envelope) -> Result<Caller> {
        let config = self.base.config();
        let role = config.agent(agent).map(|agent| agent.role.clone());
        let role = role.ok_or_else(|| Error::not_found(format_args!("agent called {agent} in the config file")))?;
        let scope_fields = config.roles.get(&role).map_or(&[][..], |role| &role.scope);
        self.caller(agent.clone(), Authority::Role(role), scope_fields, envelope).await
    }

    /// The caller for a person who may try a request as an agent, or as nobody in particular.
    pub async fn caller_for(&self, agent: Option<&AgentName>, envelope: Envelope) -> Result<Caller> {
        match agent {
            Some(agent) => self.identify(agent, envelope).await,
            None => self.operator(envelope).await,
        }
    }

    /// The caller for `agent-reach call` when it names no agent.
    pub async fn operator(&self, envelope: Envelope) -> Result<Caller> {
        self.caller("command line".into(), Authority::Operator, &[], envelope).await
    }

    async fn caller(&self, agent: AgentName, authority: Authority, scope: &[String], sent: Envelope) -> Result<Caller> {
        let Context { now, fields: mut context } = sent.context.unwrap_or_default();
        let scope = Scope::from_context(scope, &context);
        let user_id = match context.shift_remove("user_id") {
            None | Some(Value::Null) => None,
            Some(Value::String(id)) => Some(id),
            Some(Value::Number(id)) => Some(id.to_string()),
            Some(_) => return Err(Error::invalid("context.user_id: expected a string or a number")),
        };
        let user_id = identifier("context.user_id", user_id)?.or_else(|| scope.customer());
        let idempotency_key = identifier("idempotency_key", sent.idempotency_key)?;
        let turn = match identifier("session_id", sent.session_id)? {
            Some(session_id) => Some(self.base.sessions.turn(&agent, &scope, session_id).await?),
            None => None,
        };
        let named = |id: String| TraceId::parse(&id).unwrap_or_else(|| fingerprint(&[agent.as_str(), &id]).into());
        let trace_id = (sent.traceparent.as_deref().and_then(traceparent).map(|(trace, _)| trace))
            .or(identifier("trace_id", sent.trace_id)?.map(named))
            .unwrap_or_else(|| turn.as_ref().map_or_else(TraceId::random, Sessions::trace_of));
        Ok(Caller {
            agent,
            authority,
            staff: None,
            user_id,
            scope,
            context,
            turn,
            trace_id,
            spoke_at: now.unwrap_or_else(|| self.base.clock.now()),
            reason: sent.reason,
            idempotency_key,
            available_actions: sent.available_actions,
        })
    }
}

/// An empty id counts as none. Otherwise every customer whose id an application failed to fill in would share it.
pub(super) fn identifier(field: &str, id: Option<String>) -> Result<Option<String>> {
    match id.filter(|id| !id.trim().is_empty()) {
        Some(id) if id.len() > LONGEST_ID || id.contains(char::is_control) => {
            Err(Error::invalid(format!("{field}: at most {LONGEST_ID} bytes, and no control characters")))
        }
        id => Ok(id),
    }
}

/// W3C Trace Context says to ignore a header that is not valid.
pub(super) fn traceparent(header: &str) -> Option<(TraceId, SpanId)> {
    let [version, trace, parent, _flags, ..] = header.trim().split('-').collect::<Vec<_>>()[..] else { return None };
    let is_zero = |id: &str| id.bytes().all(|digit| digit == b'0');
    if version == "ff" || is_zero(trace) || is_zero(parent) {
        return None;
    }
    TraceId::parse(trace).zip(SpanId::parse(parent))
}
