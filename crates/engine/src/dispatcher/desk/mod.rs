//! Conversations: the answer gate, hand-overs, and what staff do with a ticket.

mod gate;
mod staff;

use reach_core::reach::Status;
use reach_core::tickets::gate::holding_line;
use reach_core::tickets::{
    AnswerRequest, ConversationReply, Message, MessageRequest, OutputRequest, Speaker, Ticket, TicketContext,
    TicketReason, Upload, check_text,
};
use reach_core::traces::SpanKind;
use reach_core::{Caller, Language, SpanId};

use crate::tickets::Inquiry;
use crate::traces::Span;
use crate::{Engine, Result};

impl Engine {
    pub(super) async fn hand_over(
        &self,
        caller: &Caller,
        request: AnswerRequest,
        span: &mut Span,
    ) -> Result<ConversationReply> {
        let inquiry = self.inquiry(caller, &request, span).await?;
        self.call_person(inquiry, &request.attachments, TicketReason::Requested, span).await
    }

    pub(super) async fn unusable_output(
        &self,
        caller: &Caller,
        request: OutputRequest,
        span: &mut Span,
    ) -> Result<ConversationReply> {
        span.set("output", &request.text);
        let mut inquiry = Inquiry::new(&self.base.config(), caller);
        inquiry.context.user_query = request.user_query.unwrap_or_default();
        inquiry.context.raw_output = Some(request.text);
        self.call_person(inquiry, &[], TicketReason::UnusableOutput, span).await
    }

    /// Gives a person the turn that the engine's own model could not finish.
    pub(super) async fn abandon_run(
        &self,
        caller: &Caller,
        parent: Option<SpanId>,
        request: &AnswerRequest,
        why: String,
        output: Option<String>,
    ) -> Result<ConversationReply> {
        let caller = Caller { reason: Some(why), ..caller.clone() };
        let mut span = self.base.traces.request(&caller, parent, SpanKind::Answer, "human");
        let mut inquiry = self.inquiry(&caller, request, &mut span).await?;
        inquiry.context.raw_output = output;
        let reply = self.call_person(inquiry, &request.attachments, TicketReason::ModelFailed, &mut span).await?;
        span.finish(reply.status).await;
        Ok(reply)
    }

    pub(super) async fn relay(
        &self,
        caller: &Caller,
        request: MessageRequest,
        span: &mut Span,
    ) -> Result<ConversationReply> {
        if request.attachments.is_empty() || !request.text.trim().is_empty() {
            check_text("text", &request.text)?;
        }
        span.set("user_query", &request.text);
        let mut tx = self.base.store.begin().await?;
        let attachments = self.tickets.receive_attachments(&mut tx, caller, &request.attachments).await?;
        let message = Message { attachments, ..Message::new(Speaker::Customer, request.text, caller.spoke_at) };
        let ticket = self.tickets.relay(&mut tx, caller, message).await?;
        tx.commit().await?;
        // With no holding line, since the customer may be answering a person's question.
        Ok(match ticket {
            Some(ticket) => ConversationReply { answer: None, ..self.pending(ticket, span) },
            None => ConversationReply::new(Status::Ok),
        })
    }

    async fn inquiry(&self, caller: &Caller, request: &AnswerRequest, span: &mut Span) -> Result<Inquiry> {
        request.check()?;
        let blank = Inquiry::new(&self.base.config(), caller);
        let context = TicketContext {
            user_query: request.user_query.clone(),
            messages: request.conversation(),
            draft: request.draft().map(str::to_owned),
            confidence: request.confidence,
            citations: self.knowledge.cite(caller, &request.citations).await?,
            customer: caller.customer_details().into_iter().chain(request.customer.clone()).collect(),
            ..blank.context
        };
        span.set("user_query", &context.user_query);
        span.set("draft", &context.draft);
        span.set("confidence", &context.confidence);
        span.set("citations", &context.citations);
        let (queue, priority) = (request.queue.clone().unwrap_or(blank.queue), request.priority.unwrap_or_default());
        Ok(Inquiry { caller: blank.caller, queue, priority, context })
    }

    async fn call_person(
        &self,
        mut inquiry: Inquiry,
        files: &[Upload],
        reason: TicketReason,
        span: &mut Span,
    ) -> Result<ConversationReply> {
        let mut tx = self.base.store.begin().await?;
        inquiry.context.attachments = self.tickets.receive_attachments(&mut tx, &inquiry.caller, files).await?;
        if let Some(first) = self.tickets.take_pre_review(&mut tx, &inquiry, reason).await? {
            inquiry.follow(&self.base.config(), first);
        }
        let ticket = self.tickets.join_or_hand_over(&mut tx, inquiry, reason).await?;
        tx.commit().await?;
        Ok(self.pending(ticket, span))
    }

    fn pending(&self, ticket: Ticket, span: &mut Span) -> ConversationReply {
        span.set("ticket_id", &ticket.id);
        span.set("reason", &ticket.reason);
        let config = self.base.config();
        let language = if ticket.headline.is_empty() { config.language } else { Language::of(&ticket.headline) };
        ConversationReply {
            answer: Some(config.escalation.holding_line.as_deref().unwrap_or(holding_line(language)).to_owned()),
            ticket_id: Some(ticket.id),
            reason: Some(ticket.reason),
            ..ConversationReply::new(Status::Pending)
        }
    }
}
