//! Counts for Prometheus. The span writer keeps them, so they cost a request nothing.

use std::collections::HashSet;

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use secrecy::ExposeSecret;
use subtle::ConstantTimeEq;

use super::Traces;
use super::block::Segment;
use crate::{Error, Result};

/// A model can make up any number of action names, and each would be a series for ever.
const MOST_ACTIONS: usize = 2000;

pub(super) struct Metrics {
    requests: Family<[(&'static str, String); 4], Counter>,
    durations: Family<[(&'static str, String); 2], Histogram>,
    stored: Counter,
    pub turned_away: Counter,
    pub export_failures: Counter,
    actions: Mutex<HashSet<String>>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 2.5, 12))),
            stored: Counter::default(),
            turned_away: Counter::default(),
            export_failures: Counter::default(),
            actions: Mutex::default(),
        }
    }
}

impl Metrics {
    pub fn count(&self, Segment { is_request, agent, summary, lead_us, .. }: &Segment) {
        if !is_request {
            return;
        }
        let kind = ("kind", <&str>::from(summary.kind).to_owned());
        let action = ("action", self.action(&summary.name));
        let agent = ("agent", agent.as_ref().map_or_default(|name| label_value(name.as_str())));
        let status = ("status", summary.status.to_string());
        self.durations.get_or_create(&[kind.clone(), action.clone()]).observe(*lead_us as f64 / 1e6);
        self.requests.get_or_create(&[agent, kind, action, status]).inc();
    }

    pub fn count_stored(&self, spans: usize) {
        self.stored.inc_by(spans as u64);
    }

    fn action(&self, name: &str) -> String {
        let mut actions = self.actions.lock();
        let has_series = actions.contains(name) || (actions.len() < MOST_ACTIONS && actions.insert(name.to_owned()));
        label_value(if has_series { name } else { "other" })
    }
}

/// Leaves out the characters that would end a label early.
fn label_value(name: &str) -> String {
    name.replace(['"', '\\'], "_")
}

impl Traces {
    pub fn is_metrics_token(&self, credential: &str) -> bool {
        let config = self.workspace.config();
        let token = config.observer.metrics_token.as_ref();
        token.is_some_and(|token| token.expose_secret().as_bytes().ct_eq(credential.as_bytes()).into())
    }

    /// This process's counts, and the caller's `gauges` of name, help and value, as OpenMetrics text.
    pub(crate) async fn metrics(&self, gauges: &[(&str, &str, i64)]) -> Result<String> {
        let own = [
            ("span_queue_bytes", "Spans waiting for the disk", self.queue.unwritten_bytes() as i64),
            ("span_store_bytes", "What spans take up in the database", self.spans.size().await?),
        ];
        self.queue.flush().await?;
        let Metrics { requests, durations, stored, turned_away, export_failures, .. } = &*self.metrics;
        let mut registry = Registry::with_prefix("agent_reach");
        registry.register("requests", "Requests from agents", requests.clone());
        registry.register("request_duration_seconds", "Time to answer a request", durations.clone());
        registry.register("spans_stored", "Spans written to disk", stored.clone());
        registry.register("otlp_batches_turned_away", "Batches refused for overload", turned_away.clone());
        registry.register("otlp_export_failures", "Posts that the collector did not take", export_failures.clone());
        for (name, help, value) in own.iter().chain(gauges) {
            registry.register(*name, *help, ConstGauge::new(*value));
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)
            .map_err(|error| Error::failed("write metrics", error))?;
        Ok(text)
    }
}
