//! The pieces of which a date or a time is made. At each point of a phrase, the first pattern that matches is taken.

use std::str::FromStr;
use std::sync::LazyLock;

use chrono::FixedOffset;
use regex::{Captures, Regex};

use super::digits;
use super::parts::{Clock, Daypart, Half, Parts, Place, Span, Style, Week, Year, put};

/// These only look exact: "in a few days", and festivals of the lunar calendar.
const IDIOMS: [&str; 7] = ["过两天", "過兩天", "二月二", "三月三", "七月七", "八月十五", "九月九"];

/// Names that a pattern may use in capitals. `END` is the end of a word or a number, even before a Chinese character.
const MACROS: [(&str, &str); 8] = [
    ("WEEKDAY", "(mon|tue|wed|thu|fri|sat|sun)(?:day|sday|nesday|rsday|urday|s|rs?|nes)?END"),
    ("MONTH", "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|tember|ober|ember)?END"),
    ("LENGTH", "(?:(?:[0-9]{1,5}|an? |half an? |半) ?个?半?(?:and a half )?(?:UNIT)(?: and |,? |零|又)?)+"),
    (
        "UNIT",
        "years?|yrs?|months?|fortnights?|weeks?|wks?|days?|hours?|hrs?|h|minutes?|mins?|seconds?|secs?|2th|年|个月|周|星期|礼拜|天|小时|钟头|刻钟|分钟|秒钟?",
    ),
    ("WHICH", "(this past|this coming|this|current|next|following|last|previous|past|coming|upcoming)"),
    ("ZHE", "(上+|下+|这|本)1?"),
    ("NN", "([0-9]{1,2})"),
    ("END", r"(?-u:\b)"),
];

const HOLIDAYS: [(&str, u32, u32); 11] = [
    ("christmas eve|平安夜", 12, 24),
    ("christmas(?: day)?|xmas|圣诞节?", 12, 25),
    ("new year'?s eve", 12, 31),
    ("new year'?s(?: day)?|元旦节?", 1, 1),
    ("valentine'?s(?: day)?|情人节", 2, 14),
    ("halloween", 10, 31),
    ("妇女节", 3, 8),
    ("劳动节", 5, 1),
    ("儿童节", 6, 1),
    ("国庆节", 10, 1),
    ("双11", 11, 11),
];

type Meaning = fn(&Captures<'_>, &mut Parts) -> Option<()>;

#[rustfmt::skip]
const PHRASES: &[(&str, Meaning)] = &[
    ("(?:right |just )?now|at present|at the moment|现在|此刻|目前", |_, parts| put(&mut parts.span, Span::default())),
    // Ranges: 3-4pm is not the 3rd, nor 周三四 the 4th.
    (r"(?:at )?NN(?:[:.][0-9]{2})? ?- ?NN(?:[:.][0-9]{2})? ?[ap]\.?m|周WEEKDAY [1-6](?:[^0-9:点时月日号./-]|$)", |_, _| None),
    ("(?:in |after |再?过)(LENGTH)(?:'? ?time|from now|以?后)?", |found, parts| span(&found[1], 1, parts)),
    ("(LENGTH)(?:ago|earlier|[以之]?前)", |found, parts| span(&found[1], -1, parts)),
    ("(LENGTH)(?:later|hence|from now|[以之]?后)", |found, parts| span(&found[1], 1, parts)),
    ("(?:NN ?(?:minutes?|mins?)?|(?:a )?(quarter)|(half)) (past|after|to|before) NN(?:END| ?([ap])mEND)", minutes_off),
    ("(LENGTH|day |week )(before|after|from)END", |found, parts| {
        parts.needs_anchor = true;
        let length = if found[1].starts_with(['d', 'w']) { format!("1 {}", &found[1]) } else { found[1].to_owned() };
        span(&length, if &found[2] == "before" { -1 } else { 1 }, parts)
    }),
    ("([0-9]{4})[-/. ] ?NN[-/. ] ?NN(?:t|[日号]|END)", year_month_day),
    ("([12][0-9]{3})([01][0-9])([0-3][0-9])END", year_month_day),
    (r"(?:at )?NN:([0-9]{2})(?::([0-9]{2})(?:\.[0-9]+)?)?(?:(z| ?utc| ?gmt)?(?:([+-])([01][0-9]):?([03-4][05]))?)", digital),
    (r"(?:at )?NN(?:[. ]([0-9]{2}))? ?([ap])(?:\.? ?m)?END", |found, parts| {
        half(&found[3], parts)?;
        spoken(found, parts)
    }),
    (r"([ap])\.?mEND", |found, parts| half(&found[1], parts)),
    ("NN[点时](?:钟|整|(半)|([13])刻|NN(?:分(?:NN秒)?)?)?", |found, parts| {
        let minute = found.get(2).map(|_| 30).or(number::<u32>(found, 3).map(|quarters| quarters * 15));
        let (minute, second) = (minute.or(number(found, 4)).unwrap_or(0), number(found, 5).unwrap_or(0));
        put(&mut parts.clock, Clock { hour: number(found, 1)?, minute, second, style: Style::Spoken })
    }),
    ("(?:at )?NN()? ?o'? ?clock", spoken),
    ("(?:at|around|about) NN(?:[. ]([0-9]{2}))?END", spoken),
    ("NN[-/.]NN[-/.]([0-9]{4}|[0-9]{2})END", |found, parts| {
        let (first, last): (u32, i32) = (number(found, 1)?, number(found, 3)?);
        // 21-04-16 could open with its year.
        (last > 31 || first <= 12 && number::<u32>(found, 2)? > 12).then_some(())?;
        year(&found[3], parts)?;
        month_and_day(found, parts)
    }),
    // Before 号 or after a month's name, 5-20 is a range of days.
    ("NN[-/.]NN[日号]", |found, parts| {
        let (month, day) = (number(found, 1)?, number(found, 2)?);
        let could_be_a_range = parts.month.is_some() || found[0].contains('-') && month < day;
        (!could_be_a_range).then(|| date(month, day, parts))?
    }),
    ("NN[-/.]NNEND", |found, parts| parts.month.is_none().then(|| month_and_day(found, parts))?),
    ("([0-9]{4})(?:年|END)|([0-9]{2})年", |found, parts| year(found.get(1).or(found.get(2))?.as_str(), parts)),
    ("NN月份?", |found, parts| put(&mut parts.month, number(found, 1)?)),
    ("MONTH", |found, parts| put(&mut parts.month, found[1].parse::<chrono::Month>().ok()?.number_from_month())),
    ("(?:([1-5])(?:st|nd|rd|th) |第([1-5])个周)WEEKDAY", |found, parts| {
        put(&mut parts.weekday, found[3].parse().ok()?)?;
        put(&mut parts.day, Place::NthWeekday(number(found, 1).or(number(found, 2))?))
    }),
    ("last WEEKDAY (?:of|in) (?:the )?(?:(WHICH month)|MONTH)|最后1个周WEEKDAY", |found, parts| {
        put(&mut parts.weekday, found.get(1).or(found.get(5))?.as_str().parse().ok()?)?;
        put(&mut parts.day, Place::LastWeekday)?;
        scan(found.get(2).or(found.get(4)).map_or("", |month| month.as_str()), parts)
    }),
    ("(?:end|last day) of (?:the )?month|月[底末]", |_, parts| {
        put(&mut parts.day, Place::LastDay)?;
        put(&mut parts.months_away, 0)
    }),
    ("(?:end|last day) of (?:the |this )?year|(?:今年)?年[底末]", |_, parts| {
        parts.year.get_or_insert(Year::Away(0));
        date(12, 31, parts)
    }),
    ("last day of|最后1天|[底末]", |_, parts| put(&mut parts.day, Place::LastDay)),
    ("end of (?:the )?(WHICH monthEND|MONTH$)", |found, parts| {
        put(&mut parts.day, Place::LastDay).and(scan(&found[1], parts))
    }),
    ("(?:北京时间|beijing timeEND)", |_, parts| put(&mut parts.offset, FixedOffset::east_opt(8 * 3600)?)),
    ("(?:utc|gmt)$", |_, parts| put(&mut parts.offset, FixedOffset::east_opt(0)?)),
    ("差(?:NN分钟?|1刻)", |found, parts| put(&mut parts.minutes_off, -number(found, 1).unwrap_or(15))),
    ("NN(?:st|nd|rd|th)(?: day)?END|NN[日号]|the NN$", |found, parts| {
        put(&mut parts.day, Place::Day((1..=3).find_map(|group| number(found, group))?))
    }),
    ("WHICH (week|month|year)END|ZHE个?(周|星期|礼拜|月)", |found, parts| {
        let week = which(found.get(1).or(found.get(3))?.as_str());
        let away = match week { Week::Away(away) => away, Week::Past => -1, Week::Coming => 1 };
        match found.get(2).or(found.get(4))?.as_str() {
            "year" => put(&mut parts.year, Year::Away(away.try_into().ok()?)),
            "month" | "月" => put(&mut parts.months_away, away),
            _ => put(&mut parts.week, Week::Away(away)),
        }
    }),
    ("(?:WHICH |周)?WEEKDAY", |found, parts| {
        found.get(1).map_or(Some(()), |word| put(&mut parts.week, which(word.as_str())))?;
        put(&mut parts.weekday, found[2].parse().ok()?)
    }),
    ("(大*)([今本明去后前])年", |found, parts| put(&mut parts.year, Year::Away(steps(found)?.try_into().ok()?))),
    ("(大*)([今本明昨后前])(?:[天日]|儿个?|(早上?|晨)|(晚上?|夜))", |found, parts| {
        let daypart = found.get(3).map(|_| Daypart::Morning).or(found.get(4).map(|_| Daypart::Night));
        daypart.map_or(Some(()), |daypart| put(&mut parts.daypart, daypart))?;
        put(&mut parts.days_away, steps(found)?)
    }),
    ("(?:(today|this day)|(tomorrow|tmrw?)|yesterday)END", |found, parts| {
        put(&mut parts.days_away, found.get(1).map(|_| 0).or(found.get(2).map(|_| 1)).unwrap_or(-1))
    }),
    ("(to|this |last )?(?:early |late )?(morning|afternoon|evening|night)END", |found, parts| {
        let away = found.get(1).map(|word| if word.as_str() == "last " { -1 } else { 0 });
        away.map_or(Some(()), |away| put(&mut parts.days_away, away))?;
        let daypart = match &found[2] { "morning" => Daypart::Morning, "afternoon" => Daypart::Afternoon, _ => Daypart::Night };
        put(&mut parts.daypart, daypart)
    }),
    ("凌晨", |_, parts| put(&mut parts.half, Half::Am)),
    ("(早上|早晨|清晨|上午|早)|(中午)|(下午|午后)|傍晚|晚上|夜里|夜间|晚", |found, parts| {
        let dayparts = [Daypart::Morning, Daypart::Midday, Daypart::Afternoon];
        let named = (1..).zip(dayparts).find_map(|(group, daypart)| found.get(group).map(|_| daypart));
        put(&mut parts.daypart, named.unwrap_or(Daypart::Night))
    }),
    ("(?:12 ?)?(?:noon|midday)END|正午", |_, parts| fixed(12, 0, 0, parts)),
    // Either end of a day is its midnight, unless the phrase also says "tonight".
    ("midnight tonight|tonight at midnight", |_, parts| put(&mut parts.days_away, 0).and(fixed(24, 0, 0, parts))),
    ("(?:end of (?:the )?day|eod)$", |_, parts| {
        if !parts.names_a_day() {
            parts.days_away = Some(0);
        }
        fixed(23, 59, 59, parts)
    }),
    ("end of(?: (?:the )?dayEND)?", |_, parts| fixed(23, 59, 59, parts)),
    ("NNEND", |found, parts| number(found, 1).map(|number| parts.loose.push(number))),
    ("[ ,./()的在于。-]|(?:the|of|on|at|in|around|about)END", |_, _| Some(())),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = HOLIDAYS.iter().map(|(names, ..)| *names).chain(PHRASES.iter().map(|(pattern, _)| *pattern));
    patterns.map(|pattern| compile(&format!("^(?:{pattern})"))).collect()
});
static LENGTH: LazyLock<Regex> =
    LazyLock::new(|| compile("([0-9]+|half an? |an? |半) ?(个?半|and a half )?个?(月|UNIT)"));

fn compile(pattern: &str) -> Regex {
    let pattern = MACROS.iter().fold(pattern.to_owned(), |pattern, (name, text)| pattern.replace(name, text));
    crate::pattern(&pattern)
}

/// Reads the whole of `text` into `parts`.
fn scan(mut text: &str, parts: &mut Parts) -> Option<()> {
    while !text.is_empty() {
        let (index, found) =
            PATTERNS.iter().enumerate().find_map(|(at, pattern)| Some((at, pattern.captures(text)?)))?;
        match HOLIDAYS.get(index) {
            Some((_, month, day)) => date(*month, *day, parts)?,
            None => PHRASES[index - HOLIDAYS.len()].1(&found, parts)?,
        }
        text = &text[found[0].len()..];
    }
    Some(())
}

fn number<T: FromStr>(found: &Captures<'_>, group: usize) -> Option<T> {
    found.get(group)?.as_str().parse().ok()
}

fn date(month: u32, day: u32, parts: &mut Parts) -> Option<()> {
    put(&mut parts.month, month).and(put(&mut parts.day, Place::Day(day)))
}

fn year(digits: &str, parts: &mut Parts) -> Option<()> {
    let number = digits.parse().ok()?;
    put(&mut parts.year, if digits.len() == 2 { Year::TwoDigits(number) } else { Year::Full(number) })
}

fn year_month_day(found: &Captures<'_>, parts: &mut Parts) -> Option<()> {
    year(&found[1], parts).and(date(number(found, 2)?, number(found, 3)?, parts))
}

/// Two numbers in either order. 3/4 is refused, since it is March in one country and April in the next.
fn month_and_day(found: &Captures<'_>, parts: &mut Parts) -> Option<()> {
    let (first, second): (u32, u32) = (number(found, 1)?, number(found, 2)?);
    (first == second || first.max(second) > 12).then(|| date(first.min(second), first.max(second), parts))?
}

fn which(word: &str) -> Week {
    match word {
        "this past" | "past" => Week::Past,
        "this coming" | "coming" | "upcoming" => Week::Coming,
        "next" | "following" => Week::Away(1),
        "last" | "previous" => Week::Away(-1),
        _ => Week::Away(word.chars().map(|letter| i64::from(letter == '下') - i64::from(letter == '上')).sum()),
    }
}

/// 明 is one ahead and 后 two, and each 大 goes one further.
fn steps(found: &Captures<'_>) -> Option<i64> {
    let further = i64::try_from(found[1].chars().count()).ok()?;
    match (&found[2], further) {
        ("后", _) => Some(2 + further),
        ("前", _) => Some(-2 - further),
        (_, 1..) => None,
        ("明", _) => Some(1),
        ("昨" | "去", _) => Some(-1),
        _ => Some(0),
    }
}

fn span(lengths: &str, sign: i64, parts: &mut Parts) -> Option<()> {
    let mut span = Span::default();
    for found in LENGTH.captures_iter(lengths) {
        let is_half = found[1].starts_with(['h', '半']);
        let halves = if is_half { 1 } else { number(&found, 1).unwrap_or(1) * 2 + i64::from(found.get(2).is_some()) };
        let (total, size) = match found[3].trim_end_matches('s') {
            "year" | "yr" | "年" => (&mut span.months, 12),
            "month" | "月" | "个月" => (&mut span.months, 1),
            "fortnight" => (&mut span.days, 14),
            "week" | "wk" | "周" | "星期" | "礼拜" => (&mut span.days, 7),
            "day" | "天" => (&mut span.days, 1),
            "hour" | "hr" | "h" | "小时" | "钟头" => (&mut span.seconds, 3600),
            "刻钟" => (&mut span.seconds, 900),
            "minute" | "min" | "分钟" => (&mut span.seconds, 60),
            _ => (&mut span.seconds, 1),
        };
        // Half a month or half a week is no exact number of days.
        *total += sign * (halves * size % 2 == 0).then_some(halves * size / 2)?;
    }
    parts.span.replace(span).is_none().then_some(())
}

fn half(letter: &str, parts: &mut Parts) -> Option<()> {
    put(&mut parts.half, if letter == "a" { Half::Am } else { Half::Pm })
}

fn fixed(hour: u32, minute: u32, second: u32, parts: &mut Parts) -> Option<()> {
    put(&mut parts.clock, Clock { hour, minute, second, style: Style::Padded })
}

fn spoken(found: &Captures<'_>, parts: &mut Parts) -> Option<()> {
    let (hour, minute) = (number(found, 1)?, number(found, 2).unwrap_or(0));
    put(&mut parts.clock, Clock { hour, minute, second: 0, style: Style::Spoken })
}

fn digital(found: &Captures<'_>, parts: &mut Parts) -> Option<()> {
    // Without seconds or a zone's name, 10:00-11:00 is a range.
    let is_range = found.get(3).or(found.get(4)).is_none() && found.get(5).is_some_and(|sign| sign.as_str() == "-");
    if is_range {
        return None;
    }
    if found.get(4).or(found.get(5)).is_some() {
        let east = number(found, 6).unwrap_or(0) * 3600 + number(found, 7).unwrap_or(0) * 60;
        let is_west = found.get(5).is_some_and(|sign| sign.as_str() == "-");
        put(&mut parts.offset, FixedOffset::east_opt(if is_west { -east } else { east })?)?;
    }
    let style = if found[1].len() == 2 { Style::Padded } else { Style::Digital };
    let (hour, minute, second) = (number(found, 1)?, number(found, 2)?, number(found, 3).unwrap_or(0));
    put(&mut parts.clock, Clock { hour, minute, second, style })
}

fn minutes_off(found: &Captures<'_>, parts: &mut Parts) -> Option<()> {
    let minutes = number(found, 1).or(found.get(2).map(|_| 15)).unwrap_or(30);
    // "5 to 6" is as likely a range as 5:55.
    let could_be_an_hour = &found[4] == "to" && (minutes <= 12 || Some(minutes) < number(found, 5));
    (minutes < 60 && (minutes % 5 == 0 && !could_be_an_hour || found[0].contains("min"))).then_some(())?;
    put(&mut parts.minutes_off, if matches!(&found[4], "to" | "before") { -minutes } else { minutes })?;
    found.get(6).map_or(Some(()), |letter| half(letter.as_str(), parts))?;
    put(&mut parts.clock, Clock { hour: number(found, 5)?, minute: 0, second: 0, style: Style::Spoken })
}

impl Parts {
    pub fn read(text: &str) -> Option<Self> {
        if IDIOMS.contains(&text) {
            return None;
        }
        let mut parts = Self::default();
        scan(&digits::rewrite(&text.to_lowercase()), &mut parts)?;
        for number in std::mem::take(&mut parts.loose) {
            parts.explain(number)?;
        }
        let has_anchor = parts.days_away.is_some() || parts.day.is_some() || parts.weekday.is_some();
        let is_lost_weekday = matches!(parts.day, Some(Place::NthWeekday(_))) && parts.weekday.is_none();
        let is_lost_end = parts.day == Some(Place::LastDay) && parts.month.is_none() && parts.months_away.is_none();
        // "In three days, on the 9th" names one day twice, where "three days after the 9th" counts from it.
        let is_said_twice = parts.span.is_some() && parts.day.is_some() && !parts.needs_anchor;
        ((has_anchor || !parts.needs_anchor) && !is_lost_weekday && !is_lost_end && !is_said_twice).then_some(parts)
    }
}
