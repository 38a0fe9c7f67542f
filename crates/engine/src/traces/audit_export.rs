//! The audit log as a file.

use reach_core::json::plain_text;
use reach_core::traces::{AuditEntry, AuditLine};
use reach_core::{Limit, Username};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{Filter, Traces, lines};
use crate::{Error, Result, export};

const MOST_LINES: usize = 50_000;
const COLUMNS: [&str; 15] = [
    "at",
    "action",
    "kind",
    "status",
    "write",
    "agent",
    "role",
    "staff",
    "user_id",
    "session_id",
    "scope",
    "trace_id",
    "subject",
    "reason",
    "detail",
];

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuditFormat {
    Csv,
    Jsonl,
}

impl Traces {
    /// Every line that the filter admits, whole and newest first. The export is itself audited.
    pub async fn export_audit(
        &self,
        by: &Username,
        filter: &Filter,
        archive: Option<&str>,
        format: AuditFormat,
    ) -> Result<Vec<u8>> {
        let found = match archive {
            Some(name) => self.archived_audit(name, filter).await?,
            None => self.whole_audit(filter).await?,
        };
        let entry = AuditEntry::by(by, "audit.export", archive.unwrap_or("audit log"));
        self.audit_alone(AuditEntry { detail: json!({ "lines": found.len() }), ..entry }).await?;
        let writing = tokio::task::spawn_blocking(move || match format {
            AuditFormat::Jsonl => lines::write(found),
            AuditFormat::Csv => export::csv([COLUMNS.map(str::to_owned)].into_iter().chain(found.iter().map(cells))),
        });
        writing.await?
    }

    async fn whole_audit(&self, filter: &Filter) -> Result<Vec<AuditLine>> {
        let limit = Limit::try_from(1000).unwrap_or_default();
        let (mut found, mut cursor) = (Vec::new(), None);
        while found.len() < MOST_LINES {
            let page = self.audit_page(filter, cursor.as_deref(), limit).await?;
            found.extend(page.items);
            cursor = page.next;
            if cursor.is_none() {
                return Ok(found);
            }
        }
        Err(Error::too_large(format!(
            "an export may have {MOST_LINES} lines; choose a shorter time, or set observer.audit_log"
        )))
    }
}

fn cells(line: &AuditLine) -> [String; COLUMNS.len()] {
    let mut fields = json!(line);
    COLUMNS.map(|column| match fields[column].take() {
        Value::Null => String::new(),
        other => plain_text(&other).into_owned(),
    })
}
