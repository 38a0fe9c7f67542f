//! Replies that the team keeps ready.

use reach_core::tickets::check_text;
use reach_core::traces::AuditEntry;
use reach_core::{Permission, Staff, Timestamp, Username, fresh_id, id};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Tickets;
use crate::accounts::require;
use crate::events::Topic;
use crate::store::{Json, Tx, sql, text_columns};
use crate::{Error, Result};

id!(SavedReplyId);
text_columns!(SavedReplyId);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SavedReply {
    pub id: SavedReplyId,
    pub title: String,
    pub text: String,
    /// Its author and supervisors may change it.
    pub author: Username,
    pub updated_at: Timestamp,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SavedReplyText {
    title: String,
    text: String,
}

impl Tickets {
    /// All of them, by title.
    pub async fn saved_replies(&self, staff: &Staff) -> Result<Vec<SavedReply>> {
        require(staff, Permission::ReadTickets)?;
        let rows = sql("SELECT body FROM saved_replies").all(&self.base.store).await?;
        let mut replies: Vec<SavedReply> = rows.into_iter().map(|Json(reply)| reply).collect();
        replies.sort_by_cached_key(|reply| reply.title.to_lowercase());
        Ok(replies)
    }

    /// Adds one, or rewrites the one with `id`.
    pub async fn save_reply(&self, staff: &Staff, id: Option<SavedReplyId>, new: SavedReplyText) -> Result<SavedReply> {
        require(staff, Permission::WorkTickets)?;
        check_text("title", &new.title)?;
        check_text("text", &new.text)?;
        let mut tx = self.base.store.begin().await?;
        let (id, author) = match id {
            Some(id) => take(&mut tx, staff, &id).await.map(|old| (id, old.author))?,
            None => (fresh_id("r"), staff.username.clone()),
        };
        let (title, updated_at) = (new.title.trim().to_owned(), self.base.clock.now());
        let reply = SavedReply { id, title, text: new.text, author, updated_at };
        sql("INSERT INTO saved_replies (id, body) VALUES ($1, $2)")
            .bind(&reply.id)
            .bind(Json(&reply))
            .run(&mut tx)
            .await?;
        self.commit_reply(tx, staff, "saved_reply.save", &reply.id).await?;
        Ok(reply)
    }

    pub async fn delete_reply(&self, staff: &Staff, id: &SavedReplyId) -> Result<()> {
        require(staff, Permission::WorkTickets)?;
        let mut tx = self.base.store.begin().await?;
        take(&mut tx, staff, id).await?;
        self.commit_reply(tx, staff, "saved_reply.delete", id).await
    }

    async fn commit_reply(&self, mut tx: Tx, staff: &Staff, action: &str, id: &SavedReplyId) -> Result<()> {
        self.base.traces.audit(&mut tx, AuditEntry::by(&staff.username, action, id)).await?;
        self.base.events.publish(&mut tx, Topic::SavedReply, id.as_str(), Value::Null).await?;
        tx.commit().await
    }
}

/// Removes a reply that `staff` may change.
async fn take(tx: &mut Tx, staff: &Staff, id: &SavedReplyId) -> Result<SavedReply> {
    let removed = sql("DELETE FROM saved_replies WHERE id = $1 RETURNING body").bind(id).optional(tx).await?;
    let Json::<SavedReply>(reply) = removed.ok_or_else(|| Error::not_found(format_args!("saved reply {id}")))?;
    if reply.author != staff.username && !staff.may(Permission::Supervise) {
        return Err(Error::forbidden(format!("only {} or a supervisor may change this reply", reply.author)));
    }
    Ok(reply)
}
