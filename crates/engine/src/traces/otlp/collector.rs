//! Sends the engine's own spans to `observer.otlp`, from the store, so that an outage or a restart loses none.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceResponse;
use prost::Message;
use reach_core::reach::Status;
use reach_core::traces::{SpanKind, SpanRecord};
use reach_core::{Period, Timestamp};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use secrecy::ExposeSecret;
use tokio_util::sync::CancellationToken;

use super::{Encoding, request_of};
use crate::config::traces::Collector;
use crate::scheduler::{Alarm, Scheduler};
use crate::store::sql;
use crate::traces::block::Shelf;
use crate::traces::{Traces, lines};
use crate::web::{Clients, retry_after, short_body};
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(10);
/// Outlasts a post, so that two engines never send the same spans.
const LEASE: Period = Period::seconds(30);
const FIRST_PAUSE: Period = Period::seconds(10);
/// Gives a longest pause of under three minutes.
const MOST_DOUBLINGS: u32 = 4;
/// Well under the 4 MB that gRPC hops behind a collector take by default.
const BYTES_A_POST: i64 = 1 << 20;

/// OTLP forbids sending again after any other status.
const RETRYABLE: [u16; 4] = [429, 502, 503, 504];

struct Exporter {
    traces: Traces,
    clients: Clients,
    stopping: CancellationToken,
    /// Posts in a row that must be sent again.
    setbacks: AtomicU32,
}

enum Sent {
    /// Taken, or refused for good.
    Done,
    Later(Period),
}

pub(in crate::traces) fn start_exporting(traces: &Traces, scheduler: &Scheduler) {
    let exporter = Arc::new(Exporter {
        traces: traces.clone(),
        clients: Clients::default(),
        stopping: scheduler.stopping().clone(),
        setbacks: AtomicU32::new(0),
    });
    scheduler.repeat("otlp export", Alarm::default(), move || exporter.clone().run());
}

impl Exporter {
    async fn run(self: Arc<Self>) -> Result<Option<Timestamp>> {
        let Traces { workspace, spans, clock, queue, .. } = &self.traces;
        let config = workspace.config();
        let Some(collector) = &config.observer.otlp else { return Ok(None) };
        queue.flush().await?;
        let query = sql("SELECT exported_block FROM span_totals WHERE exporting_until <= $1").bind(clock.now());
        let Some(exported) = query.optional::<i64>(&spans.db).await? else { return Ok(None) };
        let Some((last_block, unsent)) = self.after(exported).await? else { return Ok(None) };

        let mut tx = spans.db.begin().await?;
        let lease =
            sql("UPDATE span_totals SET exporting_until = $1 WHERE exporting_until <= $2 AND exported_block = $3");
        let is_ours = lease.bind(clock.now() + LEASE).bind(clock.now()).bind(exported).run(&mut tx).await? == 1;
        tx.commit().await?;
        if !is_ours {
            return Ok(None);
        }
        let sent = if unsent.is_empty() {
            Sent::Done
        } else {
            let body = request_of(&config.name, &unsent, collector.payloads).encode_to_vec();
            self.stopping
                .run_until_cancelled(self.post(collector, body))
                .await
                .unwrap_or(Ok(Sent::Later(Period::ZERO)))?
        };
        let (exported, next) = match sent {
            Sent::Done => (last_block, clock.now()),
            Sent::Later(pause) => (exported, clock.now() + pause),
        };
        let mut tx = spans.db.begin().await?;
        sql("UPDATE span_totals SET exported_block = $1, exporting_until = $2")
            .bind(exported)
            .bind(next)
            .run(&mut tx)
            .await?;
        tx.commit().await.map(|()| Some(next))
    }

    /// One post's worth of spans after a block, and the last block that they come from.
    async fn after(&self, exported: i64) -> Result<Option<(i64, Vec<SpanRecord>)>> {
        let store = &self.traces.spans;
        let query =
            sql("SELECT id, shelf, raw_size FROM span_blocks WHERE id > $1 ORDER BY id LIMIT 500").bind(exported);
        let (mut last_block, mut gzipped, mut bytes) = (None, Vec::new(), 0);
        for (id, shelf, raw_size) in query.all::<(i64, Shelf, i64)>(&store.db).await? {
            // Spans from outside may have come from that very collector.
            if shelf != Shelf::Outside {
                gzipped.extend(store.body(id).await?);
                bytes += raw_size;
            }
            last_block = Some(id);
            if bytes >= BYTES_A_POST {
                break;
            }
        }
        let unpacking =
            move || gzipped.iter().map(|body| lines::unpack(body)).collect::<Result<Vec<Vec<SpanRecord>>>>();
        let spans = tokio::task::spawn_blocking(unpacking).await??.into_iter().flatten();
        // A person's span is written again when they finish, and a collector cannot replace one.
        let is_final =
            |record: &SpanRecord| (record.span.kind, record.span.status) != (SpanKind::Person, Status::Pending);
        Ok(last_block.map(|id| (id, spans.filter(is_final).collect())))
    }

    async fn post(&self, collector: &Collector, body: Vec<u8>) -> Result<Sent> {
        let client = self.clients.to(collector.endpoint.expose_secret());
        let client = client.map_err(|error| Error::failed("start an HTTP client", error))?;
        let request = client
            .post(collector.endpoint.expose_secret())
            .timeout(TIMEOUT)
            .header(CONTENT_TYPE, Encoding::Protobuf.content_type());
        let request = collector
            .headers
            .iter()
            .fold(request, |request, (name, value)| request.header(name, value.expose_secret()));
        let (problem, sent) = match request.body(body).send().await {
            Ok(reply) if reply.status().is_success() => {
                self.setbacks.store(0, Relaxed);
                let Some(problem) = rejection(reply).await else { return Ok(Sent::Done) };
                (problem, Sent::Done)
            }
            Ok(reply) if !RETRYABLE.contains(&reply.status().as_u16()) => {
                (format!("it answered {}, so they are skipped", reply.status()), Sent::Done)
            }
            Ok(reply) => {
                let asked = retry_after(&reply, self.traces.clock.now());
                let pause =
                    asked.map_or_else(|| self.back_off(), |pause| pause.clamp(Period::seconds(1), Period::hours(1)));
                (format!("it answered {}", reply.status()), Sent::Later(pause))
            }
            Err(error) => (error.without_url().to_string(), Sent::Later(self.back_off())),
        };
        self.traces.metrics.export_failures.inc();
        tracing::warn!("observer.otlp did not take spans: {problem}");
        Ok(sent)
    }

    /// OTLP asks for pauses that grow, with jitter.
    fn back_off(&self) -> Period {
        let longest = FIRST_PAUSE.as_millis() << self.setbacks.fetch_add(1, Relaxed).min(MOST_DOUBLINGS);
        Period::millis(rand::random_range(longest / 2..=longest))
    }
}

/// A collector may take only part of a post, and the rest must not be sent again.
async fn rejection(reply: Response) -> Option<String> {
    let partial = ExportTraceServiceResponse::decode(&*short_body(reply).await.ok()?).ok()?.partial_success?;
    (partial.rejected_spans > 0).then(|| format!("it rejected {}: {}", partial.rejected_spans, partial.error_message))
}
