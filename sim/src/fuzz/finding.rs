//! A confirmed difference, as a scenario that `run` fails on the target and passes on the oracle.

use ttlsim_engine::{Behaviour, Db, Reply};

use super::oracle::Mismatch;
use super::symptom::Sign;
use crate::judge::matching::matches;
use crate::model::{self, Profiles};
use crate::run::target::Aspect;
use crate::run::transcript::Entry;
use crate::scenario::action::{Action, Call, Change, Client};
use crate::scenario::checks::{Checks, Stream, push_words};
use crate::scenario::expect::{Expect, items, scalar_text};
use crate::scenario::{Scenario, Step};

#[derive(Clone, Debug)]
pub struct Finding {
    /// The seed of the scenario in which it was first seen.
    pub seed: u64,
    /// Named for the symptom, with the oracle's answer as the checks of its last step.
    pub scenario: Scenario,
    pub mismatch: Mismatch,
    /// The rows of the engine's table that account for it, if any do.
    pub causes: Vec<Behaviour>,
}

impl Finding {
    pub fn new(
        seed: u64,
        mut scenario: Scenario,
        mismatch: Mismatch,
        causes: Vec<Behaviour>,
    ) -> Self {
        scenario.name = mismatch.symptom.to_string();
        scenario.steps.truncate(scenario.deciding_steps(mismatch.step));
        match mismatch.expected.as_ref().and_then(|expected| checks(&scenario, expected, &mismatch))
        {
            Some(checks) => scenario.steps[mismatch.step].checks = Some(Box::new(checks)),
            None => scenario.steps.extend(sign_of_life(&scenario.steps[mismatch.step].action)),
        }
        Self { seed, scenario, mismatch, causes }
    }
}

fn checks(scenario: &Scenario, expected: &Entry, mismatch: &Mismatch) -> Option<Checks> {
    let (seen, actual) = (&expected.seen, mismatch.actual.as_ref());
    let is_call = scenario.steps[mismatch.step].action.call().is_some();
    let node = mismatch.differing_node().filter(|_| !is_call && scenario.setup.replicas > 0);
    let meant = |id| node.is_none_or(|node| node == id);
    let mut checks = Checks { node, ..Checks::default() };
    match mismatch.symptom.sign {
        // After a command that takes time there are two right answers, and only a reply's check can say so.
        Sign::Differs(Aspect::Events | Aspect::Propagated) if scenario.timed_step().is_some() => {
            return None;
        }
        Sign::Differs(Aspect::Pushes) if is_call => {
            checks.pushes = Some(seen.pushes.iter().map(push_words).collect());
        }
        Sign::Differs(Aspect::Events) => {
            checks.events = Some(
                seen.events.iter().filter(|one| meant(one.0)).map(|one| one.1.clone()).collect(),
            );
        }
        Sign::Differs(Aspect::Propagated) => {
            let mut both = seen.propagated.iter().chain(&actual?.seen.propagated);
            checks.propagates = Some(Stream {
                commands: seen
                    .propagated
                    .iter()
                    .filter(|one| meant(one.0))
                    .map(|one| one.1.clone())
                    .collect(),
                pins_databases: both.any(|(_, command)| command.db != Db(0)),
            });
        }
        _ => {
            let reply = seen.reply.as_ref()?;
            let accepts = |expect: &Expect, entry: &Entry| {
                entry.seen.reply.as_ref().is_some_and(|reply| matches(expect, reply, &entry.layout))
            };
            let readable = plain(reply).filter(|plain| {
                accepts(plain, expected) && !actual.is_some_and(|actual| accepts(plain, actual))
            });
            let mut right = vec![readable.unwrap_or_else(|| Expect::exact(reply))];
            for other in outcomes(scenario) {
                if !right.iter().any(|expect| accepts(expect, &other)) {
                    right.extend(
                        other.seen.reply.map(|it| plain(&it).unwrap_or(Expect::exact(&it))),
                    );
                }
            }
            checks.reply = if right.len() > 1 { Some(Expect::OneOf(right)) } else { right.pop() };
        }
    }
    Some(checks)
}

/// The engine's last step, with a command that takes time run wholly before the move and wholly after.
fn outcomes(scenario: &Scenario) -> impl Iterator<Item = Entry> {
    scenario.untimed().into_iter().flatten().filter_map(|whole| {
        let last = whole.steps.iter().rposition(|step| step.action.call().is_some())?;
        model::predict(&whole, &Profiles::default()).transcript.entries.into_iter().nth(last)
    })
}

/// As a person would write it, if it is all text.
fn plain(reply: &Reply) -> Option<Expect> {
    let printable = |text: &[u8]| text.iter().all(|byte| (b' '..=b'~').contains(byte));
    match reply {
        Reply::Nil | Reply::NilArray => Some(Expect::Nil),
        Reply::Error(text) => printable(text).then(|| Expect::Error(text.clone())),
        _ => match items(reply) {
            Some(items) => items.into_iter().map(plain).collect::<Option<_>>().map(Expect::List),
            None => scalar_text(reply).filter(|text| printable(text)).map(Expect::Scalar),
        },
    }
}

/// Where the oracle has no answer to a step that crashes or hangs, the server must at least survive
/// it.
fn sign_of_life(after: &Action) -> Option<Step> {
    let node = after.node().unwrap_or_default();
    let ping =
        Call { node, client: Client("onlooker".into()), args: vec!["PING".into()], takes: None };
    let checks = Checks { reply: Some(Expect::Scalar("PONG".into())), ..Checks::default() };
    let is_running = !matches!(after, Action::Change(Change::Stop | Change::Crash, _));
    is_running.then(|| Step { checks: Some(Box::new(checks)), ..Action::Call(ping).into() })
}
