//! `ttlsim run`: judge each case on one target, report, and sum up.

mod failure;
mod known;
mod report;
mod result;
mod summary;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use ttlsim_sim::judge::{Judge, fit};
use ttlsim_sim::parallel;
use ttlsim_sim::scenario::action::NodeId;
use ttlsim_sim::suite::shard::Shard;

use self::report::Report;
use self::result::CaseResult;
use self::summary::Summary;
use super::load_cases;
use crate::backend::{Backend, chosen_profile};
use crate::exit::{Error, Exit};
use crate::output::files::write_file;
use crate::output::terminal;
use crate::target::live::{self, ClockKind};
use crate::target::{self, Lease, NamedProfile, Spec, TargetKind};

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or folders of them [default: the built-in suite]
    paths: Vec<PathBuf>,
    /// `engine`, `engine:PROFILE`, a server's path, a release such as `redis-8.8.0`, `cmd:...` or a URL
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
    /// Run only the scenarios with this text in their name, path or tags
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Stop after the first scenario that fails
    #[arg(long)]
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
    /// A file of accepted differences: they do not fail the run, unless one starts to pass
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Write a new file for --known that accepts what this run finds
    #[arg(long, value_name = "FILE", conflicts_with = "fail_fast")]
    write_known: Option<PathBuf>,
    /// Compare errors by their first word alone, such as `ERR` or `WRONGTYPE`
    #[arg(long)]
    error_codes: bool,
    /// Run only this part of the scenarios, which is the same on every machine
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    reports: report::Files,
    #[command(flatten)]
    live: live::Options,
}

pub fn main(args: Args) -> Result<Exit, Error> {
    report::claim(&args)?;
    let (began, mut cases) = (Instant::now(), load_cases(&args.paths)?);
    let known = known::File::read(args.known.as_deref())?;
    args.write_known.as_deref().map(report::known::refuse_to_overwrite).transpose()?;
    let unlisted = known.note_on_unused_entries(&cases);
    cases.retain(|case| {
        args.filter.as_ref().is_none_or(|filter| case.matches(filter))
            && args.shard.is_none_or(|shard| shard.owns(stable_hash(&case.id())))
    });
    let real_time =
        matches!(args.target.kind, TargetKind::Url(_)) || args.live.clock == Some(ClockKind::Real);
    if real_time && (args.update || !args.node.is_empty()) {
        let option = if args.update { "--update" } else { "--node" };
        return Err(Error::usage(format!(
            "{option} needs the engine or a held clock, not real time"
        )));
    }
    let backend = Backend::new(&args.target, &args.node, &args.live)?;
    if let Backend::RealTime(live) = &backend {
        live.arrange(&mut cases);
    }
    let jobs = args.jobs.unwrap_or(if real_time { live::JOBS } else { parallel::default_jobs() });
    let named = chosen_profile(&args.target, args.profile.as_ref())?;
    let Args { update, error_codes, .. } = args;
    // The suite meets every behaviour, and a part of it is judged as the whole would be.
    let probes = || match args.paths.is_empty() {
        true => fit::probes().iter().collect(),
        false => fit::probes_for(cases.iter().map(|case| &case.scenario)),
    };
    let fitted = if named.is_none() { backend.fit(probes)? } else { None };
    let (profile, server_profile) = (args.profile.clone(), fitted);
    let judge = Judge { profile, server_profile, update, error_codes, ..Judge::default() };

    let work = |lease: &mut Lease, case| {
        let began = Instant::now();
        let (verdict, release) = backend.judge(&judge, case, lease)?;
        let result = CaseResult::new(case, verdict, &known, backend.is_lost(), began.elapsed());
        let text = failure::report(&result, args.verbose, args.transcript);
        Ok::<_, Error>((result, release, text))
    };
    let mut summary = Summary::new(cases.len(), args.allow_skips);
    summary.note(unlisted);
    let (mut results, mut stopped, mut claimed) = (Vec::new(), Ok(()), None);
    let keeps_results = args.reports.any() || args.write_known.is_some();
    let bar = terminal::progress(cases.len() as u64);
    parallel::in_order(jobs, cases.iter(), work, |judged| {
        stopped = judged.and_then(|(result, release, text)| {
            if !text.is_empty() {
                bar.suspend(|| terminal::print!("{text}"));
            }
            bar.inc(1);
            if let Some((path, snapshot)) = &result.verdict.snapshot {
                write_file(path, snapshot.file())?;
            }
            claimed = claimed.or(release);
            summary.add(&result);
            results.extend(keeps_results.then_some(result));
            Ok(())
        });
        if stopped.is_err() || summary.is_aborted() || (args.fail_fast && summary.failed > 0) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    stopped?;
    if !summary.is_aborted() {
        backend.finish()?;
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
    let report = Report { target, expected, real_time, took, summary: &summary, results: &results };
    let written = args.reports.write(&report).and_then(|()| match &args.write_known {
        Some(path) if summary.not_run() == 0 => report::known::write(path, &results),
        _ => Ok(()),
    });
    terminal::print!("{summary}");
    written.map(|()| summary.exit())
}

/// FNV-1a, spelled out so that no release of a library or of Rust can move a case to another shard.
fn stable_hash(id: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    id.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}
