//! The engine between agents and what they reach.
//!
//! [`Engine`] is the only way in. The reaches (`tools`, `knowledge`, `collab`, and `tickets` with `oncall` for people) stand on
//! one [`Base`] and do not import each other: the dispatcher joins them.

pub mod accounts;
pub mod backup;
mod base;
mod clock;
pub mod collab;
pub mod config;
mod cursor;
mod databases;
pub mod dispatcher;
mod engine;
pub mod erasure;
mod error;
pub mod evaluation;
pub mod events;
pub mod export;
mod finding;
pub mod knowledge;
mod litter;
pub mod memory;
pub mod models;
pub mod oncall;
mod outage;
pub mod outbox;
pub mod platform;
pub mod routing;
mod running;
pub mod scheduler;
pub mod sessions;
pub mod store;
pub mod tickets;
pub mod tools;
pub mod traces;
pub mod web;
mod workspace;

pub use base::Base;
pub use clock::Clock;
pub use config::CONFIG_FILE;
pub use engine::Engine;
pub use error::{Error, Refusal, Result};
pub use finding::{Finding, Severity};
pub use workspace::Workspace;
