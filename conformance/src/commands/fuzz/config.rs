//! What the fuzzer compares with what, by the arguments and the releases that the targets claim.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::Arc;

use ttlsim_engine::Profile;
use ttlsim_sim::fuzz::generate::{Ability, Clusters, Plan};
use ttlsim_sim::fuzz::{Comparer, Comparison, Harness, Law, Oracle};
use ttlsim_sim::judge::lacks::Lacks;
use ttlsim_sim::judge::{Judge, fit};
use ttlsim_sim::parallel;
use ttlsim_sim::run::target::{BlindSpot, Limit, TargetError};
use ttlsim_sim::scenario::action::NodeId;
use ttlsim_sim::scenario::{ActiveExpiry, Scenario};
use ttlsim_sim::suite::Case;

use super::Args;
use crate::backend::Backend;
use crate::exit::Error;
use crate::known;
use crate::output::terminal;
use crate::target::live::{self, Supervisor};
use crate::target::{Launcher, Spec, fitted_note};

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
    second_lacks: Arc<Lacks>,
    pub known: known::File,
    /// What probing has shown that the servers cannot do, and is therefore not generated.
    pub limits: BTreeSet<Limit>,
}

/// One server on its own clock, shared by every worker, against the engine.
struct RealTime {
    live: Arc<Supervisor>,
    judge: Judge,
}

impl Comparer for RealTime {
    fn compare(&mut self, scenario: &Scenario) -> Result<Comparison, TargetError> {
        let case = Case { scenario: scenario.clone(), ..Case::default() };
        let lost = |cause| TargetError::Crashed { cause, log: String::new() };
        let verdict = self.live.judge(&self.judge, &case).map_err(|error| lost(error.message))?;
        // Shrinking a crash would bring someone's server down again and again.
        if let Some(crash) = verdict.crash().filter(|_| !self.live.current().disposable) {
            let steps = scenario.steps.iter().take(verdict.transcript.entries.len() + 1);
            let steps: String = steps.map(|step| format!("\n  {}", step.action)).collect();
            return Err(lost(format!(
                "{crash}, at the last of these steps; --disposable would shrink them{steps}"
            )));
        }
        Comparison::of_verdict(scenario, verdict)
    }
}

impl Config {
    pub fn of(args: &Args, known: known::File) -> Result<Self, Error> {
        match (args.law, args.active_expiry) {
            (Some(Law::Sweep), Some(_)) => Err(Error::usage(
                "`--law sweep` runs each scenario with and without active expiry, so it takes no `--active-expiry`",
            )),
            (Some(_), Some(ActiveExpiry::Sampled)) => {
                Err(Error::usage("a law compares two runs, and `sampled` leaves each to chance"))
            }
            _ => match Backend::new(&args.target, &[], &args.live)? {
                Backend::RealTime(live) => Self::on_real_time(args, known, live),
                Backend::Held(launcher) => Self::held(args, known, launcher),
            },
        }
    }

    /// `settled` is a profile that needs no fitting.
    fn judge(
        args: &Args,
        spec: &Spec,
        settled: Option<Profile>,
        backend: &Backend,
    ) -> Result<Judge, Error> {
        let lacks = Arc::new(Lacks::declared(&args.excluded()));
        let server_profile = match (&args.profile, spec.profile().map(|named| named.1).or(settled))
        {
            (Some(_), _) => None,
            (None, Some(profile)) => Some(profile),
            (None, None) => (backend.fit(&lacks, || fit::probes().iter().collect())?)
                .inspect(|&fitted| terminal::note(fitted_note(fitted))),
        };
        let (profile, error_codes) = (args.profile.clone(), args.error_codes);
        let judge = Judge { profile, server_profile, lacks, error_codes, ..Judge::default() };
        backend.probe_lacks(&judge)?;
        Ok(judge)
    }

    fn held(args: &Args, known: known::File, launcher: Launcher) -> Result<Self, Error> {
        // A side's judge, the profile that it is held to and the one that it claims.
        let side = |spec, settled, launcher: &Launcher| {
            let judge = Self::judge(args, spec, settled, &Backend::Held(launcher.clone()))?;
            let claimed = launcher.borrow(|target| target.profile(NodeId::PRIMARY))?;
            let asked = judge.profile.as_ref().map(|named| named.1);
            let profile = asked.or(judge.server_profile).unwrap_or(claimed);
            Ok::<_, Error>((judge, profile, claimed))
        };
        let (judge, profile, claimed) = side(&args.target, pinned(&known), &launcher)?;
        let mut second = args.law.filter(|law| law.has_control()).map(|_| launcher.clone());
        let (mut peer, mut second_lacks) = (None, Arc::default());
        if let Some(spec) = &args.against {
            let (judge, profile, _) = side(spec, None, second.insert(spec.resolve()?))?;
            (peer, second_lacks) = (Some(profile), judge.lacks);
        }
        let oracle = (args.law.map(Oracle::Law).or(peer.map(Oracle::Peer)))
            .unwrap_or(Oracle::Engine(profile));
        if matches!(launcher, Launcher::Engine { .. }) && oracle == Oracle::Engine(claimed) {
            terminal::note("the engine is being compared with itself; see `--against` and `--law`");
        }
        let lacking = [judge.lacks.found(), Lacks::found(&second_lacks)].concat();
        let plan = Plan {
            peer,
            excluded: [args.excluded(), lacking.clone()].concat(),
            law: args.law,
            active_expiry: args.active_expiry,
            clusters: args.clusters.unwrap_or_default(),
            x87_floats: cfg!(target_arch = "x86_64"),
            ..Plan::new(profile)
        };
        let (backend, uncompared) = (Backend::Held(launcher.clone()), Vec::new());
        let limits = lacking.into_iter().map(Limit::Lacks).collect();
        let mut config =
            Self { plan, oracle, uncompared, backend, judge, second, second_lacks, known, limits };
        config.probe(&launcher)?;
        Ok(config)
    }

    /// Finds what the servers hide, and what they cannot do besides commands.
    fn probe(&mut self, launcher: &Launcher) -> Result<(), TargetError> {
        let mut harness = self.harness(launcher)?;
        self.uncompared = harness.blind_spots().all().collect();
        if harness.second.iter().chain([&harness.target]).all(|server| server.is_measured()) {
            return Ok(());
        }
        let mut abilities = Ability::COMMON.to_vec();
        if self.plan.law.is_none() && self.plan.peer.is_none() {
            abilities.extend(Ability::OF_INSPECTION);
        }
        if self.plan.law.is_some() {
            harness.oracle = Oracle::Engine(self.plan.profile);
        } else if self.plan.clusters != Clusters::Never {
            abilities.extend(Ability::OF_DEPLOYMENTS);
        }
        for ability in abilities {
            if let Some(TargetError::Unsupported(limit)) =
                harness.compare(&ability.probe())?.cut_short
            {
                self.plan.unable.push(ability);
                self.limits.insert(limit);
            }
        }
        Ok(())
    }

    fn on_real_time(args: &Args, known: known::File, live: Arc<Supervisor>) -> Result<Self, Error> {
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
        let judge =
            Self::judge(args, &args.target, pinned(&known), &Backend::RealTime(live.clone()))?;
        let profile = judge.profile_of(live.current().release());
        Ok(Self {
            plan: Plan {
                real_time: Some(live::permits),
                x87_floats: false,
                excluded: args.excluded(),
                ..Plan::new(profile)
            },
            oracle: Oracle::Engine(profile),
            uncompared: live.current().conditions().blind.all().collect(),
            backend: Backend::RealTime(live),
            judge,
            second: None,
            second_lacks: Arc::default(),
            known,
            limits: BTreeSet::new(),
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
            Backend::Held(target) => Box::new(self.harness(target)?),
        })
    }

    fn harness(&self, target: &Launcher) -> Result<Harness, TargetError> {
        Ok(Harness {
            oracle: self.oracle,
            profile: self.plan.profile,
            target: target.reuse()?,
            second: self.second.as_ref().map(Launcher::reuse).transpose()?,
            lacks: [self.judge.lacks.clone(), self.second_lacks.clone()],
            error_codes: self.judge.error_codes,
        })
    }
}

/// The profile that the file holds the server to. A file that is to be written gets a new fit.
fn pinned(file: &known::File) -> Option<Profile> {
    file.known.profile.filter(|_| file.destination.is_none())
}
