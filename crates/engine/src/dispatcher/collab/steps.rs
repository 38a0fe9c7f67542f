//! Carries runs on, a step at a time.
//!
//! Any step may be tried again after a crash, or by two engines at once. A hand-off commits with the run that waits
//! for it, and a write goes under a key that the ledger knows, so neither happens twice.

use std::sync::Arc;

use reach_core::collab::{Assignment, HandoffState, PipelineRun, RunId, RunState, Step, Work};
use reach_core::json::texts_in;
use reach_core::memory::Task;
use reach_core::reach::{Fault, Outcome, Reach, Status};
use reach_core::review::objection;
use reach_core::tools::{ToolReply, ToolRequest, WriteState};
use reach_core::{Caller, Language, Period, Timestamp, WriteId};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::handoffs::CLOSED;
use crate::collab::{Next, Started};
use crate::store::Tx;
use crate::tools::ledger::{Ledger, Write};
use crate::{Engine, Error, Result};

const MOST_AT_ONCE: usize = 32;
/// After this long, a step's engine may have crashed.
const CLAIM: Period = Period::seconds(20);
const LOOK_AGAIN: Period = Period::seconds(1);

enum Progress {
    Done(Value),
    Waiting(Next),
    /// Its write is the same as one that has no outcome yet.
    Repeats(WriteId),
    Failed(Fault),
    /// Its write did not happen.
    Void(Fault),
}

impl Engine {
    pub(super) fn drive_runs(self: &Arc<Self>) {
        let (engine, room) = (self.clone(), Arc::new(Semaphore::new(MOST_AT_ONCE)));
        let job = move || engine.clone().start_ready_steps(room.clone());
        self.base.scheduler.repeat("pipelines", self.collab.progress.clone(), job);
    }

    async fn start_ready_steps(self: Arc<Self>, room: Arc<Semaphore>) -> Result<Option<Timestamp>> {
        for id in self.collab.claim_runs(room.available_permits(), self.base.clock.now() + CLAIM).await? {
            let (engine, place) = (self.clone(), room.clone().try_acquire_owned());
            self.base.scheduler.spawn(async move {
                if let Err(error) = engine.take_step(&id).await {
                    tracing::error!(run = %id, "a step will be tried again: {error}");
                }
                drop(place);
            });
        }
        Ok(None)
    }

    async fn take_step(self: &Arc<Self>, id: &RunId) -> Result<()> {
        let Started { caller, pipeline, run: seen } = self.collab.run(&self.base.store, id).await?;
        if seen.state != RunState::Running {
            return self.follow_failure(id).await;
        }
        let step = &pipeline.0[seen.finished];
        let outside = match step.work().map_err(Error::invalid)? {
            Work::Tool(action) => Some(self.tool_step(&caller, &seen, step, action).await?),
            Work::Review(path) => Some(self.review_step(&caller, &seen, path).await?),
            Work::Agent(_) | Work::Person(_) => None,
        };
        let mut tx = self.base.store.begin().await?;
        let mut run = self.collab.run(&mut tx, id).await?.run;
        if run.state == RunState::Cancelled && run.finished == seen.finished {
            // The call was already on its way.
            match outside {
                Some(Progress::Done(output)) => run.finish_step(output, self.base.clock.now()),
                _ => self.withdraw_step(&mut tx, &caller, &run).await?,
            }
            self.collab.save_run(&mut tx, &run, Next::Never).await?;
            return tx.commit().await;
        }
        if run != seen {
            return Ok(());
        }
        let progress = match outside {
            Some(progress) => progress,
            None => self.handed_step(&mut tx, &caller, &mut run, step).await?,
        };
        let now = self.base.clock.now();
        let mut next = Next::At(now);
        match progress {
            Progress::Done(output) => run.finish_step(output, now),
            Progress::Waiting(until) => next = until,
            Progress::Repeats(write) => run.in_hand().repeats = Some(write),
            Progress::Failed(fault) => run.fail(fault),
            Progress::Void(fault) => {
                run.in_hand().void_writes += 1;
                run.fail(fault);
            }
        }
        if run.state == RunState::Failed {
            return self.report_failure(tx, &caller, run).await;
        }
        // The same ticket twice has ended and left its write undecided, so waiting on it again would spin.
        if let Next::AfterTicket(ticket) = &next
            && run.in_hand().ticket_id.replace(ticket.clone()).as_ref() == Some(ticket)
        {
            next = Next::At(now + CLAIM);
        }
        self.collab.save_run(&mut tx, &run, next).await?;
        tx.commit().await
    }

    /// A step of an agent's or a person's.
    async fn handed_step(&self, tx: &mut Tx, caller: &Caller, run: &mut PipelineRun, step: &Step) -> Result<Progress> {
        if let Some(id) = run.in_hand().handoff_id.clone() {
            let handoff = self.collab.handoff(tx, &id).await?.handoff;
            return Ok(match handoff.state {
                HandoffState::Done => Progress::Done(handoff.result.unwrap_or_else(|| handoff.answer.into())),
                HandoffState::Closed => Progress::Failed(Fault::new("closed", CLOSED)),
                _ => Progress::Waiting(Next::AfterHandoff(id)),
            });
        }
        let untitled = || format!("{}: {}", run.pipeline, step.output.as_deref().unwrap_or(&run.task_id));
        let assignment = Assignment {
            to: step.agent.clone(),
            capability: None,
            task_id: run.task_id.clone(),
            task: step.task.clone().or_else(|| step.person.clone()).unwrap_or_else(untitled),
            input: run.input_for(step),
            expect: step.expect.clone(),
            within: step.within,
            run_id: Some(run.id.clone()),
        };
        let mut passed = self.pass(caller, Task::named(caller, run.task_id.as_str().into()), assignment);
        if step.person.is_some() {
            self.escalate_handoff(tx, &mut passed, None, None).await?;
        }
        self.collab.add_handoff(tx, &passed, None).await?;
        run.in_hand().handoff_id = Some(passed.handoff.id.clone());
        Ok(Progress::Waiting(Next::AfterHandoff(passed.handoff.id)))
    }

    async fn tool_step(
        self: &Arc<Self>,
        starter: &Caller,
        run: &PipelineRun,
        step: &Step,
        action: &str,
    ) -> Result<Progress> {
        if let Some(earlier) = &run.steps[run.finished].repeats {
            return Ok(self.progress_of(self.tools.ledger.get(&self.base.store, earlier).await?));
        }
        let caller = writer_of(starter, run);
        let on_record = || self.tools.ledger.under_key(&self.base.store, &caller);
        if let Some(write) = on_record().await? {
            return Ok(self.progress_of(write));
        }
        let request = match run.args_for(step) {
            Ok(args) => ToolRequest { action: action.to_owned(), args, dry_run: false },
            Err(problem) => return Ok(Progress::Failed(Fault::new("no_value", problem))),
        };
        let outcome = self.dispatch(&caller, None, Reach::Tool(request)).await?.outcome;
        Ok(match (on_record().await?, outcome) {
            (Some(write), _) => self.progress_of(write),
            (None, Outcome::Tool(reply)) => match (reply.status, reply.write_id.clone()) {
                (Status::Ok, _) => Progress::Done(reply.result_value().unwrap_or_default()),
                (Status::Locked, _) => self.look_again(),
                (Status::Pending | Status::Unknown, Some(earlier)) => Progress::Repeats(earlier),
                _ => Progress::Failed(fault_of(reply)),
            },
            (None, _) => return Err(Error::Failed("a tool call got another kind of reply".to_owned())),
        })
    }

    /// Passes the value on as it is, or stops the run.
    async fn review_step(&self, caller: &Caller, run: &PipelineRun, path: &str) -> Result<Progress> {
        let value = match run.value_at(path) {
            Ok(value) => value,
            Err(problem) => return Ok(Progress::Failed(Fault::new("no_value", problem))),
        };
        let text = texts_in(value).join(" | ");
        Ok(match &self.review(caller, &text).await?[..] {
            [] => Progress::Done(value.clone()),
            breaches => Progress::Failed(Fault::new("review", objection(breaches, Language::of(&text)))),
        })
    }

    fn progress_of(&self, write: Write) -> Progress {
        match (write.state, write.ticket_id) {
            (WriteState::Done, _) => Progress::Done(write.reply.result_value().unwrap_or_default()),
            (WriteState::Pending | WriteState::Unknown, Some(ticket)) => Progress::Waiting(Next::AfterTicket(ticket)),
            (WriteState::Pending | WriteState::Unknown | WriteState::Sending, _) => self.look_again(),
            (WriteState::Rejected | WriteState::Refused | WriteState::Void, _) => Progress::Void(fault_of(write.reply)),
        }
    }

    fn look_again(&self) -> Progress {
        Progress::Waiting(Next::At(self.base.clock.now() + LOOK_AGAIN))
    }
}

/// The starter, with the key under which the step in hand writes.
pub(super) fn writer_of(starter: &Caller, run: &PipelineRun) -> Caller {
    let prefix = if starter.idempotency_key.is_some() { "" } else { Ledger::IMPLIED_KEY };
    Caller { idempotency_key: Some(format!("{prefix}{}", run.write_key())), ..starter.clone() }
}

fn fault_of(reply: ToolReply) -> Fault {
    reply.error.unwrap_or_else(|| Fault::new("needs_input", reply.question.unwrap_or_default()))
}
