//! Reads an HTTP response, within limits, as a result or as a failure.

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use reach_core::tools::{Success, Verdict};
use reach_core::{Period, Timestamp};
use regex::Regex;
use reqwest::header::{CONTENT_TYPE, LINK};
use reqwest::{Response, StatusCode};
use serde_json::Value;

use crate::tools::transport::secrets::Secrets;
use crate::tools::transport::{Cause, Failure};
use crate::web::{body_within, retry_after, root_cause};

/// serde_json reads 128 levels, and a result must still fit inside a ticket or a span.
const DEEPEST: usize = 64;

pub struct Answer {
    /// JSON, or else text.
    pub content: Value,
    /// From the `Link` header.
    pub next_link: Option<String>,
}

impl Answer {
    /// Fails if the body takes back what the status said. A read that is in doubt is left for the model to judge.
    pub(super) fn unless_refusal(self, success: Option<&Success>, is_write: bool) -> Result<Self, Failure> {
        let verdict = match success {
            Some(success) => success.judge(&self.content),
            None => self.content.as_object().filter(|_| is_write).map_or(Verdict::Accepted, Verdict::by_custom),
        };
        let (cause, code, what) = match verdict {
            Verdict::Accepted => return Ok(self),
            Verdict::Refused => (Cause::Refused, "refused", "the service refused"),
            Verdict::Doubtful if !is_write => return Ok(self),
            Verdict::Doubtful if success.is_some() => {
                (Cause::Uncertain, "unclear_answer", "the answer lacks the field that `success` names")
            }
            Verdict::Doubtful => (
                Cause::Uncertain,
                "unclear_answer",
                "this may be a refusal, and the connector has no `success` to tell",
            ),
        };
        Err(Failure { said: Some(Box::new(self.content)), ..Failure::new(cause, code, what) })
    }
}

/// Finds a protocol's own account of a failure in the body of an answer.
pub type Complaint<'a> = &'a (dyn Fn(&Value, StatusCode) -> Option<Failure> + Sync);

pub async fn read(
    response: Response,
    limit: usize,
    secrets: &Secrets,
    now: Timestamp,
    complaint: Complaint<'_>,
) -> Result<Answer, Failure> {
    let status = response.status();
    let retry_after = retry_after(&response, now).map(Period::duration);
    let next_link = next_link(&response);
    let mut content = content(response, limit, secrets).await;
    if let Ok(value) = &mut content {
        secrets.scrub(value);
    }
    let cause = match status.as_u16() {
        200..300 => return Ok(Answer { content: content?, next_link }),
        401 => Cause::NotTaken,
        408 | 429 => Cause::Throttled,
        400..500 => Cause::Refused,
        _ => Cause::Uncertain,
    };
    if matches!(cause, Cause::Refused | Cause::Uncertain)
        && let Some(failure) = content.as_ref().ok().and_then(|content| complaint(content, status))
    {
        return Err(Failure { retry_after, ..failure });
    }
    let (code, said) = (format!("http_{}", status.as_u16()), content.ok().filter(|said| !said.is_null()).map(Box::new));
    Err(Failure { retry_after, said, ..Failure::new(cause, &code, format!("the service answered {status}")) })
}

/// The body as JSON, or else as text. It is not yet scrubbed.
pub async fn content(response: Response, limit: usize, secrets: &Secrets) -> Result<Value, Failure> {
    let too_large = || unreadable("too_large", format!("the answer is larger than {} MB", limit >> 20));
    let media: Option<Mime> = response.headers().get(CONTENT_TYPE).and_then(|media| media.to_str().ok()?.parse().ok());
    let bytes = body_within(response, limit).await.map_err(|error| broken(error, secrets))?.ok_or_else(too_large)?;
    let charset =
        media.as_ref().and_then(|media| Encoding::for_label(media.get_param(mime::CHARSET)?.as_ref().as_bytes()));
    let (text, encoding, is_malformed) = charset.unwrap_or(UTF_8).decode(&bytes);
    if is_malformed {
        let message = format!("the answer is not {} text; the service must declare its charset", encoding.name());
        return Err(unreadable("not_text", message));
    }
    let is_json = media.is_some_and(|media| media.subtype() == mime::JSON || media.suffix() == Some(mime::JSON));
    decode(&text, is_json)
}

/// JSON, or else the text itself.
pub fn decode(text: &str, is_json: bool) -> Result<Value, Failure> {
    let too_deep = || unreadable("too_deep", format!("the answer is nested more than {DEEPEST} deep"));
    let is_structured = text.trim_start().starts_with(['{', '[']);
    match serde_json::from_str(text) {
        Ok(value) if is_within(&value, DEEPEST) => Ok(value),
        Ok(_) => Err(too_deep()),
        Err(error) if error.to_string().starts_with("recursion limit") => Err(too_deep()),
        // As text, it would slip past the scope and the kept fields.
        Err(error) if is_json && is_structured => {
            Err(unreadable("bad_json", format!("the answer is not JSON: {error}")))
        }
        Err(_) if text.trim().is_empty() => Ok(Value::Null),
        Err(_) => Ok(text.into()),
    }
}

fn unreadable(code: &str, message: String) -> Failure {
    Failure::new(Cause::Unreadable, code, message)
}

fn is_within(value: &Value, depth: usize) -> bool {
    let fits = |inner| depth > 0 && is_within(inner, depth - 1);
    match value {
        Value::Array(items) => items.iter().all(fits),
        Value::Object(fields) => fields.values().all(fits),
        _ => true,
    }
}

/// A request that got no whole answer.
pub fn broken(error: reqwest::Error, secrets: &Secrets) -> Failure {
    let never_left = error.is_connect() || error.is_builder();
    let detail = secrets.scrubbed(root_cause(error));
    if never_left {
        Failure::new(Cause::Unreachable, "unreachable", format!("could not connect to the service: {detail}"))
    } else {
        Failure::new(Cause::Uncertain, "connection_lost", format!("the service gave no whole answer: {detail}"))
    }
}

/// RFC 8288: `<address>; rel="next"`, among other links.
fn next_link(response: &Response) -> Option<String> {
    static NEXT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?i)<([^>]*)>(?:"[^"]*"|[^",<])*?;\s*rel\s*=\s*(?:"(?:[^"]*\s)?next[\s"]|next\s*(?:[;,]|$))"#;
        reach_core::pattern(pattern)
    });
    let mut headers = response.headers().get_all(LINK).iter();
    headers.find_map(|header| Some(NEXT.captures(&String::from_utf8_lossy(header.as_bytes()))?[1].to_owned()))
}
