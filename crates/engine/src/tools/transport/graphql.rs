//! GraphQL over HTTP. Arguments travel as variables, never in the query's text.

use reach_core::json::plain_text;
use reqwest::header::HeaderMap;
use serde_json::{Map, Value, json};

use super::posted::{Blame, Fault, Protocol, content_type};
use crate::config::tools::Action;

pub struct Graphql;

impl Protocol for Graphql {
    const NAME: &'static str = "GraphQL";

    fn encode(&self, action: &Action, args: &Value) -> Result<(HeaderMap, String), String> {
        let given =
            action.variables().filter_map(|variable| Some((variable.name.into(), args.get(variable.name)?.clone())));
        let request = json!({ "query": action.query, "variables": given.collect::<Map<_, _>>() });
        Ok((content_type("application/json"), request.to_string()))
    }

    fn decode(&self, content: &Value) -> Option<Result<Value, Fault>> {
        let Some(errors) = content["errors"].as_array().filter(|errors| !errors.is_empty()) else {
            return content.get("data").cloned().map(Ok);
        };
        let describe = |error: &Value| match error["path"].as_array() {
            Some(path) => {
                let path: Vec<_> = path.iter().map(plain_text).collect();
                format!("{}: {}", path.join("."), plain_text(&error["message"]))
            }
            None => plain_text(error.get("message").unwrap_or(error)).into_owned(),
        };
        // Partial data is left out, since a field that failed looks just like one that is null.
        let message = errors.iter().map(describe).collect::<Vec<_>>().join("; ");
        // By the specification, `data` is absent exactly when execution never began.
        let blame = if content.get("data").is_some() { Blame::Server } else { Blame::Unstated };
        Some(Err(Fault { code: "graphql_error", message, detail: None, blame }))
    }
}
