//! Turns text into vectors, with a local model or an endpoint.

use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use reach_core::fingerprint;
use reach_search::{Encoder, Meaning, Vector};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Semaphore;
use utoipa::ToSchema;

use super::download;
use super::endpoint::Endpoint;
use super::vectors::StoredVectors;
use crate::config::knowledge::{Embedding, EmbeddingProvider};
use crate::web::json_reply;
use crate::{Base, Error, Finding, Result, Severity};

const GENERAL: Purpose =
    Purpose { section: "embedding", usual_model: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2" };
const ENGLISH: Purpose =
    Purpose { section: "routing.english_embedding", usual_model: "sentence-transformers/all-MiniLM-L6-v2" };
/// Alibaba Cloud's endpoint takes no more in one request.
const BATCH: usize = 10;
/// The most batches embedded in one call of [`Embedder::vectors`].
const BATCHES_AT_ONCE: usize = 3;
/// In characters. An endpoint refuses a text past its model's limit, where the local model reads only the start.
const LONGEST_INPUT: usize = 2000;
const RETRY: Duration = Duration::from_secs(30);
/// How long a search waits for its query's vector before it goes by keywords.
const QUERY_PATIENCE: Duration = Duration::from_secs(3);
/// They share no subject, so their cosines show what the model gives to any two texts. The first one's vector also
/// identifies an endpoint's model.
const UNRELATED: [&str; 6] = [
    "The volcano erupted twice during the last century.",
    "Whisk the eggs until they are pale.",
    "Who won the chess tournament?",
    "这首诗描写了秋天的月亮。",
    "电动机的转子需要定期润滑。",
    "明天的会议几点开始？",
];

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum EmbeddingState {
    Off,
    /// Bytes of the file that is being fetched.
    Downloading {
        received: u64,
        size: Option<u64>,
    },
    Loading,
    Ready,
    /// Keywords serve meanwhile, and it is tried again.
    Failed {
        message: String,
    },
}

pub struct Embedder {
    base: Base,
    pub(crate) stored: StoredVectors,
    purpose: Purpose,
    /// As they were at start, since vectors of two models must never meet.
    settings: Embedding,
    started: Once,
    state: Mutex<EmbeddingState>,
    model: OnceLock<Model>,
    queries: moka::sync::Cache<String, Vector>,
    /// More encodings at once than cores would only take more memory.
    cores: Semaphore,
}

struct Purpose {
    /// Where the config file sets it up.
    section: &'static str,
    usual_model: &'static str,
}

struct Model {
    encoder: Option<Arc<Encoder>>,
    /// The key of its vectors in the store.
    id: String,
    baseline: f32,
}

impl Embedder {
    pub(crate) fn new(base: Base) -> Arc<Self> {
        Self::with(GENERAL, base.config().embedding.clone(), base)
    }

    /// Whoever has chosen another general model, or a folder, has not asked for a download.
    pub(crate) fn english(base: Base) -> Arc<Self> {
        let config = base.config();
        let is_usual = matches!(
            config.embedding,
            Embedding { provider: EmbeddingProvider::Local, model_name: None, path: None, .. }
        );
        let provider = if is_usual { EmbeddingProvider::Local } else { EmbeddingProvider::None };
        let settings = config.routing.english_embedding.clone();
        Self::with(ENGLISH, settings.unwrap_or(Embedding { provider, ..Embedding::default() }), base)
    }

    fn with(purpose: Purpose, settings: Embedding, base: Base) -> Arc<Self> {
        let is_off = settings.provider == EmbeddingProvider::None;
        Arc::new(Self {
            state: Mutex::new(if is_off { EmbeddingState::Off } else { EmbeddingState::Loading }),
            model: OnceLock::new(),
            queries: moka::sync::Cache::new(2000),
            cores: Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from)),
            started: Once::new(),
            stored: StoredVectors { base: base.clone() },
            base,
            purpose,
            settings,
        })
    }

    pub(crate) fn start(self: &Arc<Self>) {
        if self.is_off() {
            return;
        }
        let embedder = self.clone();
        let loading = async move {
            while let Err(error) = embedder.load().await {
                embedder.fail(&error);
                tokio::time::sleep(RETRY).await;
            }
        };
        self.started.call_once(|| {
            self.base.scheduler.spawn(loading);
        });
    }

    pub fn is_off(&self) -> bool {
        self.settings.provider == EmbeddingProvider::None
    }

    pub fn state(&self) -> EmbeddingState {
        self.state.lock().clone()
    }

    pub fn name(&self) -> String {
        let embedding = &self.settings;
        let folder = embedding.path.as_ref().map(|path| path.display().to_string());
        folder.or_else(|| embedding.model_name.clone()).unwrap_or_else(|| self.purpose.usual_model.to_owned())
    }

    /// Whether texts that lack a vector can expect one.
    pub fn is_coming(&self) -> bool {
        !matches!(self.state(), EmbeddingState::Off | EmbeddingState::Failed { .. })
    }

    pub fn is_loaded(&self) -> bool {
        self.model.get().is_some()
    }

    /// What a query means. Without a working model there is none, and the search goes by keywords.
    pub async fn meaning(&self, query: &str) -> Option<Meaning> {
        let model = self.model.get()?;
        let vector = match self.queries.get(query) {
            Some(vector) => vector,
            None => {
                let texts = [query.to_owned()];
                let embedded = tokio::time::timeout(QUERY_PATIENCE, self.embed(&texts)).await.ok()?.ok()?.pop()?;
                self.queries.insert(query.to_owned(), embedded.clone());
                embedded
            }
        };
        Some(Meaning { vector, baseline: model.baseline })
    }

    /// Embeds queries together, which is quicker than [`Self::meaning`] would be at each in turn.
    pub async fn expect_queries(&self, queries: &[String]) {
        let is_new = |query: &&String| self.is_loaded() && !self.queries.contains_key(*query);
        let new: Vec<_> = queries.iter().filter(is_new).cloned().collect();
        for batch in new.chunks(BATCH) {
            let Ok(Ok(vectors)) = tokio::time::timeout(QUERY_PATIENCE, self.embed(batch)).await else { return };
            batch.iter().zip(vectors).for_each(|(query, vector)| self.queries.insert(query.clone(), vector));
        }
    }

    /// The vectors of as many of `texts` as are stored or can be made in a moment, from the first on. Pass a few
    /// hundred at most, and call again with the rest. It gives none while there is no model.
    pub async fn vectors(&self, texts: &[String]) -> Result<Vec<Vector>> {
        let Some(model) = self.model.get() else { return Ok(Vec::new()) };
        let digests: Vec<String> = texts.iter().map(|text| fingerprint(&[text])).collect();
        let mut known = self.stored.get(&model.id, &digests).await?;

        let missing = digests.iter().zip(texts).filter(|(digest, _)| !known.contains_key(*digest));
        let (new, texts): (Vec<_>, Vec<_>) =
            missing.take(BATCH * BATCHES_AT_ONCE).map(|(digest, text)| (digest.clone(), text.clone())).unzip();
        if !new.is_empty() {
            let batches = futures::future::try_join_all(texts.chunks(BATCH).map(|batch| self.embed(batch))).await?;
            let made: Vec<_> = new.into_iter().zip(batches.into_iter().flatten()).collect();
            self.stored.put(&model.id, &made).await?;
            known.extend(made);
        }
        Ok(digests.iter().map_while(|digest| known.get(digest).cloned()).collect())
    }

    pub(crate) async fn check(&self) -> Finding {
        let finding = |severity, message: String| Finding::new(severity, self.purpose.section, message);
        let environment = self.base.workspace.environment();
        let is_fetched =
            download::folder_of(&self.name(), environment).is_ok_and(|folder| download::is_complete(&folder));
        match self.settings.provider {
            EmbeddingProvider::None => finding(Severity::Note, "off; search goes by keywords".to_owned()),
            EmbeddingProvider::Local if self.settings.path.is_none() && !is_fetched => {
                finding(Severity::Note, format!("{} will be downloaded when the engine starts", self.name()))
            }
            _ => match self.load().await {
                Ok(()) => finding(Severity::Fine, self.name()),
                Err(error) => finding(Severity::Problem, error.to_string()),
            },
        }
    }

    async fn load(&self) -> Result<()> {
        let encoder = match self.settings.provider {
            EmbeddingProvider::Local => Some(Arc::new(self.load_encoder().await?)),
            _ => None,
        };
        let probes = self.encode(encoder.as_ref(), &UNRELATED.map(str::to_owned)).await?;
        let pairs = probes.iter().enumerate().flat_map(|(at, one)| probes[..at].iter().map(|other| one.cosine(other)));
        let cosines: Vec<f32> = pairs.collect();
        let baseline = (cosines.iter().sum::<f32>() / cosines.len() as f32).clamp(0.0, 0.9);
        let id = self.stored.identify(&probes[0]).await?;
        let _ = self.model.set(Model { encoder, id, baseline });
        *self.state.lock() = EmbeddingState::Ready;
        Ok(())
    }

    async fn load_encoder(&self) -> Result<Encoder> {
        let (name, environment) = (self.name(), self.base.workspace.environment());
        let folder = match &self.settings.path {
            Some(path) => self.base.workspace.path(path),
            None => download::folder_of(&name, environment)?,
        };
        if self.settings.path.is_none() && !download::is_complete(&folder) {
            let progress = |received, size| *self.state.lock() = EmbeddingState::Downloading { received, size };
            let section = self.purpose.section;
            let advice = format!("set HF_ENDPOINT to a mirror, or `{section}.path` to a folder that holds it");
            let fetched = download::fetch(&name, &folder, environment, progress).await;
            fetched.map_err(|error| Error::Failed(format!("{name} was not downloaded ({error}); {advice}")))?;
            *self.state.lock() = EmbeddingState::Loading;
        }
        let loading = move || {
            Encoder::load(&folder).map_err(|error| Error::failed(format_args!("load {}", folder.display()), error))
        };
        tokio::task::spawn_blocking(loading).await?
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vector>> {
        let embedded = self.encode(self.model.get().and_then(|model| model.encoder.as_ref()), texts).await;
        match &embedded {
            Ok(_) => *self.state.lock() = EmbeddingState::Ready,
            Err(error) => self.fail(error),
        }
        embedded
    }

    async fn encode(&self, encoder: Option<&Arc<Encoder>>, texts: &[String]) -> Result<Vec<Vector>> {
        let Some(encoder) = encoder else { return self.ask_endpoint(texts).await };
        let mut vectors = Vec::new();
        for text in texts {
            // A turn for each text, so that a query waits for one passage and not for a batch.
            let (_turn, encoder, text) = (self.cores.acquire().await, encoder.clone(), text.clone());
            vectors.push(tokio::task::spawn_blocking(move || encoder.encode(&text)).await??);
        }
        Ok(vectors)
    }

    async fn ask_endpoint(&self, texts: &[String]) -> Result<Vec<Vector>> {
        #[derive(Deserialize)]
        struct Reply {
            data: Vec<Item>,
        }
        #[derive(Deserialize)]
        struct Item {
            #[serde(default)]
            index: usize,
            embedding: Vec<f32>,
        }
        let settings = &self.settings;
        let base_url = settings.base_url.as_ref().ok_or_else(|| Error::invalid("embedding.base_url is not set"))?;
        let endpoint = Endpoint { base_url, api_key: settings.api_key.as_ref(), timeout: Duration::from_secs(30) };
        let input: Vec<String> = texts.iter().map(|text| text.chars().take(LONGEST_INPUT).collect()).collect();
        let body = json!({ "model": settings.model_name, "input": input, "encoding_format": "float" });
        let Reply { mut data } = json_reply(Ok(endpoint.post("embeddings", &body).await?)).await?;
        if data.len() != texts.len() {
            return Err(Error::Failed(format!("it gave {} vectors for {} texts", data.len(), texts.len())));
        }
        data.sort_by_key(|item| item.index);
        Ok(data.iter().map(|item| Vector::new(&item.embedding)).collect())
    }

    fn fail(&self, error: &Error) {
        let failed = EmbeddingState::Failed { message: error.to_string() };
        if std::mem::replace(&mut *self.state.lock(), failed.clone()) != failed {
            tracing::warn!("search goes without the model of `{}` until it works: {error}", self.purpose.section);
        }
    }
}

impl From<reach_search::Error> for Error {
    fn from(error: reach_search::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
