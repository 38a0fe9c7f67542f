//! What a handler may ask of a request. Each one refuses in the API's own error format.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{FromRequestParts, State};
use http::header::AUTHORIZATION;
use http::request::Parts;
use reach_core::{AgentName, Permission, Staff};
use reach_engine::accounts::{Device, Principal, require};
use reach_engine::{Engine, Error, Refusal};
use tokio_util::sync::CancellationToken;

use super::ApiError;
pub use super::body::{Body, Form, Raw};
use crate::listener::Peer;
use crate::shop::Shop;
use crate::team::Hosting;

pub type App = State<Arc<Engine>>;

/// The bearer credential, not yet checked.
pub struct Credential(pub String);

impl<S: Sync> FromRequestParts<S> for Credential {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok()?.split_once(' '));
        match header {
            Some((scheme, credential)) if scheme.eq_ignore_ascii_case("bearer") => Ok(Self(credential.trim().into())),
            _ => {
                let message = "send an agent key or a staff token as `Authorization: Bearer …`";
                Err(Error::refused(Refusal::Unauthenticated, "no_credential", message).into())
            }
        }
    }
}

/// An agent or a member of staff.
pub struct Anyone(pub Principal);

impl FromRequestParts<Arc<Engine>> for Anyone {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, engine: &Arc<Engine>) -> Result<Self, ApiError> {
        let Credential(credential) = Credential::from_request_parts(parts, engine).await?;
        let principal = engine.accounts.authenticate(&credential).await?;
        if let Principal::Agent(agent) = &principal {
            engine.accounts.count_request(agent)?;
        }
        Ok(Self(principal))
    }
}

pub struct Agent(pub AgentName);

impl FromRequestParts<Arc<Engine>> for Agent {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, engine: &Arc<Engine>) -> Result<Self, ApiError> {
        match Anyone::from_request_parts(parts, engine).await?.0 {
            Principal::Agent(name) => Ok(Self(name)),
            Principal::Staff(_) => Err(Error::forbidden("this needs an agent key, not a staff token").into()),
        }
    }
}

/// A member of staff, in any role.
pub struct Person(pub Staff);

impl Person {
    pub fn with(self, permission: Permission) -> Result<Staff, ApiError> {
        require(&self.0, permission)?;
        Ok(self.0)
    }
}

impl FromRequestParts<Arc<Engine>> for Person {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, engine: &Arc<Engine>) -> Result<Self, ApiError> {
        match Anyone::from_request_parts(parts, engine).await?.0 {
            Principal::Staff(staff) => Ok(Self(staff)),
            Principal::Agent(_) => Err(Error::forbidden("this needs a staff token, not an agent key").into()),
        }
    }
}

/// Where a request is served, apart from its engine. It is one extension, since each costs every request an allocation.
pub struct Venue {
    /// Cancelled when the port closes, which a stream or a long poll must not hold up.
    pub closing: CancellationToken,
    pub hosting: Arc<Hosting>,
    pub shop: Option<Shop>,
}

pub type At = Extension<Arc<Venue>>;

/// What a request came from. Only a proxy is believed about the address behind it.
pub struct Visitor(pub Device);

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let last = |name| parts.headers.get_all(name).iter().next_back()?.to_str().ok();
        // A proxy appends its own peer to whatever the client claimed.
        let forwarded = || last("x-forwarded-for")?.rsplit(',').next()?.trim().parse().ok();
        let peer = parts.extensions.get::<Peer>();
        let address = peer.map(|peer| peer.may_be_proxy.then(forwarded).flatten().unwrap_or(peer.address).to_string());
        let user_agent = last("user-agent").unwrap_or_default().chars().take(200).collect();
        Ok(Self(Device { address: address.unwrap_or_default(), user_agent }))
    }
}

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Query), rejection(ApiError))]
pub struct Query<T>(pub T);

/// The query of a list that has no filters.
#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Page {
    #[serde(default)]
    #[param(value_type = Option<u32>)]
    pub limit: reach_core::Limit,
    pub cursor: Option<String>,
}

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Path), rejection(ApiError))]
pub struct Path<T>(pub T);

impl From<axum::extract::rejection::QueryRejection> for ApiError {
    fn from(rejection: axum::extract::rejection::QueryRejection) -> Self {
        Error::invalid(rejection.body_text()).into()
    }
}

impl From<axum::extract::rejection::PathRejection> for ApiError {
    fn from(rejection: axum::extract::rejection::PathRejection) -> Self {
        Error::invalid(rejection.body_text()).into()
    }
}
