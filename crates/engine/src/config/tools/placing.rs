//! Where an action's arguments go in a request.

use std::sync::LazyLock;

use regex::{Match, Regex};
use schemars::JsonSchema;
use serde::Deserialize;

/// `${name}` inside an action.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| reach_core::pattern(r"\$\{[^{}]+\}"));

/// The arguments that a text names.
pub fn placeholders(text: &str) -> Vec<&str> {
    PLACEHOLDER.find_iter(text).map(name_in).collect()
}

/// The text, with each placeholder replaced by what `value` gives for its name.
pub fn filled<T: AsRef<str>>(text: &str, mut value: impl FnMut(&str) -> T) -> String {
    let (mut filled, mut done) = (String::new(), 0);
    for found in PLACEHOLDER.find_iter(text) {
        filled.extend([&text[done..found.start()], value(name_in(found)).as_ref()]);
        done = found.end();
    }
    filled + &text[done..]
}

/// Without a capture group, which would cost every call more than the rest of the search.
fn name_in(found: Match<'_>) -> &str {
    &found.as_str()["${".len()..found.len() - "}".len()]
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BodyFormat {
    #[default]
    Json,
    MergePatch,
    Form,
    Multipart,
}

/// Where an argument goes in a request, besides anywhere that the path names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// `id=1&id=2`
    Query,
    /// `id=1,2`
    QueryCommas,
    /// `filter[state]=open`
    QueryBrackets,
    Header,
    /// A field of the body.
    Body,
    WholeBody,
    File,
}
