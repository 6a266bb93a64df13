//! `ttlsim fuzz`: explore on every core, triage in order, report.

mod report;
mod setting;
pub mod shard;
mod summary;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ttlsim_sim::fuzz::{self, Comparer, Exploration, Law, Outcome, Triage};
use ttlsim_sim::generate::{Clusters, Generator};
use ttlsim_sim::parallel;
use ttlsim_sim::scenario::{ActiveExpiry, Choice};
use ttlsim_sim::target::TargetError;

use self::setting::Setting;
use self::shard::Shard;
use self::summary::Summary;
use crate::exit::{Error, Exit};
use crate::live;
use crate::target::{self, NamedProfile, Spec};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

/// How many scenarios each worker may be ahead of the triage, which bounds the memory that they hold.
const LEAD: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// `engine:PROFILE`, a server's path, a release such as `redis-8.8.0`, `cmd:...` or a URL
    #[arg(long, short)]
    target: Spec,
    /// Expect what this other target does, instead of what the engine does
    #[arg(long, value_name = "TARGET", conflicts_with_all = ["law", "profile"])]
    against: Option<Spec>,
    /// Hold the target to itself: with and without reclaiming, on a replica, or after a restart
    #[arg(long, value_parser = choice::<Law>())]
    law: Option<Law>,
    /// The behaviour to expect, such as `redis-7.2` [default: what the server says it is]
    #[arg(long, value_parser = target::named_profile)]
    profile: Option<NamedProfile>,
    /// Decides every scenario
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How long to go on [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = duration, conflicts_with = "scenarios")]
    time: Option<Duration>,
    /// How many scenarios to run, over all shards
    #[arg(long, value_name = "N")]
    scenarios: Option<u64>,
    /// Run only this part of the scenarios, as in `2/3`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The same in every scenario [default: `complete` in a fifth of them, `off` in the rest]
    #[arg(long, value_name = "MODE", value_parser = choice::<ActiveExpiry>())]
    active_expiry: Option<ActiveExpiry>,
    /// Which scenarios have replicas and restarts, which are slow [default: sometimes]
    #[arg(long, value_name = "WHEN", value_parser = choice::<Clusters>(), conflicts_with = "law")]
    clusters: Option<Clusters>,
    /// Write each difference to this folder as a scenario
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many scenarios to run at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Show what each command met as a table
    #[arg(long, short)]
    verbose: bool,
    /// Exit with 0, not 5, when the target's limits leave something skipped or uncompared
    #[arg(long)]
    allow_skips: bool,
    #[command(flatten)]
    live: live::Options,
}

fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let words = PossibleValuesParser::new(T::WORDS.iter().map(|(word, _)| *word));
    words.map(|given| T::WORDS.iter().find(|(word, _)| *word == given).expect("clap checked it").1)
}

fn duration(text: &str) -> Result<Duration, String> {
    let millis = ttlsim_sim::read::duration(text)?.as_millis();
    u64::try_from(millis).map(Duration::from_millis).map_err(|_| "it cannot be negative".to_owned())
}

/// A server on real time that dies ends the run, and that is a verdict on it.
fn fatal(error: TargetError) -> Error {
    let has_died = matches!(error, TargetError::Crashed { .. } | TargetError::Hung { .. });
    Error { exit: if has_died { Exit::Difference } else { Exit::Unavailable }, ..error.into() }
}

pub fn main(args: Args) -> Result<Exit, Error> {
    let setting = Setting::of(&args)?;
    if let Some(out) = &args.out {
        std::fs::create_dir_all(out)
            .map_err(|error| Error::usage(format!("cannot create {}: {error}", out.display())))?;
    }
    let generator = Generator::new(setting.plan.clone());
    let open = || setting.open();
    let mut triage = Triage::new(&setting.plan, setting.oracle, &open);
    let time = args.scenarios.is_none().then(|| args.time.unwrap_or(DEFAULT_TIME));
    let numbers = || args.shard.unwrap_or(Shard::WHOLE).numbers(args.scenarios.unwrap_or(u64::MAX));
    let mut summary = Summary::new(&args, &setting, time, numbers().size_hint().0 as u64);
    let started = Instant::now();
    let is_over = || time.is_some_and(|time| started.elapsed() >= time);

    let jobs = args.jobs.unwrap_or_else(|| setting.default_jobs());
    let (ticket, taken) = mpsc::sync_channel(jobs.get().saturating_mul(LEAD).min(1 << 16));
    let mut taken = Some(taken);
    let numbers = numbers().take_while(move |_| ticket.send(()).is_ok() && !is_over());
    let work = |servers: &mut Option<Box<dyn Comparer + Send>>, number| {
        let servers = match servers {
            Some(servers) => servers,
            closed => closed.insert(setting.open()?),
        };
        fuzz::explore(&generator, fuzz::scenario_seed(args.seed, number), &mut **servers)
    };
    let mut take = |explored: Result<Exploration, TargetError>| {
        let explored = explored.map_err(fatal)?;
        summary.add(&explored);
        for suspect in &explored.suspects {
            match triage.examine(suspect).map_err(fatal)? {
                Outcome::Known => {}
                Outcome::New(finding) => {
                    summary.found(&report::publish(&args, &setting, *finding)?)
                }
                Outcome::Unconfirmed => summary.unconfirmed(&report::unconfirmed(&args, suspect)),
            }
        }
        Ok::<_, Error>(explored.suspects.is_empty())
    };
    let mut stopped = Ok(true);
    parallel::in_order(jobs, numbers, work, |explored| {
        stopped = take(explored);
        // Once the time is up, what has been explored is still counted, until it calls for shrinking.
        if stopped.as_ref().is_ok_and(|&was_quick| was_quick || !is_over()) {
            taken.as_ref().map(mpsc::Receiver::try_recv);
            return ControlFlow::Continue(());
        }
        taken = None;
        ControlFlow::Break(())
    });
    summary.finish();
    stopped?;
    anstream::print!("{summary}");
    Ok(summary.exit())
}
