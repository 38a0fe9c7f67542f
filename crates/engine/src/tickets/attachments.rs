//! The files of customers and staff.

use reach_core::tickets::{Attachment, AttachmentId, TicketContext, Upload};
use reach_core::{Caller, Period, Permission, TicketId, Timestamp, fresh_id};

use super::viewing::check_reader;
use super::{Tickets, records};
use crate::accounts::{Principal, require};
use crate::store::{Tx, sql};
use crate::{Error, Refusal, Result};

const MOST_FILES: usize = 20;
/// As long as the session's steps that name it.
const LOOSE_FOR: Period = Period::days(30);

impl Tickets {
    /// A picture cannot be masked, so only the ticket's agent and those who work tickets get one.
    pub async fn attachment(
        &self,
        reader: &Principal,
        ticket: &TicketId,
        id: &AttachmentId,
    ) -> Result<(Attachment, Vec<u8>)> {
        let (ticket, contents) = records::whole(&self.base.store, ticket).await?;
        check_reader(reader, &ticket)?;
        if let Principal::Staff(staff) = reader {
            require(staff, Permission::WorkTickets)?;
        }
        let data = sql("SELECT data FROM attachments WHERE id = $1").bind(id).optional(&self.base.store).await?;
        contents.attachment(id).cloned().zip(data).ok_or_else(|| Error::not_found(format_args!("attachment {id}")))
    }

    /// Stores a customer's files, which are dropped in time unless a ticket takes them up.
    pub(crate) async fn receive_attachments(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        files: &[Upload],
    ) -> Result<Vec<Attachment>> {
        self.store_attachments(tx, caller, files, Some(self.base.clock.now() + LOOSE_FOR)).await
    }

    pub(super) async fn store_attachments(
        &self,
        tx: &mut Tx,
        caller: &Caller,
        files: &[Upload],
        expires_at: Option<Timestamp>,
    ) -> Result<Vec<Attachment>> {
        if files.len() > MOST_FILES {
            let message = format!("attachments: at most {MOST_FILES} at once");
            return Err(Error::refused(Refusal::TooLarge, "too_many_files", message).about(MOST_FILES));
        }
        let mut stored = Vec::new();
        for file in files {
            let attachment = file.describe(fresh_id("f"));
            sql("INSERT INTO attachments (id, user_id, expires_at, data) VALUES ($1, $2, $3, $4)")
                .bind(&attachment.id)
                .bind(&caller.user_id)
                .bind(expires_at)
                .bind(&file.data)
                .run(tx)
                .await?;
            stored.push(attachment);
        }
        Ok(stored)
    }

    pub(super) async fn keep_attachments(&self, tx: &mut Tx, context: &TicketContext) -> Result<()> {
        let ids: Vec<&AttachmentId> = context.all_attachments().map(|attachment| &attachment.id).collect();
        if !ids.is_empty() {
            sql("UPDATE attachments SET expires_at = NULL WHERE expires_at IS NOT NULL AND id IN ")
                .push_list(ids)
                .run(tx)
                .await?;
        }
        Ok(())
    }

    pub(super) async fn forget_loose_attachments(&self) -> Result<()> {
        let statement =
            "DELETE FROM attachments WHERE id IN (SELECT id FROM attachments WHERE expires_at < $1 LIMIT 10)";
        self.base.store.purge(|| sql(statement).bind(self.base.clock.now())).await
    }
}
