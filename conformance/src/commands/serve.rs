//! `ttlsim serve`: the engine or a real server on one port, and its clock on another.
//!
//! One thread does everything. The `reactor` moves bytes and answers the `control` port; what
//! arrives on the data port goes to a `Service`, which is the `model` or the `proxy` to a real
//! server. So commands and steps of the clock happen in one order, which is what gets `record`ed.

mod buffers;
mod clock;
mod control;
mod link;
mod model;
mod proxy;
mod reactor;
mod record;
mod refusals;
mod request;
mod waiter;

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use ttlsim_engine::{Profile, UnixMs};

use self::clock::Clock;
use self::model::Model;
use self::proxy::Proxy;
use self::reactor::{Ports, Reactor, Service};
use self::record::Recorder;
use self::refusals::Refusals;
use crate::backend::chosen_profile;
use crate::exit::{Error, Exit};
use crate::output::terminal::{self, NOTE};
use crate::target::live::ClockKind;
use crate::target::{NamedProfile, Spec, TargetKind, named_profile, nearest_profile_note};

const AFTER_HELP: &str = "\
On the control port, with any Redis client:
  ADVANCE 1500ms  time passes
  JUMP -2h        the wall clock is set forward or back
  JUMP TO TIME    or to a time, written as for --start; ADVANCE TO TIME too
  NOW             the time in Unix milliseconds, which the others also reply with";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The port for clients; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 6379)]
    port: u16,
    /// The port that controls the clock; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 6380)]
    control_port: u16,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// What answers: `engine`, a release such as `redis-8.8.0`, a server's path, a target file, or `cmd:...`
    #[arg(long, value_name = "T", default_value = "engine")]
    target: Spec,
    /// The release that the engine imitates, such as `redis-7.2`
    #[arg(long, value_name = "P", value_parser = named_profile)]
    profile: Option<NamedProfile>,
    /// Whether time waits for the control port, or runs by itself
    #[arg(long, value_enum, default_value = "held")]
    clock: ClockKind,
    /// Where the held clock starts: Unix milliseconds or 2030-01-01T00:00:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = clock::time)]
    start: Option<UnixMs>,
    /// Write what the engine is sent to a new file, as a scenario
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Exit with 5 if the engine has refused a command that it does not model
    #[arg(long)]
    strict: bool,
}

pub fn main(args: Args) -> Result<Exit, Error> {
    if args.start.is_some() && args.clock == ClockKind::Real {
        return Err(Error::usage("`--start` sets a held clock, so not one with `--clock real`"));
    }
    let profile = args.engine_profile()?;
    let ports = Ports::bind(args.bind, args.port, args.control_port)?;
    let addresses = ports.addresses();
    if !args.bind.is_loopback() {
        let reach = if profile.is_some() { "use" } else { "run programs on this machine through" };
        note(format!("there is no password: whoever can reach {} can {reach} it", addresses[0]));
    }
    let start = || Clock::new(args.clock, args.start);
    if let Some(profile) = profile {
        let clock = start();
        let recorder = args.record.as_deref().map(|to| Recorder::create(to, profile, clock.now()));
        let (recorder, refusals) = (recorder.transpose()?, Refusals::new(args.strict));
        let model = Model::new(profile, addresses[0], clock.now(), recorder, refusals);
        return serve(Reactor::new(ports, clock, model)?, format!("engine:{profile}"), addresses);
    }
    let program = args.target.program()?.ok_or_else(|| {
        Error::usage("`serve` starts its server, so it cannot take one that is already running")
    })?;
    let clock = start();
    let proxy = Proxy::start(&program, &clock)?;
    serve(Reactor::new(ports, clock, proxy)?, args.target.to_string(), addresses)
}

impl Args {
    /// The release to imitate, if the target is the engine.
    fn engine_profile(&self) -> Result<Option<Profile>, Error> {
        let TargetKind::Engine(_) = &self.target.kind else {
            let given =
                [("--profile", self.profile.is_some()), ("--record", self.record.is_some())];
            return match given.into_iter().find(|(_, given)| *given) {
                Some((flag, _)) => Err(Error::usage(format!(
                    "`{flag}` is for the engine, not for `--target {}`",
                    self.target
                ))),
                None => Ok(None),
            };
        };
        let named = chosen_profile(&self.target, self.profile.as_ref())?;
        if let Some(remark) = named.as_ref().and_then(|(name, _)| nearest_profile_note(name)) {
            note(remark);
        }
        Ok(Some(named.map(|(_, profile)| profile).unwrap_or_default()))
    }
}

fn serve(
    reactor: Reactor<impl Service>,
    what: String,
    [data, control]: [SocketAddr; 2],
) -> Result<Exit, Error> {
    let what = terminal::inert(&what);
    // Whoever started us waits for these lines, and may have stopped reading after the first.
    let _ = write!(
        std::io::stdout(),
        "serving {what} at redis://{data}\ncontrol at redis://{control}\n"
    );
    reactor.run()
}

fn note(message: String) {
    terminal::eprintln!("{NOTE}note{NOTE:#}: {message}");
}
