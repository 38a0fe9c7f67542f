//! JSON-RPC 2.0 over HTTP.

use reach_core::json::plain_text;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::posted::{Blame, Fault, Protocol, content_type, in_order};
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
        let message = format!("{} ({code})", plain_text(&error["message"]));
        let blame = match code {
            -32700 | -32602..=-32600 => Blame::Request,
            -32603 | -32099..=-32000 => Blame::Server,
            _ => Blame::Unstated,
        };
        Some(Err(Fault { code: "rpc_error", message, detail: error.get("data").cloned(), blame }))
    }
}
