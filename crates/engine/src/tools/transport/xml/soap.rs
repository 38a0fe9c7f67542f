//! SOAP 1.1 and 1.2: arguments become elements, and the answer's elements become JSON.

use indexmap::IndexMap;
use reach_core::json::plain_text;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use serde_json::{Map, Value};

use super::{Element, PROLOG, escaped};
use crate::config::tools::{self as config, Action, SoapVersion, is_xml_name};
use crate::tools::transport::posted::{Blame, Fault, Protocol, content_type};

pub struct Soap(pub config::Soap);

impl Protocol for Soap {
    const NAME: &'static str = "SOAP";
    const FAULTS_WITH_500: bool = true;

    fn encode(&self, action: &Action, args: &Value) -> Result<(HeaderMap, String), String> {
        let intent = action.soap_action.as_deref().map(|uri| format!("\"{uri}\""));
        let header = |text: &str| HeaderValue::try_from(text).map_err(|error| error.to_string());
        let mut headers = content_type("text/xml; charset=utf-8");
        let envelope = match self.0.version {
            SoapVersion::V1_1 => {
                headers.insert("soapaction", header(intent.as_deref().unwrap_or("\"\""))?);
                "http://schemas.xmlsoap.org/soap/envelope/"
            }
            SoapVersion::V1_2 => {
                let intent = intent.map_or_default(|uri| format!("; action={uri}"));
                headers.insert(CONTENT_TYPE, header(&format!("application/soap+xml; charset=utf-8{intent}"))?);
                "http://www.w3.org/2003/05/soap-envelope"
            }
        };
        let (method, namespace) = (action.method.as_deref().unwrap_or_default(), escaped(&self.0.namespace)?);
        let inherited =
            if self.0.qualified == Some(false) { String::new() } else { format!(r#" xmlns="{namespace}""#) };
        let fields = elements(args, action.declared())?;
        let body = format!(r#"<m:{method} xmlns:m="{namespace}"{inherited}>{fields}</m:{method}>"#);
        Ok((
            headers,
            format!(r#"{PROLOG}<soap:Envelope xmlns:soap="{envelope}"><soap:Body>{body}</soap:Body></soap:Envelope>"#),
        ))
    }

    fn decode(&self, content: &Value) -> Option<Result<Value, Fault>> {
        // A one-way operation answers with no envelope.
        if content.is_null() {
            return Some(Ok(Value::Null));
        }
        let envelope = Element::parse(content.as_str()?).filter(|root| root.name == "Envelope")?;
        let body = envelope.find(&["Body"])?;
        let Some(fault) = body.find(&["Fault"]) else {
            return Some(Ok(match &body.children[..] {
                [] => Value::Null,
                [response] => read(response),
                _ => read(body),
            }));
        };
        let part = |old, new: &[&str]| fault.find(&[old]).or_else(|| fault.find(new));
        let code = part("faultcode", &["Code", "Value"])?.text.trim().rsplit(':').next()?;
        let reason = part("faultstring", &["Reason", "Text"]).map_or("", |reason| reason.text.trim());
        let detail = part("detail", &["Detail"]).map(read);
        let is_about_request =
            matches!(code.split('.').next()?, "Client" | "Sender" | "VersionMismatch" | "MustUnderstand");
        let message = format!("{reason} ({code})");
        let blame = if is_about_request { Blame::Request } else { Blame::Server };
        Some(Err(Fault { code: "soap_fault", message, detail, blame }))
    }
}

/// In the order declared, since a service's schema is usually a sequence. A list repeats its element.
fn elements(object: &Value, declared: &Map<String, Value>) -> Result<String, String> {
    let mut fields: Vec<_> = object.as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(name, _)| declared.keys().position(|known| known == *name).unwrap_or(usize::MAX));
    let (mut xml, nothing) = (String::new(), Map::new());
    for (name, field) in fields {
        if !is_xml_name(name) {
            return Err(format!("`{name}` cannot be the name of an XML element. What should it be?"));
        }
        let schema = declared.get(name).map_or(&Value::Null, |schema| schema.get("items").unwrap_or(schema));
        for value in field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice) {
            let inner = match value {
                Value::Null => continue,
                Value::Object(_) => elements(value, schema["properties"].as_object().unwrap_or(&nothing))?,
                _ => escaped(&plain_text(value))?,
            };
            xml.push_str(&format!("<{name}>{inner}</{name}>"));
        }
    }
    Ok(xml)
}

/// Values stay text: without the schema, `007` cannot be told from a number.
fn read(element: &Element) -> Value {
    let mut fields = IndexMap::<&str, Vec<Value>>::new();
    for (name, value) in &element.attributes {
        match (name.as_str(), value.as_str()) {
            ("nil", "true" | "1") => return Value::Null,
            // An XML Schema type, as in `xsi:type="xsd:string"`.
            ("type", kind) if kind.contains(':') => {}
            ("nil" | "encodingStyle" | "arrayType", _) => {}
            _ => fields.entry(name).or_default().push(value.clone().into()),
        }
    }
    element.children.iter().for_each(|child| fields.entry(&child.name).or_default().push(read(child)));
    if fields.is_empty() {
        return element.text.clone().into();
    }
    if !element.text.trim().is_empty() {
        fields.entry("value").or_default().push(element.text.clone().into());
    }
    fields
        .into_iter()
        .map(|(name, mut values)| (name, if values.len() == 1 { values.remove(0) } else { values.into() }))
        .collect()
}
