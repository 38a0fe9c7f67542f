//! A session's side of a ticket: the answer that waits for revision, the one open ticket, and what joins it.

use reach_core::tickets::{HistoryEvent, Message, Speaker, Ticket, TicketReason, TicketStatus};
use reach_core::{Caller, TicketId, Timestamp, fingerprint};

use super::opening::CustomerDetails;
use super::{Inquiry, Tickets, records};
use crate::store::{Json, Tx, sql};
use crate::{Error, Result};

const MOST_FOLLOW_UPS: usize = 1000;

impl Tickets {
    /// The ticket that this very request opened or joined before, or else its session's open one, which it joins now.
    pub(crate) async fn join(&self, tx: &mut Tx, inquiry: &Inquiry) -> Result<Option<Ticket>> {
        let caller = &inquiry.caller;
        if let Some(ticket) = repeated(tx, caller).await? {
            return Ok(Some(ticket));
        }
        let Some(mut ticket) = open_conversation(tx, caller).await? else { return Ok(None) };
        check_user(caller, &ticket.caller)?;
        ticket.priority = ticket.priority.max(inquiry.priority);
        let mut later = inquiry.context.clone();
        later.tool_calls = self.base.sessions.in_turn(&mut *tx, caller).await?;
        self.keep_attachments(tx, &later).await?;
        let (mut contents, now) = (records::contents(&mut *tx, &ticket).await?, self.base.clock.now());
        check_room(&contents.context.follow_ups)?;
        let joined = if contents.context.absorb(later, ticket.life.status() == TicketStatus::Open, now) {
            ticket.life.hear(now)
        } else {
            ticket.life.record(HistoryEvent::Joined, now)
        };
        records::store_contents(tx, &ticket, &contents).await?;
        self.apply(tx, &ticket, joined).await?;
        remember_request(tx, caller, &ticket.id).await?;
        self.end_turn(tx, inquiry, None).await?;
        Ok(Some(ticket))
    }

    /// Opens the session's ticket, which ends the turn. Try [`Self::join`] first.
    pub(crate) async fn hand_over(&self, tx: &mut Tx, mut inquiry: Inquiry, reason: TicketReason) -> Result<Ticket> {
        self.gather(tx, &mut inquiry).await?;
        self.end_turn(tx, &inquiry, None).await?;
        let ticket = self.open(tx, inquiry, reason, None).await?;
        remember_request(tx, &ticket.caller, &ticket.id).await?;
        Ok(ticket)
    }

    pub(crate) async fn join_or_hand_over(
        &self,
        tx: &mut Tx,
        inquiry: Inquiry,
        reason: TicketReason,
    ) -> Result<Ticket> {
        match self.join(tx, &inquiry).await? {
            Some(ticket) => Ok(ticket),
            None => self.hand_over(tx, inquiry, reason).await,
        }
    }

    /// Has the session remember what the customer said, and gives it to the person who has the conversation, if any.
    pub(crate) async fn relay(&self, tx: &mut Tx, caller: &Caller, message: Message) -> Result<Option<Ticket>> {
        if let Some(ticket) = repeated(tx, caller).await? {
            return Ok(Some(ticket).filter(|ticket| ticket.life.timer().is_some()));
        }
        self.base.sessions.record_in(tx, caller, &message).await?;
        let Some(mut ticket) = open_conversation(tx, caller).await? else { return Ok(None) };
        check_user(caller, &ticket.caller)?;
        let mut contents = records::contents(&mut *tx, &ticket).await?;
        check_room(&contents.context.follow_ups)?;
        contents.context.follow_ups.push(message);
        self.keep_attachments(tx, &contents.context).await?;
        records::store_contents(tx, &ticket, &contents).await?;
        let heard = ticket.life.hear(self.base.clock.now());
        self.apply(tx, &ticket, heard).await?;
        remember_request(tx, caller, &ticket.id).await?;
        Ok(Some(ticket))
    }

    /// Has the session remember the exchange, for a later ticket to show.
    pub(crate) async fn end_turn(&self, tx: &mut Tx, inquiry: &Inquiry, answer: Option<&str>) -> Result<()> {
        let (Inquiry { caller, context, .. }, sessions) = (inquiry, &self.base.sessions);
        let Some(turn) = &caller.turn else { return Ok(()) };
        let relayed: Vec<Message> = sessions.in_turn(&mut *tx, caller).await?;
        if relayed.last().is_none_or(|last| last.text != context.user_query) {
            let question = Message::new(Speaker::Customer, &context.user_query, caller.spoke_at);
            sessions.record_in(tx, caller, &Message { attachments: context.attachments.clone(), ..question }).await?;
        }
        if let Some(answer) = answer {
            sessions.record_in(tx, caller, &Message::new(Speaker::Agent, answer, self.base.clock.now())).await?;
        }
        if !context.customer.is_empty() {
            sessions.record_in(tx, caller, &CustomerDetails(context.customer.clone())).await?;
        }
        sessions.end_turn(tx, turn).await
    }

    /// Keeps the answer, so that it becomes a ticket if the agent does not come back.
    pub(crate) async fn await_revision(&self, tx: &mut Tx, inquiry: &Inquiry) -> Result<()> {
        let caller = &inquiry.caller;
        let deadline = self.base.clock.now() + self.base.config().escalation.revise_within;
        sql("INSERT INTO pre_reviews (session_key, user_id, deadline, body) VALUES ($1, $2, $3, $4)")
            .bind(caller.turn.as_ref().map(|turn| &turn.session_key))
            .bind(&caller.user_id)
            .bind(deadline)
            .bind(Json(inquiry))
            .run(tx)
            .await?;
        self.timers.expect(tx, deadline);
        Ok(())
    }

    /// The answer that `next` is a second try at. Its fallback is called off.
    ///
    /// If `next` is about other words, the first question would never be answered. So that gets its ticket now, for
    /// `reason`, and `next` can join it.
    pub(crate) async fn take_pre_review(
        &self,
        tx: &mut Tx,
        next: &Inquiry,
        reason: TicketReason,
    ) -> Result<Option<Inquiry>> {
        let Some(turn) = &next.caller.turn else { return Ok(None) };
        let query = sql("DELETE FROM pre_reviews WHERE session_key = $1 RETURNING body").bind(&turn.session_key);
        let Some(Json(mut first)) = query.optional::<Json<Inquiry>>(&mut *tx).await? else { return Ok(None) };
        check_user(&next.caller, &first.caller)?;
        if !next.context.has_moved_on_from(&first.context) {
            return Ok(Some(first));
        }
        first.route_like(&self.base.config(), next);
        self.join_or_hand_over(tx, first, reason).await.map(|_| None)
    }

    /// Opens tickets for up to `limit` answers whose agents never came back.
    pub(super) async fn give_up_on_revisions(&self, tx: &mut Tx, now: Timestamp, limit: i64) -> Result<()> {
        let statement = "DELETE FROM pre_reviews WHERE session_key IN
                         (SELECT session_key FROM pre_reviews WHERE deadline <= $1 ORDER BY deadline LIMIT $2)
                         RETURNING body";
        for Json(inquiry) in sql(statement).bind(now).bind(limit).all(&mut *tx).await? {
            // Someone may have reopened the session's ticket in the meantime. If that is full, the words can go nowhere.
            match self.join_or_hand_over(tx, inquiry, TicketReason::NoRevision).await {
                Ok(_) | Err(Error::Refused { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

pub(super) async fn open_conversation(tx: &mut Tx, caller: &Caller) -> Result<Option<Ticket>> {
    let Some(turn) = &caller.turn else { return Ok(None) };
    let query =
        sql("SELECT head FROM tickets WHERE session_key = $1 AND kind = 'conversation' AND status <> 'resolved'");
    Ok(records::heads(tx, query.bind(&turn.session_key)).await?.pop())
}

/// A session has one ticket, and two users must not share its words or its reply.
fn check_user(caller: &Caller, first: &Caller) -> Result<()> {
    if !caller.is_for_another_user_than(first) {
        return Ok(());
    }
    Err(Error::conflict("session_taken", "this session_id is in use for another user_id; give each user their own"))
}

fn check_room(follow_ups: &[Message]) -> Result<()> {
    if follow_ups.len() < MOST_FOLLOW_UPS {
        return Ok(());
    }
    Err(Error::too_large(format!(
        "this session's ticket already holds {MOST_FOLLOW_UPS} messages; wait for its outcome"
    )))
}

/// Two customers never share a ticket because their application gave both the same key.
fn request_key(caller: &Caller) -> Option<String> {
    let session = caller.turn.as_ref().map_or("", |turn| &turn.session_key);
    let (customer, key) = (caller.user_id.as_deref().unwrap_or_default(), caller.idempotency_key.as_deref()?);
    Some(fingerprint(&[caller.agent.as_str(), &caller.scope.key(), session, customer, key]))
}

async fn repeated(tx: &mut Tx, caller: &Caller) -> Result<Option<Ticket>> {
    let Some(key) = request_key(caller) else { return Ok(None) };
    let query = sql("SELECT head FROM ticket_requests JOIN tickets ON id = ticket_id WHERE request_key = $1");
    Ok(records::heads(tx, query.bind(key)).await?.pop())
}

async fn remember_request(tx: &mut Tx, caller: &Caller, ticket: &TicketId) -> Result<()> {
    let Some(key) = request_key(caller) else { return Ok(()) };
    sql("INSERT INTO ticket_requests (request_key, ticket_id) VALUES ($1, $2)").bind(key).bind(ticket).run(tx).await?;
    Ok(())
}
