//! One server on a held clock.
//!
//! Redis judges deadlines by the wall clock and schedules its background work, the cron, by the
//! monotonic one. With both held, the two come apart: the wall clock is set at will, and the cron
//! runs exactly once each time that the monotonic clock is moved on and the server is woken.
//!
//! Other servers keep time in other ways, which [`Timekeeping`] lists.

mod clock;
mod deployment;
mod instant;
mod proof;
mod start;
mod sweep;
mod timekeeping;

use std::io;

use redis::InfoDict;
use ttlsim_engine::{Release, Reply, Span, UnixMs};
use ttlsim_sim::run::target::TargetError;

pub use self::clock::{HeldClock, Hold};
pub use self::deployment::Deployment;
pub use self::timekeeping::Timekeeping;
use super::Result;
pub use super::capabilities::claimed_release;
use super::process::timeout::{SILENCE, Timeout};
use super::process::{Address, Process, Socket};
use crate::resp::{self, Connection};

/// The time between two runs of the cron at the lowest `hz`, so enough for one run at any.
const CRON_PERIOD: Span = Span::secs(1);

/// The most that one advance adds to a running monotonic clock. A timer that makes up for every
/// period that it has missed would otherwise be busy for long.
const LONGEST_TIMER_STEP: Span = Span::secs(3600);

/// Settings that stop timed background work, which misfires when clocks jump, and that keep a
/// server from dropping connections that are read late. Unknown ones are ignored.
const QUIET: [(&str, &str); 12] = [
    ("save", ""),
    ("appendfsync", "always"),
    ("auto-aof-rewrite-percentage", "0"),
    ("client-output-buffer-limit", "normal 1gb 0 0 replica 0 0 0 pubsub 0 0 0"),
    ("crash-memcheck-enabled", "no"),
    // That thread sleeps until times read off the held clock, and spins while they lie in the past.
    ("jemalloc-bg-thread", "no"),
    // After each `CONFIG RESETSTAT`, every command would allocate a histogram again.
    ("latency-tracking", "no"),
    ("repl-backlog-ttl", "0"),
    ("repl-diskless-sync", "yes"),
    ("repl-ping-replica-period", "2000000"),
    // Redis turns this into milliseconds in 32 bits for a socket's timeout, which must stay positive.
    ("repl-timeout", "2145000000"),
    ("shutdown-timeout", "0"),
];

/// How often a tick is run again because it was cut short.
const MOST_SLOW_TICKS: usize = 64;

const RESET_STATS: [&str; 2] = ["CONFIG", "RESETSTAT"];

/// How far ttlsim controls a server's background expiry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reclaiming {
    /// The server runs background expiry on its own schedule.
    Undriven,
    /// The server refuses `DEBUG`, so every tick reclaims.
    AtEveryTick,
    /// Ticks reclaim only while `DEBUG SET-ACTIVE-EXPIRE` is on.
    Switched,
}

/// The means by which a server's time is set.
enum Clock {
    Held(HeldClock),
    /// The words of its `advance` command, how far that has moved it, and how it failed, if it has.
    Commanded {
        words: Vec<String>,
        moved: Span,
        failure: Option<TargetError>,
    },
}

/// A server whose deadlines come nearer only when it is told so. If ticks drive its background
/// expiry, that starts switched off.
pub struct Server {
    pub(crate) process: Process,
    control: Connection<Socket>,
    /// The usual control connection, while a `MONITOR` connection stands in for it.
    set_aside: Option<Connection<Socket>>,
    clock: Clock,
    now: UnixMs,
    timekeeping: Timekeeping,
    release: Release,
    pub(crate) is_measured: bool,
    pub(crate) reclaiming: Reclaiming,
}

impl Server {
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
        self.now
    }

    /// Sets the wall clock, for commands sent from now on. No background work comes of it.
    pub fn set_clock(&mut self, now: UnixMs) {
        self.move_clocks(now - self.now, Span::ZERO);
    }

    /// Sets the wall clock, perhaps far back. Redis 8.8 spins for seconds when its clock goes back
    /// by over 8.7 years at once, so the clock goes back in steps. A commanded clock stays where it
    /// is, and that moment is called `to`.
    pub fn wind_clock(&mut self, to: UnixMs) -> Result<()> {
        const YEAR: i64 = 365 * 86_400;
        if let Clock::Commanded { .. } = self.clock {
            self.now = to;
        }
        while self.now() - to > Span::secs(YEAR / 12) {
            self.set_clock(to.max(self.now() - Span::secs(4 * YEAR)));
            self.wake()?;
        }
        self.set_clock(to);
        if let Timekeeping::Monotonic(_) = self.timekeeping {
            // Both clocks start a second together, whatever scenarios the server has run before.
            let lag = (to.0 - self.age().as_millis()).rem_euclid(1000);
            self.move_clocks(Span::ZERO, Span::millis(lag));
        }
        self.check_clock()
    }

    /// Makes the wall clock jump in the middle of a scenario.
    pub(crate) fn jump_clock(&mut self, to: UnixMs) -> Result<()> {
        if to > self.now {
            self.set_clock(to);
        }
        self.wind_clock(to)
    }

    /// Lets time pass. Redis's cron still waits for [`tick`](Self::tick); the timers of any other
    /// kind of server see the time go by.
    pub fn advance_clock(&mut self, span: Span) {
        let elapsed = match self.timekeeping {
            Timekeeping::Cron(..) => Span::ZERO,
            Timekeeping::Wall(_) => span.min(LONGEST_TIMER_STEP),
            Timekeeping::Monotonic(_) | Timekeeping::Commanded { .. } => span,
        };
        self.move_clocks(span, elapsed);
    }

    /// A commanded clock cannot go back, so there only our own reading of it does.
    fn move_clocks(&mut self, wall: Span, monotonic: Span) {
        self.now += wall;
        match &mut self.clock {
            Clock::Held(clock) => clock.set(self.now, monotonic),
            Clock::Commanded { words, moved, failure: None } if wall > Span::ZERO => {
                *moved += wall;
                let millis = wall.as_millis().to_string();
                let words: Vec<_> = words.iter().map(|it| it.replace("{ms}", &millis)).collect();
                let sent = self.require(&words.iter().map(String::as_str).collect::<Vec<_>>());
                if let Clock::Commanded { failure, .. } = &mut self.clock {
                    *failure = sent.err();
                }
            }
            Clock::Commanded { .. } => {}
        }
    }

    /// Fails if the `advance` command has.
    pub(crate) fn check_clock(&self) -> Result<()> {
        match &self.clock {
            Clock::Commanded { failure: Some(failure), .. } => Err(failure.clone()),
            _ => Ok(()),
        }
    }

    /// How far the clock that never goes back has come.
    fn age(&self) -> Span {
        match &self.clock {
            Clock::Held(clock) => clock.uptime(),
            Clock::Commanded { moved, .. } => *moved,
        }
    }

    /// Whether the server should be replaced before that clock overflows.
    pub(crate) fn is_old(&self) -> bool {
        self.age() > timekeeping::OLD_AGE
    }

    /// Lets the monotonic clock run, as a server that waits on timers needs it to while it stops.
    pub(crate) fn run_monotonic(&mut self) {
        if let Clock::Held(clock) = &mut self.clock {
            clock.run_monotonic();
        }
    }

    fn hold_monotonic(&mut self) {
        if let Clock::Held(clock) = &mut self.clock {
            clock.hold_monotonic();
        }
    }

    /// Runs the cron once, and returns when it has run. It reclaims only while
    /// [active expiry](Self::set_active_expiry) is on. An undriven server is only woken.
    pub fn tick(&mut self) -> Result<()> {
        if self.reclaiming != Reclaiming::Undriven {
            self.move_clocks(Span::ZERO, CRON_PERIOD);
        }
        self.wake()
    }

    /// Runs the cron while it reclaims. A cycle may keep going until its time is up: Valkey's does once
    /// a hash has had an exact multiple of 80 fields due. So a slow one is told that its time is up,
    /// and since that may have cut its work short, another runs.
    pub(crate) fn reclaiming_tick(&mut self) -> Result<()> {
        for _ in 0..MOST_SLOW_TICKS {
            self.move_clocks(Span::ZERO, CRON_PERIOD);
            self.control.queue(["PING"]);
            let is_slow = self.control.flush().is_ok()
                && !self.control.has_unread()
                && !self.control.stream().becomes_readable();
            // A short cycle follows one that has run out of time, and may do the same.
            let mut timeout = Timeout::new(SILENCE);
            while is_slow && !self.control.stream().is_readable() {
                if !timeout.pause() {
                    return Err(self.failure(&io::ErrorKind::TimedOut.into()));
                }
                self.move_clocks(Span::ZERO, CRON_PERIOD);
            }
            self.receive()?;
            if !is_slow {
                break;
            }
        }
        Ok(())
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
        self.control.queue(args);
        self.receive()
    }

    fn receive(&mut self) -> Result<Reply> {
        let mut reply = self.control.receive();
        // A monitor is also told of each command, in a line that starts with the time.
        while self.set_aside.is_some()
            && matches!(&reply, Ok(Reply::Status(line)) if line.first().is_some_and(u8::is_ascii_digit))
        {
            reply = self.control.receive();
        }
        reply.map_err(|error| self.failure(&error))
    }

    /// Makes a `MONITOR` connection the control connection, since no pause holds that up.
    fn start_monitoring(&mut self) -> Result<()> {
        if self.set_aside.is_none() {
            let monitor = self.connect()?;
            self.set_aside = Some(std::mem::replace(&mut self.control, monitor));
            self.require(&["MONITOR"])?;
        }
        Ok(())
    }

    fn stop_monitoring(&mut self) {
        if let Some(usual) = self.set_aside.take() {
            self.control = usual;
        }
    }

    pub fn pipeline(
        &mut self,
        commands: impl IntoIterator<Item: IntoIterator<Item: AsRef<[u8]>>>,
    ) -> Result<Vec<Reply>> {
        if self.set_aside.is_some() {
            return commands.into_iter().map(|args| self.call(args)).collect();
        }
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

    /// Fails if the child of a `BGSAVE` or `BGREWRITEAOF` did, which would leave the old file in use.
    fn check_saves(&mut self) -> Result<()> {
        let info = self.info("persistence")?;
        let has_failed = |field| info.get::<String>(field).is_some_and(|status| status == "err");
        if !has_failed("rdb_last_bgsave_status") && !has_failed("aof_last_bgrewrite_status") {
            return Ok(());
        }
        let cause = format!("{} failed to save in the background", self.process.name);
        Err(TargetError::Crashed { cause, log: self.process.log_tail() })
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
        if self.reclaiming == Reclaiming::Undriven {
            self.run_monotonic();
        }
        match self.control.call(["SHUTDOWN", if save { "SAVE" } else { "NOSAVE" }]) {
            Ok(reply) => Err(self.process.hung(&format!("did not shut down: {reply}"))),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(self.failure(&error)),
            Err(_) => self.process.await_clean_exit(),
        }
    }
}
