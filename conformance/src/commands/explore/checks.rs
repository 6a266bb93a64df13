//! The user's own checks: scenarios that are played on whatever a run has left in the server.

use std::path::PathBuf;

use ttlsim_engine::{Db, Release, Reply};
use ttlsim_sim::judge::check::{self, Unmet};
use ttlsim_sim::judge::compare::Leniency;
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::{Observation, Target, TargetError};
use ttlsim_sim::scenario::action::{Action, Client, NodeId};
use ttlsim_sim::scenario::{Scenario, Setup, Step};
use ttlsim_sim::suite::{self, Case};

use crate::exit::Error;
use crate::serving::lockstep::Inspector;

/// A check that does not hold.
pub struct Breach {
    /// The file and line of the check.
    pub place: String,
    pub unmet: Unmet,
    /// The steps of its scenario up to and including it.
    pub steps: Vec<Step>,
    pub reply: Reply,
}

fn place(case: &Case, step: &Step) -> String {
    format!("{}:{}", case.path.display(), step.line)
}

pub fn load(paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
    let cases = if paths.is_empty() { Vec::new() } else { suite::load(paths)? };
    let is_playable = |step: &Step| {
        let has_only_reply = step.checks.as_ref().is_none_or(|it| {
            it.reply.is_some()
                && it.pushes.is_none()
                && it.events.is_none()
                && it.propagates.is_none()
        });
        let is_plain = |action: &Action| {
            action
                .call()
                .is_some_and(|call| call.client == Client::default() && call.takes.is_none())
        };
        has_only_reply
            && !step.may_block()
            && (is_plain(&step.action) || matches!(step.action, Action::Advance(_)))
    };
    for case in &cases {
        let (scenario, file) = (&case.scenario, case.path.display());
        let refusal = if let Some(step) = scenario.steps.iter().find(|step| !is_playable(step)) {
            format!(
                "{}: `--check` takes `advance`, and commands of one client that do not block, with `expect`, `error` and `save`",
                place(case, step)
            )
        } else if scenario.setup != Setup::default() {
            format!(
                "{file}: `--check` runs on the command's own server and clock, so its scenario cannot set those up"
            )
        } else if !scenario.has_checks() {
            format!("{file}: the scenario has no check: add `expect` to a step")
        } else {
            continue;
        };
        return Err(Error::usage(refusal));
    }
    Ok(cases)
}

/// The first check of each scenario that does not hold. The scenarios are played one after another.
pub fn breaches(cases: &[Case], inspector: &mut Inspector) -> Result<Vec<Breach>, Error> {
    let mut breaches = Vec::new();
    for case in cases {
        let transcript = runner::run(&case.scenario, &mut Leftovers { inspector, db: Db(0) });
        transcript.halt.clone().map_or(Ok(()), Err)?;
        if let Some(unmet) =
            check::unmet(&case.scenario, &transcript, &Leniency::default()).into_iter().next()
        {
            let steps = case.scenario.steps[..=unmet.step].to_vec();
            let reply = transcript.entries[unmet.step].seen.reply.clone().unwrap_or(Reply::Nil);
            breaches.push(Breach { place: place(case, &steps[unmet.step]), unmet, steps, reply });
        }
    }
    Ok(breaches)
}

/// The server as a run has left it.
struct Leftovers<'a, 'b> {
    inspector: &'a mut Inspector<'b>,
    db: Db,
}

impl Target for Leftovers<'_, '_> {
    fn release(&self, _: NodeId) -> Release {
        self.inspector.release()
    }

    fn begin(&mut self, _: &Scenario) -> Result<(), TargetError> {
        Ok(())
    }

    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError> {
        for &action in actions {
            let selected =
                action.call().filter(|call| call.args.len() == 2 && call.args[0].is("SELECT"));
            let selected =
                selected.and_then(|call| Db::parse(&call.args[1])).filter(|db| db.0 < Db::COUNT);
            let reply = match (action, selected) {
                (_, Some(db)) => {
                    self.db = db;
                    Ok(Some(Reply::ok()))
                }
                (Action::Call(call), _) => self.inspector.call(self.db, &call.args).map(Some),
                _ => self.inspector.take(action.clone()).map(|()| None),
            };
            let reply = reply.map_err(|error| TargetError::Unavailable(error.message))?;
            seen.push(Observation { reply, ..Observation::default() });
        }
        Ok(())
    }
}
