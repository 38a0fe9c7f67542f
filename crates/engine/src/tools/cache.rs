//! Recent replies to one connector's reads.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use hashlink::LinkedHashMap;
use parking_lot::Mutex;
use reach_core::tools::ToolReply;
use reach_core::{Period, Timestamp};

use super::Tools;
use crate::Result;
use crate::store::{Setting, Tx};

const CAPACITY_BYTES: usize = 4 << 20;
/// What an entry takes up besides the texts of its result, and about what each omission adds.
const ENTRY_BYTES: usize = 800;
/// How many writes each connector has had, by which engines that share a database learn of each other's.
const WRITE_COUNTS: Setting<BTreeMap<String, u64>> = Setting::named("write_counts");

#[derive(Default)]
pub struct Cache {
    entries: Mutex<Entries>,
    /// Counts writes. A read that began before one may end after it, and must not be kept.
    generation: AtomicU64,
    known_write_count: AtomicU64,
}

/// Oldest first, which for replies that live for seconds is also the order to drop them in.
#[derive(Default)]
struct Entries {
    by_key: LinkedHashMap<String, Entry>,
    bytes: usize,
}

struct Entry {
    reply: ToolReply,
    generation: u64,
    expires_at: Timestamp,
}

/// The place of one call's reply.
pub struct Slot<'a> {
    cache: &'a Cache,
    key: String,
    generation: u64,
    life: Period,
}

impl Entry {
    fn size(&self) -> usize {
        let ToolReply { result, text, truncated, .. } = &self.reply;
        let omissions = truncated.as_ref().map_or(0, |truncated| truncated.omitted.len());
        let texts = result.as_ref().map_or(0, |result| result.as_str().len()) + text.as_ref().map_or(0, String::len);
        ENTRY_BYTES * (1 + omissions) + texts
    }
}

impl Entries {
    fn insert(&mut self, key: String, entry: Entry) {
        self.bytes += entry.size();
        self.bytes -= self.by_key.insert(key, entry).map_or(0, |replaced| replaced.size());
        while self.bytes > CAPACITY_BYTES
            && let Some((_, oldest)) = self.by_key.pop_front()
        {
            self.bytes -= oldest.size();
        }
    }
}

impl Cache {
    pub fn slot(&self, key: String, life: Period) -> Slot<'_> {
        Slot { cache: self, key, generation: self.generation.load(SeqCst), life }
    }

    pub fn clear(&self) {
        self.generation.fetch_add(1, SeqCst);
        *self.entries.lock() = Entries::default();
    }

    fn catch_up(&self, write_count: u64) {
        if self.known_write_count.fetch_max(write_count, SeqCst) < write_count {
            self.clear();
        }
    }
}

impl Tools {
    /// Tells every engine that what it remembers of this action's connector is stale.
    pub(crate) async fn announce_write(&self, tx: &mut Tx, action: &str) -> Result<()> {
        let Some(connector) = self.catalogue().action(action).map(|action| action.connector.clone()) else {
            return Ok(());
        };
        let mut counts = WRITE_COUNTS.get(&mut *tx).await?.unwrap_or_default();
        let count = *counts.entry(connector.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        tx.after_commit(move || connector.cache.catch_up(count));
        WRITE_COUNTS.set(tx, &counts).await
    }

    pub(super) async fn heed_writes(&self) -> Result<()> {
        let counts = WRITE_COUNTS.get(&self.base.store).await?.unwrap_or_default();
        for connector in self.catalogue().connectors() {
            connector.cache.catch_up(counts.get(&connector.name).copied().unwrap_or_default());
        }
        Ok(())
    }
}

impl Slot<'_> {
    /// The same place, as of the writes that the cache has heard of since.
    pub fn renewed(self) -> Self {
        self.cache.slot(self.key, self.life)
    }

    pub fn get(&self, now: Timestamp) -> Option<ToolReply> {
        let entries = self.cache.entries.lock();
        let entry = entries.by_key.get(&self.key)?;
        let is_fresh = entry.generation == self.generation && now < entry.expires_at;
        is_fresh.then(|| ToolReply { cached: true, ..entry.reply.clone() })
    }

    pub fn put(self, reply: &ToolReply, now: Timestamp) {
        let Self { cache, key, generation, life } = self;
        let entry = Entry { reply: reply.clone(), generation, expires_at: now + life };
        cache.entries.lock().insert(key, entry);
    }
}
