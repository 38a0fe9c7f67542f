//! Takes what is due from each lane, sends it, and records what came of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use reach_core::oncall::Contact;
use reach_core::{Period, Timestamp, TraceId};

use super::courier::{Courier, Receipt};
use super::lanes::{self, Attempt, Lease};
use super::letter::{Failure, Lane, Letter, Message};
use super::{DeliveryState, Outbox};
use crate::config::oncall::Channel;
use crate::store::{Json, Tx, sql};
use crate::{Error, Refusal, Result, outage};

impl Outbox {
    /// Sends a test message now. It keeps to the channel's rate like any other.
    pub(crate) async fn test(&self, lane: Lane, contact: Contact) -> Result<Attempt> {
        let mut tx = self.base.store.begin().await?;
        lanes::open(&mut tx, &lane).await?;
        let lease = Lease::take(&mut tx, &lane, self.base.clock.now()).await?.ok_or_else(|| {
            let message = "this channel is sending, or has just sent; try again in a few seconds";
            Error::refused(Refusal::TooMany, "channel_busy", message)
        })?;
        tx.commit().await?;
        let (id, letter) = (TraceId::random().to_string(), Letter::Test { contact });
        let test = Message { id, ticket_id: "".into(), letter, attempts: 0 };
        self.send(&lease, &self.courier(&lane), &[test]).await
    }

    /// Says why the channel's server cannot be reached, if so. It sends no message.
    pub(crate) async fn probe(&self, channel: &Channel) -> Option<String> {
        self.courier(&Lane::channel(&channel.name)).probe().await.err().map(|failure| failure.reason)
    }

    /// Shows a problem as the channel's last attempt.
    pub(crate) async fn note_problem(&self, channel: &str, problem: String) -> Result<()> {
        let (lane, attempt) = (Lane::channel(channel), Attempt { at: self.base.clock.now(), error: Some(problem) });
        let mut tx = self.base.store.begin().await?;
        lanes::open(&mut tx, &lane).await?;
        lanes::note(&mut tx, &lane, &attempt).await?;
        self.announce(&mut tx, channel, [""; 0]).await?;
        tx.commit().await
    }

    pub(crate) async fn last_attempt(&self, lane: &Lane) -> Result<Option<Attempt>> {
        lanes::last_attempt(&self.base.store, lane).await
    }

    pub(super) async fn send_due(self: Arc<Self>) -> Result<Option<Timestamp>> {
        let now = self.base.clock.now();
        let (due, later): (Vec<_>, Vec<_>) =
            lanes::waiting(&self.base.store, now).await?.into_iter().partition(|(_, at)| *at <= now);
        for (lane, _) in due.into_iter().filter(|(lane, _)| self.busy.lock().insert(lane.clone())) {
            let turn = Turn { outbox: self.clone(), lane };
            self.base.scheduler.finish(async move {
                let (outbox, outcome) = (turn.outbox.clone(), turn.outbox.send_round(&turn.lane).await);
                drop(turn);
                match outcome {
                    Ok(()) => outbox.alarm.ring(),
                    Err(error) => tracing::error!(job = "outbox", "{error}"),
                }
            })?;
        }
        Ok(later.into_iter().map(|(_, at)| at).min())
    }

    async fn send_round(&self, lane: &Lane) -> Result<()> {
        let courier = self.courier(lane);
        let mut tx = self.base.store.begin().await?;
        let now = self.base.clock.now();
        let due = sql("SELECT id, ticket_id, letter, attempts FROM sendable
                       WHERE lane = $1 AND due_at <= $2 ORDER BY due_at, id LIMIT $3");
        let due = due.bind(lane).bind(now).bind(courier.capacity()).all(&mut tx).await?.into_iter();
        let message = |(id, ticket_id, Json(letter), attempts)| Message { id, ticket_id, letter, attempts };
        let messages: Vec<Message> = due.map(message).collect();
        let lease = if messages.is_empty() { None } else { Lease::take(&mut tx, lane, now).await? };
        tx.commit().await?;
        let Some(lease) = lease else { return Ok(()) };
        self.send(&lease, &courier, &messages).await.map(drop)
    }

    async fn send(&self, lease: &Lease, courier: &Courier<'_>, messages: &[Message]) -> Result<Attempt> {
        let receipts = courier.deliver(messages).await;
        let failures = || receipts.iter().filter_map(|receipt| receipt.outcome.as_ref().err());
        let pause = failures().map(|failure| failure.pause).fold(courier.pause(), Period::max);
        let error = failures().next().map(|failure| failure.reason.clone());
        if let Some(error) = &error {
            tracing::warn!(lane = String::from(lease.lane.clone()), "a message was not delivered: {error}");
        }
        outage::outlast(|| self.record_round(lease, &receipts, pause, error.clone())).await
    }

    async fn record_round(
        &self,
        lease: &Lease,
        receipts: &[Receipt<'_>],
        pause: Period,
        error: Option<String>,
    ) -> Result<Attempt> {
        let mut tx = self.base.store.begin().await?;
        let attempt = Attempt { at: self.base.clock.now(), error };
        for Receipt { messages, outcome } in receipts {
            match outcome {
                Ok(()) => self.record_delivery(&mut tx, messages).await?,
                Err(failure) => record_failure(&mut tx, &lease.lane, messages, failure, attempt.at).await?,
            }
        }
        lease.give_up(&mut tx, attempt.at + pause).await?;
        lanes::note(&mut tx, &lease.lane, &attempt).await?;
        let (lane, messages) =
            (String::from(lease.lane.clone()), receipts.iter().flat_map(|receipt| &receipt.messages));
        let pages = messages.filter(|message| !matches!(message.letter, Letter::Test { .. }));
        let tickets: BTreeSet<_> = pages.map(|message| &message.ticket_id).collect();
        self.announce(&mut tx, &lane, tickets).await?;
        tx.commit().await?;
        Ok(attempt)
    }

    /// A page that was withdrawn while on its way did arrive, and is shown so.
    async fn record_delivery(&self, tx: &mut Tx, messages: &[&Message]) -> Result<()> {
        let update = sql("UPDATE outbox SET state = $1, attempts = attempts + 1, due_at = NULL, error = NULL
                          WHERE state <> $1 AND id IN ");
        let ids = messages.iter().map(|message| &message.id);
        if update.bind(DeliveryState::Delivered).push_list(ids).run(tx).await? == 0 {
            return Ok(());
        }
        for message in messages {
            if let (Letter::Post { .. }, Some(on_taken)) = (&message.letter, self.on_taken.get()) {
                on_taken(tx, message.id.clone()).await?;
            }
        }
        Ok(())
    }

    fn courier(&self, lane: &Lane) -> Courier<'_> {
        let config = self.base.config();
        Courier { transport: lane.transport(&config), config, http: &self.http, clock: &self.base.clock }
    }
}

async fn record_failure(tx: &mut Tx, lane: &Lane, sent: &[&Message], failure: &Failure, now: Timestamp) -> Result<()> {
    let mut by_attempts = BTreeMap::<_, Vec<_>>::new();
    for message in sent {
        by_attempts.entry(message.attempts).or_default().push(&message.id);
    }
    for (attempts, ids) in by_attempts {
        let due_at = lane.retry_after(attempts).filter(|_| failure.may_pass).map(|wait| now + wait.max(failure.pause));
        sql("UPDATE outbox SET state = $1, attempts = attempts + 1, due_at = $2, error = $3
             WHERE due_at IS NOT NULL AND id IN ")
        .bind(if due_at.is_some() { DeliveryState::Retrying } else { DeliveryState::Failed })
        .bind(due_at)
        .bind(Json(&failure.reason))
        .push_list(ids)
        .run(tx)
        .await?;
    }
    Ok(())
}

/// Keeps a lane marked as busy in this process until it is dropped, by a panic too.
struct Turn {
    outbox: Arc<Outbox>,
    lane: Lane,
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.outbox.busy.lock().remove(&self.lane);
    }
}
