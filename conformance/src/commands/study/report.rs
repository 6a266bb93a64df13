//! A study as a table, and as JSON.

use std::fmt::Write;

use serde_json::json;
use ttlsim_sim::workload::{Claim, Delays, Findings, Timeout, Workload};

use super::units::{keys, percent, time};
use super::{Run, Study};
use crate::output::terminal::{BOLD, NOTE};

const JSON_VERSION: u32 = 1;

/// The workload in a line.
pub fn describe(workload: &Workload) -> String {
    let Workload { rate, timeouts, jitter, background, reads, burst, hz, effort, .. } = workload;
    let total: f64 = timeouts.iter().map(|timeout| timeout.weight).sum();
    let timeout = |Timeout { length, weight }: &Timeout| match timeouts.len() {
        1 => length.to_string(),
        _ => format!("{length} ({})", percent(weight / total)),
    };
    let mix = timeouts.iter().map(timeout).collect::<Vec<_>>().join(" or ");
    let written = if workload.capture.is_some() { workload.write_rate() } else { *rate };
    let parts = [
        Some(format!("{} writes a second for {}", keys(written), workload.duration)),
        workload.capture.as_ref().map(|capture| {
            let (lives, refreshes) =
                (keys(capture.keys() as f64), keys(capture.refreshes() as f64));
            format!(
                "repeating a capture of {} with {lives} keys and {refreshes} refreshes",
                capture.length
            )
        }),
        (*rate > 0.0).then(|| format!("TTL {mix}")),
        (*jitter > 0.0).then(|| format!("{} jitter", percent(*jitter))),
        (workload.refreshes > 0).then(|| {
            format!("refreshed {} times every {}", workload.refreshes, workload.refresh_every)
        }),
        (*reads > 0.0).then(|| format!("{} reads", percent(*reads))),
        (*background > 0).then(|| format!("{} background keys", keys(*background as f64))),
        burst.map(|burst| format!("a burst of {} at {}", keys(burst.keys as f64), burst.at)),
        (*hz != 10).then(|| format!("hz {hz}")),
        (*effort != 1).then(|| format!("effort {effort}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn table(study: &Study) -> String {
    let authority = &study.authority().findings;
    let row = |label: &str, cell: &dyn Fn(&Findings) -> String| {
        (format!("  {label}"), study.runs().map(|run| cell(&run.findings)).collect::<Vec<_>>())
    };
    let delay = |label, pick: fn(Delays) -> u64| {
        row(label, &|found| found.delay_ms.map_or("-".to_owned(), |all| time(pick(all) as f64)))
    };
    let heading = |text: &str| (text.to_owned(), Vec::new());
    let rows = [
        (String::new(), study.runs().map(|run| run.name.clone()).collect()),
        heading(&format!("Steady state, from {}", time(authority.steady_from_ms as f64))),
        row("dead keys, mean", &|found| keys(found.dead_mean)),
        row("volatile keys, mean", &|found| keys(found.volatile_mean)),
        row("share that is dead", &|found| percent(found.dead_share_mean)),
        heading("Whole run"),
        row("dead keys, peak", &|found| keys(found.dead_peak as f64)),
        row("dead keys at the end", &|found| keys(found.dead_at_end as f64)),
        delay("delay to `expired`, median", |delays| delays.median),
        delay("delay to `expired`, p99", |delays| delays.p99),
        delay("delay to `expired`, maximum", |delays| delays.max),
        heading("The old manual of EXPIRE says that dead keys stay under"),
        row("25% of volatile keys", &|found| verdict(found.share_claim)),
        row(&format!("writes a second / 4 = {}", keys(authority.rate_claim.bound)), &|found| {
            verdict(found.rate_claim)
        }),
        heading("redis.conf aims to keep them under"),
        row("10% of volatile keys", &|found| verdict(found.share_aim)),
    ];

    let filled = || rows.iter().filter(|(_, cells)| !cells.is_empty());
    let label_width = filled().map(|(label, _)| label.len()).max().unwrap_or(0);
    let width = filled().flat_map(|(_, cells)| cells).map(String::len).max().unwrap_or(0) + 3;
    let mut out = format!("{BOLD}{}{BOLD:#}\n\n", describe(&study.workload));
    for (label, cells) in &rows {
        let cells: String = cells.iter().map(|cell| format!("{cell:>width$}")).collect();
        let _ = match cells.as_str() {
            "" => writeln!(out, "{BOLD}{label}{BOLD:#}"),
            _ => writeln!(out, "{label:label_width$}{cells}"),
        };
    }
    if study.server.is_some() && authority.dead_mean > 0.0 {
        let excess = study.model.findings.dead_mean / authority.dead_mean - 1.0;
        let side = if excess < 0.0 { "below" } else { "above" };
        let _ = writeln!(
            out,
            "\nThe engine's mean is {:.1}% {side} the server's.",
            excess.abs() * 100.0
        );
    }
    if !authority.settled {
        let _ = writeln!(
            out,
            "\n{NOTE}note{NOTE:#}: dead keys had not levelled off; give a longer --duration"
        );
    }
    out
}

fn verdict(claim: Claim) -> String {
    let word = if claim.held { "held" } else { "did not hold" };
    match claim.time_over {
        0.005..0.995 => format!("{word} (over it {:.0}% of the time)", claim.time_over * 100.0),
        _ => word.to_owned(),
    }
}

/// The target's findings stand at the top. If that is a server, the engine's are under `model`.
pub fn json(study: &Study) -> String {
    let run = |run: &Run| {
        let mut object = json!(run.findings);
        object["target"] = json!(run.name);
        object
    };
    let workload = &study.workload;
    let timeout = |one: &Timeout| json!({"ttl_ms": one.length.as_millis(), "weight": one.weight});
    let mut top = run(study.authority());
    top["version"] = json!(JSON_VERSION);
    top["model"] = json!(study.server.is_some().then(|| run(&study.model)));
    top["workload"] = json!({
        "rate": workload.rate,
        "ttl": workload.timeouts.iter().map(timeout).collect::<Vec<_>>(),
        "jitter": workload.jitter,
        "refreshes": workload.refreshes,
        "refresh_every_ms": (workload.refreshes > 0).then(|| workload.refresh_every.as_millis()),
        "capture": workload.capture.as_ref().map(|capture| {
            json!({"length_ms": capture.length.as_millis(), "keys": capture.keys(), "refreshes": capture.refreshes()})
        }),
        "background": workload.background,
        "reads": workload.reads,
        "burst": workload.burst.map(|b| json!({"keys": b.keys, "at_ms": b.at.as_millis()})),
        "duration_ms": workload.duration.as_millis(),
        "hz": workload.hz,
        "effort": workload.effort,
        "seed": workload.seed,
    });
    format!("{top:#}\n")
}
