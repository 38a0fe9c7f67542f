//! The stages after the service answers: our names, the scope, trimming, and a handle for what was cut.

use reach_core::json::Rendered;
use reach_core::reach::{Fault, Status};
use reach_core::tools::{Shaped, ToolReply, Truncation, withhold};
use reach_core::{Caller, Period, fingerprint, random_hex};
use serde_json::Value;

use super::{Admitted, Tools};
use crate::store::{Json, Tx, sql};
use crate::traces::Span;
use crate::{Error, Result};

const KEPT_FOR: Period = Period::hours(24);

impl Admitted {
    /// What the caller may see of the answer to a call that failed.
    pub(super) fn complaint(&self, caller: &Caller, said: Value) -> Option<Value> {
        let config = &self.action.config;
        config.result_policy.complaint(self.own_part(caller, said)?, config.returns.as_ref(), &self.args)
    }

    /// An answer under our names, less what belongs to another scope.
    fn own_part(&self, caller: &Caller, answer: Value) -> Option<Value> {
        // Twice, because the scope's field may have its name before the renaming or after it.
        let mut answer = withhold(&caller.scope, answer)?;
        self.action.config.result_policy.rename(&mut answer);
        withhold(&caller.scope, answer)
    }
}

impl Tools {
    pub(super) async fn present(
        &self,
        caller: &Caller,
        call: &Admitted,
        raw: Value,
        span: &mut Span,
    ) -> Result<ToolReply> {
        let (config, policy) = (&call.action.config, &call.action.config.result_policy);
        // The trace holds the service's answer apart from the result only where the two may differ.
        let may_rewrite = !caller.scope.0.is_empty() || policy.rewrites(config.returns.as_ref());
        if may_rewrite {
            span.set("raw_result", &raw);
        }
        if raw.is_string() && policy.trims(config.returns.as_ref()) {
            let fault = Fault::new("no_fields", "the answer is text, so it cannot be trimmed to the action's fields");
            return Ok(ToolReply::faulted(Status::Error, fault));
        }
        let Some(own) = call.own_part(caller, raw) else {
            let fault = Fault::new("out_of_scope", "the result is outside this session's scope, so it is withheld");
            return Ok(ToolReply::faulted(Status::Denied, fault));
        };
        let Shaped { result, cut, is_emptied } = policy.shape(own, config.returns.as_ref(), call.zone);
        if let Some((whole, _)) = cut.as_ref().filter(|_| !may_rewrite) {
            span.set("raw_result", whole);
        }
        let truncated = match cut {
            Some((whole, omitted)) => Some(Truncation { omitted, handle: Box::pin(self.keep(caller, &whole)).await? }),
            None => None,
        };
        let text = policy.text(&call.action.name, &result);
        let note = is_emptied.then(|| "The answer has none of the fields in `keep_fields` or `returns`.".to_owned());
        Ok(ToolReply { result: Some(Rendered::of(&result)), truncated, text, note, ..ToolReply::new(Status::Ok) })
    }

    async fn keep(&self, caller: &Caller, result: &Value) -> Result<String> {
        let handle = random_hex::<16>();
        let insert = sql("INSERT INTO results (handle, owner, user_id, at, body) VALUES ($1, $2, $3, $4, $5)")
            .bind(&handle)
            .bind(owner(caller))
            .bind(&caller.user_id)
            .bind(self.base.clock.now())
            .bind(Json(result));
        let mut tx = self.base.store.begin().await?;
        insert.run(&mut tx).await?;
        tx.commit().await?;
        Ok(handle)
    }

    /// A result as it was before it was cut, for the agent and the scope that it was fetched for.
    pub async fn whole_result(&self, caller: &Caller, handle: &str) -> Result<Value> {
        let query = sql("SELECT body FROM results WHERE handle = $1 AND owner = $2 AND at > $3");
        let query = query.bind(handle).bind(owner(caller)).bind(self.base.clock.now() - KEPT_FOR);
        let found = query.optional(&self.base.store).await?.map(|Json(result)| result);
        found.ok_or_else(|| Error::not_found("such result for this agent and scope; a handle lasts 24 hours"))
    }

    pub(super) async fn forget_old_results(&self) -> Result<()> {
        let statement = "DELETE FROM results WHERE handle IN (SELECT handle FROM results WHERE at <= $1 LIMIT 50)";
        self.base.store.purge(|| sql(statement).bind(self.base.clock.now() - KEPT_FOR)).await
    }
}

pub(super) async fn erase(tx: &mut Tx, user_id: &str) -> Result<u64> {
    sql("DELETE FROM results WHERE user_id = $1").bind(user_id).run(tx).await
}

fn owner(caller: &Caller) -> String {
    fingerprint(&[caller.agent.as_str(), &caller.scope.key()])
}
