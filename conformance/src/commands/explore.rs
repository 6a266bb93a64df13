//! `ttlsim explore`: an application's expiry races, found by running it again with one fault.
//!
//! An undisturbed run gives the `baseline`: the application's commands, and which of its keys it gives a
//! timeout. From that come the `faults` to try. Each has a `run` of its own, in which a `probe` stands
//! between the commands. A `finding` is then shrunk by replaying its commands, without the application.

mod baseline;
mod checks;
mod databases;
mod faults;
mod finding;
mod item;
mod probe;
mod run;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ttlsim_engine::{Bytes, UnixMs, glob_matches};
use ttlsim_sim::parallel;

use self::baseline::Baseline;
use self::finding::Finding;
use self::run::{End, Runner};
use crate::exit::{Error, Exit};
use crate::output::files;
use crate::output::terminal::{self, BAD, DIM, GOOD, count, inert, note};
use crate::serving::application::ApplicationOptions;
use crate::serving::{Served, ServerOptions, clock};
use crate::target::Launcher;
use crate::target::outside::Outside;

const FIRST_TIMEOUT: Duration = Duration::from_secs(60);
const LEAST_TIMEOUT: Duration = Duration::from_secs(10);
const DAY_MILLIS: i64 = 86_400_000;

#[derive(clap::Args)]
#[command(mut_arg("command", |arg| arg.required(true)))]
pub struct Args {
    #[command(flatten)]
    server: ServerOptions,
    /// A scenario whose checks must hold after every run, on the keys that the run has left
    #[arg(long, value_name = "FILE")]
    check: Vec<PathBuf>,
    /// Report nothing about the keys that match this pattern; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Where findings are saved
    #[arg(long, value_name = "DIR", default_value = "races")]
    out: PathBuf,
    /// Where the clock starts: Unix milliseconds or 2030-01-01T00:00:00Z [default: the start of today, in UTC]
    #[arg(long, value_name = "TIME", value_parser = clock::time)]
    start: Option<UnixMs>,
    /// How long one run may take [default: 60s, and with a fault ten times what the first took]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// How many runs at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Exit with 0, not 5, when some fault could not be tried
    #[arg(long)]
    allow_skips: bool,
    #[command(flatten)]
    application: ApplicationOptions,
}

/// What came of the runs with a fault.
#[derive(Default)]
struct Tally {
    findings: Vec<Finding>,
    /// How many runs did not come to their fault, and what the first of them did instead.
    diverged: usize,
    divergence: Option<String>,
    timed_out: usize,
}

pub fn main(args: Args) -> Result<Exit, Error> {
    let application = args.application.resolve()?.expect("the command is required");
    let (served, checks) = (args.server.resolve()?, checks::load(&args.check)?);
    let start = args.start.unwrap_or_else(|| UnixMs(clock::present().0 / DAY_MILLIS * DAY_MILLIS));
    let runner = Runner {
        served: &served,
        application: &application,
        start,
        checks: &checks,
        refusals: Arc::default(),
    };

    let began = Instant::now();
    let baseline = runner.undisturbed(args.timeout.unwrap_or(FIRST_TIMEOUT))?;
    let timeout = args.timeout.unwrap_or((began.elapsed() * 10).max(LEAST_TIMEOUT));
    let is_excluded =
        |key: &Bytes| args.exclude.iter().any(|pattern| glob_matches(pattern.as_bytes(), key));
    let (tried, tally) = try_faults(&runner, &baseline, timeout, args.jobs, &is_excluded)?;

    let launcher = match &served {
        Served::Engine(profile) => {
            Launcher::Engine { profile: Some((profile.to_string(), *profile)), nodes: Vec::new() }
        }
        // The application has run these same commands on the same server.
        Served::Real(_) => args.server.target.resolve()?.with_outside(Outside::Allowed),
    };
    for finding in &tally.findings {
        let report = launcher.borrow(|target| finding.report(target))?;
        let (path, content) = files::place(&args.out, &finding.name, |_| report.file.clone());
        files::write_file(&path, content)?;
        terminal::println!("{BAD}RACE{BAD:#} {}", inert(&finding.sentence));
        report.story.iter().for_each(|line| terminal::println!("    {}", inert(line)));
        let replay = format!(
            "ttlsim run {} {}",
            shell_words::quote(&path.to_string_lossy()),
            args.server.for_replay(&served)
        );
        terminal::println!("  {DIM}replay: {}{DIM:#}\n", inert(&replay));
    }
    if let Some(divergence) = &tally.divergence {
        let runs = count(tally.diverged, "run");
        note(inert(&format!(
            "the command does not repeat itself, so {runs} did not come to the fault: {divergence}"
        )));
    }
    if tally.timed_out > 0 {
        let (runs, limit) = (
            count(tally.timed_out, "run"),
            humantime::format_duration(Duration::from_secs(timeout.as_secs())),
        );
        note(format!(
            "{runs} did not end within {limit} of a fault, and could not be judged; see --timeout"
        ));
    }
    let is_whole = tally.diverged + tally.timed_out == 0 && !runner.refusals.any();
    let (points, runs) = (count(baseline.points.len(), "point"), count(tried, "fault"));
    let (style, races) = match tally.findings.len() {
        0 => (if is_whole { GOOD } else { terminal::NOTE }, "no race".to_owned()),
        races => (BAD, count(races, "race")),
    };
    terminal::println!("{style}{races}{style:#} with {runs} at {points}");
    Ok(match (tally.findings.len(), tried) {
        (1.., _) => Exit::Difference,
        (0, 0) => Err(Error {
            exit: Exit::Nothing,
            message: "the command has no point at which a fault could matter".to_owned(),
        })?,
        _ if is_whole || args.allow_skips => Exit::Ok,
        _ => Exit::Incomplete,
    })
}

/// Returns how many faults there were, and what came of them. Findings of one kind are kept once.
fn try_faults(
    runner: &Runner,
    baseline: &Baseline,
    timeout: Duration,
    jobs: Option<NonZeroUsize>,
    is_excluded: &dyn Fn(&Bytes) -> bool,
) -> Result<(usize, Tally), Error> {
    let faults = faults::worth_trying(&baseline.points);
    let bar = terminal::progress(faults.len() as u64);
    let (mut tally, mut kinds, mut stopped) = (Tally::default(), BTreeSet::new(), Ok(()));
    let work = |_: &mut (), fault| runner.with_fault(baseline, fault, timeout);
    parallel::in_order(jobs.unwrap_or_else(parallel::default_jobs), faults.iter(), work, |ended| {
        match ended {
            Ok(End::Judged(findings)) => {
                let wanted =
                    findings.into_iter().filter(|it| !it.key.as_ref().is_some_and(is_excluded));
                tally.findings.extend(wanted.filter(|finding| kinds.insert(finding.kind.clone())));
            }
            Ok(End::Diverged(how)) => {
                tally.diverged += 1;
                tally.divergence.get_or_insert(how);
            }
            Ok(End::TimedOut) => tally.timed_out += 1,
            Err(error) => stopped = Err(error),
        }
        bar.inc(1);
        bar.set_message(format!("faults tried, {} found", count(tally.findings.len(), "race")));
        if stopped.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    bar.finish_and_clear();
    stopped.map(|()| (faults.len(), tally))
}
