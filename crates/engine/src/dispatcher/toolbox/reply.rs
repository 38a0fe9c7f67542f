//! What a model gets back from a call.

use reach_core::TicketId;
use reach_core::json::render;
use reach_core::reach::{Fault, Outcome, Status};
use reach_core::tools::{ToolReply, Truncation};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::ToolDefinition;
use super::waiting::TicketNews;
use crate::{Error, Refusal, Result};

#[derive(Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum ModelReply {
    Reach(Outcome),
    Ticket(TicketNews),
    Tools {
        status: Status,
        tools: Vec<ToolDefinition>,
    },
    Rest {
        status: Status,
        result: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        truncated: Option<Truncation>,
    },
}

impl ModelReply {
    /// Leaves out the tickets that experiences came from, which are other customers'.
    pub(super) fn of(mut outcome: Outcome) -> Self {
        let experiences = match &mut outcome {
            Outcome::Knowledge(reply) => Some(&mut reply.experiences),
            Outcome::Conversation(reply) => reply.experiences.as_mut(),
            _ => None,
        };
        experiences.into_iter().flatten().for_each(|experience| experience.ticket_id = None);
        Self::Reach(outcome)
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Reach(outcome) => outcome.status(),
            Self::Ticket(news) => news.status,
            Self::Tools { status, .. } | Self::Rest { status, .. } => *status,
        }
    }

    /// Whether the call failed. Waiting for a person, or being asked to draft again, is no failure.
    pub fn is_error(&self) -> bool {
        !matches!(self.status(), Status::Ok | Status::Pending | Status::Revise)
    }

    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Self::Reach(Outcome::Tool(reply)) => reply.error.as_ref(),
            Self::Reach(Outcome::Collab(reply)) => reply.error.as_ref(),
            _ => None,
        }
    }

    pub fn tool(&self) -> Option<&ToolReply> {
        if let Self::Reach(Outcome::Tool(reply)) = self { Some(reply) } else { None }
    }

    /// The ticket on which a call's outcome depends.
    pub fn ticket_id(&self) -> Option<&TicketId> {
        if let Self::Ticket(news) = self { Some(&news.ticket_id) } else { self.tool()?.ticket_id.as_ref() }
    }

    pub fn json(&self) -> Box<RawValue> {
        render(self).expect("a reply is plain data")
    }

    /// What to put before the model in place of [`Self::json`], if the action asks for a compact result.
    pub fn compact_text(&self) -> Option<String> {
        let Self::Reach(Outcome::Tool(reply)) = self else { return None };
        let text = reply.text.as_ref()?;
        let rest = Self::from(ToolReply { result: None, text: None, ..reply.clone() });
        Some(format!("{}\n{text}", rest.json()))
    }

    /// The content of the tool message.
    pub fn text(&self) -> String {
        self.compact_text().unwrap_or_else(|| self.json().get().to_owned())
    }

    pub(super) fn from_refusal(error: Error) -> Result<Self> {
        let Error::Refused { refusal, code, message, .. } = error else { return Err(error) };
        Ok(Self::from(match refusal {
            Refusal::Invalid | Refusal::TooLarge => ToolReply::asking(message),
            Refusal::Forbidden => ToolReply::faulted(Status::Denied, Fault::new(code, message)),
            _ => ToolReply::faulted(Status::Error, Fault::new(code, message)),
        }))
    }
}

impl From<ToolReply> for ModelReply {
    fn from(reply: ToolReply) -> Self {
        Self::Reach(Outcome::Tool(reply))
    }
}
