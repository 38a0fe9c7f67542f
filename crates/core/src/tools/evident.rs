//! The arguments that a customer's own words make evident. Whatever could be read in two ways is left out.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::repair::{Occasion, Repair};
use super::{PastCall, read_number};
use crate::json::plain_text;
use crate::review::mentions;
use crate::{Language, pattern};

/// In a longer text, too many things could be meant.
const MOST_TOKENS: usize = 80;
/// The most tokens of one date or amount.
const LONGEST_PHRASE: usize = 10;
/// What may stand between a noun and its id, as in "order no. 7" and "订单号是 7".
const LINKS: [&str; 12] = ["#", ":", "：", ".", "no", "number", "id", "is", "号", "编", "是", "为"];
/// With one of these, the customer has left what the session was about.
const OTHERS: [&str; 8] = ["other", "another", "different", "另一", "另外", "其他", "其它", "别的"];

const SIGNS: [char; 10] = ['$', '¥', '￥', '€', '£', '₩', '₹', '₽', '฿', '¢'];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9]+(?:[-_./:,][0-9][A-Za-z0-9]*)*|\S"));
static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Z]{1,4}-?[0-9]{3}"));
static ID_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|_)(?:id|no|sku)$|_number$|[a-z]I[dD]$"));

#[derive(Debug, Default)]
pub struct Evident {
    pub args: Map<String, Value>,
    pub missing: Vec<String>,
    pub question: Option<String>,
}

/// What a customer said, and the action that it is read for.
pub struct Reading<'a> {
    pub words: &'a str,
    /// The arguments as a model sees them.
    pub schema: &'a Value,
    pub description: &'a str,
    /// The session's calls, oldest first.
    pub earlier: &'a [PastCall],
    pub occasion: Occasion,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Date,
    Money,
    Choice,
    Id,
    Other,
}

impl Kind {
    fn of(name: &str, schema: &Value) -> Self {
        match schema["format"].as_str() {
            Some("date" | "date-time") => Self::Date,
            _ if schema["x-currency"].is_string() => Self::Money,
            _ if schema["enum"].is_array() => Self::Choice,
            _ if ID_NAME.is_match(name) || schema["pattern"].is_string() => Self::Id,
            _ => Self::Other,
        }
    }
}

impl Reading<'_> {
    pub fn evident(&self) -> Evident {
        let properties = self.schema["properties"].as_object().into_iter().flatten();
        let params: Vec<_> = properties.map(|(name, schema)| (name, schema, Kind::of(name, schema))).collect();
        let count = |wanted| params.iter().filter(|(.., kind)| *kind == wanted).count();
        let is_number = |schema: &Value| schema["type"] == "integer" || schema["type"] == "number";
        let takes_numbers = params.iter().any(|(_, schema, kind)| *kind != Kind::Id && is_number(schema));
        let mut text = Text::of(self.words);
        let mut args = Map::new();
        // Dates and amounts come first, so that their digits are not taken for ids.
        for wanted in [Kind::Date, Kind::Money, Kind::Choice, Kind::Id] {
            for &(name, schema, kind) in params.iter().filter(|(.., kind)| *kind == wanted) {
                let value = match kind {
                    Kind::Date | Kind::Money => sole(self.phrases(&mut text, schema)).filter(|_| count(kind) == 1),
                    Kind::Choice => self.choice(schema),
                    _ => self.id(&text, name, schema, count(kind) == 1, takes_numbers),
                };
                args.extend(value.map(|value| (name.clone(), value)));
            }
        }
        let required = self.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let property = |name: &str| &self.schema["properties"][name];
        let missing: Vec<_> =
            required.filter(|name| !args.contains_key(*name) && property(name)["default"].is_null()).collect();
        let label = |name: &&str| property(name)["title"].as_str().map_or_else(|| name.replace('_', " "), Into::into);
        let labels: Vec<String> = missing.iter().map(label).collect();
        let question = Language::of(self.words)
            .pick(format!("Could you tell me: {}?", labels.join(", ")), format!("请提供{}。", labels.join("、")));
        let question = (!missing.is_empty()).then_some(question);
        Evident { args, missing: missing.into_iter().map(str::to_owned).collect(), question }
    }

    fn repaired(&self, schema: &Value, text: &str) -> Option<Value> {
        let (mut repair, mut value) = (Repair::new(schema, self.occasion), Value::from(text));
        repair.run(&mut value);
        (repair.problems.is_empty() && !value.is_null()).then_some(value)
    }

    /// Uses up each longest run of tokens that repair can read. A bare number says nothing of what it counts.
    fn phrases(&self, text: &mut Text, schema: &Value) -> Vec<Value> {
        let (mut values, mut start) = (Vec::new(), 0);
        while start < text.tokens.len() {
            let read = |end: usize| {
                let (from, to) = (text.tokens[start].start, text.tokens[end - 1].end);
                let phrase = &self.words[from..to];
                // In "order 2048, ¥20", neither the comma nor the sign makes an amount of 2048.
                let takes_next_sign =
                    phrase.ends_with(SIGNS) && self.words[to..].trim_start().starts_with(char::is_numeric);
                let joins_two = phrase.starts_with(char::is_numeric) && phrase.trim_end_matches(SIGNS).contains(SIGNS);
                if takes_next_sign
                    || joins_two
                    || phrase.trim_matches(|edge: char| !edge.is_alphanumeric() && !SIGNS.contains(&edge)) != phrase
                {
                    return None;
                }
                let is_bare =
                    !phrase.contains(|letter: char| !letter.is_ascii_digit()) || read_number(phrase).is_some();
                Some((end, self.repaired(schema, phrase).filter(|_| !is_bare)?))
            };
            match (start + 1..=text.tokens.len().min(start + LONGEST_PHRASE)).rev().find_map(read) {
                Some((end, value)) => {
                    values.push(value);
                    text.used.push(start..end);
                    start = end;
                }
                None => start += 1,
            }
        }
        values
    }

    fn choice(&self, schema: &Value) -> Option<Value> {
        let own = schema["enum"].as_array()?.iter().filter_map(|choice| Some((choice.as_str()?, choice)));
        let aliases = schema["x-aliases"].as_object().into_iter().flatten().map(|(name, meant)| (name.as_str(), meant));
        let said = own.chain(aliases).filter(|(name, _)| name.len() > 2 && mentions(self.words, name));
        sole(said.map(|(_, meant)| meant.clone()))
    }

    /// A token with digits is this id if it meets its pattern or follows its noun. Where the action has no other id, so
    /// is a code such as `A1042`.
    fn id(&self, text: &Text, name: &str, schema: &Value, is_only_id: bool, takes_numbers: bool) -> Option<Value> {
        let ids: Vec<_> = text.ids().collect();
        if ids.is_empty() {
            return self.remembered(text, name, schema);
        }
        let said = |keyword: &str| schema[keyword].as_str().unwrap_or_default();
        let action = if is_only_id && !takes_numbers { self.description } else { "" };
        let nouns = format!("{} {} {} {action}", name.replace('_', " "), said("title"), said("description"));
        let shape = schema["pattern"].as_str().and_then(|shape| Regex::new(shape).ok());
        let is_meant = |(token, noun): &(&str, Option<&str>)| match &shape {
            Some(shape) => shape.is_match(token),
            None => noun.is_some_and(|noun| mentions(&nouns, noun)) || (is_only_id && CODE.is_match(token)),
        };
        // In "orders 2048 and 2049", only the first follows the noun.
        let meant = sole(ids.iter().copied().filter(is_meant).map(|(token, _)| Value::from(token)))?;
        let meant = plain_text(&meant);
        let has_twin = is_only_id && ids.iter().any(|(other, _)| *other != meant && other.len() == meant.len());
        self.repaired(schema, &meant).filter(|_| !has_twin)
    }

    /// From the latest call that had this id.
    fn remembered(&self, text: &Text, name: &str, schema: &Value) -> Option<Value> {
        // A plain `id` means something else in each action, and a text too long to read may name its own.
        if name == "id" || text.tokens.is_empty() || OTHERS.iter().any(|word| mentions(self.words, word)) {
            return None;
        }
        let known = self.earlier.iter().rev().map(|call| call.values_for(name)).find(|known| !known.is_empty())?;
        let known: Option<Vec<_>> = known.into_iter().map(|value| self.repaired(schema, &plain_text(value))).collect();
        sole(known?)
    }
}

struct Text<'a> {
    words: &'a str,
    /// Byte ranges of `words`.
    tokens: Vec<Range<usize>>,
    /// Ranges of `tokens` that are a date or an amount.
    used: Vec<Range<usize>>,
}

impl<'a> Text<'a> {
    fn of(words: &'a str) -> Self {
        let tokens: Vec<_> = TOKEN.find_iter(words).map(|token| token.range()).take(MOST_TOKENS + 1).collect();
        Self { words, tokens: if tokens.len() > MOST_TOKENS { Vec::new() } else { tokens }, used: Vec::new() }
    }

    fn token(&self, at: usize) -> &'a str {
        &self.words[self.tokens[at].clone()]
    }

    /// Each token that could be an id, with the word that it follows.
    fn ids(&self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        let is_free = |at: &usize| !self.used.iter().any(|used| used.contains(at));
        let is_id = |at: &usize| self.token(*at).contains(|letter: char| letter.is_ascii_digit());
        (0..self.tokens.len()).filter(is_free).filter(is_id).map(|at| (self.token(at), self.noun_before(at)))
    }

    fn noun_before(&self, at: usize) -> Option<&'a str> {
        let last = (0..at).rfind(|at| !LINKS.contains(&self.token(*at).to_lowercase().as_str()))?;
        // One Chinese character is too little to go by.
        let first = if self.token(last).is_ascii() { last } else { last.checked_sub(1)? };
        Some(&self.words[self.tokens[first].start..self.tokens[last].end]).filter(|noun| noun.len() > 3)
    }
}

fn sole(values: impl IntoIterator<Item = Value>) -> Option<Value> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Timestamp;

    fn args(words: &str, schema: &Value, earlier: &[PastCall]) -> Value {
        let now = "2025-03-05T10:00:00+08:00".parse::<Timestamp>().unwrap().utc();
        let occasion =
            Occasion { now: now.with_timezone(&chrono_tz::Asia::Shanghai), is_write: true, is_strict: false };
        Reading { words, schema, description: "为订单退款", earlier, occasion }.evident().args.into()
    }

    #[test]
    fn an_id_that_goes_unsaid_is_the_one_of_the_latest_call_that_had_it() {
        let schema = json!({ "properties": { "order_id": { "type": "string" } } });
        let call = |action: &str, args, result| PastCall { action: action.to_owned(), args, result };
        let first = || call("shop.get_order", json!({ "order_id": "A1" }), json!({ "id": "A1" }));
        for (action, given, result, meant) in [
            ("shop.create_order", json!({}), json!({ "id": 7 }), json!("7")),
            ("shop.track", json!({}), json!({ "data": { "orderId": "B2" } }), json!("B2")),
            ("shop.track", json!({}), json!({ "id": "T", "order": { "id": "B2" } }), json!("B2")),
            ("shop.refund_order", json!({}), json!({ "id": "R9", "parent_order_id": "Z" }), json!("A1")),
            ("shop.list", json!({}), json!({ "orders": [{ "order_id": "B2" }] }), json!("A1")),
            ("shop.exchange", json!({ "order_id": "A1" }), json!({ "order_id": "B2" }), Value::Null),
        ] {
            assert_eq!(
                args("Cancel it", &schema, &[first(), call(action, given, result)])["order_id"],
                meant,
                "{action}"
            );
        }
        for words in ["And my other order?", "另一个订单呢", &format!("{}cancel order 2049", "well ".repeat(80))]
        {
            assert_eq!(args(words, &schema, &[first()]), json!({}), "{words}");
        }
    }

    #[test]
    fn only_what_the_words_make_evident_is_taken() {
        let schema = json!({ "properties": {
            "order_id": { "type": "string", "title": "订单号" },
            "amount": { "type": "integer", "x-unit": "minor", "x-currency": "CNY" },
            "pickup": { "type": "string", "format": "date", "x-prefer": "future" },
            "way": { "type": "string", "enum": ["card", "cash"], "x-aliases": { "现金": "cash" } },
        } });
        for (words, evident) in [
            ("订单 2048 到哪一步了", json!({ "order_id": "2048" })),
            ("帮我看下最近订单", json!({})),
            (
                "订单号是2048，退299元现金，明天取件",
                json!({ "order_id": "2048", "amount": 29900, "way": "cash", "pickup": "2025-03-06" }),
            ),
            (
                "Refund ¥12.50 of A1042 tomorrow.",
                json!({ "order_id": "A1042", "amount": 1250, "pickup": "2025-03-06" }),
            ),
            ("Refund order no. 2048 to my card", json!({ "order_id": "2048", "way": "card" })),
            ("退款 299", json!({})),
            ("订单 2048，", json!({ "order_id": "2048" })),
            ("order 2048 ¥20", json!({ "order_id": "2048", "amount": 2000 })),
            ("My phone is 13800138000, refund my last order", json!({})),
            ("order 2048 or 2049, today or tomorrow, $5", json!({})),
        ] {
            assert_eq!(args(words, &schema, &[]), evident, "{words}");
        }
    }
}
