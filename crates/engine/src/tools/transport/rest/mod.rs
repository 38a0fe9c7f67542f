//! Carries a call as one HTTP request, or as one for each page of a list.

mod body;
mod pages;

use async_trait::async_trait;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reach_core::json::plain_text;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, Request};
use serde_json::{Map, Value};

use super::http::{Service, header, mark_attempt};
use super::{Call, Failure, Transport};
use crate::config::tools::{self as config, Place};
use crate::{Base, Result};

/// Everything but RFC 3986's unreserved characters, so that a value stays within its segment.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub struct Rest(Service);

impl Rest {
    pub fn open(declared: &config::Rest, base: &Base) -> Result<Self> {
        Service::open(declared, base).map(Self)
    }

    async fn request(&self, call @ Call { action, args, .. }: Call<'_>) -> Result<Request, Failure> {
        let template = action.path.as_deref().unwrap_or_default();
        let (path, in_path) = (fill(template, args), config::placeholders(template));
        let mut request = Request::new(action.http_method().unwrap_or_default(), self.0.url(&path));
        let takes_fields = (action.body.is_some()
            || [Method::POST, Method::PUT, Method::PATCH].contains(request.method()))
            && !action.send.values().any(|place| *place == Place::WholeBody);
        let usual = if takes_fields { Place::Body } else { Place::Query };
        let (mut query, mut fields, mut whole) = (Vec::new(), Map::new(), None);
        for (name, value) in args.as_object().into_iter().flatten() {
            match action.send.get(name).copied().or((!in_path.contains(&name.as_str())).then_some(usual)) {
                Some(Place::Body | Place::File) => drop(fields.insert(name.clone(), value.clone())),
                Some(Place::WholeBody) => whole = Some(value.clone()),
                None => {}
                Some(_) if value.is_null() => {}
                Some(Place::Query) => {
                    query.extend(items(value).map(|item| (name.clone(), plain_text(item).into_owned())))
                }
                Some(Place::QueryCommas) => query.push((name.clone(), with_commas(value))),
                Some(Place::QueryBrackets) => body::flatten(name, value, &mut query),
                Some(Place::Header) => {
                    let (name, value) = header(name, &with_commas(value)).map_err(Failure::unsendable)?;
                    request.headers_mut().insert(name, value);
                }
            }
        }
        if !query.is_empty() {
            request.url_mut().query_pairs_mut().extend_pairs(query);
        }
        if let Some(content) = whole.or((takes_fields || !fields.is_empty()).then_some(fields.into())) {
            let (media, bytes) = body::encode(action, &content).await?;
            request.headers_mut().insert(CONTENT_TYPE, media.parse().map_err(Failure::unsendable)?);
            *request.body_mut() = Some(bytes.into());
        }
        mark_attempt(&mut request, call);
        Ok(request)
    }
}

fn fill(template: &str, args: &Value) -> String {
    config::filled(template, |name| {
        let escaped = |item| utf8_percent_encode(&plain_text(item), ESCAPED).to_string();
        items(&args[name]).map(escaped).collect::<Vec<_>>().join(",")
    })
}

/// Some servers decode `%2F` before they resolve dots.
fn leaves_its_segment(text: &str) -> bool {
    text.is_empty() || text.split(['/', '\\']).any(|part| matches!(part.trim(), "." | ".."))
}

/// A list's items, or else the value itself, without nulls.
fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter(|item| !item.is_null())
}

fn with_commas(value: &Value) -> String {
    items(value).map(plain_text).collect::<Vec<_>>().join(",")
}

#[async_trait]
impl Transport for Rest {
    fn vet(&self, action: &config::Action, args: &Value) -> Result<(), String> {
        for name in config::placeholders(action.path.as_deref().unwrap_or_default()) {
            if leaves_its_segment(&with_commas(&args[name])) {
                return Err(format!("`{name}` cannot be empty, `.` or `..`. What should it be?"));
            }
        }
        for (name, place) in &action.send {
            let problem = match place {
                Place::Header => header(name, &with_commas(&args[name])).err().map(|_| "must be one line".to_owned()),
                Place::File => items(&args[name]).find_map(|file| body::file(name, file).err()),
                _ => None,
            };
            if let Some(problem) = problem {
                return Err(format!("`{name}` {problem}. What should it be?"));
            }
        }
        Ok(())
    }

    async fn prepare(&self) -> Result<(), Failure> {
        self.0.sign_in().await
    }

    async fn call(&self, call: Call<'_>) -> Result<Value, Failure> {
        let request = self.request(call).await?;
        match &call.action.paging {
            Some(paging) => pages::gather(&self.0, request, paging).await,
            None => Ok(self.0.exchange(request, call.write.is_some(), &|_, _| None).await?.content),
        }
    }

    async fn probe(&self) -> Result<(), Failure> {
        self.0.probe().await
    }
}

#[cfg(test)]
mod fuzz {
    use percent_encoding::percent_decode_str;
    use serde_json::json;

    use super::*;

    #[test]
    fn an_argument_arrives_whole_within_its_segment_or_its_field() {
        reach_fuzz::texts(&["#W237", "a/b?c=d&e", "${other}", "%2e%2e", "订单 7", ".x"], 2000, |id| {
            if leaves_its_segment(id) {
                return;
            }
            let path = fill("/orders/${id}/lines?of=${id}", &json!({ "id": id, "other": "x" }));
            let url = url::Url::parse(&format!("http://shop.invalid{path}")).unwrap();
            let segments = url.path_segments().unwrap().map(|part| percent_decode_str(part).decode_utf8_lossy());
            assert_eq!(segments.collect::<Vec<_>>(), ["orders", id, "lines"]);
            assert_eq!(url.query_pairs().collect::<Vec<_>>(), [("of".into(), id.into())]);
        });
    }
}
