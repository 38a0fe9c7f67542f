//! `agent-reach key`

use std::process::ExitCode;
use std::sync::Arc;

use reach_core::{AgentName, Period};
use reach_engine::{Engine, Result};

use super::{ConfigFile, Outcome, local_time, print_table};

#[derive(clap::Args)]
pub struct Key {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    config: ConfigFile,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Print a new key for an agent. It is stored as a digest, and never shown again
    Issue { agent: AgentName },
    /// Print a new key for an agent, and let its other issued keys expire
    Rotate {
        agent: AgentName,
        /// How long the old keys go on working
        #[arg(long, value_name = "PERIOD", default_value = "24h")]
        overlap: Period,
    },
    /// List the issued keys
    List,
    /// Stop a key at once
    Revoke { agent: AgentName, id: String },
}

impl Key {
    pub async fn run(self) -> Outcome {
        self.config.with_engine(async |engine| self.verb.run(engine).await).await?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Verb {
    async fn run(self, engine: &Arc<Engine>) -> Result<()> {
        let accounts = &engine.accounts;
        match self {
            Self::Issue { agent } => println!("{}", accounts.issue_key(None, &agent).await?.key),
            Self::Rotate { agent, overlap } => {
                println!("{}", accounts.rotate_keys(None, &agent, overlap).await?.key);
                if accounts.agents().await?.iter().any(|known| known.name == agent && known.has_config_key) {
                    eprintln!("The key of {agent} in the config file still works; remove it there.");
                }
            }
            Self::Revoke { agent, id } => {
                accounts.revoke_key(None, &agent, &id).await?;
                println!("Revoked {id}.");
            }
            Self::List => {
                let rows = accounts.agents().await?.into_iter().flat_map(|agent| {
                    agent.keys.into_iter().map(move |key| {
                        let expires =
                            key.expires_at.map_or_else(|| "never".to_owned(), |time| local_time(engine, time));
                        [key.id, key.hint, local_time(engine, key.created_at), expires, agent.name.to_string()]
                    })
                });
                print_table(["ID", "ENDS IN", "ISSUED", "EXPIRES", "AGENT"], rows);
            }
        }
        Ok(())
    }
}
