//! The `agent-reach` command.

mod cli;

use std::ffi::c_long;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PURGE_AFTER_MS: c_long = 15;
const PURGE_AT_ONCE_FROM_KIB: c_long = 1024;

#[tokio::main]
async fn main() -> ExitCode {
    give_back_freed_memory();
    cli::Cli::parse().run().await.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// Left to itself, the allocator keeps the 20 to 30 MB of a password's hash or a model's loading until it is next busy.
/// Small blocks still wait a moment, or each batch of spans would fault its buffers in again.
fn give_back_freed_memory() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_AFTER_MS);
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, PURGE_AT_ONCE_FROM_KIB);
    tokio::spawn(async {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            mimalloc::collect(false);
        }
    });
}
