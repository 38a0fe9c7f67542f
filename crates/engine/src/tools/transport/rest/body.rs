//! A request's body: JSON, a form, or multipart with files.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures::TryStreamExt;
use reach_core::json::plain_text;
use reqwest::multipart::{Form, Part};
use serde_json::Value;

use super::items;
use crate::config::tools::{Action, BodyFormat, Place};
use crate::tools::transport::Failure;

/// Gives the media type and the bytes.
pub async fn encode(action: &Action, content: &Value) -> Result<(String, Vec<u8>), Failure> {
    let fields = content.as_object().into_iter().flatten();
    match action.body.unwrap_or_default() {
        BodyFormat::Json => Ok(("application/json".into(), content.to_string().into())),
        BodyFormat::MergePatch => Ok(("application/merge-patch+json".into(), content.to_string().into())),
        _ if !content.is_object() => Err(Failure::unsendable("a form's body must be an object")),
        BodyFormat::Form => {
            let mut pairs = Vec::new();
            fields.for_each(|(name, value)| flatten(name, value, &mut pairs));
            let text = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
            Ok(("application/x-www-form-urlencoded".into(), text.into()))
        }
        BodyFormat::Multipart => {
            // Names are quoted as browsers do it. Few servers read the default, `name*=`.
            let mut form = Form::new().percent_encode_noop();
            for (name, field) in fields {
                for value in items(field) {
                    let part = match action.send.get(name) {
                        Some(Place::File) => file(name, value).map_err(Failure::unsendable)?,
                        _ if value.is_object() => {
                            Part::text(value.to_string()).mime_str("application/json").map_err(Failure::unsendable)?
                        }
                        _ => Part::text(plain_text(value).into_owned()),
                    };
                    form = form.part(name.clone(), part);
                }
            }
            let media = format!("multipart/form-data; boundary={}", form.boundary());
            // In memory, so that it can follow a redirect.
            let bytes = form.into_stream().map_ok(Vec::from).try_concat().await;
            Ok((media, bytes.map_err(Failure::unsendable)?))
        }
    }
}

/// `tag=a&tag=b` for a list, and `line[0][sku]=x` for whatever has fields.
pub fn flatten(name: &str, value: &Value, pairs: &mut Vec<(String, String)>) {
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| flatten(&format!("{name}[{key}]"), field, pairs))
        }
        Value::Array(list) if list.iter().any(Value::is_object) => {
            list.iter().enumerate().for_each(|(index, item)| flatten(&format!("{name}[{index}]"), item, pairs));
        }
        Value::Array(list) => list.iter().for_each(|item| flatten(name, item, pairs)),
        _ => pairs.push((name.to_owned(), plain_text(value).into_owned())),
    }
}

/// A file is its text, or `{filename, content_type, text | base64}`. It is never a path on this machine.
pub fn file(name: &str, value: &Value) -> Result<Part, String> {
    let bytes = match (value.as_str().or(value["text"].as_str()), value["base64"].as_str()) {
        (Some(text), None) => text.into(),
        (None, Some(encoded)) => BASE64_STANDARD.decode(encoded).map_err(|_| "has a `base64` that is not base64")?,
        _ => return Err("needs either `text` or `base64`".into()),
    };
    let filename = value["filename"].as_str().unwrap_or(name).replace(char::is_control, " ");
    let media = value["content_type"].as_str().unwrap_or("application/octet-stream");
    Part::bytes(bytes)
        .file_name(filename)
        .mime_str(media)
        .map_err(|_| "has a `content_type` that is no media type".into())
}
