//! An engine on a team's server.

use std::cmp::Ordering;
use std::error::Error;
use std::io;
use std::time::Duration;

use agent_reach::team::{Entrance, Pin};
use axum::body::{Body, Bytes};
use http::{Request, Response};
use parking_lot::Mutex;
use reach_engine::web;
use reqwest::redirect;
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{accepted, authorize, get, keychain, read};
use crate::failure::{Failure, Result};

const CONNECT_WITHIN: Duration = Duration::from_secs(10);
/// Longer than any long poll or tool call that the UI waits for.
const LONGEST_SILENCE: Duration = Duration::from_secs(180);

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Team {
    url: String,
    /// The address with its pin. It names the keychain's entry, so a link with another pin gets no token.
    link: String,
    /// The code of the failure when the server's certificate is not trusted.
    distrust: &'static str,
    client: reqwest::Client,
    token: Mutex<Option<SecretString>>,
}

impl Team {
    /// A server that we are signed in to opens even while it is down, since the console reconnects by itself.
    pub async fn at(address: &str) -> Result<Self> {
        let (url, pin) = (safe_url(address)?, pin_in(address)?);
        // A redirect or a proxy could carry a password somewhere else, or in clear.
        let client = reqwest::Client::builder().redirect(redirect::Policy::none());
        let client = if url.scheme() == "http" { client.no_proxy() } else { client };
        let client = pin.into_iter().fold(client, |client, pin| client.tls_backend_preconfigured(pin.client()));
        let client = client.user_agent(format!("Agent-Reach/{VERSION} ({})", std::env::consts::OS));
        let client = client.connect_timeout(CONNECT_WITHIN).read_timeout(LONGEST_SILENCE);
        let entrance = Entrance { pin, ..Entrance::at(url.as_str().trim_end_matches('/').to_owned()) };
        let link = entrance.link();
        let team = Self {
            url: entrance.url,
            token: Mutex::new(keychain::load(&link).await),
            link,
            distrust: if pin.is_some() { "wrong_certificate" } else { "untrusted_certificate" },
            client: client.build().map_err(Failure::other)?,
        };
        if team.token.lock().is_none() {
            team.probe().await?;
        }
        Ok(team)
    }

    pub fn link(&self) -> &str {
        &self.link
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub async fn send(&self, mut request: Request<Bytes>) -> Result<Response<Body>> {
        if let Some(token) = &*self.token.lock() {
            authorize(&mut request, token)?;
        }
        let (head, body) = request.into_parts();
        let path = head.uri.path_and_query().map_or("", |path| path.as_str().trim_start_matches('/'));
        let request = self.client.request(head.method, format!("{}/{path}", self.url)).headers(head.headers);
        let response = request.body(body).send().await.map_err(|error| {
            Failure::caused(if is_about_a_certificate(&error) { self.distrust } else { "unreachable" }, error)
        })?;
        Ok(Response::from(response).map(Body::new))
    }

    pub async fn sign_in(&self, username: &str, password: &str) -> Result<()> {
        self.earn_token("/v1/login", json!({ "username": username, "password": password })).await
    }

    pub async fn accept_invite(&self, invite: &str, password: &str) -> Result<()> {
        self.earn_token("/v1/invites/accept", json!({ "invite": invite, "password": password })).await
    }

    async fn earn_token(&self, path: &str, proof: Value) -> Result<()> {
        #[derive(Deserialize)]
        struct Admitted {
            token: SecretString,
        }
        let Admitted { token } = read(self.post(path, proof.to_string()).await?).await?;
        *self.token.lock() = Some(token.clone());
        keychain::store(&self.link, token).await;
        Ok(())
    }

    /// Forgets the token even when the server cannot be told.
    pub async fn sign_out(&self) {
        let revoked = async { accepted(self.post("/v1/logout", String::new()).await?).await };
        if let Err(error) = revoked.await {
            tracing::warn!("{} did not revoke the token: {error}", self.url);
        }
        *self.token.lock() = None;
        keychain::forget(&self.link).await;
    }

    /// Makes sure that this is an engine, and of a version that fits, as before anyone types a password for it.
    pub async fn probe(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Health {
            version: String,
        }
        let asking = async { read::<Health>(self.send(get("/health")?).await?).await };
        let silent = |_| Failure::new("unreachable", format_args!("{} does not answer", self.url));
        check_fit(VERSION, &tokio::time::timeout(CONNECT_WITHIN, asking).await.map_err(silent)??.version)
    }

    async fn post(&self, path: &str, json: String) -> Result<Response<Body>> {
        let request = Request::post(path).header(http::header::CONTENT_TYPE, "application/json");
        self.send(request.body(json.into()).map_err(Failure::other)?).await
    }
}

/// The API stays the same within the first two numbers of a version.
fn check_fit(console: &str, server: &str) -> Result<()> {
    let series = |version: &str| -> Option<(u64, u64)> {
        let mut numbers = version.split('.').map(|number| number.parse().ok());
        numbers.next()?.zip(numbers.next()?)
    };
    let code = match series(server).map(|server| Some(server).cmp(&series(console))) {
        Some(Ordering::Equal) => return Ok(()),
        Some(Ordering::Greater) => "console_too_old",
        Some(Ordering::Less) => "server_too_old",
        None => "not_an_engine",
    };
    Err(Failure::new(code, format_args!("console {console}, server {server}")))
}

fn is_about_a_certificate(error: &(dyn Error + 'static)) -> bool {
    // The `source` of an I/O error skips the error that it wraps.
    let wrapped = error.downcast_ref::<io::Error>().and_then(|error| Some(error.get_ref()? as &(dyn Error + 'static)));
    matches!(error.downcast_ref(), Some(rustls::Error::InvalidCertificate(_)))
        || wrapped.or_else(|| error.source()).is_some_and(is_about_a_certificate)
}

fn pin_in(link: &str) -> Result<Option<Pin>> {
    let fragment = link.trim().split_once('#').unwrap_or_default().1;
    let pin = url::form_urlencoded::parse(fragment.as_bytes()).find(|(name, _)| name == "pin");
    let cut_short = |_| Failure::new("bad_link", "the link's pin has 64 hex digits");
    pin.map(|(_, pin)| pin.parse().map_err(cut_short)).transpose()
}

/// Plain HTTP is allowed only where it never leaves this computer. A bare name means the safest scheme that fits it.
fn safe_url(address: &str) -> Result<Url> {
    let address = address.trim();
    let malformed = || Failure::new("bad_address", "write the address like https://reach.example.com");
    let parse = |text: &str| Url::parse(text).map_err(|_| malformed());
    let mut url = parse(&if address.contains("://") { address.to_owned() } else { format!("https://{address}") })?;
    let is_local = web::is_local(url.as_str());
    if is_local && !address.contains("://") {
        url = parse(&format!("http://{address}"))?;
    }
    match url.scheme() {
        _ if !url.username().is_empty() || url.password().is_some() => Err(malformed()),
        "http" if !is_local => Err(Failure::new("insecure", "a password would cross the network in clear; use https")),
        // The API is at the root, and people paste the address of whichever screen they were on.
        "http" | "https" => parse(&url.origin().ascii_serialization()),
        _ => Err(malformed()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_fit_within_a_series() {
        let misfit = |server| check_fit("0.9.2", server).err().map(|failure| failure.code);
        assert_eq!(misfit("0.9.0"), None);
        assert_eq!(misfit("0.10.0").unwrap(), "console_too_old");
        assert_eq!(misfit("0.8.7").unwrap(), "server_too_old");
        assert_eq!(misfit("latest").unwrap(), "not_an_engine");
    }

    #[test]
    fn a_link_that_was_cut_short_is_refused() {
        let link = format!("https://192.0.2.7:8443/#invite=ari_1&pin={}", "ab".repeat(32));
        assert_eq!(pin_in(&format!("{link}\n")).unwrap().unwrap().to_string(), "ab".repeat(32));
        assert_eq!(pin_in(&link[..link.len() - 2]).unwrap_err().code, "bad_link");
        assert_eq!(pin_in("reach.example").unwrap(), None);
    }

    #[test]
    fn a_password_crosses_a_network_only_under_tls() {
        for (typed, expected) in [
            (" reach.example ", "https://reach.example/"),
            ("https://reach.example:8443/tickets/7#token=x", "https://reach.example:8443/"),
            ("localhost:8000", "http://localhost:8000/"),
            ("http://[::1]:8000", "http://[::1]:8000/"),
            ("192.0.2.7:8000", "https://192.0.2.7:8000/"),
            ("http://192.0.2.7:8000", "insecure"),
            ("http://localhost.example", "insecure"),
            ("https://mei:secret@reach.example", "bad_address"),
            ("ftp://reach.example", "bad_address"),
            ("", "bad_address"),
        ] {
            assert_eq!(safe_url(typed).map_or_else(|failure| failure.code, String::from), expected, "{typed}");
        }
    }
}
