//! The `connectors` section.

mod action;
mod amqp;
mod auth;
mod files;
#[cfg(test)]
mod fuzz;
mod graphql;
mod handler;
mod hosts;
mod mcp;
mod openapi;
mod paging;
mod placing;
mod rest;
mod rpc;
mod script;
mod sql;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

pub use action::Action;
pub use amqp::Amqp;
pub use auth::{Auth, ClientAuth, Login, OAuth2, Secret};
pub use files::Files;
pub(super) use handler::climbs;
pub use handler::{Handler, Limits, PassedSetting};
pub use hosts::HostRule;
pub use mcp::Mcp;
pub use openapi::Description;
pub(super) use openapi::include_descriptions;
pub use paging::{Paging, PagingStyle};
pub use placing::{BodyFormat, Place, filled, placeholders};
use reach_core::tools::{ActionKind, Signature, covers};
use reach_core::{Period, did_you_mean};
pub use rest::{Method, Rest};
pub use rpc::{Proto, PythonRpc, Soap, SoapVersion, is_xml_name};
use schemars::JsonSchema;
pub use script::{HANDLERS, Sandbox, Scripts};
pub(super) use script::{add_handlers, include_scripts};
use serde::Deserialize;
pub use sql::{Dialect, Sql, Statement};

use super::{Config, Problems};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Connector {
    pub name: String,
    pub transport: Transport,
    /// Refuses undeclared arguments instead of dropping them.
    #[serde(default)]
    pub strict_mode: bool,
    max_concurrency: Option<NonZeroU32>,
    pub rate_limit: Option<RateLimit>,
    #[serde(default)]
    pub circuit_breaker: CircuitBreaker,
    #[serde(default)]
    pub actions: Vec<Arc<Action>>,
    /// The package that brought it.
    #[serde(skip)]
    pub package: Option<String>,
    /// A description whose operations are added to `actions`.
    pub openapi: Option<PathBuf>,
    /// The operations of that description that are not actions, and why.
    #[serde(skip)]
    pub skipped: Vec<String>,
}

/// How a connector's service is reached.
// Each variant has a file here, and an adapter in `tools/transport`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Transport {
    Rest(Rest),
    Graphql(Rest),
    Jsonrpc(Rest),
    Xmlrpc(Rest),
    PythonRpc(PythonRpc),
    Soap(Soap),
    Sql(Sql),
    Script(Scripts),
    File(Files),
    Mcp(Mcp),
    Amqp(Amqp),
}

/// What a transport makes of the fields of an action that are its own.
pub struct Outline<'a> {
    /// Unless the action says otherwise.
    pub kind: ActionKind,
    /// The arguments that those fields name.
    pub placeholders: Vec<&'a str>,
}

/// A field, relative to the thing checked, and what is wrong with it.
pub type Flaw = (String, String);

fn flaw(field: &str, message: impl Into<String>) -> Flaw {
    (field.to_owned(), message.into())
}

impl Transport {
    /// The only arguments that reach the service, if any other is left behind. A scope must be among them.
    pub fn arguments_sent(&self, action: &Action) -> Option<Vec<String>> {
        match self {
            Self::Sql(sql) => Some(sql.statement(action).ok()?.names.into_iter().map(str::to_owned).collect()),
            Self::Graphql(_) => Some(action.variables().map(|variable| variable.name.to_owned()).collect()),
            Self::Jsonrpc(_) | Self::Xmlrpc(_) | Self::PythonRpc(_) | Self::Soap(_) => {
                Some(action.declared().keys().cloned().collect())
            }
            _ => None,
        }
    }

    /// Whether an action is a write only for want of a `kind`, and may well change nothing.
    pub fn guesses_write(&self, action: &Action) -> bool {
        let sounds_like_a_read =
            || ["get", "list", "query", "search", "find"].iter().any(|verb| action.name.starts_with(verb));
        action.kind.is_none()
            && match self {
                Self::Jsonrpc(_) | Self::Xmlrpc(_) | Self::PythonRpc(_) | Self::Soap(_) | Self::Mcp(_) => true,
                Self::Rest(_) => action.http_method() == Some(Method::POST) && sounds_like_a_read(),
                Self::Script(_) => action.handler.as_ref().is_some_and(|handler| !handler.hosts().is_empty()),
                _ => false,
            }
    }

    /// Whether a scope's field is sent although nothing says that the service reads it.
    pub fn sends_unasked(&self, action: &Action, signature: &Signature, field: &str) -> bool {
        matches!(self, Self::Rest(_) | Self::Mcp(_) | Self::Amqp(_)) && !action.unscoped && !signature.declares(field)
    }

    fn validate(&self) -> Result<(), Flaw> {
        match self {
            Self::Rest(service)
            | Self::Graphql(service)
            | Self::Jsonrpc(service)
            | Self::Xmlrpc(service)
            | Self::PythonRpc(PythonRpc { service, .. })
            | Self::Soap(Soap { service, .. }) => service.validate(),
            Self::Sql(sql) => sql.dialect().map(drop),
            Self::Script(_) | Self::File(_) => Ok(()),
            Self::Mcp(mcp) => mcp.validate(),
            Self::Amqp(amqp) => amqp.validate(),
        }
    }

    /// Those of [`Action::transport_fields`] that it reads. The others are refused.
    fn fields(&self) -> &'static [&'static str] {
        match self {
            Self::Rest(_) => &["method", "path", "body", "send", "paging", "unscoped"],
            Self::Graphql(_) => &["query", "unscoped"],
            Self::Jsonrpc(_) | Self::PythonRpc(PythonRpc { proto: Proto::Jsonrpc, .. }) => {
                &["method", "positional", "unscoped"]
            }
            Self::Xmlrpc(_) | Self::PythonRpc(_) => &["method", "unscoped"],
            Self::Soap(_) => &["method", "soap_action", "unscoped"],
            Self::Sql(_) => &["sql", "unscoped"],
            Self::Script(_) => &["unscoped"],
            Self::File(_) => &["path", "sheet", "columns"],
            Self::Mcp(_) => &["method", "unscoped"],
            Self::Amqp(_) => &["method", "routing_key", "unscoped"],
        }
    }

    fn outline<'a>(&self, action: &'a Action) -> Result<Outline<'a>, Flaw> {
        match self {
            Self::Rest(_) => rest::outline(action),
            Self::Graphql(_) => graphql::outline(action),
            Self::Jsonrpc(_) | Self::Xmlrpc(_) | Self::PythonRpc(_) => rpc::outline(action),
            Self::Soap(_) => rpc::soap_outline(action),
            Self::Sql(sql) => sql.outline(action),
            Self::Script(_) => script::outline(action),
            Self::File(_) => files::outline(action),
            Self::Mcp(_) => Ok(mcp::outline()),
            Self::Amqp(_) => amqp::outline(action),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RateLimit {
    pub calls: NonZeroU32,
    pub per: Period,
}

impl RateLimit {
    /// All of a period's calls may come at once.
    pub fn quota(self) -> Option<governor::Quota> {
        Some(governor::Quota::with_period(self.per.duration() / self.calls.get())?.allow_burst(self.calls))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CircuitBreaker {
    /// Failed calls in a row that open it. With 0 it never opens.
    pub failures: u32,
    pub open_for: Period,
}

impl Default for CircuitBreaker {
    fn default() -> Self {
        Self { failures: 10, open_for: Period::seconds(30) }
    }
}

pub(super) fn validate(config: &Config, problems: &mut Problems) {
    config.sandbox.validate(problems);
    problems.unique_names("connectors", config.connectors.iter().map(|connector| connector.name.as_str()));
    let mut names = Vec::new();
    for (index, connector) in config.connectors.iter().enumerate() {
        let path = format!("connectors[{index}]");
        problems.unique_names(&format!("{path}.actions"), connector.actions.iter().map(|action| action.name.as_str()));
        if let Err((field, message)) = connector.validate() {
            problems.add(format!("{path}.{field}"), message);
        }
        for (index, action) in connector.actions.iter().enumerate() {
            names.push(format!("{}.{}", connector.name, action.name));
            if let Err((field, message)) = action.compile(&connector.transport) {
                problems.add(format!("{path}.actions[{index}].{field}"), message);
            }
        }
    }
    for (role, grants) in &config.roles {
        for (index, rule) in grants.actions.iter().enumerate() {
            if rule != "*" && !names.iter().any(|name| covers(rule, name)) {
                let hint = did_you_mean(rule, names.iter().map(String::as_str));
                problems.add(format!("roles.{role}.actions[{index}]"), format!("no action matches `{rule}`{hint}"));
            }
        }
    }
}

impl Connector {
    /// A database has few connections to give, and each script is a process with memory of its own.
    pub fn max_concurrency(&self) -> NonZeroU32 {
        let usual = if matches!(self.transport, Transport::Sql(_) | Transport::Script(_)) { 8 } else { 64 };
        self.max_concurrency.or(NonZeroU32::new(usual)).expect("it is not zero")
    }

    fn validate(&self) -> Result<(), Flaw> {
        plain_name(&self.name)?;
        if self.openapi.is_some() && !matches!(self.transport, Transport::Rest(_)) {
            return Err(flaw("openapi", "only a connector of `type: rest` takes it"));
        }
        if self.rate_limit.is_some_and(|limit| limit.per == Period::ZERO) {
            return Err(flaw("rate_limit.per", "it must be longer than 0s"));
        }
        self.transport.validate().map_err(|(field, message)| (format!("transport.{field}"), message))
    }
}

/// Names become part of function names, which model providers restrict to these characters.
fn plain_name(name: &str) -> Result<(), Flaw> {
    let is_plain = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    is_plain.then_some(()).ok_or_else(|| flaw("name", "a name has only ASCII letters, digits, `_` and `-`"))
}
