//! Finds the rows whose cells equal a call's arguments, and refuses to guess at a cell that could mean two things.

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};
use indexmap::IndexMap;
use reach_core::json::plain_text;
use reach_core::pattern;
use reach_documents::Sheet;
use regex::Regex;
use rust_decimal::Decimal;
use serde_json::{Map, Value};

const MOST_ROWS: usize = 10_000;

static ROUNDED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d[.,]\d+E\+[12]\d$"));
static YEAR_FIRST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:[ T]0?0:00(?::00)?)?$"));
static HOLDS_A_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\W*\d[\d\W]*$"));

/// `renamed` leads from our name for a column to its header. Every cell is text, so that an id keeps its digits.
pub fn look_up(
    sheet: &Sheet,
    renamed: &IndexMap<String, String>,
    filters: &Map<String, Value>,
) -> Result<Value, String> {
    let position = |name: &str| {
        let header = renamed.get(name).map_or(name, String::as_str);
        let loose = |text: &str| text.to_lowercase().replace([' ', '-'], "_");
        let exact = sheet.columns.iter().position(|column| column == header);
        let found = exact.or_else(|| sheet.columns.iter().position(|column| loose(column) == loose(header)));
        found.ok_or_else(|| format!("it has no column `{header}`; its columns are {}", sheet.columns.join(", ")))
    };
    let mut names = sheet.columns.clone();
    for name in renamed.keys() {
        names[position(name)?].clone_from(name);
    }
    let mut rows: Vec<_> = sheet.rows.iter().collect();
    for (name, value) in filters {
        let at = position(name)?;
        let wanted: Vec<_> =
            value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(Wanted::of).collect();
        let mut kept = Vec::new();
        for row in rows {
            let equals = |found, wanted: &Wanted| Ok::<_, String>(found || wanted.equals(intact(&row[at])?)?);
            if wanted.iter().try_fold(false, equals).map_err(|why| format!("in `{}`, {why}", sheet.columns[at]))? {
                kept.push(row);
            }
        }
        rows = kept;
    }
    if rows.len() > MOST_ROWS {
        return Err(format!("{} rows match, and a look-up gives at most {MOST_ROWS}; narrow it", rows.len()));
    }
    let field = |(name, cell): (&String, &String)| {
        let cell = intact(cell).map_err(|why| format!("in `{name}`, {why}"))?;
        Ok((name.clone(), if cell.is_empty() { Value::Null } else { shown(cell).into() }))
    };
    rows.into_iter().map(|row| names.iter().zip(row).map(field).collect::<Result<Map<_, _>, String>>()).collect()
}

enum Wanted {
    Number(Decimal),
    Date(NaiveDate),
    /// With the workspace's offset, which a cell without one is taken to share.
    Time(DateTime<FixedOffset>),
    Truth(bool),
    Text(String),
}

impl Wanted {
    fn of(value: &Value) -> Self {
        let text = plain_text(value);
        match (value, text.parse(), evident_date(&text)) {
            (Value::Number(_), Ok(number), _) => Self::Number(number),
            (Value::Bool(truth), ..) => Self::Truth(*truth),
            (_, _, Some(date)) => Self::Date(date),
            _ => DateTime::parse_from_rfc3339(&text).map_or_else(|_| Self::Text(text.trim().to_owned()), Self::Time),
        }
    }

    fn equals(&self, cell: &str) -> Result<bool, String> {
        match self {
            Self::Text(text) => Ok(cell == text),
            Self::Truth(truth) => Ok(cell.eq_ignore_ascii_case(if *truth { "true" } else { "false" })),
            Self::Number(number) => match cell.parse::<Decimal>() {
                Ok(found) => Ok(found == *number),
                Err(_) if HOLDS_A_NUMBER.is_match(cell) => {
                    Err(format!("`{cell}` is not a plain number; write it as 1234.5"))
                }
                Err(_) => Ok(false),
            },
            Self::Date(wanted) => match date(cell) {
                Some(found) => Ok(found == *wanted),
                None if cell.contains(char::is_numeric) => {
                    Err(format!("`{cell}` is not a plain date; write it as 2025-03-31"))
                }
                None => Ok(false),
            },
            Self::Time(wanted) => match (DateTime::parse_from_rfc3339(cell), wall_time(cell)) {
                (Ok(found), _) => Ok(found == *wanted),
                (_, Some(found)) => Ok(found == wanted.naive_local()),
                _ if cell.contains(char::is_numeric) => {
                    Err(format!("`{cell}` is not a plain time; write it as 2025-03-31 14:30"))
                }
                _ => Ok(false),
            },
        }
    }
}

fn intact(cell: &str) -> Result<&str, String> {
    if cell.contains('+') && ROUNDED.is_match(cell) {
        return Err(format!(
            "a spreadsheet has rounded a long number to {cell}; format the column as text and enter it again"
        ));
    }
    Ok(cell)
}

fn date(text: &str) -> Option<NaiveDate> {
    let (_, [year, month, day]) = YEAR_FIRST.captures(text)?.extract();
    NaiveDate::from_ymd_opt(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)
}

/// With dots it may be a version, and in another century a code.
fn evident_date(text: &str) -> Option<NaiveDate> {
    date(text).filter(|date| (1900..2100).contains(&date.year()) && !text.contains('.'))
}

fn wall_time(text: &str) -> Option<NaiveDateTime> {
    let (day, time) = text.split_once([' ', 'T']).unwrap_or((text, "0:00"));
    let time = ["%H:%M:%S%.f", "%H:%M"].iter().find_map(|format| NaiveTime::parse_from_str(time, format).ok());
    Some(date(day)?.and_time(time?))
}

fn shown(cell: &str) -> Cow<'_, str> {
    evident_date(cell).map_or(cell.into(), |date| date.to_string().into())
}
