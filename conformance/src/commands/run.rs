//! `ttlsim run`: judge each case on one target, report, and sum up.

mod failure;
mod pins;
mod plan;
mod report;
mod result;
mod summary;

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use ttlsim_engine::Profile;
use ttlsim_sim::judge::lacks::Lacks;
use ttlsim_sim::judge::{Judge, fit};
use ttlsim_sim::parallel;
use ttlsim_sim::scenario::action::NodeId;
use ttlsim_sim::suite::Case;
use ttlsim_sim::suite::shard::Shard;

use self::pins::{Findings, Scope};
use self::plan::Plan;
use self::report::Report;
use self::result::CaseResult;
use self::summary::Summary;
use crate::backend::{Backend, chosen_profile};
use crate::causes::Tally;
use crate::exit::{Error, Exit};
use crate::known;
use crate::output::files::write_file;
use crate::output::terminal;
use crate::selection::Selection;
use crate::target::live::{self, ClockKind};
use crate::target::{self, Lease, NamedProfile, Spec, TargetKind};

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or folders of them [default: the built-in suite]
    paths: Vec<PathBuf>,
    /// `engine`, `engine:PROFILE`, a server's path, a release such as `redis-8.8.0`, a target file, `cmd:...` or a URL
    #[arg(long, short, default_value = "engine")]
    target: Spec,
    /// The behaviour to expect, such as `redis-7.2` [default: what the server says it is]
    #[arg(long, value_parser = target::named_profile)]
    profile: Option<NamedProfile>,
    /// Put one node on another target, as in `replica=valkey-9.1.0`
    #[arg(long, value_name = "NODE=TARGET", value_parser = target::node_target)]
    node: Vec<(NodeId, Spec)>,
    /// Write the snapshot of each scenario whose checks hold
    #[arg(long, requires = "paths")]
    update: bool,
    #[command(flatten)]
    selection: Selection,
    /// Stop after the first scenario that fails
    #[arg(long, conflicts_with_all = ["write_known", "update_known"])]
    fail_fast: bool,
    /// How many scenarios to run at once [default: one a core; on real time, 96]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print each scenario's transcript
    #[arg(long)]
    transcript: bool,
    /// Name every scenario, not only those that fail
    #[arg(long, short)]
    verbose: bool,
    /// Exit with 0, not 5, when the target's limits leave something skipped or uncompared
    #[arg(long)]
    allow_skips: bool,
    /// Compare errors by their first word alone, such as `ERR` or `WRONGTYPE`
    #[arg(long)]
    error_codes: bool,
    /// Run only this part of the scenarios, which is the same on every machine
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    known: known::Options,
    #[command(flatten)]
    reports: report::Files,
    #[command(flatten)]
    live: live::Options,
}

pub fn main(args: Args) -> Result<Exit, Error> {
    report::claim(&args)?;
    let (began, known) = (Instant::now(), args.known.read(&args.target)?);
    let Plan { mut cases, generated, excluded, left_out, unused } = Plan::new(&args, &known)?;
    let real_time = args.is_on_real_time();
    if real_time && (args.update || !args.node.is_empty()) {
        let option = if args.update { "--update" } else { "--node" };
        return Err(Error::usage(format!(
            "{option} needs the engine or a held clock, not real time"
        )));
    }
    let backend = Backend::new(&args.target, &args.node, &args.live)?;
    if let Backend::RealTime(live) = &backend {
        live.current().arrange(&mut cases);
    }
    let jobs = args.jobs.unwrap_or(if real_time { live::JOBS } else { parallel::default_jobs() });
    let named = chosen_profile(&args.target, args.profile.as_ref())?;
    let targets = args.node.iter().map(|(_, target)| target).chain([&args.target]);
    let lacks = Arc::new(Lacks::declared(&Vec::from_iter(targets.flat_map(Spec::lacks).cloned())));
    let is_server = !matches!(args.target.kind, TargetKind::Engine(_));
    let pinned = known.known.profile.filter(|_| is_server && named.is_none());
    let fitted = match named {
        Some(_) => None,
        None => fit_or_pin(&args, &backend, &lacks, &cases, pinned, &known)?,
    };
    let server_profile = fitted.or(args.target.profile().map(|named| named.1));
    let Args { update, error_codes, .. } = args;
    let judge = Judge { profile: args.profile.clone(), server_profile, update, error_codes, lacks };

    let work = |lease: &mut Lease, case| {
        let began = Instant::now();
        let (verdict, release) = backend.judge(&judge, case, lease)?;
        let once = verdict.unconfirmed.as_deref().filter(|_| verdict.skipped.is_some());
        let failed = once.unwrap_or(&verdict);
        let causes = match failed.failures.is_empty() {
            true => Vec::new(),
            false => {
                backend.diagnose(&judge, failed.profile, lease, |it| it.of_case(case, failed))?
            }
        };
        let result = CaseResult::new(case, verdict, causes, &known, began.elapsed());
        let text = failure::report(&result, args.verbose, args.transcript);
        Ok::<_, Error>((result, release, text))
    };
    let mut summary = Summary::new(cases.len(), args.allow_skips);
    summary.has_table = is_server;
    summary.known_path = known.path.clone();
    summary.notes_on_known.extend(unused.into_iter().chain(known.note_on_version()));
    summary.exclude(excluded);
    let (mut results, mut stopped, mut claimed) = (Vec::new(), Ok(()), None);
    let scope = Scope { is_held: !real_time, paths: &args.paths, left_out };
    let (keeps_results, mut findings) = (args.reports.any(), Findings::new(&known.known, scope));
    let (bar, mut sound) = (terminal::progress(cases.len() as u64), HashSet::new());
    let is_over =
        |summary: &Summary| summary.is_aborted() || (args.fail_fast && summary.failed > 0);
    for is_generated in [false, true] {
        let mut round = Vec::from_iter(if is_generated { &generated } else { &cases });
        if is_generated {
            // A fault or a lack in a case would only show again in each of its variants.
            let goes_on = stopped.is_ok() && summary.not_run() == 0 && !is_over(&summary);
            round.retain(|it| goes_on && it.varies.as_ref().is_none_or(|id| sound.contains(id)));
            judge.lacks.withhold_found();
            summary.selected += round.len();
            bar.inc_length(round.len() as u64);
        }
        parallel::in_order(jobs, round.into_iter(), work, |judged| {
            // Cases that ended before the server was lost may still be among the results to come.
            if judged.is_err() && backend.is_lost() {
                return ControlFlow::Continue(());
            }
            stopped = judged.and_then(|(result, release, text)| {
                if !text.is_empty() {
                    bar.suspend(|| terminal::print!("{text}"));
                }
                bar.inc(1);
                if let Some((path, snapshot)) = &result.verdict.snapshot {
                    write_file(path, snapshot.file())?;
                }
                claimed = claimed.or(release);
                sound.extend(result.has_right_replies().then(|| result.case.id()));
                summary.add(&result, &known);
                findings.add(&result);
                results.extend(keeps_results.then_some(result));
                Ok(())
            });
            if stopped.is_err() || is_over(&summary) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
    }
    bar.finish_and_clear();
    stopped?;
    if !summary.is_aborted() {
        let profile = judge.profile_of(claimed.unwrap_or(Profile::default().release()));
        let shrink = |lease: &mut Lease, tally: &mut Tally| {
            backend.diagnose(&judge, profile, lease, |it| it.shrink_example(&mut tally.cause))
        };
        // An example that cannot be shrunk is shown as it is.
        let shown = summary.causes.iter_mut().filter(|it| it.excuse.is_none() || keeps_results);
        parallel::in_order(jobs, shown, shrink, |_| ControlFlow::Continue(()));
        summary.fail_run(backend.finish().err());
    }
    // `fuzz` holds the server to the file too, and needs more of it than the suite does.
    if known.destination.is_some() && args.paths.is_empty() && !summary.is_aborted() {
        backend.probe_lacks(&judge)?;
    }
    findings.add_lacks(judge.lacks.found());
    if !known.is_updated && summary.not_run() == 0 {
        summary.breaches = findings.breaches();
        summary.notes_on_known.extend(findings.notes(&known));
    }
    let has_new_cause = summary.causes.sorted().iter().any(|tally| tally.excuse.is_none());
    if has_new_cause && known.known.pins_skips() && known.destination.is_none() {
        let pinned = pinned.filter(|_| !summary.is_aborted());
        summary.notes_on_known.push(note_on_new_cause(&backend, &judge, pinned, &known));
    }
    if summary.passes_only_by_acceptance() {
        summary.untried = backend.untried(&judge)?;
    }
    let expected = match fitted {
        Some(profile) => {
            summary.note(Some(target::fitted_note(profile)));
            Some(profile.to_string())
        }
        None => {
            let expected = named.map(|(name, _)| name).or(claimed.map(|one| one.to_string()));
            summary.note(expected.as_deref().and_then(target::nearest_profile_note));
            expected
        }
    };
    summary.note(backend.note_on_clock());
    results.sort_by(|a, b| a.case.path.cmp(&b.case.path));
    let (target, took) = (args.target.to_string(), began.elapsed());
    let is_named = args.target.file().is_some_and(|file| file.name.is_some());
    let (summary, results) = (&summary, &results);
    let paths = &args.paths;
    let report = Report { target, is_named, paths, expected, real_time, took, summary, results };
    let written = args.reports.write(&report).and_then(|()| match summary.not_run() {
        0 if !cases.is_empty() => known.write(|| findings.pinned(fitted, &summary.causes)),
        _ => Ok(()),
    });
    terminal::print!("{summary}");
    written.map(|()| summary.exit())
}

impl Args {
    fn is_on_real_time(&self) -> bool {
        matches!(self.target.kind, TargetKind::Url(_)) || self.live.clock == Some(ClockKind::Real)
    }
}

fn all_probes() -> Vec<&'static fit::Probe> {
    fit::probes().iter().collect()
}

/// The profile of a server that is no measured release. A pinned one holds the server to its old
/// choices, unless the known file is being written.
fn fit_or_pin(
    args: &Args,
    backend: &Backend,
    lacks: &Lacks,
    cases: &[Case],
    pinned: Option<Profile>,
    known: &known::File,
) -> Result<Option<Profile>, Error> {
    Ok(match (pinned, &known.destination) {
        (Some(_), None) => pinned,
        (None, None) if !args.paths.is_empty() => {
            backend.fit(lacks, || fit::probes_for(cases.iter().map(|case| &case.scenario)))?
        }
        // A part of the suite is judged as the whole would be, and only the whole of a fit is pinned.
        _ => backend.fit(lacks, all_probes)?.or(pinned),
    })
}

/// The server may be right as some other release is, which only a new fit can tell.
fn note_on_new_cause(
    backend: &Backend,
    judge: &Judge,
    pinned: Option<Profile>,
    known: &known::File,
) -> String {
    let refit = |old| known::departures(old, backend.fit(&judge.lacks, all_probes).ok()??);
    let what = match pinned.and_then(refit) {
        Some(changed) => format!("pins a profile, and the server now acts as one {changed}"),
        None => "does not list the causes that fail this run".to_owned(),
    };
    format!("{} {what}; if that is meant, pass --update-known", known.path.display())
}
