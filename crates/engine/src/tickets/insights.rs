//! Figures for supervisors, on screen and as CSV.

use chrono::{Days, NaiveDate, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use reach_core::personal::mask;
use reach_core::tickets::insights::{DayFigures, Evidence, Insights, Replay, Spread, TicketFacts};
use reach_core::tickets::{Ticket, Verdict};
use reach_core::traces::AuditEntry;
use reach_core::{AgentName, Permission, Score, Staff, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::IntoParams;

use super::Tickets;
use super::lists::having;
use crate::accounts::require;
use crate::store::{Json, Query, sql};
use crate::{Error, Result, export};

const USUAL_DAYS: u64 = 30;
const MOST_DAYS: i64 = 731;

#[derive(Debug, Deserialize, Serialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct InsightFilter {
    /// The first day, in the workspace's time zone. By default the period is 30 days.
    from: Option<NaiveDate>,
    /// The last day, which is today by default.
    to: Option<NaiveDate>,
    queue: Option<String>,
    agent: Option<AgentName>,
}

/// A filter with its days settled.
struct Selection<'a> {
    filter: &'a InsightFilter,
    first: NaiveDate,
    last: NaiveDate,
    zone: Tz,
}

impl Selection<'_> {
    /// Adds a `WHERE` on `time`, the queue and the agent.
    fn narrow(&self, select: &'static str, time: &str) -> Query {
        let query = sql(select).push(&format!(" WHERE {time} >= ")).push_bind(self.start_of(self.first));
        let query = query.push(&format!(" AND {time} < ")).push_bind(self.start_of(self.last + Days::new(1)));
        having(having(query, "queue", self.filter.queue.as_ref()), "agent", self.filter.agent.as_ref())
    }

    /// Tickets are read a day at a time, so that a long period's rows are never all in memory.
    fn days(&self) -> impl Iterator<Item = Self> {
        let days = self.first.iter_days().take_while(|day| *day <= self.last);
        days.map(|day| Self { first: day, last: day, ..*self })
    }

    /// Where clocks go forward at midnight, the day starts when they have.
    fn start_of(&self, day: NaiveDate) -> Option<Timestamp> {
        let hours = (0..=24).map(|hour| day.and_time(NaiveTime::MIN) + TimeDelta::hours(hour));
        hours.filter_map(|time| time.and_local_timezone(self.zone).earliest()).map(Timestamp::from).next()
    }
}

impl Tickets {
    pub async fn insights(&self, staff: &Staff, filter: &InsightFilter) -> Result<Insights> {
        let (selection, config) = (self.selection(staff, filter)?, self.base.config());
        let evidence = self.evidence(&selection).await?;
        let own_threshold = filter.agent.as_ref().and_then(|agent| config.agent(agent)?.confidence_threshold);
        let threshold = own_threshold.unwrap_or(config.escalation.confidence_threshold);
        let sample_share = self.sample_share(&self.base.store).await?;
        let agents = config.agents.iter().map(|agent| agent.name.clone()).collect();
        let Selection { first, last, zone, .. } = selection;
        let adding_up = tokio::task::spawn_blocking(move || {
            let samples_waiting = evidence.samples.iter().filter(|(_, verdict)| verdict.is_none()).count() as i64;
            let replay = Replay { threshold, sample_share, samples_waiting, points: evidence.replay() };
            let days = evidence.days(first, last, zone);
            Insights { totals: evidence.totals(), days, reasons: evidence.reasons(), replay, agents }
        });
        Ok(adding_up.await?)
    }

    /// One row for each day.
    pub async fn export_days(&self, staff: &Staff, filter: &InsightFilter) -> Result<Vec<u8>> {
        let header = "date tickets resolved breached answers escalations_saved escalation_rate drafts \
                      drafts_sent_unchanged median_seconds_to_claim median_seconds_to_resolve";
        let median = |spread: Option<Spread>| cell(spread.map(|spread| spread.median_ms / 1000));
        let row = |DayFigures { date, figures }| {
            let mut row = vec![date.to_string()];
            let counts =
                [figures.tickets, figures.resolved, figures.breached, figures.answers, figures.escalations_saved];
            row.extend(counts.map(|count| count.to_string()));
            row.push(cell(figures.escalation_rate.map(|rate| format!("{rate:.4}"))));
            row.extend([figures.drafts, figures.drafts_sent_unchanged].map(|count| count.to_string()));
            row.extend([median(figures.time_to_claim), median(figures.time_to_resolve)]);
            row
        };
        let rows = self.insights(staff, filter).await?.days.into_iter().map(row).collect();
        self.export(staff, filter, "days", header, rows).await
    }

    /// One row for each ticket, with personal details masked whoever asks.
    pub async fn export_tickets(&self, staff: &Staff, filter: &InsightFilter) -> Result<Vec<u8>> {
        let header = "number opened claimed resolved kind reason status tier owner agent queue priority breaches \
                      confidence verdict headline";
        let select = "SELECT head, confidence, verdict FROM tickets JOIN ticket_digests USING (number)";
        let (period, mut rows) = (self.selection(staff, filter)?, Vec::new());
        for day in period.days() {
            let query = day.narrow(select, "created_at");
            for (Json(ticket), confidence, verdict) in query.push(" ORDER BY number").all(&self.base.store).await? {
                rows.push(ticket_row(&ticket, confidence, verdict, period.zone));
            }
        }
        self.export(staff, filter, "tickets", header, rows).await
    }

    async fn export(
        &self,
        staff: &Staff,
        filter: &InsightFilter,
        name: &str,
        header: &str,
        rows: Vec<Vec<String>>,
    ) -> Result<Vec<u8>> {
        let detail = json!({ "filter": filter, "rows": rows.len() });
        let mut tx = self.base.store.begin().await?;
        self.base
            .traces
            .audit(&mut tx, AuditEntry { detail, ..AuditEntry::by(&staff.username, "insights.export", name) })
            .await?;
        tx.commit().await?;
        let header = header.split(' ').map(str::to_owned).collect();
        tokio::task::spawn_blocking(|| export::csv(std::iter::once(header).chain(rows))).await?
    }

    fn selection<'a>(&self, staff: &Staff, filter: &'a InsightFilter) -> Result<Selection<'a>> {
        require(staff, Permission::ReadInsights)?;
        let zone = self.base.config().timezone;
        let today = self.base.clock.now().utc().with_timezone(&zone).date_naive();
        let last = filter.to.unwrap_or(today);
        let first = filter.from.or(last.checked_sub_days(Days::new(USUAL_DAYS - 1))).unwrap_or(last);
        if !(0..MOST_DAYS).contains(&(last - first).num_days()) || (last - today).num_days() > MOST_DAYS {
            return Err(Error::invalid(format!("from, to: a period runs forwards, for {MOST_DAYS} days at most")));
        }
        Ok(Selection { filter, first, last, zone })
    }

    async fn evidence(&self, selection: &Selection<'_>) -> Result<Evidence> {
        let store = &self.base.store;
        let select =
            "SELECT kind, reason, created_at, claimed_at, resolved_at, breaches, confidence, verdict, sent_unchanged
                       FROM tickets JOIN ticket_digests USING (number)";
        let facts =
            |(kind, reason, created_at, claimed_at, resolved_at, breaches, confidence, verdict, sent_unchanged)| {
                let confidence = Option::map(confidence, Score::new);
                TicketFacts {
                    kind,
                    reason,
                    created_at,
                    claimed_at,
                    resolved_at,
                    breaches,
                    confidence,
                    verdict,
                    sent_unchanged,
                }
            };
        let mut tickets = Vec::new();
        for day in selection.days() {
            tickets.extend(day.narrow(select, "created_at").all(store).await?.into_iter().map(facts));
        }
        // PostgreSQL sums integers into NUMERIC.
        let answers = "SELECT quarter, CAST(SUM(sent) AS BIGINT), CAST(SUM(saved) AS BIGINT) FROM answer_counts";
        let by_confidence = "SELECT confidence_percent, CAST(SUM(sent) AS BIGINT) FROM answer_counts";
        let by_confidence = selection.narrow(by_confidence, "quarter").push(" GROUP BY confidence_percent");
        let samples = selection.narrow("SELECT confidence, verdict FROM answer_samples", "at").all(store).await?;
        Ok(Evidence {
            tickets,
            answers: selection.narrow(answers, "quarter").push(" GROUP BY quarter").all(store).await?,
            answers_by_confidence: by_confidence.all(store).await?,
            samples: samples.into_iter().map(|(confidence, verdict)| (Score::new(confidence), verdict)).collect(),
        })
    }
}

fn ticket_row(ticket: &Ticket, confidence: Option<f64>, verdict: Option<Verdict>, zone: Tz) -> Vec<String> {
    let life = &ticket.life;
    // Local, and in the form that a spreadsheet reads as a time.
    let time = |time: Option<Timestamp>| cell(time.map(|time| time.utc().with_timezone(&zone).format("%F %T")));
    vec![
        ticket.number.to_string(),
        time(Some(ticket.created_at)),
        time(life.first_claimed_at),
        time(life.resolved_at()),
        life.kind.to_string(),
        ticket.reason.to_string(),
        life.status().to_string(),
        life.role().to_string(),
        cell(life.owner()),
        ticket.caller.agent.to_string(),
        ticket.queue.clone(),
        ticket.priority.to_string(),
        life.breaches.to_string(),
        cell(confidence),
        cell(verdict),
        mask(&ticket.headline),
    ]
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or_default(|value| value.to_string())
}
