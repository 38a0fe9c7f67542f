//! The transports that call a named method: `jsonrpc`, `xmlrpc`, `python_rpc` and `soap`.

use std::sync::LazyLock;

use reach_core::json::plain_text;
use reach_core::tools::ActionKind;
use regex::Regex;
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::auth::header;
use super::{Action, Flaw, Outline, Rest, flaw};

/// Another spelling of `jsonrpc` or `xmlrpc`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PythonRpc {
    pub proto: Proto,
    #[serde(flatten)]
    pub service: Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Proto {
    Jsonrpc,
    Xmlrpc,
}

/// Document/literal, wrapped.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Soap {
    #[serde(default)]
    #[schemars(with = "Value", extend("enum" = [1.1, 1.2, "1.1", "1.2"]))]
    pub version: SoapVersion,
    /// The WSDL's `targetNamespace`.
    pub namespace: String,
    /// Whether the arguments are in that namespace too: the schema's `elementFormDefault`.
    pub qualified: Option<bool>,
    #[serde(flatten)]
    pub service: Rest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SoapVersion {
    #[default]
    V1_1,
    V1_2,
}

impl<'de> Deserialize<'de> for SoapVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match &*plain_text(&Value::deserialize(deserializer)?) {
            "1.1" => Ok(Self::V1_1),
            "1.2" => Ok(Self::V1_2),
            _ => Err(D::Error::custom("SOAP's `version` is 1.1 or 1.2")),
        }
    }
}

pub fn is_xml_name(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| reach_core::pattern(r"^[\p{L}_][\p{L}0-9_.-]*$"));
    NAME.is_match(name)
}

/// These protocols do not say whether a method changes anything, and its name may mislead, as `getNextInvoiceNumber` does.
pub(super) fn outline(action: &Action) -> Result<Outline<'_>, Flaw> {
    action.method.as_ref().ok_or_else(|| flaw("method", "the action needs the name of its method"))?;
    Ok(Outline { kind: ActionKind::Write, placeholders: Vec::new() })
}

pub(super) fn soap_outline(action: &Action) -> Result<Outline<'_>, Flaw> {
    if !action.method.as_deref().is_none_or(is_xml_name) {
        return Err(flaw("method", "it must be the name of an XML element, with no prefix"));
    }
    if action.soap_action.as_ref().is_some_and(|uri| uri.contains('"')) {
        return Err(flaw("soap_action", "write it without quotation marks"));
    }
    header("soap_action", "SOAPAction", action.soap_action.as_deref().unwrap_or_default())?;
    outline(action)
}
