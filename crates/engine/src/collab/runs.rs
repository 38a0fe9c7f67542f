//! Where pipeline runs are kept, and which of them can go on.

use reach_core::collab::{HandoffId, Pipeline, PipelineRun, RunId, RunState};
use reach_core::{Caller, TicketId, Timestamp};
use serde_json::Value;

use super::Collab;
use crate::events::Topic;
use crate::store::{Db, Json, Query, Tx, sql, text_columns};
use crate::{Error, Result};

text_columns!(RunId, RunState);

/// A run, with the request that started it and the pipeline as it then was.
pub(crate) struct Started {
    pub caller: Caller,
    pub pipeline: Pipeline,
    pub run: PipelineRun,
}

/// When a run is looked at again.
pub(crate) enum Next {
    At(Timestamp),
    AfterHandoff(HandoffId),
    AfterTicket(TicketId),
    Never,
}

impl Collab {
    pub(crate) async fn add_run(&self, tx: &mut Tx, started: &Started, request: &str) -> Result<()> {
        let Started { caller, pipeline, run } = started;
        sql("INSERT INTO pipeline_runs (id, state, request, user_id, changed_at, caller, pipeline, body)
             VALUES ($1, $2, $3, $4, $5, $6, $7, '')")
        .bind(&run.id)
        .bind(run.state)
        .bind(request)
        .bind(&caller.user_id)
        .bind(run.created_at)
        .bind(Json(caller))
        .bind(Json(pipeline))
        .run(tx)
        .await?;
        self.save_run(tx, run, Next::At(run.created_at)).await
    }

    pub(crate) async fn save_run(&self, tx: &mut Tx, run: &PipelineRun, next: Next) -> Result<()> {
        let (due_at, awaits) = match next {
            Next::At(time) => (Some(time), None),
            Next::AfterHandoff(id) => (None, Some(id.to_string())),
            Next::AfterTicket(id) => (None, Some(id.to_string())),
            Next::Never => (None, None),
        };
        sql("UPDATE pipeline_runs SET state = $2, due_at = $3, awaits = $4, changed_at = $5, body = $6 WHERE id = $1")
            .bind(&run.id)
            .bind(run.state)
            .bind(due_at)
            .bind(awaits)
            .bind(self.base.clock.now())
            .bind(Json(run))
            .run(tx)
            .await?;
        self.progress.ring_after(tx);
        self.base.events.publish(tx, Topic::Collab, run.id.as_str(), Value::Null).await
    }

    pub(crate) async fn run(&self, db: impl Db, id: &RunId) -> Result<Started> {
        let found = read(db, select().push("id = ").push_bind(id)).await?;
        found.ok_or_else(|| Error::not_found(format_args!("run {id}")))
    }

    /// The one that this request started before. Without an idempotency key, only one that has not ended counts: a
    /// failed run has made writes that a second one would make again.
    pub(crate) async fn earlier_run(&self, tx: &mut Tx, caller: &Caller, request: &str) -> Result<Option<PipelineRun>> {
        let query = select()
            .push("request = ")
            .push_bind(request)
            .push(" ORDER BY state IN ('cancelled', 'done'), id DESC LIMIT 1");
        let latest = read(tx, query).await?.map(|started| started.run);
        Ok(latest.filter(|run| caller.idempotency_key.is_some() || !run.state.has_ended()))
    }

    /// Takes up to `most` runs that can go on, and keeps other engines off them `until` then.
    pub(crate) async fn claim_runs(&self, most: usize, until: Timestamp) -> Result<Vec<RunId>> {
        let ready = || {
            sql("SELECT id FROM pipeline_runs WHERE state IN ('running', 'failed') AND (due_at <= $1
                 OR EXISTS (SELECT 1 FROM handoffs h WHERE h.id = awaits AND h.state IN ('done', 'closed'))
                 OR EXISTS (SELECT 1 FROM tickets t WHERE t.id = awaits AND t.status = 'resolved'))
                 ORDER BY changed_at LIMIT $2")
            .bind(self.base.clock.now())
            .bind(most as i64)
        };
        if ready().optional::<RunId>(&self.base.store).await?.is_none() {
            return Ok(Vec::new());
        }
        let mut tx = self.base.store.begin().await?;
        let ids: Vec<RunId> = ready().all(&mut tx).await?;
        let claim = sql("UPDATE pipeline_runs SET due_at = $1, awaits = NULL WHERE id IN ").bind(until);
        claim.push_list(&ids).run(&mut tx).await?;
        tx.commit().await.map(|()| ids)
    }
}

fn select() -> Query {
    sql("SELECT caller, pipeline, body FROM pipeline_runs WHERE ")
}

async fn read(db: impl Db, query: Query) -> Result<Option<Started>> {
    Ok(query.optional(db).await?.map(|(Json(caller), Json(pipeline), Json(run))| Started { caller, pipeline, run }))
}
