//! Where documents come from. Folders and queries are copied into the store, and services are asked at each search.

mod folder;
mod rows;
pub(super) mod service;
mod suppliers;

use std::collections::HashMap;

use parking_lot::Mutex;
use reach_core::Timestamp;
use reach_core::knowledge::{Document, DocumentState};
use serde::Serialize;
use utoipa::ToSchema;

use super::library::Entry;
use super::{Knowledge, reading};
use crate::config::Config;
use crate::config::knowledge::{Source, UPLOADS};
use crate::{Finding, Result, Severity};

/// How many documents are stored in one turn to write.
const BATCH: usize = 50;

#[derive(Default)]
pub(super) struct Sources {
    progress: Mutex<HashMap<String, Progress>>,
    folders: tokio::sync::Mutex<HashMap<String, folder::Watch>>,
    queries: Mutex<HashMap<String, rows::LastRun>>,
}

#[derive(Clone, Default)]
struct Progress {
    pending: usize,
    problem: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SourceStatus {
    pub name: String,
    pub kind: SourceKind,
    pub collection: Option<String>,
    pub documents: usize,
    pub unreadable: usize,
    /// Files or rows that have yet to be read.
    pub pending: usize,
    /// Why the source as a whole cannot be read. What it last gave is served meanwhile.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Folder,
    Sql,
    Http,
    Uploads,
}

impl SourceStatus {
    pub(super) fn count<'a>(&mut self, documents: impl Iterator<Item = &'a Document>, now: Timestamp) {
        for document in documents.filter(|document| document.source == self.name) {
            self.documents += 1;
            self.unreadable += usize::from(document.state(now) == DocumentState::Unreadable);
        }
    }
}

impl Sources {
    pub fn are_read(&self, config: &Config) -> bool {
        let progress = self.progress.lock();
        let mut copied = config.knowledge.sources.iter().filter(|source| !matches!(source, Source::Http(_)));
        copied.all(|source| progress.get(source.name()).is_some_and(|progress| progress.pending == 0))
    }

    pub fn statuses(&self, config: &Config) -> Vec<SourceStatus> {
        let status = |name: &str, kind, collection: Option<&String>| {
            let Progress { pending, problem } = self.progress.lock().get(name).cloned().unwrap_or_default();
            let (name, collection) = (name.to_owned(), collection.cloned());
            SourceStatus { name, kind, collection, documents: 0, unreadable: 0, pending, problem }
        };
        let configured = config.knowledge.sources.iter().map(|source| {
            let kind = match source {
                Source::Folder(_) => SourceKind::Folder,
                Source::Sql(_) => SourceKind::Sql,
                Source::Http(_) => SourceKind::Http,
            };
            status(source.name(), kind, source.collection())
        });
        configured.chain([status(UPLOADS, SourceKind::Uploads, None)]).collect()
    }

    pub fn report(&self, source: &str, pending: usize, problem: Option<String>) {
        let before = self.progress.lock().insert(source.to_owned(), Progress { pending, problem: problem.clone() });
        if let Some(problem) = problem.filter(|now| before.is_none_or(|before| before.problem.as_ref() != Some(now))) {
            tracing::warn!(source, "a knowledge source cannot be read: {problem}");
        }
    }
}

impl Knowledge {
    pub(super) async fn check_sources(&self) -> Result<Vec<Finding>> {
        let (config, mut findings) = (self.base.config(), Vec::new());
        for source in &config.knowledge.sources {
            let subject = format!("knowledge {}", source.name());
            let entries = match source {
                Source::Folder(settings) => {
                    folder::read_all(self.base.workspace.path(&settings.path), config.timezone).await
                }
                Source::Sql(settings) => rows::select(settings, &self.base.workspace).await,
                Source::Http(settings) => service::ask(settings, "test", 1, None).await.map(|_| Vec::new()),
            };
            let entries = match entries {
                Ok(entries) => entries,
                Err(error) => {
                    findings.push(Finding::new(Severity::Problem, subject, error.to_string()));
                    continue;
                }
            };
            let summary =
                if let Source::Http(_) = source { "it answers".into() } else { format!("{} documents", entries.len()) };
            findings.push(Finding::new(Severity::Fine, &subject, summary));
            for Entry { path, content } in entries {
                let flaw = content.and_then(|content| match content {
                    Ok(content) => reach_documents::scan_warning(&content.scanned_pages),
                    Err(fault) => Some(fault.message),
                });
                findings.extend(flaw.map(|flaw| Finding::new(Severity::Note, &subject, format!("{path}: {flaw}"))));
            }
        }
        Ok(findings)
    }

    async fn file_batch(&self, source: &str, collection: Option<&String>, entries: Vec<Entry>) -> Result<()> {
        let mut tx = self.base.store.begin().await?;
        self.file(&mut tx, source, collection, entries).await?;
        tx.commit().await?;
        self.follow_documents().await
    }

    /// The source and path of each stored document that `selects` picks.
    async fn stored(&self, selects: impl Fn(&Document) -> bool + Send + 'static) -> Result<Vec<(String, String)>> {
        self.follow_documents().await?;
        let place = |document: &Document| (document.source.clone(), document.path.clone());
        reading(&self.shelf, move |shelf| {
            Ok(shelf.documents().filter(|document| selects(document)).map(place).collect())
        })
        .await
    }

    /// Removes the documents of sources that the config no longer has.
    async fn drop_former_sources(&self, config: &Config) -> Result<()> {
        let names: Vec<String> = self.sources.statuses(config).into_iter().map(|source| source.name).collect();
        self.sources.progress.lock().retain(|name, _| names.contains(name));
        self.sources.queries.lock().retain(|name, _| names.contains(name));
        for batch in self.stored(move |document| !names.contains(&document.source)).await?.chunks(BATCH) {
            let mut tx = self.base.store.begin().await?;
            for (source, path) in batch {
                self.file(&mut tx, source, None, vec![Entry { path: path.clone(), content: None }]).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }
}
