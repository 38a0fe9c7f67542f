//! Shows, tests and probes the channels of the config file.

use std::sync::Arc;

use futures::future::join_all;
use reach_core::oncall::RosterWarning;
use reach_core::traces::AuditEntry;
use reach_core::{Permission, Role, Staff};
use serde::Serialize;
use utoipa::ToSchema;

use super::OnCall;
use crate::accounts::require;
use crate::config::oncall::Transport;
use crate::outbox::{Attempt, Lane};
use crate::scheduler::Alarm;
use crate::{Error, Finding, Result, Severity};

#[derive(Debug, Serialize, ToSchema)]
pub struct ChannelOverview {
    pub name: String,
    /// `email`, `feishu`, `dingtalk`, `wecom`, `slack` or `webhook`; or `outcomes` for an agent's own webhook, whose
    /// name is `agent:` and the agent's.
    pub kind: &'static str,
    /// Empty for all.
    pub tiers: Vec<Role>,
    /// Empty for all.
    pub queues: Vec<String>,
    pub customer_text: bool,
    pub last_attempt: Option<Attempt>,
}

impl OnCall {
    pub async fn channels(&self) -> Result<Vec<ChannelOverview>> {
        let (config, mut overviews) = (self.base.config(), Vec::new());
        for channel in &config.channels {
            overviews.push(ChannelOverview {
                name: channel.name.clone(),
                kind: (&channel.transport).into(),
                tiers: channel.tiers.clone(),
                queues: channel.queues.clone(),
                customer_text: channel.customer_text,
                last_attempt: self.outbox.last_attempt(&Lane::channel(&channel.name)).await?,
            });
        }
        for agent in config.agents.iter().filter(|agent| agent.webhook.is_some()) {
            let lane = Lane::Agent(agent.name.clone());
            overviews.push(ChannelOverview {
                last_attempt: self.outbox.last_attempt(&lane).await?,
                name: lane.into(),
                kind: "outcomes",
                tiers: Vec::new(),
                queues: Vec::new(),
                customer_text: true,
            });
        }
        Ok(overviews)
    }

    /// Sends a test page to whoever asks for it.
    pub async fn test_channel(&self, admin: &Staff, name: &str) -> Result<Attempt> {
        require(admin, Permission::Administer)?;
        let lane = Lane::from(name.to_owned());
        let transport = lane.transport(&self.base.config());
        let transport =
            transport.ok_or_else(|| Error::not_found(format_args!("channel called {name} in the config file")))?;
        let contact = self.contact(admin, &admin.username).await?;
        if matches!(transport, Transport::Email(_)) && contact.email.is_none() {
            return Err(Error::conflict(
                "no_email",
                "the test goes to you; add an email address to your contact details",
            ));
        }
        let mut tx = self.base.store.begin().await?;
        self.base.traces.audit(&mut tx, AuditEntry::by(&admin.username, "channel.test", name)).await?;
        tx.commit().await?;
        // The lane's lease must be given up even if the caller hangs up.
        let outbox = self.outbox.clone();
        self.base.scheduler.finish(async move { outbox.test(lane, contact).await })?.await?
    }

    pub(crate) async fn check(&self) -> Result<Vec<Finding>> {
        let channels = self.probe_channels().await.into_iter().map(|(name, problem)| match problem {
            Some(problem) => Finding::new(Severity::Problem, format!("channel {name}"), problem),
            None => Finding::new(Severity::Fine, format!("channel {name}"), "its server answers"),
        });
        let mut warnings = self.warnings(&*self.duty(&self.base.store).await?).await?;
        // Each tier's first gap is enough to send someone to the roster.
        warnings.dedup_by(
            |a, b| matches!((a, b), (RosterWarning::Gap { tier: a, .. }, RosterWarning::Gap { tier: b, .. }) if a == b),
        );
        let notes = warnings.into_iter().map(|warning| match warning {
            RosterWarning::Gap { tier, during } => {
                format!("nobody is on call in {tier} from {} to {}", during.from, during.to)
            }
            RosterWarning::Unreachable { tier, person } => format!("no channel carries {tier} pages to {person}"),
            RosterWarning::CannotServe { tier, person } => format!("{person} can no longer claim {tier} tickets"),
        });
        Ok(channels.chain(notes.map(|note| Finding::new(Severity::Note, "roster", note))).collect())
    }

    /// Probes the channels at the start and after each change to the file, so that a dead one is named before a page
    /// needs it.
    pub(super) fn watch_channels(self: &Arc<Self>) {
        let (oncall, mut probed) = (self.clone(), None);
        self.base.scheduler.repeat("channels", Alarm::default(), move || {
            let config = oncall.base.config();
            if probed.replace(config.clone()).is_none_or(|probed| !Arc::ptr_eq(&probed, &config)) {
                oncall.base.scheduler.spawn(oncall.clone().report_dead_channels());
            }
            async { Ok(None) }
        });
    }

    async fn report_dead_channels(self: Arc<Self>) {
        for (channel, problem) in self.probe_channels().await {
            let Some(problem) = problem else { continue };
            tracing::warn!(channel, "{problem}");
            if let Err(error) = self.outbox.note_problem(&channel, problem).await {
                tracing::error!(channel, "{error}");
            }
        }
    }

    async fn probe_channels(&self) -> Vec<(String, Option<String>)> {
        let config = self.base.config();
        let problems = join_all(config.channels.iter().map(|channel| self.outbox.probe(channel))).await;
        config.channels.iter().map(|channel| channel.name.clone()).zip(problems).collect()
    }
}
