//! JSON as text, and as typed fields.

mod mangled;
mod rendered;

use std::borrow::Cow;

pub use mangled::unmangle;
pub(crate) use rendered::parsed;
pub use rendered::{Rendered, render};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// A string as it is, and any other value as JSON.
pub fn plain_text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// Every string and number within a value.
pub fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

/// An error names the field at fault.
pub(crate) fn read<T: DeserializeOwned>(fields: Map<String, Value>) -> Result<T, String> {
    serde_path_to_error::deserialize(Value::Object(fields)).map_err(|error| error.to_string())
}
