//! `agent-reach call`

use std::process::ExitCode;

use reach_core::reach::{Context, Envelope, Reach, Status};
use reach_core::tools::ToolRequest;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{ConfigFile, Outcome};

#[derive(clap::Args)]
pub struct Call {
    /// connector.action
    action: String,
    /// The arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}", value_parser = json::<Value>)]
    args: Value,
    /// Show the repaired arguments, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Call with this agent's grants and scope. Without it, every action is allowed
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The request's context, such as the scope's fields and `now`
    #[arg(long, value_name = "JSON", value_parser = json::<Context>)]
    context: Option<Context>,
    /// A new key lets a write run again with the same arguments
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
    #[command(flatten)]
    config: ConfigFile,
}

fn json<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text)
}

impl Call {
    pub async fn run(self) -> Outcome {
        let envelope = Envelope { context: self.context, idempotency_key: self.idempotency_key, ..Envelope::default() };
        let request = ToolRequest { action: self.action, args: self.args, dry_run: self.dry_run };
        let reply = self.config.with_engine(async |engine| {
            let caller = engine.caller_for(self.agent.map(Into::into).as_ref(), envelope).await?;
            engine.dispatch(&caller, None, Reach::Tool(request)).await
        });
        let reply = reply.await?;
        println!("{:#}", serde_json::to_value(&reply)?);
        let succeeded = matches!(reply.outcome.status(), Status::Ok | Status::Pending);
        Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
