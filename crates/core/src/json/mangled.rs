//! JSON that a model mangled.

use std::sync::LazyLock;

use llm_json::RepairOptions;
use regex::Regex;
use serde_json::Value;

/// The mender recurses once for each bracket, and rereads runs of spaces.
const LONGEST: usize = 32 * 1024;
const MOST_BRACKETS: usize = 256;

static WORD: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r"[\w.+-]+|[:{}\[\]]"));

/// Reads an object or a list through fences, chatter, double encoding, single quotes, bare keys and stray commas.
/// Text that was cut short is refused, because its last value may be too.
pub fn unmangle(text: &str) -> Option<Value> {
    match serde_json::from_str(text) {
        Ok(Value::String(inner)) => return unmangle(&inner),
        Ok(value) => return Some(value),
        Err(_) => {}
    }
    let span = text.get(text.find(['{', '[', '｛'])?..)?;
    let span = span.trim_end_matches(|letter| !matches!(letter, '}' | ']' | '｝'));
    let span = narrow_punctuation(span);
    serde_json::from_str(&span).ok().or_else(|| mend(&span))
}

fn mend(text: &str) -> Option<Value> {
    if text.is_empty() || text.len() > LONGEST || text.matches(['{', '[']).count() > MOST_BRACKETS {
        return None;
    }
    let mended =
        llm_json::repair_json(text, &RepairOptions { ensure_ascii: false, ..RepairOptions::default() }).ok()?;
    // The mender always finds some reading, such as 1 for `1,000`. Only one that moved punctuation alone will do.
    words(text).eq(words(&mended)).then(|| serde_json::from_str(&mended).ok())?
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    WORD.find_iter(text).map(|word| match word.as_str() {
        "True" => "true",
        "False" => "false",
        "None" | "undefined" => "null",
        word => word,
    })
}

/// Chinese punctuation becomes JSON's, except inside a string.
fn narrow_punctuation(text: &str) -> String {
    let (mut closer, mut is_escaped) = (None, false);
    let narrow = |letter| match (closer, letter) {
        (Some(_), _) if is_escaped || letter == '\\' => {
            is_escaped = !is_escaped;
            letter
        }
        (Some(quote), _) if quote == letter => {
            closer = None;
            if letter == '”' { '"' } else { letter }
        }
        (None, '"' | '\'' | '“') => {
            closer = Some(if letter == '“' { '”' } else { letter });
            if letter == '“' { '"' } else { letter }
        }
        (None, '｛') => '{',
        (None, '｝') => '}',
        (None, '：') => ':',
        (None, '，') => ',',
        _ => letter,
    };
    text.chars().map(narrow).collect()
}
