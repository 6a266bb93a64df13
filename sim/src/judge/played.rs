//! What came of one scenario on one target: a run, or a reason why there is none to compare.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, OnceLock};

use ttlsim_engine::Reply;

use super::check::{self, Unmet};
use super::compare::{Leniency, Spot};
use super::lacks::is_unknown_command;
use super::{Judge, instant, undriven};
use crate::model::{self, Profiles};
use crate::run::runner;
use crate::run::target::{Aspect, Launch, Limit, Target, TargetError};
use crate::run::transcript::Transcript;
use crate::scenario::Scenario;
use crate::scenario::action::Action;

pub type Played = Result<Run, Gap>;

/// The target that a run came from, on which a diagnosis can play more.
pub trait Source: Launch + Send + Sync {
    /// Has the server's profile, unless it is a measured release, and what it lacks.
    fn judge(&self) -> &Judge;

    /// Does a job on servers that may have played other scenarios.
    fn lend(&self, job: &mut dyn FnMut(&mut dyn Target)) -> Result<(), TargetError>;
}

/// A scenario played to its end, or until the server crashed, hung or was found to lack a command.
#[derive(Clone)]
pub struct Run {
    pub transcript: Transcript,
    pub source: Arc<dyn Source>,
    /// What the target was fitted to, or else what it says it is.
    pub profiles: Profiles,
    /// What the target does not show.
    pub leniency: Leniency,
    /// Where repeats of it have differed, beyond the steps that the engine models. These are not compared.
    pub unsteady: BTreeSet<Spot>,
    model_fit: OnceLock<ModelFit>,
}

/// How well the engine reproduces a run, under the profiles that the target claims.
#[derive(Clone, Copy, Debug)]
pub struct ModelFit {
    /// Whether it models every step.
    pub is_modelled: bool,
    /// Whether chance has a part in the steps that it models.
    pub is_nondeterministic: bool,
    /// Whether it reproduces the whole run.
    pub is_exact: bool,
}

/// Why nothing is known of a target's behaviour. It neither agrees nor disagrees with any other.
#[derive(Clone)]
pub enum Gap {
    /// It cannot be built, installed, started or held.
    Unavailable(String),
    /// It lacks something that the scenario needs.
    Limit(String),
    /// It is the engine, and the scenario is server-only.
    Unmodelled(String),
    /// The scenario passes a size limit.
    TooLarge(String),
    /// It gave these two runs, which differ by more than the random choices that the engine knows
    /// of.
    Unsteady(Box<[Run; 2]>),
}

/// How a run ended, in the terms that `bisect` prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It got to the end, and no checks are being looked at.
    Ran,
    Passed,
    /// Its checks hold, but a step answered with an error that none of them asked for.
    Erred,
    Failed,
    UnknownCommand(String),
    Crashed,
    Hung,
}

impl Run {
    /// Plays the scenario on one of the source's targets, whatever its `requires` says.
    pub fn on(source: Arc<dyn Source>, target: &mut dyn Target, scenario: &Scenario) -> Played {
        let Judge { lacks, server_profile, .. } = source.judge();
        if let Some((_, limit)) = lacks.first_declared(scenario) {
            return Err(Gap::Limit(limit.to_string()));
        }
        let mut profiles = source.judge().profiles(scenario, target);
        let leniency = undriven::prepare(scenario, target, &mut profiles).into();
        let mut transcript = instant::play(scenario, &profiles, lacks, target);
        let played = transcript.entries.len();
        let expected = model::predict(scenario, &profiles).transcript;
        // A measured release goes on past a command that is newer than it, since its profile says
        // what follows. A proxy in front of one may still refuse a command that the release has.
        let refuses_more = transcript.entries.iter().zip(&expected.entries).any(|(real, own)| {
            matches!(real.seen.reply, Some(Reply::Error(_))) && real.seen.reply != own.seen.reply
        });
        if server_profile.is_some() || refuses_more {
            let run = &mut |probe: &Scenario| runner::run(probe, target);
            lacks.cut(scenario, profiles.default, &expected, &mut transcript, run);
        }
        let is_cut = transcript.entries.len() < played;
        match transcript.halt.clone().filter(|halt| !is_cut && !halt.is_crash()) {
            None => Ok(Self {
                transcript,
                source,
                profiles,
                leniency,
                unsteady: BTreeSet::new(),
                model_fit: OnceLock::new(),
            }),
            Some(TargetError::TooLarge(excess)) => {
                let step = scenario.steps.get(transcript.entries.len());
                Err(Gap::TooLarge(format!(
                    "line {}: {excess}",
                    step.map_or(scenario.line, |step| step.line)
                )))
            }
            Some(error) => Err(error.into()),
        }
    }

    /// Plays another scenario on the same target.
    pub fn replay(&self, scenario: &Scenario) -> Result<Played, TargetError> {
        let mut played = None;
        self.source.lend(&mut |it| played = Some(Self::on(self.source.clone(), it, scenario)))?;
        Ok(played.expect("the job was done"))
    }

    /// The command or option at which the run was ended, because the server lacks it.
    pub fn lack(&self) -> Option<&str> {
        match &self.transcript.halt {
            Some(TargetError::Unsupported(Limit::Lacks(name))) => Some(name),
            _ => None,
        }
    }

    fn unmet(&self, scenario: &Scenario) -> Vec<Unmet> {
        undriven::unmet(scenario, &self.profiles, &self.transcript, &self.leniency)
    }

    pub fn model_fit(&self, scenario: &Scenario) -> ModelFit {
        *self.model_fit.get_or_init(|| {
            let modelled = model::explain(scenario, &self.profiles, &self.transcript);
            let is_modelled = modelled.transcript.halt.is_none();
            let misses = self.leniency.spots(&modelled.transcript, &self.transcript).count();
            let is_exact = is_modelled
                && !self.transcript.halt.iter().any(TargetError::is_crash)
                && misses == 0;
            ModelFit { is_modelled, is_nondeterministic: modelled.is_nondeterministic(), is_exact }
        })
    }

    /// How it ended, if that was early.
    pub fn halt(&self) -> Option<Ending> {
        self.transcript.halt.as_ref().map(|halt| match halt {
            TargetError::Hung { .. } => Ending::Hung,
            TargetError::Unsupported(Limit::Lacks(name)) => Ending::UnknownCommand(name.clone()),
            _ => Ending::Crashed,
        })
    }

    /// The server's last words, if it crashed or hung.
    pub fn log(&self) -> &str {
        match &self.transcript.halt {
            Some(TargetError::Crashed { log, .. } | TargetError::Hung { log, .. }) => log,
            _ => "",
        }
    }

    pub fn kind(&self, scenario: &Scenario, by_checks: bool) -> Ending {
        if let Some(halt) = self.halt() {
            return halt;
        }
        let is_clean = || self.unmet(scenario).is_empty();
        match (0..scenario.steps.len()).find_map(|step| self.unknown_command(scenario, step)) {
            _ if by_checks && is_clean() => Ending::Passed,
            Some(name) => Ending::UnknownCommand(name),
            None if !by_checks => Ending::Ran,
            None if self.failed_check(scenario).is_some() => Ending::Failed,
            None => Ending::Erred,
        }
    }

    /// Why some check could not be made, if that is so.
    pub fn unobserved(&self, scenario: &Scenario) -> Option<Limit> {
        check::unobserved(scenario, &self.transcript, &self.leniency.blind)
    }

    /// The first check that does not hold. An error that no check is about does not count.
    pub fn failed_check(&self, scenario: &Scenario) -> Option<Unmet> {
        self.unmet(scenario).into_iter().find(|unmet| {
            let checks = scenario.steps[unmet.step].checks.as_ref();
            unmet.aspect != Aspect::Reply || checks.is_some_and(|checks| checks.reply.is_some())
        })
    }

    /// The name of the step's command, if the target does not have it.
    pub fn unknown_command(&self, scenario: &Scenario, step: usize) -> Option<String> {
        let Some(Reply::Error(error)) = &self.transcript.entries.get(step)?.seen.reply else {
            return None;
        };
        is_unknown_command(error).then(|| verb(scenario, step))
    }
}

/// A step's command or key, without its arguments.
pub fn verb(scenario: &Scenario, step: usize) -> String {
    match scenario.steps.get(step).map(|step| &step.action) {
        Some(Action::Call(call)) => call.args[0].to_ascii_uppercase().escape_ascii().to_string(),
        Some(action) => action.to_string().split(' ').take(1).collect(),
        None => "the start".to_owned(),
    }
}

impl From<TargetError> for Gap {
    fn from(error: TargetError) -> Self {
        match error {
            TargetError::Unsupported(why) => Self::Limit(why.to_string()),
            TargetError::Unmodelled(_) => Self::Unmodelled(error.to_string()),
            _ => Self::Unavailable(error.with_log()),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unavailable(why)
            | Self::TooLarge(why)
            | Self::Limit(why)
            | Self::Unmodelled(why) => why,
            Self::Unsteady(_) => "it does not behave the same from one run to the next",
        })
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ran => f.write_str("runs"),
            Self::Passed => f.write_str("passes"),
            Self::Erred => f.write_str("answers with an error"),
            Self::Failed => f.write_str("fails"),
            Self::UnknownCommand(name) => write!(f, "has no command {name}"),
            Self::Crashed => f.write_str("crashes"),
            Self::Hung => f.write_str("hangs"),
        }
    }
}
