//! The fuzzer against engines that have been given a fault.

use std::sync::atomic::{AtomicBool, Ordering};

use ttlsim_engine::{Profile, Reply, Span};

use super::generate::Plan;
use super::*;
use crate::judge::check;
use crate::judge::compare::Leniency;
use crate::model::simulated::Simulated;
use crate::run::runner;
use crate::run::target::{BlindSpots, Observation, Target};
use crate::scenario::action::{Action, Call};
use crate::scenario::{read, write};

/// Does a command in its own way.
type Fault = fn(&mut Simulated, &Call) -> Result<Observation, TargetError>;

fn faulty(fault: Fault, blind: &BlindSpots) -> impl Target + use<> {
    let mut server =
        Simulated::new(Profile::default()).hooked(move |engine, action| match action {
            Action::Call(call) => fault(engine, call),
            _ => engine.act(action),
        });
    server.blind = blind.clone();
    server
}

fn rightly(engine: &mut Simulated, call: &Call) -> Result<Observation, TargetError> {
    engine.act(&Action::Call(call.clone()))
}

struct Fuzzed {
    findings: Vec<Finding>,
    unconfirmed: usize,
}

impl Fuzzed {
    fn names(&self) -> Vec<&str> {
        self.findings.iter().map(|finding| finding.scenario.name.as_str()).collect()
    }
}

/// Fuzzes, and sees that each finding, as a file, fails on the faulty target and passes on the
/// engine.
fn fuzz(fault: Fault, blind: &BlindSpots, scenarios: u64) -> Fuzzed {
    let profile = Profile::default();
    let faulty = || faulty(fault, blind);
    let (oracle, generator) = (Oracle::Engine(profile), Generator::new(Plan::new(profile)));
    let rig = || Harness { target: Box::new(faulty()), ..Harness::modelled(oracle, profile) };
    let open = || Ok(Box::new(rig()) as Box<dyn Comparer + Send>);
    let mut triage = Triage::new(generator.plan(), oracle, &open, &|| false);
    let mut fuzzed = Fuzzed { findings: Vec::new(), unconfirmed: 0 };
    let mut ids = HashSet::new();
    for seed in 0..scenarios {
        triage.add(explore(&generator, &triage.lessons, seed, &mut rig()).unwrap());
        let take = |triage: &mut Triage, examined| {
            match examined {
                Examined::Explained(seed, cause) if ids.insert(cause.id.clone()) => {
                    fuzzed.findings.extend(triage.finding(seed, &cause)?)
                }
                Examined::Explained(..) => {}
                Examined::Unconfirmed(_) => fuzzed.unconfirmed += 1,
            }
            Ok::<_, TargetError>(())
        };
        triage.examine(|_| true, take).unwrap();
    }
    for finding in &fuzzed.findings {
        let yaml = write::scenario(&finding.scenario);
        let scenario = read::scenarios(yaml.as_bytes()).unwrap().remove(0);
        let passes = |target: &mut dyn Target| {
            let run = runner::run(&scenario, target);
            run.halt.is_none() && check::unmet(&scenario, &run, &Leniency::default()).is_empty()
        };
        assert!(passes(&mut Simulated::new(profile)) && !passes(&mut faulty()), "{yaml}");
        assert!(scenario.steps.len() <= 8, "{yaml}");
    }
    fuzzed
}

#[test]
fn a_sound_target_has_no_differences() {
    let fuzzed = fuzz(rightly, &BlindSpots::default(), 30);
    assert_eq!((fuzzed.names(), fuzzed.unconfirmed), (vec![], 0));
}

#[test]
fn a_common_difference_does_not_hide_a_rare_one() {
    let fault: Fault = |engine, call| {
        let mut seen = rightly(engine, call)?;
        if call.args[0].is("PEXPIRE") {
            seen.events.retain(|(_, event)| !event.name.is("expire"));
        } else if call.args[0].is("RENAME") && seen.reply == Some(Reply::ok()) {
            seen.propagated.retain(|(_, command)| !command.args[0].is("RENAME"));
        }
        Ok(seen)
    };
    let fuzzed = fuzz(fault, &BlindSpots::default(), 30);
    assert_eq!(fuzzed.names(), ["PEXPIRE raises no expire", "RENAME propagates no RENAME"]);
}

#[test]
fn a_fault_that_every_command_shows_is_not_reported_for_each() {
    let dies_early: Fault = |engine, call| {
        let jump = |millis| Action::Jump { node: None, by: Span::millis(millis) };
        let now = engine.topology().node(call.node).clock;
        let is_due = (engine.node(call.node).entries())
            .any(|entry| entry.deadline == Some(now) && call.args[1..].contains(entry.key));
        // A shifted clock would be a second fault in these commands.
        let early = i64::from(is_due && !ttlsim_engine::commands::reads_stream_clock(&call.args));
        engine.act(&jump(early))?;
        let seen = rightly(engine, call);
        engine.act(&jump(-early))?;
        seen
    };
    let blind = BlindSpots { events: Some("blind".into()), propagated: Some("blind".into()) };
    let fuzzed = fuzz(dies_early, &blind, 25);
    let due = ["The passing of time", "A jump of the clock"]
        .map(|culprit| format!("{culprit} removes a key in its last millisecond"));
    // The server also counts an expiry that should not have happened, which is a fault of its own.
    let mut names = fuzzed.names();
    names.retain(|name| !name.starts_with("INFO "));
    // A command that refuses a key of another type accepts one that has died early.
    names.retain(|name| !name.starts_with("HTTL accepts what it should refuse"));
    assert!(matches!(names.len(), 1 | 2), "{names:?}");
    assert!(names.iter().all(|name| due.iter().any(|due| due == name)), "{names:?}");
}

#[test]
fn a_wrong_type_in_every_reply_is_one_kind_and_hides_nothing() {
    let fault: Fault = |engine, call| {
        let mut seen = rightly(engine, call)?;
        seen.reply = seen.reply.map(|reply| match reply {
            Reply::Bulk(text) if !call.args[0].is("DUMP") => Reply::Status(text),
            Reply::Int(seconds @ 1..) if call.args[0].is("TTL") => Reply::Int(seconds - 1),
            other => other,
        });
        Ok(seen)
    };
    let fuzzed = fuzz(fault, &BlindSpots::default(), 15);
    let count = |text| fuzzed.names().iter().filter(|name| name.contains(text)).count();
    assert_eq!(
        [count("a simple string where"), count("TTL answers"), count("")],
        [1, 1, 2],
        "{:?}",
        fuzzed.names()
    );
}

#[test]
fn crashes_and_hangs_are_findings() {
    let fault: Fault = |engine, call| {
        let (seen, cause, log) = (rightly(engine, call)?, "gone".to_owned(), String::new());
        match &seen.reply {
            Some(Reply::Int(1)) if call.args[0].is("PERSIST") => {
                Err(TargetError::Crashed { cause, log })
            }
            Some(Reply::Int(0)) if call.args[0].is("TTL") => Err(TargetError::Hung { cause, log }),
            _ => Ok(seen),
        }
    };
    let fuzzed = fuzz(fault, &BlindSpots::default(), 40);
    let mut names = fuzzed.names();
    names.sort();
    assert_eq!(names, ["The server crashes at PERSIST", "The server hangs at TTL"]);
}

#[test]
fn a_difference_that_does_not_recur_is_neither_a_finding_nor_lost() {
    static HAS_SLIPPED: AtomicBool = AtomicBool::new(false);
    let slips_once: Fault = |engine, call| {
        let seen = rightly(engine, call)?;
        let slips = call.args[0].is("TTL") && !HAS_SLIPPED.swap(true, Ordering::Relaxed);
        Ok(if slips { Observation { reply: Some(Reply::Int(-7)), ..seen } } else { seen })
    };
    let fuzzed = fuzz(slips_once, &BlindSpots::default(), 5);
    assert_eq!((fuzzed.names(), fuzzed.unconfirmed), (vec![], 1));
}

#[test]
fn a_server_that_will_not_start_again_is_a_finding_but_one_that_never_started_is_not() {
    let scenario = &read::scenarios(b"steps: [SET a v, stop: primary, start: primary]").unwrap()[0];
    let gives_out_after = |steps| {
        let expected = runner::run(scenario, &mut Simulated::new(Profile::default()));
        let mut actual = expected.clone();
        actual.entries.truncate(steps);
        actual.halt = Some(TargetError::Unavailable("it does not start".into()));
        runs::Runs { scenario, expected, actual }.compare(&Leniency::default(), None)
    };
    let symptom = &gives_out_after(2).unwrap().mismatches[0].symptom;
    assert_eq!(symptom.to_string(), "start fails on the target");
    assert!(gives_out_after(0).is_err());
}
