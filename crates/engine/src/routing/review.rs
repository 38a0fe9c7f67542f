//! What a developer can mend in the catalogue: unclear routes, idle actions, and actions that read alike.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use reach_core::{Period, Score, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;

use super::Router;
use super::index::Rivals;
use crate::Result;
use crate::store::sql;

const WEEK: Period = Period::days(7);
const CONFUSABLE: f32 = 0.8;

/// Covers the last week.
#[derive(Serialize, ToSchema)]
pub struct RoutingReview {
    pub routes: i64,
    pub fallbacks: i64,
    pub unused: Vec<UnusedAction>,
    /// The most alike first.
    pub confusable: Vec<ConfusablePair>,
}

#[derive(Serialize, ToSchema)]
pub struct UnusedAction {
    pub action: String,
    pub last_used: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
pub struct ConfusablePair {
    pub first: String,
    pub second: String,
    pub likeness: Score,
}

impl Router {
    pub async fn review(&self) -> Result<RoutingReview> {
        self.store_usage().await?;
        let (store, since, index) = (&self.base.store, self.base.clock.now() - WEEK, self.index().await?);
        let hours: Vec<(i64, i64)> =
            sql("SELECT routes, fallbacks FROM route_hours WHERE hour >= $1").bind(since).all(store).await?;
        let uses: Vec<(String, Timestamp)> = sql("SELECT action, last_at FROM action_uses").all(store).await?;
        let uses: HashMap<_, _> = uses.into_iter().collect();
        let unused = (index.catalogue.actions())
            .map(|action| UnusedAction { action: action.name.clone(), last_used: uses.get(&action.name).copied() })
            .filter(|action| action.last_used < Some(since))
            .collect();
        let confusable = tokio::task::spawn_blocking(move || index.nearest_rivals().map(confusable)).await??;
        let (routes, fallbacks) = hours.into_iter().fold((0, 0), |sum, hour| (sum.0 + hour.0, sum.1 + hour.1));
        Ok(RoutingReview { routes, fallbacks, unused, confusable })
    }
}

fn confusable(rivals: Rivals) -> Vec<ConfusablePair> {
    let close = rivals.iter().filter(|(.., likeness)| *likeness >= CONFUSABLE);
    let once: BTreeMap<_, _> =
        close.map(|(one, other, likeness)| ((one.min(other), one.max(other)), *likeness)).collect();
    let mut pairs: Vec<_> = (once.into_iter())
        .map(|((first, second), likeness)| ConfusablePair {
            first: first.to_owned(),
            second: second.to_owned(),
            likeness: Score::new(likeness.into()),
        })
        .collect();
    pairs.sort_by(|one, other| other.likeness.partial_cmp(&one.likeness).unwrap_or(Ordering::Equal));
    pairs
}
