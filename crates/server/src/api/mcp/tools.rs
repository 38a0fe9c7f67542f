//! `tools/list` and `tools/call`.

use reach_core::TraceId;
use reach_engine::dispatcher::toolbox::{Builtin, Situation, ToolDefinition, Toolbox};
use rmcp::model::ErrorCode;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Exchange;
use super::message::{Failure, Meta, Params};
use super::revision::{Era, Implementation, SERVER};
use crate::api::situation::traceparent;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallResult {
    #[serde(skip_serializing_if = "Option::is_none")]
    result_type: Option<&'static str>,
    content: [Content; 1],
    structured_content: Box<RawValue>,
    is_error: bool,
    #[serde(rename = "_meta")]
    meta: ResultMeta,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content {
    Text { text: String },
}

#[derive(Serialize)]
struct ResultMeta {
    #[serde(rename = "agent-reach/trace_id")]
    trace_id: TraceId,
    #[serde(rename = "io.modelcontextprotocol/serverInfo", skip_serializing_if = "Option::is_none")]
    server: Option<Implementation>,
}

impl Exchange {
    pub(super) async fn list_tools(&self, mut params: Params) -> Result<Value, Failure> {
        if params.cursor.is_some() {
            return Err(Failure::new(ErrorCode::INVALID_PARAMS, "cursor: the list has only one page"));
        }
        let describe = |ToolDefinition { name, description, parameters, is_read_only }| {
            let annotations = json!({ "readOnlyHint": is_read_only });
            json!({ "name": name, "description": description, "inputSchema": parameters, "annotations": annotations })
        };
        let definitions = self.toolbox(params.take_meta()).await?.definitions();
        Ok(json!({ "tools": definitions.into_iter().map(describe).collect::<Value>() }))
    }

    pub(super) async fn call_tool(&self, era: Era, mut params: Params) -> Result<CallResult, Failure> {
        let name = params.name.take().ok_or_else(|| Failure::new(ErrorCode::INVALID_PARAMS, "missing field `name`"))?;
        let toolbox = self.toolbox(params.take_meta()).await?;
        let reply = toolbox.call(&name, params.arguments).await?;
        // Inside `call_tool`, a wrong name is only a bad argument.
        let is_wrapped = || name.parse::<Builtin>().is_ok();
        if let Some(fault) = reply.fault().filter(|fault| fault.code == "unknown_action" && !is_wrapped()) {
            return Err(Failure::new(ErrorCode::INVALID_PARAMS, &fault.message));
        }
        let json = reply.json();
        Ok(CallResult {
            result_type: era.result_type(),
            content: [Content::Text { text: reply.compact_text().unwrap_or_else(|| json.get().to_owned()) }],
            structured_content: json,
            is_error: reply.is_error(),
            meta: ResultMeta { trace_id: toolbox.caller.trace_id, server: (era == Era::Stateless).then_some(SERVER) },
        })
    }

    async fn toolbox(&self, meta: Meta) -> reach_engine::Result<Toolbox> {
        let mut situation = Situation::read(self.pinned.0.clone(), meta.situation)?;
        let envelope = &mut situation.envelope;
        envelope.traceparent = envelope.traceparent.take().or(meta.traceparent).or_else(|| traceparent(&self.headers));
        let mut toolbox = self.engine.toolbox(&self.agent, situation).await?;
        toolbox.interrupt = Some(self.venue.closing.clone());
        Ok(toolbox)
    }
}
