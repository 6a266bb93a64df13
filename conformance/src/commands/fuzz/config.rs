//! What the fuzzer compares with what, by the arguments and the releases that the targets claim.

use std::num::NonZeroUsize;
use std::sync::Arc;

use ttlsim_sim::fuzz::generate::Plan;
use ttlsim_sim::fuzz::{Comparer, Comparison, Harness, Law, Oracle};
use ttlsim_sim::judge::{Judge, fit};
use ttlsim_sim::parallel;
use ttlsim_sim::run::target::{BlindSpot, Launch, Target, TargetError};
use ttlsim_sim::scenario::action::NodeId;
use ttlsim_sim::scenario::{ActiveExpiry, Scenario};
use ttlsim_sim::suite::Case;

use super::Args;
use crate::backend::Backend;
use crate::exit::Error;
use crate::output::terminal;
use crate::target::live::{self, Live};
use crate::target::{Launcher, fitted_note};

/// Scenarios on real time mostly sleep.
const JOBS_ON_REAL_TIME: NonZeroUsize = NonZeroUsize::new(32).unwrap();

pub struct Config {
    pub plan: Plan,
    pub oracle: Oracle,
    /// What the targets do not show, and why.
    pub uncompared: Vec<BlindSpot>,
    pub backend: Backend,
    /// Judges scenarios on real time, and the basic uses of a timeout on any server.
    pub judge: Judge,
    /// The target of `--against`, or the second copy of the target that a law needs.
    second: Option<Launcher>,
}

/// One server on its own clock, shared by every worker, against the engine.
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

impl Config {
    pub fn of(args: &Args) -> Result<Self, Error> {
        match (args.law, args.active_expiry) {
            (Some(Law::Sweep), Some(_)) => Err(Error::usage(
                "`--law sweep` runs each scenario with and without active expiry, so it takes no `--active-expiry`",
            )),
            (Some(_), Some(ActiveExpiry::Sampled)) => {
                Err(Error::usage("a law compares two runs, and `sampled` leaves each to chance"))
            }
            _ => match Backend::new(&args.target, &[], &args.live)? {
                Backend::RealTime(live) => Self::on_real_time(args, live),
                Backend::Held(launcher) => Self::held(args, launcher),
            },
        }
    }

    fn judge(args: &Args, backend: &Backend) -> Result<Judge, Error> {
        let server_profile = match args.profile {
            None => backend.fit(|| fit::probes().iter().collect())?,
            Some(_) => None,
        };
        server_profile.map(fitted_note).inspect(|note| terminal::note(note));
        Ok(Judge { profile: args.profile.clone(), server_profile, ..Judge::default() })
    }

    fn held(args: &Args, launcher: Launcher) -> Result<Self, Error> {
        let peer = args.against.as_ref().map(|peer| peer.resolve()).transpose()?;
        let judge = Self::judge(args, &Backend::Held(launcher.clone()))?;
        let (target, second) = (launcher.reuse()?, peer.as_ref().map(Launcher::open).transpose()?);
        let claimed = |target: &dyn Target| target.profile(NodeId::PRIMARY);
        let profile = args.profile.as_ref().map(|named| named.1).or(judge.server_profile);
        let profile = profile.unwrap_or_else(|| claimed(&*target));
        let peer_profile = second.as_deref().map(|peer| claimed(peer));
        let oracle = (args.law.map(Oracle::Law).or(peer_profile.map(Oracle::Peer)))
            .unwrap_or(Oracle::Engine(profile));
        if matches!(launcher, Launcher::Engine { .. })
            && oracle == Oracle::Engine(claimed(&*target))
        {
            terminal::note("the engine is being compared with itself; see `--against` and `--law`");
        }
        let plan = Plan {
            peer: peer_profile,
            law: args.law,
            active_expiry: args.active_expiry,
            clusters: args.clusters.unwrap_or_default(),
            x87_floats: cfg!(target_arch = "x86_64"),
            ..Plan::new(profile)
        };
        let lacks = judge.lacks.clone();
        let uncompared =
            Harness { oracle, profile, target, second, lacks }.blind_spots().all().collect();
        let control = args.law.filter(|law| law.has_control()).map(|_| launcher.clone());
        let (backend, second) = (Backend::Held(launcher), peer.or(control));
        Ok(Self { plan, oracle, uncompared, backend, judge, second })
    }

    fn on_real_time(args: &Args, live: Arc<Live>) -> Result<Self, Error> {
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
        let judge = Self::judge(args, &Backend::RealTime(live.clone()))?;
        let profile = judge.profile_of(live.release());
        Ok(Self {
            plan: Plan { real_time: Some(live::permits), x87_floats: false, ..Plan::new(profile) },
            oracle: Oracle::Engine(profile),
            uncompared: live.conditions().blind.all().collect(),
            backend: Backend::RealTime(live),
            judge,
            second: None,
        })
    }

    pub fn default_jobs(&self) -> NonZeroUsize {
        match self.backend {
            Backend::Held(_) => parallel::default_jobs(),
            Backend::RealTime(_) => JOBS_ON_REAL_TIME,
        }
    }

    /// Starts the servers that one comparison at a time needs.
    pub fn open(&self) -> Result<Box<dyn Comparer + Send>, TargetError> {
        Ok(match &self.backend {
            Backend::RealTime(live) => {
                Box::new(RealTime { live: live.clone(), judge: self.judge.clone() })
            }
            Backend::Held(target) => Box::new(Harness {
                oracle: self.oracle,
                profile: self.plan.profile,
                target: target.open()?,
                lacks: self.judge.lacks.clone(),
                second: self.second.as_ref().map(Launcher::open).transpose()?,
            }),
        })
    }
}
