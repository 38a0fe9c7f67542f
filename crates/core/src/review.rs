//! The rules that a message must pass before a customer sees it.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Language, fold};

/// Only outright promises. A warranty, or "within 3 days", is a fact that a policy may well state.
static PROMISE: LazyLock<Regex> = LazyLock::new(|| {
    let english = r"(?-u:\b)(?:(?:i|we) (?:can |personally |absolutely )?(?:guarantee|promise)|100 ?% (?:guaranteed|safe|certain|effective)|guaranteed (?:to|results|profits?|returns)|risk[- ]free|zero risk|never fails?|lowest price ever)(?-u:\b)";
    let chinese = "我们?(?:向您|向你)?保证|(?:百分之?百|100%|绝对)(?:保证|安全|有效|没问题|不会|能)|零风险|稳赚|包治|包您满意|全网最低|永不(?:损坏|涨价)";
    crate::pattern(&format!("{english}|{chinese}"))
});
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    let english = r"(?:(?-u:\b)(?:not|never|cannot|no|nothing)|n['’]t) (?:[a-z]+ )?";
    crate::pattern(&format!("(?:{english}|(?:不|不能|不敢|不是|无法|并非|没有)(?:保证|做到|说)?)$"))
});
/// How far back a denial is looked for, in bytes.
const DENIAL_REACH: usize = 40;

/// The `review` section of the config.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// Whether the built-in wordings of a promise apply.
    pub over_promising: bool,
    /// More phrases that count as promises.
    pub promises: Vec<String>,
    pub banned_words: Vec<String>,
}

impl Default for Rules {
    fn default() -> Self {
        Self { over_promising: true, promises: Vec::new(), banned_words: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ReviewBreach)]
pub struct Breach {
    pub rule: Rule,
    pub words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ReviewRule)]
pub enum Rule {
    OverPromising,
    BannedWord,
    DeclinedTopic,
}

impl Rules {
    /// `declined` are the topics that the customer wants to hear no more of. No breach means that it may be sent.
    pub fn check(&self, text: &str, declined: &[String]) -> Vec<Breach> {
        let text = plain(text);
        let is_denied =
            |at: usize| DENIAL.is_match(&text[text.floor_char_boundary(at.saturating_sub(DENIAL_REACH))..at]);
        let mut breaches = Vec::new();
        let mut add = |rule, words: &str| {
            let breach = Breach { rule, words: words.to_owned() };
            if !breaches.contains(&breach) {
                breaches.push(breach);
            }
        };
        if self.over_promising {
            let promised = PROMISE.find_iter(&text).filter(|found| !is_denied(found.start()));
            promised.for_each(|found| add(Rule::OverPromising, found.as_str()));
        }
        for (rule, phrases) in [
            (Rule::OverPromising, &self.promises[..]),
            (Rule::BannedWord, &self.banned_words),
            (Rule::DeclinedTopic, declined),
        ] {
            phrases.iter().filter(|phrase| holds(&text, phrase)).for_each(|phrase| add(rule, phrase));
        }
        breaches
    }
}

/// What to tell a model whose message did not pass.
pub fn objection(breaches: &[Breach], language: Language) -> String {
    let reasons: Vec<_> = breaches.iter().map(|breach| breach.explain(language)).collect();
    let opening = language.pick("This cannot be sent. Write it again: ", "此内容不能发送，请重写：");
    format!("{opening}{}", reasons.join(language.pick("; ", "；")))
}

pub fn mentions(text: &str, phrase: &str) -> bool {
    holds(&plain(text), phrase)
}

impl Breach {
    fn explain(&self, language: Language) -> String {
        let why = match self.rule {
            Rule::OverPromising => language.pick(" promises too much", "属于过度承诺"),
            Rule::BannedWord => language.pick(" is a banned word", "是禁用词"),
            Rule::DeclinedTopic => language.pick(" is a topic that the customer declined", "是客户已拒绝的话题"),
        };
        format!("“{}”{why}", self.words)
    }
}

impl std::fmt::Display for Breach {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.explain(Language::En))
    }
}

/// As a reader takes it: whatever its width, case, spacing, emphasis and invisible characters.
fn plain(text: &str) -> String {
    fold(text).replace('*', "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A Latin word counts only whole or as a plural, so that `loan` is in `loans` and `ass` is not in `class`.
fn holds(text: &str, phrase: &str) -> bool {
    let (phrase, in_word) = (plain(phrase), |letter: char| letter.is_ascii_alphanumeric());
    let stands_alone = |(at, _): (usize, &str)| {
        let mut after = text[at + phrase.len()..].split(|letter| !in_word(letter));
        !(phrase.starts_with(in_word) && text[..at].ends_with(in_word))
            && (!phrase.ends_with(in_word) || matches!(after.next(), Some("" | "s" | "es")))
    };
    !phrase.is_empty() && text.match_indices(&phrase).any(stands_alone)
}

#[cfg(test)]
mod tests {
    use Rule::*;

    use super::*;

    #[test]
    fn each_rule_finds_its_words_and_leaves_honest_ones_alone() {
        let words = |list: &[&str]| list.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
        let rules =
            Rules { over_promising: true, promises: words(&["next-day"]), banned_words: words(&["ass", "刷单"]) };
        for (text, rule) in [
            ("I  **guarantee** it arrives today", Some(OverPromising)),
            ("No problem, we promise", Some(OverPromising)),
            ("Next-day delivery", Some(OverPromising)),
            ("这款产品１００％有效", Some(OverPromising)),
            ("It is not guaranteed to arrive, and we can't guarantee it", None),
            ("It isn't entirely risk-free", None),
            ("我们无法保证绝对安全", None),
            ("It has a two-year guarantee", None),
            ("First class, and we assist", None),
            ("帮忙刷\u{200b}单", Some(BannedWord)),
            ("Our LOANS are cheap", Some(DeclinedTopic)),
            ("了解一下loan产品", Some(DeclinedTopic)),
        ] {
            let found: Vec<_> = rules.check(text, &words(&["loan", " "])).iter().map(|breach| breach.rule).collect();
            assert_eq!(found, Vec::from_iter(rule), "{text}");
        }
    }
}
