//! How a connector proves who it is to an HTTP service.

use indexmap::IndexMap;
use reach_core::Period;
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use super::{Flaw, flaw};
use crate::web;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Auth {
    /// In a header, or in the query under the name `query`.
    ApiKey {
        header: Option<String>,
        query: Option<String>,
        value: Secret,
    },
    Bearer {
        token: Secret,
    },
    Basic {
        username: String,
        password: Secret,
    },
    Oauth2(OAuth2),
    Login(Login),
}

/// The client credentials grant, or the refresh token grant if there is a `refresh_token`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OAuth2 {
    pub token_url: Secret,
    pub client_id: String,
    pub client_secret: Option<Secret>,
    pub refresh_token: Option<Secret>,
    pub scope: Option<String>,
    /// The API that the token is for, as Auth0 and others ask for it.
    pub audience: Option<String>,
    /// The same, as RFC 8707 asks for it.
    pub resource: Option<String>,
    #[serde(default)]
    pub client_auth: ClientAuth,
}

/// Where the client's id and secret go. RFC 6749 obliges a server to accept `basic`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClientAuth {
    #[default]
    Basic,
    Body,
}

/// A POST of JSON that answers with a token.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Login {
    pub url: Secret,
    pub body: IndexMap<String, Secret>,
    /// A dotted path such as `data.token`.
    pub token_field: String,
    /// Without it, the token is used until the service refuses it.
    pub lifetime: Option<Period>,
    /// Carries the bare token, in place of `Authorization: Bearer`.
    pub header: Option<String>,
}

/// Text that never prints, but that a reload can compare.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline, description = "")]
pub struct Secret(#[schemars(with = "String")] SecretString);

impl Secret {
    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

impl Auth {
    pub(super) fn validate(&self) -> Result<(), Flaw> {
        match self {
            Self::ApiKey { header: Some(name), query: None, value } => header("auth", name, value.expose()),
            Self::ApiKey { header: None, query: Some(_), .. } | Self::Basic { .. } => Ok(()),
            Self::ApiKey { .. } => Err(flaw("auth", "an API key needs either `header` or `query`")),
            Self::Bearer { token } => header("auth.token", "Authorization", token.expose()),
            Self::Oauth2(OAuth2 { client_secret: None, refresh_token: None, .. }) => {
                Err(flaw("auth", "OAuth2 needs a `client_secret` or a `refresh_token`"))
            }
            Self::Oauth2(oauth) => web_address("auth.token_url", oauth.token_url.expose()),
            Self::Login(login) => {
                login.header.as_ref().map_or(Ok(()), |name| header("auth.header", name, ""))?;
                web_address("auth.url", login.url.expose())
            }
        }
    }
}

pub(super) fn web_address(field: &str, text: &str) -> Result<(), Flaw> {
    match Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
        None => Err(flaw(field, "it must be an address that starts with http:// or https://")),
        Some(url) if !url.username().is_empty() || url.password().is_some() => {
            Err(flaw(field, "move the user name and password to `auth: { type: basic }`"))
        }
        Some(_) => Ok(()),
    }
}

pub(super) fn header(field: &str, name: &str, value: &str) -> Result<(), Flaw> {
    web::header(name, value).map(drop).map_err(|error| flaw(field, error.to_string()))
}
