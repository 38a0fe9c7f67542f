//! What becomes of a write that was asked for before.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::repair::decimal;
use crate::knowledge::Stance;
use crate::{Period, Timestamp, pattern};

/// How long a write without a key is taken for a repeat, once it was done or rejected.
const REMEMBERED_FOR: Period = Period::hours(24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteState {
    /// It waits for approval.
    Pending,
    /// An engine holds its lease.
    Sending,
    Unknown,
    Done,
    /// By a person.
    Rejected,
    /// By the service.
    Refused,
    /// It never took place, and nobody said that it must not.
    Void,
}

/// The latest write with the same key or, without a key, with the same action, arguments and scope.
#[derive(Clone, Copy, Debug)]
pub struct Earlier {
    pub state: WriteState,
    pub changed_at: Timestamp,
    pub has_same_key: bool,
    /// The action has since run with other arguments for the same scope, or its opposite has.
    pub is_overtaken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// Treat it as a write of its own.
    New,
    /// Give the earlier one's outcome.
    Same,
    /// It may be a retry or a change of mind, so a person decides.
    Doubtful,
}

impl Earlier {
    pub fn judge(self, is_idempotent: bool, now: Timestamp) -> Repetition {
        use WriteState::{Done, Pending, Refused, Rejected, Sending, Unknown, Void};
        match self.state {
            Void => Repetition::New,
            Pending | Sending => Repetition::Same,
            _ if self.has_same_key => Repetition::Same,
            Refused => Repetition::New,
            Done | Unknown if is_idempotent => Repetition::New,
            Done | Rejected if now >= self.changed_at + REMEMBERED_FOR => Repetition::New,
            Done if self.is_overtaken => Repetition::Doubtful,
            Done | Rejected | Unknown => Repetition::Same,
        }
    }
}

/// Whether the name of the action `later` says that it undoes `earlier`, as `unfreeze_card` does `freeze_card`.
pub fn undoes(later: &str, earlier: &str) -> bool {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Z]?[a-z]+|[A-Z0-9]+"));
    let words = |name| WORD.find_iter(name).map(|word| word.as_str().to_lowercase()).collect::<Vec<_>>();
    let (later, earlier) = (words(later), words(earlier));
    let differing: Vec<_> = later.iter().zip(&earlier).filter(|(one, other)| one != other).collect();
    let [(undoing, doing)] = differing[..] else { return false };
    let unmakes = ["cancel", "delete", "void"].contains(&&**undoing) && ["create", "place", "book"].contains(&&**doing);
    later.len() == earlier.len() && (unmakes || Stance::of(undoing).opposes(&Stance::of(doing)))
}

/// The same text for the same arguments, whatever the order of their fields, and for `1.50` as for `1.5`.
pub fn canonical(args: &Value) -> String {
    fn settle(value: &mut Value) {
        match value {
            Value::Number(number) => {
                if let Some(plain) = decimal(number.as_str()).and_then(|exact| exact.to_string().parse().ok()) {
                    *number = plain;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(settle),
            Value::Object(fields) => {
                fields.sort_keys();
                fields.values_mut().for_each(settle);
            }
            _ => {}
        }
    }
    let mut args = args.clone();
    settle(&mut args);
    args.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_action_undoes_only_its_opposite_on_the_same_thing() {
        for (later, earlier, expected) in [
            ("unfreeze_card", "freeze_card", true),
            ("cardLock", "cardUnlock", true),
            ("cancel_order", "create_order", true),
            ("create_order", "cancel_order", false),
            ("remove_tag", "add_credit", false),
            ("remove_order_note", "add_order", false),
        ] {
            assert_eq!(undoes(later, earlier), expected, "{later} after {earlier}");
        }
    }
}
