//! One action of a connector.

use std::sync::OnceLock;

use indexmap::IndexMap;
use reach_core::json::plain_text;
use reach_core::tools::{ActionKind, Approval, Params, ResultPolicy, Returns, Signature};
use reach_core::{Period, did_you_mean};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{BodyFormat, Flaw, Handler, Paging, Place, Transport, filled, flaw, placeholders, plain_name};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Action {
    pub name: String,
    pub description: String,
    pub kind: Option<ActionKind>,

    /// The transport gives this and `path` their meaning.
    pub method: Option<String>,
    pub path: Option<String>,
    pub body: Option<BodyFormat>,
    /// Arguments that go somewhere other than their usual place.
    pub send: IndexMap<String, Place>,
    pub paging: Option<Paging>,
    pub query: Option<String>,
    /// Arguments go as a list, in the order declared.
    pub positional: bool,
    pub soap_action: Option<String>,
    pub sql: Option<String>,
    /// Its data belongs to no one, so a scoped role may use it although it takes no scope.
    pub unscoped: bool,
    pub sheet: Option<String>,
    /// From our name for a spreadsheet's column to its header.
    pub columns: IndexMap<String, String>,
    pub routing_key: Option<String>,
    /// Present if a script carries it out.
    #[serde(skip)]
    pub handler: Option<Handler>,

    #[serde(alias = "parameters")]
    pub params: Option<Params>,
    pub input_schema: Option<Value>,
    #[serde(skip)]
    pub(super) declared: OnceLock<Map<String, Value>>,
    pub returns: Option<Returns>,
    pub result_policy: ResultPolicy,
    /// Tags that the application must list in `context.permissions`.
    pub required_permissions: Vec<String>,
    pub approval: Approval,
    /// The resource that a write holds while it is sent, such as `order:${order_id}`.
    pub lock: Option<String>,
    /// Running it twice does no harm, so a write without a key is not taken for a repeat.
    pub idempotent: bool,
    pub cache: Option<Period>,
    /// For one attempt.
    pub timeout: Option<Period>,
    pub retries: Option<u8>,
    /// For queueing and every attempt together.
    pub deadline: Option<Period>,
}

impl Action {
    /// Checks the action as a whole, and works out its kind and its arguments.
    pub fn compile(&self, transport: &Transport) -> Result<(ActionKind, Signature), Flaw> {
        plain_name(&self.name)?;
        if let Some(field) = self.transport_fields().find(|field| !transport.fields().contains(field)) {
            return Err(flaw(field, "it means nothing to this connector's transport"));
        }
        let outline = transport.outline(self)?;
        let kind = self.kind.unwrap_or(outline.kind);
        let locked = placeholders(self.lock.as_deref().unwrap_or_default());
        let signature = self.signature(&[&outline.placeholders[..], &locked].concat())?;
        if let Some(name) = self.approval.arguments().find(|name| !signature.declares(name)) {
            let declared = signature.schema()["properties"].as_object().into_iter().flatten();
            let hint = did_you_mean(name, declared.map(|(name, _)| name.as_str()));
            return Err(flaw("approval", format!("the action has no argument `{name}`{hint}")));
        }
        if let Some((name, stray)) = self.approval.impossible_choice(signature.schema()) {
            return Err(flaw(
                "approval",
                format!("the `enum` of `{name}` lacks {stray}, so this rule would never apply"),
            ));
        }
        if let Some(name) = self.send.keys().find(|name| !signature.declares(name)) {
            return Err(flaw(&format!("send.{name}"), "the action has no such argument"));
        }
        let is_write = kind == ActionKind::Write;
        let is_cached = self.cache.is_some_and(|period| period > Period::ZERO);
        let flaws = [
            (!is_write && !self.approval.is_empty(), "approval", "only a write is approved; add `kind: write`"),
            (!is_write && self.lock.is_some(), "lock", "only a write takes a lock; add `kind: write`"),
            (is_write && is_cached, "cache", "a write is never cached; if this changes nothing, add `kind: read`"),
            (
                is_write && self.paging.is_some(),
                "paging",
                "a write is sent once; if this changes nothing, add `kind: read`",
            ),
            (self.timeout == Some(Period::ZERO), "timeout", "it must be longer than 0s"),
            (self.deadline == Some(Period::ZERO), "deadline", "it must be longer than 0s"),
        ];
        if let Some((_, field, message)) = flaws.into_iter().find(|(is_flawed, ..)| *is_flawed) {
            return Err(flaw(field, message));
        }
        if self.result_policy.max_length < ResultPolicy::SHORTEST {
            return Err(flaw("result_policy.max_length", format!("it must be at least {}", ResultPolicy::SHORTEST)));
        }
        Ok((kind, signature))
    }

    /// The schema of each declared argument, in order.
    pub fn declared(&self) -> &Map<String, Value> {
        self.declared.get_or_init(|| {
            let schema = self.input_schema.clone().or_else(|| self.params.as_ref()?.schema().ok());
            schema.and_then(|schema| schema["properties"].as_object().cloned()).unwrap_or_default()
        })
    }

    /// The name of what a call with `args` locks.
    pub fn resource(&self, args: &Value) -> Option<String> {
        Some(filled(self.lock.as_ref()?, |name| plain_text(&args[name])))
    }

    /// The fields given that only some transports read.
    fn transport_fields(&self) -> impl Iterator<Item = &'static str> {
        let fields = [
            ("method", self.method.is_some()),
            ("path", self.path.is_some()),
            ("body", self.body.is_some()),
            ("send", !self.send.is_empty()),
            ("paging", self.paging.is_some()),
            ("query", self.query.is_some()),
            ("positional", self.positional),
            ("soap_action", self.soap_action.is_some()),
            ("sql", self.sql.is_some()),
            ("unscoped", self.unscoped),
            ("sheet", self.sheet.is_some()),
            ("columns", !self.columns.is_empty()),
            ("routing_key", self.routing_key.is_some()),
        ];
        fields.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }

    pub(super) fn signature(&self, placeholders: &[&str]) -> Result<Signature, Flaw> {
        let (field, schema) = match (&self.params, &self.input_schema) {
            (Some(_), Some(_)) => return Err(flaw("input_schema", "give `params` or `input_schema`, not both")),
            (None, Some(schema)) => ("input_schema", schema.clone()),
            (params, None) => {
                let schema = params.as_ref().map_or_else(|| Params::default().schema(), Params::schema);
                ("params", schema.map_err(|(name, message)| (format!("params.{name}"), message))?)
            }
        };
        Signature::new(schema, placeholders).map_err(|message| flaw(field, message))
    }
}
