//! JSON that is spelt out once, however many places it goes to.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// Like serde_json's `to_raw_value`, which would parse again all that it has just written.
#[expect(unsafe_code, reason = "checking the text takes 3% of a tool call")]
pub fn render(value: &(impl Serialize + ?Sized)) -> serde_json::Result<Box<RawValue>> {
    // SAFETY: serde_json writes one well-formed value, with no white space around it.
    serde_json::to_string(value).map(|json| unsafe { RawValue::from_string_unchecked(json) })
}

/// A value as compact JSON text. Cloning it is free, and serializing it is one copy.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Rendered(Arc<RawValue>);

impl Rendered {
    pub fn of(value: &Value) -> Self {
        Self(render(value).expect("a value is plain data").into())
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn value(&self) -> Value {
        parsed(&self.0)
    }
}

/// Through a value, since raw text cannot be read from within a flattened or a tagged type.
impl<'de> Deserialize<'de> for Rendered {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self::of(&value))
    }
}

/// JSON nested too deep to parse is given as its text.
pub(crate) fn parsed(json: &RawValue) -> Value {
    serde_json::from_str(json.get()).unwrap_or_else(|_| json.get().into())
}
