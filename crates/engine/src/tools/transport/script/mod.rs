//! Carries a call to a script in a sandbox: the arguments on its input, and the result on its output.

mod advice;
mod blocked;
mod mounts;
mod process;
mod proxy;
mod sandbox;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use blocked::Report;
use process::Exit;
use sandbox::Sandbox;
use serde_json::Value;

use super::http::decode;
use super::secrets::Secrets;
use super::{Call, Cause, Failure, Transport};
use crate::Workspace;
use crate::config::tools::{self as config, Handler};

pub struct Scripts {
    workspace: Arc<Workspace>,
    folder: PathBuf,
}

impl Scripts {
    pub fn open(declared: &config::Scripts, workspace: Arc<Workspace>) -> Self {
        Self { folder: declared.folder.clone(), workspace }
    }

    fn variables(&self, handler: &Handler) -> Result<Vec<(String, String)>, Failure> {
        let variable = |name: &String| match self.workspace.environment().get(name) {
            Some(value) => Ok((name.clone(), value)),
            None => Err(unfit(handler, format!("env: the environment variable {name} is not set"))),
        };
        handler.env.iter().map(variable).collect()
    }
}

#[async_trait]
impl Transport for Scripts {
    fn vet(&self, _: &config::Action, _: &Value) -> Result<(), String> {
        Ok(())
    }

    async fn prepare(&self) -> Result<(), Failure> {
        Ok(())
    }

    async fn call(&self, Call { action, args, write, blocked: refusals, .. }: Call<'_>) -> Result<Value, Failure> {
        let handler = action.handler.as_ref().expect("a script's action was read from a handler");
        let mut variables = self.variables(handler)?;
        let mut secrets = Secrets::default();
        variables.iter().for_each(|(name, value)| secrets.declare_named(name, value));
        for setting in &handler.settings {
            secrets.declare(if setting.is_secret { setting.value.expose() } else { "" });
            secrets.declare_named("", setting.value.expose());
            variables.push((setting.variable.clone(), setting.value.expose().to_owned()));
        }
        variables.extend(write.map(|id| ("AGENT_REACH_IDEMPOTENCY_KEY".to_owned(), id.to_string())));
        let sandbox = Sandbox::new(&self.workspace, handler)?;
        let outcome = async {
            let exit = sandbox.run(variables, args.to_string().as_bytes()).await?;
            for refusal in sandbox.refused_hosts().iter().map(|refusal| secrets.scrubbed(refusal.clone())) {
                tracing::warn!("{refusal}");
                refusals.lock().push(refusal);
            }
            if !exit.status.success() {
                return Err(crash(&sandbox, &exit, &secrets));
            }
            let mut result = result(exit.output)?;
            secrets.scrub(&mut result);
            valid(result)
        };
        // A read that crashed would crash again, and says nothing about the other scripts of its connector.
        outcome.await.map_err(|failure| match failure.cause {
            Cause::Uncertain if write.is_none() => Failure { cause: Cause::Refused, ..failure },
            _ => failure,
        })
    }

    async fn probe(&self) -> Result<(), Failure> {
        if !self.workspace.path(&self.folder).is_dir() {
            return Err(Failure::new(Cause::NotTaken, "no_folder", format!("there is no {}", self.folder.display())));
        }
        let config = self.workspace.config();
        let handlers = config.connectors.iter().flat_map(|connector| &connector.actions).flat_map(|own| &own.handler);
        for handler in handlers.filter(|handler| handler.declaration.parent() == Some(&self.folder)) {
            self.variables(handler)?;
            Sandbox::new(&self.workspace, handler)?;
        }
        sandbox::probe().await
    }
}

/// A handler that cannot be run as it is declared.
fn unfit(handler: &Handler, why: String) -> Failure {
    Failure::new(Cause::NotTaken, "bad_handler", format!("{}: {why}", handler.declaration.display()))
}

fn crash(sandbox: &Sandbox<'_>, exit: &Exit, secrets: &Secrets) -> Failure {
    let report = Report::of(exit, secrets);
    tracing::debug!("{} failed: {}", sandbox.handler.program().display(), secrets.scrubbed(exit.log.clone()));
    let (code, message) = match report.blocked(sandbox) {
        Some((code, advice)) => (code, format!("{advice} ({})", report.error)),
        None => ("script_failed", format!("the script failed: {}", report.error)),
    };
    Failure::new(Cause::Uncertain, code, secrets.scrubbed(message))
}

fn result(output: Vec<u8>) -> Result<Value, Failure> {
    let text = String::from_utf8(output);
    decode(&text.map_err(|_| Failure::new(Cause::Unreadable, "not_text", "the script's output is not UTF-8"))?, true)
}

/// A model that sees figures will use them, so a result that disowns its own keeps only its reason. The script
/// ran to its end, so a write may have acted.
fn valid(result: Value) -> Result<Value, Failure> {
    if result.get("is_valid").is_none_or(|is_valid| is_valid == true) {
        return Ok(result);
    }
    let reason = result["reason"].as_str().map(|reason| format!(": {}", blocked::brief(reason))).unwrap_or_default();
    Err(Failure::new(Cause::Uncertain, "unavailable", format!("the result is unavailable, so give no figures{reason}")))
}
