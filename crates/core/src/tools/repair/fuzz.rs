//! Repair, on mutations of what models really write.

use chrono::TimeZone;
use chrono_tz::America::New_York;
use serde_json::{Value, json};

use super::Occasion;
use crate::Scope;
use crate::json::unmangle;
use crate::tools::{Params, Signature};

/// Nothing panics, and whatever is accepted passes a second repair unchanged, as it must when it is approved.
fn check(params: &[Value], phrases: &str) {
    let signature = |param| {
        let params: Params = serde_json::from_value(json!({ "it": param })).unwrap();
        Signature::new(params.schema().unwrap(), &[]).unwrap()
    };
    let signatures: Vec<_> = params.iter().map(signature).collect();
    // The day before the clocks go forward.
    let now = New_York.with_ymd_and_hms(2025, 3, 8, 23, 30, 0).unwrap();
    reach_fuzz::texts(&phrases.split('|').collect::<Vec<_>>(), 1000, |phrase| {
        for signature in &signatures {
            let occasion = Occasion { now, is_write: false, is_strict: false };
            let bind = |args| signature.bind(args, &Scope::default(), occasion).map(|bound| bound.values);
            if let Ok(once) = bind(json!({ "it": phrase })) {
                assert_eq!(bind(once.clone()), Ok(once));
            }
        }
    });
}

#[test]
fn dates() {
    check(
        &[json!({ "type": "date" }), json!({ "type": "datetime" }), json!({ "type": "date", "prefer": "future" })],
        "下周五|月底|大后天|三个月后|2天前|去年12月31号|二〇二五年三月五日|明天下午三点半|今晚12点|一个半小时后|上个月15号|15号|\
         2025-03-05|2025/3/5 14:30|20250305|2025-03-09T02:30:00|2025-03-05T10:00:00.5+08:00|1741140000|13/04/2025|\
         in three days|90 minutes ago|next Friday at 3pm|March 5th, 2025|the 5th of May|end of next month|noon tomorrow|\
         in 2 years|in 3 weeks|a quarter past 7 pm|29 Feb|1115/3/5 14:30",
    );
}

#[test]
fn numbers_and_money() {
    let money = |unit| json!({ "type": "money", "unit": unit, "currency": "CNY" });
    check(
        &[json!({ "type": "integer" }), json!({ "type": "number" }), money("minor"), money("major")],
        "一万五|两千零三十|三亿五千万|负三点一四|四分之三|壹佰贰拾元整|三块五|五毛|1.5万|12元3角4分|¥1,299.00|CNY 0.07|１２３|15k|2.5e3|\
         two and a half|one hundred and five|minus twenty-one|1.2 million yuan|three point one four|a dozen|3/4|-0.50",
    );
}

#[test]
fn mangled_json() {
    let samples = [
        "Sure:\n```json\n{\"id\": \"A1\", \"lines\": [{\"n\": 2}, {\"n\": 1.50}],}\n```",
        "{id: 'A1', paid: True, note: None, 'tags': ['a', \"b\\\"c\"]}",
        "｛“id”：“订单，一”，“n”：-1e3｝",
        r#""{\"id\": \"\\u4e2d\"}""#,
        "[1, 2, /* three */ {a: {b: []}} // end\n]",
    ];
    reach_fuzz::texts(&samples, 2000, |text| {
        if let Some(value) = unmangle(text) {
            assert_eq!(unmangle(&value.to_string()), Some(value));
        }
    });
}
