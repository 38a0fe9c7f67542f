//! Tells a refusal from a success, for the many services that answer both with HTTP 200.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::is_same_name;
use crate::json::plain_text;

/// What an answer holds when the call succeeded. The outcome of a write whose answer lacks the field is unknown.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Success {
    /// Such as `code` or `head.status`.
    field: String,
    equals: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    Refused,
    /// It could be either.
    Doubtful,
}

impl Success {
    pub fn judge(&self, answer: &Value) -> Verdict {
        match self.field.split('.').try_fold(answer, |value, name| value.get(name)) {
            Some(found) if plain_text(found) != plain_text(&self.equals) => Verdict::Refused,
            // Such as a gateway's own page. An empty body has only its status to go by.
            None if !answer.is_null() => Verdict::Doubtful,
            _ => Verdict::Accepted,
        }
    }
}

impl Verdict {
    /// For a write to a service whose [`Success`] nobody declared.
    pub fn by_custom(answer: &Map<String, Value>) -> Self {
        let field = |names: &[&str]| {
            let named = |name: &&str| answer.iter().find(|(own, value)| is_same_name(own, name) && !value.is_null());
            names.iter().find_map(named).map(|(_, value)| value)
        };
        let lowercase = |value: &Value| plain_text(value).to_lowercase();
        let words = |names: &[&str]| field(names).map(lowercase);
        let is_good = |text: &str| {
            ["ok", "success", "成功", "操作成功", "请求成功"].contains(&text)
                || text.parse().is_ok_and(|code: i64| code == 0 || (200..300).contains(&code))
        };
        let (code, message) = (words(&["code", "errcode"]), words(&["msg", "message", "errmsg"]));
        let has_bad_code = code.zip(message).is_some_and(|(code, message)| !is_good(&code) && !is_good(&message));
        let has_failed = words(&["status"]).is_some_and(|status| {
            ["error", "fail", "failed", "failure"].contains(&&*status)
                || status.parse().is_ok_and(|code: u16| (400..600).contains(&code))
        });
        let is_nothing = |error: &str| ["", "false", "none", "[]", "{}"].contains(&error) || is_good(error);
        let has_error = field(&["error", "errors"])
            .is_some_and(|error| !is_nothing(&lowercase(error.get("code").or(error.get("count")).unwrap_or(error))));
        match words(&["success", "ok"]).as_deref() {
            Some("true") => Self::Accepted,
            Some("false") => Self::Refused,
            Some("0") => Self::Doubtful,
            _ if has_bad_code || has_failed || has_error => Self::Doubtful,
            _ => Self::Accepted,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_usual_ways_to_refuse_are_never_taken_for_success() {
        for (answer, verdict) in [
            (json!({ "code": 0, "msg": "已受理" }), Verdict::Accepted),
            (json!({ "code": "200", "message": "queued" }), Verdict::Accepted),
            (json!({ "code": "10000", "msg": "Success" }), Verdict::Accepted),
            (json!({ "id": 7, "code": "SPRING25" }), Verdict::Accepted),
            (json!({ "id": 7, "status": 2, "error": null, "errors": [] }), Verdict::Accepted),
            (json!({ "error": 0 }), Verdict::Accepted),
            (json!({ "error": { "code": 0, "message": "ok" } }), Verdict::Accepted),
            (json!({ "error": { "code": 7 } }), Verdict::Doubtful),
            (json!({ "Success": false }), Verdict::Refused),
            (json!({ "success": false }), Verdict::Refused),
            (json!({ "ok": false, "error": "no_such_order" }), Verdict::Refused),
            (json!({ "errcode": 40001, "errmsg": "余额不足" }), Verdict::Doubtful),
            (json!({ "status": "error" }), Verdict::Doubtful),
            (json!({ "success": 0 }), Verdict::Doubtful),
            (json!({ "error": "insufficient funds" }), Verdict::Doubtful),
            (json!({ "errors": ["bad"] }), Verdict::Doubtful),
            (json!({ "errCode": 40001, "errMsg": "no" }), Verdict::Doubtful),
            (json!({ "status": 500, "message": "余额不足" }), Verdict::Doubtful),
        ] {
            assert_eq!(Verdict::by_custom(answer.as_object().unwrap()), verdict, "{answer}");
        }
    }
}
