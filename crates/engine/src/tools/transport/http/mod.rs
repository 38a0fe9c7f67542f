//! An HTTP service as any adapter needs it: credentials, redirects, and what each status says about a write.

mod answer;
mod credentials;
mod proof;
mod rotation;
mod tokens;

use std::sync::Arc;
use std::time::Duration;

pub use answer::decode;
pub use answer::{Answer, Complaint};
use credentials::Credentials;
use reach_core::tools::Success;
use reqwest::header::{ACCEPT, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Client, Method, Request, Response, StatusCode, redirect, retry};
use url::Url;

use super::secrets::{MASK, Secrets};
use super::{Call, Cause, Failure};
use crate::config::tools as config;
pub(super) use crate::web::header;
use crate::{Base, Clock, Error, Result, web};

const MOST_REDIRECTS: usize = 5;
/// Shorter than a write's timeout, so that a host that is down is known not to have acted.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// Servers commonly close an idle connection after 5 s, and a write that meets one closing has an unknown outcome.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);

pub struct Service {
    client: Client,
    base: Url,
    credentials: Credentials,
    secrets: Arc<Secrets>,
    health_path: Option<String>,
    success: Option<Success>,
    largest_answer: usize,
    clock: Clock,
}

impl Service {
    pub fn open(declared: &config::Rest, engine: &Base) -> Result<Self> {
        let mut secrets = Secrets::default();
        let base = address(&declared.base_url, &mut secrets)?;
        let mut headers = HeaderMap::from_iter([(ACCEPT, HeaderValue::from_static("application/json, */*;q=0.5"))]);
        for (name, value) in &declared.headers {
            secrets.declare_named(name, value.expose());
            let (name, value) = header(name, value.expose())?;
            headers.insert(name, value);
        }
        Ok(Self {
            client: client(&base, headers)?,
            credentials: Credentials::new(declared.auth.as_ref(), engine, &mut secrets)?,
            base,
            secrets: Arc::new(secrets),
            health_path: declared.health_path.clone(),
            success: declared.success.clone(),
            largest_answer: usize::from(declared.max_response_mb) << 20,
            clock: engine.clock.clone(),
        })
    }

    /// `path` is already escaped, and may have a query.
    pub fn url(&self, path: &str) -> Url {
        let (path, query) = path.split_once('?').map_or((path, None), |(path, query)| (path, Some(query)));
        let mut url = self.base.clone();
        url.set_path(&[self.base.path().trim_end_matches('/'), path.trim_start_matches('/')].join("/"));
        url.set_query(query);
        if self.base.query().is_some() {
            url.query_pairs_mut().extend_pairs(self.base.query_pairs());
        }
        url
    }

    pub fn endpoint(&self) -> Url {
        self.base.clone()
    }

    /// The address of a further page, as the answer from `page` gave it.
    pub fn link(&self, page: &Url, link: &str) -> Result<Url, Failure> {
        let away = || Failure::new(Cause::Unreadable, "bad_page", "the next page is away from the connector's address");
        let given = page.join(link).ok().filter(|url| url.origin() == self.base.origin()).ok_or_else(away)?;
        // A key that the service put in the link has been masked, and goes back in as on any request.
        let kept: Vec<_> = given.query().unwrap_or_default().split('&').filter(|pair| !pair.contains(MASK)).collect();
        let mut url = given.clone();
        url.set_query(Some(&kept.join("&")));
        let is_lacking = |name: &str| url.query_pairs().all(|(given, _)| given != name);
        let lacking: Vec<_> = self.base.query_pairs().filter(|(name, _)| is_lacking(name)).collect();
        url.query_pairs_mut().extend_pairs(lacking);
        Ok(url)
    }

    pub async fn sign_in(&self) -> Result<(), Failure> {
        self.credentials.current(&self.secrets).await.map(drop)
    }

    pub async fn exchange(
        &self,
        mut request: Request,
        is_write: bool,
        complaint: Complaint<'_>,
    ) -> Result<Answer, Failure> {
        let mut has_acted = false;
        let outcome = async {
            for _ in 0..=MOST_REDIRECTS {
                let response = self.send(&request, is_write && !has_acted).await?;
                let status = response.status();
                if !status.is_redirection() {
                    return answer::read(response, self.largest_answer, &self.secrets, self.clock.now(), complaint)
                        .await;
                }
                if status == StatusCode::SEE_OTHER {
                    has_acted = true;
                    (*request.method_mut(), *request.body_mut()) = (Method::GET, None);
                } else if is_write && !has_acted && !matches!(status.as_u16(), 307 | 308) {
                    // It could mean "done, now look there" as well as "sign in first" or "wrong address".
                    return Err(Failure::new(Cause::Uncertain, "redirect", format!("the service answered {status}")));
                }
                *request.url_mut() = self.redirect_target(&response)?;
            }
            Err(Failure::new(Cause::Refused, "redirect", "the service redirects in a circle"))
        };
        match outcome.await {
            Err(failure) if is_write && (has_acted || failure.cause == Cause::Unreadable) => {
                // A redirect that leads away may be to a sign-in page, and `success` says that a status proves nothing.
                let is_in_doubt = failure.fault.code == "redirect" || self.success.is_some();
                Err(Failure { cause: if is_in_doubt { Cause::Uncertain } else { Cause::Unreadable }, ..failure })
            }
            Err(failure) => Err(failure),
            // A protocol knows its own `error` field better than custom does.
            Ok(answer) => match is_write.then(|| complaint(&answer.content, StatusCode::OK)).flatten() {
                Some(failure) => Err(failure),
                None => answer.unless_refusal(self.success.as_ref(), is_write),
            },
        }
    }

    pub async fn probe(&self) -> Result<(), Failure> {
        let request = Request::new(Method::GET, self.url(self.health_path.as_deref().unwrap_or_default()));
        let status = self.send(&request, false).await?.status();
        let is_up =
            if self.health_path.is_some() { status.is_success() } else { !(502..=504).contains(&status.as_u16()) };
        is_up
            .then_some(())
            .ok_or_else(|| Failure::new(Cause::Refused, "unhealthy", format!("the service answered {status}")))
    }

    /// On a 401 the token is replaced, and a read is sent once more.
    async fn send(&self, request: &Request, is_write: bool) -> Result<Response, Failure> {
        let mut may_replay = !is_write;
        loop {
            let proof = self.credentials.current(&self.secrets).await?;
            let mut signed = request.try_clone().expect("a request's body is in memory");
            proof.apply(&mut signed);
            let response = self.client.execute(signed).await.map_err(|error| answer::broken(error, &self.secrets))?;
            let is_stale = response.status() == StatusCode::UNAUTHORIZED && self.credentials.discard(&proof);
            if !(is_stale && std::mem::take(&mut may_replay)) {
                return Ok(response);
            }
        }
    }

    fn redirect_target(&self, response: &Response) -> Result<Url, Failure> {
        let location = response.headers().get(LOCATION).and_then(|location| location.to_str().ok());
        let target = location.and_then(|location| response.url().join(location).ok());
        target.filter(|target| target.origin() == self.base.origin()).ok_or_else(|| {
            Failure::new(Cause::Refused, "redirect", "the service redirects away from the connector's address")
        })
    }
}

/// A key in the address's query is a secret like any other.
pub fn address(declared: &config::Secret, secrets: &mut Secrets) -> Result<Url> {
    let url = Url::parse(declared.expose()).map_err(|error| Error::failed("read a connector's address", error))?;
    url.query_pairs().for_each(|(name, value)| secrets.declare_named(&name, &value));
    Ok(url)
}

/// Lets the service recognise a write or a computation that reaches it twice, or a holder who has lost its lock.
pub fn mark_attempt(request: &mut Request, Call { write, fence, replay, .. }: Call<'_>) {
    for (name, text) in
        replay.into_iter().flat_map(|(id, at)| [("x-request-id", id.to_string()), ("x-request-time", at.to_string())])
    {
        request.headers_mut().entry(name).or_insert(text.parse().expect("ids and times are ASCII"));
    }
    if let Some(key) = write.and_then(|id| id.as_str().parse().ok()) {
        request.headers_mut().insert("idempotency-key", key);
    }
    if let Some(fence) = fence {
        request.headers_mut().insert("fencing-token", fence.into());
    }
}

/// A client that talks only to `url`'s origin.
pub fn client(url: &Url, headers: HeaderMap) -> Result<Client> {
    let mut builder = web::builder(url.as_str())
        .default_headers(headers)
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_TIMEOUT);
    if url.scheme() == "http" {
        // reqwest copies each request in case HTTP/2 turns it away, and speaks HTTP/2 only over TLS.
        builder = builder.retry(retry::never());
        if web::is_local(url.as_str()) {
            // Loading the system's certificates takes longer than the rest of start-up.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().map_err(|error| Error::failed("set up an HTTP client", error))
}
