//! Carries a call to a tool of another MCP server, over standard input and output or over HTTP.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use async_trait::async_trait;
use reach_core::json::plain_text;
use reach_core::personal::shorten;
use reqwest::header::HeaderMap;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ErrorCode, ProtocolVersion, Tool};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use url::Url;

use super::link::Link;
use super::secrets::Secrets;
use super::{Call, Cause, Failure, Transport, http};
use crate::Result;
use crate::config::tools as config;

/// What a program needs in order to start. The rest of the engine's environment may hold other services' secrets.
const INHERITED: [&str; 10] =
    ["PATH", "HOME", "LANG", "USER", "TMPDIR", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TEMP", "USERPROFILE"];
const LONGEST_COMPLAINT: usize = 2000;

type Client = RunningService<RoleClient, ()>;

pub struct Mcp {
    server: Arc<Server>,
    link: Link<Client>,
}

struct Server {
    declared: config::Mcp,
    web: Option<(Url, reqwest::Client)>,
    folder: PathBuf,
    secrets: Secrets,
}

impl Mcp {
    pub fn open(declared: &config::Mcp, folder: &Path) -> Result<Self> {
        let mut secrets = Secrets::default();
        for (name, value) in declared.headers.iter().chain(&declared.env) {
            secrets.declare_named(name, value.expose());
        }
        secrets.declare_arguments(declared.command.iter().map(config::Secret::expose));
        let headers = declared.headers.iter().map(|(name, value)| http::header(name, value.expose()));
        let headers = headers.collect::<Result<HeaderMap>>()?;
        let url = declared.url.as_ref().map(|url| http::address(url, &mut secrets)).transpose()?;
        let web = url.map(|url| http::client(&url, headers).map(|client| (url, client))).transpose()?;
        let server = Server { declared: declared.clone(), web, folder: folder.to_owned(), secrets };
        Ok(Self { server: Arc::new(server), link: Link::new() })
    }

    async fn client(&self) -> Result<Arc<Client>, Failure> {
        let server = self.server.clone();
        let connect = || async move { server.connect().await.map_err(|why| server.secrets.scrubbed(why)) };
        self.link.get(|client| !client.is_transport_closed(), connect).await
    }

    async fn tools(&self) -> Result<Vec<Tool>, Failure> {
        self.client().await?.list_all_tools().await.map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &ServiceError) -> Failure {
        let unconsidered = [ErrorCode::METHOD_NOT_FOUND, ErrorCode::INVALID_PARAMS, ErrorCode::INVALID_REQUEST];
        let (cause, code) = match error {
            ServiceError::McpError(error) if unconsidered.contains(&error.code) => (Cause::Refused, "mcp_error"),
            ServiceError::TransportSend(sent) if never_left(&*sent.error) => (Cause::Unreachable, "unreachable"),
            _ => (Cause::Uncertain, "mcp_error"),
        };
        self.complaint(cause, code, error.to_string())
    }

    fn complaint(&self, cause: Cause, code: &str, words: String) -> Failure {
        Failure::new(cause, code, shorten(&self.server.secrets.scrubbed(words), LONGEST_COMPLAINT))
    }

    fn result(&self, result: CallToolResult, is_write: bool) -> Result<Value, Failure> {
        let parts: Vec<_> = result.content.iter().map(text).collect();
        if result.is_error == Some(true) {
            // SDKs report any exception this way, a timeout of the service behind the tool included.
            let cause = if is_write { Cause::Uncertain } else { Cause::Refused };
            let text = parts.join("\n");
            let structured = result.structured_content.filter(|_| parts.is_empty());
            let Some(mut said) = structured.or_else(|| http::decode(&text, false).ok().filter(Value::is_object)) else {
                return Err(self.complaint(cause, "tool_error", text));
            };
            self.server.secrets.scrub(&mut said);
            return Err(Failure { said: Some(Box::new(said)), ..Failure::new(cause, "tool_error", "the tool failed") });
        }
        // As JSON wherever it is JSON, so that the scope and the kept fields apply.
        let mut value = match (result.structured_content, &parts[..]) {
            (Some(structured), _) => unwrapped(http::decode(&structured.to_string(), true)?)?,
            (None, []) => Value::Null,
            (None, [only]) => http::decode(only, false)?,
            (None, several) => several.iter().map(|part| http::decode(part, false)).collect::<Result<_, _>>()?,
        };
        self.server.secrets.scrub(&mut value);
        Ok(value)
    }
}

impl Server {
    async fn connect(self: &Arc<Self>) -> Result<Client, String> {
        let lifecycle =
            ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
        let client = match &self.web {
            Some((url, client)) => {
                let settings = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                ().serve_with_lifecycle(StreamableHttpClientTransport::with_client(client.clone(), settings), lifecycle)
                    .await
            }
            None => ().serve_with_lifecycle(self.start()?, lifecycle).await,
        };
        client.map_err(|error| error.to_string())
    }

    fn start(self: &Arc<Self>) -> Result<TokioChildProcess, String> {
        let mut words = self.declared.command.iter().map(config::Secret::expose);
        let program = words.next().unwrap_or_default();
        // Whether a relative path starts from `current_dir` depends on the system.
        let mut command = Command::new(if program.contains('/') { self.folder.join(program) } else { program.into() });
        crate::platform::shield_from_ctrl_c(&mut command).args(words).current_dir(&self.folder).env_clear();
        command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(self.declared.env.iter().map(|(name, value)| (name, value.expose())));
        let started = TokioChildProcess::builder(command).stderr(Stdio::piped()).spawn();
        let (child, log) = started.map_err(|error| format!("{program}: {error}"))?;
        if let Some(log) = log {
            let (server, mut lines) = (self.clone(), BufReader::new(log).split(b'\n'));
            tokio::spawn(async move {
                while let Ok(Some(line)) = lines.next_segment().await {
                    tracing::info!("MCP server: {}", server.secrets.scrubbed(String::from_utf8_lossy(&line).into()));
                }
            });
        }
        Ok(child)
    }
}

#[async_trait]
impl Transport for Mcp {
    fn vet(&self, _: &config::Action, _: &Value) -> Result<(), String> {
        Ok(())
    }

    async fn prepare(&self) -> Result<(), Failure> {
        self.client().await.map(drop)
    }

    async fn call(&self, Call { action, args, write, .. }: Call<'_>) -> Result<Value, Failure> {
        let tool = action.method.clone().unwrap_or_else(|| action.name.clone());
        let request = CallToolRequestParams::new(tool).with_arguments(args.as_object().cloned().unwrap_or_default());
        let client = self.client().await?;
        self.result(client.peer().call_tool(request).await.map_err(|error| self.failure(&error))?, write.is_some())
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.tools().await.map(drop)
    }

    async fn offered(&self) -> Result<Vec<Value>, Failure> {
        let action = |tool: Tool| {
            let is_read = tool.annotations.is_some_and(|hints| hints.read_only_hint == Some(true));
            let name = tool.name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
            let mut action = json!({
                "name": name,
                "method": tool.name,
                "description": tool.description.unwrap_or_default(),
                "kind": if is_read { "read" } else { "write" },
                "input_schema": tool.input_schema,
            });
            self.server.secrets.scrub(&mut action);
            action
        };
        Ok(self.tools().await?.into_iter().map(action).collect())
    }
}

/// The Python SDK gives a tool's string as `{"result": …}`, and that string is often JSON.
fn unwrapped(structured: Value) -> Result<Value, Failure> {
    let only = structured.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.get("result"));
    let inner = only.and_then(Value::as_str).map(|text| http::decode(text, false)).transpose()?;
    Ok(inner.filter(|inner| inner.is_object() || inner.is_array()).unwrap_or(structured))
}

/// A picture or a sound would fill a model's context with base64.
fn text(block: &ContentBlock) -> String {
    let whole = json!(block);
    match whole["text"].as_str().or(whole["resource"]["text"].as_str()).or(whole["uri"].as_str()) {
        Some(text) => text.to_owned(),
        None => format!("[{} left out]", plain_text(&whole["type"])),
    }
}

fn never_left(error: &(dyn Error + Send + Sync + 'static)) -> bool {
    matches!(error.downcast_ref::<StreamableHttpError<reqwest::Error>>(), Some(StreamableHttpError::Client(error)) if error.is_connect())
}
