//! The audit log: agents' requests from the span store, merged with what people did from the main database.

use reach_core::reach::Status;
use reach_core::traces::{AuditEntry, AuditLine, Gist, Preview};
use reach_core::{Limit, Listing, SpanId, TraceId};
use reach_core::{Permission, Staff};
use serde_json::Value;

use super::store::{PLACE, Place, WITH_OUTLINES, outlining};
use super::{Filter, Traces};
use crate::store::{Json, Tx, sql};
use crate::{Result, cursor};

const FIELD_PREVIEW_BYTES: usize = 2_000;

impl Traces {
    /// Records what a person or the engine did, in the transaction that does it.
    pub(crate) async fn audit(&self, tx: &mut Tx, entry: AuditEntry) -> Result<()> {
        self.add_line(tx, AuditLine::of_entry(entry, self.clock.now())).await
    }

    pub(crate) async fn add_line(&self, tx: &mut Tx, line: AuditLine) -> Result<()> {
        sql("INSERT INTO audit_entries (seq, at, status, agent, staff, session_id, user_id, subject, gist, line)
             VALUES (COALESCE((SELECT MAX(seq) FROM audit_entries), 0) + 1, $1, $2, $3, $4, $5, $6, $7, $8, $9)")
        .bind(line.at)
        .bind(line.status)
        .bind(&line.agent)
        .bind(&line.staff)
        .bind(&line.session_id)
        .bind(&line.user_id)
        .bind(&line.subject)
        .bind(gist_of(&line).as_str())
        .bind(Json(&line))
        .run(tx)
        .await?;
        if self.workspace.config().observer.audit_log.is_some() {
            let queue = self.queue.clone();
            tx.after_commit(move || queue.push_line(line));
        }
        Ok(())
    }

    /// Records something that changes nothing else in the main database.
    pub(crate) async fn audit_alone(&self, entry: AuditEntry) -> Result<()> {
        let mut tx = self.main.begin().await?;
        self.audit(&mut tx, entry).await?;
        tx.commit().await
    }

    /// Evidence is not masked, so reading it is like a reveal for someone who sees tickets masked.
    pub async fn audit_reading(&self, staff: &Staff, trace: &TraceId) -> Result<()> {
        let reader = (staff.username.clone(), trace.clone());
        if !staff.may(Permission::WorkTickets) && !self.readers.contains_key(&reader) {
            self.audit_alone(AuditEntry::by(&staff.username, "trace.read", trace)).await?;
            self.readers.insert(reader, ());
        }
        Ok(())
    }

    /// Whether the request that `span` is part of is on disk, with this status.
    pub(crate) async fn has_line(&self, trace: &TraceId, span: &SpanId, status: Status) -> Result<bool> {
        self.queue.flush().await?;
        let query = format!("SELECT seq FROM {WITH_OUTLINES} WHERE trace_id = $1 AND outlines LIKE $2 AND status = $3");
        let query = sql(query).push(" AND is_request = 1").bind(trace).bind(outlining(span)).bind(status);
        Ok(query.optional::<i64>(&self.spans.db).await?.is_some())
    }

    /// The log, or one archive of it, newest first. Long details are shortened; an export has them whole.
    pub async fn audit_log(&self, filter: &Filter, archive: Option<&str>) -> Result<Listing<AuditLine>> {
        let limit = filter.limit.unwrap_or_default();
        let mut page = match archive {
            Some(name) => {
                let skipped = cursor::read_or(filter.cursor.as_deref(), 0_usize)?;
                let lines = self.archived_audit(name, filter).await?.into_iter().skip(skipped);
                Listing::page(lines.take(limit.get() + 1).collect(), limit, |_| (skipped + limit.get()).to_string())
            }
            None => self.audit_page(filter, filter.cursor.as_deref(), limit).await?,
        };
        for line in &mut page.items {
            let mut preview = Preview::with_room(FIELD_PREVIEW_BYTES);
            line.reason = line.reason.take().map(|reason| preview.text(reason));
            line.detail = match line.detail.take() {
                Value::Object(fields) => preview.fields(fields).into(),
                other => preview.field(other),
            };
        }
        Ok(page)
    }

    /// The cursor holds how far each of the two sources has been read.
    pub(super) async fn audit_page(
        &self,
        filter: &Filter,
        cursor: Option<&str>,
        limit: Limit,
    ) -> Result<Listing<AuditLine>> {
        let (mut request_seq, mut entry_seq) = cursor.map_or(Ok((i64::MAX, i64::MAX)), cursor::read_pair)?;
        self.queue.flush().await?;
        let newest = " ORDER BY seq DESC LIMIT ";

        let query =
            sql(format!("SELECT {PLACE} FROM span_segments WHERE is_request = 1 AND seq < $1")).bind(request_seq);
        let places: Vec<Place> =
            filter.on_segments(query).push(newest).push_bind(limit.and_one_more()).all(&self.spans.db).await?;
        let requests = self.spans.read(places).await?.into_iter().rev();
        let mut requests =
            requests.filter_map(|(seq, spans)| Some((seq, AuditLine::of_request(spans.first()?)?))).peekable();

        let query = filter.on_entries(sql("SELECT seq, line FROM audit_entries WHERE seq < $1").bind(entry_seq));
        let entries: Vec<(i64, Json<AuditLine>)> =
            query.push(newest).push_bind(limit.and_one_more()).all(&self.main).await?;
        let mut entries = entries.into_iter().map(|(seq, Json(line))| (seq, line)).peekable();

        let mut items = Vec::new();
        while items.len() < limit.get() {
            let entry_at = entries.peek().map(|(_, line)| line.at);
            if let Some((seq, line)) = requests.next_if(|(_, line)| Some(line.at) > entry_at) {
                request_seq = seq;
                items.push(line);
            } else if let Some((seq, line)) = entries.next() {
                entry_seq = seq;
                items.push(line);
            } else {
                break;
            }
        }
        let has_more = requests.peek().is_some() || entries.peek().is_some();
        Ok(Listing { items, next: has_more.then(|| cursor::pair(request_seq, entry_seq)) })
    }
}

pub(super) fn gist_of(line: &AuditLine) -> Gist {
    let detail = (!line.detail.is_null()).then(|| line.detail.to_string());
    let trace_id = line.trace_id.as_ref().map(|id| id.as_str());
    let texts = [line.subject.as_deref(), trace_id, detail.as_deref(), line.reason.as_deref()];
    Gist::new([line.action.as_str()].into_iter(), texts.into_iter().flatten(), Gist::OF_WRITE)
}
