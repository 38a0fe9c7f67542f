//! An outside search or vector service.

use reach_core::knowledge::{Passage, Source};
use reach_core::{Period, fingerprint};
use reach_search::Vector;
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use crate::config::knowledge::Service;
use crate::web::{client, json_reply};
use crate::{Error, Result};

const TIMEOUT: Period = Period::seconds(3);
const LONGEST_TEXT: usize = 2000;

pub async fn ask(service: &Service, query: &str, top_k: usize, vector: Option<&Vector>) -> Result<Vec<Passage>> {
    let mut body = service.body.clone().map_or_else(|| json!({ "query": "$query", "top_k": "$top_k" }), Value::Object);
    fill(&mut body, query, top_k, vector)?;
    let url = service.url.expose_secret();
    let request = client(url)?.post(url).timeout(service.timeout.unwrap_or(TIMEOUT).duration());
    let request =
        service.headers.iter().fold(request, |request, (name, value)| request.header(name, value.expose_secret()));
    let reply: Value = json_reply(request.json(&body).send().await).await?;

    let fields = &service.fields;
    let lacking = |field, pointer| Error::Failed(format!("its reply has nothing at `{pointer}`; set `fields.{field}`"));
    let results =
        reply.pointer(&fields.results).and_then(Value::as_array).ok_or_else(|| lacking("results", &fields.results))?;
    let passage = |result: &Value| {
        let whole =
            result.pointer(&fields.text).and_then(Value::as_str).ok_or_else(|| lacking("text", &fields.text))?;
        let text: String = whole.chars().take(LONGEST_TEXT).collect();
        let title = result.pointer(&fields.title).and_then(Value::as_str).unwrap_or(&service.name);
        Ok(Passage {
            id: format!("x-{}", &fingerprint(&[&service.name, title, &text])[..16]),
            citation: title.to_owned(),
            source: Source { document: title.to_owned(), section: String::new(), paragraph: 1, version: 1 },
            partial: text.len() < whole.len(),
            text,
        })
    };
    results.iter().take(top_k).map(passage).collect()
}

/// Replaces whole values only, so a query can never become part of the request's structure.
fn fill(value: &mut Value, query: &str, top_k: usize, vector: Option<&Vector>) -> Result<()> {
    match value {
        Value::String(name) if name == "$query" => *value = query.into(),
        Value::String(name) if name == "$top_k" => *value = top_k.into(),
        Value::String(name) if name == "$vector" => {
            *value = vector
                .ok_or_else(|| Error::Failed("`$vector` needs the embedding model".to_owned()))?
                .to_floats()
                .into();
        }
        Value::Array(items) => return items.iter_mut().try_for_each(|item| fill(item, query, top_k, vector)),
        Value::Object(fields) => return fields.values_mut().try_for_each(|item| fill(item, query, top_k, vector)),
        _ => {}
    }
    Ok(())
}
