//! The engine's errors as HTTP replies.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use reach_core::reach::Fault;
use reach_engine::{Error, Refusal};
use serde::Serialize;
use utoipa::ToSchema;

pub type ApiResult<T> = Result<Json<T>, ApiError>;

#[derive(Debug)]
pub struct ApiError(Error);

/// The body of every reply with a status of 400 or more.
#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    error: Fault,
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl ApiError {
    /// What the caller may be told.
    pub(super) fn into_parts(self) -> (StatusCode, Fault) {
        match self.0 {
            Error::Refused { refusal, code, message, subject } => {
                (status_of(refusal), Fault { subject, ..Fault::new(code, message) })
            }
            // The cause can name paths and tables, so it goes to the log and not to the caller.
            error @ Error::Store(_) => {
                tracing::error!("{error}");
                (StatusCode::SERVICE_UNAVAILABLE, Fault::new("storage", "the engine's database failed; see its log"))
            }
            error @ Error::Failed(_) => {
                tracing::error!("{error}");
                (StatusCode::INTERNAL_SERVER_ERROR, Fault::new("internal", "the engine failed; see its log"))
            }
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let (status, error) = self.into_parts();
        (status, Json(ErrorBody { error })).into_response()
    }
}

fn status_of(refusal: Refusal) -> StatusCode {
    match refusal {
        Refusal::Invalid => StatusCode::BAD_REQUEST,
        Refusal::Unauthenticated => StatusCode::UNAUTHORIZED,
        Refusal::Forbidden => StatusCode::FORBIDDEN,
        Refusal::NotFound => StatusCode::NOT_FOUND,
        Refusal::Conflict => StatusCode::CONFLICT,
        Refusal::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Refusal::TooMany => StatusCode::TOO_MANY_REQUESTS,
        Refusal::TooSlow => StatusCode::REQUEST_TIMEOUT,
        Refusal::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}
