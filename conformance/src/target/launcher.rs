//! Opening a target for each worker thread.

use std::sync::{Arc, Mutex};

use ttlsim_engine::Profile;
use ttlsim_sim::model::Profiles;
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::run::target::{Launch, Target, TargetError};
use ttlsim_sim::scenario::action::NodeId;

use super::held::Deployment;
use super::outside::Outside;
use super::{NamedProfile, Program};

/// A target that is ready to be opened, once by each worker.
#[derive(Clone)]
pub enum Launcher {
    Engine {
        profile: Option<NamedProfile>,
        nodes: Vec<(NodeId, Profile)>,
    },
    /// Servers that we start, on a held clock.
    Held {
        default: Program,
        nodes: Vec<(NodeId, Program)>,
        outside: Outside,
        /// Open targets that no worker is using.
        spare: Arc<Mutex<Vec<Box<dyn Target + Send>>>>,
    },
}

impl Launcher {
    pub fn with_outside(self, outside: Outside) -> Self {
        match self {
            Self::Held { default, nodes, spare, .. } => {
                Self::Held { default, nodes, outside, spare }
            }
            engine => engine,
        }
    }

    /// A target that may have run other scenarios, which saves starting its servers.
    pub fn reuse(&self) -> Result<Box<dyn Target + Send>, TargetError> {
        let kept = match self {
            Self::Held { spare, .. } => spare.lock().expect("nothing panics with the lock").pop(),
            Self::Engine { .. } => None,
        };
        kept.map_or_else(|| self.open(), Ok)
    }

    /// Does one job on a target, and keeps the target for [reuse](Self::reuse).
    pub fn borrow<T>(&self, job: impl FnOnce(&mut dyn Target) -> T) -> Result<T, TargetError> {
        let mut target = self.reuse()?;
        let result = job(&mut *target);
        if let Self::Held { spare, .. } = self {
            spare.lock().expect("nothing panics with the lock").push(target);
        }
        Ok(result)
    }
}

impl Launch for Launcher {
    fn open(&self) -> Result<Box<dyn Target + Send>, TargetError> {
        Ok(match self.clone() {
            Self::Engine { profile, nodes } => {
                let default = profile.map(|(_, profile)| profile).unwrap_or_default();
                Box::new(Simulated::new(Profiles { default, nodes }))
            }
            Self::Held { default, nodes, outside, .. } => {
                Box::new(Deployment::new(default, nodes)?.with_outside(outside))
            }
        })
    }
}

/// One worker's use of a [`Launcher`], opened when it is first needed.
#[derive(Default)]
pub struct Lease(Option<Box<dyn Target + Send>>);

impl Lease {
    pub fn of(&mut self, launcher: &Launcher) -> Result<&mut dyn Target, TargetError> {
        Ok(&mut **match &mut self.0 {
            Some(target) => target,
            closed => closed.insert(launcher.reuse()?),
        })
    }
}
