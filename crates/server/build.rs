//! Builds the UI with npm, so that `cargo run` and `cargo install --git` need no step before them.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, io};

/// Set by whoever builds `ui/dist` themselves, or needs only the API.
const SKIP: &str = "AGENT_REACH_SKIP_UI";
const UI: &str = "../../ui";
/// Relative, because an absolute path would rebuild the crate in each new checkout.
const SOURCES: [&str; 5] = [
    "../../openapi.json",
    "../../ui/index.html",
    "../../ui/package-lock.json",
    "../../ui/src",
    "../../ui/vite.config.ts",
];

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed={SKIP}");
    // A debug build reads `ui/dist` as it runs, so only a release build follows the sources.
    let embeds = env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none();
    if embeds {
        SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
    }
    let has_sources = SOURCES.iter().all(|source| Path::new(source).exists());
    let is_wanted = embeds || !Path::new(UI).join("dist/index.html").exists();
    if env::var_os(SKIP).is_none()
        && has_sources
        && is_wanted
        && let Err(error) = build()
    {
        eprintln!("could not build the UI: {error}\nIt needs Node.js 26 or later. {SKIP}=1 builds without it.");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn build() -> io::Result<()> {
    let modified = |file| Path::new(UI).join(file).metadata().and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        // NODE_ENV=production would leave out the build tools.
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(&["run", "build"])
}

fn npm(arguments: &[&str]) -> io::Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program).args(arguments).current_dir(UI).stdout(io::stderr()).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!("`npm {}` ended with {status}", arguments.join(" ")))),
        Err(error) => Err(io::Error::other(format!("npm did not start: {error}"))),
    }
}
