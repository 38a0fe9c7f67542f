//! The engine's only source of the time.

use std::sync::Arc;
use std::time::Instant;

use arc_swap::ArcSwapOption;
use chrono::Utc;
use reach_core::{Period, Timestamp};
use tokio::sync::watch;

use crate::Result;

/// A clock this close to the one that it follows is left alone, so that a slow answer cannot jog it.
const TOLERANCE: Period = Period::millis(50);

#[derive(Clone, Debug)]
pub struct Clock(Source);

#[derive(Clone, Debug)]
enum Source {
    /// The system's clock, until it is given another to follow.
    Running(Arc<ArcSwapOption<Reading>>),
    Manual(watch::Sender<Timestamp>),
}

/// What the followed clock last said. No step of the system's clock changes how long ago that was.
#[derive(Debug)]
struct Reading {
    time: Timestamp,
    taken_at: Instant,
}

impl Reading {
    fn now(&self) -> Timestamp {
        self.time + Period::millis(self.taken_at.elapsed().as_millis() as u64)
    }
}

impl Clock {
    pub fn system() -> Self {
        Self(Source::Running(Arc::default()))
    }

    /// Stands still until a test moves it.
    pub fn manual(start: Timestamp) -> Self {
        Self(Source::Manual(watch::Sender::new(start)))
    }

    pub fn now(&self) -> Timestamp {
        match &self.0 {
            Source::Running(reading) => reading.load().as_deref().map_or_else(|| Utc::now().into(), Reading::now),
            Source::Manual(time) => *time.borrow(),
        }
    }

    /// Moves a manual clock. A running one cannot be moved.
    pub fn set(&self, to: Timestamp) {
        if let Source::Manual(time) = &self.0 {
            time.send_replace(to);
        }
    }

    /// Sets a running clock by another, which `ask` reads.
    pub(crate) async fn follow(&self, ask: impl Future<Output = Result<Timestamp>>) -> Result<()> {
        let Source::Running(reading) = &self.0 else { return Ok(()) };
        let earliest = self.now() - TOLERANCE;
        let time = ask.await?;
        if reading.load().is_none() || !(earliest..=self.now() + TOLERANCE).contains(&time) {
            reading.store(Some(Arc::new(Reading { time, taken_at: Instant::now() })));
        }
        Ok(())
    }

    pub async fn sleep_until(&self, deadline: Timestamp) {
        if let Source::Manual(time) = &self.0 {
            let _ = time.subscribe().wait_for(|now| *now >= deadline).await;
            return;
        }
        // A monotonic timer stops while the machine is suspended, so look at the clock every second.
        loop {
            match deadline.since(self.now()) {
                Period::ZERO => return,
                left => tokio::time::sleep(left.min(Period::seconds(1)).duration()).await,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::ready;

    use super::*;

    #[tokio::test]
    async fn every_copy_follows_the_other_clock_either_way() {
        let clock = Clock::system();
        let (copy, start) = (clock.clone(), clock.now());
        for time in [start + Period::hours(2), start - Period::hours(2)] {
            clock.follow(ready(Ok(time))).await.expect("the time was given");
            assert!((time..time + Period::minutes(1)).contains(&copy.now()));
        }
    }

    #[tokio::test]
    async fn a_slow_answer_does_not_set_it_back() {
        let clock = Clock::system();
        clock.follow(ready(Ok(clock.now()))).await.expect("the time was given");
        let asked_at = clock.now();
        let slowly = async {
            clock.sleep_until(asked_at + Period::millis(200)).await;
            Ok(asked_at)
        };
        clock.follow(slowly).await.expect("the time was given");
        assert!(clock.now() >= asked_at + Period::millis(200));
    }
}
