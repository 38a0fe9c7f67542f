//! A ticket's text, as search compares it.

use super::TicketContext;
use crate::{fingerprint, fold};

impl TicketContext {
    /// The same for customers who asked in the same words. One who has said or sent more than that has none.
    pub fn question_key(&self) -> Option<String> {
        let question = fold(&self.user_query);
        let words = question.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '?', '!', '。']));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        (!words.is_empty() && self.follow_ups.is_empty() && self.attachments.is_empty()).then(|| fingerprint(&words))
    }
}
