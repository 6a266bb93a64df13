//! The engine or a real server on one port, and its clock on another, for `serve` and `explore`.
//!
//! One thread does everything. The `reactor` moves bytes and answers the `control` port; what
//! arrives on the data port goes to a `Service`, which is the `model` or the `proxy` to a real
//! server. So commands and steps of the clock happen in one order, which is what gets `record`ed.

pub mod application;
mod buffers;
pub mod clock;
mod control;
mod link;
pub mod lockstep;
mod model;
mod proxy;
pub mod reactor;
pub mod record;
pub mod refusals;
mod requests;
pub mod scribe;
mod tracer;
mod waiter;

use std::net::SocketAddr;
use std::sync::Arc;

use ttlsim_engine::Profile;

use self::clock::Clock;
use self::lockstep::Lockstep;
use self::model::Model;
use self::proxy::Proxy;
use self::reactor::Service;
use self::record::Recorder;
use self::refusals::Refusals;
use crate::backend::chosen_profile;
use crate::exit::Error;
use crate::output::terminal::note;
use crate::target::{NamedProfile, Program, Spec, TargetKind, named_profile, nearest_profile_note};

#[derive(clap::Args)]
pub struct ServerOptions {
    /// What answers: `engine`, a release such as `redis-8.8.0`, a server's path, a target file, or `cmd:...`
    #[arg(long, short, value_name = "T", default_value = "engine")]
    pub target: Spec,
    /// The release that the engine imitates, such as `redis-7.2`
    #[arg(long, value_name = "P", value_parser = named_profile)]
    profile: Option<NamedProfile>,
}

/// What answers on the data port.
pub enum Served {
    Engine(Profile),
    Real(Program),
}

impl ServerOptions {
    pub fn resolve(&self) -> Result<Served, Error> {
        let target = &self.target;
        if let TargetKind::Engine(_) = target.kind {
            let named = chosen_profile(target, self.profile.as_ref())?;
            named.iter().filter_map(|(name, _)| nearest_profile_note(name)).for_each(note);
            return Ok(Served::Engine(named.map(|(_, profile)| profile).unwrap_or_default()));
        } else if self.profile.is_some() {
            return Err(Error::usage(format!(
                "`--profile` is for the engine, not for `--target {target}`"
            )));
        }
        Ok(Served::Real(target.program()?.expect("only the engine has no program")))
    }

    /// The option with which `ttlsim run` plays a scenario on the same thing.
    pub fn for_replay(&self, served: &Served) -> String {
        match served {
            Served::Engine(profile) => format!("--profile {profile}"),
            Served::Real(_) => format!("--target {}", shell_words::quote(&self.target.argument())),
        }
    }
}

impl Served {
    /// Starts an empty server, whose clients are to come to `address`.
    pub fn start(
        &self,
        address: SocketAddr,
        clock: &Clock,
        recorder: Option<Recorder>,
        refusals: Arc<Refusals>,
    ) -> Result<Box<dyn Service>, Error> {
        Ok(match (self, recorder) {
            (Self::Engine(profile), recorder) => {
                Box::new(Model::new(*profile, address, clock.now(), recorder, refusals))
            }
            (Self::Real(program), None) => Box::new(Proxy::start(program, clock)?),
            (Self::Real(program), Some(recorder)) => {
                Box::new(Lockstep::new(Box::new(Proxy::start(program, clock)?), recorder))
            }
        })
    }
}
