//! The small differences that turn a sentence into another one: a number, a period, a negation, an opposite verb.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;
use serde::Serialize;
use utoipa::ToSchema;

use crate::tools::read_number;
use crate::{fold, pattern};

/// English stems match at the start of a word. Where one side holds the other, the longer one is found.
const OPPOSITES: &[(&str, &str)] = &[
    (
        "enabl|activat|turn on|switch on|开启|开通|启用|打开|激活",
        "disabl|deactivat|turn off|switch off|关闭|停用|禁用|关掉",
    ),
    (r"open|开户|注册", r"clos|销户|注销"),
    ("lock|block|freez|冻结|锁定", "unlock|unblock|unfreez|解冻|解锁"),
    (r"add(?:ed|ing|s)?(?-u:\b)|添加|新增", "remov|delet|删除|移除"),
    ("link|connect|pair|绑定|连接", "unlink|disconnect|unpair|解绑|解除绑定|断开"),
    ("subscrib|renew|订阅|续费|续订", "unsubscrib|cancel|退订|取消订阅|取消"),
    ("increas|rais|提高|增加|调高", "decreas|lower|reduc|降低|减少|调低"),
    ("upgrad|升级", "downgrad|降级"),
    ("deposit|top up|存款|充值|转入", "withdraw|取款|提现|转出"),
    ("buy|bought|买入|购买", "sell|sold|卖出|出售"),
    ("install|安装", "uninstall|卸载"),
    ("log ?in|sign in|登录", "log ?out|sign out|退出登录|登出"),
    ("start|resum|开始|恢复", "stop|paus|停止|暂停"),
    ("import(?:ed|ing|s)?(?-u:\\b)|upload|导入|上传", "export|download|导出|下载"),
    ("accept|approv|allow|permit|接受|同意|允许", "reject|declin|refus|forbid|prohibit|拒绝|禁止"),
    ("before|之前|以前", "after|之后|以后"),
    ("return|退货", "exchang|换货"),
];

/// Each unit with the smallest unit of its kind, and how many of those it holds.
const PERIODS: &[(&str, &str, u32)] = &[
    ("minute|分钟", "minute", 1),
    ("hour|小时", "minute", 60),
    ("business day|working day|工作日", "working day", 1),
    ("day|天|日", "minute", 24 * 60),
    ("week|周|星期", "minute", 7 * 24 * 60),
    ("month|月", "month", 1),
    ("year|年", "month", 12),
];

static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    let english = r"not|no|never|cannot|without|unable|non|un(?:opened|used|paid|worn|damaged)|[a-z]+n['’]t|cant|wont|dont|didnt|doesnt|isnt|hasnt|havent";
    pattern(&format!(r"(?-u:\b)(?:{english})(?-u:\b)|[不没未无非]"))
});

/// These hold a negating character and negate nothing.
static IDIOM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "能不能|是不是|有没有|可不可|会不会|要不要|行不行|用不用|需不需|支不支|不过|不好意思|不错|非常|除非|未来|无线|无论|无理由|[不没][?。]?$|没有[?。]?$|or not",
    )
});

/// A spelt-out number counts only before a unit, since "one" and "一" are also everyday words.
static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
    let word = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty";
    let periods = PERIODS.iter().map(|(names, ..)| *names).collect::<Vec<_>>().join("|");
    let spelt = format!(r"(?-u:\b)(?:{word})(?:[ -](?:{word}))?|[零一二两三四五六七八九十百千万]+");
    let figures = r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?";
    pattern(&format!(r"({figures}|{spelt})[ -]?个?(?:({periods})|元|块|折|次|件|岁|dollar|percent|times)|({figures})"))
});

static VERBS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let side = |words: &str| {
        let (english, chinese) = words.split_at(words.find(|letter: char| !letter.is_ascii()).unwrap_or(0));
        format!(r"(?-u:\b)(?:{})|{chinese}", english.trim_end_matches('|'))
    };
    OPPOSITES.iter().map(|(one, other)| pattern(&format!("({})|{}", side(other), side(one)))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Contrast {
    Number,
    Period,
    /// A negation, or an opposite verb.
    Polarity,
}

/// What a sentence commits to, apart from its subject.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stance {
    is_negated: bool,
    /// Which side of which pair of opposites it names.
    verbs: BTreeSet<(usize, bool)>,
    numbers: BTreeSet<Decimal>,
    periods: BTreeSet<(&'static str, Decimal)>,
}

impl Stance {
    pub fn of(text: &str) -> Self {
        let text = fold(text.trim());
        let mut stance = Self { is_negated: NEGATION.is_match(&IDIOM.replace_all(&text, "")), ..Self::default() };
        for (pair, verbs) in VERBS.iter().enumerate() {
            stance.verbs.extend(verbs.captures_iter(&text).map(|found| (pair, found.get(1).is_some())));
        }
        for found in QUANTITY.captures_iter(&text) {
            let Some(number) = found.get(1).or(found.get(3)).and_then(|number| read_number(number.as_str())) else {
                continue;
            };
            let named = |unit: regex::Match<'_>| {
                PERIODS.iter().find(|(names, ..)| names.split('|').any(|name| name == unit.as_str()))
            };
            match found.get(2).and_then(named) {
                Some((_, unit, size)) => stance.periods.insert((unit, number.saturating_mul((*size).into()))),
                None => stance.numbers.insert(number),
            };
        }
        stance
    }

    /// The text less its quantities and negations, which leaves what it is about.
    pub fn subject(text: &str) -> String {
        NEGATION.replace_all(&QUANTITY.replace_all(&fold(text), " "), "").into_owned()
    }

    /// How two questions differ. A number that only one of them has is a difference.
    pub fn differs(&self, other: &Self) -> Option<Contrast> {
        self.compare(other, self.periods != other.periods, self.numbers != other.numbers)
    }

    /// How two statements contradict each other. One may give more figures than the other.
    pub fn contradicts(&self, other: &Self) -> Option<Contrast> {
        fn clash<T: Ord>(one: &BTreeSet<T>, other: &BTreeSet<T>) -> bool {
            !one.is_subset(other) && !other.is_subset(one)
        }
        self.compare(other, clash(&self.periods, &other.periods), clash(&self.numbers, &other.numbers))
    }

    /// Whether they name opposite verbs.
    pub fn opposes(&self, other: &Self) -> bool {
        let only_theirs = |verb| other.verbs.contains(&verb) && !self.verbs.contains(&verb);
        self.verbs.difference(&other.verbs).any(|(pair, side)| only_theirs((*pair, !side)))
    }

    fn compare(&self, other: &Self, periods_differ: bool, numbers_differ: bool) -> Option<Contrast> {
        (periods_differ.then_some(Contrast::Period))
            .or(numbers_differ.then_some(Contrast::Number))
            .or((self.opposes(other) || self.is_negated != other.is_negated).then_some(Contrast::Polarity))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Contrast::{Number, Period, Polarity};
    use super::*;

    #[test]
    fn questions_differ_in_what_they_commit_to_and_not_in_how_it_is_spelt() {
        for (one, other, expected) in [
            ("I received the parcel", "I haven’t received the parcel", Some(Polarity)),
            ("How do I lock my card?", "How do I unlock my card?", Some(Polarity)),
            ("怎么绑定手机", "怎么解除绑定手机", Some(Polarity)),
            ("拆封了能退吗", "没拆封能退吗", Some(Polarity)),
            ("拆封了能退吗", "拆封了能不能退", None),
            ("七天后能退吗", "７天后能退吗", None),
            ("Return after two weeks", "Return after 14 days", None),
            ("Return after 7 days", "Return after 7 months", Some(Period)),
            ("Send $1,000", "Send $100", Some(Number)),
            ("Which one is cheaper?", "Which is cheaper?", None),
        ] {
            assert_eq!(Stance::of(one).differs(&Stance::of(other)), expected, "{one} / {other}");
        }
    }

    proptest! {
        #[test]
        fn a_contrast_is_the_same_from_either_side(one in WORDS, other in WORDS) {
            let (one, other) = (Stance::of(&one), Stance::of(&other));
            prop_assert_eq!(one.differs(&other), other.differs(&one));
            prop_assert_eq!(one.differs(&one), None);
            prop_assert!(one.contradicts(&other).is_none() || one.differs(&other).is_some());
        }
    }

    const WORDS: &str = "((not|lock|unlock|open|close|七|天|不|days|[0-9]{1,30}) ?){0,6}";
}
