//! Fetches a model from Hugging Face, or a mirror of it, into a cache that all workspaces share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reach_search::MODEL_FILES;
use tokio::io::AsyncWriteExt;

use crate::config::Environment;
use crate::web::unreachable;
use crate::{Error, Result};

const HUB: &str = "https://huggingface.co";
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) fn folder_of(repository: &str, environment: &Environment) -> Result<PathBuf> {
    let cache = environment.get("AGENT_REACH_MODELS").map(PathBuf::from);
    let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("agent-reach/models")));
    let cache = cache.ok_or_else(|| Error::Failed("this user has no cache folder; set AGENT_REACH_MODELS".into()))?;
    Ok(cache.join(repository.replace(['/', '\\'], "--")))
}

pub(super) fn is_complete(folder: &Path) -> bool {
    MODEL_FILES.iter().all(|file| folder.join(file).is_file())
}

/// `progress` is told the bytes received of the current file, and its size.
pub(super) async fn fetch(
    repository: &str,
    folder: &Path,
    environment: &Environment,
    progress: impl Fn(u64, Option<u64>),
) -> Result<()> {
    let hub = environment.get("HF_ENDPOINT").unwrap_or_else(|| HUB.to_owned());
    let client = crate::web::builder(&hub).connect_timeout(Duration::from_secs(15)).read_timeout(PATIENCE);
    let client = client.build().map_err(unreachable)?;
    for file in MODEL_FILES.iter().filter(|file| !folder.join(file).is_file()) {
        let target = folder.join(file);
        let unwritable = |error| Error::failed(format_args!("write {}", target.display()), error);
        let request = client.get(format!("{}/{repository}/resolve/main/{file}", hub.trim_end_matches('/')));
        let mut response = request.send().await.map_err(unreachable)?;
        if !response.status().is_success() {
            return Err(Error::Failed(format!("the hub answered HTTP {} for {file}", response.status())));
        }
        tracing::info!("downloading {file} of {repository}");
        std::fs::create_dir_all(target.parent().unwrap_or(folder)).map_err(unwritable)?;
        // Under another name until it is whole, so that neither a crash nor a second engine sees half a file.
        let (partial, name) = tempfile::NamedTempFile::new_in(folder).map_err(unwritable)?.into_parts();
        let (mut partial, size, mut received) = (tokio::fs::File::from_std(partial), response.content_length(), 0);
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            partial.write_all(&chunk).await.map_err(unwritable)?;
            received += chunk.len() as u64;
            progress(received, size);
        }
        partial.flush().await.map_err(unwritable)?;
        partial.sync_all().await.map_err(unwritable)?;
        name.persist(&target).map_err(|error| unwritable(error.error))?;
    }
    Ok(())
}
