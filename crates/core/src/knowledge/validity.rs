//! When a version of a document holds.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Timestamp;
use crate::oncall::Zone;

const DATES: [&str; 3] = ["%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日"];
const TIMES: [&str; 4] = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Validity {
    pub effective_from: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
}

impl Validity {
    /// A bare date is the start of that day in `zone`.
    pub fn parse(effective_from: Option<&str>, expires_at: Option<&str>, zone: Tz) -> Result<Self, String> {
        let read = |field: &str, text: Option<&str>| {
            let text = text.map(str::trim).filter(|text| !text.is_empty());
            let wrong = |text| format!("{field}: `{text}` is not a date such as 2025-01-31 or 2025-01-31 09:30");
            text.map(|text| instant(text, zone).ok_or_else(|| wrong(text))).transpose()
        };
        match (read("effective_from", effective_from)?, read("expires_at", expires_at)?) {
            (Some(from), Some(until)) if until <= from => {
                Err("expires_at must be later than effective_from".to_owned())
            }
            (effective_from, expires_at) => Ok(Self { effective_from, expires_at }),
        }
    }

    pub fn has_begun(self, now: Timestamp) -> bool {
        self.effective_from.is_none_or(|from| from <= now)
    }

    pub fn holds(self, now: Timestamp) -> bool {
        self.has_begun(now) && self.expires_at.is_none_or(|until| now < until)
    }
}

fn instant(text: &str, zone: Tz) -> Option<Timestamp> {
    text.parse().ok().or_else(|| {
        let date = DATES.iter().find_map(|format| NaiveDate::parse_from_str(text, format).ok());
        let time = TIMES.iter().find_map(|format| NaiveDateTime::parse_from_str(text, format).ok());
        // A year of two digits is really a day or a month, as in 01/02/25.
        let local = time
            .or(date.map(|date| date.and_time(NaiveTime::MIN)))
            .filter(|local| chrono::Datelike::year(local) > 999)?;
        Some(Zone(zone).instant(local))
    })
}
