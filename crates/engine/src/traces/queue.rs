//! Gathers the engine's own spans into batches, and holds callers back when the disk is behind.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use reach_core::traces::{AuditLine, SpanRecord};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Traces;
use super::block::{Batch, Draft, Packed};
use crate::{Error, Result};

/// Half of the 100 ms within which a span is on disk. The rest is for the commit.
const GATHER_FOR: Duration = Duration::from_millis(50);
/// Under load a batch goes sooner, while its spans are few enough to stay in the processor's cache.
const FULL_BATCH_BYTES: usize = 2 << 20;
const MOST_UNWRITTEN_BYTES: usize = 8 << 20;
const RETRY_AFTER: Duration = Duration::from_secs(1);
const LONGEST_FLUSH: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Queue {
    waiting: Mutex<Waiting>,
    unwritten_bytes: AtomicUsize,
    /// How many pushes there have been, and how many of them are on disk.
    pushed: AtomicUsize,
    written: watch::Sender<usize>,
    arrived: Notify,
    hurry: Notify,
    closed: CancellationToken,
}

#[derive(Default)]
struct Waiting {
    spans: Draft,
    /// On their way to the mirror.
    lines: Vec<AuditLine>,
    bytes: usize,
    last_push: usize,
}

impl Queue {
    /// Packs them at once, while they are in the processor's cache and on the thread that allocated them.
    pub fn push_spans(&self, spans: Vec<SpanRecord>, is_mirrored: bool) {
        let line = spans.first().filter(|_| is_mirrored).and_then(AuditLine::of_request);
        let copies = if line.is_some() { 2 } else { 1 };
        match Packed::new(spans) {
            Ok(packed) => self.push(copies * packed.size(), |waiting| {
                waiting.spans.add(packed);
                waiting.lines.extend(line);
            }),
            Err(error) => tracing::error!("{error}"),
        }
    }

    pub fn push_line(&self, line: AuditLine) {
        self.push(0, |waiting| waiting.lines.push(line));
    }

    pub fn unwritten_bytes(&self) -> usize {
        self.unwritten_bytes.load(Ordering::Relaxed)
    }

    pub fn is_full(&self) -> bool {
        self.unwritten_bytes() > MOST_UNWRITTEN_BYTES
    }

    /// Waits until all that has been pushed is on disk.
    pub async fn catch_up(&self) {
        let pushed = self.pushed.load(Ordering::Acquire);
        if *self.written.borrow() < pushed {
            self.hurry.notify_one();
            let mut written = self.written.subscribe();
            self.closed.run_until_cancelled(written.wait_for(|written| *written >= pushed)).await;
        }
    }

    /// Like [`Self::catch_up`], for a reader, who would rather have an error than wait for ever.
    pub async fn flush(&self) -> Result<()> {
        timeout(LONGEST_FLUSH, self.catch_up()).await.map_err(|_| Error::Store("spans cannot be written".to_owned()))
    }

    pub fn close(&self) {
        self.closed.cancel();
    }

    fn push(&self, bytes: usize, add: impl FnOnce(&mut Waiting)) {
        let mut waiting = self.waiting.lock();
        if waiting.last_push == 0 {
            self.arrived.notify_one();
        }
        add(&mut waiting);
        if (FULL_BATCH_BYTES.saturating_sub(bytes)..FULL_BATCH_BYTES).contains(&waiting.bytes) {
            self.hurry.notify_one();
        }
        waiting.bytes += bytes;
        waiting.last_push = self.pushed.fetch_add(1, Ordering::Release) + 1;
        self.unwritten_bytes.fetch_add(bytes, Ordering::Relaxed);
    }

    async fn next_batch(&self) -> Waiting {
        self.arrived.notified().await;
        let _ = timeout(GATHER_FOR, self.hurry.notified()).await;
        std::mem::take(&mut self.waiting.lock())
    }
}

impl Traces {
    /// The span writer. It runs until the queue is closed.
    pub(super) async fn drain(self) {
        let draining = async {
            loop {
                let Waiting { spans, lines, bytes, last_push } = self.queue.next_batch().await;
                if let Err(error) = self.write(spans, lines).await {
                    tracing::error!("{error}");
                }
                self.queue.unwritten_bytes.fetch_sub(bytes, Ordering::Relaxed);
                self.queue.written.send_replace(last_push);
            }
        };
        self.queue.closed.run_until_cancelled(draining).await;
    }

    async fn write(&self, spans: Draft, mut lines: Vec<AuditLine>) -> Result<()> {
        let batch = tokio::task::spawn_blocking(|| spans.compressed()).await??;
        batch.segments.iter().for_each(|placed| self.metrics.count(&placed.segment));
        while let Err(error) = self.append(&batch).await {
            tracing::error!("spans are waiting to be written: {error}");
            sleep(RETRY_AFTER).await;
        }
        lines.sort_by_key(|line| line.at);
        self.mirror(lines).await
    }

    pub(super) async fn append(&self, batch: &Batch) -> Result<()> {
        self.spans.append(batch, self.clock.now()).await?;
        self.metrics.count_stored(batch.segments.iter().map(|placed| placed.segment.summary.span_count).sum());
        Ok(())
    }
}
