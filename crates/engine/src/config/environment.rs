//! `${NAME}` in the config file.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::Problems;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| reach_core::pattern(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}"));

/// The process's environment, with any variables that the embedding program sets on top.
#[derive(Clone, Default)]
pub struct Environment {
    variables: HashMap<String, String>,
    hides_process: bool,
}

/// Whether `text` is one `${NAME}` and nothing else.
pub(super) fn is_variable(text: &str) -> bool {
    VARIABLE.find(text).is_some_and(|found| found.len() == text.len())
}

impl Environment {
    pub(super) fn only(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { variables: variables.into_iter().collect(), hides_process: true }
    }

    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned().or_else(|| std::env::var(name).ok().filter(|_| !self.hides_process))
    }

    /// Replaces the variables in every string of the file, and gives each one's name and value.
    pub(super) fn expand(&self, file: &mut Value, problems: &mut Problems) -> Vec<(String, String)> {
        let mut used = Vec::new();
        self.expand_at("", file, problems, &mut used);
        used
    }

    fn expand_at(&self, path: &str, value: &mut Value, problems: &mut Problems, used: &mut Vec<(String, String)>) {
        match value {
            // Inside an action, `${x}` is an argument.
            _ if path.starts_with("connectors[") && path.ends_with("].actions") => {}
            Value::String(text) => {
                let expanded = VARIABLE.replace_all(text, |found: &Captures<'_>| {
                    let name = &found[1];
                    let value = self.get(name);
                    match &value {
                        Some(value) => used.push((name.to_owned(), value.clone())),
                        None if self.hides_process => problems.add(path, format!("{name} is not among `settings`")),
                        None => problems.add(path, format!("the environment variable {name} is not set")),
                    }
                    value.unwrap_or_default()
                });
                *text = expanded.into_owned();
            }
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.expand_at(&format!("{path}[{index}]"), item, problems, used);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.expand_at(&super::lines::child(path, name), field, problems, used);
                }
            }
            _ => {}
        }
    }
}
