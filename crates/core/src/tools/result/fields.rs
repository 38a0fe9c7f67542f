//! Which fields of a result are kept, and under which names.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::is_same_name;
use crate::tools::Verdict;

/// What an envelope says of the call, and of further pages. Without them, a refusal would pass for an empty result,
/// and one page for the whole list.
const MARKERS: &str = "code errcode msg message errmsg error success ok has_more has_next has_next_page next \
                       next_page next_cursor next_page_token";
/// Markers only beside a list. Elsewhere, a `total` is more likely an amount.
const COUNTS: &str = "total total_count total_pages total_elements count";
/// The objects in which an envelope gathers its markers.
const MARKER_GROUPS: &str = "error meta links paging pagination page_info";

/// The fields in which a service explains a failure, besides the markers and those that speak of an error.
const COMPLAINTS: &str = "status title detail details reason field param loc sub_code sub_msg return_code return_msg \
                          err_code_des decline_code";

/// A tree of field names. One with no branches keeps everything under it, and lists are looked through.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Kept(IndexMap<String, Kept>);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Returns {
    /// A JSON Schema, or a sketch such as `{"sku": "string"}`. Either may be written as a string.
    #[serde(deserialize_with = "schema")]
    #[schemars(with = "Value")]
    pub schema: Kept,
}

impl From<Vec<String>> for Kept {
    fn from(paths: Vec<String>) -> Self {
        let mut root = Self::default();
        let is_within_another = |path: &&String| paths.iter().any(|outer| path.starts_with(&format!("{outer}.")));
        for path in paths.iter().filter(|path| !is_within_another(path)) {
            path.split('.').fold(&mut root, |node, name| node.0.entry(name.trim_end_matches("[]").into()).or_default());
        }
        root
    }
}

/// Whether an object holds records under their ids, as in `{"sku-7": {…}}`.
pub(super) fn is_by_id(fields: &Map<String, Value>) -> bool {
    fields.iter().all(|(name, field)| field.is_object() && name.contains(|sign: char| sign.is_ascii_digit()))
}

impl Kept {
    pub(super) fn trim(&self, result: &mut Value) {
        if !self.is_everything() {
            self.unwrap(result);
        }
    }

    pub(super) fn is_everything(&self) -> bool {
        self.0.is_empty()
    }

    /// Looks through an envelope such as `{"data": […]}`, and says whether anything was found.
    fn unwrap(&self, value: &mut Value) -> bool {
        match value {
            Value::Object(fields) if self.is_envelope(fields) => {
                let (mut is_found, mut has_list) = (false, false);
                fields.retain(|name, field| {
                    if let Some(inner) = self.0.get(name) {
                        inner.keep(std::slice::from_mut(field));
                    } else if keep_markers(name, field) {
                        return true;
                    } else if !self.unwrap(field) {
                        return false;
                    }
                    is_found = true;
                    has_list |= holds_list(field);
                    true
                });
                if !has_list {
                    fields.retain(|name, field| self.0.contains_key(name) || drop_counts(name, field));
                }
                is_found
            }
            Value::Array(rows) => {
                self.keep(rows);
                let is_found = |row: &Value| row.as_object().is_some_and(|fields| !fields.is_empty());
                rows.is_empty() || rows.iter().any(is_found) && rows.iter().all(Value::is_object)
            }
            Value::Object(_) => {
                self.keep(std::slice::from_mut(value));
                value.as_object().is_some_and(|fields| !fields.is_empty())
            }
            _ => false,
        }
    }

    /// An envelope may have a kept name too, such as `status`. What it wraps then has more of them, or is its `data`.
    fn is_envelope(&self, fields: &Map<String, Value>) -> bool {
        if fields.keys().any(|name| is_same_name(name, "id")) {
            return false;
        }
        let (kept, others): (Vec<_>, Vec<_>) = fields.iter().partition(|(name, _)| self.0.contains_key(*name));
        let speaks_of_the_call =
            kept.iter().all(|(name, _)| [MARKERS, COUNTS, "status"].iter().any(|of| is_among(of, name)));
        if speaks_of_the_call && !fields.values().any(holds_more) && Verdict::by_custom(fields) != Verdict::Accepted {
            return true;
        }
        // Such as an order with its `orderId`, its `amount` and a private part that has an amount too.
        let is_record =
            !speaks_of_the_call && others.iter().any(|(name, _)| name.ends_with("Id") || name.ends_with("_id"));
        kept.is_empty()
            || others.iter().any(|(name, field)| {
                let is_payload = ["data", "result"].contains(&name.as_str());
                let inner = self.most_names_in(field);
                inner > kept.len() && (!is_record || field.is_array())
                    || is_payload && (inner > 0 || field.as_array().is_some_and(Vec::is_empty))
            })
    }

    fn names_in(&self, fields: &Map<String, Value>) -> usize {
        self.0.keys().filter(|name| fields.contains_key(*name)).count()
    }

    fn most_names_in(&self, value: &Value) -> usize {
        match value {
            Value::Array(rows) => rows.first().map_or(0, |row| self.most_names_in(row)),
            Value::Object(fields) => {
                fields.values().map(|field| self.most_names_in(field)).fold(self.names_in(fields), usize::max)
            }
            _ => 0,
        }
    }

    fn keep(&self, values: &mut [Value]) {
        for value in values.iter_mut().filter(|_| !self.0.is_empty()) {
            match value {
                Value::Array(rows) => self.keep(rows),
                Value::Object(records) if is_by_id(records) && !records.keys().any(|id| self.0.contains_key(id)) => {
                    records.values_mut().for_each(|record| self.keep(std::slice::from_mut(record)));
                }
                Value::Object(fields) => fields.retain(|name, field| {
                    self.0.get(name).inspect(|inner| inner.keep(std::slice::from_mut(field))).is_some()
                }),
                _ => {}
            }
        }
    }

    fn described_by(schema: &Value) -> Self {
        let branches = |fields: &Map<String, Value>, inner: fn(&Value) -> Self| {
            Self(fields.iter().map(|(name, field)| (name.clone(), inner(field))).collect())
        };
        match (schema, schema["type"].as_str(), schema["properties"].as_object()) {
            (_, Some("object") | None, Some(properties)) => branches(properties, Self::declared_by),
            (_, Some("array" | "object"), _) => Self::declared_by(schema),
            (Value::Object(fields), ..) => branches(fields, Self::described_by),
            (Value::Array(rows), ..) => rows.first().map(Self::described_by).unwrap_or_default(),
            _ => Self::default(),
        }
    }

    /// Within a JSON Schema, `{"type": "string"}` is a string and not an object with a field called `type`.
    fn declared_by(schema: &Value) -> Self {
        match (schema["properties"].as_object(), schema.get("items")) {
            (Some(fields), _) => {
                Self(fields.iter().map(|(name, field)| (name.clone(), Self::declared_by(field))).collect())
            }
            (None, Some(items)) => Self::declared_by(items),
            (None, None) => Self::default(),
        }
    }
}

/// Says whether this field of an envelope is a marker, or a group of them, which it then trims.
fn keep_markers(name: &str, field: &mut Value) -> bool {
    match field {
        Value::Object(group) if is_among(MARKER_GROUPS, name) => {
            group.retain(|name, field| keep_markers(name, field));
            !group.is_empty()
        }
        Value::Object(_) | Value::Array(_) => false,
        _ => is_among(MARKERS, name) || is_among(COUNTS, name),
    }
}

/// Says whether anything is left of this field.
fn drop_counts(name: &str, field: &mut Value) -> bool {
    match field {
        Value::Object(group) if is_among(MARKER_GROUPS, name) => {
            group.retain(|name, field| drop_counts(name, field));
            !group.is_empty()
        }
        Value::Object(_) => true,
        _ => !is_among(COUNTS, name),
    }
}

/// Leaves the fields that explain a failure, and those that are named for the arguments at fault.
pub(super) fn keep_complaints(said: &mut Value, args: &Value) {
    let is_error = |name: &str| name.to_lowercase().contains("error");
    let is_remarks = |field: &Value| field.as_array().is_some_and(|items| items.iter().all(Value::is_string));
    let mut left = vec![(said, false)];
    while let Some((value, is_in_error)) = left.pop() {
        match value {
            Value::Array(items) => left.extend(items.iter_mut().map(|item| (item, is_in_error))),
            Value::Object(fields) => {
                fields.retain(|name, field| {
                    let explains = is_error(name) || is_among(MARKERS, name) || is_among(COMPLAINTS, name);
                    let is_wrapper = name == "data" && field.is_object();
                    explains || is_wrapper || args.get(name).is_some() || is_in_error && is_remarks(field)
                });
                left.extend(fields.iter_mut().map(|(name, field)| (field, is_error(name))));
            }
            _ => {}
        }
    }
}

fn holds_more(field: &Value) -> bool {
    field.is_object() || field.is_array()
}

fn holds_list(field: &Value) -> bool {
    field.is_array() || field.as_object().is_some_and(|inner| is_by_id(inner) || inner.values().any(Value::is_array))
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| is_same_name(known, name))
}

fn schema<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Kept, D::Error> {
    let schema = match Value::deserialize(deserializer)? {
        Value::String(text) => {
            serde_json::from_str(&text).map_err(|error| D::Error::custom(format!("the text is not JSON: {error}")))?
        }
        schema => schema,
    };
    Ok(Kept::described_by(&schema))
}

pub(super) fn rename(names: &IndexMap<String, String>, value: &mut Value) {
    match value {
        Value::Array(rows) => rows.iter_mut().for_each(|row| rename(names, row)),
        Value::Object(fields) => {
            for (name, mut field) in std::mem::take(fields) {
                rename(names, &mut field);
                // A field that we renamed wins over one that the service happens to call the same.
                match names.get(&name) {
                    Some(ours) => drop(fields.insert(ours.clone(), field)),
                    None => drop(fields.entry(name).or_insert(field)),
                }
            }
        }
        _ => {}
    }
}
