//! What a run's cases are judged on: the engine, servers on a held clock, or one on real time.

use std::num::NonZeroUsize;

use ttlsim_engine::Release;
use ttlsim_sim::judge::basics::{self, Untried};
use ttlsim_sim::judge::{Judge, Verdict};
use ttlsim_sim::parallel;
use ttlsim_sim::scenario::action::NodeId;
use ttlsim_sim::suite::Case;

use super::Args;
use crate::exit::Error;
use crate::target::live::{self, ClockKind, Live};
use crate::target::{Launcher, Lease, NamedProfile, TargetKind};

pub enum Backend {
    Exact(Launcher),
    Live(Box<Live>),
}

impl Backend {
    pub fn new(args: &Args) -> Result<Self, Error> {
        let real_time = matches!(args.target.kind, TargetKind::Url(_))
            || args.live.clock == Some(ClockKind::Real);
        if real_time && (args.update || !args.node.is_empty()) {
            let option = if args.update { "--update" } else { "--node" };
            return Err(Error::usage(format!(
                "{option} needs the engine or a held clock, not real time"
            )));
        }
        Ok(match args.target.live(&args.live)? {
            Some(live) => Self::Live(Box::new(live)),
            None => {
                Self::Exact(args.target.resolve_with(&args.node)?.with_outside(args.live.outside()))
            }
        })
    }

    pub fn is_live(&self) -> bool {
        matches!(self, Self::Live(_))
    }

    /// Whether the one server that all cases share has crashed or hung.
    pub fn is_lost(&self) -> bool {
        matches!(self, Self::Live(live) if live.check().is_err())
    }

    /// Fails if the one server that all cases share has been lost, even after the last case.
    pub fn finish(&self) -> Result<(), Error> {
        if let Self::Live(live) = self { live.finish() } else { Ok(()) }
    }

    pub fn jobs(&self) -> NonZeroUsize {
        if self.is_live() { live::JOBS } else { parallel::default_jobs() }
    }

    /// Puts the cases in the order that takes least time.
    pub fn arrange(&self, cases: &mut [Case]) {
        if let Self::Live(live) = self {
            live.arrange(cases);
        }
    }

    /// The profile that `--profile` or `engine:P` names. They must agree.
    pub fn expected_profile(&self, args: &Args) -> Result<Option<NamedProfile>, Error> {
        let Self::Exact(Launcher::Engine { profile: Some(own), .. }) = self else {
            return Ok(args.profile.clone());
        };
        match &args.profile {
            Some(asked) if own.1 != asked.1 => {
                Err(Error::usage(format!("`{}` and `--profile {}` disagree", args.target, asked.0)))
            }
            asked => Ok(Some(asked.as_ref().unwrap_or(own).clone())),
        }
    }

    /// What cannot be tried on the server, if the target is one.
    pub fn untried(&self, judge: &Judge) -> Result<Option<Untried>, Error> {
        if let Self::Exact(Launcher::Engine { .. }) = self {
            return Ok(None);
        }
        let (judge, mut lease) = (Judge { update: false, ..judge.clone() }, Lease::default());
        basics::untried(|case| Ok(self.judge(&judge, case, &mut lease)?.0))
    }

    /// The verdict, and on a server, the release that it says it is.
    pub fn judge(
        &self,
        judge: &Judge,
        case: &Case,
        lease: &mut Lease,
    ) -> Result<(Verdict, Option<Release>), Error> {
        Ok(match self {
            Self::Live(live) => (live.judge(judge, case), Some(live.release())),
            Self::Exact(Launcher::Engine { profile, nodes }) => {
                (judge.on_engine(case, profile.as_ref(), nodes), None)
            }
            Self::Exact(backend) => {
                let server = lease.of(backend)?;
                (judge.on_server(case, server), Some(server.release(NodeId::PRIMARY)))
            }
        })
    }
}
