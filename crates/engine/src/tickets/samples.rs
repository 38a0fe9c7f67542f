//! Answers that went out with no ticket. All are counted, and a share is kept for staff to judge afterwards.

use reach_core::knowledge::Citation;
use reach_core::tickets::Verdict;
use reach_core::tickets::insights::percent;
use reach_core::traces::AuditEntry;
use reach_core::{AgentName, Limit, Listing, Period, Permission, Score, Staff, Timestamp, TraceId, fresh_id, id};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Inquiry, Tickets};
use crate::accounts::require;
use crate::store::{Db, Json, Setting, Tx, sql, text_columns};
use crate::{Error, Result};

const SHARE: Setting<Score> = Setting::named("sample_share");
const QUARTER: Period = Period::minutes(15);

id!(SampleId);
text_columns!(SampleId);

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = AnswerSample)]
pub struct Sample {
    pub id: SampleId,
    pub at: Timestamp,
    pub agent: AgentName,
    pub queue: String,
    pub trace_id: TraceId,
    pub user_query: String,
    pub answer: String,
    pub confidence: Score,
    pub citations: Vec<Citation>,
}

impl Tickets {
    /// `saved` says that an experience kept the answer from becoming a ticket.
    pub(crate) async fn count_answer(&self, tx: &mut Tx, inquiry: Inquiry, saved: bool) -> Result<()> {
        let (Inquiry { caller, queue, context, .. }, at) = (inquiry, self.base.clock.now());
        let confidence = context.confidence.unwrap_or_default();
        sql("INSERT INTO answer_counts (quarter, agent, queue, confidence_percent, sent, saved) VALUES ($1, $2, $3, $4, 1, $5)
             ON CONFLICT (quarter, agent, queue, confidence_percent)
             DO UPDATE SET sent = answer_counts.sent + 1, saved = answer_counts.saved + $5")
        .bind(at.millis() - at.millis().rem_euclid(QUARTER.as_millis() as i64))
        .bind(&caller.agent)
        .bind(&queue)
        .bind(percent(confidence))
        .bind(saved)
        .run(tx)
        .await?;
        if !rand::random_bool(self.sample_share(&mut *tx).await?.get()) {
            return Ok(());
        }
        let sample = Sample {
            id: fresh_id("s"),
            at,
            agent: caller.agent,
            queue,
            trace_id: caller.trace_id,
            user_query: context.user_query,
            answer: context.draft.unwrap_or_default(),
            confidence,
            citations: context.citations,
        };
        sql("INSERT INTO answer_samples (id, at, agent, queue, user_id, confidence, body) VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(&sample.id)
            .bind(at)
            .bind(&sample.agent)
            .bind(&sample.queue)
            .bind(caller.user_id)
            .bind(confidence.get())
            .bind(Json(&sample))
            .run(tx)
            .await
            .map(drop)
    }

    pub async fn set_sample_share(&self, staff: &Staff, share: Score) -> Result<()> {
        require(staff, Permission::Supervise)?;
        let entry = AuditEntry::by(&staff.username, "insights.sampling", "sample_share");
        let mut tx = self.base.store.begin().await?;
        SHARE.set(&mut tx, &share).await?;
        self.base.traces.audit(&mut tx, AuditEntry { detail: json!({ "share": share }), ..entry }).await?;
        tx.commit().await
    }

    /// The samples that nobody has judged, oldest first.
    pub async fn samples(&self, staff: &Staff, cursor: Option<String>, limit: Limit) -> Result<Listing<Sample>> {
        require(staff, Permission::WorkTickets)?;
        let query = sql("SELECT body FROM answer_samples WHERE verdict IS NULL AND id > $1 ORDER BY id LIMIT $2");
        let rows = query.bind(cursor.unwrap_or_default()).bind(limit.and_one_more()).all(&self.base.store).await?;
        Ok(Listing::page(rows.into_iter().map(|Json(sample)| sample).collect(), limit, |last: &Sample| {
            last.id.to_string()
        }))
    }

    pub async fn judge_sample(&self, staff: &Staff, id: &SampleId, verdict: Verdict) -> Result<()> {
        require(staff, Permission::WorkTickets)?;
        let mut tx = self.base.store.begin().await?;
        if sql("UPDATE answer_samples SET verdict = $2 WHERE id = $1").bind(id).bind(verdict).run(&mut tx).await? == 0 {
            return Err(Error::not_found(format_args!("sample {id}")));
        }
        let entry = AuditEntry::by(&staff.username, "sample.judge", id);
        self.base.traces.audit(&mut tx, AuditEntry { detail: json!({ "verdict": verdict }), ..entry }).await?;
        tx.commit().await
    }

    pub(super) async fn sample_share(&self, db: impl Db) -> Result<Score> {
        Ok(SHARE.get(db).await?.unwrap_or_default())
    }
}
