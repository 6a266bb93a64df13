//! `ttlsim fuzz`: generated scenarios on a target and its oracle, with each difference shrunk.

mod campaign;
mod config;
mod pins;
mod report;
mod summary;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ttlsim_sim::fuzz::Law;
use ttlsim_sim::fuzz::generate::Clusters;
use ttlsim_sim::scenario::{ActiveExpiry, Choice};
use ttlsim_sim::suite::shard::Shard;

use self::campaign::Campaign;
use self::config::Config;
use self::summary::Summary;
use crate::exit::{Error, Exit};
use crate::known;
use crate::target::{self, NamedProfile, Spec, live};

const DEFAULT_TIME: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// `engine:PROFILE`, a server's path, a release such as `redis-8.8.0`, a target file, `cmd:...` or a URL
    #[arg(long, short)]
    target: Spec,
    /// Expect what this other target does, instead of what the engine does
    #[arg(long, value_name = "TARGET", conflicts_with_all = ["law", "profile"])]
    against: Option<Spec>,
    /// Hold the target to itself: with and without reclaiming, on a replica, after a restart, inside a script, or as time passes inside a command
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
    /// Never generate this command, or this command with this option; may be repeated
    #[arg(long, value_name = "COMMAND", value_parser = target::feature)]
    exclude: Vec<String>,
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
    /// Compare errors by their first word alone, such as `ERR` or `WRONGTYPE`
    #[arg(long)]
    error_codes: bool,
    #[command(flatten)]
    known: known::Options,
    #[command(flatten)]
    live: live::Options,
}

impl Args {
    /// The commands and options that `--exclude` names, or that a target's file says it lacks.
    fn excluded(&self) -> Vec<String> {
        let targets = self.against.iter().chain([&self.target]);
        self.exclude.iter().chain(targets.flat_map(Spec::lacks)).cloned().collect()
    }
}

fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let words = PossibleValuesParser::new(T::WORDS.iter().map(|(word, _)| *word));
    words.map(|given| T::WORDS.iter().find(|(word, _)| *word == given).expect("clap checked it").1)
}

fn duration(text: &str) -> Result<Duration, String> {
    let millis = ttlsim_sim::scenario::read::duration(text)?.as_millis();
    u64::try_from(millis).map(Duration::from_millis).map_err(|_| "it cannot be negative".to_owned())
}

pub fn main(args: Args) -> Result<Exit, Error> {
    let known = args.known.read(&args.target)?;
    let config = Config::of(&args, known)?;
    if let Some(out) = &args.out {
        std::fs::create_dir_all(out)
            .map_err(|error| Error::usage(format!("cannot create {}: {error}", out.display())))?;
    }
    let time = args.scenarios.is_none().then(|| args.time.unwrap_or(DEFAULT_TIME));
    let numbers = args.shard.unwrap_or(Shard::WHOLE).numbers(args.scenarios.unwrap_or(u64::MAX));
    let mut summary = Summary::new(&args, &config, time, numbers.size_hint().0 as u64);
    let ended = Campaign::new(&args, &config, time).run(numbers, &mut summary);
    summary.finish();
    // A run that broke off has no closing line, which could be taken for a pass.
    ended?;
    summary.try_basics()?;
    config.backend.finish()?;
    let written = config.known.write(|| summary.pinned());
    crate::output::terminal::print!("{summary}");
    written.map(|()| summary.exit())
}
