//! Why a request was refused, or the engine could not serve it.

use std::error::Error as StdError;

use reach_core::Flaw;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller can mend it. The message is theirs to read, and `code` is theirs to branch on.
    #[error("{message}")]
    Refused { refusal: Refusal, code: &'static str, message: String, subject: Option<String> },
    #[error("the database failed: {0}")]
    Store(String),
    #[error("{0}")]
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Invalid,
    Unauthenticated,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    TooMany,
    TooSlow,
    Unavailable,
}

impl Error {
    pub fn refused(refusal: Refusal, code: &'static str, message: impl Into<String>) -> Self {
        Self::Refused { refusal, code, message: message.into(), subject: None }
    }

    /// Names what a refusal is about, for a console that words it in another language.
    pub fn about(mut self, what: impl std::fmt::Display) -> Self {
        if let Self::Refused { subject, .. } = &mut self {
            *subject = Some(what.to_string());
        }
        self
    }

    /// Like [`Self::invalid`], for a mistake that staff can make in the console, which words it by its `code`.
    pub fn mistaken(code: &'static str, message: impl Into<String>) -> Self {
        Self::refused(Refusal::Invalid, code, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::refused(Refusal::Invalid, "invalid", message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::refused(Refusal::Forbidden, "forbidden", message)
    }

    /// `what` completes "there is no …".
    pub fn not_found(what: impl std::fmt::Display) -> Self {
        Self::refused(Refusal::NotFound, "not_found", format!("there is no {what}"))
    }

    pub fn conflict(code: &'static str, message: impl Into<String>) -> Self {
        Self::refused(Refusal::Conflict, code, message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::refused(Refusal::TooLarge, "too_large", message)
    }

    pub(crate) fn stopping() -> Self {
        Self::refused(Refusal::Unavailable, "stopping", "the engine is stopping; send the same request again")
    }

    /// `doing` completes "could not …".
    pub fn failed(doing: impl std::fmt::Display, cause: impl StdError) -> Self {
        Self::Failed(format!("could not {doing}: {cause}"))
    }
}

impl From<Flaw> for Error {
    fn from(Flaw { code, message, subject }: Flaw) -> Self {
        Self::Refused { refusal: Refusal::Invalid, code, message, subject }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(error.to_string())
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::failed("finish a task", error)
    }
}

/// Reads JSON that a caller sent. A refusal names the field at fault, after `prefix`.
pub(crate) fn read<T: DeserializeOwned>(prefix: &str, value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| Error::invalid(format!("{prefix}{error}")))
}
