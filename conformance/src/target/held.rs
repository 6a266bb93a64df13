//! One server on a held clock.
//!
//! Redis judges deadlines by the wall clock and schedules its background work, the cron, by the
//! monotonic one. With both held, the two come apart: the wall clock is set at will, and the cron
//! runs exactly once each time that the monotonic clock is moved on and the server is woken.

mod clock;
mod deployment;
mod proof;
mod sweep;

use std::io;

use redis::InfoDict;
use ttlsim_engine::{Profile, Release, Reply, Span, UnixMs};
use ttlsim_sim::run::target::TargetError;

use self::clock::HeldClock;
pub use self::deployment::Deployment;
pub use super::capabilities::claimed_release;
use super::capabilities::{Identity, switch_expiry};
use super::process::timeout::{SILENCE, Timeout};
use super::process::{Address, Process, Program, Scratch, Socket, unavailable};
use super::{Result, Setting};
use crate::resp::{self, Connection};

/// The time between two runs of the cron at the lowest `hz`, so enough for one run at any.
const CRON_PERIOD: Span = Span::secs(1);

/// Settings that stop timed background work, which misfires when clocks jump, and that keep a
/// server from dropping connections that are read late. Unknown ones are ignored.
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

/// How far ttlsim controls a server's background expiry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reclaiming {
    /// The server runs background expiry on its own schedule.
    Undriven,
    /// The server refuses `DEBUG`, so every tick reclaims.
    AtEveryTick,
    /// Ticks reclaim only while `DEBUG SET-ACTIVE-EXPIRE` is on.
    Switched,
}

/// A server whose clocks move only when told to. Its background expiry starts switched off.
pub struct Server {
    pub(crate) process: Process,
    control: Connection<Socket>,
    clock: HeldClock,
    release: Release,
    pub(crate) is_measured: bool,
    pub(crate) reclaiming: Reclaiming,
}

impl Server {
    /// Starts a server whose wall clock reads `now`, and proves that its clocks are held.
    pub fn start(program: &Program, now: UnixMs, settings: &[Setting]) -> Result<Self> {
        Self::start_in(Scratch::new()?, program, now, settings).map_err(unavailable)
    }

    /// A server that does not come up counts as crashed.
    pub(crate) fn start_in(
        scratch: Scratch,
        program: &Program,
        now: UnixMs,
        settings: &[Setting],
    ) -> Result<Self> {
        // Redis takes a reading of zero for "never", and aborts on it while loading its files.
        let clock = HeldClock::new(&scratch, now.max(UnixMs(1)))?;
        let mut process = Process::start_in(scratch, program, settings, &clock.environment())?;
        let control = process.connect()?;
        let (release, reclaiming) = (Profile::default().release(), Reclaiming::Undriven);
        let mut server = Self { process, control, clock, release, is_measured: false, reclaiming };
        server.prepare(program, settings).map_err(|error| match error {
            TargetError::Crashed { cause, .. } | TargetError::Hung { cause, .. } => {
                server.process.start_failure(program, &cause)
            }
            other => other,
        })?;
        server.set_clock(now);
        Ok(server)
    }

    fn prepare(&mut self, program: &Program, settings: &[Setting]) -> Result<()> {
        let identity = Identity::read(|args| self.call(args))?;
        (self.release, self.is_measured) = (identity.release, identity.is_measured);
        // The proof comes before any write, so a stranger that took the port first is left alone.
        self.prove_hold(program, &identity)?;

        if switch_expiry(false, |args| self.call(args))? {
            self.reclaiming = Reclaiming::Switched;
        } else if identity.monotonic_clock.is_some() && self.call(RESET_STATS)? == Reply::ok() {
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

    /// Turns a failed connection into a crash or a hang of the server.
    pub fn failure(&mut self, error: &io::Error) -> TargetError {
        self.process.failure(error)
    }

    /// The crash, if the process has exited.
    pub fn ended(&mut self) -> Option<TargetError> {
        self.process.ended()
    }

    /// Reopens the control connection, which another client may have killed.
    pub fn reconnect(&mut self) -> Result<()> {
        self.control = self.connect()?;
        Ok(())
    }

    /// The reading of the wall clock.
    pub fn now(&self) -> UnixMs {
        self.clock.wall()
    }

    /// Sets the wall clock, for commands sent from now on. No background work comes of it.
    pub fn set_clock(&mut self, now: UnixMs) {
        self.clock.set(now, Span::ZERO);
    }

    /// Sets the wall clock, perhaps far back. Redis 8.8 spins for seconds when its clock goes back
    /// by over 8.7 years at once, so the clock goes back in steps.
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
        let undriven = self.reclaiming == Reclaiming::Undriven;
        self.clock.set(self.now() + span, if undriven { span } else { Span::ZERO });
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

    /// Sets whether ticks run the release's own expiry cycle. While this is on, Redis may also run
    /// a short cycle between commands.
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

    /// Sends a command on the control connection.
    pub fn call(&mut self, args: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Reply> {
        self.control.call(args).map_err(|error| self.failure(&error))
    }

    pub fn pipeline(
        &mut self,
        commands: impl IntoIterator<Item: IntoIterator<Item: AsRef<[u8]>>>,
    ) -> Result<Vec<Reply>> {
        self.control.pipeline(commands).map_err(|error| self.failure(&error))
    }

    /// Sends a command, and makes the scenario unsupported if the reply is an error.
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
    fn info(&mut self, section: &str) -> Result<InfoDict> {
        Ok(resp::info(&self.call(["INFO", section])?))
    }

    /// Waits until nothing is being saved in the background. Only the cron notices the end of that.
    pub(crate) fn await_saves(&mut self) -> Result<()> {
        const BUSY: [&str; 3] =
            ["rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled"];
        self.tick_until("did not finish saving", |server| {
            let info = server.info("persistence")?;
            Ok(!BUSY.iter().any(|field| info.get(field) == Some(1)))
        })
    }

    /// Runs the cron until `is_done`. If that takes too long, the server hung, as `failure` says.
    fn tick_until(&mut self, failure: &str, is_done: fn(&mut Self) -> Result<bool>) -> Result<()> {
        let mut timeout = Timeout::new(SILENCE);
        while !is_done(self)? {
            if !timeout.pause() {
                return Err(self.process.hung(failure));
            }
            self.tick()?;
        }
        Ok(())
    }

    /// Asks the server to shut down.
    pub(crate) fn shut_down(&mut self, save: bool) -> Result<()> {
        match self.control.call(["SHUTDOWN", if save { "SAVE" } else { "NOSAVE" }]) {
            Ok(reply) => Err(self.process.hung(&format!("did not shut down: {reply}"))),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(self.failure(&error)),
            Err(_) => self.process.await_clean_exit(),
        }
    }
}
