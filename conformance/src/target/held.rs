//! One server on a held clock.
//!
//! Redis judges deadlines by the wall clock and schedules its background work, the cron, by the
//! monotonic one. With both held, the two come apart: the wall clock is set at will, and the cron
//! runs exactly once each time that the monotonic clock is moved on and the server is woken.

pub mod deployment;
pub mod proof;
pub mod sweep;

use std::io;

use redis::InfoDict;
use ttlsim_engine::{Release, Reply, Span, UnixMs};
use ttlsim_sim::run::target::TargetError;

pub use self::deployment::Deployment;
use super::clock::Clock;
use super::process::scratch::Scratch;
use super::process::timeout::{SILENCE, Timeout};
use super::process::{Address, Process, Program, Socket};
use super::{Result, Setting};
use crate::resp::{self, Connection};

/// The time between two runs of the cron at the lowest `hz`, so enough for one run at any.
const CRON_PERIOD: Span = Span::secs(1);

/// What a server that does not name itself is taken for.
const ASSUMED_RELEASE: Release = Release::redis(8, 8, 0);

/// Settings that keep a server from acting by itself, on a schedule that means nothing once clocks
/// jump, or against connections that we read late. A server takes those that it knows.
const QUIET: [(&str, &str); 11] = [
    ("save", ""),
    ("appendfsync", "always"),
    ("auto-aof-rewrite-percentage", "0"),
    ("client-output-buffer-limit", "normal 1gb 0 0 replica 0 0 0 pubsub 0 0 0"),
    ("crash-memcheck-enabled", "no"),
    // That thread sleeps until times read off the held clock, and spins while they lie in the past.
    ("jemalloc-bg-thread", "no"),
    ("repl-backlog-ttl", "0"),
    ("repl-diskless-sync", "yes"),
    ("repl-ping-replica-period", "2000000"),
    // Redis turns this into milliseconds in 32 bits for a socket's timeout, which must stay positive.
    ("repl-timeout", "2145000000"),
    ("shutdown-timeout", "0"),
];

const RESET_STATS: [&str; 2] = ["CONFIG", "RESETSTAT"];

/// How far a server's background expiry is in our hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reclaiming {
    /// It is no Redis inside, and reclaims when it sees fit.
    Undriven,
    /// It reclaims at every tick, because `DEBUG` is closed to us.
    AtEveryTick,
    /// It reclaims at ticks while `DEBUG SET-ACTIVE-EXPIRE` is on.
    Switched,
}

/// A server whose clocks move only when told to. Its background expiry starts switched off.
pub struct Server {
    pub(crate) process: Process,
    control: Connection<Socket>,
    clock: Clock,
    release: Release,
    pub(crate) reclaiming: Reclaiming,
}

/// The release that a reply to `INFO server` names. Valkey also claims a `redis_version`.
pub fn claimed_release(info: &InfoDict) -> Option<Release> {
    ["valkey", "redis"].into_iter().find_map(|family| {
        let version: String = info.get(&format!("{family}_version"))?;
        // A build between releases may be `8.0.0-rc1`.
        let number = version.split(|c: char| c != '.' && !c.is_ascii_digit()).next()?;
        format!("{family}-{number}").parse().ok()
    })
}

impl Server {
    /// Starts a server whose wall clock reads `now`, and proves that its clocks are held.
    pub fn start(program: &Program, now: UnixMs, settings: &[Setting]) -> Result<Self> {
        Self::start_in(Scratch::new()?, program, now, settings)
    }

    pub(crate) fn start_in(
        scratch: Scratch,
        program: &Program,
        now: UnixMs,
        settings: &[Setting],
    ) -> Result<Self> {
        // Redis takes a reading of zero for "never", and aborts on it while loading its files.
        let clock = Clock::new(&scratch, now.max(UnixMs(1)))?;
        let mut process = Process::start_in(scratch, program, settings, Some(&clock))?;
        let control = process.connect()?;
        let (release, reclaiming) = (ASSUMED_RELEASE, Reclaiming::Undriven);
        let mut server = Self { process, control, clock, release, reclaiming };
        server.take_charge(program, settings).map_err(|error| match error {
            TargetError::Crashed { cause, log } | TargetError::Hung { cause, log } => {
                TargetError::Unavailable(format!("cannot start `{program}`: {cause}\n{log}"))
            }
            other => other,
        })?;
        server.set_clock(now);
        Ok(server)
    }

    fn take_charge(&mut self, program: &Program, settings: &[Setting]) -> Result<()> {
        let info = self.info("server")?;
        self.release = claimed_release(&info).unwrap_or(ASSUMED_RELEASE);
        // This comes before anything that writes. Should another server have taken the port first,
        // it fails the proof and is left alone.
        self.prove_hold(program, &info)?;

        if self.call(["DEBUG", "SET-ACTIVE-EXPIRE", "0"])? == Reply::ok() {
            self.reclaiming = Reclaiming::Switched;
        } else if info.contains_key(&"monotonic_clock") && self.call(RESET_STATS)? == Reply::ok() {
            self.reclaiming = Reclaiming::AtEveryTick;
        }
        let quiet = QUIET.iter().filter(|(name, _)| settings.iter().all(|given| given.0 != *name));
        self.pipeline(quiet.map(|&(name, value)| ["CONFIG", "SET", name, value]))?;
        if !program.takes_settings() {
            for (name, value) in settings {
                self.require(&["CONFIG", "SET", name, value])?;
            }
        }
        Ok(())
    }

    /// What the server says it is.
    pub fn release(&self) -> Release {
        self.release
    }

    pub fn address(&self) -> &Address {
        self.process.address()
    }

    pub fn connect(&mut self) -> Result<Connection<Socket>> {
        self.process.connect()
    }

    /// What it means for the server that a connection to it failed in this way.
    pub fn failure(&mut self, error: &io::Error) -> TargetError {
        self.process.failure(error)
    }

    /// How it ended, if it has.
    pub fn ended(&mut self) -> Option<TargetError> {
        self.process.ended()
    }

    /// Replaces our own connection, which another client may have had closed.
    pub fn reconnect(&mut self) -> Result<()> {
        self.control = self.connect()?;
        Ok(())
    }

    pub fn log_tail(&self) -> String {
        self.process.log_tail()
    }

    /// What its wall clock reads.
    pub fn now(&self) -> UnixMs {
        self.clock.wall()
    }

    /// Sets the wall clock, for commands sent from now on. No background work comes of it.
    pub fn set_clock(&mut self, now: UnixMs) {
        self.clock.set(now, Span::ZERO);
    }

    /// The same, for a clock that may go far back. Redis 8.8 spins for seconds when it finds itself
    /// over 8.7 years before its last reading, so it is shown readings on the way.
    pub fn wind_clock(&mut self, to: UnixMs) -> Result<()> {
        const YEAR: i64 = 365 * 86_400;
        while self.now() - to > Span::secs(YEAR / 12) {
            self.set_clock(to.max(self.now() - Span::secs(4 * YEAR)));
            self.wake()?;
        }
        self.set_clock(to);
        Ok(())
    }

    /// Lets time pass. Redis's cron still waits for [`tick`](Self::tick); the timers of any other
    /// kind of server see the time go by.
    pub fn advance_clock(&mut self, span: Span) {
        let unruled = self.reclaiming == Reclaiming::Undriven;
        self.clock.set(self.now() + span, if unruled { span } else { Span::ZERO });
    }

    /// Runs the cron once, and returns when it has run. It reclaims only while
    /// [active expiry](Self::set_active_expiry) is on.
    pub fn tick(&mut self) -> Result<()> {
        self.clock.set(self.now(), CRON_PERIOD);
        self.wake()
    }

    /// Takes the server once around its event loop, which is when it notices that blocked clients
    /// have timed out. It writes replies last of all, so the answer shows that the round is over.
    pub fn wake(&mut self) -> Result<()> {
        self.call(["PING"]).map(drop)
    }

    /// Says whether ticks run the release's own expiry cycle. While this is on, Redis may also run a
    /// short cycle between commands.
    pub fn set_active_expiry(&mut self, on: bool) -> Result<()> {
        match self.reclaiming {
            Reclaiming::Switched => {
                self.require(&["DEBUG", "SET-ACTIVE-EXPIRE", if on { "1" } else { "0" }]).map(drop)
            }
            Reclaiming::AtEveryTick if on => Ok(()),
            // The short cycle runs only while the statistics say that many keys are dead.
            Reclaiming::AtEveryTick => self.require(&RESET_STATS).map(drop),
            Reclaiming::Undriven => Err(TargetError::unsupported(
                "the server's background expiry cannot be driven".to_owned(),
            )),
        }
    }

    /// Sends a command on a connection of our own.
    pub fn call(&mut self, args: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Reply> {
        self.control.call(args).map_err(|error| self.failure(&error))
    }

    pub fn pipeline(
        &mut self,
        commands: impl IntoIterator<Item: IntoIterator<Item: AsRef<[u8]>>>,
    ) -> Result<Vec<Reply>> {
        self.control.pipeline(commands).map_err(|error| self.failure(&error))
    }

    /// Sends a command that we cannot do without.
    pub(crate) fn require(&mut self, args: &[&str]) -> Result<Reply> {
        match self.call(args)? {
            Reply::Error(error) => Err(TargetError::unsupported(format!(
                "{} refuses `{}`: {}",
                self.process.name,
                args.join(" "),
                String::from_utf8_lossy(&error)
            ))),
            reply => Ok(reply),
        }
    }

    /// The fields of one section of `INFO`; none if the server has no such thing.
    pub fn info(&mut self, section: &str) -> Result<InfoDict> {
        Ok(resp::info(&self.call(["INFO", section])?))
    }

    /// Waits until nothing is being saved in the background. Only the cron notices the end of that.
    pub(crate) fn await_saves(&mut self) -> Result<()> {
        const BUSY: [&str; 3] =
            ["rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled"];
        let mut timeout = Timeout::new(SILENCE);
        loop {
            let info = self.info("persistence")?;
            if !BUSY.iter().any(|field| info.get(field) == Some(1)) {
                return Ok(());
            }
            if !timeout.pause() {
                return Err(self.process.hung("did not finish saving"));
            }
            self.tick()?;
        }
    }

    /// Has the server end by its own hand.
    pub(crate) fn shut_down(&mut self, save: bool) -> Result<()> {
        match self.control.call(["SHUTDOWN", if save { "SAVE" } else { "NOSAVE" }]) {
            Ok(reply) => Err(self.process.hung(&format!("did not shut down: {reply}"))),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(self.failure(&error)),
            Err(_) => self.process.await_clean_exit(),
        }
    }
}
