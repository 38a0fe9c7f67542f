//! Times as a clock on the wall shows them, and the instants that they mean.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Weekday};
use chrono_tz::{GapInfo, Tz};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Flaw, Timestamp, time_zone};

/// An IANA time zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, example = "Asia/Shanghai")]
pub struct Zone(pub Tz);

impl Zone {
    pub(super) fn local(self, at: Timestamp) -> NaiveDateTime {
        at.utc().with_timezone(&self.0).naive_local()
    }

    /// A time that the clocks repeat means its first passing, and one that they skip means the end of the skip. So
    /// a later time never means an earlier instant.
    pub(crate) fn instant(self, local: NaiveDateTime) -> Timestamp {
        let instant = local.and_local_timezone(self.0).earliest().or_else(|| GapInfo::new(&local, &self.0)?.end);
        instant.map_or_else(|| local.and_utc().into(), Timestamp::from)
    }

    /// The days whose hours can hold `at` or follow it. Yesterday's may run past midnight.
    pub(super) fn days_around(self, at: Timestamp) -> impl Iterator<Item = NaiveDate> {
        (self.local(at).date() - TimeDelta::days(1)).iter_days()
    }
}

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        time_zone(&name).map(Self)
    }
}

/// From `from` up to, but not including, `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Interval {
    pub from: Timestamp,
    pub to: Timestamp,
}

impl Interval {
    pub fn holds(self, at: Timestamp) -> bool {
        self.from <= at && at < self.to
    }

    /// Cuts the interval wherever the state changes. `state_at` also says until when its answer is sure to hold.
    pub(super) fn cut<T: PartialEq>(self, state_at: impl Fn(Timestamp) -> State<T>) -> Vec<(Self, T)> {
        let mut pieces: Vec<(Self, T)> = Vec::new();
        let mut from = self.from;
        while from < self.to {
            let State { value, until } = state_at(from);
            let to = until.map_or(self.to, |until| until.min(self.to));
            match pieces.last_mut() {
                Some((piece, last)) if *last == value => piece.to = to,
                _ => pieces.push((Self { from, to }, value)),
            }
            from = to;
        }
        pieces
    }
}

/// What is so at one instant, and a later instant before which it does not change.
pub(super) struct State<T> {
    pub value: T,
    pub until: Option<Timestamp>,
}

impl State<bool> {
    pub const ALWAYS: Self = Self { value: true, until: None };

    /// Whether `at` lies in the hours that `hours_on` gives for each day.
    pub fn within(zone: Zone, at: Timestamp, hours_on: impl Fn(NaiveDate) -> Vec<Interval>) -> Self {
        let tomorrow = zone.instant((zone.local(at).date() + TimeDelta::days(1)).into());
        // Where clocks go back across midnight, tomorrow has begun once already.
        let next_look = if tomorrow > at { tomorrow } else { at + crate::Period::minutes(1) };
        match zone.days_around(at).take(3).flat_map(hours_on).filter(|hours| hours.to > at).min() {
            Some(hours) if hours.holds(at) => Self { value: true, until: Some(hours.to) },
            Some(hours) => Self { value: false, until: Some(hours.from) },
            None => Self { value: false, until: Some(next_look) },
        }
    }
}

/// The same hours on some days of each week. They run past midnight unless `to` is after `from`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WeeklyHours {
    #[schema(value_type = Vec<String>, example = json!(["Mon", "Tue"]))]
    pub days: Vec<Weekday>,
    #[schema(value_type = String, example = "09:00")]
    pub from: NaiveTime,
    #[schema(value_type = String, example = "17:00")]
    pub to: NaiveTime,
}

impl WeeklyHours {
    const MOST: usize = 28;

    /// The hours that start on `date`, in order.
    pub(super) fn on(week: &[Self], zone: Zone, date: NaiveDate) -> Vec<Interval> {
        Self::as_on(date.weekday(), week, zone, date)
    }

    /// The hours that would start on `date` if it were a `weekday`.
    pub(super) fn as_on(weekday: Weekday, week: &[Self], zone: Zone, date: NaiveDate) -> Vec<Interval> {
        let interval = |hours: &Self| {
            let last_day = date + TimeDelta::days(i64::from(hours.to <= hours.from));
            Interval { from: zone.instant(date.and_time(hours.from)), to: zone.instant(last_day.and_time(hours.to)) }
        };
        let mut intervals: Vec<_> = week.iter().filter(|hours| hours.days.contains(&weekday)).map(interval).collect();
        intervals.sort();
        intervals
    }

    pub(super) fn check(week: &[Self]) -> Result<(), Flaw> {
        match week.iter().find(|hours| hours.days.is_empty()) {
            Some(hours) => {
                let from = hours.from.format("%H:%M");
                Err(Flaw::new("no_weekday", format!("the hours from {from} are on no day; choose one")).about(from))
            }
            None if week.len() > Self::MOST => {
                Err(Flaw::new("roster_full", format!("there may be at most {} sets of hours", Self::MOST)))
            }
            None => Ok(()),
        }
    }
}
