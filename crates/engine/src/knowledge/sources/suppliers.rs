//! What each engine's copy of a folder last gave the store, so that starting an engine does not undo another's news.

use indexmap::IndexMap;
use reach_core::fingerprint;
use serde::{Deserialize, Serialize};

use crate::store::{Setting, Tx};
use crate::{Base, Error, Result};

/// Containers have a new host name at each start.
const MOST_ENGINES: usize = 64;
/// By source and then by engine, the latest last.
const SUPPLIES: Setting<IndexMap<String, IndexMap<String, Supply>>> = Setting::named("knowledge_supplies");

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Supply {
    pub folder: String,
    /// A fingerprint of its files' names, sizes and times.
    pub listing: String,
}

/// What a folder means for the stored documents, when an engine first sees it.
pub(super) enum Standing {
    /// They must become what it holds.
    Decides,
    /// They stay as they are, until its files change.
    Follows,
}

impl Supply {
    pub async fn standing(&self, base: &Base, source: &str, is_empty: bool) -> Result<Standing> {
        let mut others = SUPPLIES.get(&base.store).await?.unwrap_or_default().swap_remove(source).unwrap_or_default();
        let before = others.swap_remove(&engine(base)?);
        let decides = match (is_empty, others.is_empty()) {
            (true, is_alone) => is_alone && before.is_some_and(|before| before.folder == self.folder),
            (false, true) => true,
            (false, false) => before.as_ref() != Some(self),
        };
        Ok(if decides { Standing::Decides } else { Standing::Follows })
    }

    pub async fn record(self, base: &Base, source: &str) -> Result<()> {
        let (engine, mut tx) = (engine(base)?, base.store.begin().await?);
        let mut supplies = SUPPLIES.get(&mut tx).await?.unwrap_or_default();
        let engines = supplies.entry(source.to_owned()).or_default();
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

/// A database inside the workspace has one engine, wherever the workspace is moved to.
fn engine(base: &Base) -> Result<String> {
    if base.config().storage.url.is_none() {
        return Ok(String::new());
    }
    let host = hostname::get().map_err(|error| Error::failed("read this machine's name", error))?;
    Ok(fingerprint(&[&host.to_string_lossy(), &base.workspace.folder().to_string_lossy()]))
}
