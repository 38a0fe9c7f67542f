//! The ids that a session's calls produced, which a later call names instead of retyping.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::spelling::letters;
use crate::{did_you_mean, is_same_name};

const PREFIX: &str = "$session.";
const ENDINGS: [&str; 9] = ["_id", "Id", "ID", "_no", "No", "_number", "Number", "单号", "编号"];
/// After these, an action's name says whose `id` it gives. That of `refund_order` may be the refund's.
const VERBS: [&str; 8] = ["get", "find", "lookup", "create", "add", "open", "start", "place"];
const LONGEST_VALUE: usize = 128;
const MOST_PER_RESULT: usize = 20;

/// From a reference, such as `$session.return_id`, to its latest value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
#[serde(transparent)]
#[schema(as = SessionEntities)]
pub struct Entities(pub BTreeMap<String, Value>);

/// A call of the session's that succeeded.
pub struct PastCall {
    pub action: String,
    pub args: Value,
    pub result: Value,
}

impl PastCall {
    /// What it was given or gave back under an argument's name. `order_id` is also `orderId`, the `id` of an `order`,
    /// and the `id` that `create_order` gave.
    pub fn values_for(&self, argument: &str) -> Vec<&Value> {
        let action = String::from_utf8_lossy_owned(letters(bare(&self.action)).collect());
        let subject = VERBS.iter().find_map(|verb| action.strip_prefix(verb)).unwrap_or_default();
        let is_wanted = |path: &str| {
            let mut names = path.rsplit('.');
            let (name, owner) = (names.next().unwrap_or_default(), names.next().unwrap_or(subject));
            is_same_name(name, argument) || is_same_name(&format!("{owner}{name}"), argument)
        };
        let mut found = Vec::new();
        gather("", &self.result, &mut found);
        let produced = found.into_iter().filter(|(path, _)| is_wanted(path)).map(|(_, value)| value);
        self.args.get(argument).into_iter().chain(produced).collect()
    }
}

fn bare(action: &str) -> &str {
    action.rsplit('.').next().unwrap_or(action)
}

impl Entities {
    /// Takes in a later result. A bare `id` goes under its action's name, since every service has one.
    pub fn absorb(&mut self, action: &str, result: &Value) {
        let mut found = Vec::new();
        gather("", result, &mut found);
        let action = bare(action);
        for (path, value) in found.into_iter().take(MOST_PER_RESULT) {
            let name = if path == "id" || path.ends_with(".id") { format!("{action}.{path}") } else { path };
            self.0.insert(format!("{PREFIX}{name}"), value.clone());
        }
    }

    /// Cheap, and true of all arguments that hold a reference.
    pub fn may_be_in(args: &Value) -> bool {
        match args {
            Value::String(text) => text.contains(PREFIX),
            Value::Array(items) => items.iter().any(Self::may_be_in),
            Value::Object(fields) => fields.values().any(Self::may_be_in),
            _ => false,
        }
    }

    /// Replaces each value that is a reference and nothing else. Fails with the question to ask.
    pub fn resolve(&self, args: &mut Value) -> Result<(), String> {
        match args {
            Value::String(name) if name.starts_with(PREFIX) && !name.contains(char::is_whitespace) => {
                let value = self.0.get(name.as_str()).ok_or_else(|| {
                    let name: String = name.chars().take(LONGEST_VALUE).collect();
                    let hint = did_you_mean(&name, self.0.keys().map(String::as_str));
                    format!("No call in this session has produced `{name}`{hint}")
                })?;
                *args = value.clone();
                Ok(())
            }
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.resolve(item)),
            Value::Object(fields) => fields.values_mut().try_for_each(|field| self.resolve(field)),
            _ => Ok(()),
        }
    }
}

/// Lists are left alone: no row of one is "the" order.
fn gather<'a>(path: &str, value: &'a Value, found: &mut Vec<(String, &'a Value)>) {
    for (name, field) in value.as_object().into_iter().flatten() {
        let is_id = name == "id" || ENDINGS.iter().any(|ending| name.ends_with(ending));
        let is_short = field.is_number() || field.as_str().is_some_and(|id| (1..=LONGEST_VALUE).contains(&id.len()));
        if is_id && is_short {
            found.push((format!("{path}{name}"), field));
        } else if field.is_object() {
            gather(&format!("{path}{name}."), field, found);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_whole_value_refers_to_the_latest_entity_of_its_name() {
        let mut entities = Entities::default();
        entities.absorb("shop.start_return", &json!({ "return_id": "R1" }));
        let later = json!({ "id": 7, "return_id": "R2", "parcel": { "trackingNo": "T" }, "items": [{ "item_id": 1 }] });
        entities.absorb("shop.start_return", &later);
        let mut args = json!({
            "a": ["$session.return_id", "$session.start_return.id", "$session.parcel.trackingNo"],
            "b": "$session.return_id is mine",
        });
        entities.resolve(&mut args).unwrap();
        assert_eq!(args, json!({ "a": ["R2", 7, "T"], "b": "$session.return_id is mine" }));
        assert!(entities.resolve(&mut json!("$session.item_id")).unwrap_err().contains("$session.item_id"));
    }
}
