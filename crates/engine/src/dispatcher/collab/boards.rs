//! Keeps a task's board up to date with its hand-offs, for the next agent and for a person.

use reach_core::Caller;
use reach_core::collab::Handoff;
use reach_core::json::plain_text;
use reach_core::memory::NoteKind;
use reach_core::personal::shorten;

use crate::collab::Passed;
use crate::store::Tx;
use crate::{Engine, Result};

/// In characters. A board's notes go into a model's context.
const LONGEST_NOTE: usize = 1000;

impl Engine {
    /// Puts a session on the hand-off's task. A pipeline's step is given only its inputs, so it stays off.
    pub(super) async fn seat(&self, tx: &mut Tx, caller: &Caller, passed: &Passed) -> Result<()> {
        if passed.handoff.run_id.is_some() {
            return Ok(());
        }
        self.memory.join(tx, caller, &passed.task).await
    }

    pub(super) async fn note_request(&self, tx: &mut Tx, passed: &Passed) -> Result<()> {
        let Passed { caller, handoff, task } = passed;
        let target = handoff.to.as_ref().map_or("", |target| target.as_str());
        let text = shorten(&format!("→ {target}: {}", handoff.brief()), LONGEST_NOTE);
        self.memory.note(tx, caller, task, NoteKind::Attempt, &text).await?;
        self.seat(tx, caller, passed).await
    }

    /// `author` is who replied, or the source if a person did.
    pub(super) async fn note_reply(&self, tx: &mut Tx, author: &Caller, passed: &Passed) -> Result<()> {
        let Handoff { result, answer, answered_by, .. } = &passed.handoff;
        let by_person = answered_by.as_ref().zip(answer.as_ref()).map(|(name, words)| format!("{name}: {words}"));
        let Some(reply) = by_person.or_else(|| Some(plain_text(result.as_ref()?).into_owned())) else { return Ok(()) };
        let text = shorten(&format!("{}\n{reply}", passed.handoff.title()), LONGEST_NOTE);
        self.memory.note(tx, author, &passed.task, NoteKind::Conclusion, &text).await.map(drop)
    }
}
