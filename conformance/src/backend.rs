//! What the subcommands run scenarios on: the engine, servers on a held clock, or one server on
//! real time.

use std::ops::ControlFlow;
use std::sync::Arc;

use ttlsim_engine::{Profile, Release};
use ttlsim_sim::fuzz::Mismatch;
use ttlsim_sim::fuzz::diagnosis::Diagnosis;
use ttlsim_sim::judge::basics::{self, Untried};
use ttlsim_sim::judge::fit::{self, Probe};
use ttlsim_sim::judge::lacks::Lacks;
use ttlsim_sim::judge::{Judge, Verdict};
use ttlsim_sim::parallel;
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::profile_for;
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::scenario::action::NodeId;
use ttlsim_sim::suite::Case;

use crate::exit::Error;
use crate::target::held::Timekeeping;
use crate::target::live::{self, Supervisor};
use crate::target::{Launcher, Lease, NamedProfile, Spec, TargetKind};

/// The profile that `--profile` or the target names. `--profile` overrides a target file's, and must
/// agree with `engine:P`.
pub fn chosen_profile(
    target: &Spec,
    asked: Option<&NamedProfile>,
) -> Result<Option<NamedProfile>, Error> {
    let TargetKind::Engine(Some(own)) = &target.kind else {
        return Ok(asked.or(target.profile()).cloned());
    };
    match asked.unwrap_or(own) {
        (name, profile) if *profile != own.1 => {
            Err(Error::usage(format!("`{target}` and `--profile {name}` disagree")))
        }
        chosen => Ok(Some(chosen.clone())),
    }
}

pub enum Backend {
    /// The engine, or servers on a held clock. Each worker opens its own.
    Held(Launcher),
    /// One server on its own clock, which all workers share.
    RealTime(Arc<Supervisor>),
}

impl Backend {
    pub fn new(
        target: &Spec,
        nodes: &[(NodeId, Spec)],
        options: &live::Options,
    ) -> Result<Self, Error> {
        Ok(match target.live(options)? {
            Some(live) => Self::RealTime(Arc::new(live)),
            None => Self::Held(target.resolve_with(nodes)?.with_outside(options.outside.get())),
        })
    }

    /// How the server keeps time, once it has been started, unless that is as Redis does.
    pub fn note_on_clock(&self) -> Option<String> {
        let Self::Held(Launcher::Held { default, .. }) = self else { return None };
        Timekeeping::of(default)?.note()
    }

    /// The fitted profile of a server that is not exactly a measured release. `probes` gives those
    /// that matter to the run. Each node of a mixed deployment is held to the release that it claims.
    pub fn fit(
        &self,
        lacks: &Lacks,
        probes: impl FnOnce() -> Vec<&'static Probe>,
    ) -> Result<Option<Profile>, Error> {
        let (claim, is_measured, jobs) = match self {
            Self::RealTime(live) => {
                (live.current().release(), live.current().is_measured(), live::JOBS)
            }
            Self::Held(launcher @ Launcher::Held { nodes, .. }) if nodes.is_empty() => launcher
                .borrow(|server| {
                    (
                        server.release(NodeId::PRIMARY),
                        server.is_measured(),
                        parallel::default_jobs(),
                    )
                })?,
            Self::Held(_) => return Ok(None),
        };
        if is_measured {
            return Ok(None);
        }
        let ask = |_: &mut (), probe: &'static Probe| match self {
            Self::RealTime(live) => live.answer(probe).map(|answer| (probe, answer)),
            Self::Held(launcher) => Ok(launcher.borrow(|server| (probe, probe.put_to(server)))?),
        };
        let mut probes = probes();
        probes.retain(|probe| lacks.first_declared(&probe.scenario).is_none());
        let mut answers = Vec::new();
        parallel::in_order(jobs, probes.into_iter(), ask, |answer| {
            answers.push(answer);
            ControlFlow::Continue(())
        });
        let answers: Vec<_> = answers.into_iter().collect::<Result<_, _>>()?;
        Ok(Some(fit::fit(profile_for(claim), &answers)))
    }

    /// Finds all that a server on a held clock lacks.
    pub fn probe_lacks(&self, judge: &Judge) -> Result<(), Error> {
        let Self::Held(launcher @ Launcher::Held { .. }) = self else { return Ok(()) };
        Ok(launcher.borrow(|server| {
            let profile = judge.profile_of(server.release(NodeId::PRIMARY));
            judge.lacks.probe_all(profile, &mut |probe| runner::run(probe, server));
        })?)
    }

    /// Whether the one server that all cases share has crashed or hung for good.
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::RealTime(live) if live.is_lost())
    }

    /// Fails if the one server that all cases share has crashed with no case to blame for it.
    pub fn finish(&self) -> Result<(), Error> {
        if let Self::RealTime(live) = self { live.finish() } else { Ok(()) }
    }

    /// The basic use of a timeout that the server does not allow, if any. The engine allows all.
    pub fn untried(&self, judge: &Judge) -> Result<Option<Untried>, Error> {
        if let Self::Held(Launcher::Engine { .. }) = self {
            return Ok(None);
        }
        let (judge, mut lease) = (Judge { update: false, ..judge.clone() }, Lease::default());
        basics::untried(|case| Ok(self.judge(&judge, case, &mut lease)?.0))
    }

    /// Does a job of diagnosis on the server, whose runs are judged as `judge` judges a case's.
    pub fn diagnose<T>(
        &self,
        judge: &Judge,
        profile: Profile,
        lease: &mut Lease,
        job: impl FnOnce(&mut Diagnosis) -> T,
    ) -> Result<T, Error> {
        let (judge, mut lost) = (Judge { update: false, ..judge.clone() }, None);
        let trial = &mut |scenario: &Scenario| {
            let case = Case { scenario: scenario.clone(), ..Case::default() };
            let verdict = self.judge(&judge, &case, lease).map_err(|error| lost = Some(error));
            verdict.map_or(Vec::new(), |(verdict, _)| Mismatch::all_in(scenario, &verdict))
        };
        let result = job(&mut Diagnosis { profile, is_held: matches!(self, Self::Held(_)), trial });
        lost.map_or(Ok(result), Err)
    }

    /// The case's verdict and, if the target is a server, the release that the server claims to be.
    pub fn judge(
        &self,
        judge: &Judge,
        case: &Case,
        lease: &mut Lease,
    ) -> Result<(Verdict, Option<Release>), Error> {
        Ok(match self {
            Self::RealTime(live) => (live.judge(judge, case)?, Some(live.current().release())),
            Self::Held(Launcher::Engine { profile, nodes }) => {
                (judge.on_engine(case, profile.as_ref(), nodes), None)
            }
            Self::Held(launcher) => {
                let server = lease.of(launcher)?;
                (judge.on_server(case, server), Some(server.release(NodeId::PRIMARY)))
            }
        })
    }
}
