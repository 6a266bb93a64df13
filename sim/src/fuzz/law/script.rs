//! The script law: a command does the same inside a script as outside.
//!
//! The control has each wrapper's command in the wrapper's place. Its replies are then changed as a trip
//! through Lua changes them, and no further.

use ttlsim_engine::{Bytes, Profile, Reply, commands};

use crate::run::transcript::Transcript;
use crate::scenario::Scenario;
use crate::scenario::action::Action;
use crate::scenario::transaction::{self, Sent};
use crate::scenario::wrapper::{is_wrapper, unwrapped};

/// Whether the law speaks of the call. A script refuses a wrong number of words in words of its own.
fn is_compared(args: &[Bytes]) -> bool {
    let inner = unwrapped(args);
    is_wrapper(args)
        && commands::find(&inner[0]).is_some_and(|it| it.takes(Profile::default(), inner.len()))
}

pub fn control(scenario: &Scenario) -> Scenario {
    let mut control = scenario.clone();
    for step in &mut control.steps {
        if let Action::Call(call) = &mut step.action
            && is_compared(&call.args)
        {
            call.args = unwrapped(&call.args).to_vec();
        }
    }
    control
}

/// Turns the replies of the control into those that the wrappers of the scenario should give.
pub fn convert(scenario: &Scenario, control: &mut Transcript, actual: &Transcript) {
    let is_wrapped = |action: &Action| action.call().is_some_and(|call| is_compared(&call.args));
    // A server may refuse a bad command as it is queued, and cannot see one inside a script.
    let mut steps =
        transaction::answered(&scenario.steps).zip(&scenario.steps).zip(&control.entries);
    let refused = steps.position(|((sent, step), bare)| {
        matches!((sent, &bare.seen.reply), (Sent::Queued, Some(Reply::Error(_))))
            && is_wrapped(&step.action)
    });
    drop(steps);
    control.entries.truncate(refused.unwrap_or(usize::MAX));
    let entries = control.entries.iter_mut().zip(&actual.entries);
    for (sent, (bare, actual)) in transaction::answered(&scenario.steps).zip(entries) {
        match (sent, &mut bare.seen.reply, &actual.seen.reply) {
            (Sent::Direct(step), Some(bare), Some(actual)) if is_wrapped(&step.action) => {
                through_lua(bare, actual)
            }
            (Sent::Exec(queued), Some(Reply::Array(bare)), Some(Reply::Array(actual))) => {
                let replies = queued.iter().zip(bare.iter_mut().zip(actual));
                let wrapped = replies.filter(|(step, _)| is_wrapped(&step.action));
                wrapped.for_each(|(_, (bare, actual))| through_lua(bare, actual));
            }
            _ => {}
        }
    }
}

fn through_lua(bare: &mut Reply, actual: &Reply) {
    match (&mut *bare, actual) {
        (Reply::NilArray, _) => *bare = Reply::Nil,
        // Lua has only doubles. What 2^63 becomes as an integer is up to the processor.
        (Reply::Int(number), Reply::Int(i64::MIN)) if *number as f64 == i64::MAX as f64 => {
            *number = i64::MIN
        }
        (Reply::Int(number), _) => *number = *number as f64 as i64,
        (Reply::Array(items), Reply::Array(actual)) => {
            items.iter_mut().zip(actual).for_each(|(item, actual)| through_lua(item, actual));
        }
        // A server says around the error where in the script it arose.
        (Reply::Error(text), Reply::Error(framed))
            if framed.windows(text.len().max(1)).any(|part| part == &**text) =>
        {
            *bare = actual.clone();
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use ttlsim_engine::Profile;

    use crate::fuzz::generate::{Generator, Law, Plan};
    use crate::fuzz::oracle::{Comparer, Harness, Oracle};
    use crate::model::simulated::Simulated;
    use crate::scenario::action::Action;

    fn breaches(mut harness: Harness) -> usize {
        let generator =
            Generator::new(Plan { law: Some(Law::Script), ..Plan::new(harness.profile) });
        let mut compare = |seed| harness.compare(&generator.generate(seed).scenario).unwrap();
        (0..20).map(|seed| compare(seed).mismatches.len()).sum()
    }

    #[test]
    fn it_holds_for_the_engine_and_not_for_a_server_whose_scripts_ignore_timeouts() {
        let harness = |profile| Harness::modelled(Oracle::Law(Law::Script), profile);
        assert_eq!(breaches(harness("redis-6.2".parse().unwrap())), 0);
        assert_eq!(breaches(harness(Profile::default())), 0);
        let faulty = Simulated::new(Profile::default()).hooked(|engine, action| {
            let mut action = action.clone();
            if let Action::Call(call) = &mut action
                && call.args.get(4).is_some_and(|word| word.is("PEXPIRE"))
            {
                *call.args.last_mut().unwrap() = "99999999".into();
            }
            engine.act(&action)
        });
        assert!(breaches(Harness { target: Box::new(faulty), ..harness(Profile::default()) }) > 0);
    }
}
