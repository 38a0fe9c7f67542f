//! Lets a model read on in a result that was cut, a page at a time.

use reach_core::reach::Status;
use reach_core::tools::{ResultPolicy, Shaped, Truncation};
use serde::Deserialize;
use serde_json::Value;

use super::{ModelReply, Toolbox};
use crate::{Error, Result};

/// In characters. A whole result can be far larger than a model's context.
const PAGE: usize = 16_000;

#[derive(Deserialize)]
pub(super) struct Fetch {
    handle: String,
    #[serde(default)]
    path: String,
    #[serde(default)]
    skip: usize,
}

impl Toolbox {
    pub(super) async fn fetch_result(&self, Fetch { handle, path, skip }: Fetch) -> Result<ModelReply> {
        let mut whole = self.engine.tools.whole_result(&self.caller, &handle).await?;
        let part = whole.pointer_mut(&path).map(Value::take);
        let rest = match part.ok_or_else(|| Error::invalid("`path` is not in the result. Use one from `omitted`."))? {
            Value::Array(rows) => rows.into_iter().skip(skip).collect(),
            Value::Object(fields) => fields.into_iter().skip(skip).collect(),
            Value::String(text) => text.chars().skip(skip).collect::<String>().into(),
            scalar => scalar,
        };
        let policy = ResultPolicy { max_length: PAGE, ..ResultPolicy::default() };
        let Shaped { result, cut, .. } = policy.shape(rest, None, self.engine.base.config().timezone);
        let is_list = result.is_array();
        let truncated = cut.map(|(_, mut omitted)| {
            // Counted from the start of the whole result, so that `path` and `kept` can be sent back as they are.
            for omission in &mut omitted {
                if omission.path.is_empty() {
                    omission.kept += skip;
                    omission.total += skip;
                } else if let Some(inner) = omission.path.strip_prefix("/0").filter(|_| is_list) {
                    omission.path = format!("/{skip}{inner}");
                }
                omission.path.insert_str(0, &path);
            }
            Truncation { omitted, handle }
        });
        Ok(ModelReply::Rest { status: Status::Ok, result, truncated })
    }
}
