//! Repair, through the door that calls use: a parameter as the config file has it, and a value as a model wrote it.

use chrono::{Days, NaiveDate, TimeZone};
use chrono_tz::Asia::Shanghai;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::Occasion;
use crate::Scope;
use crate::json::plain_text;
use crate::tools::{Params, Signature};

/// In a table, stands for a question in place of a value.
const ASKS: &str = "?";

/// A write, on the morning of Wednesday 5 March 2025.
fn occasion() -> Occasion {
    Occasion { now: Shanghai.with_ymd_and_hms(2025, 3, 5, 10, 0, 0).unwrap(), is_write: true, is_strict: false }
}

fn bind(params: Value, raw: Value, occasion: Occasion) -> Result<Value, String> {
    let schema = serde_json::from_value::<Params>(params).unwrap().schema().unwrap();
    Ok(Signature::new(schema, &[]).unwrap().bind(raw, &Scope::default(), occasion)?.values)
}

fn repaired(param: &Value, written: impl Into<Value>) -> Option<Value> {
    bind(json!({ "it": param }), json!({ "it": written.into() }), occasion()).ok().map(|mut args| args["it"].take())
}

/// Each row is a result, then the phrases that give it, parted by `|`.
#[track_caller]
fn check(param: &Value, table: &[(&str, &str)]) {
    let cases = table.iter().flat_map(|(expected, phrases)| phrases.split('|').map(move |phrase| (*expected, phrase)));
    let misread = cases.filter_map(|(expected, phrase)| {
        let got = repaired(param, phrase).map_or(ASKS.into(), |value| plain_text(&value).into_owned());
        (got.trim_end_matches(":00+08:00") != expected).then(|| format!("{phrase} gave {got}, not {expected}"))
    });
    assert_eq!(misread.collect::<Vec<_>>(), [""; 0]);
}

fn money(currency: &str) -> Value {
    json!({ "type": "money", "unit": "minor", "currency": currency })
}

#[test]
fn dates_count_from_when_the_customer_spoke() {
    check(
        &json!({ "type": "date" }),
        &[
            (
                "2025-03-06",
                "明天|明儿|tomorrow|Tomorrow morning|２０２５－０３－０６|20250306|二〇二五年三月六日|6 March 2025",
            ),
            ("2025-03-08", "大后天|三天后|3天以后|in three days|this Saturday|本周六|这个礼拜六|2 days after tomorrow"),
            ("2025-03-03", "前天|the day before yesterday|two days ago|这周一"),
            ("2025-03-14", "下周五|下个星期五|next Friday|Friday next week|Fri, 14 Mar 2025|14/03/2025|3/14/2025"),
            ("2025-03-19", "两周后|下下周三|in a fortnight|two weeks from today"),
            ("2025-03-31", "月底|本月最后一天|end of the month|end of this month|last day of the month"),
            ("2025-04-30", "下个月底|下月30号|end of next month|the last Wednesday of next month"),
            ("2025-12-31", "年底|今年年底|end of the year|2025年12月31日（周三）"),
            ("2024-12-25", "去年圣诞节|Christmas last year|December 25th, 2024"),
        ],
    );
}

#[test]
fn a_date_that_is_impossible_vague_or_twofold_is_asked_about() {
    check(
        &json!({ "type": "date" }),
        &[
            (ASKS, "2025-02-29|4月31日|Monday 6 March 2025|13/13/2025|0000-01-01"),
            (ASKS, "下周|下周末|过几天|下月初|soon|next week|a few days ago|三个工作日后|农历八月十五|春节"),
            (ASKS, "明天或后天|不是明天|not tomorrow|周五之前|3-5天后|2025 May 5-20|03/04/2025"),
            (ASKS, "周五|Friday|15号|June 1|2025-03-06T23:00:00Z"),
        ],
    );
    let last_week_of_may = Occasion { now: Shanghai.with_ymd_and_hms(2025, 5, 27, 10, 0, 0).unwrap(), ..occasion() };
    assert!(bind(json!({ "it": { "type": "date" } }), json!({ "it": "本周末" }), last_week_of_may).is_err());
}

#[test]
fn prefer_chooses_between_past_and_future_and_a_read_takes_the_nearer() {
    check(&json!({ "type": "date", "prefer": "future" }), &[("2025-03-10", "周一|Monday"), ("2028-02-29", "2月29日")]);
    check(&json!({ "type": "date", "prefer": "past" }), &[("2025-03-03", "周一"), ("2025-01-31", "the 31st")]);
    let read =
        bind(json!({ "it": { "type": "date" } }), json!({ "it": "周一" }), Occasion { is_write: false, ..occasion() });
    assert_eq!(read.unwrap()["it"], "2025-03-03");
}

#[test]
fn times_are_in_the_workspace_s_zone() {
    check(
        &json!({ "type": "datetime" }),
        &[
            ("2025-03-06T15:30", "明天下午三点半|明天15:30|tomorrow at 3:30 p.m.|half past three tomorrow afternoon"),
            ("2025-03-06T15:30", "2025-03-06T07:30:00Z|2025-03-06 07:30 UTC|北京时间明天15:30|2025/3/6 15:30"),
            ("2025-03-06T14:45", "明天下午差一刻三点|明天下午两点三刻|a quarter to 3 pm tomorrow"),
            ("2025-03-05T11:30", "一个半小时后|90分钟后|再过六刻钟|in an hour and a half|今天中午11点半"),
            ("2025-03-06T00:00", "今晚12点|midnight tonight"),
            (ASKS, "明天|明天下午|明天三点|tomorrow at 8|tomorrow 25:00|明天10:00-11:00|tomorrow 3pm EST"),
        ],
    );
}

#[test]
fn a_range_an_idiom_or_a_slip_is_no_date() {
    let slips = "Friday the 12th|3月12日周五";
    check(
        &json!({ "type": "date", "prefer": "future" }),
        &[
            (ASKS, "周三四|下周一二|3-5号|过两天|八月十五|最后一天|3个月后的15号|in 3 days, March 8"),
            (ASKS, slips),
            ("2025-03-14", "Friday the 14th"),
            ("2025-03-07", "再过两天"),
        ],
    );
    check(
        &json!({ "type": "datetime", "prefer": "future" }),
        &[
            (
                ASKS,
                "3-4pm|Friday 3 - 4:30 p.m.|5 to 6 pm|tomorrow 10 to 11 am|周三四下午三点|3, 4pm|15 to 17|明天夜里5点",
            ),
            ("2025-03-06T17:55", "5 minutes to 6 pm tomorrow"),
            ("2025-03-06T15:00", "周四15点"),
        ],
    );
}

#[test]
fn an_amount_whose_unit_is_in_doubt_is_asked_about() {
    check(&money("CNY"), &[(ASKS, "五十九|一百二|2k|59.00|1,299.00|块五|百八十块"), ("1200000", "1.2w元|1200000.0")]);
    check(
        &json!({ "type": "money", "unit": "major", "currency": "USD" }),
        &[
            (ASKS, "A$50|a $50|two $20|$5/2|half|1/2|three quarters|5-|a million and a half"),
            ("59", "59.00|fifty-nine|59$"),
        ],
    );
}

#[test]
fn a_time_that_the_clocks_skip_is_asked_about() {
    let in_chicago = Occasion { now: occasion().now.with_timezone(&chrono_tz::America::Chicago), ..occasion() };
    let reply = bind(json!({ "it": { "type": "datetime" } }), json!({ "it": "2025-03-09 02:30" }), in_chicago);
    assert!(reply.unwrap_err().contains("the clocks change"));
}

#[test]
fn numbers_are_read_exactly_or_not_at_all() {
    check(
        &json!({ "type": "number" }),
        &[
            ("15000", "一万五|1.5万|壹万伍仟|15k|15,000|１５０００|fifteen thousand|1.5e4"),
            ("305", "三百零五|三〇五|three hundred and five"),
            ("-2.5", "负二点五|minus two and a half|−2.5|-5/2"),
            ("400000000", "四万万|4亿|400 million"),
            (ASKS, "两三百|十几|一百多|大约五十|about 50|a few|1,5|5%|百分之五|2²|1/3|5 kg"),
            (ASKS, "5-6|5k-6k|1k-500|五万六万|two million three million|one hundred two hundred|5 to 6"),
        ],
    );
    check(&json!({ "type": "integer" }), &[("3", "三个|3.0"), ("12", "一打|a dozen"), (ASKS, "3.5|半")]);
}

#[test]
fn money_is_exact_and_in_its_own_currency() {
    check(
        &money("CNY"),
        &[
            ("29900", "299元|¥299|￥２９９|299 CNY|两百九十九块|人民币贰佰玖拾玖元整|29900"),
            ("350", "三块五|3.5元|三块半|3元5角|人民币叁元伍角"),
            ("305", "三块零五|3元5分"),
            (ASKS, "$5|5美元|5日元|5港元|1.005元|299.5|一百多块|几十块|5-10元|¥5-¥10|-5元|全额"),
        ],
    );
    check(
        &money("USD"),
        &[
            ("1999", "$19.99|19.99 USD|nineteen dollars and ninety-nine cents|19.99美元"),
            (ASKS, "€5|HK$5|5元|$5-$10|about $5|5 Canadian dollars"),
        ],
    );
    check(&money("EUR"), &[("150", "€1.50|1.5 €"), ("50", "€0.500"), (ASKS, "€1.500|1.500 €")]);
    check(&money("JPY"), &[("500", "500円|500日元"), (ASKS, "0.5 yen")]);
}

#[test]
fn choices_booleans_and_codes_are_known_by_any_spelling() {
    let region = json!({ "type": "string", "enum": ["east", "north_west"], "aliases": { "east": ["华东", "华东区"] } });
    check(&region, &[("east", "华东区|EAST|ｅａｓｔ"), ("north_west", "North West"), (ASKS, "华南|eas")]);
    check(&json!({ "type": "boolean" }), &[("true", "是|Yes|1"), ("false", "不需要|OFF"), (ASKS, "maybe|2")]);
    check(&json!({ "type": "string" }), &[("AB-12", "ＡＢ－１２"), ("你好，Ａ！", "你好，Ａ！")]);
}

#[test]
fn mangled_json_is_mended_unless_a_value_could_change() {
    let params = json!({ "id": { "type": "string" }, "count": { "type": "integer", "default": 1 } });
    let bound = |text: &str| bind(params.clone(), json!(text), occasion()).ok();
    let mangled = ["Sure!\n```json\n{\"id\": \"A\"}\n```", "{'id': 'A',}", "{id: \"A\", count: None}", "｛“id”：“A”｝"];
    for text in mangled.into_iter().chain([r#""{\"id\":\"A\"}""#]) {
        assert_eq!(bound(text), Some(json!({ "id": "A", "count": 1 })), "{text}");
    }
    for text in [r#"{"id": "A", "count": 1"#, r#"{"count": 1,000}"#, "no idea", &"{".repeat(100_000)] {
        assert_eq!(bound(text), None, "{text:.30}");
    }
}

fn in_chinese(number: u64) -> String {
    let digit = |value: u64| "零一二三四五六七八九".chars().nth(value.try_into().unwrap()).unwrap().to_string();
    let units = [(100_000_000, "亿"), (10_000, "万"), (1000, "千"), (100, "百"), (10, "十")];
    let Some((size, unit)) = units.into_iter().find(|(size, _)| number >= *size) else { return digit(number) };
    let rest = match number % size {
        0 => String::new(),
        rest if rest < size / 10 => format!("零{}", in_chinese(rest)),
        rest => in_chinese(rest),
    };
    format!("{}{unit}{rest}", in_chinese(number / size))
}

fn in_english(number: usize) -> String {
    use super::number::english::{SMALL, TENS};
    let scales = [(1_000_000_000, "billion"), (1_000_000, "million"), (1000, "thousand"), (100, "hundred")];
    let (head, rest) = match scales.into_iter().find(|(size, _)| number >= *size) {
        Some((size, scale)) => (format!("{} {scale}", in_english(number / size)), number % size),
        None if number >= 20 => (TENS.split(' ').nth(number / 10 - 2).unwrap().to_owned(), number % 10),
        None => (SMALL.split(' ').nth(number).unwrap().to_owned(), 0),
    };
    if rest == 0 { head } else { format!("{head} {}", in_english(rest)) }
}

/// Zeros are where numerals go wrong, so half of the digits are.
fn number_with_zeros() -> impl Strategy<Value = u64> {
    let digits = prop::collection::vec(prop_oneof![Just(0_u64), 1_u64..10], 1..12);
    digits.prop_map(|digits| digits.into_iter().fold(0, |number, digit| number * 10 + digit))
}

/// Pieces of the grammars, in any order.
fn jumble() -> impl Strategy<Value = String> {
    let pieces = "下|上|周|三|十|万|零|点|半|块|毛|月|号|年|后|前|明天|晚上|分之|next |last |in |of |ago|friday |may |pm|hours \
                  |a |and |half |million |$|.|-|/|:|e| |0|1|12|31|2025|99999|99999999999999999999999999";
    let piece = prop::sample::select(pieces.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 1..6).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_number_in_words_reads_back(number in number_with_zeros()) {
        for words in [in_chinese(number), in_english(number.try_into().unwrap())] {
            prop_assert_eq!(repaired(&json!({ "type": "integer" }), &*words), Some(json!(number)), "{}", words);
        }
    }

    #[test]
    fn an_amount_loses_no_minor_unit(minor in number_with_zeros()) {
        let (major, cents) = (minor / 100, minor % 100);
        let spoken = format!("{}元{}角{}分", in_chinese(major), cents / 10, cents % 10);
        for written in [format!("{major}.{cents:02}元"), format!("CNY {major}.{cents:02}"), spoken] {
            prop_assert_eq!(repaired(&money("CNY"), &*written), Some(json!(minor)), "{}", written);
            prop_assert_eq!(repaired(&money("USD"), &*written), None);
        }
    }

    #[test]
    fn a_date_reads_back_in_any_form(days in 1_u64..20_000) {
        let date = NaiveDate::from_ymd_opt(2025, 3, 5).unwrap() + Days::new(days);
        let forms = ["%Y年%-m月%-d日", "%Y/%m/%d", "%B %-d, %Y", "%a %-d %b %Y"].map(|form| date.format(form).to_string());
        for written in forms.into_iter().chain([format!("in {days} days"), format!("{days}天后")]) {
            prop_assert_eq!(repaired(&json!({ "type": "date" }), &*written), Some(json!(date.to_string())), "{}", written);
        }
    }

    /// An approval repairs its arguments a second time, and must send what the person saw.
    #[test]
    fn nothing_panics_and_a_second_repair_changes_nothing(written in prop_oneof![4 => jumble(), 1 => ".{0,12}"]) {
        let kinds = ["string", "integer", "number", "boolean", "date", "datetime", "array"];
        for param in kinds.map(|kind| json!({ "type": kind })).into_iter().chain([money("CNY"), money("USD")]) {
            if let Some(once) = repaired(&param, &*written) {
                prop_assert_eq!(repaired(&param, once.clone()), Some(once));
            }
        }
    }
}
