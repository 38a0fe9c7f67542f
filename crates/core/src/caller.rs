//! Who is reaching out, and on whose behalf.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::json::plain_text;
use crate::{AgentName, Timestamp, TraceId, Username, is_same_name};

/// One request's identity, as the dispatcher established it. A ticket keeps it, so that staff act under the same scope.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caller {
    pub agent: AgentName,
    pub authority: Authority,
    /// The person acting in the agent's place, from a ticket or the playground.
    pub staff: Option<Username>,
    /// The application's own id for the customer: `context.user_id`, or else the scope's `customer_id`.
    pub user_id: Option<String>,
    pub scope: Scope,
    /// The request's `context`, less `user_id` and `now`.
    pub context: Map<String, Value>,
    pub turn: Option<Turn>,
    pub trace_id: TraceId,
    /// When the customer spoke. Relative dates count from here.
    pub spoke_at: Timestamp,
    /// The model's own account of why it made the request.
    pub reason: Option<String>,
    pub idempotency_key: Option<String>,
    /// Narrows what the role grants, for this request.
    pub available_actions: Option<Vec<String>>,
}

impl Caller {
    /// `user_id`, where it says more than the scope does. Only this can tell two callers of one scope apart.
    pub fn named_user(&self) -> Option<&str> {
        self.user_id.as_deref().filter(|id| self.scope.customer().as_deref() != Some(*id))
    }

    /// `context.customer`: what staff should know of the customer, on a request that has no field for it.
    pub fn customer_details(&self) -> Map<String, Value> {
        self.context.get("customer").and_then(Value::as_object).cloned().unwrap_or_default()
    }

    /// A caller that names no user may be serving any.
    pub fn is_for_another_user_than(&self, other: &Self) -> bool {
        self.named_user().zip(other.named_user()).is_some_and(|(one, other)| one != other)
    }

    /// With no user and no scope to go by, only the session shows that two requests are about one customer.
    pub fn shares_customer_with(&self, other: &Self) -> bool {
        let [session, other_session] = [self, other].map(|caller| caller.turn.as_ref().map(|turn| &turn.session_key));
        let is_same = match (self.named_user(), other.named_user()) {
            (Some(one), Some(other)) => one == other,
            _ if !self.scope.0.is_empty() => true,
            (None, None) => session == other_session,
            _ => session.is_some() && session == other_session,
        };
        is_same && self.scope.key() == other.scope.key()
    }

    /// Leaves nothing of the customer. Every field is named, so that a new one cannot be overlooked.
    pub fn erase(&mut self) {
        let Self {
            user_id,
            scope,
            context,
            turn,
            reason,
            idempotency_key,
            agent: _,
            authority: _,
            staff: _,
            trace_id: _,
            spoke_at: _,
            available_actions: _,
        } = self;
        (*user_id, *scope, *context, *turn, *reason, *idempotency_key) = Default::default();
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Authority {
    /// What the config file grants this role.
    Role(String),
    /// Whoever runs `agent-reach call`. They hold the config file, so every action is theirs. Approvals still apply.
    Operator,
}

/// The values that the application gave for its role's scope fields. A field that it left out is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Scope(pub BTreeMap<String, Value>);

impl Scope {
    pub fn from_context(fields: &[String], context: &Map<String, Value>) -> Self {
        let given = |value: &&Value| value.is_number() || value.as_str().is_some_and(|text| !text.trim().is_empty());
        let values = fields.iter().filter_map(|field| Some((field.clone(), context.get(field).filter(given)?.clone())));
        Self(values.collect())
    }

    /// No other field is taken for a customer: erasing by a `tenant_id` would erase a whole tenant.
    pub fn customer(&self) -> Option<String> {
        let (_, id) = self.0.iter().find(|(field, _)| is_same_name(field, "customer_id"))?;
        Some(plain_text(id).into_owned())
    }

    /// The same text for the same scope, whether an id came as `7` or `"7"`.
    pub fn key(&self) -> String {
        let text = |value: &Value| plain_text(value).into_owned();
        self.0.iter().map(|(field, value)| (field.clone(), text(value))).collect::<Value>().to_string()
    }
}

/// The part of a session that runs from one answer to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Turn {
    /// As the application named it.
    pub session_id: String,
    /// The session bound to its agent and scope. Two agents or two customers never share one.
    pub session_key: String,
    pub number: i64,
}
