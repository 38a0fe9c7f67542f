//! One format for the times that services write in many.

use chrono::{DateTime, NaiveDateTime};
use chrono_tz::Tz;
use serde_json::Value;

use crate::json::plain_text;
use crate::zoned_text;

const LOCAL_FORMATS: [&str; 5] =
    ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%Y/%m/%d %H:%M:%S", "%Y-%m-%d %H:%M", "%Y%m%d%H%M%S"];

/// Rewrites the fields called `names`, at any depth. A value that is no time stays as it is.
pub fn unify(names: &[String], zone: Tz, value: &mut Value) {
    match value {
        Value::Array(rows) => rows.iter_mut().for_each(|row| unify(names, zone, row)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match names.contains(name).then(|| read(&plain_text(field), zone)).flatten() {
                    Some(time) => *field = zoned_text(time).into(),
                    None => unify(names, zone, field),
                }
            }
        }
        _ => {}
    }
}

fn read(text: &str, zone: Tz) -> Option<DateTime<Tz>> {
    let absolute = match (text.parse(), text.len()) {
        (Ok(seconds), 9 | 10) => DateTime::from_timestamp(seconds, 0),
        // 202503051030 is a time in digits as well as a count of milliseconds.
        (Ok(_), 12) if text.starts_with("20") && NaiveDateTime::parse_from_str(text, "%Y%m%d%H%M").is_ok() => {
            return None;
        }
        (Ok(millis), 12 | 13) => DateTime::from_timestamp_millis(millis),
        _ => DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc2822(text)).ok().map(Into::into),
    };
    absolute.map(|time| time.with_timezone(&zone)).or_else(|| {
        let local = LOCAL_FORMATS.iter().find_map(|format| NaiveDateTime::parse_from_str(text, format).ok())?;
        local.and_local_timezone(zone).single()
    })
}
