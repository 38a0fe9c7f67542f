//! What each engine's copy of a folder last gave the store, so that starting an engine does not undo another's news.

use indexmap::IndexMap;
use reach_core::fingerprint;
use serde::{Deserialize, Serialize};

use crate::store::{Setting, Tx};
use crate::{Base, Error, Result};

/// The one engine of a database that lies inside its workspace, wherever that is moved to.
const ONLY: &str = "only";
/// Containers have a new host name at each start.
const MOST_ENGINES: usize = 64;
/// By source and then by engine, the latest last.
const SUPPLIES: Setting<IndexMap<String, IndexMap<String, Supply>>> = Setting::named("knowledge_supplies");

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Supply {
    pub folder: String,
    /// A fingerprint of its files' names, sizes and times, and of the settings by which they are read.
    pub listing: String,
}

impl Supply {
    /// Whether the stored documents must become what the folder holds, when an engine first sees it. Otherwise they
    /// stay as they are until its files change.
    pub async fn decides(&self, base: &Base, source: &str, is_empty: bool) -> Result<bool> {
        let mut supplies = SUPPLIES.get(&base.store).await?.unwrap_or_default();
        let (engine, mut engines) = (engine(base)?, supplies.swap_remove(source).unwrap_or_default());
        drop_predecessors(&mut engines, &engine);
        let before = engines.get(&engine);
        Ok(if is_empty {
            engines.len() == 1 && before.is_some_and(|before| before.folder == self.folder)
        } else {
            before != Some(self) || engines.last().is_some_and(|(latest, _)| *latest == engine)
        })
    }

    pub async fn record(self, base: &Base, source: &str) -> Result<()> {
        let (engine, mut tx) = (engine(base)?, base.store.begin().await?);
        let mut supplies = SUPPLIES.get(&mut tx).await?.unwrap_or_default();
        let engines = supplies.entry(source.to_owned()).or_default();
        drop_predecessors(engines, &engine);
        engines.shift_remove(&engine);
        engines.insert(engine, self);
        engines.drain(..engines.len().saturating_sub(MOST_ENGINES));
        SUPPLIES.set(&mut tx, &supplies).await?;
        tx.commit().await
    }
}

pub(super) async fn forget_all_but(tx: &mut Tx, sources: &[String]) -> Result<()> {
    let mut supplies = SUPPLIES.get(&mut *tx).await?.unwrap_or_default();
    supplies.retain(|source, _| sources.contains(source));
    SUPPLIES.set(tx, &supplies).await
}

/// After a move into or out of the workspace's own database, which had or will have no other engine.
fn drop_predecessors(engines: &mut IndexMap<String, Supply>, engine: &str) {
    if let Some((_, latest)) = (engine == ONLY || engines.contains_key(ONLY)).then(|| engines.pop()).flatten() {
        *engines = IndexMap::from([(engine.to_owned(), latest)]);
    }
}

fn engine(base: &Base) -> Result<String> {
    if base.config().storage.url.is_none() {
        return Ok(ONLY.to_owned());
    }
    let host = hostname::get().map_err(|error| Error::failed("read this machine's name", error))?;
    Ok(fingerprint(&[&host.to_string_lossy(), &base.workspace.folder().to_string_lossy()]))
}
