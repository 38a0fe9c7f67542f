//! The short lowercase text by which filters find a span or an audit line.

use indexmap::IndexSet;

use super::label::{label, printable};
use super::{Origin, SpanRecord};
use crate::like_literal;

/// The evidence that says what a span was about.
const TELLING: [&str; 12] = [
    "args",
    "raw_args",
    "query",
    "user_query",
    "text",
    "ticket_id",
    "error",
    "input.value",
    "output.value",
    "gen_ai.input.messages",
    "gen_ai.output.messages",
    "gen_ai.tool.call.arguments",
];

/// Each name on a line of its own, and then a line of other text.
pub struct Gist(String);

impl Gist {
    /// Bytes kept of each text. Filters scan them all, so what is plentiful gets less.
    const OF_OUTSIDE: usize = 100;
    const OF_READ: usize = 300;
    pub const OF_WRITE: usize = 4000;

    /// Each text has its own `room`, so that long arguments cannot crowd out the error after them.
    pub fn new<'a>(names: impl Iterator<Item = &'a str>, texts: impl Iterator<Item = &'a str>, room: usize) -> Self {
        let mut gist = String::with_capacity(128) + "\n";
        for name in names.collect::<IndexSet<_>>() {
            gist.extend([&printable(name), "\n"]);
        }
        for text in texts.map(|text| &text[..text.floor_char_boundary(room)]).collect::<IndexSet<_>>() {
            gist.extend([&printable(text), " "]);
        }
        Self(gist.to_lowercase())
    }

    pub fn of_spans(spans: &[SpanRecord]) -> Self {
        let is_write = spans.iter().any(|span| span.origin == Origin::Write);
        let texts = spans.iter().flat_map(|span| {
            let is_telling = move |key: &str| TELLING.contains(&key) || (is_write && key == "result");
            let evidence = span.evidence.iter().filter(move |(key, _)| is_telling(key));
            let reason = span.caller.as_ref().and_then(|caller| caller.reason.as_deref());
            evidence.map(|(_, json)| json.get()).chain(reason)
        });
        let room = match spans.first().map(|lead| lead.origin) {
            Some(Origin::Write) => Self::OF_WRITE,
            Some(Origin::Outside) => Self::OF_OUTSIDE,
            _ => Self::OF_READ,
        };
        Self::new(spans.iter().map(|span| span.span.name.as_str()), texts, room)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The `LIKE` pattern, escaped with `!`, for a gist that holds `text`.
    pub fn holding(text: &str) -> String {
        format!("%{}%", literal(text))
    }

    /// The `LIKE` pattern, escaped with `!`, for a gist with this name. A final `*` stands for any ending.
    pub fn naming(name: &str) -> String {
        match name.strip_suffix('*') {
            Some(start) => format!("%\n{}%\n%", literal(start)),
            None => format!("%\n{}\n%", literal(name)),
        }
    }
}

fn literal(text: &str) -> String {
    like_literal(&label(text.trim()).to_lowercase())
}
