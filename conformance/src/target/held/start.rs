//! Starting a server on a clock that we set. The first start of a program finds out how.

use ttlsim_engine::{Profile, Span, UnixMs};
use ttlsim_sim::run::target::TargetError;

use super::clock::{HeldClock, Hold, WITHOUT_HOLD};
use super::proof::{Escape, Proof};
use super::{Clock, QUIET, Reclaiming, Server, Timekeeping};
use crate::target::capabilities::Identity;
use crate::target::process::{Process, Program, Scratch, unavailable};
use crate::target::{Result, Setting};

impl Server {
    /// Starts a server whose wall clock reads `now`, and finds out by trying how it keeps time.
    pub fn start(program: &Program, now: UnixMs, settings: &[Setting]) -> Result<Self> {
        let attempt = |guess| Self::try_start(guess, program, now, settings).map_err(unavailable);
        if program.advance().is_some() {
            return attempt(Timekeeping::Commanded { origin: None })?.map_err(|escape| {
                let cause =
                    format!("`advance` does not control the clock of `{program}`: {escape}");
                TargetError::Unavailable(cause)
            });
        }
        let escape = match attempt(Timekeeping::Wall(Hold::Preloaded))? {
            Ok(server) => return Ok(server),
            // The library hides the processor's counter where it can, and the tracer cannot.
            Err(escape @ Escape::Processor(_)) => {
                let why =
                    format!("{escape}. A wrapper must pass on LD_PRELOAD, which may prevent that");
                return Err(cannot_hold(program, &why));
            }
            Err(escape) => escape,
        };
        let why = match attempt(Timekeeping::Wall(Hold::Traced)) {
            Ok(Ok(server)) => return Ok(server),
            Ok(Err(traced)) => format!(
                "{traced}. It reads neither the C library's clock nor the vDSO, or a daemon such \
                 as Docker's starts it"
            ),
            Err(error) => {
                format!("it ignores a preloaded library ({escape}), and under the tracer:\n{error}")
            }
        };
        Err(cannot_hold(program, &why))
    }

    fn try_start(
        guess: Timekeeping,
        program: &Program,
        now: UnixMs,
        settings: &[Setting],
    ) -> Proof<Self> {
        let mut server = Self::launch(Scratch::new()?, guess, program, now, settings)?;
        let found = server.try_out(program, settings);
        match found.map_err(|error| server.start_failure(program, error))? {
            Ok(found) => found.record(program),
            Err(escape) => return Ok(Err(escape)),
        }
        server.wind_clock(now).map(|()| Ok(server))
    }

    fn try_out(&mut self, program: &Program, settings: &[Setting]) -> Proof<Timekeeping> {
        let identity = self.identify()?;
        let found = match self.timekeeping.hold() {
            Some(hold) => self.try_hold(hold, &identity)?,
            None => self.try_advance()?,
        };
        self.timekeeping = match found {
            Ok(found) => found,
            escape => return Ok(escape),
        };
        self.configure(program, settings)?;
        match self.timekeeping {
            Timekeeping::Wall(hold) => {
                self.reclaiming = self.try_cron(&identity)?;
                if self.reclaiming != Reclaiming::Undriven {
                    self.timekeeping = Timekeeping::Cron(hold, self.reclaiming);
                } else if self.expires_on_timer()? {
                    self.timekeeping = Timekeeping::Monotonic(hold);
                    self.hold_monotonic();
                }
            }
            Timekeeping::Monotonic(_) => self.hold_monotonic(),
            _ => {}
        }
        Ok(Ok(self.timekeeping))
    }

    /// Starts a server in the way that was found for its program. No clock moves and no key is
    /// written, so what it loads stays as it is. A server that does not come up counts as crashed.
    pub(crate) fn start_in(
        scratch: Scratch,
        program: &Program,
        now: UnixMs,
        settings: &[Setting],
    ) -> Result<Self> {
        let timekeeping = match Timekeeping::of(program) {
            Some(found) => found,
            None => Self::start(program, now, &[])?.timekeeping,
        };
        let mut server = Self::launch(scratch, timekeeping, program, now, settings)?;
        let prepared = server.prepare(program, now, settings);
        prepared.map_err(|error| server.start_failure(program, error))?;
        Ok(server)
    }

    fn prepare(&mut self, program: &Program, now: UnixMs, settings: &[Setting]) -> Result<()> {
        self.identify()?;
        if self.timekeeping.hold().is_some() {
            self.check_time()?.map_err(|escape| cannot_hold(program, &escape.to_string()))?;
        }
        match self.timekeeping {
            Timekeeping::Cron(_, reclaiming) => {
                self.reclaiming = reclaiming;
                self.set_active_expiry(false)?;
            }
            Timekeeping::Monotonic(_) => self.hold_monotonic(),
            Timekeeping::Commanded { origin: Some(_) } => {
                self.now = self.own_time()?.unwrap_or(now);
                self.set_clock(now);
                if let Clock::Commanded { moved, .. } = &mut self.clock {
                    *moved = Span::ZERO;
                }
            }
            _ => {}
        }
        self.configure(program, settings)?;
        self.wind_clock(now)
    }

    /// Starts the process. Its monotonic clock runs, unless that would run a cron that we drive.
    fn launch(
        scratch: Scratch,
        timekeeping: Timekeeping,
        program: &Program,
        now: UnixMs,
        settings: &[Setting],
    ) -> Result<Self> {
        // Redis takes a reading of zero for "never", and aborts on it while loading its files.
        let now = now.max(UnixMs(1));
        let (clock, environment) = match timekeeping.hold() {
            Some(hold) => {
                let mut clock = HeldClock::new(&scratch, hold, now)?;
                if !matches!(timekeeping, Timekeeping::Cron(..)) {
                    clock.run_monotonic();
                }
                let environment = clock.environment();
                (Clock::Held(clock), environment)
            }
            None => {
                let words = program.advance().unwrap_or_default().to_vec();
                (Clock::Commanded { words, moved: Span::ZERO, failure: None }, Vec::new())
            }
        };
        let mut process = Process::start_in(scratch, program, settings, &environment)?;
        let control = process.connect()?;
        let (release, reclaiming) = (Profile::default().release(), Reclaiming::Undriven);
        Ok(Self {
            process,
            control,
            set_aside: None,
            clock,
            now,
            timekeeping,
            release,
            is_measured: false,
            reclaiming,
        })
    }

    fn identify(&mut self) -> Result<Identity> {
        let identity = Identity::read(|args| self.call(args))?;
        (self.release, self.is_measured) = (identity.release, identity.is_measured);
        Ok(identity)
    }

    fn configure(&mut self, program: &Program, settings: &[Setting]) -> Result<()> {
        let quiet = QUIET.iter().filter(|(name, _)| settings.iter().all(|given| given.0 != *name));
        self.pipeline(quiet.map(|&(name, value)| ["CONFIG", "SET", name, value]))?;
        if !program.takes_settings() {
            for (name, value) in settings {
                self.require(&["CONFIG", "SET", name, value])?;
            }
        }
        Ok(())
    }

    fn start_failure(&self, program: &Program, error: TargetError) -> TargetError {
        match error {
            TargetError::Crashed { cause, .. } | TargetError::Hung { cause, .. } => {
                self.process.start_failure(program, &cause)
            }
            other => other,
        }
    }
}

fn cannot_hold(program: &Program, why: &str) -> TargetError {
    let cause = format!("the clock of `{program}` cannot be held: {why}.\n{WITHOUT_HOLD}");
    TargetError::Unavailable(cause)
}
