//! OTLP's JSON encoding.

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use reach_core::json::plain_text;
use serde_json::{Map, Value};

use super::malformed;
use crate::Result;

pub(super) fn decode(mut request: Value) -> Result<ExportTraceServiceRequest> {
    if !request.is_object() {
        return Err(malformed("expected an object with `resourceSpans`"));
    }
    respell(&mut request);
    serde_path_to_error::deserialize(request).map_err(malformed)
}

/// Protobuf's JSON mapping allows several spellings of a value, and the generated types read only one.
fn respell(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(respell),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            respell_double(fields);
            for (name, field) in fields {
                if let ("arrayValue" | "kvlistValue", Some(list)) = (name.as_str(), field.as_object_mut()) {
                    list.entry("values").or_insert(Value::Array(Vec::new()));
                }
                respell(field);
            }
        }
        _ => {}
    }
}

/// JSON has no number for NaN or infinity, so those stay text.
fn respell_double(fields: &mut Map<String, Value>) {
    let Some(double) = fields.shift_remove("doubleValue") else { return };
    let text = plain_text(&double);
    match text.parse::<f64>().ok().filter(|number| number.is_finite()) {
        Some(number) => fields.insert("doubleValue".to_owned(), number.into()),
        None => fields.insert("stringValue".to_owned(), text.into()),
    };
}
