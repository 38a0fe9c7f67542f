//! What a person concluded, as it is taught and as it is recalled.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Citation, ExperienceId};
use crate::{Staff, TicketId, fingerprint, personal};

/// The most characters of a summary's field that are kept.
const LONGEST_FIELD: usize = 4000;
/// A conclusion shorter than this, such as "Yes", means nothing apart from its question.
const SHORTEST_RULE: usize = 6;

static GRANT: LazyLock<Regex> = LazyLock::new(|| {
    let giving = "refund|credit|pay|give|grant|offer|send|issue|discount|退|赔|补|返|送|发|减|优惠";
    let sum = r"[$€£¥￥] ?\d|\d ?(?:%|usd|eur|rmb|cny)|dollar|euros?\b|pounds|yuan|percent|[\d一二两三四五六七八九十百千万] ?[元块折倍]";
    let favour = "waive|exception|compensat|reimburs|voucher|coupon|store credit|gift card|for free|free of charge|a free |\
                  no (?:extra )?(?:charge|cost)|money back|(?:full|partial) refund|refund (?:it|them|the|in full)|\
                  (?:i|we)(?:['’]ve| have)? (?:refunded|credited)|(?:issue|give|grant|offer|approve).{0,20}(?:refund|credit|discount)|\
                  特批|特殊处理|补偿|赔偿|赔付|赠送|优惠券|代金券|红包|免单|免除|减免|免费|免运费|全额退|仅退款|退差价|补发|\
                  (?:同意|予以|直接|[给为][您你他她]|给客户)退";
    crate::pattern(&format!("(?is){favour}|(?:{giving}).{{0,40}}(?:{sum})|(?:{sum}).{{0,40}}(?:{giving})"))
});

static GOODWILL: LazyLock<Regex> = LazyLock::new(|| {
    let english =
        "goodwill|courtesy|this once|this time only|one[- ](?:time|off) (?:exception|refund|credit)|this customer only";
    crate::pattern(&format!("(?i){english}|破例|通融|仅此一次|下不为例|仅限[本这此]次"))
});

/// An experience that fits a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Recalled {
    pub id: ExperienceId,
    pub question: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applies_when: Option<String>,
    pub conclusion: String,
    /// Another customer's ticket, so a model is not told of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_id: Option<TicketId>,
    pub r#match: Match,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    Same,
    Related,
}

/// The part of a resolution that other customers' agents will read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ExperienceSummary)]
pub struct Summary {
    pub question: String,
    pub applies_when: Option<String>,
    pub conclusion: String,
}

impl Summary {
    /// Removes personal details, the `known` ones among them.
    #[must_use]
    pub fn anonymous(&self, known: &[String]) -> Self {
        let clean = |text: &str| personal::remove(text.trim(), known).chars().take(LONGEST_FIELD).collect::<String>();
        Self {
            question: clean(&self.question),
            applies_when: self.applies_when.as_deref().map(clean).filter(|text| !text.is_empty()),
            conclusion: clean(&self.conclusion),
        }
    }

    /// Whether it speaks of giving money or making an exception. It errs towards yes, which only costs a review.
    pub fn grants(&self) -> bool {
        GRANT.is_match(&self.conclusion) || self.is_goodwill()
    }

    /// Whether its own words say that it is a favour, though it was saved as a rule.
    pub fn is_goodwill(&self) -> bool {
        GOODWILL.is_match(&self.conclusion)
    }

    /// Equal for two summaries that conclude the same under the same condition, however they are spaced or capitalised.
    pub fn rule(&self) -> String {
        let fold = |text: &str| {
            text.to_lowercase()
                .split_whitespace()
                .collect::<String>()
                .trim_end_matches(['.', '!', '。', '！'])
                .to_owned()
        };
        let conclusion = fold(&self.conclusion);
        let question = if conclusion.chars().count() < SHORTEST_RULE { &self.question } else { "" };
        fingerprint(&[&conclusion, &fold(self.applies_when.as_deref().unwrap_or_default()), &fold(question)])
    }

    /// The conclusion with its condition, as a citation holds it.
    pub fn text(&self) -> String {
        self.applies_when.iter().chain([&self.conclusion]).map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

/// Everything that resolving one conversation teaches.
#[derive(Clone, Debug)]
pub struct Lesson {
    pub ticket_id: TicketId,
    pub queue: String,
    pub author: Staff,
    /// Absent when the person saved no experience.
    pub summary: Option<Summary>,
    /// Goodwill for this customer, which must not become a rule.
    pub one_off: bool,
    /// The verdict on the draft contradicts whatever it cited.
    pub draft_was_wrong: bool,
    pub citations: Vec<Citation>,
    /// What the ticket knows of the customer (name, ids, contact details), to be removed wherever it appears.
    pub personal_details: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_and_exceptions_are_grants_and_plain_rules_are_not() {
        for (conclusion, grants) in [
            ("Refund $20 when a parcel is late.", true),
            ("Waive the fee.", true),
            ("延迟发货退五十元。", true),
            ("可以破例退货。", true),
            ("Give them their money back.", true),
            ("Credit twenty dollars.", true),
            ("Accept the late return, just this once.", true),
            ("超过期限也同意退货。", true),
            ("Refunds arrive within 5 days.", false),
            ("拆封后仅质量问题可退货。", false),
        ] {
            let summary = Summary { question: String::new(), applies_when: None, conclusion: conclusion.to_owned() };
            assert_eq!(summary.grants(), grants, "{conclusion}");
        }
    }
}
