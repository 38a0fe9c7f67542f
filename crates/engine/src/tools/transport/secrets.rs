//! Removes a connector's credentials from whatever its service sends back.

use std::sync::LazyLock;

use arc_swap::ArcSwap;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;
use url::Url;

pub const MASK: &str = "[secret]";
/// Anything shorter would match ordinary text.
const SHORTEST: usize = 4;
/// A word or a number that is shorter may be part of an ordinary one, as `test` is of `latest`. Masking it there would
/// spoil the result, and give the secret away.
const SHORTEST_UNMISTAKABLE: usize = 12;
/// Tokens are remembered for a while after they are replaced, since a call in flight may still echo one.
const MOST_ISSUED: usize = 8;

#[derive(Default)]
pub struct Secrets {
    declared: Vec<Secret>,
    issued: ArcSwap<Vec<Secret>>,
}

#[derive(Clone)]
struct Secret {
    spellings: Regex,
    is_unmistakable: bool,
}

impl Secrets {
    pub fn declare(&mut self, secret: &str) {
        self.declared.extend(spellings(secret));
    }

    /// Declares the value of a header or a field, if its name says that it is a credential, and any that an address
    /// in it holds.
    pub fn declare_named(&mut self, name: &str, value: &str) {
        self.declare_in_address(value);
        let name = name.to_ascii_lowercase();
        let is_about_one = ["type", "mode", "method", "version", "scheme"].iter().any(|word| name.ends_with(word));
        let words = ["auth", "key", "token", "secret", "pass", "pwd", "cookie", "sig"];
        if !is_about_one && words.iter().any(|word| name.contains(word)) {
            self.declare(value);
            // `Bearer abc` may come back without its scheme.
            self.declare(value.rsplit_once(' ').map_or("", |(_, credential)| credential));
        }
    }

    /// Declares the credentials in a command line: `--token x`, `--token=x`, `TOKEN=x` and `Authorization: x`.
    pub fn declare_arguments<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) {
        let is_name = |text: &str| text.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign));
        let mut flag = "";
        for word in words {
            self.declare_named(if word.starts_with("--") { "" } else { flag }, word);
            if let Some((name, value)) = word.split_once(['=', ':']).filter(|(name, _)| is_name(name)) {
                self.declare_named(name, value);
            }
            flag = if word.starts_with('-') && is_name(word) { word } else { "" };
        }
    }

    fn declare_in_address(&mut self, text: &str) {
        // A database's address may list several hosts, which no URL parser takes.
        static PASSWORD: LazyLock<Regex> = LazyLock::new(|| reach_core::pattern(r"://[^\s:/]*:([^\s/]+)@"));
        if !text.contains("://") {
            return;
        }
        for found in PASSWORD.captures_iter(text) {
            self.declare(&percent_decode_str(&found[1]).decode_utf8_lossy());
        }
        if let Ok(url) = Url::parse(text) {
            url.query_pairs().for_each(|(name, value)| self.declare_named(&name, &value));
        }
    }

    /// Adds a token that the service gave out.
    pub fn issued(&self, token: &str) {
        let new = spellings(token);
        self.issued.rcu(|older| new.iter().chain(older.iter()).take(MOST_ISSUED).cloned().collect::<Vec<_>>());
    }

    pub fn scrub(&self, value: &mut Value) {
        let issued = self.issued.load();
        if !(self.declared.is_empty() && issued.is_empty()) {
            scrub(&issued.iter().chain(&self.declared).collect::<Vec<_>>(), value);
        }
    }

    pub fn scrubbed(&self, text: String) -> String {
        masked(&self.issued.load().iter().chain(&self.declared).collect::<Vec<_>>(), &text).unwrap_or(text)
    }
}

/// Encoders disagree on which characters to escape, so each may be itself, or as a URL, JSON or HTML has it.
fn spellings(secret: &str) -> Option<Secret> {
    let secret = Some(secret.trim()).filter(|secret| secret.len() >= SHORTEST)?;
    let spell = |letter: char| {
        let text = letter.to_string();
        if letter.is_ascii_alphanumeric() {
            return text;
        }
        let percent = percent_encode(text.as_bytes(), NON_ALPHANUMERIC);
        let (plain, code, plus) = (regex::escape(&text), u32::from(letter), if letter == ' ' { r"|\+" } else { "" });
        format!(r"(?:(?i-u:{percent}|\\u{code:04x}|&#?\w+;)|\\?{plain}{plus})")
    };
    let pattern: String = secret.chars().map(spell).collect();
    let spellings = Regex::new(&pattern).or_else(|_| Regex::new(&regex::escape(secret))).ok()?;
    Some(Secret { spellings, is_unmistakable: secret.len() >= SHORTEST_UNMISTAKABLE || !is_word_or_number(secret) })
}

/// Such as `test`, `Test`, `TEST` or `2024`.
fn is_word_or_number(text: &str) -> bool {
    let (all, rest) = (text.as_bytes(), &text.as_bytes()[1..]);
    all.iter().all(u8::is_ascii_digit)
        || all.iter().all(u8::is_ascii_uppercase)
        || all[0].is_ascii_alphabetic() && rest.iter().all(u8::is_ascii_lowercase)
}

fn masked(secrets: &[&Secret], text: &str) -> Option<String> {
    let mut found: Vec<_> = secrets.iter().filter(|secret| secret.spellings.is_match(text)).collect();
    // One secret may lie inside another.
    found.sort_by_key(|secret| std::cmp::Reverse(secret.spellings.as_str().len()));
    (!found.is_empty()).then(|| found.iter().fold(text.to_owned(), |text, secret| secret.masked_in(&text)))
}

impl Secret {
    fn masked_in(&self, text: &str) -> String {
        static ESCAPE: LazyLock<Regex> =
            LazyLock::new(|| reach_core::pattern(r"(?:%[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\[nrt])$"));
        let mask = |found: &Captures<'_>| {
            let (found, is_letter) = (found.get_match(), |letter: char| letter.is_ascii_alphanumeric());
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            let is_within_a_word =
                after.starts_with(is_letter) || before.ends_with(is_letter) && !ESCAPE.is_match(before);
            if is_within_a_word && !self.is_unmistakable { found.as_str() } else { MASK }.to_owned()
        };
        self.spellings.replace_all(text, mask).into()
    }
}

fn scrub(secrets: &[&Secret], value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Some(clean) = masked(secrets, text) {
                *text = clean;
            }
        }
        Value::Number(number) if secrets.iter().any(|secret| secret.spellings.as_str() == number.as_str()) => {
            *value = MASK.into()
        }
        Value::Array(items) => items.iter_mut().for_each(|item| scrub(secrets, item)),
        Value::Object(fields) => {
            // A field's name is how the scope and the kept fields find it, so only a sure match changes one.
            let has_secret =
                |name: &String| secrets.iter().any(|one| one.is_unmistakable && one.spellings.is_match(name));
            if fields.keys().any(has_secret) {
                let rename = |name: String| masked(secrets, &name).filter(|_| has_secret(&name)).unwrap_or(name);
                *fields = std::mem::take(fields).into_iter().map(|(name, field)| (rename(name), field)).collect();
            }
            fields.values_mut().for_each(|field| scrub(secrets, field));
        }
        _ => {}
    }
}
