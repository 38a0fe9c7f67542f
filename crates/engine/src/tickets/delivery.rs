//! Takes an outcome back to the agent's application, and knows whether it arrived.

use std::sync::Arc;

use reach_core::tickets::{HistoryEvent, OutcomeId, Ticket, TicketOutcome};
use reach_core::{AgentName, Limit, Listing, TicketId, id_after};
use serde_json::json;

use super::{Tickets, records};
use crate::events::Topic;
use crate::store::{Db, Json, Query, Tx, sql};
use crate::{Error, Result};

impl Tickets {
    pub(super) fn start_delivery(self: &Arc<Self>) {
        // Weak, because this holds the outbox.
        let tickets = Arc::downgrade(self);
        self.outbox.when_agent_takes(Box::new(move |tx, id| {
            let tickets = tickets.upgrade();
            Box::pin(async move {
                match tickets {
                    Some(tickets) => tickets.mark_taken(tx, &id.into()).await,
                    None => Ok(()),
                }
            })
        }));
    }

    /// Offers the outcome by long poll, on the event stream and, if the agent has one, to its webhook.
    pub(super) async fn deliver(&self, tx: &mut Tx, ticket: &mut Ticket, mut outcome: TicketOutcome) -> Result<()> {
        if !ticket.has_listener() {
            return Ok(());
        }
        // Outcomes go in the order of their ids, and the last may have come from a machine whose clock is ahead.
        let last = sql("SELECT id FROM ticket_outcomes WHERE ticket_id = $1 AND id >= $2 ORDER BY id DESC LIMIT 1");
        let last: Option<OutcomeId> = last.bind(&ticket.id).bind(&outcome.id).optional(&mut *tx).await?;
        outcome.id = last.and_then(|last| id_after(last.as_str())).unwrap_or(outcome.id);
        ticket.undelivered_since.get_or_insert(outcome.at);
        records::store_head(tx, ticket).await?;
        let (agent, subject, body) = (&ticket.caller.agent, ticket.id.as_str(), json!(outcome));
        sql("INSERT INTO ticket_outcomes (id, ticket_id, agent, body) VALUES ($1, $2, $3, $4)")
            .bind(&outcome.id)
            .bind(&ticket.id)
            .bind(agent)
            .bind(Json(&body))
            .run(tx)
            .await?;
        let post = json!({ "type": "ticket.outcome", "timestamp": outcome.at, "data": body });
        self.outbox.post_to_agent(tx, agent, outcome.id.as_str(), subject, post).await?;
        self.base.events.tell(tx, agent, Topic::Outcome, subject, body).await
    }

    /// The outcomes that the agent's application has not taken, oldest first.
    pub async fn waiting_outcomes(
        &self,
        agent: &AgentName,
        cursor: Option<String>,
        limit: Limit,
    ) -> Result<Listing<TicketOutcome>> {
        let query = sql("SELECT body, delivered_at FROM ticket_outcomes
                         WHERE agent = $1 AND delivered_at IS NULL AND id > $2 ORDER BY id LIMIT $3");
        let query = query.bind(agent).bind(cursor.unwrap_or_default()).bind(limit.and_one_more());
        Ok(Listing::page(outcomes(&self.base.store, query).await?, limit, |last| last.id.to_string()))
    }

    /// The application has these outcomes. Saying so again changes nothing.
    pub async fn acknowledge(&self, agent: &AgentName, ids: &[OutcomeId]) -> Result<()> {
        let mut tx = self.base.store.begin().await?;
        for id in ids {
            let query = sql("SELECT agent FROM ticket_outcomes WHERE id = $1").bind(id);
            if query.optional::<AgentName>(&mut tx).await?.as_ref() != Some(agent) {
                return Err(Error::not_found(format_args!("outcome {id}")));
            }
            self.mark_taken(&mut tx, id).await?;
        }
        tx.commit().await
    }

    /// By reading a ticket, its agent takes the outcomes that it saw there.
    pub async fn take_outcomes(&self, agent: &AgentName, seen: &reach_core::tickets::TicketView) -> Result<()> {
        let untaken = seen.outcomes.iter().filter(|outcome| outcome.delivered_at.is_none());
        let untaken: Vec<_> = untaken.map(|outcome| outcome.id.clone()).collect();
        if untaken.is_empty() { Ok(()) } else { self.acknowledge(agent, &untaken).await }
    }

    /// A supervisor says that the customer was told some other way.
    pub(super) async fn vouch_for_outcomes(&self, tx: &mut Tx, ticket: &mut Ticket) -> Result<()> {
        let statement = "UPDATE ticket_outcomes SET delivered_at = $2 WHERE ticket_id = $1 AND delivered_at IS NULL
                         RETURNING id";
        for id in sql(statement).bind(&ticket.id).bind(self.base.clock.now()).all::<OutcomeId>(&mut *tx).await? {
            self.outbox.withdraw_post(tx, id.as_str()).await?;
        }
        ticket.undelivered_since = None;
        records::store_head(tx, ticket).await
    }

    async fn mark_taken(&self, tx: &mut Tx, id: &OutcomeId) -> Result<()> {
        let now = self.base.clock.now();
        let statement = "UPDATE ticket_outcomes SET delivered_at = $2 WHERE id = $1 AND delivered_at IS NULL
                         RETURNING ticket_id";
        let Some(ticket_id) = sql(statement).bind(id).bind(now).optional(&mut *tx).await? else { return Ok(()) };
        self.outbox.withdraw_post(tx, id.as_str()).await?;
        let mut ticket = records::head(&mut *tx, &ticket_id).await?;
        let waiting = outcomes_of(&mut *tx, &ticket_id).await?.into_iter().filter(|left| left.delivered_at.is_none());
        ticket.undelivered_since = waiting.map(|outcome| outcome.at).min();
        self.apply(tx, &ticket, ticket.life.record(HistoryEvent::Delivered, now)).await
    }
}

pub(super) async fn outcomes_of(db: impl Db, ticket: &TicketId) -> Result<Vec<TicketOutcome>> {
    outcomes(db, sql("SELECT body, delivered_at FROM ticket_outcomes WHERE ticket_id = $1 ORDER BY id").bind(ticket))
        .await
}

async fn outcomes(db: impl Db, query: Query) -> Result<Vec<TicketOutcome>> {
    let rows = query.all(db).await?.into_iter();
    Ok(rows.map(|(Json(outcome), delivered_at)| TicketOutcome { delivered_at, ..outcome }).collect())
}
