//! What is compared with what, worked out from the arguments and from what the targets say they
//! are.

use std::num::NonZeroUsize;
use std::sync::Arc;

use ttlsim_sim::fuzz::generate::Plan;
use ttlsim_sim::fuzz::{Comparer, Comparison, Harness, Law, Oracle};
use ttlsim_sim::judge::Judge;
use ttlsim_sim::judge::basics::{self, Untried};
use ttlsim_sim::parallel;
use ttlsim_sim::run::target::{BlindSpot, Launch, Target, TargetError, profile_for};
use ttlsim_sim::scenario::action::NodeId;
use ttlsim_sim::scenario::{ActiveExpiry, Scenario};
use ttlsim_sim::suite::Case;

use super::Args;
use crate::exit::Error;
use crate::output::terminal::NOTE;
use crate::target::Launcher;
use crate::target::live::{self, Live};

/// Scenarios on real time mostly sleep.
const JOBS_ON_REAL_TIME: NonZeroUsize = NonZeroUsize::new(32).unwrap();

pub struct Setting {
    pub plan: Plan,
    pub oracle: Oracle,
    /// What the targets do not show, and why.
    pub uncompared: Vec<BlindSpot>,
    servers: Servers,
}

enum Servers {
    Held { target: Launcher, second: Option<Launcher> },
    RealTime(RealTime),
}

/// One server on its own clock, shared by every worker, against the engine.
#[derive(Clone)]
struct RealTime {
    live: Arc<Live>,
    judge: Judge,
}

impl Comparer for RealTime {
    fn compare(&mut self, scenario: &Scenario) -> Result<Comparison, TargetError> {
        let verdict =
            self.live.judge(&self.judge, &Case { scenario: scenario.clone(), ..Case::default() });
        self.live.check()?;
        Comparison::of_verdict(scenario, verdict)
    }
}

impl Setting {
    pub fn of(args: &Args) -> Result<Self, Error> {
        match (args.law, args.active_expiry) {
            (Some(Law::Sweep), Some(_)) => Err(Error::usage(
                "`--law sweep` runs each scenario with and without active expiry, so it takes no `--active-expiry`",
            )),
            (Some(_), Some(ActiveExpiry::Sampled)) => {
                Err(Error::usage("a law compares two runs, and `sampled` leaves each to chance"))
            }
            _ => match args.target.live(&args.live)? {
                Some(live) => Self::on_real_time(args, live),
                None => Self::held(args),
            },
        }
    }

    fn held(args: &Args) -> Result<Self, Error> {
        let backend = args.target.resolve()?;
        let peer = args.against.as_ref().map(|peer| peer.resolve()).transpose()?;
        let (target, second) = (backend.open()?, peer.as_ref().map(Launcher::open).transpose()?);
        let claimed = |target: &dyn Target| target.profile(NodeId::PRIMARY);
        let profile = args.profile.as_ref().map_or_else(|| claimed(&*target), |named| named.1);
        let peer_profile = second.as_deref().map(|peer| claimed(peer));
        let oracle = (args.law.map(Oracle::Law).or(peer_profile.map(Oracle::Peer)))
            .unwrap_or(Oracle::Engine(profile));
        if matches!(backend, Launcher::Engine { .. }) && oracle == Oracle::Engine(claimed(&*target))
        {
            crate::output::terminal::eprintln!(
                "{NOTE}note{NOTE:#}: the engine is being compared with itself; see `--against` and `--law`"
            );
        }
        let plan = Plan {
            peer: peer_profile,
            law: args.law,
            active_expiry: args.active_expiry,
            clusters: args.clusters.unwrap_or_default(),
            x87_floats: cfg!(target_arch = "x86_64"),
            ..Plan::new(profile)
        };
        let uncompared = Harness { oracle, profile, target, second }.blind_spots().all().collect();
        let control = args.law.filter(|law| law.has_control()).map(|_| backend.clone());
        Ok(Self {
            plan,
            oracle,
            uncompared,
            servers: Servers::Held { target: backend, second: peer.or(control) },
        })
    }

    fn on_real_time(args: &Args, live: Live) -> Result<Self, Error> {
        let given = [
            ("--against", args.against.is_some()),
            ("--law", args.law.is_some()),
            ("--active-expiry", args.active_expiry.is_some()),
            ("--clusters", args.clusters.is_some()),
        ];
        if let Some((option, _)) = given.into_iter().find(|(_, is_given)| *is_given) {
            return Err(Error::usage(format!(
                "`{option}` needs a held clock, and `{}` is on real time",
                args.target
            )));
        }
        let profile = args.profile.as_ref().map_or(profile_for(live.release()), |named| named.1);
        let judge = Judge { profile: args.profile.clone(), ..Judge::default() };
        Ok(Self {
            plan: Plan { real_time: Some(live::permits), x87_floats: false, ..Plan::new(profile) },
            oracle: Oracle::Engine(profile),
            uncompared: live.conditions().blind.all().collect(),
            servers: Servers::RealTime(RealTime { live: Arc::new(live), judge }),
        })
    }

    /// What cannot be tried on the target.
    pub fn untried(&self) -> Result<Option<Untried>, TargetError> {
        match &self.servers {
            Servers::RealTime(RealTime { live, judge }) => {
                basics::untried(|case| Ok(live.judge(judge, case)))
            }
            Servers::Held { target, .. } => {
                let mut server = target.open()?;
                basics::untried(|case| Ok(Judge::default().on_server(case, &mut *server)))
            }
        }
    }

    /// Fails if a server on real time has been lost, even after the last scenario.
    pub fn finish(&self) -> Result<(), Error> {
        if let Servers::RealTime(shared) = &self.servers { shared.live.finish() } else { Ok(()) }
    }

    pub fn default_jobs(&self) -> NonZeroUsize {
        match self.servers {
            Servers::Held { .. } => parallel::default_jobs(),
            Servers::RealTime(_) => JOBS_ON_REAL_TIME,
        }
    }

    /// Starts the servers that one comparison at a time needs.
    pub fn open(&self) -> Result<Box<dyn Comparer + Send>, TargetError> {
        Ok(match &self.servers {
            Servers::RealTime(shared) => Box::new(shared.clone()),
            Servers::Held { target, second } => Box::new(Harness {
                oracle: self.oracle,
                profile: self.plan.profile,
                target: target.open()?,
                second: second.as_ref().map(Launcher::open).transpose()?,
            }),
        })
    }
}
