//! Turns a service's answer into the little that a model needs.

mod cap;
mod fields;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod times;

pub use cap::Omission;
use cap::OmissionUnit;
use chrono_tz::Tz;
use fields::Kept;
pub use fields::Returns;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use text::as_data;
use utoipa::ToSchema;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ResultPolicy {
    /// From the service's name for a field to ours, at any depth. Everything else uses our names.
    pub rename: IndexMap<String, String>,
    #[schemars(with = "Vec<String>")]
    pub keep_fields: Kept,
    /// Fields to write as RFC 3339 in the workspace's time zone.
    pub times: Vec<String>,
    /// In characters of compact JSON.
    pub max_length: usize,
    /// Fields to total or tally over all the rows of a list that is cut.
    pub summarize: Vec<String>,
    /// Adds a compact text form to the reply.
    pub text: bool,
}

/// What was left out of a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Truncation {
    pub omitted: Vec<Omission>,
    /// Fetches the uncut result from `GET /v1/results/{handle}`.
    pub handle: String,
}

/// A result as the model gets it.
#[derive(Debug)]
pub struct Shaped {
    pub result: Value,
    /// The result before it was cut, and what the cut left out.
    pub cut: Option<(Value, Vec<Omission>)>,
    /// The answer had fields, and none of those that are kept.
    pub is_emptied: bool,
}

impl Default for ResultPolicy {
    fn default() -> Self {
        let (rename, keep_fields) = Default::default();
        Self { rename, keep_fields, times: Vec::new(), max_length: 2000, summarize: Vec::new(), text: false }
    }
}

impl ResultPolicy {
    /// Any result can be cut to this many characters and stay valid.
    pub const SHORTEST: usize = 20;

    pub fn rename(&self, result: &mut Value) {
        if !self.rename.is_empty() {
            fields::rename(&self.rename, result);
        }
    }

    /// Whether only some fields may be shown.
    pub fn trims(&self, returns: Option<&Returns>) -> bool {
        !self.keep_fields.is_everything() || returns.is_some_and(|returns| !returns.schema.is_everything())
    }

    /// Whether it may change even a result that fits the cap.
    pub fn rewrites(&self, returns: Option<&Returns>) -> bool {
        let Self { rename, times, keep_fields: _, max_length: _, summarize: _, text: _ } = self;
        !rename.is_empty() || !times.is_empty() || self.trims(returns)
    }

    /// Trims a result that already has our names, and fits it to the cap.
    pub fn shape(&self, mut result: Value, returns: Option<&Returns>, zone: Tz) -> Shaped {
        let had_fields = !is_hollow(&result);
        for kept in returns.map(|returns| &returns.schema).into_iter().chain([&self.keep_fields]) {
            kept.trim(&mut result);
        }
        let is_emptied = had_fields && is_hollow(&result);
        if !self.times.is_empty() {
            times::unify(&self.times, zone, &mut result);
        }
        let Some((fitted, mut omitted)) = cap::fit(&result, self.max_length) else {
            return Shaped { result, cut: None, is_emptied };
        };
        for omission in &mut omitted {
            let rows = result.pointer(&omission.path).filter(|_| omission.unit == OmissionUnit::Rows);
            omission.summary = rows.and_then(|rows| summary::of(rows, &self.summarize));
        }
        Shaped { result: fitted, cut: Some((result, omitted)), is_emptied }
    }

    /// What may be shown of the answer to a call that failed, if anything.
    pub fn complaint(&self, mut said: Value, returns: Option<&Returns>, args: &Value) -> Option<Value> {
        if self.trims(returns) {
            fields::keep_complaints(&mut said, args);
        }
        (!is_hollow(&said)).then_some(said)
    }

    /// The compact text form, if the policy asks for one.
    pub fn text(&self, action: &str, result: &Value) -> Option<String> {
        self.text.then(|| as_data(action, &text::compact(result)))
    }
}

/// An object with no fields, or a list of only those.
fn is_hollow(result: &Value) -> bool {
    let is_empty = |value: &Value| value.as_object().is_some_and(serde_json::Map::is_empty);
    result.as_array().map_or_else(|| is_empty(result), |rows| rows.iter().all(is_empty))
}
