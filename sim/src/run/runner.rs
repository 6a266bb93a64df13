//! The one runner: plays a scenario on any target and records what happens.

use std::borrow::Cow;
use std::collections::HashMap;

use ttlsim_engine::{Bytes, Reply};

use super::normalise::{Normaliser, PAYLOAD};
use super::size::TranscriptSize;
use super::target::{Limit, Target, TargetError};
use super::transcript::{Entry, Transcript};
use super::waits;
use crate::scenario::action::Action;
use crate::scenario::topology::Topology;
use crate::scenario::{Scenario, Step};

/// Plays every step, whatever its checks say, until the end or until the target fails.
///
/// # Panics
///
/// If a step cannot happen by [`Topology::apply`], which the reader has ruled out.
pub fn run(scenario: &Scenario, target: &mut (impl Target + ?Sized)) -> Transcript {
    let mut entries = Vec::with_capacity(scenario.steps.len());
    let halt = play(scenario, target, &mut entries).err();
    Transcript { entries, halt }
}

fn play(
    scenario: &Scenario,
    target: &mut (impl Target + ?Sized),
    entries: &mut Vec<Entry>,
) -> Result<(), TargetError> {
    target.begin(scenario)?;
    let mut topology = Topology::new(&scenario.setup);
    let mut normaliser = Normaliser::default();
    let mut kept = HashMap::<&str, Bytes>::new();
    let mut size = TranscriptSize::default();
    // The target gets as many steps at once as it can have: up to one that needs an earlier reply.
    for batch in scenario.steps.chunk_by(|_, next| next.saved.is_empty()) {
        let first = with_kept_replies(&batch[0], &kept);
        let rest = batch[1..].iter().map(|step| &step.action);
        let actions: Vec<&Action> = [&*first].into_iter().chain(rest).collect();
        let mut observations = Vec::with_capacity(actions.len());
        let mut result = target.perform(&actions, &mut observations);
        assert!(result.is_err() || observations.len() == batch.len(), "a target skipped a step");
        let is_last = entries.len() + observations.len() == scenario.steps.len();
        // A fault stays on the step that met it.
        let is_fault = result.as_ref().is_err_and(TargetError::is_crash);
        if let Some(settled) =
            waits::place_replies(&actions, &mut observations).filter(|_| !is_last && !is_fault)
        {
            // A step that is not in this batch might have answered the client.
            observations.truncate(settled);
            result = result.and(Err(Limit::StillBlocked.into()));
        }
        for (step, mut seen) in batch.iter().zip(observations) {
            size.add(&seen)?;
            topology.apply(&step.action).expect("every step of a scenario can happen");
            let recall = |name: &str| Some((name.to_owned(), kept.get(name).cloned()?));
            let recalled = step.recalled().into_iter().filter_map(recall).collect();
            let raw = seen.reply.as_ref().filter(|_| !step.save.is_empty()).cloned();
            let layout = normaliser.apply(&step.action, &mut seen);
            for save in &step.save {
                // Items are counted in the transcript's order, but a transcript has no payloads.
                let value = |reply: &Option<Reply>| save.value_in(reply.as_ref()?);
                let shown = value(&seen.reply).filter(|value| !value.is(PAYLOAD));
                // Saving anything but a scalar fails that step's checks.
                kept.insert(save.name.as_str(), shown.or_else(|| value(&raw)).unwrap_or_default());
            }
            let clock = topology.node(step.action.node().unwrap_or_default()).clock;
            entries.push(Entry { clock, seen, layout, recalled });
        }
        result?;
    }
    Ok(())
}

fn with_kept_replies<'s>(step: &'s Step, kept: &HashMap<&str, Bytes>) -> Cow<'s, Action> {
    let mut action = Cow::Borrowed(&step.action);
    for (position, name) in &step.saved {
        if let Action::Call(call) = action.to_mut() {
            call.args[*position] = kept.get(name.as_str()).cloned().unwrap_or_default();
        }
    }
    action
}
