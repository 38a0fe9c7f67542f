//! Every action of one version of the config, ready to be called.

use std::sync::Arc;

use indexmap::IndexMap;
use reach_core::reach::Fault;
use reach_core::tools::{ActionKind, Grant, Needs, Signature, undoes};
use reach_core::{Authority, Caller, Limit, Listing, did_you_mean};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::connector::Connector;
use super::patience::Patience;
use super::statistics::{ActionUsage, Statistics};
use crate::config::{self, Config};
use crate::{Base, Error, Result};

pub struct Catalogue {
    pub(super) config: Arc<Config>,
    connectors: Vec<Arc<Connector>>,
    actions: IndexMap<String, Arc<Action>>,
}

pub struct Action {
    /// `connector.action`
    pub name: String,
    pub kind: ActionKind,
    pub signature: Signature,
    pub config: Arc<config::tools::Action>,
    pub(super) connector: Arc<Connector>,
    pub(super) is_strict: bool,
    /// Present if the action must name a scope's fields for them to have any effect.
    arguments_sent: Option<Vec<String>>,
    pub(crate) patience: Patience,
    pub(crate) statistics: Arc<Statistics>,
}

/// An action as staff see it.
#[derive(Serialize, ToSchema)]
pub struct ActionOverview {
    pub name: String,
    pub connector: String,
    pub description: String,
    pub kind: ActionKind,
    /// A JSON Schema of the arguments.
    pub schema: Value,
    /// Whether some or all of its calls wait for approval.
    pub has_approval: bool,
    pub required_permissions: Vec<String>,
    /// For each role that may use it, the rule that says so.
    pub grants: IndexMap<String, String>,
    pub usage: ActionUsage,
}

impl Catalogue {
    /// Carries over the tokens, queues and counts of whatever `previous` has in common with `config`.
    pub(super) fn new(config: Arc<Config>, base: &Base, previous: Option<&Self>) -> Result<Self> {
        let (mut connectors, mut actions) = (Vec::new(), IndexMap::new());
        for declared in &config.connectors {
            let known = previous.and_then(|previous| previous.connectors().find(|known| known.name == declared.name));
            let connector = Connector::open(declared, base, known)?;
            for action in &declared.actions {
                let name = format!("{}.{}", declared.name, action.name);
                let compiled = action.compile(&declared.transport);
                let (kind, signature) =
                    compiled.map_err(|(field, why)| Error::invalid(format!("{name}.{field}: {why}")))?;
                let known = previous.and_then(|previous| previous.action(&name));
                let action = Action {
                    name: name.clone(),
                    kind,
                    signature,
                    config: action.clone(),
                    connector: connector.clone(),
                    is_strict: declared.strict_mode,
                    arguments_sent: declared.transport.arguments_sent(action).filter(|_| !action.unscoped),
                    patience: Patience::of(kind, action),
                    statistics: known.map_or_default(|known| known.statistics.clone()),
                };
                actions.insert(name, Arc::new(action));
            }
            connectors.push(connector);
        }
        Ok(Self { config, connectors, actions })
    }

    pub fn action(&self, name: &str) -> Option<&Arc<Action>> {
        self.actions.get(name)
    }

    /// In the config file's order.
    pub fn actions(&self) -> impl Iterator<Item = &Arc<Action>> {
        self.actions.values()
    }

    /// The names of the writes of its connector that undo `action`.
    pub(crate) fn opposites(&self, action: &Action) -> Vec<&str> {
        let siblings = self.actions().filter(|other| other.is_write() && other.connector.name == action.connector.name);
        siblings.filter(|other| undoes(&other.config.name, &action.config.name)).map(|other| &*other.name).collect()
    }

    /// The actions that `caller` may use. [`Signature::schema_for_model`] gives the schema to show for each.
    pub fn granted<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a Arc<Action>> {
        self.actions().filter(move |action| self.permit(caller, action).is_ok())
    }

    /// Finds an action, and the rule by which `caller` may use it.
    pub(crate) fn find<'a>(&'a self, caller: &'a Caller, name: &str) -> Result<(&'a Arc<Action>, Grant<'a>), Fault> {
        let Some(action) = self.action(name) else {
            let name: String = name.chars().take(100).collect();
            let hint = did_you_mean(&name, self.granted(caller).map(|action| action.name.as_str()));
            return Err(Fault::new("unknown_action", format!("there is no action `{name}`{hint}")));
        };
        Ok((action, self.permit(caller, action)?))
    }

    pub(crate) fn permit<'a>(&'a self, caller: &'a Caller, action: &Action) -> Result<Grant<'a>, Fault> {
        let role = match &caller.authority {
            Authority::Role(role) => self.config.roles.get(role),
            Authority::Operator => None,
        };
        let (rules, scope) = role.map_or((&[][..], &[][..]), |role| (&role.actions, &role.scope));
        let grant = action.needs().permit(caller, rules, scope)?;
        match action.ignored_field(scope) {
            Some(field) => {
                let message = format!("{} ignores the scope `{field}`, so this role may not use it", action.name);
                Err(Fault::new("scope_ignored", message))
            }
            None => Ok(grant),
        }
    }

    pub(super) fn connectors(&self) -> impl Iterator<Item = &Arc<Connector>> {
        self.connectors.iter()
    }

    /// One page of all actions, or of those that `caller` may use. A cursor is the name of an action.
    pub fn list(&self, caller: Option<&Caller>, cursor: Option<&str>, limit: Limit) -> Result<Listing<ActionOverview>> {
        let start = cursor.map_or(Some(0), |name| Some(self.actions.get_index_of(name)? + 1));
        let start = start.ok_or_else(|| Error::invalid("cursor: that action is gone; start from the first page"))?;
        let is_shown = |action: &&Arc<Action>| caller.is_none_or(|caller| self.permit(caller, action).is_ok());
        let page = self.actions().skip(start).filter(is_shown).take(limit.get() + 1);
        let page = page.map(|action| self.overview(action, caller)).collect();
        Ok(Listing::page(page, limit, |last: &ActionOverview| last.name.clone()))
    }

    fn overview(&self, action: &Action, caller: Option<&Caller>) -> ActionOverview {
        let roles = self.config.roles.iter().filter(|(_, role)| action.ignored_field(&role.scope).is_none());
        let grants = roles.filter_map(|(name, role)| Some((name.clone(), action.needs().rule(&role.actions)?.into())));
        let scope = caller.map_or_default(|caller| caller.scope.clone());
        ActionOverview {
            name: action.name.clone(),
            connector: action.connector.name.clone(),
            description: action.config.description.clone(),
            kind: action.kind,
            schema: action.signature.schema_for_model(&scope),
            has_approval: !action.config.approval.is_empty(),
            required_permissions: action.config.required_permissions.clone(),
            grants: grants.collect(),
            usage: action.statistics.usage(),
        }
    }
}

impl Action {
    pub fn is_write(&self) -> bool {
        self.kind == ActionKind::Write
    }

    /// The first field of a role's scope that would never reach the service.
    pub(super) fn ignored_field<'s>(&self, scope: &'s [String]) -> Option<&'s String> {
        let sent = self.arguments_sent.as_ref()?;
        scope.iter().find(|field| !sent.contains(field))
    }

    pub(super) fn needs(&self) -> Needs<'_> {
        Needs { action: &self.name, kind: self.kind, permissions: &self.config.required_permissions }
    }
}
