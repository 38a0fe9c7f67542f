//! The thin adapters that carry a call to its service. Everything else about a call is the same for them all.

mod amqp;
mod files;
mod graphql;
mod http;
mod jsonrpc;
mod link;
mod mcp;
mod posted;
mod private;
mod rest;
#[cfg_attr(not(target_os = "linux"), path = "no_sandbox.rs")]
mod script;
mod secrets;
mod sql;
mod xml;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use posted::Posted;
use reach_core::json::plain_text;
use reach_core::personal::shorten;
use reach_core::reach::Fault;
use reach_core::{SpanId, Timestamp, WriteId};
use serde_json::Value;

use crate::config::tools::{self as config, Proto, PythonRpc};
use crate::{Base, Result};

const LONGEST_QUOTE: usize = 500;

/// Nothing that an adapter gives back may hold a secret: pass it through [`secrets::Secrets`].
#[async_trait]
pub trait Transport: Send + Sync {
    /// Refuses arguments that meet the schema but cannot be carried, with the question to ask.
    fn vet(&self, action: &config::Action, args: &Value) -> Result<(), String>;

    /// Does what must come before a write, such as signing in, so that a failure here is known to have changed nothing.
    async fn prepare(&self) -> Result<(), Failure>;

    /// Makes one attempt. It is dropped when its time is up, and it never sends a write twice.
    async fn call(&self, call: Call<'_>) -> Result<Value, Failure>;

    async fn probe(&self) -> Result<(), Failure>;

    /// Asks the service whether it would understand an action, without running it.
    async fn examine(&self, _action: &config::Action, _is_write: bool) -> Result<(), Failure> {
        Ok(())
    }

    /// The actions that the service says it has, as the config would declare them.
    async fn offered(&self) -> Result<Vec<Value>, Failure> {
        Err(Failure::new(Cause::NotTaken, "no_list", "only an MCP server lists its tools"))
    }
}

pub fn open(transport: &config::Transport, base: &Base) -> Result<Arc<dyn Transport>> {
    Ok(match transport {
        config::Transport::Rest(declared) => Arc::new(rest::Rest::open(declared, base)?),
        config::Transport::Graphql(service) => Arc::new(Posted::open(graphql::Graphql, service, base)?),
        config::Transport::Jsonrpc(service)
        | config::Transport::PythonRpc(PythonRpc { proto: Proto::Jsonrpc, service }) => {
            Arc::new(Posted::open(jsonrpc::Jsonrpc, service, base)?)
        }
        config::Transport::Xmlrpc(service)
        | config::Transport::PythonRpc(PythonRpc { proto: Proto::Xmlrpc, service }) => {
            Arc::new(Posted::open(xml::Xmlrpc, service, base)?)
        }
        config::Transport::Soap(soap) => Arc::new(Posted::open(xml::Soap(soap.clone()), &soap.service, base)?),
        config::Transport::Sql(declared) => Arc::new(sql::Sql::open(declared, base)?),
        config::Transport::File(declared) => Arc::new(files::Files::open(declared, base.workspace.clone())),
        config::Transport::Mcp(declared) => Arc::new(mcp::Mcp::open(declared, base.workspace.folder())?),
        config::Transport::Amqp(declared) => Arc::new(amqp::Amqp::open(declared)),
        config::Transport::Script(declared) => Arc::new(script::Scripts::open(declared, base.workspace.clone())),
    })
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub action: &'a config::Action,
    /// An object: repaired, valid and scoped.
    pub args: &'a Value,
    /// Present for a write.
    pub write: Option<&'a WriteId>,
    /// How long the action allows one attempt.
    pub timeout: Duration,
    /// Present for a write under a lock. A service can refuse a number lower than one that it has seen.
    pub fence: Option<i64>,
    /// Present for a computation: its id and when it was first tried, which are the same for every attempt.
    pub replay: Option<(&'a SpanId, Timestamp)>,
    /// Where a sandbox leaves word of what it blocked, for the audit log.
    pub blocked: &'a Mutex<Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: Cause,
    pub fault: Fault,
    pub retry_after: Option<Duration>,
    /// The service's answer, until [`Self::quoting`] decides how much of it may be shown.
    pub said: Option<Box<Value>>,
}

/// What a failure tells about whether the service acted. Retries, the breaker and a write's outcome follow from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The request never left.
    Unreachable,
    /// The service did not act, and asks for patience.
    Throttled,
    /// The service did not consider it, and asking again at once would not help.
    NotTaken,
    /// The service considered it and said no.
    Refused,
    /// The service may have acted.
    Uncertain,
    /// The service acted, but its answer is of no use.
    Unreadable,
}

impl Failure {
    pub fn new(cause: Cause, code: &str, message: impl Into<String>) -> Self {
        Self { cause, fault: Fault::new(code, message), retry_after: None, said: None }
    }

    /// Moves into the message as much of what the service said as `vet` leaves.
    pub fn quoting(mut self, vet: impl FnOnce(Value) -> Option<Value>) -> Self {
        if let Some(said) = self.said.take().and_then(|said| vet(*said)) {
            self.fault.message += &format!(": {}", shorten(&plain_text(&said), LONGEST_QUOTE));
        }
        self
    }

    /// The request could not be put together.
    fn unsendable(why: impl ToString) -> Self {
        Self::new(Cause::NotTaken, "unsendable", why.to_string())
    }
}
