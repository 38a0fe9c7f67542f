//! English numbers: words, digits with a scale such as `2.5k`, and fractions.

use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;

use super::{divide, figures, fraction_part, power};

pub const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
                         sixteen seventeen eighteen nineteen";
pub const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
/// Each with its power of ten, largest first. A small `m` or `g` is likelier metres or grams, so it is not here.
const SCALES: [(&str, u32); 7] = [
    ("trillion tn T", 12),
    ("billion bn bln b B G", 9),
    ("crore crores", 7),
    ("million mil mln mn M", 6),
    ("lakh lakhs", 5),
    ("thousand grand k K", 3),
    ("hundred", 2),
];
const IRREGULAR: [(&str, &str); 10] = [
    ("first", "one"),
    ("second", "two"),
    ("half", "two"),
    ("halve", "two"),
    ("third", "three"),
    ("quarter", "four"),
    ("fifth", "five"),
    ("eighth", "eight"),
    ("ninth", "nine"),
    ("twelfth", "twelve"),
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r"[0-9.]+(,[0-9.]+)*|[A-Za-z]+|[^\s,-]"));

pub fn read(text: &str) -> Option<Decimal> {
    // A hyphen joins words. Before a figure it makes a range, `1k-500`, and at the end it is a ledger's minus.
    if text.split('-').skip(1).any(|after| !after.trim_start().starts_with(char::is_alphabetic)) {
        return None;
    }
    let fold = |word: &str| if word.len() == 1 && word != "A" { word.to_owned() } else { word.to_lowercase() };
    let words: Vec<_> = TOKEN.find_iter(text).map(|word| fold(word.as_str())).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match split(&words, |word| word == "over") {
        Some((numerator, denominator)) => divide(amount(numerator)?, amount(denominator)?),
        None => amount(&words),
    }
}

/// The cardinal's word for an ordinal's: "twenty" for "twentieth".
pub fn cardinal_of(ordinal: &str) -> Option<String> {
    let irregular = IRREGULAR.iter().find(|(word, _)| *word == ordinal).map(|(_, cardinal)| (*cardinal).to_owned());
    irregular
        .or_else(|| ordinal.strip_suffix("ieth").map(|stem| format!("{stem}y")))
        .or_else(|| ordinal.strip_suffix("th").map(str::to_owned))
}

fn amount(words: &[&str]) -> Option<Decimal> {
    cardinal(words).or_else(|| pointed(words)).or_else(|| fraction(words)).or_else(|| {
        // "two and a half million", "half a dozen"
        let (last, times) = words.split_last()?;
        let unit = if is_among("dozen dozens doz dozs", last) { 12.into() } else { power(scale(last)?)? };
        let times = times.strip_suffix(&["a"]).filter(|times| !times.is_empty()).unwrap_or(times);
        let times = times.strip_suffix(&["of"]).unwrap_or(times);
        if scale(last).is_some_and(|size| times.iter().any(|word| scale(word) == Some(size))) {
            return None;
        }
        let plain = || if matches!(times, [] | ["a"]) { Some(Decimal::ONE) } else { cardinal(times) };
        pointed(times).or_else(|| fraction(times)).or_else(plain)?.checked_mul(unit)
    })
}

/// Splits at the largest scale: what stands before multiplies it, and what stands after is added.
fn cardinal(words: &[&str]) -> Option<Decimal> {
    let Some(size) = words.iter().filter_map(|word| scale(word)).max() else { return below_hundred(words) };
    let (left, right) = split(words, |word| scale(word) == Some(size))?;
    let times = match left {
        ["a"] => Decimal::ONE,
        [] if size == 2 => Decimal::ONE,
        // "Five thousand six thousand" is two numbers.
        _ if left.iter().any(|word| scale(word) == Some(size)) => return None,
        _ => cardinal(left)?,
    };
    let (unit, rest) = (power(size)?, right.strip_prefix(&["and"]).unwrap_or(right));
    let rest = if right.is_empty() { Decimal::ZERO } else { cardinal(rest)? };
    (rest < unit).then(|| times.checked_mul(unit)?.checked_add(rest))?
}

fn below_hundred(words: &[&str]) -> Option<Decimal> {
    let small = |word: &str| position(SMALL, word).or_else(|| is_among("nought naught oh", word).then_some(0));
    let tens = |word: &str| position(TENS, word).map(|index| (index + 2) * 10);
    match words {
        [word] => small(word).or_else(|| tens(word)).map(Decimal::from).or_else(|| figures(word)),
        [first, second] => Some((tens(first)? + small(second).filter(|unit| (1..10).contains(unit))?).into()),
        _ => None,
    }
}

fn pointed(words: &[&str]) -> Option<Decimal> {
    let (left, right) = split(words, |word| word == "point")?;
    let each = || right.iter().map(|word| below_hundred(&[word]).map(|digit| digit.to_string())).collect();
    let digits: String =
        below_hundred(right).filter(|_| right.len() == 2).map(|pair| pair.to_string()).or_else(each)?;
    let whole = if left.is_empty() { Decimal::ZERO } else { cardinal(left)? };
    // A figure such as 05 would have lost its zero.
    let is_spelt = right.iter().all(|word| word.len() == 1 || !word.starts_with('0'));
    whole.checked_add(fraction_part(&digits).filter(|_| is_spelt)?)
}

fn fraction(words: &[&str]) -> Option<Decimal> {
    let proper = || {
        let (whole, part) = split(words, |word| word == "and")?;
        // The half of "a million and a half" is half a million.
        whole.last().and_then(|word| scale(word)).is_none_or(|size| size < 3).then_some(())?;
        cardinal(whole)?.checked_add(simple_fraction(part).filter(|part| *part < Decimal::ONE)?)
    };
    proper().or_else(|| simple_fraction(words))
}

fn simple_fraction(words: &[&str]) -> Option<Decimal> {
    let (last, before) = words.split_last()?;
    let singular = last.strip_suffix('s').unwrap_or(last);
    let name = cardinal_of(singular).filter(|_| !is_among("first second", singular))?;
    let denominator = |lead: &[&str]| {
        let spelt = [lead, &[name.as_str()]].concat();
        cardinal(&spelt).or_else(|| cardinal(&[&["a"], &spelt[..]].concat()))
    };
    match before {
        [] if singular == "half" => divide(Decimal::ONE, Decimal::TWO),
        _ if singular != *last => divide(cardinal(before)?, denominator(&[])?),
        // "One hundred fifth" is likelier the 105th.
        ["a" | "one", lead @ ..] if lead.iter().all(|word| scale(word).is_none()) => {
            divide(Decimal::ONE, denominator(lead)?)
        }
        _ => None,
    }
}

/// The words on either side of the last one that `is_it`.
fn split<'a, 'w>(words: &'a [&'w str], is_it: impl Fn(&str) -> bool) -> Option<(&'a [&'w str], &'a [&'w str])> {
    let at = words.iter().rposition(|word| is_it(word))?;
    Some((&words[..at], &words[at + 1..]))
}

fn scale(word: &str) -> Option<u32> {
    SCALES.iter().find(|(names, _)| is_among(names, word)).map(|(_, size)| *size)
}

fn is_among(list: &str, word: &str) -> bool {
    position(list, word).is_some()
}

fn position(list: &str, word: &str) -> Option<usize> {
    list.split(' ').position(|listed| listed == word)
}
