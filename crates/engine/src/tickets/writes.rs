//! Tickets about write actions. The tools reach runs the write; this keeps the question and the decision.

use reach_core::tickets::{
    Action, Cause, Contents, HistoryEvent, Resolution, ResolutionKind, TicketReason, TicketRef, WriteCase,
    WriteDecision, WriteOutcome, WriteQuestion,
};
use reach_core::{Caller, Staff, TicketId};

use super::conversation::open_conversation;
use super::{Inquiry, Tickets, records};
use crate::store::Tx;
use crate::{Error, Result};

impl Tickets {
    /// Opens a ticket of its own about a write, with the context of the caller's turn.
    pub(crate) async fn open_write(&self, tx: &mut Tx, caller: &Caller, case: WriteCase) -> Result<TicketId> {
        let reason = match case.question {
            WriteQuestion::Approval => TicketReason::Approval,
            WriteQuestion::Repeat => TicketReason::RepeatedWrite,
            WriteQuestion::Unknown => TicketReason::UnknownWrite,
        };
        let mut inquiry = Inquiry::new(&self.base.config(), caller);
        if let Some(conversation) = open_conversation(tx, caller).await?
            && !caller.is_for_another_user_than(&conversation.caller)
        {
            let known = records::contents(&mut *tx, &conversation).await?.context.customer;
            inquiry.context.customer = known.into_iter().chain(inquiry.context.customer).collect();
            (inquiry.queue, inquiry.priority) = (conversation.queue, conversation.priority);
        }
        self.gather(tx, &mut inquiry).await?;
        Ok(self.open(tx, inquiry, reason, Some(case)).await?.id)
    }

    /// What a write's ticket asks, and who asked.
    pub(crate) async fn write_case(&self, id: &TicketId) -> Result<(Caller, WriteCase)> {
        let (ticket, contents) = records::whole(&self.base.store, id).await?;
        Ok((ticket.caller, case_of(&contents)?.clone()))
    }

    /// Resolves a write's ticket, or refuses a stale `version`, anyone but its owner, a decision that does not answer
    /// its question, or an owner below its least tier. An approval reaches the agent only with `finish_write`.
    pub(crate) async fn decide_write(
        &self,
        tx: &mut Tx,
        id: &TicketId,
        staff: &Staff,
        version: Option<i64>,
        decision: WriteDecision,
    ) -> Result<()> {
        let (_, contents) = records::whole(&mut *tx, id).await?;
        let asks_what_happened = case_of(&contents)?.question == WriteQuestion::Unknown;
        if asks_what_happened != matches!(decision, WriteDecision::Happened { .. } | WriteDecision::DidNotHappen { .. })
        {
            let wanted = if asks_what_happened { "say whether the write happened" } else { "approve or reject it" };
            return Err(Error::conflict("wrong_kind", format!("that does not answer this ticket; {wanted}")));
        }
        let mut ticket = self.perform(tx, staff, &TicketRef { id: id.clone(), version }, Action::Decide).await?;
        let resolution = Resolution::new(ResolutionKind::Decided, Some(&staff.username), self.base.clock.now());
        self.conclude(tx, &mut ticket, contents, Resolution { decision: Some(decision), ..resolution }).await
    }

    /// Shows on the ticket what came of the write, closes it if it is still open, and tells the agent.
    pub(crate) async fn finish_write(&self, tx: &mut Tx, id: &TicketId, outcome: WriteOutcome) -> Result<()> {
        let ((mut ticket, mut contents), now) = (records::whole(&mut *tx, id).await?, self.base.clock.now());
        let (cause, kind) = match outcome {
            WriteOutcome::Expired => (Cause::Expired, ResolutionKind::Expired),
            _ => (Cause::WriteEnded, ResolutionKind::Decided),
        };
        let finished =
            ticket.life.end(cause, now).unwrap_or_else(|_| ticket.life.record(HistoryEvent::WriteFinished, now));
        self.apply(tx, &ticket, finished).await?;
        let resolution = contents.resolution.take().unwrap_or_else(|| Resolution::new(kind, None, now));
        self.conclude(tx, &mut ticket, contents, Resolution { outcome: Some(outcome), ..resolution }).await
    }
}

fn case_of(contents: &Contents) -> Result<&WriteCase> {
    contents.write.as_ref().ok_or_else(|| Error::conflict("wrong_kind", "this ticket is not about a write; resolve it"))
}
