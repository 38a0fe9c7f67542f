//! Calls to a service that speaks JSON. No failure repeats its address, which may hold a secret.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::{Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use url::Url;

use crate::web::{client, retry_after, short_body, unreachable};
use crate::{Clock, Error, Result};

const LONGEST_COMPLAINT: usize = 300;
/// A customer is waiting, and is better served by a person than by a longer pause.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// An OpenAI-compatible service.
pub(super) struct Endpoint<'a> {
    pub base_url: &'a Url,
    pub api_key: Option<&'a SecretString>,
    pub timeout: Duration,
}

struct Setback {
    error: Error,
    /// The least wait before another try, if one is worth making.
    pause: Option<Duration>,
}

impl Endpoint<'_> {
    /// Tries twice more when the service is busy or the connection fails, and no sooner than it asks.
    pub async fn post(&self, path: &str, body: &impl Serialize) -> Result<Response> {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{}/{path}", self.base_url.path().trim_end_matches('/')));
        let client = client(url.as_str())?;
        let attempt = || async {
            let mut request = client.post(url.clone()).timeout(self.timeout).json(body);
            if let Some(key) = self.api_key {
                request = request.bearer_auth(key.expose_secret());
            }
            let broken = |error: reqwest::Error| Setback {
                pause: (!error.is_timeout()).then_some(Duration::ZERO),
                error: unreachable(error),
            };
            let response = request.send().await.map_err(broken)?;
            let status = response.status();
            if status.is_success() {
                return Ok(response);
            }
            let asked = retry_after(&response, Clock::system().now()).unwrap_or_default().duration();
            let said = String::from_utf8_lossy_owned(short_body(response).await.unwrap_or_default());
            let key = self.api_key.map(ExposeSecret::expose_secret).filter(|key| !key.is_empty());
            let said = key.map_or_else(|| said.clone(), |key| said.replace(key, "…"));
            let said: String = said.chars().take(LONGEST_COMPLAINT).collect();
            let may_pass = matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS)
                || status.is_server_error();
            Err(Setback {
                pause: Some(asked).filter(|asked| may_pass && *asked <= LONGEST_PAUSE),
                error: Error::Failed(format!("it answered HTTP {status}: {said}")),
            })
        };
        let pauses = ExponentialBuilder::new().with_min_delay(Duration::from_millis(300)).with_max_times(2);
        let retried = attempt.retry(pauses).adjust(|setback: &Setback, own| Some(own?.max(setback.pause?)));
        retried.await.map_err(|setback| setback.error)
    }
}
