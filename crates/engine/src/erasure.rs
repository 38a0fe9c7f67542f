//! Erases one customer's data from every part of the engine.

use std::sync::Arc;

use reach_core::Username;
use reach_core::traces::AuditEntry;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::{Engine, Error, Result};

/// How many records of each kind held something of the customer.
#[derive(Debug, Serialize, ToSchema)]
pub struct Erasure {
    pub tickets: u64,
    pub experiences: u64,
    pub writes: u64,
    pub handoffs_and_runs: u64,
    pub session_steps: u64,
    pub memories: u64,
    pub audit_entries: u64,
    pub spans: u64,
}

impl Engine {
    /// Running it again is harmless, and finishes an erasure that was cut short.
    pub async fn erase_customer(self: &Arc<Self>, by: Username, user_id: String) -> Result<Erasure> {
        if user_id.trim().is_empty() {
            return Err(Error::invalid("user_id: name the customer as your application does in `context.user_id`"));
        }
        let engine = self.clone();
        self.base.scheduler.finish(async move { engine.erase_everywhere(by, &user_id).await })?.await?
    }

    async fn erase_everywhere(&self, by: Username, user_id: &str) -> Result<Erasure> {
        let traces = &self.base.traces;
        let mut tx = self.base.store.begin().await?;
        let tickets = self.tickets.erase(&mut tx, user_id).await?;
        self.oncall.erase(&mut tx, &tickets).await?;
        let mut erasure = Erasure {
            tickets: tickets.len() as u64,
            experiences: self.knowledge.erase(&mut tx, &tickets).await?,
            writes: self.tools.erase(&mut tx, user_id).await?,
            handoffs_and_runs: self.collab.erase(&mut tx, user_id).await?,
            session_steps: self.base.sessions.erase(&mut tx, user_id).await?,
            memories: self.memory.erase(&mut tx, user_id).await?,
            audit_entries: traces.erase_entries(&mut tx, user_id, &tickets).await?,
            spans: 0,
        };
        crate::evaluation::erase(&mut tx, user_id).await?;
        // The line does not name the customer, or it would be the one record left of them.
        let entry = AuditEntry { action: "customer.erase".to_owned(), staff: Some(by), ..AuditEntry::default() };
        traces.audit(&mut tx, AuditEntry { detail: json!({ "tickets": tickets }), ..entry }).await?;
        tx.commit().await?;
        erasure.spans = traces.erase_spans(user_id, &tickets).await?;
        Ok(erasure)
    }
}
