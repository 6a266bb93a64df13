//! What holds for every profile, over histories drawn from the command table's grammar.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use ttlsim_engine::commands::{self, Arg};
use ttlsim_engine::{Behaviour, Bytes, Db, Profile, Role, Span, UnixMs, Value};

use crate::{START, Session};

#[derive(Clone, Debug)]
enum Step {
    Call(Vec<Bytes>),
    Jump(Span),
    Sweep,
    Tick,
}

type Words = BoxedStrategy<Vec<Bytes>>;

fn one(word: impl Strategy<Value: Into<Bytes>> + 'static) -> Words {
    word.prop_map(|word| vec![word.into()]).boxed()
}

fn all_of(args: &[Arg]) -> Words {
    args.iter().map(|&arg| words(arg)).collect::<Vec<_>>().prop_map(|all| all.concat()).boxed()
}

fn words(arg: Arg) -> Words {
    let any_of = |args: &[Arg]| Union::new(args.iter().map(|&arg| words(arg)));
    let flat = |groups: Vec<Vec<Bytes>>| groups.concat();
    match arg {
        Arg::Token(token) => one(Just(token)),
        Arg::Seq(args) | Arg::Columns(args) => all_of(args),
        Arg::OneOf(args) => any_of(args).boxed(),
        Arg::Optional(args) => vec(all_of(args), 0..2).prop_map(flat).boxed(),
        Arg::Options(args) => vec(any_of(args), 0..3).prop_map(flat).boxed(),
        Arg::Repeat(args) => vec(all_of(args), 1..3).prop_map(flat).boxed(),
        Arg::Counted(args) => vec(all_of(args), 1..3)
            .prop_map(|groups| [vec![Bytes::from(groups.len() as i64)], groups.concat()].concat())
            .boxed(),
        Arg::Key | Arg::Field => one(select(&["a", "b"][..])),
        Arg::Pattern | Arg::KeyPattern => one(Just("*")),
        Arg::NewId => one(Just("*")),
        Arg::Group => one(Just("g")),
        Arg::LexBound => one(select(&["-", "+", "[1", "(1"][..])),
        Arg::Payload => one(Just(commands::string_payload(b"1", 1))),
        Arg::UnixMillis => one(START.0..START.0 + 9),
        Arg::UnixSeconds => one(START.0 / 1000..START.0 / 1000 + 2),
        _ => one(-1..4_i64),
    }
}

fn command() -> impl Strategy<Value = Vec<Bytes>> {
    Union::new(commands::all().iter().map(|command| {
        all_of(command.syntax).prop_map(|rest| [vec![command.name.into()], rest].concat())
    }))
}

/// A command with one word added, dropped or replaced by something hostile.
fn mangled() -> impl Strategy<Value = Vec<Bytes>> {
    const EXTREMES: &[&str] = &[
        "",
        "-0",
        "nan",
        "inf",
        "-inf",
        "1e308",
        "1e4932",
        "0x",
        "0x1p-99999",
        "(",
        "[",
        "FIELDS",
        "\\",
        "9223372036854775807",
        "-9223372036854775808",
        "9223372036854775",
        "18446744073709551615",
    ];
    let word = prop_oneof![
        select(EXTREMES).prop_map(Bytes::from),
        vec(any::<u8>(), 0..12).prop_map(Bytes::from)
    ];
    (command(), any::<prop::sample::Index>(), 0..2_usize, vec(word, 0..2)).prop_map(
        |(mut args, at, cut, new)| {
            let at = at.index(args.len() + 1);
            args.splice(at..args.len().min(at + cut), new);
            args
        },
    )
}

fn history(calls: impl Strategy<Value = Vec<Bytes>>) -> impl Strategy<Value = Vec<Step>> {
    let jump =
        select(&[-1000, -2, 1, 1, 2, 1000][..]).prop_map(|millis| Step::Jump(Span::millis(millis)));
    // Commands that give a timeout are few, so some are added.
    let timeouts =
        ["PEXPIRE a 2", "EXPIRE b 1", "HSET a a 1 b 2", "HPEXPIRE a 1 FIELDS 1 b", "EXEC"];
    let timeout = select(timeouts.map(crate::words).to_vec()).prop_map(Step::Call);
    let calls = calls.prop_map(Step::Call);
    vec(
        prop_oneof![12 => calls, 4 => timeout, 3 => jump, 1 => Just(Step::Sweep), 1 => Just(Step::Tick)],
        0..100,
    )
}

fn for_every_profile(
    histories: impl Strategy<Value = Vec<Step>>,
    property: impl Fn(Profile, &[Step]),
) {
    let config =
        Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&histories, |steps| {
        Profile::all().for_each(|profile| property(profile, &steps));
        Ok(())
    });
    outcome.unwrap();
}

impl Session {
    /// Does a step, and describes all that came of it.
    fn step(&mut self, step: &Step) -> impl PartialEq + std::fmt::Debug + use<> {
        self.effects.clear();
        let mut reply = None;
        match step {
            Step::Call(args) => reply = Some(self.send(args)),
            Step::Jump(span) => self.now += *span,
            Step::Sweep => self.node.sweep(self.now, &mut self.effects),
            Step::Tick => self.node.tick(self.now, &mut self.effects),
        }
        (reply, self.effects.events.clone(), self.effects.propagated.clone())
    }

    /// Each key and field whose deadline, if it has one, is after `time`.
    fn alive_after(&self, time: UnixMs) -> Vec<(Db, Bytes, Option<Bytes>)> {
        let lasts = |deadline: Option<UnixMs>| deadline.is_none_or(|deadline| deadline > time);
        let mut alive = Vec::new();
        for entry in self.node.entries().filter(|entry| lasts(entry.deadline)) {
            let name = |field| (entry.db, entry.key.clone(), field);
            match entry.value {
                Value::Hash(hash) => {
                    let fields = hash.iter().filter(|(_, field)| lasts(field.deadline));
                    alive.extend(fields.map(|(field, _)| name(Some(field.clone()))));
                }
                _ => alive.push(name(None)),
            }
        }
        alive
    }
}

#[test]
fn nothing_dies_before_its_deadline() {
    for_every_profile(history(command()), |profile, steps| {
        let mut session = Session::new(profile, 0);
        for step in steps {
            let only_reads = match step {
                Step::Call(args) => {
                    !commands::find(&args[0]).unwrap().writes && !args[0].is("EXEC")
                }
                _ => true,
            };
            // What is at exactly its deadline outlives a read, but not every release's sweep.
            let is_read = matches!(step, Step::Call(_));
            let time = session.now - Span::millis(is_read.into());
            let before = session.alive_after(time);
            session.step(step);
            if only_reads {
                assert_eq!(session.alive_after(time), before, "{profile}: {step:?}");
            }
        }
    });
}

#[test]
fn a_sweep_leaves_no_dead_key() {
    for_every_profile(history(command()), |profile, steps| {
        let mut session = Session::new(profile, 0);
        steps.iter().for_each(|step| drop(session.step(step)));
        session.node.check_pause(ttlsim_engine::UnixMs(i64::MAX));
        session.call("EXEC");
        session.call("DEBUG SET-ACTIVE-EXPIRE 1");
        session.step(&Step::Sweep);
        for entry in session.node.entries() {
            assert!(entry.deadline.is_none_or(|deadline| deadline >= session.now), "{profile}");
            let dead_field = entry.field_deadlines().any(|(deadline, _)| deadline < session.now);
            assert!(!dead_field || profile.has(Behaviour::FieldSweepIsLate), "{profile}");
        }
    });
}

#[test]
fn the_same_seed_gives_the_same_transcript() {
    for_every_profile(history(command()), |profile, steps| {
        let mut twins = [0; 2].map(|_| Session::new(profile, 42));
        for step in steps {
            assert_eq!(twins[0].step(step), twins[1].step(step), "{profile}");
        }
    });
}

#[test]
fn no_bytes_cause_a_panic() {
    for_every_profile(history(prop_oneof![command(), mangled()]), |profile, steps| {
        // Tools name the cause of a difference by toggling behaviours, so any mix must be safe too.
        let opposite = Behaviour::ALL.iter().skip(steps.len() % 3).step_by(1 + steps.len() % 4);
        let hybrid = opposite.fold(profile, |hybrid, &behaviour| hybrid.toggled(behaviour));
        for (profile, role) in
            [(profile, Role::Primary), (profile, Role::Replica), (hybrid, Role::Primary)]
        {
            let mut session = Session::new(profile, 0);
            session.node.set_role(role);
            session.node.configure("replica-read-only", "no").unwrap();
            steps.iter().for_each(|step| drop(session.step(step)));
            let image = session.node.save();
            session.node.load(session.now, &image, ttlsim_engine::Source::Rdb);
        }
    });
}
