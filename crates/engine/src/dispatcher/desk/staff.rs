//! What staff do with a ticket that takes another reach: reading its sources, teaching from it, and running tools.

use std::sync::Arc;

use reach_core::knowledge::KnowledgeRequest;
use reach_core::reach::{Outcome, Reach, Reply};
use reach_core::tickets::{Action, Resolve, Ticket, TicketRef, TicketView, Verb};
use reach_core::tools::{ToolCall, ToolRequest};
use reach_core::{Caller, Permission, Staff, TicketId};

use crate::accounts::{Principal, require};
use crate::store::Tx;
use crate::tickets::BulkOutcome;
use crate::{Engine, Result};

impl Engine {
    pub async fn ticket(&self, reader: &Principal, id: &TicketId) -> Result<TicketView> {
        self.with_standing(self.tickets.view(reader, id).await?).await
    }

    pub async fn reveal_ticket(&self, staff: &Staff, id: &TicketId, reason: Option<String>) -> Result<TicketView> {
        self.with_standing(self.tickets.reveal(staff, id, reason).await?).await
    }

    pub async fn resolve_ticket(&self, staff: &Staff, id: &TicketId, command: &Resolve) -> Result<()> {
        command.check()?;
        let target = TicketRef { id: id.clone(), version: command.version };
        let (mut tx, ticket) = self.tickets.begin(staff, &target, Action::Resolve).await?;
        self.reply_and_learn(&mut tx, ticket, staff, command).await?;
        tx.commit().await
    }

    /// Sends one reply to several customers, claiming each ticket that nobody has.
    pub async fn resolve_tickets(
        &self,
        staff: &Staff,
        tickets: &[TicketRef],
        command: &Resolve,
    ) -> Result<BulkOutcome> {
        command.check()?;
        let mut outcome = BulkOutcome::for_tickets(tickets)?;
        BulkOutcome::check_copies(tickets, &command.attachments)?;
        let mut tx = self.base.store.begin().await?;
        for target in tickets {
            if let Some(ticket) = outcome.note(&target.id, self.claim_and_resolve(&mut tx, staff, target).await)? {
                self.reply_and_learn(&mut tx, ticket, staff, command).await?;
            }
        }
        tx.commit().await?;
        Ok(outcome)
    }

    /// Runs a tool as the ticket's agent would, under the same grants, scope and approval rules.
    pub async fn run_ticket_tool(
        self: &Arc<Self>,
        staff: &Staff,
        id: &TicketId,
        request: ToolRequest,
    ) -> Result<Reply> {
        if request.dry_run {
            let ticket = self.tickets.head(id).await?;
            ticket.life.permit(staff, Verb::RunTool)?;
            return self.dispatch_from(&ticket, staff, Reach::Tool(request)).await;
        }
        let target = TicketRef { id: id.clone(), version: None };
        let (tx, ticket) = self.tickets.begin(staff, &target, Action::RunTool(request.action.clone())).await?;
        tx.commit().await?;
        let ToolRequest { action, args, .. } = request.clone();
        let reply = self.dispatch_from(&ticket, staff, Reach::Tool(request)).await?;
        if let Outcome::Tool(answered) = &reply.outcome {
            let call = ToolCall {
                at: self.base.clock.now(),
                description: self.describe(&action),
                action,
                status: answered.status,
                args: answered.args.clone().unwrap_or(args),
                result: answered.result_value(),
                problem: answered.problem().map(str::to_owned),
                code: answered.code(),
                dry_run: false,
            };
            self.tickets.show_call(id, call).await?;
        }
        Ok(reply)
    }

    /// Searches what the ticket's agent may search, and the experiences of the ticket's queue.
    pub async fn search_from_ticket(
        self: &Arc<Self>,
        staff: &Staff,
        id: &TicketId,
        request: KnowledgeRequest,
    ) -> Result<Reply> {
        require(staff, Permission::WorkTickets)?;
        let ticket = self.tickets.head(id).await?;
        let request = KnowledgeRequest { queue: Some(ticket.queue.clone()), ..request };
        self.dispatch_from(&ticket, staff, Reach::Knowledge(request)).await
    }

    async fn dispatch_from(self: &Arc<Self>, ticket: &Ticket, staff: &Staff, reach: Reach) -> Result<Reply> {
        let caller = Caller {
            staff: Some(staff.username.clone()),
            spoke_at: self.base.clock.now(),
            // These three were said of the agent's own request.
            reason: None,
            idempotency_key: None,
            available_actions: None,
            ..ticket.caller.clone()
        };
        self.dispatch(&caller, Some(ticket.span_id.clone()), reach).await
    }

    async fn claim_and_resolve(&self, tx: &mut Tx, staff: &Staff, target: &TicketRef) -> Result<Ticket> {
        let mut target = target.clone();
        if self.tickets.is_unclaimed_conversation(tx, &target.id).await? {
            self.tickets.perform(tx, staff, &target, Action::Claim).await?;
            target.version = None;
        }
        self.tickets.perform(tx, staff, &target, Action::Resolve).await
    }

    async fn reply_and_learn(&self, tx: &mut Tx, mut ticket: Ticket, staff: &Staff, command: &Resolve) -> Result<()> {
        let (contents, mut resolution, lesson) = self.tickets.reply(tx, &ticket, staff, command).await?;
        resolution.experience_id = self.knowledge.learn(tx, lesson).await?;
        self.tickets.conclude(tx, &mut ticket, contents, resolution).await
    }

    async fn with_standing(&self, mut view: TicketView) -> Result<TicketView> {
        self.knowledge.restand(&mut view.context.citations).await?;
        Ok(view)
    }
}
