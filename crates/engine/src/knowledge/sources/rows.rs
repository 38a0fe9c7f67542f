//! Documents from the rows of a SQL query.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use reach_core::json::plain_text;
use reach_core::{Period, Timestamp, fingerprint};
use secrecy::ExposeSecret;
use serde_json::{Map, Value};

use super::BATCH;
use crate::config::knowledge::{Rows, Source};
use crate::databases::{Database, Query, Terms};
use crate::knowledge::Knowledge;
use crate::knowledge::library::{Content, Entry};
use crate::{Error, Result, Workspace};

const REFRESH: Period = Period::minutes(5);
const PATIENCE: Duration = Duration::from_mins(1);
const MOST_ROWS: usize = 100_000;

pub(super) struct LastRun {
    at: Timestamp,
    /// A digest of them, so that an edit takes effect at once.
    settings: String,
}

impl Knowledge {
    pub(in crate::knowledge) async fn read_rows(self: Arc<Self>) -> Result<bool> {
        let (config, now) = (self.base.config(), self.base.clock.now());
        for source in &config.knowledge.sources {
            let Source::Sql(rows) = source else { continue };
            let settings = fingerprint(&[&format!("{rows:?}"), rows.url.expose_secret()]);
            let is_fresh =
                |last: &LastRun| last.settings == settings && now < last.at + rows.refresh.unwrap_or(REFRESH);
            if self.sources.queries.lock().get(&rows.name).is_some_and(is_fresh) {
                continue;
            }
            let problem = match select(rows, &self.base.workspace).await {
                Ok(entries) => self.replace_rows(rows, entries).await.map(|()| None)?,
                Err(error) => Some(error.to_string()),
            };
            self.sources.report(&rows.name, 0, problem);
            self.sources.queries.lock().insert(rows.name.clone(), LastRun { at: now, settings });
        }
        Ok(false)
    }

    async fn replace_rows(&self, rows: &Rows, mut entries: Vec<Entry>) -> Result<()> {
        let (name, paths) = (rows.name.clone(), entries.iter().map(|entry| entry.path.clone()).collect::<HashSet<_>>());
        let gone = self.stored(move |document| document.source == name && !paths.contains(&document.path)).await?;
        entries.extend(gone.into_iter().map(|(_, path)| Entry { path, content: None }));
        while !entries.is_empty() {
            self.sources.report(&rows.name, entries.len(), None);
            let batch = entries.split_off(entries.len().saturating_sub(BATCH));
            self.file_batch(&rows.name, rows.collection.as_ref(), batch).await?;
        }
        Ok(())
    }
}

pub(super) async fn select(settings: &Rows, workspace: &Workspace) -> Result<Vec<Entry>> {
    let (database, zone) =
        (Database::at(settings.url.expose_secret(), workspace.folder())?, workspace.config().timezone);
    let query = Query { text: &settings.query, arguments: &[], max_rows: MOST_ROWS };
    let running = database.run(&query, Terms { may_write: false, timeout: PATIENCE, zone });
    let fetched =
        tokio::time::timeout(PATIENCE, running).await.map_err(|error| Error::failed("run the query", error))?;
    let rows = fetched.map_err(|error| Error::failed("run the query", error))?.rows;
    let mut ids = HashSet::new();
    let entry = move |row: &Map<String, Value>| {
        let path = column(row, "id").ok_or_else(|| Error::Failed("each row needs an `id`".to_owned()))?;
        if !ids.insert(path.clone()) {
            return Err(Error::Failed(format!("two rows have the id {path}")));
        }
        row.get("text").ok_or_else(|| Error::Failed("the query needs a column called `text`".to_owned()))?;
        let title = column(row, "title").map(|title| format!("# {}\n\n", title.replace(['\r', '\n'], " ")));
        let markdown = title.unwrap_or_default() + &column(row, "text").unwrap_or_default();
        let (effective_from, expires_at) = (column(row, "effective_from"), column(row, "expires_at"));
        let read = reach_documents::read("row.md", markdown.as_bytes());
        let dated = read.map(|document| reach_documents::Document { effective_from, expires_at, ..document });
        Ok(Entry { path, content: Some(Content::new(dated, zone)) })
    };
    tokio::task::spawn_blocking(move || rows.iter().map(entry).collect()).await?
}

fn column(row: &Map<String, Value>, name: &str) -> Option<String> {
    row.get(name).filter(|value| !value.is_null()).map(|value| plain_text(value).into_owned())
}
