//! Works out whether the sandbox is why a script failed, and which line would let it through.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use reach_core::personal::shorten;
use regex::Regex;
use serde::Deserialize;
use url::Host;

use super::advice::{advice, host};
use super::mounts::{WORKSPACE, inside};
use super::process::{Exit, over};
use super::sandbox::Sandbox;
use crate::config::tools::Handler;
use crate::tools::transport::secrets::Secrets;

const LONGEST_COMPLAINT: usize = 500;

/// How programs word `perror`: `cat: data/a.csv: No such file or directory`.
static FILE_COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"([^\s'"‘’]+)['"’]?: (No such file|Read-only file system|Directory nonexistent)"#;
    reach_core::pattern(pattern)
});

/// Why a script ended, as the launcher reports it or as another program's last words suggest.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    pub error: String,
    path: Option<PathBuf>,
    is_writing: bool,
    address: Option<(String, u16)>,
    is_out_of_memory: bool,
}

impl Report {
    pub fn of(exit: &Exit, secrets: &Secrets) -> Self {
        let report = serde_json::from_slice(&exit.output).ok().filter(|report: &Self| !report.error.is_empty());
        let report = report.unwrap_or_else(|| {
            let words = exit.log.lines().rfind(|line| !line.trim().is_empty());
            let complaint = words.and_then(|words| FILE_COMPLAINT.captures(words));
            Self {
                error: words.map_or_else(|| exit.status.to_string(), str::to_owned),
                path: complaint.as_ref().map(|found| found[1].into()),
                is_writing: complaint.is_some_and(|found| &found[2] != "No such file"),
                ..Self::default()
            }
        });
        // Before it is cut, which could leave half a secret.
        Self { error: brief(&secrets.scrubbed(report.error)), ..report }
    }

    /// A code, and the advice.
    pub fn blocked(&self, sandbox: &Sandbox<'_>) -> Option<(&'static str, String)> {
        let handler = sandbox.handler;
        if self.is_out_of_memory {
            return Some(("over_limit", over("memory_mb", handler.limits.memory_mb.get()).fault.message));
        }
        let by_file = self.path.as_ref().and_then(|path| file(sandbox, &inside(path), self.is_writing));
        let by_address = || self.address.as_ref().map(|(name, port)| direct(handler, &brief(name), *port));
        let by_words = || {
            let signs = ["unreachable", "resolve", "name resolution", "EAI_AGAIN", "connect"];
            let is_cut_off = handler.hosts().is_empty() && signs.iter().any(|sign| self.error.contains(sign));
            is_cut_off.then(|| advice(handler, "the network", "network: { enabled: true, whitelist: [HOST] }"))
        };
        let advice = by_file.or_else(|| sandbox.refused_hosts().pop()).or_else(by_address);
        Some(("blocked", advice.or_else(|| handler.executable.as_ref().and_then(|_| by_words()))?))
    }
}

pub fn brief(text: &str) -> String {
    shorten(text, LONGEST_COMPLAINT)
}

/// A connection that did not go through the proxy.
fn direct(handler: &Handler, name: &str, port: u16) -> String {
    if Host::parse(name).is_ok_and(|host| handler.hosts().iter().any(|rule| rule.allows(&host, port))) {
        format!("the sandbox blocked a direct connection to {name}:{port}; use the proxy that HTTPS_PROXY names")
    } else {
        host(handler, name, port)
    }
}

fn file(sandbox: &Sandbox<'_>, path: &Path, is_writing: bool) -> Option<String> {
    if sandbox.mounts.allow(path, is_writing) {
        return None;
    }
    let declared = path.strip_prefix(WORKSPACE).unwrap_or(path);
    let real = sandbox.workspace.path(declared);
    // A file is made by writing to its folder. One that is missing outside the sandbox too was not blocked.
    let is_new = is_writing && !real.exists();
    let (needed, real) = if is_new { (declared.parent()?, real.parent()?) } else { (declared, &*real) };
    let key = if is_writing { "write" } else { "read" };
    let shown = declared.display().to_string();
    Some(if sandbox.mounts.private.touches(&real.canonicalize().ok()?) {
        format!("the sandbox blocked {shown}; that cannot be allowed, since it would open the engine's own files")
    } else {
        advice(sandbox.handler, &shown, &format!("files: {{ {key}: [{}] }}", needed.display()))
    })
}
