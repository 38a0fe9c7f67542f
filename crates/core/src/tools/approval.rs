//! Which writes a person must approve, and from which tier.

use std::borrow::Cow;

use rust_decimal::Decimal;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Number, Value};

use super::canonical;
use super::repair::decimal;
use crate::json::plain_text;
use crate::{Language, OneOrMany, Role, fold};

/// `required`, `none`, one rule, or a list of rules.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Approval(Vec<Rule>);

/// Why a person is asked, and the lowest tier that may decide.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Demand {
    pub reason: String,
    pub tier: Role,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ApprovalRule")]
struct Rule {
    when: Option<Condition>,
    tier: Option<Role>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ApprovalCondition")]
struct Condition {
    arg: String,
    /// In the argument's own unit.
    over: Option<Number>,
    one_of: Option<Vec<Value>>,
}

impl Approval {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The arguments that the rules look at.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|rule| Some(rule.when.as_ref()?.arg.as_str()))
    }

    /// An argument, and a value that a rule waits for although the argument's `enum` lacks it.
    pub fn impossible_choice(&self, schema: &Value) -> Option<(&str, &Value)> {
        self.0.iter().filter_map(|rule| rule.when.as_ref()).find_map(|Condition { arg, one_of, .. }| {
            let property = &schema["properties"][arg];
            let choices = property["enum"].as_array().or(property["items"]["enum"].as_array())?;
            let stray =
                one_of.iter().flatten().find(|listed| !choices.iter().any(|choice| is_alike(choice, listed)))?;
            Some((arg.as_str(), stray))
        })
    }

    /// The strictest rule that `args` meet, worded for staff.
    pub fn demand(&self, args: &Value, language: Language) -> Option<Demand> {
        let demands = self.0.iter().filter_map(|rule| {
            let always = || Some(language.pick("this action always needs approval", "此操作一律需要审批").to_owned());
            let reason = rule.when.as_ref().map_or_else(always, |condition| condition.met_by(args, language))?;
            Some(Demand { reason, tier: rule.tier.unwrap_or(Role::Frontline) })
        });
        demands.max_by_key(|demand| demand.tier)
    }
}

impl Condition {
    fn met_by(&self, args: &Value, language: Language) -> Option<String> {
        let (arg, value) = (&self.arg, args.get(&self.arg));
        let Some(limit) = &self.over else {
            let value = value?;
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let listed = items.iter().find(|item| self.one_of.iter().flatten().any(|listed| is_alike(listed, item)))?;
            return Some(format!("{arg} {} {}", language.pick("is", "为"), plain_text(listed)));
        };
        // An amount left out often means "all of it", so only a number within the limit goes unseen.
        let amounts: Option<(Decimal, Decimal)> =
            value.and_then(|value| decimal(&plain_text(value))).zip(decimal(limit.as_str()));
        match amounts {
            Some((amount, limit)) => {
                (amount > limit).then(|| format!("{arg} {} {limit}", language.pick("is over", "超过")))
            }
            None => Some(format!("{arg} {} {limit}", language.pick("may be over", "可能超过"))),
        }
    }
}

/// A service may well read `Goodwill ` as `goodwill`, so the rule must too.
fn is_alike(one: &Value, other: &Value) -> bool {
    let folded = |value: &Value| -> String {
        let text = if value.is_string() { plain_text(value).into_owned() } else { canonical(value) };
        fold(&text).split_whitespace().collect()
    };
    folded(one) == folded(other)
}

impl TryFrom<Value> for Approval {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let rules = match value {
            Value::String(word) if word == "required" => Ok(vec![Rule::default()]),
            Value::String(word) if word == "none" => Ok(Vec::new()),
            Value::Object(_) => Rule::deserialize(value).map(|rule| vec![rule]),
            Value::Array(_) => Vec::deserialize(value),
            _ => return Err("write `required`, or a rule such as { when: { arg: amount, over: 10000 } }".into()),
        };
        let rules = rules.map_err(|error| error.to_string())?;
        if rules.iter().filter_map(|rule| rule.tier).any(|tier| !Role::TIERS.contains(&tier)) {
            return Err("`tier` is frontline, expert or supervisor".into());
        }
        if rules.iter().filter_map(|rule| rule.when.as_ref()).any(|when| when.over.is_some() == when.one_of.is_some()) {
            return Err("`when` needs either `over` or `one_of`".into());
        }
        let mut choices = rules.iter().filter_map(|rule| rule.when.as_ref()?.one_of.as_ref()).flatten();
        if let Some(choice) = choices.find(|choice| plain_text(choice).contains(['，', '、', '“', '”', '‘'])) {
            return Err(format!(
                "`one_of` has {choice} as one value; use the commas and quotes of an English keyboard"
            ));
        }
        Ok(Self(rules))
    }
}

impl JsonSchema for Approval {
    fn schema_name() -> Cow<'static, str> {
        "Approval".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "enum": ["required", "none"] }, generator.subschema_for::<OneOrMany<Rule>>()] })
    }
}
