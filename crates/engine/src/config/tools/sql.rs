//! `transport.type: sql`, and the `:name` arguments of a statement.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use reach_core::tools::ActionKind;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Flaw, Outline, Secret, flaw};

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sql {
    pub dsn: Secret,
    #[serde(default = "default_rows")]
    pub max_rows: NonZeroUsize,
}

fn default_rows() -> NonZeroUsize {
    const { NonZeroUsize::new(1000).expect("it is not zero") }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Postgres,
    Mysql,
    Sqlite,
}

/// One statement, as its database takes it.
#[derive(Debug)]
pub struct Statement<'a> {
    pub text: String,
    /// The argument for each placeholder.
    pub names: Vec<&'a str>,
    only_reads: bool,
}

impl Sql {
    pub fn dialect(&self) -> Result<Dialect, Flaw> {
        Dialect::of(self.dsn.expose()).map_err(|message| flaw("dsn", message))
    }

    pub(super) fn statement<'a>(&self, action: &'a Action) -> Result<Statement<'a>, Flaw> {
        let sql = action.sql.as_deref().ok_or_else(|| flaw("sql", "a SQL action needs its statement"))?;
        // A bad address is reported where it stands.
        Statement::parse(sql, self.dialect().unwrap_or(Dialect::Postgres)).map_err(|message| flaw("sql", message))
    }

    pub(super) fn outline<'a>(&self, action: &'a Action) -> Result<Outline<'a>, Flaw> {
        let Statement { names: mut placeholders, only_reads, .. } = self.statement(action)?;
        // One that is declared may be optional, and is then NULL.
        let declared = action.declared();
        placeholders.retain(|name| !declared.contains_key(*name));
        Ok(Outline { kind: if only_reads { ActionKind::Read } else { ActionKind::Write }, placeholders })
    }
}

impl Dialect {
    pub fn of(dsn: &str) -> Result<Self, &'static str> {
        match dsn.split_once(':').map(|(scheme, _)| scheme) {
            Some("sqlite") => Ok(Self::Sqlite),
            Some("postgres" | "postgresql" | "mysql" | "mariadb") if url::Url::parse(dsn).is_err() => {
                Err("it is not a valid address; a password's special characters must be percent-encoded")
            }
            Some("postgres" | "postgresql") => Ok(Self::Postgres),
            Some("mysql" | "mariadb") => Ok(Self::Mysql),
            _ => Err("a database's address starts with postgres://, mysql://, mariadb:// or sqlite:"),
        }
    }

    /// Matches the token at the start of a text: a comment, something quoted, a word, or else one character.
    fn token(self) -> &'static Regex {
        fn tokens(particular: &str) -> Regex {
            reach_core::pattern(&format!(r"(?s)^(?:{particular}|::|:[^\W\d]\w*|[\w$]+|\s+|.)"))
        }
        static POSTGRES: LazyLock<Regex> =
            LazyLock::new(|| tokens(r#"--[^\n]*|[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|\$(?:[^\W\d]\w*)?\$"#));
        static MYSQL: LazyLock<Regex> =
            LazyLock::new(|| tokens(r#"(?:--[ \t]|#)[^\n]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`"#));
        static SQLITE: LazyLock<Regex> = LazyLock::new(|| tokens(r#"--[^\n]*|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]"#));
        match self {
            Self::Postgres => &POSTGRES,
            Self::Mysql => &MYSQL,
            Self::Sqlite => &SQLITE,
        }
    }

    /// Gives nothing for a quote or a comment that is never closed.
    fn first_token(self, text: &str) -> Option<&str> {
        let token = self.token().find(text)?.as_str();
        let length = match token {
            "'" | "\"" | "`" => return None,
            "/" if text.starts_with("/*") => self.comment_length(text)?,
            _ if token.len() > 1 && token.starts_with('$') && token.ends_with('$') => {
                text[token.len()..].find(token)? + 2 * token.len()
            }
            _ => token.len(),
        };
        Some(&text[..length])
    }

    /// Only PostgreSQL's comments nest.
    fn comment_length(self, text: &str) -> Option<usize> {
        let (mut depth, mut at) = (1, 2);
        while depth > 0 {
            match text.as_bytes().get(at..at + 2)? {
                b"*/" => (depth, at) = (depth - 1, at + 2),
                b"/*" if self == Self::Postgres => (depth, at) = (depth + 1, at + 2),
                _ => at += 1,
            }
        }
        Some(at)
    }
}

impl<'a> Statement<'a> {
    pub fn parse(sql: &'a str, dialect: Dialect) -> Result<Self, String> {
        let (mut text, mut names, mut code) = (String::with_capacity(sql.len()), Vec::new(), Vec::new());
        let (mut rest, mut has_ended) = (sql, false);
        while !rest.is_empty() {
            let start = sql.len() - rest.len();
            let at = |problem: &str| format!("line {} of the statement: {problem}", sql[..start].split('\n').count());
            let token = dialect.first_token(rest).ok_or_else(|| at("a quote or a comment is never closed"))?;
            let is_comment = ["--", "/*"].iter().any(|mark| token.starts_with(mark))
                || dialect == Dialect::Mysql && token.starts_with('#');
            let is_numbered = token.strip_prefix('$').is_some_and(|digits| digits.parse::<u32>().is_ok());
            if is_numbered || rest.starts_with("${") || token == "?" && dialect != Dialect::Postgres {
                return Err(at("write an argument as :name"));
            }
            rest = &rest[token.len()..];
            match token.strip_prefix(':').filter(|name| !matches!(*name, "" | ":")) {
                _ if token == ";" => has_ended = true,
                _ if is_comment || token.trim().is_empty() => text.push_str(if has_ended { "" } else { token }),
                _ if has_ended => return Err(at("an action has one statement")),
                Some(name) if dialect == Dialect::Mysql => {
                    names.push(name);
                    text.push('?');
                }
                Some(name) => {
                    let known = names.iter().position(|known| *known == name);
                    text.push_str(&format!("${}", known.unwrap_or(names.len()) + 1));
                    names.extend(known.is_none().then_some(name));
                }
                None => {
                    code.push(token);
                    text.push_str(token);
                }
            }
        }
        let is_among = |token: &str, words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(token));
        let verb = code.iter().find(|token| **token != "(").ok_or("the statement is empty")?;
        if is_among(verb, &["attach", "vacuum"]) && dialect == Dialect::Sqlite {
            return Err(format!("{verb} could open any file, and an action keeps to its connector's database"));
        }
        let only_reads = is_among(verb, &["select", "with", "values", "table", "show"])
            && !code.iter().any(|token| is_among(token, &["into", "update", "delete"]));
        Ok(Self { text, names, only_reads })
    }
}

#[cfg(test)]
mod tests {
    use super::Dialect::{Mysql, Postgres, Sqlite};
    use super::Statement;

    #[test]
    fn only_a_name_outside_quotes_and_comments_is_an_argument() {
        for (dialect, sql, text, names) in [
            (Postgres, "SELECT :a::text, :b, :a; -- :c", "SELECT $1::text, $2, $1", "a b"),
            (
                Postgres,
                r"SELECT ':x''s', E'\' :x', $q$ ' :x $q$, :a",
                r"SELECT ':x''s', E'\' :x', $q$ ' :x $q$, $1",
                "a",
            ),
            (Postgres, "SELECT /* /* */ :x */ j ? 'k', l[1:2]", "SELECT /* /* */ :x */ j ? 'k', l[1:2]", ""),
            (Mysql, "SELECT 'it\\'s :x', :a, :a # :x", "SELECT 'it\\'s :x', ?, ? # :x", "a a"),
            (Sqlite, "SELECT [a:x], '\\', :客户", "SELECT [a:x], '\\', $1", "客户"),
        ] {
            let statement = Statement::parse(sql, dialect).expect("it is valid");
            assert_eq!((&*statement.text, &*statement.names.join(" ")), (text, names));
        }
    }

    #[test]
    fn a_statement_that_changes_rows_anywhere_is_a_write() {
        for (sql, only_reads) in [
            ("(select 'delete') -- update", true),
            ("WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone", false),
            ("WITH n AS (SELECT 1) INSERT INTO t SELECT * FROM n", false),
            ("CALL refund(:id)", false),
        ] {
            assert_eq!(Statement::parse(sql, Postgres).expect("it is valid").only_reads, only_reads, "{sql}");
        }
    }

    #[test]
    fn a_broken_statement_names_its_line() {
        for (sql, problem) in [
            ("SELECT 1;\nSELECT 2", "line 2 of the statement: an action has one statement"),
            ("SELECT\n\n'open", "line 3 of the statement: a quote or a comment is never closed"),
            ("SELECT ${id}", "line 1 of the statement: write an argument as :name"),
            ("-- nothing", "the statement is empty"),
        ] {
            assert_eq!(Statement::parse(sql, Postgres).expect_err("it is broken"), problem);
        }
    }
}
