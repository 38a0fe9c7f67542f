//! Names from outside, made safe to show.

use std::borrow::Cow;

const LONGEST_LABEL: usize = 256;

/// A name or an id from anywhere, made fit for a column, a list and a terminal.
pub fn label(text: &str) -> String {
    printable(&text[..text.floor_char_boundary(LONGEST_LABEL)]).into_owned()
}

pub(super) fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}
