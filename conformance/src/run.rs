//! `ttlsim run`: judge each case on one target, report, and sum up.

pub mod failure;
mod summary;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;

use ttlsim_engine::Release;
use ttlsim_sim::action::NodeId;
use ttlsim_sim::parallel;
use ttlsim_sim::suite::{self, Case};
use ttlsim_sim::target::TargetError;
use ttlsim_sim::verdict::{Judge, Verdict};

use self::summary::Summary;
use crate::exit::{Error, Exit, write_file};
use crate::target::{self, Backend, Lease, NamedProfile, Spec};
use crate::terminal;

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
    /// How many scenarios to run at once [default: one a core]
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
}

/// The cases at these paths, or with none, the built-in suite.
pub fn load_cases(paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
    Ok(if paths.is_empty() {
        suite::load_built_in(ttlsim_cases::FILES)
    } else {
        suite::load(paths)
    }?)
}

pub fn main(args: Args) -> Result<Exit, Error> {
    let mut cases = load_cases(&args.paths)?;
    cases.retain(|case| args.filter.as_ref().is_none_or(|filter| case.matches(filter)));
    let backend = args.target.resolve_with(&args.node)?;
    let judge = Judge {
        profile: expected_profile(&args, &backend)?,
        update: args.update,
        error_codes: false,
    };

    let work = |lease: &mut Lease, case| {
        let (verdict, release) = judge_case(&judge, case, &backend, lease)?;
        let report = failure::report(case, &verdict, args.verbose, args.transcript);
        Ok::<_, TargetError>((verdict, release, report))
    };
    let mut summary = Summary::new(cases.len(), args.allow_skips);
    if let Some((name, _)) = &judge.profile {
        summary.expects(name);
    }
    let mut stopped = Ok(());
    let bar = terminal::progress(cases.len() as u64);
    let jobs = args.jobs.unwrap_or_else(parallel::default_jobs);
    parallel::in_order(jobs, cases.iter(), work, |judged| {
        stopped = judged.map_err(Error::from).and_then(|(verdict, release, report)| {
            if !report.is_empty() {
                bar.suspend(|| anstream::print!("{report}"));
            }
            bar.inc(1);
            if let Some((path, snapshot)) = &verdict.snapshot {
                write_file(path, snapshot.file())?;
            }
            if let Some(release) = release.filter(|_| judge.profile.is_none()) {
                summary.expects(&release.to_string());
            }
            summary.add(&verdict);
            Ok(())
        });
        let enough = stopped.is_err() || summary.exit() == Exit::Unavailable;
        if enough || (args.fail_fast && summary.failed() > 0) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    stopped?;
    anstream::print!("{summary}");
    Ok(summary.exit())
}

/// `engine:P` and `--profile P` mean the same.
fn expected_profile(args: &Args, backend: &Backend) -> Result<Option<NamedProfile>, Error> {
    match (backend, &args.profile) {
        (Backend::Engine { profile: Some(own), .. }, Some(asked)) if own.1 != asked.1 => {
            Err(Error::usage(format!("`{}` and `--profile {}` disagree", args.target, asked.0)))
        }
        (Backend::Engine { profile: own @ Some(_), .. }, None) => Ok(own.clone()),
        _ => Ok(args.profile.clone()),
    }
}

/// The verdict, and on a server, the release that it says it is.
fn judge_case(
    judge: &Judge,
    case: &Case,
    backend: &Backend,
    lease: &mut Lease,
) -> Result<(Verdict, Option<Release>), TargetError> {
    if let Backend::Engine { nodes, .. } = backend {
        return Ok((judge.on_engine(case, nodes), None));
    }
    let server = lease.of(backend)?;
    Ok((judge.on_server(case, server), Some(server.release(NodeId::PRIMARY))))
}
