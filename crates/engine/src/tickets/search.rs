//! Finds tickets by their words. It matches substrings, so Chinese needs no segmenting and part of an order number is enough.

use reach_core::fold;
use reach_core::json::texts_in;
use reach_core::like_literal;
use reach_core::tickets::{Contents, Ticket};

use crate::store::Query;
use crate::{Error, Result};

const MOST_TERMS: usize = 16;
const LONGEST_SEARCH: usize = 500;
/// A pasted log must not slow down every search.
const LONGEST_PART: usize = 2000;

/// The customer's words and details, the replies, and the arguments of the calls.
pub(super) fn words_of(ticket: &Ticket, contents: &Contents) -> String {
    let context = &contents.context;
    let mut parts = vec![context.user_query.clone()];
    parts.extend(context.draft.iter().chain(&ticket.caller.user_id).cloned());
    parts.extend(ticket.caller.turn.iter().map(|turn| turn.session_id.clone()));
    parts.extend(context.messages.iter().chain(&context.follow_ups).map(|message| message.text.clone()));
    parts.extend(contents.resolution.iter().flat_map(|end| end.reply.iter().chain(&end.conclusion)).cloned());
    parts.extend(contents.write.iter().flat_map(|write| [write.action.clone(), write.description.clone()]));
    let arguments =
        context.tool_calls.iter().map(|call| &call.args).chain(contents.write.iter().map(|write| &write.args));
    parts.extend(context.customer.values().chain(ticket.caller.scope.0.values()).chain(arguments).flat_map(texts_in));
    let opening = |part: &String| fold(&part.chars().take(LONGEST_PART).collect::<String>());
    parts.iter().map(opening).collect::<Vec<_>>().join("\n")
}

pub(super) struct Search {
    terms: Vec<String>,
    number: Option<i64>,
}

impl Search {
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let text = fold(text);
        let terms: Vec<String> = text.split_whitespace().map(str::to_owned).collect();
        if terms.len() > MOST_TERMS || text.chars().count() > LONGEST_SEARCH {
            return Err(Error::mistaken(
                "long_search",
                format!("q: at most {MOST_TERMS} words and {LONGEST_SEARCH} characters"),
            ));
        }
        let number = text.trim().trim_start_matches('#').parse().ok();
        let search = Self { terms, number };
        Ok(if text.trim().starts_with('#') && number.is_some() { search.by_number_only() } else { Some(search) }
            .filter(|search| search.number.is_some() || !search.terms.is_empty()))
    }

    pub fn by_number_only(self) -> Option<Self> {
        self.number.is_some().then(|| Self { terms: Vec::new(), ..self })
    }

    /// Keeps the ticket of that number, and those that hold every term.
    ///
    /// The words are looked up ticket by ticket in the list's own order. So a search reads only the tickets that the
    /// other filters leave, and stops as soon as its page is full.
    pub fn narrow(&self, query: Query) -> Query {
        let mut query = query.push(" AND (number = ").push_bind(self.number.unwrap_or(0));
        if self.terms.is_empty() {
            return query.push(")");
        }
        query = query.push(" OR (SELECT 1 FROM ticket_digests WHERE ticket_digests.number = tickets.number");
        for term in &self.terms {
            let literal = like_literal(term);
            query = query.push(" AND words LIKE ").push_bind(format!("%{literal}%")).push(" ESCAPE '!'");
        }
        query.push(") = 1)")
    }
}
