//! The chat and embedding models. The engine works without either.

mod chat;
mod download;
mod embedder;
mod endpoint;
mod tokens;
mod vectors;

pub use chat::{Chat, ChatMessage, Completion, Function, FunctionCall, Usage};
pub use embedder::{Embedder, EmbeddingState};
pub(crate) use tokens::count_tokens;
