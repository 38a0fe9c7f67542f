//! Keeps other sites' pages away from an engine that a browser can reach.

use std::future::ready;
use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::response::IntoResponse;
use futures::future::Either;
use http::Request;
use http::header::{HOST, ORIGIN};
use http::uri::Authority;
use hyper::body::Incoming;
use reach_engine::{Engine, Error, Refusal};
use tower::{ServiceExt, service_fn};

use crate::api::ApiError;
use crate::listener::App;

/// `url` is the one in the links that lead to this port. The guard goes around the router, since as a layer it would be
/// cloned, with all that it wraps, twice more for each request.
pub fn around(router: Router, engine: Arc<Engine>, url: &str) -> App {
    let own_name = Arc::<str>::from(name_of(site_of(url)));
    App::new(service_fn(move |request| match admit(&request, &own_name, &engine.base.config().server.hosts) {
        Ok(()) => Either::Left(router.clone().oneshot(request)),
        Err(error) => Either::Right(ready(Ok(ApiError::from(error).into_response()))),
    }))
}

/// A name that we do not know may be DNS rebinding, and a foreign `Origin` is another site's script.
fn admit(request: &Request<Incoming>, own_name: &str, hosts: &[String]) -> Result<(), Error> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let is_listed = |name: &str| {
        // Another port of the same address is another program's site.
        let is_own = own_name.eq_ignore_ascii_case(name) && !is_address(name) && own_name != "localhost";
        is_own || hosts.iter().any(|host| host.eq_ignore_ascii_case(name))
    };
    let host = header(HOST).or(request.uri().authority().map(Authority::as_str)).unwrap_or_default();
    let name = name_of(host);
    if !(is_address(name) || name.eq_ignore_ascii_case("localhost") || is_listed(name)) {
        let message = format!("this engine does not answer to `{name}`; add the name to `server.hosts`");
        return Err(Error::refused(Refusal::Forbidden, "unknown_host", message));
    }
    if let Some(origin) = header(ORIGIN) {
        let site = site_of(origin);
        if !(site.eq_ignore_ascii_case(host) || is_listed(name_of(site))) {
            let message = format!("pages from {origin} may not call this engine");
            return Err(Error::refused(Refusal::Forbidden, "foreign_origin", message));
        }
    }
    Ok(())
}

fn is_address(name: &str) -> bool {
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

fn site_of(origin: &str) -> &str {
    origin.split_once("://").map_or("", |(_, site)| site)
}

fn name_of(authority: &str) -> &str {
    let with_port = authority.rsplit_once(':').filter(|(_, port)| port.bytes().all(|digit| digit.is_ascii_digit()));
    with_port.map_or(authority, |(name, _)| name)
}
