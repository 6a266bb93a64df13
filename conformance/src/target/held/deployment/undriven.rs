//! Which scenarios a server that runs background expiry on its own schedule can be judged on.
//!
//! Whether it keeps data through a restart, and whether it replicates, is found by trying, once for
//! each program. The trials use keys without timeouts, so a fault in expiry is never taken for a lack.

use std::sync::Mutex;

use ttlsim_engine::{Profile, Release};
use ttlsim_sim::model::{self, undriven};
use ttlsim_sim::run::target::{Limit, TargetError};
use ttlsim_sim::scenario::action::{Action, Change, NodeId};
use ttlsim_sim::scenario::topology::Topology;
use ttlsim_sim::scenario::{Persistence, Scenario, Step, read};

use super::group::{Group, Pace};
use super::node::Node;
use super::probed::ProbedProgram;
use super::requirements::Requirements;
use crate::resp;
use crate::target::Result;
use crate::target::class::{self, CommandClass};
use crate::target::process::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ability {
    OutlivesStop,
    OutlivesKill,
    Replicates,
}

type Finding = (Program, Ability, Option<Limit>);

/// What the trials so far have found lacking. The workers of a run share it, and so agree.
static FINDINGS: Mutex<Vec<Finding>> = Mutex::new(Vec::new());

/// Whether a reply would change with the moment at which dead keys and fields are reclaimed.
pub fn depends_on_reclaiming(scenario: &Scenario, release: Release) -> bool {
    model::depends_on_reclaiming(scenario, Profile::nearest(release))
        .unwrap_or_else(|| undriven::may_depend(scenario))
}

/// Refuses a scenario whose restarts or replicas the program's servers cannot be judged on.
pub fn admit(probed: &ProbedProgram, scenario: &Scenario) -> Result<()> {
    let require = |ability: Ability| -> Result<()> {
        ability.lack(probed)?.map_or(Ok(()), |lack| Err(lack.into()))
    };
    let has = |wanted| {
        let mut actions = scenario.steps.iter().map(|step| &step.action);
        actions.any(|action| matches!(action, Action::Change(change, _) if *change == wanted))
    };
    let resumes = |step: &Step| {
        matches!(step.action, Action::Change(Change::Follow(_) | Change::Disconnect, _))
    };
    if scenario.steps.iter().any(resumes) {
        return Err(Limit::Lacks("Redis's partial resynchronisation".to_owned()).into());
    }
    if class::calls(scenario).any(|args| class::classify(args) == CommandClass::ReplaysAof) {
        return Err(Limit::Lacks("Redis's AOF".to_owned()).into());
    }
    if scenario.setup.replicas > 0 {
        require(Ability::Replicates)?;
        if starts_replica_alone(scenario) {
            return Err(Limit::Lacks("a way to start as a replica".to_owned()).into());
        }
    }
    if scenario.setup.persistence == Persistence::None || !has(Change::Start) {
        return Ok(());
    }
    if has(Change::Stop) {
        require(Ability::OutlivesStop)?;
    }
    if has(Change::Crash) {
        require(Ability::OutlivesKill)?;
    }
    match undriven::depends_on_files(scenario, Profile::nearest(probed.release)) {
        true => Err(Limit::DependsOnFiles.into()),
        false => Ok(()),
    }
}

/// Whether a replica starts while its primary is down, and so has only its own files to go by.
fn starts_replica_alone(scenario: &Scenario) -> bool {
    let mut topology = Topology::new(&scenario.setup);
    scenario.steps.iter().any(|step| {
        topology.apply(&step.action).is_ok()
            && matches!(step.action, Action::Change(Change::Start, id) if topology.node(id).is_replica())
            && !topology.node(NodeId::PRIMARY).running
    })
}

impl Ability {
    /// A scenario whose last reply is `2` on a server that has the ability, and the ability's name.
    fn trial(self) -> (&'static str, &'static str) {
        match self {
            Self::OutlivesStop => (
                "steps: [SET k 2, stop: primary, start: primary, GET k]",
                "data that outlives SIGTERM",
            ),
            // A server that saves now and then could keep one last write by luck.
            Self::OutlivesKill => (
                "steps: [{repeat: 2, steps: [INCR k, crash: primary, start: primary]}, GET k]",
                "data that outlives SIGKILL",
            ),
            Self::Replicates => {
                ("{replicas: 1, steps: [SET k 2, {cmd: GET k, node: replica}]}", "replication")
            }
        }
    }

    fn lack(self, probed: &ProbedProgram) -> Result<Option<Limit>> {
        let mut findings = FINDINGS.lock().expect("a trial does not panic");
        let is_ours = |found: &&Finding| found.0 == probed.program && found.1 == self;
        if let Some((_, _, lack)) = findings.iter().find(is_ours) {
            return Ok(lack.clone());
        }
        let (trial, name) = self.trial();
        let lack = match passes(probed, trial) {
            Ok(true) => None,
            Ok(false) => Some(Limit::Lacks(name.to_owned())),
            Err(TargetError::Unsupported(limit)) => Some(limit),
            Err(TargetError::Crashed { cause, .. } | TargetError::Hung { cause, .. }) => {
                Some(Limit::Lacks(format!("{name} (in a trial, {cause})")))
            }
            Err(error) => return Err(error),
        };
        findings.push((probed.program.clone(), self, lack.clone()));
        Ok(lack)
    }
}

fn passes(probed: &ProbedProgram, trial: &str) -> Result<bool> {
    let scenario = &read::scenarios(trial.as_bytes()).expect("the trial is valid")[0];
    let nodes = (0..=scenario.setup.replicas).map(|n| Node::new(NodeId(n), probed.clone()));
    let (mut group, mut seen) = (Group::new(nodes.collect()), Vec::new());
    group.begin(Requirements::new(scenario), Pace::Stepwise)?;
    group.perform(&Vec::from_iter(scenario.steps.iter().map(|step| &step.action)), &mut seen)?;
    Ok(seen.pop().and_then(|last| resp::text(&last.reply?).map(|text| text == b"2")) == Some(true))
}
