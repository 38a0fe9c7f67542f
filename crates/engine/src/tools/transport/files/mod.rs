//! Looks up rows in a spreadsheet, or reads a file, within one folder.

mod rows;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use indexmap::IndexMap;
use moka::sync::Cache;
use reach_core::json::plain_text;
use reach_documents::{LARGEST_FILE, Sheet, Unreadable};
use serde_json::{Map, Value};

use super::http::decode;
use super::private::Private;
use super::{Call, Cause, Failure, Transport};
use crate::Workspace;
use crate::config::tools as config;

const MOST_CACHED_CELLS: u64 = 10_000_000;

#[derive(Clone)]
pub struct Files {
    workspace: Arc<Workspace>,
    declared: config::Files,
    sheets: Cache<Edition, Arc<Sheet>>,
}

/// A file, its sheet, its length, and when it was last changed.
type Edition = (PathBuf, Option<String>, u64, Option<SystemTime>);

struct Request {
    name: String,
    sheet: Option<String>,
    columns: IndexMap<String, String>,
    /// The arguments that are not in the path, the scope's among them.
    filters: Map<String, Value>,
}

impl Files {
    pub fn open(declared: &config::Files, workspace: Arc<Workspace>) -> Self {
        let cells = |_: &Edition, sheet: &Arc<Sheet>| (sheet.rows.len() * sheet.columns.len() + 100) as u32;
        let sheets = Cache::builder().max_capacity(MOST_CACHED_CELLS).weigher(cells).build();
        Self { workspace, declared: declared.clone(), sheets }
    }

    fn answer(&self, Request { name, sheet, columns, filters }: Request) -> Result<Value, Failure> {
        let unreadable = |why: String| Failure::new(Cause::Refused, "unreadable", format!("{name}: {why}"));
        let file = self.find(&name)?;
        let about = file.metadata().map_err(|error| unreadable(error.to_string()))?;
        if about.len() > LARGEST_FILE {
            return Err(unreadable(Unreadable::TooLarge.to_string()));
        }
        let bytes = || fs::read(&file).map_err(|error| error.to_string());
        if Sheet::is_in(&name) {
            let edition = (file.clone(), sheet.clone(), about.len(), about.modified().ok());
            let read = || Sheet::read(&name, &bytes()?, sheet.as_deref()).map(Arc::new).map_err(|why| why.to_string());
            let table = self.sheets.try_get_with(edition, read).map_err(|why| unreadable(why.to_string()))?;
            return rows::look_up(&table, &columns, &filters).map_err(unreadable);
        }
        // Otherwise a data scope would go unheeded.
        if let Some(argument) = filters.keys().next() {
            return Err(unreadable(format!("it is not a table, so `{argument}` must be part of the action's path")));
        }
        let text = reach_documents::read_whole(&name, &bytes().map_err(unreadable)?);
        let text = text.map_err(|why| unreadable(why.to_string()))?;
        if name.to_lowercase().ends_with(".json") { decode(&text, true) } else { Ok(text.into()) }
    }

    /// A link that leaves the folder gets the same answer as a file that is not there.
    fn find(&self, name: &str) -> Result<PathBuf, Failure> {
        let (folder, private) = (self.folder()?, Private::of(&self.workspace));
        let is_open = |file: &PathBuf| file.starts_with(&folder) && file.is_file() && !private.touches(file);
        let file = folder.join(name).canonicalize().ok().filter(is_open);
        file.ok_or_else(|| Failure::new(Cause::Refused, "not_found", format!("there is no file {name}")))
    }

    fn folder(&self) -> Result<PathBuf, Failure> {
        let folder: &Path = &self.declared.folder;
        let missing = |error| Failure::new(Cause::Unreachable, "no_folder", format!("{}: {error}", folder.display()));
        self.workspace.path(folder).canonicalize().map_err(missing)
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let files = self.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&files)).await;
        outcome.map_err(|_| Failure::new(Cause::Refused, "unreadable", "the file is damaged"))?
    }
}

#[async_trait]
impl Transport for Files {
    fn vet(&self, action: &config::Action, args: &Value) -> Result<(), String> {
        for name in config::placeholders(action.path.as_deref().unwrap_or_default()) {
            let is_odd = |part: &str| part.is_empty() || part.starts_with('.') || part.contains([':', '\0']);
            if args[name].is_null() || plain_text(&args[name]).split(['/', '\\']).any(is_odd) {
                return Err(format!("`{name}` must be a plain name, not starting with `.` or `/`. What should it be?"));
            }
        }
        Ok(())
    }

    async fn prepare(&self) -> Result<(), Failure> {
        Ok(())
    }

    async fn call(&self, Call { action, args, .. }: Call<'_>) -> Result<Value, Failure> {
        let mut filters = args.as_object().cloned().unwrap_or_default();
        let name = config::filled(action.path.as_deref().unwrap_or_default(), |name| {
            filters.remove(name);
            plain_text(&args[name])
        });
        filters.retain(|_, value| !value.is_null());
        // A scope's field is an id, so customer 7 must not get the rows of customer 007.
        let declared = action.declared();
        for (_, value) in filters.iter_mut().filter(|(name, _)| !declared.contains_key(*name)) {
            *value = plain_text(value).into_owned().into();
        }
        let request = Request { name, sheet: action.sheet.clone(), columns: action.columns.clone(), filters };
        self.blocking(|files| files.answer(request)).await
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.blocking(|files| files.folder().map(drop)).await
    }
}
