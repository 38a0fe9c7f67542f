//! Opens a ticket, with the context that its session holds.

use reach_core::tickets::{
    Contents, Life, Message, Priority, Speaker, Ticket, TicketContext, TicketKind, TicketReason, WriteCase,
    WriteQuestion, headline,
};
use reach_core::{Caller, Role, SpanId, fresh_id};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Tickets, records};
use crate::Result;
use crate::config::Config;
use crate::sessions::Step;
use crate::store::{Tx, sql};

impl Step for Message {
    const KIND: &'static str = "message";
}

/// What the application last said of a session's customer.
#[derive(Serialize, Deserialize)]
pub(super) struct CustomerDetails(pub Map<String, Value>);

impl Step for CustomerDetails {
    const KIND: &'static str = "customer";
}

/// A case that may need a person.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Inquiry {
    pub caller: Caller,
    pub queue: String,
    pub priority: Priority,
    pub context: TicketContext,
}

impl Inquiry {
    /// One with nothing in it yet, in its agent's queue.
    pub fn new(config: &Config, caller: &Caller) -> Self {
        Self {
            caller: caller.clone(),
            queue: config.queue_of(&caller.agent).to_owned(),
            priority: Priority::default(),
            context: TicketContext {
                agent_reason: caller.reason.clone(),
                customer: caller.customer_details(),
                ..TicketContext::default()
            },
        }
    }

    /// Fills in what the agent sent with its first draft and left out of this request.
    pub fn follow(&mut self, config: &Config, first: Self) {
        self.route_like(config, &first);
        self.context.follow(first.context);
    }

    /// Takes the other's queue unless this names its own, and the higher priority.
    pub(super) fn route_like(&mut self, config: &Config, other: &Self) {
        if self.queue == config.queue_of(&self.caller.agent) {
            self.queue.clone_from(&other.queue);
        }
        self.priority = self.priority.max(other.priority);
    }
}

impl Tickets {
    /// Adds the turn's tool calls, and the conversation and the customer's details unless the application sent its own.
    pub(super) async fn gather(&self, tx: &mut Tx, Inquiry { caller, context, .. }: &mut Inquiry) -> Result<()> {
        context.tool_calls = self.base.sessions.in_turn(&mut *tx, caller).await?;
        if context.customer.is_empty()
            && let Some(CustomerDetails(known)) = self.base.sessions.in_session(&mut *tx, caller).await?.pop()
        {
            context.customer = known;
        }
        let mut said: Vec<Message> = self.base.sessions.in_session(tx, caller).await?;
        let is_the_question = |last: &mut Message| {
            last.role == Speaker::Customer && (context.user_query.is_empty() || last.text == context.user_query)
        };
        if let Some(question) = said.pop_if(is_the_question) {
            context.user_query = question.text;
            if context.attachments.is_empty() {
                context.attachments = question.attachments;
            }
        }
        if context.messages.is_empty() {
            context.messages = said;
        } else {
            // An application's own list has no files in it.
            context.messages.extend(said.into_iter().filter(|message| !message.attachments.is_empty()));
        }
        Ok(())
    }

    pub(super) async fn open(
        &self,
        tx: &mut Tx,
        inquiry: Inquiry,
        reason: TicketReason,
        write: Option<WriteCase>,
    ) -> Result<Ticket> {
        let Inquiry { caller, queue, priority, context } = inquiry;
        let policy = self.base.config().escalation.policy_for(&queue, &caller.agent, reason, priority);
        let (kind, least, headline) = match &write {
            Some(write) => (TicketKind::Write, write.least_tier, write.headline()),
            None => (TicketKind::Conversation, Role::Frontline, headline(&context.user_query)),
        };
        let mut staffing = self.staffing(tx).await?;
        staffing.weigh(tx, &policy).await?;
        let created_at = self.base.clock.now();
        let needs_consent = write.as_ref().is_some_and(|write| write.question != WriteQuestion::Unknown);
        let asker = caller.staff.as_ref().filter(|_| needs_consent);
        let (life, created) = Life::open(kind, policy, least, asker, reason, &staffing.at(created_at));
        let ticket = Ticket {
            id: fresh_id("t"),
            number: sql("SELECT COALESCE(MAX(number), 0) + 1 FROM tickets").one(&mut *tx).await?,
            created_at,
            reason,
            queue,
            priority,
            headline,
            caller,
            span_id: SpanId::random(),
            life,
            undelivered_since: None,
        };
        records::insert_head(tx, &ticket).await?;
        self.keep_attachments(tx, &context).await?;
        records::store_contents(tx, &ticket, &Contents { context, write, ..Contents::default() }).await?;
        self.announce(tx, &ticket, created).await?;
        Ok(ticket)
    }
}
