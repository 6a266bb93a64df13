//! A user's command, run as a client of a served server, with its wall clock held to the same time.
//!
//! Its monotonic clock runs, so its sleeps, timers and socket timeouts take real time.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::Duration;

use super::clock::Clock;
use super::reactor::{Reactor, Service};
use crate::exit::Error;
use crate::target::held::{HeldClock, Hold};
use crate::target::live::ClockKind;
use crate::target::process::Scratch;

/// The name of a program's loader, and the note that Go's linker adds, are within this many bytes.
const HEAD: u64 = 8192;

/// How often to look whether the command has exited.
const POLL: Duration = Duration::from_millis(2);

#[derive(clap::Args)]
pub struct ApplicationOptions {
    /// How to hold the command's own wall clock [default: `trace` for a Go or static program, else `preload`]
    #[arg(long, value_enum, value_name = "HOW", requires = "command")]
    hold: Option<How>,
    /// A command to run as the server's client, with REDIS_URL and TTLSIM_CONTROL_URL set
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum How {
    /// With a preloaded library, which Go and static programs ignore
    Preload,
    /// With a tracer, which reaches every program that the command starts
    Trace,
    /// Not at all
    None,
}

pub struct Application {
    program: PathBuf,
    arguments: Vec<OsString>,
    hold: Option<Hold>,
}

impl ApplicationOptions {
    /// The command, if one is given.
    pub fn resolve(&self) -> Result<Option<Application>, Error> {
        let Some((name, arguments)) = self.command.split_first() else { return Ok(None) };
        let program = which::which(name).map_err(|_| {
            Error::usage(format!(
                "`{}` is not an executable file or a program on PATH",
                name.display()
            ))
        })?;
        let hold = match self.hold {
            None if ignores_preloading(&program) => Some(Hold::Traced),
            None | Some(How::Preload) => Some(Hold::Preloaded),
            Some(How::Trace) => Some(Hold::Traced),
            Some(How::None) => None,
        };
        Ok(Some(Application { program, arguments: arguments.to_vec(), hold }))
    }
}

impl Application {
    /// The command for one run, whose wall clock follows `clock` for as long as `scratch` lasts.
    pub fn command(
        &self,
        scratch: &Scratch,
        clock: &mut Clock,
        [data, control]: [SocketAddr; 2],
    ) -> Result<Command, Error> {
        let mut command = match self.hold.filter(|_| clock.kind == ClockKind::Held) {
            None => Command::new(&self.program),
            Some(hold) => {
                let mut held = HeldClock::new(scratch, hold, clock.now()).map_err(|_| {
                    Error::unavailable(
                        "the command's clock cannot be held: that needs 64-bit Linux, and x86-64 for a Go \
                         or static program. `--hold none` leaves it alone",
                    )
                })?;
                held.run_monotonic();
                clock.follower.insert(held).command(&self.program)
            }
        };
        command.args(&self.arguments);
        command.env("REDIS_URL", format!("redis://{data}"));
        command.env("TTLSIM_CONTROL_URL", format!("redis://{control}"));
        Ok(command)
    }

    pub fn cannot_start(&self, error: std::io::Error) -> Error {
        Error::usage(format!("cannot start {}: {error}", self.program.display()))
    }
}

/// Serves until the command has exited, and calls `tend` now and then while it has not. `conclude` has the
/// server once that has stopped and has run all that it was sent.
pub fn serve_child<S: Service + ?Sized, T>(
    reactor: &mut Reactor<S>,
    mut child: Child,
    mut tend: impl FnMut(&mut Child) + Send,
    conclude: impl FnOnce(&mut Reactor<S>) -> Result<T, Error>,
) -> Result<(ExitStatus, T), Error> {
    let stopper = reactor.stopper.clone();
    let wait = move || {
        let status = loop {
            match child.try_wait().transpose() {
                Some(status) => break status,
                None => tend(&mut child),
            }
            thread::sleep(POLL);
        };
        stopper.stop();
        status.map_err(|error| Error::unavailable(format!("cannot wait for the command: {error}")))
    };
    thread::scope(|scope| {
        let waiting = scope.spawn(wait);
        let served = reactor.run().and_then(|()| reactor.drain()).and_then(|()| conclude(reactor));
        reactor.hang_up();
        let status = waiting.join().expect("waiting does not panic");
        served.and_then(|concluded| Ok((status?, concluded)))
    })
}

/// Whether the file is a program that has no loader, or that Go has built.
fn ignores_preloading(program: &Path) -> bool {
    let mut head = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(HEAD).read_to_end(&mut head));
    let has = |part: &[u8; 4]| head.array_windows().any(|window| window == part);
    head.starts_with(b"\x7fELF") && (!has(b"/ld-") || has(b"Go\0\0"))
}
