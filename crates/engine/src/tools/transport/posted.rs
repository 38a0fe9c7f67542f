//! The protocols that post each call to one address, and may report a failure under any HTTP status.

use async_trait::async_trait;
use reach_core::personal::shorten;
use reqwest::header::HeaderMap;
use reqwest::{Method, Request, StatusCode};
use serde_json::Value;

use super::http::{Service, mark_attempt};
use super::{Call, Cause, Failure, Transport};
use crate::config::tools as config;
use crate::{Base, Result};

const LONGEST_FAULT: usize = 500;

pub trait Protocol: Send + Sync {
    const NAME: &'static str;
    /// The protocol sends every fault under HTTP 500, so that status says nothing more.
    const FAULTS_WITH_500: bool = false;

    /// Gives the request's headers and body. Fails with the question to ask.
    fn encode(&self, action: &config::Action, args: &Value) -> Result<(HeaderMap, String), String>;

    /// Gives nothing if the answer is not in this protocol.
    fn decode(&self, content: &Value) -> Option<Result<Value, Fault>>;
}

/// A failure that the service reports in the protocol's own terms.
pub struct Fault {
    pub code: &'static str,
    pub message: String,
    /// Whatever else the service attached, which may be a customer's data.
    pub detail: Option<Value>,
    pub blame: Blame,
}

#[derive(Clone, Copy)]
pub enum Blame {
    /// The service turned the request away before any method ran.
    Request,
    /// A refusal, unless it comes under a 5xx: gateways word their own failures in the same way.
    Unstated,
    /// It came up while the method ran.
    Server,
}

pub struct Posted<P> {
    service: Service,
    protocol: P,
}

impl<P: Protocol> Posted<P> {
    pub fn open(protocol: P, declared: &config::Rest, base: &Base) -> Result<Self> {
        Ok(Self { service: Service::open(declared, base)?, protocol })
    }
}

#[async_trait]
impl<P: Protocol> Transport for Posted<P> {
    fn vet(&self, action: &config::Action, args: &Value) -> Result<(), String> {
        self.protocol.encode(action, args).map(drop)
    }

    async fn prepare(&self) -> Result<(), Failure> {
        self.service.sign_in().await
    }

    async fn call(&self, call @ Call { action, args, write, .. }: Call<'_>) -> Result<Value, Failure> {
        let (headers, body) = self.protocol.encode(action, args).map_err(Failure::unsendable)?;
        let mut request = Request::new(Method::POST, self.service.endpoint());
        (*request.headers_mut(), *request.body_mut()) = (headers, Some(body.into()));
        mark_attempt(&mut request, call);

        let is_write = write.is_some();
        let failure = |fault: Fault, is_breakdown: bool| {
            let cause = match fault.blame {
                Blame::Request => Cause::Refused,
                _ if is_breakdown => Cause::Uncertain,
                Blame::Server if is_write => Cause::Uncertain,
                // Many services report "no such order" as their own fault, so a read's is not held against them.
                Blame::Server | Blame::Unstated => Cause::Refused,
            };
            Failure {
                said: fault.detail.map(Box::new),
                ..Failure::new(cause, fault.code, shorten(&fault.message, LONGEST_FAULT))
            }
        };
        let complaint = |content: &Value, status: StatusCode| {
            let is_customary = P::FAULTS_WITH_500 && status == StatusCode::INTERNAL_SERVER_ERROR;
            Some(failure(self.protocol.decode(content)?.err()?, status.is_server_error() && !is_customary))
        };
        let answer = match self.service.exchange(request, is_write, &complaint).await {
            // Only the body tells a result from a fault.
            Err(failure) if is_write && failure.cause == Cause::Unreadable => {
                return Err(Failure { cause: Cause::Uncertain, ..failure });
            }
            answer => answer?,
        };
        let foreign = || Fault {
            code: "bad_answer",
            message: format!("the answer is not {}", P::NAME),
            detail: None,
            blame: Blame::Server,
        };
        self.protocol.decode(&answer.content).unwrap_or_else(|| Err(foreign())).map_err(|fault| failure(fault, false))
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.service.probe().await
    }
}

pub fn content_type(media: &'static str) -> HeaderMap {
    HeaderMap::from_iter([(reqwest::header::CONTENT_TYPE, reqwest::header::HeaderValue::from_static(media))])
}

/// The declared arguments in their order, without those left out at the end.
pub fn in_order<'a>(action: &config::Action, args: &'a Value) -> Vec<&'a Value> {
    let mut values: Vec<_> = action.declared().keys().map(|name| args.get(name)).collect();
    while values.last() == Some(&None) {
        values.pop();
    }
    values.into_iter().map(|value| value.unwrap_or(&Value::Null)).collect()
}
