//! Watched folders. They are listed every second, which also works on the network shares that send no notifications.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use chrono_tz::Tz;
use reach_core::fingerprint;
use reach_core::reach::Fault;
use reach_documents::{LARGEST_FILE, Unreadable};

use super::BATCH;
use super::suppliers::{self, Supply};
use crate::config::knowledge::Source;
use crate::knowledge::Knowledge;
use crate::knowledge::library::{Content, Entry};
use crate::litter::is_litter;
use crate::store::Setting;
use crate::{Error, Result};

/// Past this many files, a folder is listed less often, so that listing it takes a small share of the time.
const LARGE: usize = 1000;
/// The names of the sources when the store was last cleared of former ones.
const NAMES: Setting<Vec<String>> = Setting::named("knowledge_sources");

/// When a file was changed, and its size.
type Stamp = Option<(SystemTime, u64)>;
type Files = BTreeMap<String, Stamp>;
/// The folder, and the collection that its documents go to.
type Settings = (PathBuf, Option<String>);

pub(super) struct Watch {
    settings: Settings,
    /// The files as they were stored.
    filed: Files,
    /// The files a moment ago.
    glimpsed: Files,
    rests_until: Instant,
}

impl Knowledge {
    pub(in crate::knowledge) async fn read_folders(self: Arc<Self>) -> Result<bool> {
        let config = self.base.config();
        let names: Vec<String> = config.knowledge.sources.iter().map(|source| source.name().to_owned()).collect();
        let mut watches = self.sources.folders.lock().await;
        watches.retain(|name, _| names.contains(name));
        if NAMES.get(&self.base.store).await?.as_ref() != Some(&names) {
            self.drop_former_sources(&config).await?;
            let mut tx = self.base.store.begin().await?;
            suppliers::forget_all_but(&mut tx, &names).await?;
            NAMES.set(&mut tx, &names).await?;
            tx.commit().await?;
        }
        for source in &config.knowledge.sources {
            let Source::Folder(folder) = source else { continue };
            let (name, settings) = (source.name(), (self.base.workspace.path(&folder.path), folder.collection.clone()));
            let watch = watches.remove(name).filter(|watch| watch.settings == settings);
            match self.look(name, settings, watch, config.timezone).await {
                Ok(watch) => drop(watches.insert(name.to_owned(), watch)),
                Err(error @ Error::Store(_)) => return Err(error),
                Err(error) => self.sources.report(name, 0, Some(error.to_string())),
            }
        }
        Ok(false)
    }

    async fn look(&self, name: &str, settings: Settings, watch: Option<Watch>, zone: Tz) -> Result<Watch> {
        let watch = match watch {
            Some(watch) if Instant::now() < watch.rests_until => return Ok(watch),
            watch => watch,
        };
        let (started, folder) = (Instant::now(), settings.0.clone());
        let files = list(folder.clone()).await?;
        let rests_until = Instant::now() + if files.len() > LARGE { 30 * started.elapsed() } else { Duration::ZERO };
        let mut watch = match watch {
            Some(watch) => watch,
            None => Watch {
                filed: self.inherited(name, supply(&settings, zone, &files), &files).await?,
                glimpsed: files.clone(),
                settings,
                rests_until,
            },
        };
        let paths: BTreeSet<&String> = files.keys().chain(watch.filed.keys()).collect();
        let changed = paths.into_iter().filter(|path| files.get(*path) != watch.filed.get(*path)).cloned();
        // Half a file can be a valid policy, so a change counts only once it has held still between two looks.
        let (still, moving): (Vec<_>, Vec<_>) = changed.partition(|path| files.get(path) == watch.glimpsed.get(path));
        for (done, batch) in still.chunks(BATCH).enumerate() {
            self.sources.report(name, moving.len() + still.len() - done * BATCH, None);
            let wanted: Vec<_> = batch.iter().map(|path| (path.clone(), files.contains_key(path))).collect();
            let entries = read(folder.clone(), wanted, zone).await?;
            // A file that another program has locked is tried again.
            let is_locked = |entry: &&Entry| matches!(&entry.content, Some(Err(fault)) if fault.code == UNOPENABLE);
            let locked: Vec<String> = entries.iter().filter(is_locked).map(|entry| entry.path.clone()).collect();
            self.file_batch(name, watch.settings.1.as_ref(), entries).await?;
            for path in batch {
                match files.get(path) {
                    Some(stamp) => watch.filed.insert(path.clone(), stamp.filter(|_| !locked.contains(path))),
                    None => watch.filed.remove(path),
                };
            }
        }
        if !still.is_empty() {
            supply(&watch.settings, zone, &watch.filed).record(&self.base, name).await?;
        }
        self.sources.report(name, moving.len(), None);
        Ok(Watch { glimpsed: files, rests_until, ..watch })
    }

    /// What to take as filed at first sight of a folder. If it decides, that is each stored document, marked as changed.
    async fn inherited(&self, name: &str, supply: Supply, files: &Files) -> Result<Files> {
        if !supply.decides(&self.base, name, files.is_empty()).await? {
            return Ok(files.clone());
        }
        let name = name.to_owned();
        let stored = self.stored(move |document| document.source == name).await?;
        Ok(stored.into_iter().map(|(_, path)| (path, Some((SystemTime::UNIX_EPOCH, u64::MAX)))).collect())
    }
}

fn supply((folder, collection): &Settings, zone: Tz, files: &Files) -> Supply {
    Supply {
        folder: folder.display().to_string(),
        listing: fingerprint(&[&format!("{collection:?} {zone} {files:?}")]),
    }
}

const UNOPENABLE: &str = "unopenable";

pub(super) async fn read_all(folder: PathBuf, zone: Tz) -> Result<Vec<Entry>> {
    read(folder.clone(), list(folder).await?.into_keys().map(|path| (path, true)).collect(), zone).await
}

/// `paths` says of each file whether it is still there.
async fn read(folder: PathBuf, paths: Vec<(String, bool)>, zone: Tz) -> Result<Vec<Entry>> {
    let content = move |path: &str| {
        if path.contains(char::REPLACEMENT_CHARACTER) && !folder.join(path).exists() {
            return Err(Fault::new("bad_name", "its name is not UTF-8 text, as can happen in unzipping; rename it"));
        }
        let (file, unopenable) =
            (folder.join(path), |error| Fault::new(UNOPENABLE, format!("it cannot be opened: {error}")));
        let read = match std::fs::metadata(&file).map_err(unopenable)?.len() {
            size if size > LARGEST_FILE => Err(Unreadable::TooLarge),
            _ => reach_documents::read(path, &std::fs::read(file).map_err(unopenable)?),
        };
        Content::new(read, zone)
    };
    let entry = move |(path, exists): (String, bool)| Entry { content: exists.then(|| content(&path)), path };
    Ok(tokio::task::spawn_blocking(move || paths.into_iter().map(entry).collect()).await?)
}

async fn list(folder: PathBuf) -> Result<Files> {
    let walk = move || {
        let mut files = Files::new();
        let entries = walkdir::WalkDir::new(&folder).follow_links(true).into_iter();
        for entry in
            entries.filter_entry(|entry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy()))
        {
            let (path, stamp) = match entry {
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) => {
                    let stamp = entry.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len())));
                    (entry.into_path(), stamp)
                }
                Err(error) if error.depth() == 0 => return Err(Error::failed("list the folder", error)),
                Err(error) => (error.path().unwrap_or(&folder).to_owned(), None),
            };
            let parts: Vec<_> =
                path.strip_prefix(&folder).unwrap_or(&path).iter().map(|part| part.to_string_lossy()).collect();
            files.insert(parts.join("/"), stamp);
        }
        Ok(files)
    };
    tokio::task::spawn_blocking(walk).await?
}
