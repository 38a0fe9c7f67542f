//! What a customer wants, by keywords. A real agent's model does this part.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, PartialEq, Eq)]
pub enum Intent<'a> {
    Person,
    /// An errand with no order number yet.
    WhichOrder,
    Errand {
        order: String,
        errand: Errand<'a>,
    },
    Question,
}

/// Amounts and dates stay in the customer's words, for the engine to repair.
#[derive(Debug, PartialEq, Eq)]
pub enum Errand<'a> {
    Track,
    Refund { amount: Option<&'a str> },
    Move { date: Option<&'a str> },
}

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| reach_core::pattern($pattern));)*
    };
}

patterns! {
    PERSON = r"(?i)\b(human|real person|a person|manager|complain\w*)\b|人工|真人|投诉|经理";
    ORDER = r"(?i)(?-u:\b)A[0-9]{4,}";
    REFUND = r"(?i)\brefund|money back|退款|退我|退钱";
    WANTS_REFUND = r"(?i)(want|like|need) (a|my) (refund|money)|refund (me|my)|要退款|申请退款|退我";
    MOVE = r"(?i)\b(move|change|reschedule)\b.*\bdelivery\b|\bdeliver\b.*\binstead|改到|改约|改成.*送";
    TRACK = r"(?i)\bwhere\b.*\b(order|parcel)|\btrack|到哪|查.*(物流|快递)";
    AMOUNT = r"[$¥￥][0-9]+(\.[0-9]+)?|[0-9]+(\.[0-9]+)? ?(元|块|dollars)";
    DATE = r"(?i)(the )?day after tomorrow|tomorrow|(next )?(mon|tues|wednes|thurs|fri|satur|sun)day|[0-9]{4}-[0-9]{2}-[0-9]{2}|大?后天|明天|下?(周|星期)[一二三四五六日天]|[0-9]+月[0-9]+[日号]";
}

impl<'a> Intent<'a> {
    pub fn of(text: &'a str) -> Self {
        let last = |pattern: &Regex| pattern.find_iter(text).last().map(|found| found.as_str());
        if PERSON.is_match(text) {
            return Self::Person;
        }
        let Some(order) = last(&ORDER) else {
            let is_errand = [&WANTS_REFUND, &MOVE, &TRACK].iter().any(|pattern| pattern.is_match(text));
            return if is_errand { Self::WhichOrder } else { Self::Question };
        };
        let errand = if REFUND.is_match(text) {
            Errand::Refund { amount: last(&AMOUNT) }
        } else if MOVE.is_match(text) {
            Errand::Move { date: last(&DATE) }
        } else {
            Errand::Track
        };
        Self::Errand { order: order.to_uppercase(), errand }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_errand_keeps_the_customers_own_words() {
        let errand = |errand| Intent::Errand { order: "A1042".to_owned(), errand };
        for (text, expected) in [
            ("订单a1042请退我299元", errand(Errand::Refund { amount: Some("299元") })),
            ("Move the delivery of A1042 to next Friday", errand(Errand::Move { date: Some("next Friday") })),
            ("I want a refund", Intent::WhichOrder),
            ("I want a refund\nA1042", errand(Errand::Refund { amount: None })),
            ("How long does a refund take?", Intent::Question),
            ("A1042 到哪了？转人工", Intent::Person),
        ] {
            assert_eq!(Intent::of(text), expected, "{text}");
        }
    }
}
