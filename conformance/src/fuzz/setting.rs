//! What is compared with what, worked out from the arguments and from what the targets say they are.

use ttlsim_engine::Profile;
use ttlsim_sim::action::NodeId;
use ttlsim_sim::fuzz::{Comparer, Law, Oracle, Rig};
use ttlsim_sim::generate::Plan;
use ttlsim_sim::target::{BlindSpots, Target, TargetError};

use super::Args;
use crate::exit::Error;
use crate::target::Backend;

pub struct Setting {
    pub plan: Plan,
    pub oracle: Oracle,
    pub blind: BlindSpots,
    target: Backend,
    second: Option<Backend>,
}

impl Setting {
    pub fn of(args: &Args) -> Result<Self, Error> {
        if args.law == Some(Law::Sweep) && args.active_expiry.is_some() {
            return Err(Error::usage(
                "`--law sweep` runs each scenario with and without active expiry, so it takes no `--active-expiry`",
            ));
        }
        if args.law.is_some()
            && args.active_expiry == Some(ttlsim_sim::scenario::ActiveExpiry::Sampled)
        {
            return Err(Error::usage(
                "a law compares two runs, and `sampled` leaves each to chance",
            ));
        }
        let backend = args.target.resolve()?;
        let peer = args.against.as_ref().map(|peer| peer.resolve()).transpose()?;
        let (target, second) = (backend.open()?, peer.as_ref().map(Backend::open).transpose()?);
        let claimed = |target: &dyn Target| Profile::nearest(target.release(NodeId::PRIMARY));
        let profile = args.profile.as_ref().map_or_else(|| claimed(&*target), |named| named.1);
        let peer_profile = second.as_deref().map(|peer| claimed(peer));
        let oracle = (args.law.map(Oracle::Law).or(peer_profile.map(Oracle::Peer)))
            .unwrap_or(Oracle::Engine(profile));
        let plan = Plan {
            peer: peer_profile,
            law: args.law,
            active_expiry: args.active_expiry,
            clusters: args.clusters.unwrap_or_default(),
            x87_floats: cfg!(target_arch = "x86_64"),
            ..Plan::new(profile)
        };
        let blind = Rig { oracle, profile, target, second }.blind_spots();
        let second =
            peer.or_else(|| args.law.filter(|law| law.has_control()).map(|_| backend.clone()));
        Ok(Self { plan, oracle, blind, target: backend, second })
    }

    /// Starts the servers that one comparison at a time needs.
    pub fn open(&self) -> Result<Box<dyn Comparer + Send>, TargetError> {
        let (target, second) =
            (self.target.open()?, self.second.as_ref().map(Backend::open).transpose()?);
        Ok(Box::new(Rig { oracle: self.oracle, profile: self.plan.profile, target, second }))
    }
}
