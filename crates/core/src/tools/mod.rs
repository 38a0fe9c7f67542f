//! The rules of a tool call: grants, repair, approvals, repeats and trimming.

mod approval;
mod call;
mod entities;
mod evident;
mod grant;
mod param;
mod repair;
mod repeat;
mod result;
mod scope;
mod signature;
mod success;

pub use approval::{Approval, Demand};
pub use call::{ActionKind, ToolCall, ToolReply, ToolRequest};
pub use entities::{Entities, PastCall};
pub use evident::{Evident, Reading};
pub use grant::{Grant, Needs, covers};
pub use param::{Param, Params};
pub use repair::Occasion;
pub(crate) use repair::read_number;
pub use repeat::{Earlier, Repetition, WriteState, canonical, undoes};
pub use result::{Omission, ResultPolicy, Returns, Shaped, Truncation, as_data};
pub use scope::withhold;
pub use signature::{Arguments, Signature};
pub use success::{Success, Verdict};
