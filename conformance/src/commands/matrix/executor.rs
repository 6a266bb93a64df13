//! Playing many scenarios on many targets.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Arc;

use indicatif::ProgressBar;
use ttlsim_sim::judge::played::{Played, Run};
use ttlsim_sim::parallel;
use ttlsim_sim::suite::Case;

use crate::exit::Error;
use crate::fitted::Fitted;
use crate::target::{Lease, Spec};

/// The indices of a target and of a case.
pub type Play = (usize, usize);

pub struct Executor<'a> {
    pub targets: &'a [Spec],
    pub fitted: Vec<Arc<Fitted>>,
    pub cases: &'a [Case],
    pub jobs: NonZeroUsize,
    pub bar: ProgressBar,
}

impl Executor<'_> {
    /// Runs the plays on fresh servers. A worker keeps only its last target's servers, so the plays
    /// should be in order of target. Fails if a target cannot be started at all.
    pub fn play(&self, plays: Vec<Play>) -> Result<BTreeMap<Play, Played>, Error> {
        self.bar.inc_length(plays.len() as u64);
        let work = |(leased, lease): &mut (usize, Lease), play @ (target, case): Play| {
            let name = &self.targets[target];
            if *leased != target {
                (*leased, *lease) = (target, Lease::default());
                self.bar.set_message(name.to_string());
            }
            let fitted = &self.fitted[target];
            match lease.of(&fitted.launcher) {
                Ok(open) => Ok((play, Run::on(fitted.clone(), open, &self.cases[case].scenario))),
                Err(error) => Err(Error::unavailable(format!("{name}: {}", Error::from(error)))),
            }
        };
        let (mut runs, mut stopped) = (BTreeMap::new(), Ok(()));
        parallel::in_order(self.jobs, plays.into_iter(), work, |played| {
            self.bar.inc(1);
            stopped = played.map(|(play, played)| _ = runs.insert(play, played));
            if stopped.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        stopped.map(|()| runs)
    }
}
