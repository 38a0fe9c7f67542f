//! Cuts a result to a length, so that it stays valid JSON of the same shape.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::fields::is_by_id;

/// A field that would get less room than this is left out, rather than cut to a stump.
const LEAST_ROOM: usize = 16;
const MOST_OMISSIONS: usize = 10;

/// One list, text or object that was cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Omission {
    /// A JSON Pointer, which is empty for the result itself.
    pub path: String,
    pub unit: OmissionUnit,
    pub kept: usize,
    pub total: usize,
    /// Totals and tallies over all the rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OmissionUnit {
    Rows,
    Fields,
    Characters,
}

fn fits(value: &Value, room: usize) -> bool {
    length_within(value, room).is_some()
}

/// Gives nothing if `value` already fits.
pub fn fit(value: &Value, room: usize) -> Option<(Value, Vec<Omission>)> {
    (!fits(value, room)).then(|| {
        let mut omitted = Vec::new();
        let fitted = cut(value, room, "", &mut omitted).unwrap_or_default();
        omitted.sort_by_key(|omission| omission.path.len());
        omitted.truncate(MOST_OMISSIONS);
        (fitted, omitted)
    })
}

/// Gives nothing for a number that is too long, since part of one is another number.
fn cut(value: &Value, room: usize, path: &str, omitted: &mut Vec<Omission>) -> Option<Value> {
    if fits(value, room) {
        return Some(value.clone());
    }
    let inside = room.checked_sub(2)?;
    let (fitted, unit, kept, total) = match value {
        Value::String(text) => {
            let mut left = inside.checked_sub(1)?;
            let fits = |letter: &char| left.checked_sub(escaped_length(*letter)).map(|rest| left = rest).is_some();
            let start: String = text.chars().take_while(fits).collect();
            (format!("{start}…").into(), OmissionUnit::Characters, start.chars().count(), text.chars().count())
        }
        Value::Array(rows) => {
            let first = cut_rows(rows, inside, path, omitted);
            let kept = first.len();
            (first.into(), OmissionUnit::Rows, kept, rows.len())
        }
        Value::Object(records) if is_table(records) => {
            let first = cut_records(records, inside, path, omitted);
            let kept = first.len();
            (first.into(), OmissionUnit::Rows, kept, records.len())
        }
        Value::Object(fields) => {
            let some = cut_fields(fields, inside, path, omitted);
            let kept = some.len();
            (some.into(), OmissionUnit::Fields, kept, fields.len())
        }
        _ => return None,
    };
    if kept < total {
        omitted.push(Omission { path: path.to_owned(), unit, kept, total, summary: None });
    }
    Some(fitted)
}

/// As many whole rows as fit, or else part of the first.
fn cut_rows(rows: &[Value], room: usize, path: &str, omitted: &mut Vec<Omission>) -> Vec<Value> {
    let mut left = room + 1;
    let fits = |row: &&Value| length_within(row, left.saturating_sub(1)).map(|length| left -= length + 1).is_some();
    let whole: Vec<_> = rows.iter().take_while(fits).cloned().collect();
    match rows.first() {
        Some(first) if whole.is_empty() => cut(first, room, &format!("{path}/0"), omitted).into_iter().collect(),
        _ => whole,
    }
}

/// Whether an object is a list in all but form: records under their ids, or records that all have the same fields.
fn is_table(fields: &Map<String, Value>) -> bool {
    let records: Option<Vec<_>> = fields.values().map(Value::as_object).collect();
    let are_alike =
        |records: Vec<&Map<String, Value>>| records.array_windows().all(|[one, next]| one.keys().eq(next.keys()));
    fields.len() > 2 && (is_by_id(fields) || records.is_some_and(are_alike))
}

/// As `cut_rows`. If they shared the room, each would lose fields, and pass for a record that has none.
fn cut_records(
    records: &Map<String, Value>,
    room: usize,
    path: &str,
    omitted: &mut Vec<Omission>,
) -> Map<String, Value> {
    let mut left = room + 1;
    let fits = |(id, record): &(&String, &Value)| {
        let label = text_length(id) + 2;
        length_within(record, left.saturating_sub(label)).map(|length| left -= label + length).is_some()
    };
    let count = records.iter().take_while(fits).count();
    let first = records.iter().take(count.max(1)).map(|(id, record)| (id.clone(), record.clone())).collect();
    if count == 0 { cut_fields(&first, room, path, omitted) } else { first }
}

/// Short fields stay whole, and long ones share the room that remains.
fn cut_fields(fields: &Map<String, Value>, room: usize, path: &str, omitted: &mut Vec<Omission>) -> Map<String, Value> {
    let mut spare = room + 1;
    let mut admitted = Vec::new();
    for (name, field) in fields {
        let length = length_within(field, room).unwrap_or(usize::MAX);
        let least = if field.is_number() { length } else { length.min(LEAST_ROOM) };
        if let Some(rest) = spare.checked_sub(least.saturating_add(text_length(name) + 2)) {
            spare = rest;
            admitted.push((name, field, length, least));
        }
    }
    let mut shortest_first: Vec<_> = admitted.iter_mut().collect();
    shortest_first.sort_by_key(|(_, _, length, least)| *length - *least);
    let count = shortest_first.len();
    for (served, (_, _, length, share)) in shortest_first.into_iter().enumerate() {
        let extra = (*length - *share).min(spare / (count - served));
        *share += extra;
        spare -= extra;
    }
    let fitted = admitted.into_iter().filter_map(|(name, field, _, share)| {
        let path = format!("{path}/{}", name.replace('~', "~0").replace('/', "~1"));
        Some((name.clone(), cut(field, share, &path, omitted)?))
    });
    fitted.collect()
}

/// The length of `value` as compact JSON, unless that is over `room`. It stops counting there.
fn length_within(value: &Value, room: usize) -> Option<usize> {
    let add = |used: usize, inner| Some(used + length_within(inner, room.checked_sub(used)?)? + 1);
    let length = match value {
        Value::Null | Value::Bool(true) => 4,
        Value::Bool(false) => 5,
        Value::Number(number) => number.as_str().len(),
        Value::String(text) if text.len() / 4 > room => return None,
        Value::String(text) => text_length(text),
        Value::Array(rows) => rows.iter().try_fold(1, add)?.max(2),
        Value::Object(fields) => {
            fields.iter().try_fold(1, |used, (name, field)| add(used + text_length(name) + 1, field))?.max(2)
        }
    };
    (length <= room).then_some(length)
}

fn text_length(text: &str) -> usize {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..0x80) && byte != b'"' && byte != b'\\');
    2 + if is_plain { text.len() } else { text.chars().map(escaped_length).sum() }
}

fn escaped_length(letter: char) -> usize {
    match letter {
        '"' | '\\' | '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => 2,
        ..' ' => 6,
        _ => 1,
    }
}
