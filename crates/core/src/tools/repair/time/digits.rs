//! Rewrites a phrase's number words as digits, so that each form of date needs one pattern.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::tools::repair::number::english::{SMALL, TENS};
use crate::tools::repair::number::{chinese, english};

const TRADITIONAL: &str = "禮個這後號點時鐘週兩聖誕節國慶勞動萬現剛";
const SIMPLIFIED: &str = "礼个这后号点时钟周两圣诞节国庆劳动万现刚";
const ORDINALS: &str = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth";

type Rewrite = fn(&Captures<'_>) -> Option<String>;

static REWRITES: LazyLock<Vec<(Regex, Rewrite)>> = LazyLock::new(|| {
    let (small, tens) = (SMALL.replace(' ', "|"), TENS.replace(' ', "|"));
    let words: Vec<_> = SMALL.split(' ').collect();
    let (units, hours, teens) = (words[1..10].join("|"), words[1..13].join("|"), words[10..].join("|"));
    let below_hundred = format!(r"(?:(?:{tens})(?:[ -]+(?:{units}))?|{small})\b");
    let rewrites: [(String, Rewrite); 7] = [
        ("(?:周|星期|礼拜)([一二三四五六日天1-7])".into(), |found| {
            let index = "一二三四五六日天1234567".chars().position(|name| found[1].starts_with(name))?;
            let day =
                ["mon", "tue", "wed", "thu", "fri", "sat", "sun"][if index < 8 { index.min(6) } else { index - 8 }];
            Some(format!("周{day} "))
        }),
        ("[零〇○一二两三四五六七八九十廿卅百千]+".into(), |found| {
            Some(chinese::read(&found[0])?.to_string())
        }),
        (format!(r"\b((?:{tens})[ -]+)?({ORDINALS}|twelfth|(?:{teens})th|(?:twent|thirt)ieth)\b"), |found| {
            let lead = found.get(1).map_or("", |lead| lead.as_str());
            Some(format!("{}th", english::read(&format!("{lead}{}", english::cardinal_of(&found[2])?))?))
        }),
        (format!(r"\b(?:{small}) (?:thousand|hundred)(?: (?:and )?{below_hundred})?"), cardinal),
        // "Five thirty" is a time, where 5-30 would be a date.
        (format!(r"\b({hours})[ -]+(?:oh[ -]({units})|((?:{tens})(?:[ -]+(?:{units}))?|{teens}))\b"), |found| {
            let minute = english::read(found.get(2).or(found.get(3))?.as_str())?;
            Some(format!("at {} {minute:0>2}", english::read(&found[1])?))
        }),
        (format!(r"\b{below_hundred}"), cardinal),
        (r"\b(an?|[0-9]+) ([a-z]+) and a half\b".into(), |found| {
            Some(format!("{} and a half {}", &found[1], &found[2]))
        }),
    ];
    rewrites.into_iter().map(|(pattern, rewrite)| (crate::pattern(&pattern), rewrite)).collect()
});

fn cardinal(found: &Captures<'_>) -> Option<String> {
    Some(english::read(&found[0])?.to_string())
}

/// Words that make no number stay as they are, and the phrase then fails on them.
pub fn rewrite(text: &str) -> String {
    let simplify = |letter| TRADITIONAL.chars().zip(SIMPLIFIED.chars()).find(|(old, _)| *old == letter);
    let text = text.chars().map(|letter| simplify(letter).map_or(letter, |(_, new)| new)).collect();
    REWRITES.iter().fold(text, |text: String, (pattern, rewrite)| {
        pattern.replace_all(&text, |found: &Captures<'_>| rewrite(found).unwrap_or_else(|| found[0].to_owned())).into()
    })
}
