//! The HTTP client of bots and webhooks. An address is a secret, so no failure repeats it.

use reach_core::{Period, Timestamp};
use reqwest::{RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::letter::Failure;
use crate::web::{Clients, retry_after, root_cause};

const LONGEST_PAUSE: Period = Period::minutes(10);

#[derive(Default)]
pub(super) struct Http(Clients);

impl Http {
    pub fn post(&self, url: &SecretString) -> Result<RequestBuilder, Failure> {
        Ok(self.0.to(url.expose_secret())?.post(url.expose_secret()))
    }

    /// Asks for the server's front page. Any answer shows that it is there.
    pub async fn probe(&self, url: &SecretString) -> Result<(), Failure> {
        let root = Url::parse(url.expose_secret()).and_then(|url| url.join("/"));
        let root = root.map_err(|error| Failure::lasting(error.to_string()))?;
        self.0.to(root.as_str())?.head(root).send().await?;
        Ok(())
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::passing(format!("could not reach it: {}", root_cause(error)))
    }
}

/// The failure that a status other than 2xx means.
pub(super) fn refusal(response: &Response, may_pass: bool, now: Timestamp) -> Failure {
    let pause = retry_after(response, now).unwrap_or_default().min(LONGEST_PAUSE);
    Failure { pause, ..Failure::new(format!("it answered HTTP {}", response.status()), may_pass) }
}
