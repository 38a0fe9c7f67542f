//! The knowledge reach: documents, and what people have concluded.
//!
//! `sources` and resolved tickets write to the store. Each engine's indexes follow the store, and nothing else.

mod citations;
mod conflicts;
mod experience;
mod indexing;
mod library;
mod search;
mod sources;

use std::sync::Arc;

pub use experience::{ExperienceCommand, ExperienceCounts, ExperienceFilter, ExperienceView};
pub use indexing::KnowledgeStatus;
pub use library::{DocumentFilter, DocumentRow, DocumentView, Upload};
use parking_lot::RwLock;
use reach_core::knowledge::{DocumentId, ExperienceId, ExperienceState};

use crate::models::Embedder;
use crate::scheduler::Alarm;
use crate::store::text_columns;
use crate::{Base, Result};

text_columns!(DocumentId, ExperienceId, ExperienceState);

pub struct Knowledge {
    base: Base,
    embedder: Arc<Embedder>,
    shelf: Arc<RwLock<library::Shelf>>,
    lore: Arc<RwLock<experience::Lore>>,
    sources: sources::Sources,
    sessionless: citations::Sessionless,
    last_conflicts: conflicts::Last,
    /// Rung when there are new texts to embed.
    unembedded: Alarm,
}

impl Knowledge {
    pub(crate) fn new(base: Base, embedder: Arc<Embedder>) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            base,
            embedder,
            shelf: Arc::new(RwLock::new(library::Shelf::new()?)),
            lore: Arc::new(RwLock::new(experience::Lore::new()?)),
            sources: sources::Sources::default(),
            sessionless: citations::sessionless(),
            last_conflicts: Arc::default(),
            unembedded: Alarm::default(),
        }))
    }
}

/// Works on an index off the async threads, since both the work and the wait for its lock can take a while.
async fn reading<I, T>(index: &Arc<RwLock<I>>, work: impl FnOnce(&I) -> Result<T> + Send + 'static) -> Result<T>
where
    I: Send + Sync + 'static,
    T: Send + 'static,
{
    let index = index.clone();
    tokio::task::spawn_blocking(move || work(&index.read())).await?
}

async fn writing<I>(index: &Arc<RwLock<I>>, work: impl FnOnce(&mut I) -> Result<()> + Send + 'static) -> Result<()>
where
    I: Send + Sync + 'static,
{
    let index = index.clone();
    tokio::task::spawn_blocking(move || work(&mut index.write())).await?
}
