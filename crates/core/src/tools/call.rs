//! A tool call as the agent asks for it, as it is answered, and as a ticket shows it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Truncation;
use crate::collab::Lock;
use crate::json::Rendered;
use crate::status::{Fault, Status};
use crate::{TicketId, Timestamp, WriteId};

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolRequest {
    /// `connector.action`
    pub action: String,
    /// An object, or a string that holds one.
    #[serde(default)]
    pub args: Value,
    /// Check and repair the arguments, but send nothing.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ToolReply {
    pub status: Status,
    /// The arguments as repaired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub result: Option<Rendered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_id: Option<TicketId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Fault>,
    /// The lock that kept a write from being sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lock: Option<Box<Lock>>,
    /// What was left out of `result` to fit its cap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<Truncation>,
    /// The result in compact form and marked as data, if the action asks for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Something more that the model should know, such as why a write that was done has no result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// This is the outcome of an earlier write. Nothing was sent again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeated: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    /// For the engine's own callers, to follow the write by.
    #[serde(skip)]
    pub write_id: Option<WriteId>,
}

impl ToolReply {
    pub fn new(status: Status) -> Self {
        Self {
            status,
            args: None,
            result: None,
            question: None,
            ticket_id: None,
            error: None,
            lock: None,
            truncated: None,
            text: None,
            note: None,
            repeated: false,
            cached: false,
            write_id: None,
        }
    }

    pub fn faulted(status: Status, fault: Fault) -> Self {
        Self { error: Some(fault), ..Self::new(status) }
    }

    pub fn locked(lock: Lock) -> Self {
        Self { error: Some(lock.fault()), lock: Some(Box::new(lock)), ..Self::new(Status::Locked) }
    }

    pub fn asking(question: String) -> Self {
        Self { question: Some(question), ..Self::new(Status::NeedsInput) }
    }

    pub fn noting(status: Status, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..Self::new(status) }
    }

    pub fn result_value(&self) -> Option<Value> {
        self.result.as_ref().map(Rendered::value)
    }

    pub fn code(&self) -> Option<String> {
        self.error.as_ref().map(|fault| fault.code.clone())
    }

    pub fn add_note(&mut self, more: String) {
        self.note = Some(self.note.take().map(|note| format!("{note} {more}")).unwrap_or(more));
    }

    /// The error's message, or the question to ask.
    pub fn problem(&self) -> Option<&str> {
        self.error.as_ref().map(|fault| fault.message.as_str()).or(self.question.as_deref())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ActionKind {
    Read,
    /// Changes nothing, but is slow or costly.
    Compute,
    Write,
}

/// One call of a session's turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolCall {
    pub at: Timestamp,
    pub action: String,
    pub description: Option<String>,
    pub status: Status,
    pub args: Value,
    pub result: Option<Value>,
    /// The error, or the question that the agent was told to ask.
    pub problem: Option<String>,
    /// The error's.
    pub code: Option<String>,
    /// Nothing was sent.
    #[serde(default)]
    pub dry_run: bool,
}
