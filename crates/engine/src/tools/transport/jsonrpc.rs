//! JSON-RPC 2.0 over HTTP.

use reach_core::json::plain_text;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::posted::{Fault, Protocol, content_type, in_order};
use crate::config::tools::Action;

pub struct Jsonrpc;

impl Protocol for Jsonrpc {
    const NAME: &'static str = "JSON-RPC";

    fn encode(&self, action: &Action, args: &Value) -> Result<(HeaderMap, String), String> {
        let params = if action.positional { json!(in_order(action, args)) } else { args.clone() };
        // HTTP pairs each answer with its request, so one id serves for all.
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": action.method, "params": params });
        Ok((content_type("application/json"), request.to_string()))
    }

    fn decode(&self, content: &Value) -> Option<Result<Value, Fault>> {
        let error = &content["error"];
        if error.is_null() {
            return content.get("result").cloned().map(Ok);
        }
        let code = error["code"].as_i64()?;
        let detail = error.get("data").map_or_default(|data| format!(": {}", plain_text(data)));
        let message = format!("{} ({code}){detail}", plain_text(&error["message"]));
        // "Internal error" and the range of server errors. The rest are about the request, or the method's own answer.
        Some(Err(Fault { code: "rpc_error", message, may_have_acted: matches!(code, -32603 | -32099..=-32000) }))
    }
}
