//! One service, and what protects it: a concurrency limit, a rate limit and a circuit breaker.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32};

use governor::DefaultDirectRateLimiter;
use reach_core::Timestamp;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::cache::Cache;
use super::transport::{self, Transport};
use crate::config::tools::{self as config, CircuitBreaker, RateLimit};
use crate::{Base, Clock, Result};

pub struct Connector {
    pub name: String,
    pub transport: Arc<dyn Transport>,
    pub cache: Cache,
    pub breaker: Breaker,
    slots: Semaphore,
    rate: Option<DefaultDirectRateLimiter>,
    declared: config::Transport,
    limits: (NonZeroU32, Option<RateLimit>, CircuitBreaker),
}

impl Connector {
    /// Keeps as much of `known`, the connector of that name before a reload, as still applies.
    pub fn open(declared: &config::Connector, base: &Base, known: Option<&Arc<Self>>) -> Result<Arc<Self>> {
        let limits = (declared.max_concurrency(), declared.rate_limit, declared.circuit_breaker);
        let transport = match known.filter(|known| known.declared == declared.transport) {
            Some(known) if known.limits == limits => return Ok(known.clone()),
            Some(known) => known.transport.clone(),
            None => transport::open(&declared.transport, base)?,
        };
        Ok(Arc::new(Self {
            name: declared.name.clone(),
            transport,
            cache: Cache::default(),
            breaker: Breaker::new(declared.circuit_breaker),
            slots: Semaphore::new(limits.0.get() as usize),
            rate: declared.rate_limit.and_then(RateLimit::quota).map(DefaultDirectRateLimiter::direct),
            declared: declared.transport.clone(),
            limits,
        }))
    }

    /// Waits in line until one more request may go out.
    pub async fn turn(&self) -> SemaphorePermit<'_> {
        let slot = self.slots.acquire().await.expect("the semaphore is never closed");
        if let Some(rate) = &self.rate {
            rate.until_ready().await;
        }
        slot
    }

    pub fn in_flight(&self) -> usize {
        self.limits.0.get() as usize - self.slots.available_permits()
    }
}

/// Stops calling a service that keeps failing, then tries one call each time `open_for` has passed.
pub struct Breaker {
    settings: CircuitBreaker,
    failures: AtomicU32,
    next_trial: AtomicI64,
}

impl Breaker {
    fn new(settings: CircuitBreaker) -> Self {
        Self { settings, failures: AtomicU32::new(0), next_trial: AtomicI64::new(i64::MIN) }
    }

    pub fn is_open(&self) -> bool {
        self.settings.failures > 0 && self.failures.load(Relaxed) >= self.settings.failures
    }

    /// Fails with the time of the next trial.
    pub fn admit(&self, clock: &Clock) -> Result<(), Timestamp> {
        if !self.is_open() {
            return Ok(());
        }
        let now = clock.now();
        let take_trial = |due| (now.millis() >= due).then(|| (now + self.settings.open_for).millis());
        self.next_trial.try_update(Relaxed, Relaxed, take_trial).map(drop).map_err(Timestamp::from_millis)
    }

    pub fn succeeded(&self) {
        self.failures.store(0, Relaxed);
    }

    pub fn failed(&self, now: Timestamp) {
        self.next_trial.store((now + self.settings.open_for).millis(), Relaxed);
        self.failures.fetch_add(1, Relaxed);
    }
}
