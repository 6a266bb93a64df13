//! A target as `matrix` and `bisect` compare it: with its fitted profile, and what it lacks.

use std::sync::Arc;

use ttlsim_sim::judge::Judge;
use ttlsim_sim::judge::fit::Probe;
use ttlsim_sim::judge::lacks::Lacks;
use ttlsim_sim::judge::played::Source;
use ttlsim_sim::run::target::{Launch, Target, TargetError};

use crate::backend::Backend;
use crate::exit::Error;
use crate::target::{Launcher, TargetFile};

pub struct Fitted {
    pub launcher: Launcher,
    judge: Judge,
}

impl Fitted {
    /// `probes` gives those that matter to the scenarios, and is not called for a measured release.
    pub fn new(
        launcher: Launcher,
        file: Option<&TargetFile>,
        probes: impl FnOnce() -> Vec<&'static Probe>,
    ) -> Result<Arc<Self>, Error> {
        let lacks = Arc::new(Lacks::declared(file.map_or(&[], |file| &file.lacks)));
        let server_profile = match file.and_then(|file| file.profile.as_ref()) {
            Some((_, named)) => Some(*named),
            None => Backend::Held(launcher.clone()).fit(&lacks, probes)?,
        };
        Ok(Arc::new(Self { launcher, judge: Judge { server_profile, lacks, ..Judge::default() } }))
    }
}

impl Launch for Fitted {
    fn open(&self) -> Result<Box<dyn Target + Send>, TargetError> {
        self.launcher.open()
    }
}

impl Source for Fitted {
    fn judge(&self) -> &Judge {
        &self.judge
    }

    fn lend(&self, job: &mut dyn FnMut(&mut dyn Target)) -> Result<(), TargetError> {
        self.launcher.borrow(job)
    }
}
