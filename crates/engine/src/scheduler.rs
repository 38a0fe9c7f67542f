//! Runs background work when it falls due, and stops all of it together.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use reach_core::Timestamp;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::store::Tx;
use crate::{Clock, Error, Result};

/// How soon a job notices a row that another process wrote, and how soon a failed run is tried again.
const RECHECK: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Scheduler {
    clock: Clock,
    jobs: Arc<Mutex<Vec<Arc<Job>>>>,
    tasks: TaskTracker,
    stopping: CancellationToken,
    /// Set once the last task has ended. Nobody would wait for another.
    has_stopped: Arc<Mutex<bool>>,
}

/// Wakes a job early, because a deadline nearer than the one it sleeps on may have been written.
#[derive(Clone, Default)]
pub struct Alarm(Arc<Notify>);

impl Alarm {
    pub fn ring(&self) {
        self.0.notify_one();
    }

    /// Rings once `tx` is on disk, so that whoever wakes finds the change.
    pub(crate) fn ring_after(&self, tx: &mut Tx) {
        let alarm = self.clone();
        tx.after_commit(move || alarm.ring());
    }
}

type Run = Box<dyn FnMut() -> BoxFuture<'static, Result<Option<Timestamp>>> + Send>;

struct Job {
    name: &'static str,
    run: tokio::sync::Mutex<Run>,
}

impl Job {
    async fn run(&self) -> Option<Timestamp> {
        let mut run = self.run.lock().await;
        // In a task of its own, so that one bad row's panic does not end the job for good.
        let outcome = tokio::spawn(run()).await.unwrap_or_else(|panic| Err(panic.into()));
        outcome.inspect_err(|error| tracing::error!(job = self.name, "{error}")).ok().flatten()
    }
}

impl Scheduler {
    pub(crate) fn new(clock: Clock) -> Self {
        let (tasks, stopping) = (TaskTracker::new(), CancellationToken::new());
        Self { clock, jobs: Arc::default(), tasks, stopping, has_stopped: Arc::default() }
    }

    /// Starts a job. `run` does what is due and says when more will be. It is also run when `alarm` rings and once
    /// a second, so it must be cheap when nothing is due.
    pub fn repeat<F>(&self, name: &'static str, alarm: Alarm, mut run: impl FnMut() -> F + Send + 'static)
    where
        F: Future<Output = Result<Option<Timestamp>>> + Send + 'static,
    {
        let job = Arc::new(Job { name, run: tokio::sync::Mutex::new(Box::new(move || run().boxed())) });
        self.jobs.lock().push(job.clone());
        let (clock, stopping) = (self.clock.clone(), self.stopping.clone());
        self.tasks.spawn(async move {
            while !stopping.is_cancelled() {
                let next = job.run().await.unwrap_or(Timestamp::from_millis(i64::MAX));
                tokio::select! {
                    _ = tokio::time::timeout(RECHECK, clock.sleep_until(next)) => {}
                    () = alarm.0.notified() => {}
                    () = stopping.cancelled() => {}
                }
            }
        });
    }

    /// Starts clean-up that is due at start and then once an hour.
    pub fn hourly<F>(&self, name: &'static str, mut run: impl FnMut() -> F + Send + 'static)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (clock, mut due) = (self.clock.clone(), self.clock.now());
        self.repeat(name, Alarm::default(), move || {
            let now = clock.now();
            let work = (now >= due).then(|| {
                due = now + reach_core::Period::hours(1);
                run()
            });
            let next = due;
            async move {
                if let Some(work) = work {
                    work.await?;
                }
                Ok(Some(next))
            }
        });
    }

    /// Starts work that is simply dropped when the engine stops.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    /// Starts work that outlives a caller who hangs up, and that the engine waits for when it stops.
    ///
    /// It is refused once that wait is over, and so never when the caller is itself a task of the scheduler's.
    pub fn finish<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> Result<JoinHandle<T>> {
        let tracked = match *self.has_stopped.lock() {
            true => return Err(Error::stopping()),
            false => self.tasks.track_future(work),
        };
        Ok(tokio::spawn(tracked))
    }

    /// Cancelled once the engine begins to stop.
    pub fn stopping(&self) -> &CancellationToken {
        &self.stopping
    }

    /// Runs every job until none has anything due, so that a test can move the clock and then look.
    pub async fn settle(&self) {
        let jobs = self.jobs.lock().clone();
        // Twice, because one job's work can fall due for a job that ran before it.
        for job in jobs.iter().chain(&jobs) {
            while job.run().await.is_some_and(|next| next <= self.clock.now()) {}
        }
    }

    pub(crate) async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        while !self.stop_if_idle() {
            self.tasks.wait().await;
        }
        self.jobs.lock().clear();
    }

    /// Under the lock, so that no task starts between the look and the verdict.
    fn stop_if_idle(&self) -> bool {
        let mut has_stopped = self.has_stopped.lock();
        *has_stopped |= self.tasks.is_empty();
        *has_stopped
    }
}
