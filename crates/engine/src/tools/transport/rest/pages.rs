//! Gathers every page of a list. It gives all the rows or fails, since some would pass for all.

use reach_core::json::plain_text;
use reqwest::Request;
use serde_json::{Map, Value};
use url::Url;

use crate::config::tools::{Paging, PagingStyle};
use crate::tools::transport::http::{Answer, Service};
use crate::tools::transport::{Cause, Failure};

pub async fn gather(service: &Service, mut request: Request, paging: &Paging) -> Result<Value, Failure> {
    let (mut rows, first) = (Vec::new(), paging.first.unwrap_or(1));
    let is_counted = matches!(paging.by, PagingStyle::Page | PagingStyle::Offset);
    if is_counted {
        let start = if paging.by == PagingStyle::Page { first } else { 0 };
        *request.url_mut() = with_field(request.url(), &paging.param, &start.to_string());
    }
    // Counted pages end with an empty one, which takes one more request.
    for page in 1..=paging.max_pages.saturating_add(is_counted.into()) {
        let copy = request.try_clone().expect("a request's body is in memory");
        let Answer { content, next_link } = service.exchange(copy, false, &|_, _| None).await?;
        let no_list =
            || Failure::new(Cause::Unreadable, "bad_page", format!("page {page} has no list at `paging.items`"));
        let items = match at(&content, &paging.items) {
            Some(Value::Array(items)) => &items[..],
            // Go writes an empty list as null, but so does many a refusal under HTTP 200.
            Some(Value::Null) if !has_words(&content) => &[],
            // Protobuf's JSON leaves it out.
            None if content.is_null() || content.as_object().is_some_and(Map::is_empty) => &[],
            _ => return Err(no_list()),
        };
        rows.extend_from_slice(items);
        let next = match paging.by {
            PagingStyle::Link => next_link,
            PagingStyle::Url | PagingStyle::Cursor => at(&content, &paging.next)
                .filter(|next| !next.is_null() && **next != false)
                .map(|next| plain_text(next).into_owned()),
            _ if items.is_empty() => None,
            PagingStyle::Page => Some((first + page).to_string()),
            PagingStyle::Offset => Some(rows.len().to_string()),
        };
        let Some(next) = next.filter(|next| !next.is_empty()) else { return Ok(rows.into()) };
        *request.url_mut() = match paging.by {
            PagingStyle::Link | PagingStyle::Url => service.link(request.url(), &next)?,
            _ => with_field(request.url(), &paging.param, &next),
        };
    }
    let message = format!("the list has more than {} pages; narrow the request", paging.max_pages);
    Err(Failure::new(Cause::Refused, "too_many_pages", message))
}

fn has_words(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => items.iter().any(has_words),
        Value::Object(fields) => fields.values().any(has_words),
        _ => false,
    }
}

fn at<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    // A name may have a dot of its own, as `@odata.nextLink` has.
    value.get(path).or_else(|| path.split_terminator('.').try_fold(value, |value, name| value.get(name)))
}

fn with_field(url: &Url, name: &str, value: &str) -> Url {
    let mut changed = url.clone();
    let others = url.query_pairs().filter(|(other, _)| other != name);
    changed.query_pairs_mut().clear().extend_pairs(others).append_pair(name, value);
    changed
}
