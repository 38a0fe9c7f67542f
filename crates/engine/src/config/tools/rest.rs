//! `transport.type: rest`

use indexmap::IndexMap;
use reach_core::tools::{ActionKind, Success};
pub use reqwest::Method;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::auth::{header, web_address};
use super::{Action, Auth, BodyFormat, Flaw, Login, Outline, Paging, Place, Secret, filled, flaw, placeholders};

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rest {
    /// Its query, if it has one, goes with every call.
    #[serde(alias = "endpoint")]
    pub base_url: Secret,
    pub auth: Option<Auth>,
    #[serde(default)]
    pub headers: IndexMap<String, Secret>,
    /// Must answer 2xx. Without it, any answer from `base_url` shows that the service is up.
    pub health_path: Option<String>,
    /// For a service that also refuses with HTTP 200.
    pub success: Option<Success>,
    #[serde(default = "default_response_mb")]
    pub max_response_mb: u16,
}

fn default_response_mb() -> u16 {
    8
}

impl Rest {
    /// The names of the headers that go with every call.
    pub(super) fn own_headers(&self) -> Vec<&str> {
        let key = match &self.auth {
            Some(Auth::ApiKey { header, .. } | Auth::Login(Login { header, .. })) => header.as_ref(),
            _ => None,
        };
        self.headers.keys().chain(key).map(String::as_str).collect()
    }

    /// The names of the query's fields that go with every call.
    pub(super) fn own_query(&self) -> Vec<String> {
        let key = if let Some(Auth::ApiKey { query, .. }) = &self.auth { query.clone() } else { None };
        let url = Url::parse(self.base_url.expose());
        url.iter().flat_map(Url::query_pairs).map(|(name, _)| name.into_owned()).chain(key).collect()
    }

    pub(super) fn validate(&self) -> Result<(), Flaw> {
        web_address("base_url", self.base_url.expose())?;
        for (name, value) in &self.headers {
            header(&format!("headers.{name}"), name, value.expose())?;
        }
        if self.max_response_mb == 0 {
            return Err(flaw("max_response_mb", "it must be at least 1"));
        }
        self.auth.as_ref().map_or(Ok(()), Auth::validate)
    }
}

impl Action {
    /// `method`, read as an HTTP method. The default is GET.
    pub fn http_method(&self) -> Option<Method> {
        let name = self.method.as_deref().unwrap_or("GET");
        let methods = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE, Method::HEAD];
        methods.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(name))
    }
}

pub(super) fn outline(action: &Action) -> Result<Outline<'_>, Flaw> {
    let method = action.http_method().ok_or_else(|| flaw("method", "it is GET, POST, PUT, PATCH, DELETE or HEAD"))?;
    let path = action.path.as_deref().filter(|path| !path.contains("://"));
    let path =
        path.ok_or_else(|| flaw("path", "a REST action needs a path under `base_url`, such as /orders/${id}"))?;
    if filled(path, |_| "").contains(['{', '}', '#']) {
        return Err(flaw("path", "write an argument as ${name}, and leave out any #fragment"));
    }
    action.paging.as_ref().map_or(Ok(()), Paging::validate)?;
    let whole_body = action.send.iter().find(|(_, place)| **place == Place::WholeBody).map(|(name, _)| name);
    for (name, place) in &action.send {
        let field = format!("send.{name}");
        match place {
            Place::Header => header(&field, name, "")?,
            Place::File if action.body != Some(BodyFormat::Multipart) => {
                return Err(flaw(&field, "a file needs `body: multipart`"));
            }
            Place::Body | Place::File | Place::WholeBody if whole_body.is_some_and(|whole| whole != name) => {
                return Err(flaw(&field, "another argument is the whole body"));
            }
            _ => {}
        }
    }
    Ok(Outline {
        kind: if method.is_safe() { ActionKind::Read } else { ActionKind::Write },
        placeholders: placeholders(path),
    })
}
