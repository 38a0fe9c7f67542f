//! The rules of a ticket's life, and of the answer gate that opens most tickets.

mod command;
mod context;
mod conversation;
pub mod gate;
mod history;
pub mod insights;
mod kind;
mod life;
mod masking;
mod objection;
mod outcome;
mod policy;
mod rights;
mod ticket;
mod timer;
mod view;
mod words;
mod write;

pub use command::{Action, Resolve, TicketRef};
pub use context::{Attachment, AttachmentId, Message, Speaker, TicketContext, Upload, check_text, headline};
pub use conversation::{AnswerRequest, ChatMessage, ConversationReply, MessageRequest, OutputRequest};
pub use history::{Cause, HistoryEvent, HistoryReason, HistoryRow, TicketReason};
pub use kind::{TicketKind, TicketStatus};
pub use life::{Life, Moment, Transition};
pub use objection::{Objection, Verb};
pub use outcome::{OutcomeId, OutcomeKind, Resolution, ResolutionKind, TicketOutcome, Verdict};
pub use policy::{Assignment, Policy, Preset, Priority, Tier};
pub use ticket::{Contents, Ticket};
pub use timer::{Timer, TimerKind};
pub use view::{OnCallNow, PathStep, StaffLoad, TicketCounts, TicketRow, TicketView, TierCounts};
pub use write::{WriteCase, WriteDecision, WriteOutcome, WriteQuestion};
