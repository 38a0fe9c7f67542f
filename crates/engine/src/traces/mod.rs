//! Traces and the audit log.
//!
//! Whole spans are kept in compressed blocks. Beside them, one narrow row for each segment (a request with its steps,
//! or one trace's share of an OTLP batch) serves lists and trees. A request's span is also its audit line.

mod archive;
mod audit;
mod audit_export;
mod block;
mod erasure;
mod erasure_notices;
mod exchange;
mod filter;
mod inspect;
mod lines;
mod metrics;
mod mirror;
pub mod otlp;
mod queue;
mod retention;
mod span;
mod store;

use std::sync::Arc;
use std::time::Duration;

pub use archive::Archive;
pub use audit_export::AuditFormat;
pub use exchange::{Imported, TraceFormat};
pub use filter::Filter;
pub use inspect::SpanDetail;
use metrics::Metrics;
use moka::sync::Cache;
use queue::Queue;
use reach_core::{TraceId, Username};
pub use span::Span;
use store::SpanStore;
pub(crate) use store::span_database;
use tokio::sync::{Mutex, Semaphore};

use crate::scheduler::{Alarm, Scheduler};
use crate::store::Store;
use crate::{Clock, Result, Workspace};

/// Kilobytes of OTLP batches that may be in hand at once. Beyond that, senders are told to come back.
const INTAKE_KILOBYTES: usize = 64 * 1024;

#[derive(Clone)]
pub struct Traces {
    workspace: Arc<Workspace>,
    main: Store,
    spans: SpanStore,
    clock: Clock,
    queue: Arc<Queue>,
    metrics: Arc<Metrics>,
    intake: Arc<Semaphore>,
    /// Keeps an erasure from missing spans that are on their way to or from an archive.
    moving: Arc<Mutex<()>>,
    /// Who has lately been recorded as reading which trace.
    readers: Cache<(Username, TraceId), ()>,
}

impl Traces {
    pub(crate) async fn open(workspace: Arc<Workspace>, main: Store, clock: Clock) -> Result<Self> {
        let traces = Self {
            spans: SpanStore::beside(&main).await?,
            workspace,
            main,
            clock,
            queue: Arc::default(),
            metrics: Arc::default(),
            intake: Arc::new(Semaphore::new(INTAKE_KILOBYTES)),
            moving: Arc::default(),
            readers: Cache::builder().max_capacity(1000).time_to_live(Duration::from_hours(1)).build(),
        };
        traces.mirror(Vec::new()).await?;
        tokio::spawn(traces.clone().drain());
        Ok(traces)
    }

    pub(crate) fn start(&self, scheduler: &Scheduler) {
        let traces = self.clone();
        scheduler.repeat("trace retention", Alarm::default(), move || traces.clone().retire());
        self.follow_erasure_notices(scheduler);
        otlp::start_exporting(self, scheduler);
    }

    pub(crate) async fn close(&self) {
        if let Err(error) = self.queue.flush().await {
            tracing::error!("the last spans are lost: {error}");
        }
        self.queue.close();
        self.spans.db.close().await;
    }
}
