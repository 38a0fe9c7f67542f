//! XML-RPC, with the common extensions `nil` and `i8`.

use chrono::NaiveDateTime;
use reach_core::json::plain_text;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::{Element, PROLOG, escaped};
use crate::config::tools::Action;
use crate::tools::transport::posted::{Blame, Fault, Protocol, content_type, in_order};

pub struct Xmlrpc;

impl Protocol for Xmlrpc {
    const NAME: &'static str = "XML-RPC";

    fn encode(&self, action: &Action, args: &Value) -> Result<(HeaderMap, String), String> {
        let declared = action.declared();
        let param = |(value, schema)| Ok(format!("<param>{}</param>", write(value, schema)?));
        let params =
            in_order(action, args).into_iter().zip(declared.values()).map(param).collect::<Result<String, String>>()?;
        let method = escaped(action.method.as_deref().unwrap_or_default())?;
        let call =
            format!("{PROLOG}<methodCall><methodName>{method}</methodName><params>{params}</params></methodCall>");
        Ok((content_type("text/xml; charset=utf-8"), call))
    }

    fn decode(&self, content: &Value) -> Option<Result<Value, Fault>> {
        let response = Element::parse(content.as_str()?).filter(|root| root.name == "methodResponse")?;
        let Some(fault) = response.find(&["fault", "value"]) else {
            return response.find(&["params", "param", "value"]).map_or(Some(Value::Null), read).map(Ok);
        };
        let fault = read(fault)?;
        let message = format!("{} ({})", plain_text(&fault["faultString"]), plain_text(&fault["faultCode"]));
        // Codes have no fixed meaning, beyond a convention for requests that cannot be parsed or dispatched.
        let is_about_request = matches!(fault["faultCode"].as_i64(), Some(-32702..=-32700 | -32602..=-32600));
        let blame = if is_about_request { Blame::Request } else { Blame::Server };
        Some(Err(Fault { code: "rpc_error", message, detail: None, blame }))
    }
}

/// The schema decides whether a whole number is an `int` or a `double`.
fn write(value: &Value, schema: &Value) -> Result<String, String> {
    let inner = match (value, value.as_i64().filter(|_| schema["type"] != "number")) {
        (_, Some(whole)) if i32::try_from(whole).is_ok() => format!("<int>{whole}</int>"),
        (_, Some(whole)) => format!("<i8>{whole}</i8>"),
        (Value::Number(number), _) => format!("<double>{number}</double>"),
        (Value::Null, _) => "<nil/>".to_owned(),
        (Value::Bool(flag), _) => format!("<boolean>{}</boolean>", u8::from(*flag)),
        (Value::String(text), _) => format!("<string>{}</string>", escaped(text)?),
        (Value::Array(items), _) => {
            let items = items.iter().map(|item| write(item, &schema["items"])).collect::<Result<String, _>>()?;
            format!("<array><data>{items}</data></array>")
        }
        (Value::Object(fields), _) => {
            let member = |(name, field): (&String, &Value)| {
                Ok(format!(
                    "<member><name>{}</name>{}</member>",
                    escaped(name)?,
                    write(field, &schema["properties"][name])?
                ))
            };
            format!("<struct>{}</struct>", fields.iter().map(member).collect::<Result<String, String>>()?)
        }
    };
    Ok(format!("<value>{inner}</value>"))
}

fn read(value: &Element) -> Option<Value> {
    let Some(typed) = value.children.first() else { return Some(value.text.clone().into()) };
    let text = typed.text.trim();
    Some(match typed.name.as_str() {
        "nil" => Value::Null,
        "boolean" => (text == "1").into(),
        "int" | "i4" | "i8" => text.parse::<i64>().ok()?.into(),
        "double" => text.parse::<f64>().ok()?.into(),
        "base64" => text.split_whitespace().collect::<String>().into(),
        "dateTime.iso8601" => {
            NaiveDateTime::parse_from_str(text, "%Y%m%dT%H:%M:%S").map_or(text.into(), |time| json!(time))
        }
        "array" => typed.find(&["data"])?.children.iter().map(read).collect::<Option<_>>()?,
        "struct" => {
            let member =
                |member: &Element| Some((member.find(&["name"])?.text.clone(), read(member.find(&["value"])?)?));
            Value::Object(typed.children.iter().map(member).collect::<Option<_>>()?)
        }
        _ => typed.text.clone().into(),
    })
}
