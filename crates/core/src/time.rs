//! Instants and lengths of time, as the API and the config file spell them.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, TimeZone, Utc};
use chrono_tz::{TZ_VARIANTS, Tz};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::did_you_mean;

/// An instant, to the millisecond. It is written as RFC 3339 and stored as an integer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(into = "String", try_from = "String")]
#[schema(value_type = String, format = DateTime)]
pub struct Timestamp(i64);

impl Timestamp {
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    pub const fn millis(self) -> i64 {
        self.0
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    /// Zero when `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Period {
        Period::millis(u64::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(0))
    }
}

impl<Zone: TimeZone> From<DateTime<Zone>> for Timestamp {
    fn from(time: DateTime<Zone>) -> Self {
        Self(time.timestamp_millis())
    }
}

impl Add<Period> for Timestamp {
    type Output = Self;

    fn add(self, period: Period) -> Self {
        Self(self.0.saturating_add_unsigned(period.0))
    }
}

impl Sub<Period> for Timestamp {
    type Output = Self;

    fn sub(self, period: Period) -> Self {
        Self(self.0.saturating_sub_unsigned(period.0))
    }
}

impl FromStr for Timestamp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        DateTime::parse_from_rfc3339(text)
            .map(Self::from)
            .map_err(|_| format!("`{text}` is not an RFC 3339 time such as 2025-01-31T09:30:00+08:00"))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.utc().to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

/// A length of time, to the millisecond. It is written like `90s`, `5m` or `1h 30m`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, ToSchema)]
#[serde(into = "String", try_from = "Value")]
#[schemars(with = "String")]
#[schema(value_type = String, example = "5m")]
pub struct Period(u64);

impl Period {
    pub const ZERO: Self = Self(0);
    /// Keeps every deadline within the years that RFC 3339 can spell.
    const LONGEST: Self = Self::days(36_525);

    pub const fn millis(millis: u64) -> Self {
        Self(millis)
    }

    pub const fn seconds(seconds: u64) -> Self {
        Self(seconds * 1000)
    }

    pub const fn minutes(minutes: u64) -> Self {
        Self::seconds(minutes * 60)
    }

    pub const fn hours(hours: u64) -> Self {
        Self::minutes(hours * 60)
    }

    pub const fn days(days: u64) -> Self {
        Self::hours(days * 24)
    }

    pub const fn as_millis(self) -> u64 {
        self.0
    }

    pub const fn duration(self) -> Duration {
        Duration::from_millis(self.0)
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // The parser reads `M` as months, which is never what `5M` on a timer means.
        let duration = humantime::parse_duration(&text.to_lowercase())
            .map_err(|_| format!("`{text}` is not a length of time such as 30s, 5m or 2h"))?;
        u64::try_from(duration.as_millis())
            .ok()
            .map(Self)
            .filter(|period| *period <= Self::LONGEST)
            .ok_or_else(|| format!("`{text}` is longer than 100 years"))
    }
}

/// From any value, so that `300` is told what it lacks instead of that it is no string.
impl TryFrom<Value> for Period {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.duration()).fmt(f)
    }
}

/// RFC 3339 with the zone's offset. Before standard time an offset has seconds, which it cannot spell, so that is UTC.
pub fn zoned_text(time: DateTime<Tz>) -> String {
    let time = time.fixed_offset();
    if time.offset().local_minus_utc() % 60 == 0 { time.to_rfc3339() } else { time.to_utc().to_rfc3339() }
}

/// Finds an IANA time zone, in any letter case.
pub fn time_zone(name: &str) -> Result<Tz, String> {
    TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let hint = did_you_mean(name, TZ_VARIANTS.iter().map(|zone| zone.name()));
        format!("`{name}` is not a time zone such as Asia/Shanghai{hint}")
    })
}

macro_rules! written_as_text {
    ($($name:ty),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }
    )*};
}

written_as_text!(Timestamp, Period);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instant_is_written_in_utc_with_milliseconds() {
        let instant: Timestamp = "2024-01-31T23:30:00+08:00".parse().unwrap();
        assert_eq!(instant.to_string(), "2024-01-31T15:30:00.000Z");
    }

    #[test]
    fn a_capital_m_is_minutes() {
        assert_eq!("5M".parse(), Ok(Period::minutes(5)));
    }

    #[test]
    fn a_bare_number_is_told_that_it_needs_a_unit() {
        let refusal = serde_json::from_str::<Period>("300").unwrap_err().to_string();
        assert!(refusal.starts_with("`300` is not a length of time such as 30s"), "{refusal}");
    }

    #[test]
    fn a_period_reads_back_as_it_was_written() {
        for period in [Period::ZERO, Period::millis(1500), Period::days(90), Period::days(365)] {
            assert_eq!(period.to_string().parse(), Ok(period));
        }
    }
}
