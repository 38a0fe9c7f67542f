//! The span tables, which have a writer of their own so that tickets never queue behind them.

use std::collections::BTreeMap;

use reach_core::traces::{SegmentSummary, SpanRecord};
use reach_core::{SpanId, Timestamp};

use super::block::{Batch, Placed};
use super::lines;
use crate::Result;
use crate::store::{Json, Location, Query, Schema, Store, sql};

const LOCK: i64 = 0x5245_4143_4802;
/// Each shorter statement is prepared and kept too, for the last rows of a batch.
const ROWS_A_STATEMENT: usize = 16;

#[derive(Clone)]
pub(super) struct SpanStore {
    pub db: Store,
}

/// The columns that say where a segment's whole spans are.
pub(super) const PLACE: &str = "seq, block, first_line, summary";
pub(super) type Place = (i64, i64, i64, Json<SegmentSummary>);

pub(super) const WITH_OUTLINES: &str = "span_segments JOIN span_outlines USING (seq)";

/// The `LIKE` pattern for `outlines` that hold this span.
pub(super) fn outlining(span: &SpanId) -> String {
    format!("%\"span_id\":\"{span}\"%")
}

pub(crate) fn span_database(main: &Location) -> (Location, Schema) {
    let location = main.of_spans();
    let mut schema = Schema::new(sqlx::migrate!("../../migrations/spans"), LOCK, &location);
    schema.migrator.dangerous_set_table_name("_span_migrations");
    (location, schema)
}

impl SpanStore {
    pub async fn beside(main: &Store) -> Result<Self> {
        let (location, schema) = span_database(main.location());
        Ok(Self { db: Store::open(location, schema).await? })
    }

    /// Returns once the batch is on disk.
    pub async fn append(&self, batch: &Batch, now: Timestamp) -> Result<()> {
        if batch.segments.is_empty() {
            return Ok(());
        }
        let (count, size) = (batch.segments.len() as i64, batch.blocks.iter().map(|block| block.size).sum::<usize>());
        let mut tx = self.db.begin().await?;
        let totals = sql("UPDATE span_totals SET last_seq = last_seq + $1, size = size + $2 RETURNING last_seq");
        let first_seq = totals.bind(count).bind(size as i64).one::<i64>(&mut tx).await? - count + 1;
        for block in &batch.blocks {
            sql("INSERT INTO span_blocks (id, last_seq, shelf, arrived_at, size, raw_size, body)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(first_seq + block.first_segment as i64)
            .bind(first_seq + block.last_segment as i64)
            .bind(block.shelf)
            .bind(now)
            .bind(block.size as i64)
            .bind(block.raw_size as i64)
            .bind(&block.body)
            .run(&mut tx)
            .await?;
        }
        for (index, segments) in batch.segments.chunks(ROWS_A_STATEMENT).enumerate() {
            let seq = first_seq + (index * ROWS_A_STATEMENT) as i64;
            insert(segments, seq, first_seq).run(&mut tx).await?;
            insert_outlines(segments, seq).run(&mut tx).await?;
        }
        tx.commit().await
    }

    /// The whole spans of each segment, by its `seq`. One that was retired a moment ago is left out.
    pub async fn read(&self, places: Vec<Place>) -> Result<BTreeMap<i64, Vec<SpanRecord>>> {
        let mut by_block = BTreeMap::<_, Vec<_>>::new();
        for (seq, block, first_line, Json(summary)) in places {
            by_block.entry(block).or_default().push((seq, first_line as usize, summary.span_count));
        }
        let mut segments = BTreeMap::new();
        for (block, wanted) in by_block {
            let Some(body) = self.body(block).await? else { continue };
            let reading = tokio::task::spawn_blocking(move || {
                let text = lines::gunzip(&body)?;
                let all: Vec<_> = text.lines().collect();
                let spans = |first, count| all.iter().skip(first).take(count).copied().map(lines::parse).collect();
                let segment = |(seq, first, count)| Result::map(spans(first, count), |spans| (seq, spans));
                wanted.into_iter().map(segment).collect::<Result<Vec<_>>>()
            });
            segments.extend(reading.await??);
        }
        Ok(segments)
    }

    pub async fn body(&self, block: i64) -> Result<Option<Vec<u8>>> {
        sql("SELECT body FROM span_blocks WHERE id = $1").bind(block).optional(&self.db).await
    }

    pub async fn size(&self) -> Result<i64> {
        sql("SELECT size FROM span_totals").one(&self.db).await
    }
}

/// `seq` is that of the first of `segments`, and `batch_seq` that of the first in their batch.
fn insert(segments: &[Placed], seq: i64, batch_seq: i64) -> Query {
    let mut query = sql("INSERT INTO span_segments VALUES ");
    for (row, Placed { segment, block, first_line }) in (0..).zip(segments) {
        let next = |query: Query| query.push(", ");
        query = query.push(if row == 0 { "(" } else { ", (" }).push_bind(seq + row);
        query = next(query).push_bind(&segment.trace_id);
        query = next(query).push_bind(segment.is_request);
        query = next(query).push_bind(segment.shelf);
        query = next(query).push_bind(segment.summary.status);
        query = next(query).push_bind(segment.summary.start_us);
        query = next(query).push_bind(segment.longest_us);
        query = next(query).push_bind(&segment.agent);
        query = next(query).push_bind(&segment.staff);
        query = next(query).push_bind(&segment.session_id);
        query = next(query).push_bind(&segment.user_id);
        query = next(query).push_bind(batch_seq + *block as i64);
        query = next(query).push_bind(*first_line as i64);
        query = next(query).push_bind(segment.gist.as_str());
        query = next(query).push_bind(Json(&segment.summary)).push(")");
    }
    query
}

fn insert_outlines(segments: &[Placed], seq: i64) -> Query {
    (0..).zip(segments).fold(sql("INSERT INTO span_outlines VALUES "), |query, (row, placed)| {
        let query = query.push(if row == 0 { "(" } else { ", (" }).push_bind(seq + row);
        query.push(", ").push_bind(&placed.segment.outlines).push(")")
    })
}
