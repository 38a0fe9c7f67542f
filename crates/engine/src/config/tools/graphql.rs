//! `transport.type: graphql`

use std::sync::LazyLock;

use reach_core::tools::ActionKind;
use regex::Regex;

use super::{Action, Flaw, Outline, flaw};

/// Strings and comments come first, so that nothing is found inside them.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?s)""".*?"""|"(?:[^"\\]|\\.)*"|#[^\n]*|\$(?<name>\w+)\s*:\s*(?<type>[\w!\[\]]+)(?<default>\s*=)?|\w+|[{}]"#;
    reach_core::pattern(pattern)
});

pub struct Variable<'a> {
    pub name: &'a str,
    is_required_text: bool,
}

impl Action {
    /// Those that its `query` defines.
    pub fn variables(&self) -> impl Iterator<Item = Variable<'_>> {
        TOKEN.captures_iter(self.query.as_deref().unwrap_or_default()).filter_map(|found| {
            let name = found.name("name")?.as_str();
            let is_required_text = matches!(&found["type"], "ID!" | "String!") && found.name("default").is_none();
            Some(Variable { name, is_required_text })
        })
    }
}

pub(super) fn outline(action: &Action) -> Result<Outline<'_>, Flaw> {
    let query = action.query.as_deref().ok_or_else(|| flaw("query", "a GraphQL action needs its query"))?;
    let (mut depth, mut keywords, mut starts_definition) = (0, Vec::new(), true);
    for token in TOKEN.find_iter(query).map(|found| found.as_str()).filter(|token| !token.starts_with('#')) {
        keywords.extend(Some(token).filter(|token| starts_definition && *token != "fragment"));
        depth += i32::from(token == "{") - i32::from(token == "}");
        starts_definition = token == "}" && depth == 0;
    }
    let kind = match keywords[..] {
        _ if depth != 0 => return Err(flaw("query", "its braces do not match")),
        ["query" | "{", ..] if !keywords.contains(&"mutation") => ActionKind::Read,
        ["mutation", ..] => ActionKind::Write,
        _ => return Err(flaw("query", "it must hold one query or one mutation")),
    };
    let declared = action.declared();
    let placeholders = action.variables().filter(|variable| !declared.contains_key(variable.name)).map(|variable| {
        let advice =
            || flaw("query", format!("declare `{}` in `params`; only ID! and String! need not be", variable.name));
        variable.is_required_text.then_some(variable.name).ok_or_else(advice)
    });
    Ok(Outline { kind, placeholders: placeholders.collect::<Result<_, _>>()? })
}
