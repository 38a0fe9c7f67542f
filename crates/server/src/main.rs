//! The `agent-reach` command.

mod cli;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    // Otherwise what a password's hash or a model's loading has freed stays resident, which is 20 to 30 MB.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    cli::Cli::parse().run().await.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
