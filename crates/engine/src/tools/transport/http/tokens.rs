//! Tokens from OAuth2 or a login call: fetched once for all callers, and again before they expire.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use reach_core::Period;
use reach_core::json::plain_text;
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde_json::{Map, Value};
use tokio::sync::Mutex;
use url::{Url, form_urlencoded};

use super::proof::{Proof, basic};
use super::rotation::{Access, Rotation, Turn};
use super::{address, answer, client, header};
use crate::config::tools::{ClientAuth, Login, OAuth2};
use crate::scheduler::Scheduler;
use crate::tools::transport::secrets::Secrets;
use crate::tools::transport::{Cause, Failure};
use crate::{Base, Clock, Error, Result};

const LARGEST_ANSWER: usize = 1 << 20;
/// A token is replaced this long before it expires, or at half its life if that is later.
const MARGIN: Period = Period::seconds(60);
/// Longer than a call waits, because to give up on an answer may be to lose a new refresh token.
const TIMEOUT: Duration = Duration::from_secs(20);

pub struct Tokens {
    current: ArcSwapOption<Proof>,
    issuer: Mutex<Issuer>,
    clock: Clock,
    scheduler: Scheduler,
}

pub struct Issuer {
    client: Client,
    url: Url,
    fields: Map<String, Value>,
    /// Absent for OAuth2.
    login: Option<Login>,
    rotation: Option<Rotation>,
    last_failure: Option<(Instant, Failure)>,
}

impl Tokens {
    pub fn new(issuer: Issuer, base: &Base) -> Self {
        let (clock, scheduler) = (base.clock.clone(), base.scheduler.clone());
        Self { current: ArcSwapOption::empty(), issuer: Mutex::new(issuer), clock, scheduler }
    }

    pub async fn current(self: &Arc<Self>, secrets: &Arc<Secrets>) -> Result<Arc<Proof>, Failure> {
        if let Some(proof) = self.fresh() {
            return Ok(proof);
        }
        let (tokens, secrets, asked_at) = (self.clone(), secrets.clone(), Instant::now());
        // It outlives a call that runs out of time, since the issuer may already have retired the old refresh token.
        let renewal = self.scheduler.finish(async move { tokens.renew(&secrets, asked_at).await });
        renewal.map_err(our_own)?.await.map_err(|panic| our_own(panic.into()))?
    }

    fn fresh(&self) -> Option<Arc<Proof>> {
        self.current.load_full().filter(|proof| proof.renew_at.is_none_or(|due| self.clock.now() < due))
    }

    async fn renew(&self, secrets: &Secrets, asked_at: Instant) -> Result<Arc<Proof>, Failure> {
        let mut issuer = self.issuer.lock().await;
        // Whoever waited in line shares the outcome of the one who went first.
        if let Some(proof) = self.fresh() {
            return Ok(proof);
        }
        if let Some((_, failure)) = issuer.last_failure.as_ref().filter(|(at, _)| *at > asked_at) {
            return Err(failure.clone());
        }
        let outcome = issuer.issue(secrets, &self.clock).await.map(Arc::new).map_err(|failure| {
            let failure = failure.quoting(Some);
            let cause = if failure.cause == Cause::Refused { Cause::NotTaken } else { Cause::Unreachable };
            let message = format!("could not get a token: {}", failure.fault.message);
            Failure { retry_after: failure.retry_after, ..Failure::new(cause, "sign_in_failed", message) }
        });
        match &outcome {
            Ok(proof) => self.current.store(Some(proof.clone())),
            Err(failure) => issuer.last_failure = Some((Instant::now(), failure.clone())),
        }
        outcome
    }

    /// Does nothing if another caller has already replaced it.
    pub fn discard(&self, proof: &Arc<Proof>) {
        self.current.compare_and_swap(&Some(proof.clone()), None);
    }
}

impl Issuer {
    pub fn oauth(oauth: &OAuth2, base: &Base, secrets: &mut Secrets) -> Result<Self> {
        let client_secret = oauth.client_secret.as_ref().map(|secret| secret.expose());
        let refresh_token = oauth.refresh_token.as_ref().map(|token| token.expose());
        client_secret.into_iter().chain(refresh_token).for_each(|secret| secrets.declare(secret));
        let grant = if refresh_token.is_some() { "refresh_token" } else { "client_credentials" };
        let mut fields =
            vec![("grant_type", Some(grant)), ("refresh_token", refresh_token), ("scope", oauth.scope.as_deref())];
        fields.extend([("audience", oauth.audience.as_deref()), ("resource", oauth.resource.as_deref())]);
        let mut headers = HeaderMap::new();
        match client_secret.filter(|_| oauth.client_auth == ClientAuth::Basic) {
            Some(secret) => {
                // RFC 6749, 2.3.1: both are form-encoded before they are joined.
                let encode = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                headers.extend([basic(&encode(&oauth.client_id), &encode(secret), secrets)?]);
            }
            None => fields.extend([("client_id", Some(oauth.client_id.as_str())), ("client_secret", client_secret)]),
        }
        let fields = fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?.into()))).collect();
        let url = address(&oauth.token_url, secrets)?;
        let rotation = Rotation::of(oauth, base);
        Ok(Self { client: client(&url, headers)?, url, fields, login: None, rotation, last_failure: None })
    }

    pub fn login(login: &Login, secrets: &mut Secrets) -> Result<Self> {
        login.body.iter().for_each(|(name, value)| secrets.declare_named(name, value.expose()));
        let fields = login.body.iter().map(|(name, value)| (name.clone(), value.expose().into())).collect();
        let url = address(&login.url, secrets)?;
        Ok(Self {
            client: client(&url, HeaderMap::new())?,
            url,
            fields,
            login: Some(login.clone()),
            rotation: None,
            last_failure: None,
        })
    }

    fn request(&self) -> RequestBuilder {
        let request = self.client.post(self.url.clone()).header("accept", "application/json").timeout(TIMEOUT);
        if self.login.is_some() { request.json(&self.fields) } else { request.form(&self.fields) }
    }

    fn use_refresh_token(&mut self, token: &str, secrets: &Secrets) {
        secrets.issued(token);
        self.fields.insert("refresh_token".into(), token.into());
    }

    async fn issue(&mut self, secrets: &Secrets, clock: &Clock) -> Result<Proof, Failure> {
        let Some(rotation) = &mut self.rotation else {
            let (access, _) = self.ask(secrets, clock).await?;
            return self.proof(access, secrets);
        };
        match rotation.take_turn().await.map_err(our_own)? {
            Turn::Needless(access) => return self.proof(Some(access), secrets),
            Turn::Ours(latest) => latest.iter().for_each(|latest| self.use_refresh_token(latest, secrets)),
        }
        let outcome = self.ask(secrets, clock).await;
        let (access, rotated) = outcome.clone().unwrap_or_default();
        rotated.iter().for_each(|rotated| self.use_refresh_token(rotated, secrets));
        if let Some(rotation) = &mut self.rotation
            && let Err(error) = rotation.end_turn(access, rotated).await
        {
            tracing::error!("a new refresh token could not be stored, so a restart would lose it: {error}");
        }
        self.proof(outcome?.0, secrets)
    }

    /// Gives the token and the next refresh token, as far as the answer has them.
    async fn ask(&self, secrets: &Secrets, clock: &Clock) -> Result<(Option<Access>, Option<String>), Failure> {
        let asked_at = clock.now();
        let response = self.request().send().await.map_err(|error| answer::broken(error, secrets))?;
        if !response.status().is_success() {
            return answer::read(response, LARGEST_ANSWER, secrets, asked_at, &|_, _| None).await.map(|_| (None, None));
        }
        let grant = answer::content(response, LARGEST_ANSWER, secrets).await?;
        let text = |path: &str| {
            path.split('.').fold(&grant, |inner, name| &inner[name]).as_str().filter(|text| !text.is_empty())
        };
        let token = text(self.token_field());
        // Some issuers refuse under HTTP 200.
        if let Some(error) = text("error").filter(|_| token.is_none()) {
            let said = secrets.scrubbed(format!("{error}: {}", text("error_description").unwrap_or("no token")));
            return Err(Failure::new(Cause::Refused, "no_token", format!("{said:.300}")));
        }
        let seconds = plain_text(&grant["expires_in"]).parse::<f64>().ok();
        let stated = seconds.map(|seconds| Period::seconds((seconds as u32).into()));
        let life = self.login.as_ref().and_then(|login| login.lifetime).or(stated).filter(|life| *life > Period::ZERO);
        let renew_at = life.map(|life| asked_at + life - MARGIN.min(Period::millis(life.as_millis() / 2)));
        let access = token.map(|token| Access { token: token.to_owned(), renew_at });
        Ok((access, text("refresh_token").map(str::to_owned)))
    }

    fn token_field(&self) -> &str {
        self.login.as_ref().map_or("access_token", |login| &login.token_field)
    }

    fn proof(&self, access: Option<Access>, secrets: &Secrets) -> Result<Proof, Failure> {
        let field = self.token_field();
        let missing = || Failure::new(Cause::Refused, "no_token", format!("the answer has no usable `{field}`"));
        let Access { token, renew_at } = access.ok_or_else(missing)?;
        secrets.issued(&token);
        let header = match self.login.as_ref().and_then(|login| login.header.as_ref()) {
            Some(name) => header(name, &token),
            None => header("authorization", &format!("Bearer {token}")),
        };
        Ok(Proof { header: Some(header.map_err(|_| missing())?), query: None, renew_at })
    }
}

fn our_own(error: Error) -> Failure {
    Failure::new(Cause::NotTaken, "sign_in_failed", error.to_string())
}
