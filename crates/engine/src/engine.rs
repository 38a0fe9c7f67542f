//! Puts the engine together, checks it and stops it.

use std::fs::File;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::accounts::Accounts;
use crate::backup::{self, Backups};
use crate::collab::Collab;
use crate::knowledge::Knowledge;
use crate::memory::Memory;
use crate::models::Embedder;
use crate::oncall::OnCall;
use crate::outbox::Outbox;
use crate::routing::Router;
use crate::running::Running;
use crate::tickets::Tickets;
use crate::tools::Tools;
use crate::{Base, Clock, Finding, Result, Severity, Workspace};

pub struct Engine {
    pub base: Base,
    pub accounts: Accounts,
    pub backups: Backups,
    pub outbox: Arc<Outbox>,
    pub oncall: Arc<OnCall>,
    pub tickets: Arc<Tickets>,
    pub tools: Arc<Tools>,
    pub knowledge: Arc<Knowledge>,
    pub collab: Collab,
    pub embedder: Arc<Embedder>,
    pub memory: Memory,
    pub router: Arc<Router>,
    pub(crate) running: Arc<Running>,
    occupancy: Mutex<Option<File>>,
}

impl Engine {
    /// Opens the store and starts nothing, so that a command can use a workspace while another process serves it.
    pub async fn open(workspace: Workspace, clock: Clock) -> Result<Arc<Self>> {
        let workspace = Arc::new(workspace);
        backup::before_upgrade(workspace.clone(), clock.now()).await?;
        let base = Base::open(workspace, clock).await?;
        let accounts = Accounts::new(base.clone());
        let embedder = Embedder::new(base.clone());
        let outbox = Outbox::new(base.clone());
        let oncall = OnCall::new(base.clone(), accounts.clone(), outbox.clone())?;
        let tools = Tools::new(base.clone())?;
        Ok(Arc::new(Self {
            tickets: Tickets::new(base.clone(), oncall.clone(), outbox.clone())?,
            router: Router::new(base.clone(), tools.clone(), embedder.clone()),
            running: Running::new(&base),
            tools,
            knowledge: Knowledge::new(base.clone(), embedder.clone())?,
            collab: Collab::new(base.clone()),
            embedder,
            memory: Memory::new(base.clone()),
            backups: Backups::new(base.clone()),
            occupancy: Mutex::new(None),
            base,
            accounts,
            outbox,
            oncall,
        }))
    }

    /// Makes this the one engine that serves its workspace folder.
    pub fn occupy(&self) -> Result<()> {
        *self.occupancy.lock() = Some(self.base.workspace.occupy()?);
        Ok(())
    }

    pub(crate) async fn start_indexes(&self) -> Result<()> {
        self.embedder.start();
        self.router.start();
        self.knowledge.start().await
    }

    /// Ends the background work, and sees through the writes and pages that have begun. Any later write is refused.
    pub async fn wind_down(&self) {
        self.base.scheduler.stop().await;
    }

    /// Winds down, flushes the traces and gives up the workspace.
    pub async fn stop(&self) {
        self.base.stop().await;
        self.occupancy.lock().take();
    }

    /// Whether every index has caught up with what is stored.
    pub async fn is_ready(&self) -> Result<bool> {
        Ok(self.knowledge.is_ready().await? && self.router.is_ready().await?)
    }

    /// Probes everything that the config names.
    pub async fn check(&self) -> Result<Vec<Finding>> {
        let mut findings = vec![Finding::new(Severity::Fine, "storage", self.base.store.location().to_string())];
        findings.extend(self.accounts.check().await?);
        findings.extend(self.tools.check().await?);
        findings.extend(self.knowledge.check().await?);
        findings.extend(self.router.check().await?);
        findings.extend(self.oncall.check().await?);
        findings.extend(self.collab.check());
        Ok(findings)
    }
}
