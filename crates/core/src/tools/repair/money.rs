//! Amounts of one known currency. The name of any other is not in its vocabulary, so it cannot be taken for this one.

use rust_decimal::Decimal;

use super::{decimal, number};
use crate::tools::param::Unit;

/// ISO 4217 gives these currencies no minor unit, or one of a thousandth. The rest have hundredths.
const WHOLE: &str = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF";
const THOUSANDTHS: &str = "BHD IQD JOD KWD LYD OMR TND";

const YUAN: &str = "元|圆|圓|块钱|塊錢|块|塊";
const DOLLAR: &str = "$|dollars|dollar|bucks|buck";
const CENT: &str = "cents|cent|¢|分";
/// Each currency's own names, the names that it shares, and the names of its hundredth.
const NAMES: [(&str, &str, &str, &str); 20] = [
    ("CNY", "人民币|人民幣|rmb|renminbi|chinese yuan|yuan|kuai|cn¥|¥", YUAN, "分钱|分|fen"),
    ("USD", "美元|美金|美刀|united states|american|u.s.|u.s|us", DOLLAR, "美分|cents|cent|¢|pennies|penny"),
    ("EUR", "欧元|歐元|欧|€|euros|euro", "", "欧分|cents|cent"),
    ("GBP", "英镑|英鎊|镑|£|british|pounds|pound|sterling|quid", "", "便士|pence|pennies|penny|p"),
    ("JPY", "日元|日圆|日圓|日币|円|japanese|yen|jp¥|¥", "", ""),
    ("HKD", "港元|港币|港幣|港圆|hong kong|hk", DOLLAR, CENT),
    ("TWD", "新台币|新臺幣|新台幣|台币|台幣|new taiwan|taiwan|nt$", YUAN, CENT),
    ("MOP", "澳门元|澳门币|澳門元|patacas|pataca", "", "avos"),
    ("SGD", "新加坡元|新元|新币|singapore|s$", DOLLAR, CENT),
    ("AUD", "澳大利亚元|澳元|澳币|australian|au$|a$", DOLLAR, CENT),
    ("CAD", "加拿大元|加元|加币|canadian|ca$|c$", DOLLAR, CENT),
    ("NZD", "新西兰元|纽元|new zealand|nz", DOLLAR, CENT),
    ("CHF", "瑞士法郎|瑞郎|swiss|francs|franc", "", "centimes|rappen"),
    ("KRW", "韩元|韓元|韩币|₩|south korean|korean|won", "", ""),
    ("INR", "印度卢比|卢比|₹|indian|rupees|rupee|rs.|rs", "", "paise|paisa"),
    ("RUB", "俄罗斯卢布|卢布|₽|russian|roubles|rouble|rubles|ruble", "", "kopecks|kopeks"),
    ("THB", "泰铢|฿|thai|baht", "", "satang"),
    ("MYR", "林吉特|令吉|malaysian|ringgit|rm", "", "sen"),
    ("BRL", "雷亚尔|r$|brazilian|reais|real", "", "centavos"),
    ("MXN", "墨西哥比索|mx$|mexican|pesos|peso|$", "", "centavos"),
];

/// Gives the amount in `unit`. A bare number is already in it.
pub fn read(text: &str, currency: &str, unit: Unit) -> Result<Decimal, String> {
    let places = if WHOLE.contains(currency) {
        0
    } else if THOUSANDTHS.contains(currency) {
        3
    } else {
        2
    };
    let minor_units = Decimal::from(10_u32.pow(places));
    let to_unit = if unit == Unit::Minor { minor_units } else { Decimal::ONE };
    let named = || Vocabulary::of(currency).amount(&text.to_lowercase())?.checked_mul(to_unit);
    let bare = number::read(text);
    if bare.is_some_and(|number| !is_plainly_an_amount(text, number, if unit == Unit::Minor { places } else { 0 })) {
        return Err(format!("has no unit, so it could be several amounts of {currency}. How much, with its currency?"));
    }
    let Some(amount) = bare.or_else(named) else {
        return Err(format!("is not an exact amount in {currency}, the only currency taken. How much is it?"));
    };
    if bare.is_none() && places < 3 && may_be_thousands(text, amount / to_unit) {
        return Err("has a point that may separate thousands. How much is it, with no separator?".to_owned());
    }
    match unit {
        Unit::Minor if !amount.is_integer() => {
            Err(format!("is not a whole number of the smallest unit of {currency}. How much is it, with its currency?"))
        }
        Unit::Major if amount.normalize().scale() > places => {
            Err(format!("is finer than the smallest unit of {currency}. How much is it?"))
        }
        _ => Ok(amount),
    }
}

/// `€1.500` is fifteen hundred in much of the world, though `1.500万` is not in doubt.
fn may_be_thousands(text: &str, major: Decimal) -> bool {
    text.split(|sign: char| !sign.is_ascii_digit() && sign != '.').any(|figures| {
        let is_grouped = figures.split_once('.').is_some_and(|(whole, rest)| whole.len() <= 3 && rest.len() == 3);
        is_grouped && decimal(figures).is_some_and(|number| number >= Decimal::ONE && number == major.abs())
    })
}

/// Whether a number with no currency can be taken in a unit that is `places` digits below the major one.
fn is_plainly_an_amount(text: &str, number: Decimal, places: u32) -> bool {
    let is_figures = text.chars().all(|letter| letter.is_ascii_digit() || "+-., ".contains(letter));
    if places == 0 {
        // "Half" is of something, not of a dollar.
        return is_figures || !text.contains('/') && number.abs() >= Decimal::ONE || number.is_zero();
    }
    // A model that counts in cents writes 5900. 五十九 and 59.00 are the customer's words, who does not.
    let has_cents = text.rsplit_once('.').is_some_and(|(_, decimals)| decimals.len() == places as usize);
    number.is_zero() || is_figures && !has_cents
}

struct Vocabulary {
    major: Vec<String>,
    hundredth: &'static str,
}

impl Vocabulary {
    fn of(currency: &str) -> Self {
        let (_, own, shared, hundredth) = NAMES.into_iter().find(|(code, ..)| *code == currency).unwrap_or_default();
        let names = own.split('|').chain(shared.split('|')).filter(|name| !name.is_empty());
        Self { major: names.map(str::to_owned).chain([currency.to_lowercase()]).collect(), hundredth }
    }

    /// In the major unit.
    fn amount(&self, text: &str) -> Option<Decimal> {
        // 块五 is one and a half, and `$5/2` is a price for two.
        if text.starts_with(['块', '塊']) || text.contains('/') && !text.contains(' ') {
            return None;
        }
        let (outer_sign, text) = number::signed(text.trim_end_matches(['整', '正']));
        let (sign, bare) = number::signed(self.after_names(text));
        let major = self.major.iter().map(String::as_str);
        let follows_a_sign = |rest: &str| !bare[..bare.len() - rest.len()].ends_with(char::is_alphabetic);
        let opens_an_amount = |rest: &str| bare.len() < text.len() || follows_a_sign(rest);
        let size = match split_at_name(bare, major) {
            // The 10 of `$5-$10`, `A$10` or "two $10" is no change.
            Some((_, rest)) if opens_an_amount(rest) && decimal(rest.trim()).is_some() => return None,
            Some((whole, rest)) => count(whole)?.checked_add(self.change(self.after_names(rest))?)?,
            None if bare.len() < text.len() => count(bare).or_else(|| self.coins(bare))?,
            None => self.coins(bare)?,
        };
        size.checked_mul(sign.min(outer_sign))
    }

    fn after_names<'t>(&self, mut text: &'t str) -> &'t str {
        while let Some(("", rest)) = split_at_name(text.trim_start(), self.major.iter().map(String::as_str)) {
            text = rest;
        }
        text.trim()
    }

    /// What follows the major unit: the 五 of 三块五, or the "forty" of "three dollars forty".
    fn change(&self, text: &str) -> Option<Decimal> {
        let text = text.trim_start_matches([',', ' ']);
        let text = text.strip_prefix("and ").unwrap_or(text);
        let bare = || match (text, number::read(text)) {
            ("", _) => Some(Decimal::ZERO),
            ("半" | "a half", half) => half,
            // A lone digit is tenths in Chinese, and could be either in English.
            (_, Some(tenths)) if text.chars().count() == 1 => self.has_tenths().then(|| tenths / Decimal::TEN),
            (_, number) => number.filter(|number| number.is_integer() && !self.hundredth.is_empty()).map(hundredths),
        };
        bare().or_else(|| self.coins(text)).filter(|change| (Decimal::ZERO..Decimal::ONE).contains(change))
    }

    /// 五毛二, 五角二分, or "fifty cents".
    fn coins(&self, text: &str) -> Option<Decimal> {
        let of_hundredths = |text: &str| match split_at_name(text, self.hundredth.split('|'))? {
            (number, "") => count(number).map(hundredths),
            _ => None,
        };
        let tenths =
            split_at_name(text, ["毛钱", "角钱", "毛", "角", "jiao"].into_iter()).filter(|_| self.has_tenths());
        let Some((tenths, rest)) = tenths else { return of_hundredths(text) };
        let rest = match rest.trim() {
            "" => Decimal::ZERO,
            rest => of_hundredths(rest).or_else(|| count(rest).map(hundredths))?,
        };
        (rest < Decimal::new(1, 1)).then_some(count(tenths)? / Decimal::TEN)?.checked_add(rest)
    }

    fn has_tenths(&self) -> bool {
        self.major.iter().any(|name| name == "块")
    }
}

fn hundredths(count: Decimal) -> Decimal {
    count / Decimal::ONE_HUNDRED
}

/// Next to a currency, "a" is one, a small `m` is a million, and `w` is 万.
fn count(text: &str) -> Option<Decimal> {
    match text.trim().trim_end_matches('-') {
        "a" => Some(Decimal::ONE),
        text => {
            let scaled = |(short, scale)| number::read(&format!("{}{scale}", text.strip_suffix(short)?));
            number::read(text).or_else(|| [('m', 'M'), ('w', '万')].into_iter().find_map(scaled))
        }
    }
    .filter(|count| !count.is_sign_negative())
}

/// The text on either side of the first name that is not part of a longer word.
fn split_at_name<'t, 'n>(text: &'t str, names: impl Iterator<Item = &'n str>) -> Option<(&'t str, &'t str)> {
    let is_letter = |letter: char| letter.is_ascii_alphabetic();
    let found = names.filter(|name| !name.is_empty()).flat_map(|name| text.match_indices(name)).filter(|(at, name)| {
        let runs_on = name.ends_with(is_letter) && text[at + name.len()..].starts_with(is_letter);
        !(runs_on || name.starts_with(is_letter) && text[..*at].ends_with(is_letter))
    });
    let (at, name) = found.min_by_key(|(at, name)| (*at, std::cmp::Reverse(name.len())))?;
    Some((&text[..at], &text[at + name.len()..]))
}
