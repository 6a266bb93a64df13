//! A server on its own clock: someone's, at a URL, or one that we start with `--clock real`.
//!
//! [`realtime`] does the judging. This side plays scenarios, many at once so that their waits
//! overlap, each under a key prefix of its own and through the `guard` and the `budget`. On a
//! disposable server, a scenario that these would refuse has the whole server to itself instead.

mod budget;
mod clock;
mod dial;
mod events;
mod exclusive;
mod guard;
mod interrupt;
mod pool;
mod probe;
mod sandbox;
mod session;
mod slots;
mod stage;

use std::io::{self, ErrorKind};
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, OnceLock, RwLock};

pub use guard::permits;
use ttlsim_engine::{Bytes, Release, Reply, Span};
use ttlsim_sim::judge::realtime::{self, Conditions};
use ttlsim_sim::judge::{Judge, Verdict};
use ttlsim_sim::run::target::{BlindSpots, TargetError};
use ttlsim_sim::suite::Case;

use self::budget::Budget;
use self::clock::Clock;
use self::dial::Dialler;
use self::events::Subscriber;
use self::pool::{Pool, Turn};
use self::probe::Life;
use self::sandbox::Needs;
use self::stage::Attempts;
use super::outside::Outside;
use super::process::{Process, Program};
use super::settings::Overrides;
use crate::exit::{Error, Exit};
use crate::resp::url::Url;

/// How many scenarios to have under way at once. They share a few connections, and mostly sleep.
pub const JOBS: NonZeroUsize = NonZeroUsize::new(96).unwrap();

#[derive(clap::Args, Clone, Debug)]
#[group(id = "real_time")]
#[command(next_help_heading = "Real time")]
pub struct Options {
    /// Whether a server that we start has its clock held [default: held; a URL's is always real]
    #[arg(long, value_enum)]
    pub clock: Option<ClockKind>,
    /// Let scenarios do anything to the server at a URL, which ERASES ALL ITS DATABASES
    #[arg(long)]
    pub disposable: bool,
    /// Skip a scenario that would wait longer than this in all
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = ttlsim_sim::scenario::read::duration)]
    pub max_wait: Span,
    /// Let scenarios have a server use files, addresses and modules outside its scratch folder
    #[arg(long, help_heading = None::<&str>)]
    pub allow_outside: bool,
}

impl Options {
    pub fn outside(&self) -> Outside {
        if self.allow_outside { Outside::Allowed } else { Outside::Denied }
    }
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockKind {
    Held,
    Real,
}

/// A server that any number of threads can judge cases on.
pub struct Live {
    dialler: Dialler,
    /// The server, if we started it.
    process: Option<Mutex<Process>>,
    release: Release,
    life: Life,
    overrides: Overrides,
    tells_time: bool,
    stops_background: bool,
    /// Or why events cannot be seen.
    subscriber: Result<Subscriber, String>,
    disposable: bool,
    outside: Outside,
    max_wait: Span,
    /// How the keys of this run start. The braces keep them in one slot of a sharded server.
    prefix: String,
    attempts: AtomicU64,
    clock: Clock,
    pool: Pool,
    budget: Budget,
    /// Written by a scenario that has the server to itself, and read by the others.
    whole: RwLock<()>,
    /// Why nothing more can be judged, once that is so.
    lost: OnceLock<TargetError>,
    /// Commands that clean up after scenarios, and are still to be sent.
    owed: Mutex<Vec<Vec<Bytes>>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics with the lock")
}

impl Live {
    /// `shown` is the URL as messages may have it.
    pub fn connect(url: &Url, shown: &str, options: &Options) -> Result<Self, Error> {
        let cannot = |why| Error::unavailable(format!("cannot use {shown}: {why}"));
        let dialler = Dialler::of(url).map_err(|error| cannot(error.to_string()))?;
        Self::open(dialler, None, options).map_err(cannot)
    }

    /// A server that we start is ours to dispose of.
    pub fn start(program: &Program, options: &Options) -> Result<Self, Error> {
        let process = Process::start(program, &[])?;
        Self::open(Dialler::plain(process.address().clone()), Some(process), options)
            .map_err(|why| Error::unavailable(format!("cannot use `{program}`: {why}")))
    }

    fn open(dialler: Dialler, process: Option<Process>, options: &Options) -> Result<Self, String> {
        let explain = |error| dialler.explain(&error);
        if process.is_some() {
            probe::reset_settings(&dialler).map_err(explain)?;
        }
        let (disposable, mut clock) = (options.disposable || process.is_some(), Clock::new());
        let facts = probe::probe(&dialler, &mut clock, disposable).map_err(explain)?;
        let prefix = facts.prefix;
        let (mut subscriber, mut stops_background) = (Err("they need --disposable".into()), false);
        if disposable {
            let mut link = dialler.dial().map_err(explain)?;
            let switch = probe::ask(&dialler, &mut link, &["DEBUG", "SET-ACTIVE-EXPIRE", "1"]);
            stops_background = switch.map_err(explain)? == Reply::ok();
            subscriber = Subscriber::start(&dialler, &prefix).map_err(explain)?;
        }
        Ok(Self {
            dialler,
            process: process.map(Mutex::new),
            release: facts.release,
            life: facts.life,
            overrides: facts.overrides,
            tells_time: facts.tells_time,
            stops_background,
            subscriber,
            disposable,
            outside: options.outside(),
            max_wait: options.max_wait,
            prefix,
            attempts: AtomicU64::default(),
            clock,
            pool: Pool::default(),
            budget: Budget::new(facts.headroom, facts.met),
            whole: RwLock::default(),
            lost: OnceLock::new(),
            owed: Mutex::default(),
        })
    }

    /// What the server says it is.
    pub fn release(&self) -> Release {
        self.release
    }

    pub fn judge(&self, judge: &Judge, case: &Case) -> Verdict {
        realtime::judge(judge, case, &mut Attempts::new(self, &case.scenario))
    }

    /// Puts cases in the order that takes least time: the long ones first, and last those that need
    /// the server to themselves, since each of them waits for all that are under way.
    pub fn arrange(&self, cases: &mut [Case]) {
        cases.sort_by_cached_key(|Case { scenario, .. }| {
            let is_alone = self.disposable && Needs::of(scenario, self.stops_background).is_err();
            (is_alone, !stage::is_long(scenario))
        });
    }

    /// Fails once the server has crashed or hung.
    pub fn check(&self) -> Result<(), TargetError> {
        self.lost.get().cloned().map_or(Ok(()), Err)
    }

    /// Looks at the server once more after the last scenario. Fails if it has crashed, hung or
    /// restarted at any time.
    pub fn finish(&self) -> Result<(), Error> {
        let error = match self.check().map(|()| self.has_restarted()) {
            Ok(Ok(false)) => return Ok(()),
            Ok(Ok(true)) => restarted(),
            Ok(Err(error)) => self.failure(&error),
            Err(error @ TargetError::Unavailable(_)) => return Err(error.into()),
            Err(lost) => lost,
        };
        let message = format!("by the end of the run, {}", Error::from(error));
        Err(Error { exit: Exit::Difference, message })
    }

    /// Fails if the server does not answer on a new connection.
    fn has_restarted(&self) -> io::Result<bool> {
        let mut link = self.dialler.dial()?;
        link.call(["PING"])?;
        self.life.has_ended(&self.dialler, &mut link)
    }

    pub fn conditions(&self) -> Conditions {
        let Self { release, tells_time, stops_background, max_wait, .. } = *self;
        let events = self.subscriber.as_ref().err().cloned();
        let blind = BlindSpots { events, propagated: Some("they need a held clock".into()) };
        let now = self.clock.on_arrival();
        Conditions { release, blind, now, tells_time, stops_background, max_wait }
    }

    /// What it means that a connection failed. If the server still answers on another, that is the
    /// end of one scenario only.
    fn failure(&self, error: &io::Error) -> TargetError {
        if let Err(lost) = self.check() {
            return lost;
        }
        let is_silent = error.kind() == ErrorKind::TimedOut;
        let is_lost = is_silent
            || match self.has_restarted() {
                Ok(true) => return self.lost.get_or_init(restarted).clone(),
                answered => answered.is_err(),
            };
        let what = match error.kind() {
            ErrorKind::TimedOut => "stopped answering".to_owned(),
            ErrorKind::InvalidData => format!("broke the protocol: {error}"),
            _ if is_lost => "closed the connection and takes no other".to_owned(),
            _ => "closed the connection".to_owned(),
        };
        let left = format!("; keys that start with `{}` may be left on it", self.prefix);
        let cause = format!("the server {what}{}", if is_lost { &left } else { "" });
        let failure = || match &self.process {
            Some(process) => locked(process).failure(error),
            None if is_silent => TargetError::Hung { cause, log: String::new() },
            None => TargetError::Crashed { cause, log: String::new() },
        };
        if is_lost { self.lost.get_or_init(failure).clone() } else { failure() }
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

    /// Fails if the server does not get through these commands at the first try.
    fn clean_up(&self, mut commands: Vec<Vec<Bytes>>) -> Result<(), TargetError> {
        // The answer to this shows that the server has outlived the scenario and the clean-up.
        commands.push(vec!["PING".into()]);
        let first = self.send(&commands);
        // The keys are removed even if the server dropped one connection.
        let mut replies = first.clone().or_else(|_| self.send(&commands));
        if let Ok(replies) = &mut replies {
            replies.pop();
        }
        let refusal = replies.iter().flatten().find_map(|reply| match reply {
            Reply::Error(why) if !self.disposable => Some(self.dialler.scrub(why)),
            _ => None,
        });
        if let Some(why) = refusal {
            let prefix = &self.prefix;
            let message = format!("the server would not remove the keys under `{prefix}`: {why}");
            self.lost.get_or_init(|| TargetError::Unavailable(message));
        } else if replies.is_ok() {
            return first.map(drop);
        }
        locked(&self.owed).extend(commands);
        replies.and(self.check())
    }
}

fn restarted() -> TargetError {
    TargetError::Crashed { cause: "the server has restarted".to_owned(), log: String::new() }
}

impl Drop for Live {
    /// A server that has stalled finds the removal of our keys waiting when it goes on.
    fn drop(&mut self) {
        let owed = std::mem::take(&mut *locked(&self.owed));
        if !owed.is_empty()
            && self.process.is_none()
            && let Ok((mut link, _)) = self.dialler.greet()
        {
            owed.iter().for_each(|command| link.queue(command));
            let _ = link.flush();
        }
    }
}
