//! A description written out as a connector that people can edit.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use url::Url;

use super::{Description, entries, items, operation, plain};
use crate::{Error, Result};

impl Description {
    /// The `connectors` section. What the description cannot know is left to environment variables.
    pub fn to_yaml(&self, name: &str) -> Result<String> {
        let name = Some(plain(name)).filter(|name| !name.is_empty()).unwrap_or_else(|| "service".into());
        let variable = |what: &str| {
            format!("${{{}_{what}}}", name.trim_start_matches(char::is_numeric).replace('-', "_").to_uppercase())
        };
        let mut transport = json!({ "type": "rest", "base_url": self.base_url().unwrap_or_else(|| variable("URL")) });
        if let Some(auth) = self.auth(variable) {
            transport["auth"] = auth;
        }
        let [header, query] = ["header", "query"].map(|place| transport["auth"][place].as_str());
        let actions = self.actions.iter().map(|action| operation::without(action, header.as_slice(), query.as_slice()));
        let actions: Vec<_> = actions.collect();
        let section = json!({ "connectors": [{ "name": name, "transport": transport, "actions": actions }] });
        serde_saphyr::to_string(&PlainNumbers(&section)).map_err(|error| Error::failed("write YAML", error))
    }

    fn base_url(&self) -> Option<String> {
        let server = &self.document.0["servers"][0];
        let url = server["url"].as_str().filter(|url| url.contains("://"))?.to_owned();
        let fill = |url: String, (name, variable): (&String, &Value)| {
            url.replace(&format!("{{{name}}}"), &reach_core::json::plain_text(&variable["default"]))
        };
        Some(entries(&server["variables"]).fold(url, fill)).filter(|url| is_literal(url))
    }

    /// An address in a description may be relative to its server's.
    fn absolute(&self, address: String) -> Option<String> {
        if address.contains("://") {
            return Some(address);
        }
        Some(Url::parse(&self.base_url()?).ok()?.join(&address).ok()?.into())
    }

    /// The first scheme that a connector can use, with those that the whole service asks for before the rest.
    fn auth(&self, variable: impl Fn(&str) -> String) -> Option<Value> {
        let schemes = &self.document.0["components"]["securitySchemes"];
        let asked = items(&self.document.0["security"]).flat_map(entries).map(|(name, _)| &schemes[name]);
        asked.chain(entries(schemes).map(|(_, scheme)| scheme)).find_map(|scheme| {
            let literal = |value: &Value| value.as_str().filter(|text| is_literal(text)).map(str::to_owned);
            let http = scheme["scheme"].as_str().map(str::to_ascii_lowercase);
            Some(match (scheme["type"].as_str()?, http.as_deref().or(scheme["in"].as_str())) {
                ("apiKey", Some(place @ ("header" | "query"))) => {
                    json!({ "type": "api_key", place: literal(&scheme["name"])?, "value": variable("KEY") })
                }
                ("http", Some("bearer")) => json!({ "type": "bearer", "token": variable("TOKEN") }),
                ("http", Some("basic")) => {
                    json!({ "type": "basic", "username": variable("USERNAME"), "password": variable("PASSWORD") })
                }
                ("oauth2", _) => json!({
                    "type": "oauth2",
                    "token_url": self.absolute(literal(&scheme["flows"]["clientCredentials"]["tokenUrl"])?)?,
                    "client_id": variable("CLIENT_ID"),
                    "client_secret": variable("CLIENT_SECRET"),
                }),
                _ => return None,
            })
        })
    }
}

/// A description must not be able to name one of this machine's environment variables.
fn is_literal(text: &str) -> bool {
    !text.contains('{')
}

/// serde_json's exact numbers look like maps to any other format.
struct PlainNumbers<'a>(&'a Value);

impl Serialize for PlainNumbers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Array(list) => serializer.collect_seq(list.iter().map(PlainNumbers)),
            Value::Object(fields) => {
                serializer.collect_map(fields.iter().map(|(key, value)| (key, PlainNumbers(value))))
            }
            Value::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(whole), _) => whole.serialize(serializer),
                (_, Some(whole)) => whole.serialize(serializer),
                _ => number.as_f64().serialize(serializer),
            },
            other => other.serialize(serializer),
        }
    }
}
