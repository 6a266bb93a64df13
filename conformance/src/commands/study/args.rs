//! A workload as it is written on the command line.

use std::path::{Path, PathBuf};

use ttlsim_engine::{Db, Span};
use ttlsim_sim::scenario::read::duration;
use ttlsim_sim::workload::{Burst, Capture, Capturer, LONGEST, Timeout, Workload};

use crate::capture::{self, Entry, Omissions, Scripts};
use crate::exit::Error;
use crate::target::{NamedProfile, Spec, named_profile};
use crate::traffic::{self, Omission};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// New keys written a second
    #[arg(long, value_name = "N", required_unless_present = "from")]
    rate: Option<f64>,
    /// Repeat the traffic of a capture instead: MONITOR output, or an AOF with timestamps
    #[arg(long, value_name = "CAPTURE", conflicts_with_all = ["rate", "ttl", "jitter", "refreshes", "reads"])]
    pub(super) from: Option<PathBuf>,
    /// Their timeout, or a mix with weights: `60s`, `5s:1,10m:9`
    #[arg(long, value_name = "TTL[:WEIGHT]", value_delimiter = ',', value_parser = timeout)]
    ttl: Vec<Timeout>,
    /// Make each timeout up to this much longer or shorter: `10%`
    #[arg(long, value_name = "SHARE", default_value = "0%", value_parser = share)]
    jitter: f64,
    /// How many times each key is given its timeout again, as a session is at each request
    #[arg(long, value_name = "N", default_value_t = 0)]
    refreshes: u16,
    /// The time between refreshes [default: half of the shortest timeout]
    #[arg(long, value_name = "TIME", requires = "refreshes", value_parser = duration)]
    refresh_every: Option<Span>,
    /// Volatile keys that outlive the run
    #[arg(long, value_name = "N", default_value_t = 0)]
    background: u64,
    /// The share of commands that read a recently written key: `80%`
    #[arg(long, value_name = "SHARE", default_value = "0%", value_parser = share)]
    reads: f64,
    /// Further keys that all expire at once
    #[arg(long, value_name = "N")]
    burst: Option<u64>,
    /// When the burst expires [default: a third of the way through]
    #[arg(long, value_name = "TIME", requires = "burst", value_parser = duration)]
    burst_at: Option<Span>,
    /// How long the workload lasts [default: five times the longest life of a key, and at least 5m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    duration: Option<Span>,
    /// The server's `hz`: background ticks a second
    #[arg(long, value_name = "N", default_value_t = 10)]
    hz: u16,
    /// The server's `active-expire-effort`, from 1 to 10
    #[arg(long, value_name = "N", default_value_t = 1)]
    effort: u8,
    /// Which cycle the engine runs
    #[arg(long, value_enum, default_value_t = Cycle::Release)]
    pub(super) cycle: Cycle,
    /// A server to play the workload on as well: a path, a release such as `redis-8.8.0`, a target file, or `cmd:...`
    #[arg(long, value_name = "T", default_value = "engine")]
    pub(super) target: Spec,
    /// The release that the engine imitates [default: the target's]
    #[arg(long, value_name = "P", value_parser = named_profile)]
    pub(super) profile: Option<NamedProfile>,
    /// Decides the timeouts, the reads and the engine's hash function
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the figures and the series as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) json: Option<PathBuf>,
    /// Draw dead keys over time
    #[arg(long, value_name = "FILE")]
    pub(super) svg: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Cycle {
    /// The one that the release really runs
    Release,
    /// The old manual's: 20 random keys, again while over a quarter of them were dead
    Documented,
}

impl Args {
    pub(super) fn workload(&self) -> Result<Workload, Error> {
        let shortest = self.ttl.iter().map(|timeout| timeout.length).min().unwrap_or_default();
        let mut workload = Workload {
            rate: self.rate.unwrap_or(0.0),
            timeouts: self.ttl.clone(),
            jitter: 0.0,
            refreshes: self.refreshes,
            refresh_every: self.refresh_every.unwrap_or(Span::millis(shortest.as_millis() / 2)),
            capture: self.from.as_deref().map(captured).transpose()?,
            background: self.background,
            reads: self.reads,
            burst: None,
            duration: Span::ZERO,
            hz: self.hz,
            effort: self.effort,
            seed: self.seed,
        };
        let ample = Span::millis(workload.longest_life().as_millis().saturating_mul(5));
        let duration = self.duration.unwrap_or(ample.clamp(Span::secs(300), LONGEST));
        let at = self.burst_at.unwrap_or(Span::millis(duration.as_millis() / 3));
        (workload.jitter, workload.duration) = (self.jitter, duration);
        workload.burst = self.burst.map(|keys| Burst { keys, at });
        Ok(workload)
    }
}

fn captured(path: &Path) -> Result<Capture, Error> {
    let (mut capturer, mut omissions) = (Capturer::default(), Omissions::default());
    capture::read(path, Scripts::AsCommands, &mut |entry, place| {
        match entry {
            Entry::Time(time) => capturer.set_time(time),
            Entry::Wait(_) => {}
            Entry::Omitted(omission) => omissions.count(omission, place),
            Entry::Command(command) if traffic::omission(&command.args).is_some() => {}
            Entry::Command(command)
                if command.db.0 < Db::COUNT && capturer.command(command.db, &command.args) => {}
            Entry::Command(command) => {
                let name = command.args[0].to_string().to_uppercase();
                omissions.count(
                    Omission::that_matters(name, "the engine does not model it, or its database"),
                    place,
                );
            }
        }
        true
    })?;
    omissions.report();
    capturer.finish().map_err(|why| Error::usage(format!("{}: {why}", path.display())))
}

fn timeout(text: &str) -> Result<Timeout, String> {
    let (length, weight) = text.split_once(':').unwrap_or((text, "1"));
    let number = weight.trim().trim_end_matches('%').parse();
    let weight = number.map_err(|_| format!("the weight `{weight}` is not a number"))?;
    Ok(Timeout { length: duration(length.trim())?, weight })
}

fn share(text: &str) -> Result<f64, String> {
    let read = match text.strip_suffix('%') {
        Some(percentage) => percentage.parse().ok().map(|percentage: f64| percentage / 100.0),
        None => text.parse().ok().filter(|&share| share < 1.0),
    };
    read.ok_or_else(|| "write a share as `25%` or `0.25`".to_owned())
}
