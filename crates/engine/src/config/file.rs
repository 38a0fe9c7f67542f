//! Reads the config file, and names the line and field of whatever is wrong with it.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use reach_core::did_you_mean;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Environment;
use super::lines::Lines;
use super::problems::{Problems, Variables};

/// What a web page or a Chinese input method leaves in a line's indentation, or after its key.
static LOOKALIKE: LazyLock<Regex> =
    LazyLock::new(|| reach_core::pattern(r"^[ -]*(?:[A-Za-z0-9_]+(?:：|:[\u{a0}\u{3000}])|[\u{a0}\u{3000}])"));

/// One line for each thing wrong, as `file:line: field: message`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

impl From<ConfigError> for crate::Error {
    fn from(error: ConfigError) -> Self {
        Self::refused(crate::Refusal::Invalid, "bad_config", error.0)
    }
}

impl ConfigError {
    pub(super) fn at(file: &Path, message: impl Display) -> Self {
        Self(format!("{}: {message}", file.display()))
    }
}

/// The config file, or a YAML file that it brings in.
pub(super) struct Source<'a> {
    file: &'a Path,
    text: String,
}

impl<'a> Source<'a> {
    pub fn read(file: &'a Path) -> Result<Self, ConfigError> {
        let bytes = std::fs::read(file).map_err(|error| ConfigError::at(file, error))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err(ConfigError::at(file, "the file is not UTF-8; save it as UTF-8"));
        }
        Ok(Self { file, text: text.into_owned() })
    }

    pub fn tree(&self) -> Result<Value, ConfigError> {
        let tree: Option<Map<String, Value>> = serde_saphyr::from_str_with_options(&self.text, yaml_options())
            .map_err(|error| {
                let line = error.location().map_or(1, |location| location.line());
                self.error([format!("{line}: not valid YAML: {}", error.without_snippet())])
            })?;
        // A section left with nothing under it is a section left out.
        Ok(tree.into_iter().flatten().filter(|(_, section)| !section.is_null()).collect())
    }

    /// Far quicker than `tree` on a large file.
    pub fn json(&self) -> Result<Value, ConfigError> {
        serde_json::from_str(&self.text)
            .map_err(|error| ConfigError(format!("{}:{}: not valid JSON: {error}", self.file.display(), error.line())))
    }

    /// Fills in the variables first.
    pub fn parse<T: DeserializeOwned>(&self, environment: &Environment) -> Result<(T, Variables), ConfigError> {
        let (mut tree, mut problems) = (self.tree()?, Problems::default());
        let variables = environment.expand(&mut tree, &mut problems);
        match if problems.0.is_empty() { deserialize(tree) } else { Err(problems) } {
            Ok(parsed) => Ok((parsed, variables)),
            Err(problems) => Err(self.report(problems.hiding(&variables))),
        }
    }

    pub fn report(&self, problems: Problems) -> ConfigError {
        let lines = Lines::of(&self.text, yaml_options());
        let report = problems.0.into_iter().map(|(path, message)| {
            let (path, message) = explain(&lines, path, message);
            let field = if path == "." { String::new() } else { format!("{path}: ") };
            format!("{}: {field}{message}", lines.find(&path).unwrap_or(1))
        });
        self.error(report)
    }

    /// Each of `problems` starts with its line's number. A likely cause that no editor shows comes after them.
    fn error(&self, problems: impl IntoIterator<Item = String>) -> ConfigError {
        let advice = "this line has a no-break or full-width space or colon; type a plain one";
        let lookalike = self.text.lines().position(|line| LOOKALIKE.is_match(line));
        let problems = problems.into_iter().chain(lookalike.map(|at| format!("{}: {advice}", at + 1)));
        ConfigError(problems.map(|problem| format!("{}:{problem}", self.file.display())).collect::<Vec<_>>().join("\n"))
    }
}

pub(super) fn deserialize<T: DeserializeOwned>(tree: Value) -> Result<T, Problems> {
    serde_path_to_error::deserialize(tree).map_err(|error| (error.path().to_string(), error.inner().to_string()).into())
}

/// In order of name, without the hidden files that editors and archivers leave.
pub(super) fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')).map(|entry| entry.path());
    let mut files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|end| end == "yaml" || end == "yml")).collect();
    files.sort();
    files
}

pub(crate) fn yaml_options() -> serde_saphyr::Options {
    // `no` and `on` are words here, as in `enum: [on, off]`, and `007` is an id.
    serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true }
}

/// Adds a suggestion to serde's "unknown field `x`, expected one of `a`, `b`", and points at the field itself, which
/// serde cannot do inside a tagged enum.
fn explain(lines: &Lines, path: String, message: String) -> (String, String) {
    if let Some(found) = message.strip_prefix("invalid type: ").filter(|rest| rest.ends_with("expected a string"))
        && ["number", "integer", "floating", "boolean"].iter().any(|kind| found.starts_with(kind))
    {
        // The value is left out, as it may be a password. Taking it as text would turn version 1.10 into 1.1.
        return (path, "text is expected where there is a number, `true` or `false`; put it in quotation marks".into());
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(word) = quoted.next().filter(|_| message.starts_with("unknown ")) else { return (path, message) };
    let hint = did_you_mean(word, quoted);
    let is_field = message.starts_with("unknown field");
    let path = lines.search(&path, word).filter(|_| is_field).unwrap_or(&path).to_owned();
    match (hint.is_empty(), is_field) {
        (true, _) => (path, message.replacen("unknown variant", "unknown value", 1)),
        (false, true) => (path, format!("unknown field `{word}`{hint}")),
        (false, false) => (path, format!("unknown value `{word}`{hint}")),
    }
}
