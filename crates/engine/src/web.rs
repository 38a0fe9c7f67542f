//! What every HTTP client of the engine has in common.

use std::error::Error as _;
use std::sync::{LazyLock, OnceLock};

use chrono::DateTime;
use reach_core::{Period, Timestamp};
use reqwest::header::{HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Response};
use serde::de::DeserializeOwned;
use url::{Host, Url};

use crate::{Error, Result};

const LARGEST_REPLY: usize = 32 << 20;
const LONGEST_REMARK: usize = 16 << 10;

/// Clients for any address. They follow no redirect, which would carry a custom header's key to another host.
#[derive(Default)]
pub struct Clients {
    local: OnceLock<Client>,
    remote: OnceLock<Client>,
}

impl Clients {
    /// Built on first use, because that reads the system's certificates.
    pub fn to(&self, address: &str) -> reqwest::Result<&Client> {
        let slot = if is_local(address) { &self.local } else { &self.remote };
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let client = builder(address).redirect(Policy::none()).build()?;
        Ok(slot.get_or_init(|| client))
    }
}

pub(crate) fn client(address: &str) -> Result<&'static Client> {
    static CLIENTS: LazyLock<Clients> = LazyLock::new(Clients::default);
    CLIENTS.to(address).map_err(|error| Error::failed("make an HTTP client", error))
}

/// What is meant for this machine stays away from the system's proxy, which would see its key.
pub fn builder(address: &str) -> ClientBuilder {
    let builder = Client::builder().user_agent(concat!("agent-reach/", env!("CARGO_PKG_VERSION")));
    if is_local(address) { builder.no_proxy() } else { builder }
}

pub fn is_local(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    })
}

/// Its value is marked as sensitive, and no error repeats it.
pub(crate) fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue)> {
    let name = HeaderName::try_from(name).map_err(|_| Error::Failed(format!("`{name}` is not a header's name")))?;
    let mut value = HeaderValue::try_from(value.trim())
        .map_err(|_| Error::Failed(format!("the value of the header `{name}` holds a control character")))?;
    value.set_sensitive(true);
    Ok((name, value))
}

/// How long the server asks to be left alone. RFC 9110 allows seconds or a date.
pub(crate) fn retry_after(response: &Response, now: Timestamp) -> Option<Period> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || Some(Timestamp::from(DateTime::parse_from_rfc2822(text).ok()?).since(now));
    text.parse::<u32>().ok().map(|seconds| Period::seconds(seconds.into())).or_else(until)
}

/// The whole body, unless it is larger than `limit`.
pub(crate) async fn body_within(response: Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    if response.content_length().is_some_and(|announced| announced > limit as u64) {
        return Ok(None);
    }
    Ok(Some(read_past(response, limit).await?).filter(|body| body.len() <= limit))
}

/// The start of a body that should only say how a request went.
pub(crate) async fn short_body(response: Response) -> reqwest::Result<Vec<u8>> {
    read_past(response, LONGEST_REMARK).await
}

async fn read_past(mut response: Response, length: usize) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() <= length
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// Why a request failed, without its address, which may hold a secret.
pub(crate) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    root.map_or_else(|| error.to_string(), ToString::to_string)
}

pub(crate) async fn json_reply<T: DeserializeOwned>(sent: reqwest::Result<Response>) -> Result<T> {
    let response = sent.map_err(unreachable)?;
    if !response.status().is_success() {
        return Err(Error::Failed(format!("it answered HTTP {}", response.status())));
    }
    let too_large = || Error::Failed(format!("its reply is larger than {} MB", LARGEST_REPLY >> 20));
    let body = body_within(response, LARGEST_REPLY).await.map_err(unreachable)?.ok_or_else(too_large)?;
    serde_json::from_slice(&body).map_err(|error| Error::failed("read its reply", error))
}

pub(crate) fn unreachable(error: reqwest::Error) -> Error {
    Error::Failed(format!("could not reach it: {}", root_cause(error)))
}
