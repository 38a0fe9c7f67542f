//! The agent's tools as OpenAI-style functions.

use axum::Json;
use axum::extract::State;
use http::HeaderMap;
use reach_core::TraceId;
use reach_core::memory::TaskId;
use reach_core::memory::budget::Report;
use reach_engine::Error;
use reach_engine::dispatcher::context::{Fitted, Material};
use reach_engine::dispatcher::toolbox::{ModelReply, Situation, ToolDefinition};
use reach_engine::models::ChatMessage;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Agent, App, At, Body};
use super::situation::{Pinned, traceparent};
use super::{ApiResult, Routes};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_functions)).routes(routes!(call_function)).routes(routes!(build_context))
}

#[derive(Serialize, ToSchema)]
struct Functions {
    /// The `tools` of a chat completion request.
    tools: Vec<FunctionTool>,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum FunctionTool {
    Function { function: ToolDefinition },
}

/// The tools to offer a model: the actions that the agent may use, and the built-in ones.
#[utoipa::path(
    post, path = "/v1/functions", tag = "agents", request_body = Situation, responses((status = 200, body = Functions))
)]
async fn list_functions(
    State(engine): App,
    Agent(agent): Agent,
    Pinned(pinned): Pinned,
    Body(sent): Body<Map<String, Value>>,
) -> ApiResult<Functions> {
    let definitions = engine.toolbox(&agent, Situation::read(pinned, sent)?).await?.definitions();
    Ok(Json(Functions { tools: definitions.into_iter().map(|function| FunctionTool::Function { function }).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct ContextRequest {
    /// The application's own instructions to the model.
    #[serde(default)]
    system: String,
    task_id: Option<TaskId>,
    /// In tokens. Replaces `context.budget`.
    budget: Option<u32>,
    /// Passages to include if they fit, best first.
    #[serde(default)]
    knowledge: Vec<String>,
    #[serde(flatten)]
    #[schema(value_type = Situation)]
    situation: Map<String, Value>,
}

#[derive(Serialize, ToSchema)]
struct ContextReply {
    trace_id: TraceId,
    /// The `messages` of a chat completion request.
    #[schema(value_type = Vec<Object>)]
    messages: Vec<ChatMessage>,
    tools: Vec<FunctionTool>,
    report: Report,
}

/// The messages and tools with which to answer `conversation`: the task's memory included, and within a budget.
#[utoipa::path(
    post, path = "/v1/context", tag = "agents", request_body = ContextRequest,
    responses((status = 200, body = ContextReply))
)]
async fn build_context(
    State(engine): App,
    Agent(agent): Agent,
    Pinned(pinned): Pinned,
    Body(ContextRequest { system, task_id, budget, knowledge, situation }): Body<ContextRequest>,
) -> ApiResult<ContextReply> {
    let toolbox = engine.toolbox(&agent, Situation::read(pinned, situation)?).await?;
    let conversation = toolbox.conversation.as_ref().ok_or_else(|| Error::invalid("missing field `conversation`"))?;
    conversation.check().map_err(Error::from)?;
    let (history, user_query) = (conversation.conversation(), conversation.user_query.clone());
    let tools = toolbox.definitions();
    let material = Material { task_id, budget, system, knowledge, history, user_query, tools, ..Material::default() };
    let Fitted { messages, tools, report } = toolbox.fit_context(material).await?;
    let tools = tools.into_iter().map(|function| FunctionTool::Function { function }).collect();
    Ok(Json(ContextReply { trace_id: toolbox.caller.trace_id, messages, tools, report }))
}

#[derive(Deserialize, ToSchema)]
struct FunctionRequest {
    tool_call: FunctionCall,
    #[serde(flatten)]
    #[schema(value_type = Situation)]
    situation: Map<String, Value>,
}

/// One of the `tool_calls` of a model's message.
#[derive(Deserialize, ToSchema)]
struct FunctionCall {
    id: Option<String>,
    function: CalledFunction,
}

#[derive(Deserialize, ToSchema)]
struct CalledFunction {
    name: String,
    /// Text that should hold a JSON object, or the object itself.
    #[serde(default)]
    arguments: Value,
}

#[derive(Serialize, ToSchema)]
struct FunctionReply {
    trace_id: TraceId,
    #[serde(flatten)]
    reply: ModelReply,
    /// To append to the conversation.
    tool_message: ToolMessage,
}

#[derive(Serialize, ToSchema)]
struct ToolMessage {
    role: &'static str,
    tool_call_id: Option<String>,
    content: String,
}

/// Runs a tool call as the model made it.
#[utoipa::path(
    post, path = "/v1/functions/call", tag = "agents", request_body = FunctionRequest,
    responses((status = 200, body = FunctionReply))
)]
async fn call_function(
    State(engine): App,
    Agent(agent): Agent,
    venue: At,
    Pinned(pinned): Pinned,
    headers: HeaderMap,
    Body(FunctionRequest { tool_call, situation }): Body<FunctionRequest>,
) -> ApiResult<FunctionReply> {
    let mut situation = Situation::read(pinned, situation)?;
    situation.envelope.traceparent = situation.envelope.traceparent.or_else(|| traceparent(&headers));
    let mut toolbox = engine.toolbox(&agent, situation).await?;
    toolbox.interrupt = Some(venue.closing.clone());
    let reply = toolbox.call(&tool_call.function.name, tool_call.function.arguments).await?;
    let tool_message = ToolMessage { role: "tool", tool_call_id: tool_call.id, content: reply.text() };
    Ok(Json(FunctionReply { trace_id: toolbox.caller.trace_id, reply, tool_message }))
}
