//! Holidays and make-up working days, from the files in which people keep them.

mod ical;
mod list;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use chrono::{NaiveDate, TimeDelta};
use regex::Regex;
use serde::Serialize;
use utoipa::ToSchema;

use super::{DayKind, SpecialDay, Zone};
use crate::{Flaw, Timestamp};

const YEARS_AHEAD: i64 = 3;
const LONGEST_NAME: usize = 100;

static WORKED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)[补補]班|(^|[^不])上班|[(（\[【「\s]班([)）\]】」]|$)|^班|(^|[^-\w])work(ing)? ?day";
    crate::pattern(pattern)
});

/// What a file says of the next three years.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct HolidayFile {
    #[schema(value_type = BTreeMap<String, SpecialDay>)]
    pub days: BTreeMap<NaiveDate, SpecialDay>,
    /// The names of what closes no whole day: meetings, observances, cancelled events and rows with no date.
    pub ignored: BTreeSet<String>,
}

impl HolidayFile {
    fn wanted(zone: Zone, now: Timestamp) -> RangeInclusive<NaiveDate> {
        let today = zone.local(now).date();
        today..=today + TimeDelta::days(366 * YEARS_AHEAD)
    }

    fn unless_empty(self, today: NaiveDate) -> Result<Self, Flaw> {
        if self.days.is_empty() {
            let message = format!("the file has no whole-day event from {today} on; export this year's holidays");
            return Err(Flaw::new("no_holidays", message));
        }
        Ok(self)
    }

    fn add(&mut self, date: NaiveDate, kind: Option<DayKind>, name: &str) {
        match kind {
            None => drop(self.ignored.insert(name.to_owned())),
            // A day that is said to be worked is worked, whatever festival falls on it.
            Some(DayKind::Holiday) if self.days.contains_key(&date) => {}
            Some(kind) => drop(self.days.insert(date, SpecialDay { kind, name: name.to_owned() })),
        }
    }
}

fn name_in(text: &str) -> String {
    text.trim().chars().take(LONGEST_NAME).collect()
}
