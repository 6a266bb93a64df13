//! `ttlsim serve`: the engine or a real server on one port and its clock on another, until a signal
//! comes or a command has run.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use ttlsim_engine::UnixMs;

use crate::exit::{Error, Exit};
use crate::output::terminal::{self, note};
use crate::serving::application::{ApplicationOptions, serve_child};
use crate::serving::clock::{self, Clock};
use crate::serving::reactor::{Ports, Reactor, Stopper};
use crate::serving::record::Recorder;
use crate::serving::refusals::Refusals;
use crate::serving::{Served, ServerOptions};
use crate::target::live::ClockKind;
use crate::target::process::{Scratch, os};

/// How long a `DEBUG SLEEP`, or a command's own cleaning up, may delay the exit after a signal.
const GRACE: Duration = Duration::from_secs(2);

/// A shell reports a command that a signal ended as this plus the signal's number.
const SIGNALLED: i32 = 128;

const AFTER_HELP: &str = "\
On the control port, with any Redis client:
  ADVANCE 1500ms  time passes
  JUMP -2h        the wall clock is set forward or back
  JUMP TO TIME    or to a time, written as for --start; ADVANCE TO TIME too
  NOW             the time in Unix milliseconds, which the others also reply with";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The port for clients; 0 takes a free one [default: 6379, or with a command, 0]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The port that controls the clock; 0 takes a free one [default: 6380, or with a command, 0]
    #[arg(long, value_name = "N")]
    control_port: Option<u16>,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    #[command(flatten)]
    server: ServerOptions,
    /// Whether time waits for the control port, or runs by itself
    #[arg(long, value_enum, default_value = "held")]
    clock: ClockKind,
    /// Where the held clock starts: Unix milliseconds or 2030-01-01T00:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = clock::time)]
    start: Option<UnixMs>,
    /// Write what the server is sent to a new file, as a scenario
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Exit with 5 if the engine has refused a command that it does not model
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    application: ApplicationOptions,
}

pub fn main(args: Args) -> Result<Exit, Error> {
    if args.start.is_some() && args.clock == ClockKind::Real {
        return Err(Error::usage("`--start` sets a held clock, so not one with `--clock real`"));
    }
    let (application, served) = (args.application.resolve()?, args.server.resolve()?);
    let port =
        |given: Option<u16>, usual| given.unwrap_or(if application.is_some() { 0 } else { usual });
    let ports = Ports::bind(args.bind, port(args.port, 6379), port(args.control_port, 6380))?;
    let addresses @ [data, control] = ports.addresses();
    let is_engine = matches!(served, Served::Engine(_));
    if !args.bind.is_loopback() {
        let reach = if is_engine { "use" } else { "run programs on this machine through" };
        note(format!("there is no password: whoever can reach {data} can {reach} it"));
    }
    let (clock, refusals) = (Clock::new(args.clock, args.start), Arc::<Refusals>::default());
    let is_exact = is_engine || args.clock == ClockKind::Held;
    let record =
        |path| Recorder::create(path, args.server.for_replay(&served), clock.now(), is_exact);
    let recorder = args.record.as_deref().map(record).transpose()?;
    let service = served
        .start(data, &clock, recorder, refusals.clone())
        .inspect_err(|_| args.record.as_deref().into_iter().for_each(Recorder::discard))?;
    let mut reactor = Reactor::new(ports, clock, service)?;

    let status = match application {
        None => {
            let name = match served {
                Served::Engine(profile) => format!("engine:{profile}"),
                Served::Real(_) => terminal::inert(&args.server.target.to_string()),
            };
            stop_on_signal(reactor.stopper.clone())?;
            // Whoever started us waits for these lines, and may have stopped reading after the first.
            let _ = write!(
                std::io::stdout(),
                "serving {name} at redis://{data}\ncontrol at redis://{control}\n"
            );
            reactor.run().map(|()| ExitStatus::default())?
        }
        Some(application) => {
            let scratch = Scratch::new()?;
            let mut command = application.command(&scratch, &mut reactor.world.clock, addresses)?;
            let signalled = Arc::<OnceLock<Instant>>::default();
            let noted = signalled.clone();
            on_signal(move || _ = noted.set(Instant::now()))?;
            let child = command.spawn().map_err(|error| application.cannot_start(error))?;
            serve_child(&mut reactor, child, end_after_signal(&signalled), |_| Ok(()))?.0
        }
    };
    let strictness = if args.strict && refusals.any() { Exit::Incomplete } else { Exit::Ok };
    let exit = reactor.service.finish().or(strictness);
    if status.success() {
        return Ok(exit);
    }
    drop(reactor);
    std::process::exit(status.code().unwrap_or(SIGNALLED + os::fatal_signal(status).unwrap_or(0)))
}

fn on_signal(handler: impl FnMut() + Send + 'static) -> Result<(), Error> {
    ctrlc::set_handler(handler)
        .map_err(|error| Error::unavailable(format!("cannot handle signals: {error}")))
}

fn stop_on_signal(stopper: Stopper) -> Result<(), Error> {
    on_signal(move || {
        stopper.stop();
        thread::sleep(GRACE);
        // As safe as being killed: recordings are always whole, and child servers exit with us.
        std::process::exit(Exit::Ok as i32);
    })
}

/// A terminal sends Ctrl-C to the command too, so after a signal it has time to end by itself. Then it is
/// asked to, and then killed.
fn end_after_signal(signalled: &OnceLock<Instant>) -> impl FnMut(&mut Child) {
    let mut graces = 0;
    move |child| {
        if signalled.get().is_some_and(|since| since.elapsed() > GRACE * (graces + 1)) {
            let _ = if graces == 0 { os::terminate(child) } else { child.kill() };
            graces += 1;
        }
    }
}
