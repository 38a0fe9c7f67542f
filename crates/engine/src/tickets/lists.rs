//! The queue's lists, and the counts on its tabs and on the wall.

use std::collections::BTreeSet;

use reach_core::personal::mask;
use reach_core::tickets::{
    Contents, Priority, StaffLoad, Ticket, TicketContext, TicketCounts, TicketKind, TicketReason, TicketRow,
    TicketStatus, TierCounts, Verb,
};
use reach_core::{AgentName, Limit, Listing, Period, Permission, Role, Staff, Timestamp, TraceId, Username};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Tickets;
use super::commands::MOST_AT_ONCE;
use super::records::{self, RESOLVED};
use super::search::Search;
use crate::accounts::require;
use crate::store::{Json, Param, Query, sql};
use crate::{Error, Refusal, Result, cursor};

const SOON: Period = Period::minutes(1);
const OVERDUE: &str = "status = 'open' AND breaches > 0";

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct TicketFilter {
    #[param(inline)]
    view: Option<View>,
    status: Option<TicketStatus>,
    tier: Option<Role>,
    owner: Option<Username>,
    queue: Option<String>,
    agent: Option<AgentName>,
    reason: Option<TicketReason>,
    priority: Option<Priority>,
    kind: Option<TicketKind>,
    trace_id: Option<TraceId>,
    /// Words that the ticket holds, or its number. `#12` means the number only.
    q: Option<String>,
    #[param(value_type = Option<u32>)]
    limit: Option<Limit>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Mine,
    Unclaimed,
    /// Unresolved tickets about writes.
    Approvals,
    /// Every unresolved ticket.
    All,
    Resolved,
    Overdue,
    Undelivered,
}

impl Tickets {
    /// Unresolved tickets by deadline, and then resolved ones from the latest back.
    pub async fn list(&self, staff: &Staff, filter: TicketFilter) -> Result<Listing<TicketRow>> {
        require(staff, Permission::ReadTickets)?;
        let (limit, sees_details) = (filter.limit.unwrap_or_default(), staff.may(Permission::WorkTickets));
        let mut query = self.select(staff, &filter)?;
        if let Some(search) = filter.q.as_deref().map(Search::parse).transpose()?.flatten() {
            // Searching by words would spell out a masked phone number, digit by digit.
            let search = if sees_details { Some(search) } else { search.by_number_only() };
            let refuse =
                || Error::refused(Refusal::Forbidden, "number_only", "your role can search by ticket number only");
            query = search.ok_or_else(refuse)?.narrow(query);
        }
        let query = query.push(" ORDER BY sort_key, number LIMIT ").push_bind(limit.and_one_more());
        let cursor = |last: &Ticket| cursor::pair(records::sort_key(last), last.number);
        let Listing { items, next } = Listing::page(records::heads(&self.base.store, query).await?, limit, cursor);
        let on_call = self.on_call_now().await?;
        let row = |ticket: &Ticket| {
            let row = ticket.row(Some(staff), &on_call);
            if sees_details { row } else { TicketRow { headline: mask(&row.headline), ..row } }
        };
        Ok(Listing { items: items.iter().map(row).collect(), next })
    }

    /// The queue's other conversations that this person may resolve, and whose customers have only asked a question.
    /// If there are too many, those with this `question_key` are kept.
    pub(crate) async fn bare_questions(
        &self,
        staff: &Staff,
        beside: &TicketRow,
        question_key: &str,
    ) -> Result<Vec<(TicketRow, TicketContext)>> {
        let query = sql("SELECT head, contents FROM (
                             SELECT number, head FROM tickets JOIN ticket_digests USING (number)
                             WHERE sort_key < $1 AND kind = 'conversation' AND queue = $2 AND number <> $3
                             AND (owner IS NULL OR owner = $4) AND question_key IS NOT NULL
                             ORDER BY question_key <> $5, sort_key, number LIMIT $6
                         ) AS chosen JOIN ticket_contents USING (number) ORDER BY number");
        let query = query.bind(RESOLVED).bind(&beside.queue).bind(beside.number).bind(&staff.username);
        // With the ticket itself, they must fit in one bulk command.
        let query = query.bind(question_key).bind(MOST_AT_ONCE as i64 - 1);
        let found: Vec<(Json<Ticket>, Json<Contents>)> = query.all(&self.base.store).await?;
        let on_call = self.on_call_now().await?;
        let cases = found
            .into_iter()
            .map(|(Json(ticket), Json(contents))| (ticket.row(Some(staff), &on_call), contents.context));
        Ok(cases.filter(|(row, _)| row.allowed.contains(&Verb::Claim) && !row.reason.is_errand()).collect())
    }

    pub async fn counts(&self, staff: &Staff) -> Result<TicketCounts> {
        require(staff, Permission::ReadTickets)?;
        let (store, config) = (&self.base.store, self.base.config());
        let (on_call, loads) = (self.on_call_now().await?, records::loads(store).await?);
        let load = |username| StaffLoad { load: loads.get(&username).copied().unwrap_or(0), username };
        let tiers = Role::TIERS.map(|tier| TierCounts {
            tier,
            unclaimed: 0,
            claimed: 0,
            on_call: on_call.in_tier(tier).into_iter().map(load).collect(),
        });
        let undelivered =
            sql("SELECT COUNT(*) FROM tickets WHERE undelivered_since <= $1").bind(self.late_deliveries());
        let mut counts =
            TicketCounts { undelivered: undelivered.one(store).await?, tiers: tiers.into(), ..Default::default() };
        let mut queues: BTreeSet<String> = config.escalation.queues().cloned().collect();
        queues.extend(config.agents.iter().filter_map(|agent| agent.queue.clone()));
        let groups = sql(format!(
            "SELECT tier, queue, COUNT(*), COUNT(*) FILTER (WHERE status = 'open'), COUNT(*) FILTER (WHERE owner = $2),
                 COUNT(*) FILTER (WHERE kind = 'write'), COUNT(*) FILTER (WHERE {OVERDUE}),
                 COUNT(*) FILTER (WHERE timer IN ('response', 'release') AND sort_key <= $3),
                 COUNT(*) FILTER (WHERE timer = 'vacant')
             FROM tickets WHERE sort_key < $1 GROUP BY tier, queue"
        ));
        let groups = groups.bind(RESOLVED).bind(&staff.username).bind(self.base.clock.now() + SOON);
        let groups = groups.all::<(Role, String, i64, i64, i64, i64, i64, i64, i64)>(store).await?;
        for (tier, queue, all, unclaimed, mine, approvals, overdue, due_soon, vacant) in groups {
            counts.all += all;
            counts.unclaimed += unclaimed;
            counts.mine += mine;
            counts.approvals += approvals;
            counts.overdue += overdue;
            counts.due_soon += due_soon;
            counts.vacant += vacant;
            if let Some(column) = counts.tiers.iter_mut().find(|column| column.tier == tier) {
                column.unclaimed += unclaimed;
                column.claimed += all - unclaimed;
            }
            queues.insert(queue);
        }
        Ok(TicketCounts { queues: queues.into_iter().collect(), ..counts })
    }

    pub(crate) async fn open_and_claimed(&self) -> Result<(i64, i64)> {
        let query = sql("SELECT COUNT(*) FILTER (WHERE status = 'open'), COUNT(*) FILTER (WHERE status = 'claimed')
                         FROM tickets WHERE sort_key < $1");
        query.bind(RESOLVED).one(&self.base.store).await
    }

    fn select(&self, staff: &Staff, filter: &TicketFilter) -> Result<Query> {
        let mut query = sql("SELECT head FROM tickets WHERE 1 = 1");
        query = match filter.view {
            Some(View::Mine) => query.push(" AND owner = ").push_bind(&staff.username),
            Some(View::Unclaimed) => query.push(" AND status = 'open'"),
            Some(View::Approvals) => query.push(" AND kind = 'write'"),
            Some(View::Overdue) => query.push(" AND ").push(OVERDUE),
            Some(View::Undelivered) => {
                let late = " AND number IN (SELECT number FROM tickets WHERE undelivered_since <= ";
                query.push(late).push_bind(self.late_deliveries()).push(")")
            }
            Some(View::All | View::Resolved) | None => query,
        };
        // Said in terms of the sort key, so that the index skips the other half of the table.
        let by_view = filter.view.filter(|view| *view != View::Undelivered).map(|view| view == View::Resolved);
        let after: Option<(i64, i64)> = filter.cursor.as_deref().map(cursor::read_pair).transpose()?;
        query = match by_view.or(filter.status.map(|status| status == TicketStatus::Resolved)) {
            // Given two lower bounds, SQLite would start each page from this one.
            Some(true) if after.is_none_or(|(key, _)| key <= RESOLVED) => {
                query.push(" AND sort_key > ").push_bind(RESOLVED)
            }
            Some(false) => query.push(" AND sort_key < ").push_bind(RESOLVED),
            _ => query,
        };
        if let Some((key, number)) = after {
            query = query.push(" AND (sort_key, number) > ").push_list([key, number]);
        }
        query = having(query, "status", filter.status);
        query = having(query, "tier", filter.tier);
        query = having(query, "owner", filter.owner.as_ref());
        query = having(query, "queue", filter.queue.as_ref());
        query = having(query, "agent", filter.agent.as_ref());
        query = having(query, "reason", filter.reason);
        query = having(query, "priority", filter.priority);
        query = having(query, "kind", filter.kind);
        Ok(having(query, "trace_id", filter.trace_id.as_ref()))
    }

    /// An outcome made by this time should have been taken.
    fn late_deliveries(&self) -> Timestamp {
        self.base.clock.now() - self.base.config().escalation.deliver_within
    }
}

/// Narrows a query to the rows whose `column` has `value`, if there is one.
pub(super) fn having(query: Query, column: &str, value: Option<impl Param>) -> Query {
    match value {
        Some(value) => query.push(&format!(" AND {column} = ")).push_bind(value),
        None => query,
    }
}
