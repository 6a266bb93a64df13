//! A server on its own clock: someone's, at a URL, or one that we start with `--clock real`.
//!
//! [`realtime`] does the judging. This module plays scenarios, many at once so that their waits
//! overlap. Each runs in a `sandbox`: the `guard` keeps its commands under a key prefix, and the
//! `budget` bounds its memory. On a disposable server, one that needs more runs `exclusive`ly.

mod attempts;
mod budget;
mod clock;
mod dial;
mod events;
mod exclusive;
mod executor;
mod guard;
mod health;
mod interrupt;
mod options;
mod pool;
mod prefix;
mod sandbox;

use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, OnceLock, RwLock};
use std::time::Instant;

use ttlsim_engine::{Bytes, Release, Reply};
use ttlsim_sim::judge::fit::{Answer, Probe};
use ttlsim_sim::judge::realtime::{self, Conditions};
use ttlsim_sim::judge::{Judge, Verdict};
use ttlsim_sim::run::target::{BlindSpots, TargetError};
use ttlsim_sim::suite::Case;

use self::attempts::Attempts;
use self::budget::Budget;
use self::clock::ClockEstimate;
use self::dial::Dialler;
use self::events::Subscriber;
pub use self::guard::permits;
pub use self::interrupt::handle_interrupts;
pub use self::options::{ClockKind, Options};
use self::pool::{Pool, Turn};
use self::sandbox::Footprint;
use super::capabilities::{self, Identity};
use super::process::{Process, Program};
use super::settings::Overrides;
use crate::exit::Error;
use crate::resp::url::Url;

/// How many scenarios to have under way at once. They share a few connections, and mostly sleep.
pub const JOBS: NonZeroUsize = NonZeroUsize::new(96).unwrap();

/// A server that any number of threads can judge cases on.
pub struct Live {
    dialler: Dialler,
    /// The server, if we started it.
    process: Option<Mutex<Process>>,
    identity: Identity,
    first_seen: Instant,
    overrides: Overrides,
    tells_time: bool,
    stops_background: bool,
    /// The subscriber to keyspace events, or the reason why there is none.
    subscriber: Result<Subscriber, String>,
    disposable: bool,
    options: Options,
    /// How the keys of this run start. The braces keep them in one slot of a sharded server.
    prefix: String,
    attempts: AtomicU64,
    clock: ClockEstimate,
    pool: Pool,
    budget: Budget,
    /// Locked for writing by a scenario that runs alone, and for reading by the others.
    exclusive: RwLock<()>,
    /// Why nothing more can be judged, once that is so.
    lost: OnceLock<TargetError>,
    /// Commands that clean up after scenarios, and are still to be sent.
    unsent: Mutex<Vec<Vec<Bytes>>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics with the lock")
}

impl Live {
    /// `shown` is the URL as messages may have it.
    pub fn connect(url: &Url, shown: &str, options: &Options) -> Result<Self, Error> {
        let cannot = |why| Error::unavailable(format!("cannot use {shown}: {why}"));
        let dialler = Dialler::of(url).map_err(|error| cannot(error.to_string()))?;
        Self::open(dialler.clone(), None, options).map_err(|error| cannot(dialler.explain(&error)))
    }

    /// Starts a server, which is then disposable.
    pub fn start(program: &Program, options: &Options) -> Result<Self, Error> {
        let process = Process::start(program, &[])?;
        let dialler = Dialler::plain(process.address().clone());
        let cannot = |why| Error::unavailable(format!("cannot use `{program}`: {why}"));
        Self::open(dialler.clone(), Some(process), options)
            .map_err(|error| cannot(dialler.explain(&error)))
    }

    fn open(dialler: Dialler, process: Option<Process>, options: &Options) -> io::Result<Self> {
        let disposable = options.disposable || process.is_some();
        let mut link = dialler.dial()?;
        if process.is_some() {
            capabilities::reset_settings(|args| dialler.ask(&mut link, args))?;
        }
        let prefix = prefix::choose(&dialler, &mut link)?;
        let mut ask = |command: &[&str]| dialler.ask(&mut link, command);
        let (first_seen, identity) = (Instant::now(), Identity::read(&mut ask)?);
        let overrides = capabilities::overrides(identity.release, disposable, &mut ask)?;
        let clock = ClockEstimate::measure(&mut ask)?;
        let headroom = capabilities::headroom(&mut ask)?;
        Ok(Self {
            budget: Budget::new(headroom, capabilities::served_commands(&mut ask)?),
            stops_background: disposable && capabilities::switch_expiry(true, ask)?,
            subscriber: match disposable {
                true => Subscriber::start(&dialler, &prefix)?,
                false => Err("they need --disposable".into()),
            },
            dialler,
            process: process.map(Mutex::new),
            identity,
            first_seen,
            overrides,
            tells_time: clock.is_some(),
            disposable,
            options: options.clone(),
            prefix,
            attempts: AtomicU64::default(),
            clock: clock.unwrap_or_else(ClockEstimate::new),
            pool: Pool::default(),
            exclusive: RwLock::default(),
            lost: OnceLock::new(),
            unsent: Mutex::default(),
        })
    }

    /// What the server says it is.
    pub fn release(&self) -> Release {
        self.identity.release
    }

    pub fn is_measured(&self) -> bool {
        self.identity.is_measured
    }

    pub fn answer(&self, probe: &Probe) -> Answer {
        let transcript = Attempts::once(self, &probe.scenario);
        Answer { transcript, blind: self.conditions().blind, is_driven: false }
    }

    pub fn judge(&self, judge: &Judge, case: &Case) -> Verdict {
        realtime::judge(judge, case, &mut Attempts::new(self, &case.scenario))
    }

    /// Puts cases in the order that takes least time: the long ones first, and last those that need
    /// the server to themselves, since each of them waits for all that are under way.
    pub fn arrange(&self, cases: &mut [Case]) {
        cases.sort_by_cached_key(|Case { scenario, .. }| {
            let is_alone =
                self.disposable && Footprint::of(scenario, self.stops_background).is_err();
            (is_alone, !attempts::is_long(scenario))
        });
    }

    pub fn conditions(&self) -> Conditions {
        let Self { tells_time, stops_background, .. } = *self;
        let (release, max_wait) = (self.release(), self.options.max_wait);
        let events = self.subscriber.as_ref().err().cloned();
        let blind = BlindSpots { events, propagated: Some("they need a held clock".into()) };
        let now = self.clock.on_arrival();
        Conditions { release, blind, now, tells_time, stops_background, max_wait }
    }

    /// Sends commands of our own, on a shared connection.
    fn send(&self, commands: &[Vec<Bytes>]) -> Result<Vec<Reply>, TargetError> {
        let mut seat = self.pool.seat(Turn::UnderWay);
        self.check()?;
        let failure = |error| self.failure(&error);
        let mut link = seat.take(&self.dialler).map_err(failure)?;
        let replies = link.pipeline(commands).map_err(failure)?;
        seat.put_back(link);
        Ok(replies)
    }
}
