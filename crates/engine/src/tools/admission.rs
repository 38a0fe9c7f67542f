//! The stages before anything is sent: permission, then repair and validation.

use std::sync::Arc;

use chrono_tz::Tz;
use reach_core::reach::Status;
use reach_core::tools::{ActionKind, Demand, Occasion, ToolReply, canonical};
use reach_core::{Caller, Period, Role, fingerprint};
use serde_json::Value;

use super::cache::Slot;
use super::{Action, Tools};
use crate::config::agents::Review;
use crate::traces::Span;

const DEFAULT_CACHE_LIFE: Period = Period::seconds(5);

/// A call that is allowed, with arguments that are fit to send.
#[derive(Clone)]
pub(crate) struct Admitted {
    pub action: Arc<Action>,
    pub args: Value,
    /// For a write, the canonical arguments before repair.
    pub wording: Option<String>,
    /// The undeclared arguments that were left out.
    pub dropped: Vec<String>,
    /// Why a person must approve it first, if one must.
    pub demand: Option<Demand>,
    /// The fencing number of its lock, once it holds one.
    pub fence: Option<i64>,
    pub(super) zone: Tz,
}

impl Tools {
    /// Fails with the reply to give instead.
    pub(crate) fn admit(
        &self,
        caller: &Caller,
        name: &str,
        raw: Value,
        span: &mut Span,
    ) -> Result<Admitted, Box<ToolReply>> {
        let catalogue = self.catalogue.load();
        span.set("raw_args", &raw);
        let (action, grant) =
            catalogue.find(caller, name).map_err(|fault| ToolReply::faulted(Status::Denied, fault))?;
        span.set("grant", &grant);

        let (zone, language) = (catalogue.config.timezone, catalogue.config.language);
        let now = caller.spoke_at.utc().with_timezone(&zone);
        let occasion = Occasion { now, is_write: action.is_write(), is_strict: action.is_strict };
        let wording = action.is_write().then(|| canonical(&raw));
        let arguments = action.signature.bind(raw, &caller.scope, occasion).map_err(ToolReply::asking)?;
        if !arguments.dropped.is_empty() {
            span.set("dropped_args", &arguments.dropped);
        }
        let mut args = arguments.values;
        // A service can ignore an argument, but a script's function fails on one that it does not name.
        if let Some(args) = args.as_object_mut().filter(|_| action.config.unscoped && action.config.handler.is_some()) {
            args.retain(|name, _| !caller.scope.0.contains_key(name) || action.signature.declares(name));
        }
        action.connector.transport.vet(&action.config, &args).map_err(ToolReply::asking)?;
        span.set("args", &args);

        let on_trial = || {
            let agent = catalogue.config.agent(&caller.agent).filter(|_| action.is_write() && caller.staff.is_none());
            let reason =
                language.pick("a person reviews every write of this agent", "该智能体的每次写操作都需人工审核");
            agent
                .filter(|agent| agent.review == Review::All)
                .map(|_| Demand { reason: reason.into(), tier: Role::Frontline })
        };
        let demand = action.config.approval.demand(&args, language).or_else(on_trial);
        if let Some(demand) = &demand {
            span.set("approval", &demand.reason);
        }
        Ok(Admitted { action: action.clone(), args, wording, dropped: arguments.dropped, demand, fence: None, zone })
    }
}

impl Admitted {
    /// Gives nothing for an action that is not cached.
    pub(super) fn cache_slot(&self, caller: &Caller) -> Option<Slot<'_>> {
        let action = &self.action;
        let default = (action.kind == ActionKind::Read).then_some(DEFAULT_CACHE_LIFE);
        let life = action.config.cache.or(default).filter(|life| *life > Period::ZERO)?;
        let key = fingerprint(&[caller.agent.as_str(), &caller.scope.key(), &action.name, &canonical(&self.args)]);
        Some(action.connector.cache.slot(key, life))
    }
}
