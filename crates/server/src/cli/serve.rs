//! `agent-reach serve`

use std::io;
use std::net::SocketAddr;
use std::process::ExitCode;

use agent_reach::team::TeamAddress;
use agent_reach::{DEFAULT_ADDRESS, Server, interrupted};
use anyhow::Context;
use reach_core::Role;
use secrecy::ExposeSecret;

use super::{ConfigFile, Outcome};

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    config: ConfigFile,
    /// The address and port to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = DEFAULT_ADDRESS)]
    listen: SocketAddr,
    /// Also serve a team over TLS, at the name or IP address by which it reaches this machine [default: this machine's, port 8443]
    #[arg(long, value_name = "HOST[:PORT]")]
    team: Option<Option<TeamAddress>>,
    /// Print a link that opens the console as the workspace's owner, with no password
    #[arg(long)]
    owner_link: bool,
}

impl Serve {
    pub async fn run(self) -> Outcome {
        let engine = self.config.open().await?;
        // Pages and queued writes leave as soon as the engine starts, so from here on a signal must not kill it.
        let interrupted = interrupted();
        let server = Server::start(engine, self.listen).await?;
        let served = self.serve(&server, interrupted).await;
        server.stop().await;
        served
    }

    async fn serve(self, server: &Server, interrupted: impl Future<Output = io::Result<()>>) -> Outcome {
        if let Some(address) = self.team {
            let address = address.or_else(TeamAddress::suggested);
            server.hosting().open(address.context("this machine is on no network; give --team an address")?).await?;
        }
        let (accounts, entrance) = (&server.engine().accounts, server.hosting().entrance().await);
        let mut greeting = format!("Serving {} at {}", server.engine().base.config().name, server.url());
        if !entrance.is_local() {
            greeting += &format!("\nYour team joins at {}", entrance.link());
            if !accounts.list().await?.iter().any(|account| account.roles.contains(&Role::Admin)) {
                greeting += "\nNext, in another terminal: agent-reach user invite NAME --role admin --role supervisor";
            }
        }
        if self.owner_link {
            let token = accounts.sign_in_owner_by_link().await?;
            greeting += &format!("\nOpen the console: {}/#token={}", server.url(), token.expose_secret());
        }
        println!("{greeting}");
        interrupted.await?;
        Ok(ExitCode::SUCCESS)
    }
}
