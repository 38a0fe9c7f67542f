//! JSON-RPC, as far as a server that only answers needs it.

use std::borrow::Cow;

use axum::response::{IntoResponse, Response};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, StatusCode};
use rmcp::model::ErrorCode;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::api::ApiError;

#[derive(Deserialize)]
pub struct Message<'b> {
    #[serde(borrow)]
    jsonrpc: Cow<'b, str>,
    pub id: Option<&'b RawValue>,
    pub method: Option<String>,
    pub params: Option<&'b RawValue>,
}

impl<'b> Message<'b> {
    pub fn read(body: &'b [u8]) -> Result<Self, Failure> {
        let message: Self = serde_json::from_slice(body)?;
        let has_fit_id = message.id.is_none_or(|id| matches!(id.get().as_bytes(), [b'"' | b'-' | b'0'..=b'9', ..]));
        if message.jsonrpc != "2.0" || !has_fit_id || (message.id.is_none() && message.method.is_none()) {
            let why = "expected JSON-RPC 2.0, with a method, and a string or a number as its id";
            return Err(Failure::bad_request(ErrorCode::INVALID_REQUEST, why));
        }
        Ok(message)
    }
}

/// The parameters of every method that we serve.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Params {
    pub name: Option<String>,
    pub arguments: Value,
    pub cursor: Option<String>,
    pub protocol_version: Option<String>,
    #[serde(rename = "_meta")]
    meta: Option<Box<Meta>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Meta {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    pub protocol_version: Option<String>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    pub client_capabilities: Option<Map<String, Value>>,
    pub traceparent: Option<String>,
    #[serde(rename = "agent-reach")]
    pub situation: Map<String, Value>,
}

impl Params {
    pub fn read(params: Option<&RawValue>) -> Result<Self, Failure> {
        let params = params.map_or_else(|| Ok(Self::default()), |params| serde_json::from_str(params.get()));
        params.map_err(|error| Failure::bad_request(ErrorCode::INVALID_PARAMS, format!("params: {error}")))
    }

    pub fn meta(&self) -> Option<&Meta> {
        self.meta.as_deref()
    }

    pub fn take_meta(&mut self) -> Meta {
        self.meta.take().map_or_default(|meta| *meta)
    }
}

#[derive(Serialize)]
pub struct Answer<'b, T> {
    jsonrpc: &'static str,
    id: Option<&'b RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Failure>,
}

impl<'b, T> Answer<'b, T> {
    pub fn new(id: Option<&'b RawValue>, outcome: Result<T, Failure>) -> Self {
        let (result, error) = outcome.map_or_else(|failure| (None, Some(failure)), |result| (Some(result), None));
        Self { jsonrpc: "2.0", id, result, error }
    }
}

impl<T: Serialize> IntoResponse for Answer<'_, T> {
    fn into_response(self) -> Response {
        // Not `axum::Json`, whose writer is slow at the many short pieces of JSON that is escaped as text.
        let mut body = Vec::with_capacity(4096);
        serde_json::to_writer(&mut body, &self).expect("an answer is plain data");
        let status = self.error.as_ref().map_or(StatusCode::OK, |failure| failure.status);
        (status, [(CONTENT_TYPE, HeaderValue::from_static("application/json"))], body).into_response()
    }
}

#[derive(Serialize)]
pub struct Failure {
    #[serde(skip)]
    pub status: StatusCode,
    pub code: ErrorCode,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Value>>,
}

impl Failure {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { status: StatusCode::OK, code, message: message.into(), data: None }
    }

    pub fn bad_request(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { status: StatusCode::BAD_REQUEST, ..Self::new(code, message) }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        let code = if error.is_data() { ErrorCode::INVALID_REQUEST } else { ErrorCode::PARSE_ERROR };
        Self::bad_request(code, error.to_string())
    }
}

/// With HTTP 200, since clients take another status for a broken connection and drop the message.
impl From<reach_engine::Error> for Failure {
    fn from(error: reach_engine::Error) -> Self {
        let (status, fault) = ApiError::from(error).into_parts();
        let code =
            if status == StatusCode::BAD_REQUEST { ErrorCode::INVALID_PARAMS } else { ErrorCode::INTERNAL_ERROR };
        Self::new(code, fault.message)
    }
}
