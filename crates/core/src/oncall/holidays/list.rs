//! Reads a list of holidays that was kept in a spreadsheet.

use std::sync::LazyLock;

use chrono::{Datelike, NaiveDate, TimeDelta, Weekday};
use regex::{Captures, Regex};

use super::{HolidayFile, WORKED, name_in};
use crate::oncall::{DayKind, Zone};
use crate::{Flaw, Timestamp, pattern};

const LARGEST_LIST: usize = 256 << 10;

/// Its number from 1, and its cells.
type Row = (usize, Vec<String>);

/// What a column holds. A heading gives it the first that fits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    /// Dates that are about something else, such as when the row was typed.
    Aside,
    /// Says yes or no.
    IsOff,
    /// Says yes or no, in a calendar's export.
    IsAllDay,
    /// The dates of make-up working days.
    Worked,
    /// 调休: a weekend day that is worked, or a weekday that is not.
    Swapped,
    Last,
    First,
    Name,
    Other,
}

static HEADINGS: LazyLock<[(Column, Regex); 8]> = LazyLock::new(|| {
    [
        (Column::Aside, r"creat|updat|modif|remind|^(back|return|resum)|[创創]建|更新|修改|[发發]布|提醒|[复復]工|返[岗崗]"),
        (Column::IsAllDay, r"^all.?day|全天"),
        (Column::IsOff, r"是否.*[假休]|^is.?(holiday|off)|^(closed|day off)"),
        (Column::Worked, r"[补補上]班|make.?up|^working day"),
        (Column::Swapped, r"^[调調]休"),
        (Column::Last, r"[结結]束|截止|[终終]止|(^|[ _]|date)(end|until|finish|through)(\b|_|date)|^(to|last)(\b|_|date)|date.?to$"),
        (Column::First, r"日期|[开開]始|起始|放假时间|(^|[ _])date|^(start|from|first|observed)(\b|_|date)"),
        (Column::Name, r"名[称稱]|[节節假]日|name|holiday|subject|title|event"),
    ]
    .map(|(column, words)| (column, pattern(&format!("(?i){words}"))))
});
/// A date with its year: first, last, or last with the month in English.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) (?<iso> [0-9]{4} \s*[-/.年]\s* [0-9]{1,2} \s*[-/.月]\s* [0-9]{1,2} | ^20[0-9]{6}$ )
              | (?<either> [0-9]{1,2} [-/.] [0-9]{1,2} [-/.] [0-9]{4} )
              | (?<day_first> [0-9]{1,2} [-\s] [a-z]{3,9} [-,\s]+ [0-9]{4} )
              | (?<month_first> [a-z]{3,9} \s [0-9]{1,2} [,\s]+ [0-9]{4} )",
    )
});
static TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r"T?[0-9]{1,2}:[0-9]{2}[0-9:.+Z]*"));
static RANGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)[-~～–—至到]|\b(to|until)\b"));
static MIDNIGHT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(12:00(:00)? ?am|0?0:00(:00)?)$"));
static NO: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(否|不|no?$|false$|0$)"));

impl HolidayFile {
    pub fn from_tables(tables: &[Vec<Row>], zone: Zone, now: Timestamp) -> Result<Self, Flaw> {
        let (mut file, wanted) = (Self::default(), Self::wanted(zone, now));
        if tables.iter().flatten().flat_map(|(_, cells)| cells).map(String::len).sum::<usize>() > LARGEST_LIST {
            let message = format!("a list may have at most {} KB of text; keep fewer years", LARGEST_LIST >> 10);
            return Err(Flaw::new("too_large", message));
        }
        for table in tables {
            let list = List::of(table);
            for (number, cells) in list.rows {
                let days = list.days_in(cells).map_err(|flaw| flaw.after(format_args!("row {number}:")))?;
                let name = list.name_in(cells);
                if days.is_empty() {
                    file.ignored.insert(name_in(cells.join(" ").trim()));
                }
                for (date, kind) in days.into_iter().filter(|(date, _)| wanted.contains(date)) {
                    file.add(date, Some(kind), &name);
                }
            }
        }
        file.unless_empty(*wanted.start())
    }
}

struct List<'a> {
    columns: Vec<Column>,
    /// Those under the headings.
    rows: &'a [Row],
    /// How to read 01/02/2027, if some other date in the list settles it.
    is_day_first: Option<bool>,
}

impl<'a> List<'a> {
    fn of(table: &'a [Row]) -> Self {
        let headed = table.iter().enumerate().find_map(|(at, (_, cells))| {
            let is_words = !cells.iter().any(|cell| DATE.is_match(cell));
            let rows = &table[at + 1..];
            is_words.then(|| Self::name_columns(cells, rows)).flatten().map(|columns| (columns, rows))
        });
        let (columns, rows) = headed.unwrap_or_else(|| (Self::guess_columns(table), table));
        let dates = rows.iter().flat_map(|(_, cells)| cells).flat_map(|cell| DATE.captures_iter(cell));
        let is_no_month = |part: &&str| part.parse::<u32>().is_ok_and(|number| number > 12);
        let day_at = dates.filter_map(|date| parts(date.name("either")?.as_str()).iter().take(2).position(is_no_month));
        let is_day_first = day_at.map(|at| at == 0).next();
        Self { columns, rows, is_day_first }
    }

    /// Gives nothing unless one of them is where holidays begin.
    fn name_columns(headings: &[String], rows: &[Row]) -> Option<Vec<Column>> {
        let named = |has_asides: bool| {
            let column = |(at, heading): (usize, &String)| {
                let fits = HEADINGS.iter().filter(|(_, words)| words.is_match(heading)).map(|found| found.0);
                let mut fits = fits.filter(|column| has_asides || *column != Column::Aside);
                let column = fits.next().filter(|column| *column != Column::Swapped || has_dates(rows, at));
                column.unwrap_or(Column::Other)
            };
            headings.iter().enumerate().map(column).collect::<Vec<_>>()
        };
        // The only date in a list is the holiday's, whatever else its heading says.
        [true, false].into_iter().map(named).find(|columns| columns.contains(&Column::First))
    }

    /// With no headings, the first column with dates begins a holiday and the second ends it.
    fn guess_columns(rows: &[Row]) -> Vec<Column> {
        let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or_default();
        let mut ends = [Column::First, Column::Last].into_iter();
        (0..width).map(|at| has_dates(rows, at).then(|| ends.next()).flatten().unwrap_or(Column::Other)).collect()
    }

    fn under<'c>(&self, wanted: Column, cells: &'c [String]) -> impl Iterator<Item = &'c str> {
        let cells = self.columns.iter().zip(cells).filter(move |(column, cell)| **column == wanted && !cell.is_empty());
        cells.map(|(_, cell)| cell.as_str())
    }

    fn name_in(&self, cells: &[String]) -> String {
        let is_weekday =
            |cell: &str| cell.parse::<Weekday>().is_ok() || cell.starts_with("星期") || cell.starts_with('周');
        let unheaded =
            self.under(Column::Other, cells).filter(|cell| cell.contains(char::is_alphabetic) && !is_weekday(cell));
        name_in(self.under(Column::Name, cells).chain(unheaded).next().unwrap_or_default())
    }

    fn days_in(&self, cells: &[String]) -> Result<Vec<(NaiveDate, DayKind)>, Flaw> {
        let is_all_day = self.under(Column::IsAllDay, cells).next().map(|cell| !NO.is_match(cell));
        if is_all_day == Some(false) {
            return Ok(Vec::new());
        }
        let dates = |column| self.under(column, cells).map(|cell| self.dates_in(cell)).collect::<Result<Vec<_>, _>>();
        let (mut days, worked) = (dates(Column::First)?.concat(), dates(Column::Worked)?.concat());
        if let (Some(first), Some(last)) = (days.first(), dates(Column::Last)?.concat().last()) {
            days = between(*first, *last)?;
            // A calendar ends a whole day at the midnight that begins the next.
            if is_all_day.is_some()
                && days.len() > 1
                && self.under(Column::Last, cells).any(|cell| MIDNIGHT.is_match(cell))
            {
                days.pop();
            }
        }
        let mut labels = self.under(Column::Name, cells).chain(self.under(Column::Other, cells));
        let says_yes = |cell: &str| ["是", "yes", "y", "true", "1"].contains(&&*cell.to_lowercase());
        // A remark such as "2月7日上班" speaks of another day.
        let is_worked = labels.any(|label| WORKED.is_match(label) && !label.contains(char::is_numeric))
            || self.under(Column::IsOff, cells).any(|cell| NO.is_match(cell))
            || self.under(Column::Worked, cells).any(says_yes);
        let kind = if is_worked { DayKind::Working } else { DayKind::Holiday };
        let worked = worked.into_iter().map(|date| (date, DayKind::Working));
        let swapped = dates(Column::Swapped)?.concat().into_iter().map(|date| match date.weekday() {
            Weekday::Sat | Weekday::Sun => (date, DayKind::Working),
            _ => (date, DayKind::Holiday),
        });
        Ok(days.into_iter().map(|date| (date, kind)).chain(worked).chain(swapped).collect())
    }

    /// One date, several, or a range. A digit that belongs to no date may be a day that would be lost, so it is refused.
    fn dates_in(&self, cell: &str) -> Result<Vec<NaiveDate>, Flaw> {
        let text = TIME.replace_all(cell, "");
        let gaps: Vec<_> = DATE.split(&text).collect();
        if !matches!(cell, "0" | "1") && gaps.iter().any(|gap| gap.contains(char::is_numeric)) {
            return Err(unreadable(cell));
        }
        let mut dates: Vec<NaiveDate> = Vec::new();
        for (found, gap) in DATE.captures_iter(&text).zip(gaps) {
            let date = self.date(&found, cell)?;
            match dates.pop_if(|_| RANGE.is_match(gap)) {
                Some(first) => dates.extend(between(first, date)?),
                None => dates.push(date),
            }
        }
        Ok(dates)
    }

    fn date(&self, found: &Captures<'_>, cell: &str) -> Result<NaiveDate, Flaw> {
        let text = parts(&found[0]).join(" ");
        let read = |format| NaiveDate::parse_from_str(&text, format).map_err(|_| unreadable(cell));
        if found.name("iso").is_some() {
            read("%Y %m %d")
        } else if found.name("day_first").is_some() {
            read("%d %B %Y")
        } else if found.name("month_first").is_some() {
            read("%B %d %Y")
        } else if let Some(is_day_first) = self.is_day_first {
            read(if is_day_first { "%d %m %Y" } else { "%m %d %Y" })
        } else {
            let message = format!("`{cell}` may have its day or its month first; write dates as 2027-01-31");
            let date = Some(read("%d %m %Y")?).filter(|date| date.day() == date.month());
            date.ok_or_else(|| Flaw::new("ambiguous_date", message).about(cell))
        }
    }
}

fn has_dates(rows: &[Row], column: usize) -> bool {
    rows.iter().filter_map(|(_, cells)| cells.get(column)).any(|cell| DATE.is_match(cell))
}

fn parts(date: &str) -> Vec<&str> {
    date.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect()
}

fn unreadable(cell: &str) -> Flaw {
    Flaw::new("bad_date", format!("`{cell}` is no date with its year, such as 2027-01-31")).about(cell)
}

/// With both ends.
fn between(first: NaiveDate, last: NaiveDate) -> Result<Vec<NaiveDate>, Flaw> {
    if last < first || last - first > TimeDelta::days(366) {
        let message = format!("the holiday from {first} must end after it starts, and within a year");
        return Err(Flaw::new("bad_event", message).about(first));
    }
    Ok(first.iter_days().take_while(|date| *date <= last).collect())
}
