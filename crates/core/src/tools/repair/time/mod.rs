//! Dates and times in Chinese and English. Every word of a phrase must be understood, or none of it is.

mod calendar;
mod digits;
mod parts;
mod phrases;

use chrono::{DateTime, Datelike, NaiveDate, TimeZone};
use chrono_tz::Tz;
use parts::Parts;

use super::Occasion;
use crate::tools::param::Prefer;
use crate::zoned_text;

const NO_DATE: &str = "is not one exact day of the calendar. Which date is meant, as YYYY-MM-DD?";

/// Gives `YYYY-MM-DD`.
pub fn date(text: &str, prefer: Option<Prefer>, occasion: Occasion) -> Result<String, String> {
    let today = occasion.now.date_naive();
    let is_standard = |date: &NaiveDate| date.year() >= 1000 && date.to_string() == text;
    let date = match text.parse().ok().filter(is_standard) {
        Some(date) => date,
        None => {
            let parts = Parts::read(text).ok_or(NO_DATE)?;
            let days = || calendar::days(&parts, today, occasion.is_write);
            if parts.moves_the_clock() {
                let date = instant(&parts, prefer, occasion)?.date_naive();
                // Models write a plain date as midnight UTC, which is the day before in the Americas.
                let written = parts.offset.and_then(|_| days()).unwrap_or_default();
                if occasion.is_write && !written.is_empty() && !written.contains(&date) {
                    return Err(format!("is on {date} in our time zone. Which date is meant, as YYYY-MM-DD?"));
                }
                date
            } else {
                let days = days().filter(|_| parts.names_a_day()).ok_or(NO_DATE)?;
                choose(&days, today, |day| (day - today).num_days(), prefer, occasion)?
            }
        }
    };
    Ok(date.to_string())
}

/// Gives RFC 3339, with the workspace's offset.
pub fn datetime(text: &str, prefer: Option<Prefer>, occasion: Occasion) -> Result<String, String> {
    let time = match DateTime::parse_from_rfc3339(text) {
        Ok(time) => time.with_timezone(&occasion.now.timezone()),
        Err(_) => {
            let parts = Parts::read(text).ok_or("is not one exact date and time. When is it?")?;
            instant(&parts, prefer, occasion)?
        }
    };
    Ok(zoned_text(time))
}

fn instant(parts: &Parts, prefer: Option<Prefer>, occasion: Occasion) -> Result<DateTime<Tz>, String> {
    let (now, zone) = (occasion.now, occasion.now.timezone());
    if let Some(elapsed) = parts.elapsed() {
        let time = now.checked_add_signed(elapsed).filter(|time| calendar::YEARS.contains(&time.year()));
        return Ok(chrono::SubsecRound::trunc_subsecs(time.ok_or(NO_DATE)?, 0));
    }
    let since_midnight = parts.time_of_day(occasion.is_write)?;
    let days = calendar::days(parts, now.date_naive(), occasion.is_write).ok_or(NO_DATE)?;
    let place = |day: &NaiveDate| {
        let local = day.and_time(chrono::NaiveTime::MIN) + since_midnight;
        match parts.offset {
            Some(offset) => offset.from_local_datetime(&local).single().map(|time| time.with_timezone(&zone)),
            None => zone.from_local_datetime(&local).single(),
        }
    };
    let times: Option<Vec<_>> = days.iter().map(place).collect();
    let times = times.ok_or("falls where the clocks change. When is it, with its UTC offset?")?;
    choose(&times, now, |time| (time - now).num_seconds(), prefer, occasion)
}

/// Picks between the last reading up to `now` and the first from `now` on. `readings` are in order.
fn choose<T: Copy + Ord + std::fmt::Display>(
    readings: &[T],
    now: T,
    distance: impl Fn(T) -> i64,
    prefer: Option<Prefer>,
    occasion: Occasion,
) -> Result<T, String> {
    let past = readings.iter().copied().rfind(|reading| *reading <= now);
    let future = readings.iter().copied().find(|reading| *reading >= now);
    let (Some(past), Some(future)) = (past, future) else { return Ok(past.or(future).ok_or(NO_DATE)?) };
    match prefer {
        Some(Prefer::Past) => Ok(past),
        Some(Prefer::Future) => Ok(future),
        None if occasion.is_write && past != future => Err(format!("could be {past} or {future}. Which is meant?")),
        None => Ok(if -distance(past) < distance(future) { past } else { future }),
    }
}
