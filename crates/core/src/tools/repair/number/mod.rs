//! Numbers as people write them, read exactly or not at all.

pub mod chinese;
pub mod english;

use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;

/// Digits in groups of three, or in India's groups of two.
static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(r"^[1-9]([0-9]{0,2}((,[0-9]{3})+|( [0-9]{3})+)|[0-9]?(,[0-9]{2})+,[0-9]{3})(\.[0-9]+)?$")
});

pub fn read(text: &str) -> Option<Decimal> {
    let (sign, text) = signed(text);
    let size = figures(text)
        .or_else(|| slashed(text))
        .or_else(|| if text.is_ascii() { english::read(text) } else { chinese::read(text) });
    size?.checked_mul(sign)
}

/// Splits off a leading sign, as 1 or -1.
pub fn signed(text: &str) -> (Decimal, &str) {
    let text = text.trim();
    let opens_with = |word: &&str| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    match ["-", "负", "負", "零下", "minus ", "negative "].into_iter().find(opens_with) {
        Some(word) => (Decimal::NEGATIVE_ONE, text[word.len()..].trim_start()),
        None => (Decimal::ONE, text.strip_prefix(['+', '正']).unwrap_or(text)),
    }
}

/// A number in JSON's notation, if it fits in 28 digits.
pub fn decimal(text: &str) -> Option<Decimal> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let is_plain = digits.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let mut number = Decimal::from_str_exact(digits).ok().filter(|_| is_plain)?.normalize();
    match exponent.parse::<i32>().ok()? {
        exponent @ ..0 => number.set_scale(number.scale() + exponent.unsigned_abs()).ok()?,
        exponent => number = number.checked_mul(power(exponent.unsigned_abs())?)?,
    }
    Some(number.normalize())
}

pub fn power(exponent: u32) -> Option<Decimal> {
    Decimal::try_from_i128_with_scale(10_i128.checked_pow(exponent)?, 0).ok()
}

/// An unsigned number in digits.
fn figures(text: &str) -> Option<Decimal> {
    if text.starts_with('-') {
        return None;
    }
    decimal(text).or_else(|| GROUPED.is_match(text).then(|| decimal(&text.replace([',', ' '], "")))?)
}

/// `3/4` or `1 3/4`.
fn slashed(text: &str) -> Option<Decimal> {
    let (left, denominator) = text.split_once('/')?;
    let (whole, numerator) = left.trim_end().split_once(' ').unwrap_or(("0", left));
    figures(whole)?.checked_add(divide(figures(numerator.trim())?, figures(denominator.trim())?)?)
}

/// Refuses a quotient that would have to be rounded, such as a third.
fn divide(numerator: Decimal, denominator: Decimal) -> Option<Decimal> {
    let quotient = numerator.checked_div(denominator)?.normalize();
    let is_exact = quotient.mantissa().unsigned_abs() < 10_u128.pow(24) && quotient.scale() < 24;
    (is_exact && quotient.checked_mul(denominator)? == numerator).then_some(quotient)
}

/// The number whose digits after the point are `digits`.
fn fraction_part(digits: &str) -> Option<Decimal> {
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| decimal(&format!("0.{digits}")))?
}
