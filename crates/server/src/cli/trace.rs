//! `agent-reach trace`

use std::collections::HashMap;
use std::io::{BufWriter, ErrorKind, Write};
use std::process::ExitCode;
use std::time::Duration;

use reach_core::reach::Status;
use reach_core::traces::{TreeSpan, label};
use reach_core::{SpanId, TraceId};
use reach_engine::traces::Traces;

use super::{ConfigFile, Outcome};

/// Deeper spans give their depth as a number, so that a long chain stays on the screen.
const DEEPEST_INDENT: usize = 20;
/// Each takes a read of its own.
const MOST_CAUSES: usize = 50;

type Causes = HashMap<SpanId, String>;

#[derive(clap::Args)]
pub struct Trace {
    /// The `trace_id` of a reply
    #[arg(value_parser = |text: &str| TraceId::parse(text.trim()).ok_or("a trace id is 32 hex digits"))]
    id: TraceId,
    #[command(flatten)]
    config: ConfigFile,
}

impl Trace {
    pub async fn run(self) -> Outcome {
        let (spans, causes) = self.config.with_engine(async |engine| read(&engine.base.traces, &self.id).await).await?;
        match print(&spans, &causes, BufWriter::new(std::io::stdout().lock())) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::SUCCESS),
        }
    }
}

async fn read(traces: &Traces, id: &TraceId) -> reach_engine::Result<(Vec<TreeSpan>, Causes)> {
    let (spans, mut causes) = (traces.tree(id).await?, Causes::new());
    for TreeSpan { outline, .. } in spans.iter().filter(|span| span.outline.status != Status::Ok).take(MOST_CAUSES) {
        let evidence = traces.detail(id, &outline.span_id).await?.evidence;
        let fault = evidence.get("error").and_then(|fault| fault["code"].as_str().zip(fault["message"].as_str()));
        let question = || evidence.get("question")?.as_str().map(str::to_owned);
        let cause = fault.map(|(code, message)| format!("{code}: {message}")).or_else(question);
        causes.extend(cause.map(|cause| (outline.span_id.clone(), label(&cause))));
    }
    Ok((spans, causes))
}

fn print(spans: &[TreeSpan], causes: &Causes, mut out: impl Write) -> std::io::Result<()> {
    let Some(first) = spans.iter().min_by_key(|span| span.outline.start_us) else { return Ok(()) };
    writeln!(out, "Started {}\n{:>10} {:>10}  {:<11} {:<9} SPAN", first.start, "AT", "TOOK", "STATUS", "KIND")?;
    for (TreeSpan { outline, .. }, branch) in spans.iter().zip(branches(spans)) {
        let (at, took) =
            (length(outline.start_us.saturating_sub(first.outline.start_us)), length(outline.duration_us()));
        let (status, kind): (&str, &str) = (outline.status.into(), outline.kind.into());
        write!(out, "{at:>10} {took:>10}  {status:<11} {kind:<9} {branch}{}", outline.name)?;
        outline.marks.iter().try_for_each(|mark| write!(out, " [{}]", <&str>::from(mark)))?;
        outline.person.iter().try_for_each(|person| write!(out, " by {person}"))?;
        causes.get(&outline.span_id).iter().try_for_each(|cause| write!(out, " — {cause}"))?;
        writeln!(out)?;
    }
    out.flush()
}

fn length(micros: i64) -> String {
    format!("{:.1?}", Duration::from_micros(micros.unsigned_abs()))
}

/// The lines that lead to each span's name. Going upwards, it is known which levels have a sibling still to come.
fn branches(spans: &[TreeSpan]) -> Vec<String> {
    let mut continues = Vec::new();
    let branch = |span: &TreeSpan| {
        continues.resize(span.depth + 1, false);
        let trunk = (1..span.depth.min(DEEPEST_INDENT)).map(|level| if continues[level] { "│  " } else { "   " });
        let mut branch: String = trunk.collect();
        match span.depth {
            0 => {}
            depth if depth > DEEPEST_INDENT => branch += &format!("({depth}) "),
            depth => branch += if continues[depth] { "├─ " } else { "└─ " },
        }
        continues[span.depth] = true;
        branch
    };
    let mut branches: Vec<_> = spans.iter().rev().map(branch).collect();
    branches.reverse();
    branches
}

#[cfg(test)]
mod tests {
    use reach_core::traces::{Mark, Outline, SpanKind, arrange};

    #[test]
    fn a_trace_prints_as_a_tree() {
        let span = |(name, parent, start_us): (&str, Option<&str>, i64)| Outline {
            end_us: 4000,
            marks: if name == "pay" { vec![Mark::Write, Mark::Repaired] } else { Vec::new() },
            person: (name == "pay").then(|| "mei".into()),
            ..Outline::new(name.into(), parent.map(Into::into), SpanKind::Tool, name, start_us)
        };
        let spans =
            [("turn", None, 0), ("get", Some("turn"), 1000), ("try", Some("get"), 1500), ("pay", Some("turn"), 3000)];
        let mut out = Vec::new();
        super::print(&arrange(spans.map(span)), &[("try".into(), "http_404: gone".into())].into(), &mut out).unwrap();
        let out = String::from_utf8(out).unwrap();
        assert_eq!(
            out.lines().skip(3).collect::<Vec<_>>(),
            [
                "     1.0ms      3.0ms  ok          tool      ├─ get",
                "     1.5ms      2.5ms  ok          tool      │  └─ try — http_404: gone",
                "     3.0ms      1.0ms  ok          tool      └─ pay [write] [repaired] by mei",
            ]
        );
    }
}
