//! The chat model, over the OpenAI chat completions API.

use reach_core::json::{plain_text, unmangle};
use reach_core::{Period, SpanId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::endpoint::Endpoint;
use crate::config::knowledge::Model;
use crate::web::json_reply;
use crate::{Error, Finding, Result, Severity};

const TIMEOUT: Period = Period::seconds(60);

pub struct Chat<'a> {
    settings: &'a Model,
    endpoint: Endpoint<'a>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "lowercase")]
pub enum ChatMessage {
    System {
        content: String,
    },
    User {
        content: String,
    },
    Assistant {
        content: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<FunctionCall>,
        /// DeepSeek and Kimi refuse the results of calls whose reasoning does not come back with them.
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<String>,
    },
    Tool {
        tool_call_id: String,
        content: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "function")]
pub struct FunctionCall {
    pub id: String,
    pub function: Function,
    /// Gemini signs its calls here, and refuses one that comes back unsigned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_content: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub text: String,
    pub tool_calls: Vec<FunctionCall>,
    pub reasoning: Option<String>,
    /// By a limit on its length, or by the service's filter.
    pub is_cut: bool,
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

impl<'a> Chat<'a> {
    /// There is none without `base_url`.
    pub fn new(settings: &'a Model) -> Option<Self> {
        let (api_key, timeout) = (settings.api_key.as_ref(), settings.timeout.unwrap_or(TIMEOUT).duration());
        Some(Self { settings, endpoint: Endpoint { base_url: settings.base_url.as_ref()?, api_key, timeout } })
    }

    /// Each of `tools` is a function's `{name, description, parameters}`.
    pub async fn complete(&self, messages: &[ChatMessage], tools: &[Value]) -> Result<Completion> {
        let response = self.endpoint.post("chat/completions", &self.body(messages, tools)).await?;
        json_reply::<Reply>(Ok(response)).await?.try_into()
    }

    pub(crate) async fn check(settings: &Model) -> Finding {
        let Some(chat) = Chat::new(settings) else {
            return Finding::new(Severity::Note, "model", "off, since it has no base_url");
        };
        match chat.complete(&[ChatMessage::User { content: "Reply with one word.".to_owned() }], &[]).await {
            Ok(_) => Finding::new(Severity::Fine, "model", &settings.model_name),
            Err(error) => Finding::new(Severity::Problem, "model", error.to_string()),
        }
    }

    /// What is unset is left out, since some models refuse any temperature, and all refuse an empty list of tools.
    fn body(&self, messages: &[ChatMessage], tools: &[Value]) -> Value {
        let Model { model_name, temperature, max_tokens, parameters, .. } = self.settings;
        let tools: Vec<Value> = tools.iter().map(|tool| json!({ "type": "function", "function": tool })).collect();
        let fields = [
            ("model", json!(model_name)),
            ("messages", messages.iter().map(as_sent).collect()),
            ("tools", json!(Some(tools).filter(|tools| !tools.is_empty()))),
            ("temperature", json!(temperature)),
            ("max_tokens", json!(max_tokens)),
        ];
        let own = parameters.iter().map(|(name, value)| (name.as_str(), value.clone()));
        own.chain(fields.into_iter().filter(|(_, value)| !value.is_null())).collect()
    }
}

fn as_sent(message: &ChatMessage) -> Value {
    let mut sent = json!(message);
    let ChatMessage::Assistant { content, tool_calls, .. } = message else { return sent };
    // Bedrock and some gateways refuse empty text.
    if content.trim().is_empty() && !tool_calls.is_empty() {
        sent["content"] = Value::Null;
    }
    // Servers that fill in a chat template parse the arguments of earlier calls, and refuse the request if they cannot.
    for (at, FunctionCall { function, .. }) in tool_calls.iter().enumerate() {
        let object = unmangle(&function.arguments).filter(Value::is_object).unwrap_or_else(|| json!({}));
        sent["tool_calls"][at]["function"]["arguments"] = object.to_string().into();
    }
    sent
}

impl From<Completion> for ChatMessage {
    fn from(Completion { text, tool_calls, reasoning, .. }: Completion) -> Self {
        Self::Assistant { content: text, tool_calls, reasoning_content: reasoning }
    }
}

#[derive(Deserialize)]
struct Reply {
    choices: Option<Vec<Choice>>,
    usage: Option<Usage>,
    /// Some gateways send it with HTTP 200.
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    message: Said,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Said {
    /// Text by the specification, and a list of parts from Mistral's thinking models.
    #[serde(default)]
    content: Value,
    reasoning_content: Option<String>,
    tool_calls: Option<Vec<SaidCall>>,
}

#[derive(Deserialize)]
struct SaidCall {
    id: Option<String>,
    function: SaidFunction,
    extra_content: Option<Value>,
}

#[derive(Deserialize)]
struct SaidFunction {
    name: String,
    /// Text by the specification, and an object from some servers.
    arguments: Option<Value>,
}

impl TryFrom<Reply> for Completion {
    type Error = Error;

    fn try_from(Reply { choices, usage, error }: Reply) -> Result<Self> {
        if let Some(error) = error {
            return Err(Error::Failed(format!("it answered with an error: {error}")));
        }
        let choice = choices.into_iter().flatten().next();
        let Choice { message, finish_reason } =
            choice.ok_or_else(|| Error::Failed("its reply has no choices".to_owned()))?;
        Ok(Self {
            text: words_in(&message.content),
            tool_calls: message.tool_calls.into_iter().flatten().map(FunctionCall::from).collect(),
            reasoning: message.reasoning_content,
            is_cut: matches!(finish_reason.as_deref(), Some("length" | "content_filter")),
            usage,
        })
    }
}

/// Without the thoughts that some servers leave in, which are not for a customer or the next agent.
fn words_in(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten().map(|part| &part["text"]);
    let text: String = parts.chain([content]).filter_map(Value::as_str).collect();
    match text.trim_start().strip_prefix("<think>") {
        Some(thoughts) => thoughts.split_once("</think>").unwrap_or_default().1.trim_start().to_owned(),
        None => text,
    }
}

impl From<SaidCall> for FunctionCall {
    fn from(SaidCall { id, function: SaidFunction { name, arguments }, extra_content }: SaidCall) -> Self {
        // Some servers give a call no id, and then refuse a result that has none.
        let id = id.filter(|id| !id.is_empty()).unwrap_or_else(|| SpanId::random().to_string());
        let arguments = arguments.as_ref().map_or_default(plain_text).into_owned();
        Self { id, function: Function { name, arguments }, extra_content }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_its_text_without_its_thoughts() {
        let thinking = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "Hm." }] });
        for (content, words) in [
            (json!("Yes."), "Yes."),
            (json!([thinking, { "type": "text", "text": "Yes." }]), "Yes."),
            (json!("<think>Hm.</think>\n\nYes."), "Yes."),
            (json!("<think>Hm."), ""),
            (Value::Null, ""),
        ] {
            assert_eq!(words_in(&content), words);
        }
    }
}
