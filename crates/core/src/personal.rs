//! Finds personal details in Chinese and English text, to mask or remove them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::Language;

const MASK: &str = "****";
/// A field whose name holds one of these is personal, whatever its value looks like.
const PERSONAL_FIELDS: [&str; 18] = [
    "phone",
    "mobile",
    "email",
    "address",
    "street",
    "zip",
    "postcode",
    "passport",
    "idcard",
    "idnumber",
    "cardnumber",
    "电话",
    "手机",
    "邮箱",
    "地址",
    "身份证",
    "证件",
    "卡号",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Email,
    Identity,
    Phone,
    Card,
    Order,
    Address,
    Name,
    /// A value that the ticket holds about its customer.
    Known,
}

/// Where two patterns find the same text, the earlier one names it. A pattern with a group finds only that group.
const PATTERNS: &[(Kind, &str)] = &[
    (Kind::Email, r"(?i)[a-z0-9._%+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+"),
    (
        Kind::Order,
        r"(?i)(?:\b(?:order|tracking|invoice)(?: +(?:number|no\.?|id))?(?: +is)?|订单|单号|运单)(?:编号|号)?[是为]?[ :#]*([a-z-]*[0-9][a-z0-9_-]{3,})",
    ),
    (Kind::Identity, r"\b(?:[0-9]{6} ?(?:19|20)[0-9]{6} ?[0-9]{3}[0-9Xx]|[0-9]{3}-[0-9]{2}-[0-9]{4})\b"),
    (
        Kind::Identity,
        r"(?i)(?:\b(?:passport|ssn|licen[cs]e|id)(?: +(?:number|no\.?))?(?: +is)?|护照|身份证|证件)(?:号码?)?[是为]?[ :#]*([a-z]{0,2}[0-9]{6,}[a-z]?)\b",
    ),
    (Kind::Phone, r"(?:\+?86[ -]?|\b)1[3-9][0-9][ -]?[0-9]{4}[ -]?[0-9]{4}\b"),
    (Kind::Phone, r"\+[0-9](?:[ .()-]{0,2}[0-9]){7,14}\b"),
    (Kind::Phone, r"(?:\([0-9]{3}\) ?|\b(?:1[ .-])?[0-9]{3}[ .-])[0-9]{3}[ .-][0-9]{4}\b"),
    (Kind::Phone, r"(?:\(0[0-9]{2,4}\) ?|\b0[0-9]{2,4}[ -])[0-9]{3,4}[ -]?[0-9]{3,4}\b"),
    (
        Kind::Phone,
        r"(?i)(?:\b(?:phone|tel|mobile|call)[a-z ]{0,12}|电话|手机)(?:号码?)?[是为]?[ :]*([0-9]{3,4}-?[0-9]{4,7})\b",
    ),
    (
        Kind::Card,
        r"\b(?:[0-9]{13,19}|[0-9]{4}(?:[ -][0-9]{4}){3}(?:[ -][0-9]{1,3})?|[0-9]{4}[ -][0-9]{6}[ -][0-9]{5})\b",
    ),
    (Kind::Card, r"(?i)(?:\b(?:ending|ends)(?: in| with)? |尾号[是为]? ?)([0-9]{4})\b"),
    (Kind::Card, r"\b[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[0-9]{1,3})?\b"),
    (Kind::Order, r"#[A-Za-z]{0,3}[0-9]{4,}\b|\b[0-9]{3}-[0-9]{7}-[0-9]{7}\b|\b[A-Za-z]{0,4}-?[0-9]{9,}[A-Z]{0,2}\b"),
    (Kind::Order, r"\b(?:[A-Z]{1,4}-?[0-9]{7,}|[A-Z]{2,4}-(?:19|20)[0-9]{2,6}-[0-9]{3,}|1Z[0-9A-Z]{16})\b"),
    (
        Kind::Address,
        r"\b[0-9]{1,5}[A-Za-z]?,? (?:[A-Z0-9][A-Za-z0-9.']* ){1,4}(?i:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|way|place|pl|terrace|square|parkway)\b(?:\.?,? (?i:apt|apartment|suite|unit|flat)\.? ?#?[A-Za-z0-9-]+)?(?:, [A-Z][A-Za-z]+(?: [A-Z][a-z]+)*){0,3}(?:,? (?:[0-9]{5}(?:-[0-9]{4})?|[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2})\b)?",
    ),
    (Kind::Address, r"(?i)\b[0-9]{1,5} (?:[a-z]+ ){1,2}(?:street|avenue|road|boulevard)\b|\bp\.?o\.? box [0-9]+"),
    (
        Kind::Address,
        r"[\p{Han}&&[^到在是为寄送往至的改成址]]{2,24}(?:路|街|大道|巷|弄|胡同|村|小区|花园|公寓|大厦) ?[0-9一二三四五六七八九十]+ ?(?:号楼|号院|号|弄|栋|幢|单元|组)(?:\p{Han}{0,8}? ?[0-9A-Za-z-]+ ?(?:号楼|号|栋|幢|座|单元|楼|层|室))*(?:[0-9]{3,4}\b)?",
    ),
    (Kind::Name, r"(?:\b(?i:my name is) |\b(?:Mr|Mrs|Ms|Miss|Dr)\.? )([A-Z][a-z]+(?: [A-Z][a-z]+){0,2})"),
    (Kind::Name, r"(?:我叫|我的名字[是叫]|(?:姓名|收件人|收货人|联系人)[是:] ?)(\p{Han}{2,3})(?:[^\p{Han}]|$)"),
    (Kind::Name, r"\b(?:Hi|Hello|Dear) ([A-Z][a-z]+(?: [A-Z][a-z]+)?)[,!:]"),
    (Kind::Name, r"\b(?:I am|I['’]m) ([A-Z][a-z]+ [A-Z][a-z]+)(?:[,.]| and\b)"),
    (Kind::Name, r"{surname}(?:先生|女士|小姐)"),
    (Kind::Name, r"(?:我是|本人)({surname}\p{Han}{1,2})(?:[^\p{Han}]|$)"),
    (Kind::Name, r"我叫({surname}\p{Han}{1,2})"),
];

const SURNAME: &str =
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董潘袁蔡蒋余杜叶程苏魏吕丁沈]";

static DETECTORS: LazyLock<Vec<(Kind, Regex)>> = LazyLock::new(|| {
    // A Han character counts as a letter, so only the ASCII boundary separates it from a number.
    let compile = |pattern: &str| crate::pattern(&pattern.replace(r"\b", r"(?-u:\b)").replace("{surname}", SURNAME));
    PATTERNS.iter().map(|(kind, pattern)| (*kind, compile(pattern))).collect()
});

/// Hides contact and identity details. Order numbers and names stay, since they say which case this is.
pub fn mask(text: &str) -> String {
    rewrite(text, &[], |kind, found| match kind {
        Kind::Order | Kind::Name => found.to_owned(),
        _ => "****".to_owned(),
    })
}

pub(crate) fn mask_field(name: &str, value: &mut Value) {
    match value {
        Value::Null | Value::Bool(_) => {}
        _ if is_personal(name) => *value = MASK.into(),
        Value::String(text) => *text = mask(text),
        Value::Number(number) if mask(&number.to_string()) != number.to_string() => *value = MASK.into(),
        Value::Number(_) => {}
        Value::Array(items) => items.iter_mut().for_each(|item| mask_field(name, item)),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| mask_field(name, value)),
    }
}

pub(crate) fn is_personal(field: &str) -> bool {
    let field = field.to_lowercase().replace(['_', '-', ' '], "");
    PERSONAL_FIELDS.iter().any(|word| field.contains(word))
}

/// Puts a label such as `[phone]` in place of every personal detail, and of each `known` value in any letter case.
pub fn remove(text: &str, known: &[String]) -> String {
    let language = Language::of(text);
    rewrite(text, known, |kind, _| {
        let label = match kind {
            Kind::Email => language.pick("email", "邮箱"),
            Kind::Identity => language.pick("ID number", "证件号"),
            Kind::Phone => language.pick("phone", "电话"),
            Kind::Card => language.pick("card", "卡号"),
            Kind::Order => language.pick("order number", "订单号"),
            Kind::Address => language.pick("address", "地址"),
            Kind::Name | Kind::Known => language.pick("customer", "客户"),
        };
        format!("[{label}]")
    })
}

fn rewrite(text: &str, known: &[String], replacement: impl Fn(Kind, &str) -> String) -> String {
    let narrowed: String = text.chars().map(narrow).collect();
    let known = known_pattern(known).map(|pattern| (Kind::Known, pattern));
    let mut details: Vec<(Range<usize>, Kind)> = (DETECTORS.iter().chain(&known))
        .flat_map(|(kind, pattern)| {
            let found = pattern.captures_iter(&narrowed).filter_map(|found| found.get(1).or(found.get(0)));
            found.map(|found| (found.range(), *kind))
        })
        .collect();
    details.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));

    let mut details = details.into_iter().peekable();
    let mut letters = text.chars().zip(narrowed.char_indices().map(|(offset, _)| offset)).peekable();
    let mut until =
        |end| std::iter::from_fn(|| letters.next_if(|(_, at)| *at < end)).map(|(letter, _)| letter).collect();
    let mut parts: Vec<String> = Vec::new();
    while let Some((mut range, kind)) = details.next() {
        while let Some((overlap, _)) = details.next_if(|(next, _)| next.start < range.end) {
            range.end = range.end.max(overlap.end);
        }
        parts.push(until(range.start));
        parts.push(replacement(kind, &until(range.end)));
    }
    parts.push(until(usize::MAX));
    parts.concat()
}

/// A Chinese input method types digits and signs at full width.
fn narrow(letter: char) -> char {
    match letter {
        '！'..='～' => char::from_u32(u32::from(letter) - 0xfee0).unwrap_or(letter),
        '\u{a0}' | '\u{3000}' => ' ',
        _ => letter,
    }
}

fn known_pattern(known: &[String]) -> Option<Regex> {
    // A short number such as the id `7` would also be found in "7 days".
    let is_telling = |value: &&str| value.chars().count() >= if value.parse::<f64>().is_ok() { 4 } else { 2 };
    let edge = |letter: Option<char>| if letter.is_some_and(|l| l.is_ascii_alphanumeric()) { r"(?-u:\b)" } else { "" };
    let mut choices = Vec::new();
    for value in known.iter().map(|value| value.trim()).filter(is_telling) {
        let value: String = value.chars().map(narrow).collect();
        let (before, after) = (edge(value.chars().next()), edge(value.chars().next_back()));
        choices.push(format!("{before}(?i:{}){after}", regex::escape(&value)));
        // People are also called by one part of their name.
        let words: Vec<&str> = value.split(' ').collect();
        if words.len() <= 3 && words.iter().all(|word| word.len() > 1 && word.chars().all(char::is_alphabetic)) {
            choices.extend(words.iter().map(|word| format!(r"(?-u:\b){word}(?-u:\b)")));
        }
    }
    choices.sort_by_key(|choice| std::cmp::Reverse(choice.len()));
    Regex::new(&choices.join("|")).ok().filter(|_| !choices.is_empty())
}

/// Cuts `text` to `most` characters, but not within a phone number or an email: half of one would escape masking.
pub fn shorten(text: &str, most: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(most) else { return text.to_owned() };
    let is_in_a_token = |letter: char| letter.is_ascii_graphic() && !"\",:".contains(letter);
    let whole = text[..end].trim_end_matches(is_in_a_token);
    format!("{}…", whole.trim_end_matches(|letter: char| letter.is_numeric() || letter == ' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_leaves_no_half_of_a_number_or_an_address() {
        assert_eq!(shorten("Call 138 0013 8000", 15), "Call…");
        assert_eq!(shorten(r#"{"to":"mei@example.com"}"#, 14), r#"{"to":"…"#);
    }

    #[test]
    fn each_kind_of_detail_is_removed() {
        let known = ["Mei Kovacs".to_owned(), "张伟".to_owned(), "7".to_owned()];
        for (text, left) in [
            ("张伟的手机是１３８ 0013 8000，请回电", "[客户]的手机是[电话]，请回电"),
            ("身份证11010519491231002X已核对", "身份证[证件号]已核对"),
            ("订单2048寄到北京市朝阳区建国路88号3号楼502室了", "订单[订单号]寄到[地址]了"),
            ("我是王小明，想改地址", "我是[客户]，想改地址"),
            ("I'm Ann Lee, and W2378156 is late", "I'm [customer], and [order number] is late"),
            ("Hi Ann, ORD-2024-0193 has left", "Hi [customer], [order number] has left"),
            ("退到6222 0210 0112 3456 789", "退到[卡号]"),
            ("Mei (mei.k@example.com, (415) 555-0132) has 7 days", "[customer] ([email], [phone]) has 7 days"),
            ("Send #W2378156 to 317 Elm Street, Suite 461, Austin, TX 78701.", "Send [order number] to [address]."),
        ] {
            assert_eq!(remove(text, &known), left);
        }
    }

    #[test]
    fn amounts_dates_and_periods_stay() {
        for text in
            ["Orders over $1,000.00 placed by 2025-03-05 ship in 3-5 days", "满299元包邮，2025年3月5日起7天内可退"]
        {
            assert_eq!(remove(text, &[]), text);
        }
    }

    #[test]
    fn masking_keeps_the_order_number() {
        assert_eq!(mask("订单号 A1234567，电话13800138000"), "订单号 A1234567，电话****");
    }
}
