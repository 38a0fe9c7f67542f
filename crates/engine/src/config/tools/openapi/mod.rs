//! An OpenAPI 3.0, 3.1 or 3.2 description, read as the actions of a REST connector.

mod connector;
#[cfg(test)]
mod fuzz;
mod operation;
mod schema;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{Action, Config, Transport, rest};
use crate::config::ConfigError;
use crate::config::file::Source;

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
const MOST_HOPS: usize = 32;

pub struct Description {
    document: Document,
    /// As the config file would have them.
    actions: Vec<Value>,
    /// Each operation that is not an action, and why.
    pub skipped: Vec<String>,
}

struct Document(Value);

/// Why an operation gives no action.
enum Snag {
    /// The description is wrong.
    Broken(String),
    /// The description is right, but asks for something that a connector cannot do.
    Unsupported(String),
}

impl Description {
    pub fn read(file: &Path) -> Result<Self, ConfigError> {
        let source = Source::read(file)?;
        let is_json = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        let document = Document(if is_json { source.json()? } else { source.tree()? });
        Self::of(document).map_err(|problem| source.report(problem.into()))
    }

    /// Fails with a place in the document, and what is wrong there.
    fn of(document: Document) -> Result<Self, (String, String)> {
        let version = reach_core::json::plain_text(&document.0["openapi"]);
        if !["3.0", "3.1", "3.2"].iter().any(|known| version.starts_with(known)) {
            return Err((
                "openapi".into(),
                "it must be 3.0, 3.1 or 3.2; convert a Swagger 2.0 description first".into(),
            ));
        }
        if !(document.0["paths"].is_object() || document.0["paths"].is_null()) {
            return Err(("paths".into(), "it must be a map from paths to their operations".into()));
        }
        let (mut actions, mut skipped, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        let mut note = |place: String, snag| match snag {
            Snag::Broken(why) => Err((format!("paths.{place}"), why)),
            Snag::Unsupported(why) => {
                skipped.push(format!("{place}: {why}"));
                Ok(())
            }
        };
        for (path, item) in entries(&document.0["paths"]).filter(|(path, _)| !path.starts_with("x-")) {
            let item = match document.resolve(item) {
                Ok(item) => item,
                Err(snag) => {
                    note(path.clone(), snag)?;
                    continue;
                }
            };
            let unusual =
                entries(&item["additionalOperations"]).chain(entries(item).filter(|(key, _)| *key == "query"));
            for (method, _) in unusual {
                note(format!("{path}.{method}"), Snag::Unsupported("its method is not supported".into()))?;
            }
            for (method, operation) in entries(item).filter(|(key, _)| METHODS.contains(&key.as_str())) {
                let name = operation::name(path, method, operation);
                let numbered = (2..).map(|number| format!("{name}_{number}"));
                let mut free = std::iter::once(name.clone()).chain(numbered);
                let name = free.find(|name| names.insert(name.clone())).expect("the numbers never end");
                match operation::action(&document, name, path, method, item).and_then(usable) {
                    Ok(action) => actions.push(action),
                    Err(snag) => note(format!("{path}.{method}"), snag)?,
                }
            }
        }
        let webhooks = entries(&document.0["webhooks"]);
        skipped.extend(webhooks.map(|(name, _)| format!("{name}: a webhook is sent by the service, not to it")));
        Ok(Self { document, actions, skipped })
    }

    pub fn action_count(&self) -> usize {
        self.actions.len()
    }
}

fn parse(action: &Value) -> serde_json::Result<Action> {
    serde::Deserialize::deserialize(action)
}

/// One operation that the config would refuse must not take the others with it.
fn usable(action: Value) -> Result<Value, Snag> {
    let parsed = parse(&action).map_err(|error| Snag::Broken(error.to_string()))?;
    let compiled = rest::outline(&parsed).and_then(|outline| parsed.signature(&outline.placeholders));
    compiled.map(|_| action).map_err(|(field, why)| Snag::Unsupported(format!("{field}: {why}")))
}

/// Adds each connector's operations to its actions. One that is declared under the same name takes precedence.
pub(in crate::config) fn include_descriptions(config: &mut Config, workspace: &Path) -> Result<(), ConfigError> {
    for connector in &mut config.connectors {
        let (Transport::Rest(service), Some(file)) = (&connector.transport, &connector.openapi) else { continue };
        let (file, headers, query) = (workspace.join(file), service.own_headers(), service.own_query());
        let query: Vec<_> = query.iter().map(String::as_str).collect();
        let description = Description::read(&file)?;
        let declared: HashSet<_> = connector.actions.iter().map(|action| action.name.clone()).collect();
        for action in &description.actions {
            let action = parse(&operation::without(action, &headers, &query));
            let action = action.map_err(|error| ConfigError::at(&file, error))?;
            connector.actions.extend((!declared.contains(&action.name)).then(|| Arc::new(action)));
        }
        connector.skipped = description.skipped;
    }
    Ok(())
}

impl Document {
    /// Follows `$ref` to the thing itself.
    fn resolve<'a>(&'a self, mut value: &'a Value) -> Result<&'a Value, Snag> {
        for _ in 0..MOST_HOPS {
            let Some(reference) = value["$ref"].as_str() else { return Ok(value) };
            value = self.target(reference)?;
        }
        Err(Snag::Broken("a `$ref` leads only to itself".into()))
    }

    /// Nothing is ever fetched.
    fn target(&self, reference: &str) -> Result<&Value, Snag> {
        let elsewhere =
            || Snag::Unsupported(format!("`{reference}` is outside the file; bundle the description into one"));
        let pointer = percent_decode_str(reference.strip_prefix('#').ok_or_else(elsewhere)?).decode_utf8_lossy();
        self.0.pointer(&pointer).ok_or_else(|| Snag::Broken(format!("`{reference}` refers to nothing")))
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Keeps only what a name may have.
fn plain(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
