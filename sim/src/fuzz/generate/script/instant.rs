//! A scenario for the instant law: a few keys, one command that takes time, and reads of every key.
//!
//! The scenario is run once for each of the server's readings of its clock, so it is short.

use std::iter::repeat_n;

use ttlsim_engine::commands::{Arg, Flags};
use ttlsim_engine::{Bytes, Span};

use super::{Script, guide_after};
use crate::fuzz::generate::repertoire::{HASH, Known, STREAM, TYPES, Type, field_ttl};
use crate::scenario::Step;
use crate::scenario::action::{Action, Call};
use crate::scenario::crowd::KEYS;

/// A command that the plan or the engine rules out is followed by another try.
const MOST_TRIES: usize = 8;

/// In milliseconds. Most keys die in a move past the first two, and few past the last.
const TIMEOUTS: &[i64] = &[100, 100, 100, 1000, 100_000];

impl<'a> Script<'a> {
    pub(super) fn write_instant(&mut self) {
        self.mix.keys = KEYS[..self.dice.pick(&[2, 2, 3])].iter().map(|&key| key.into()).collect();
        let first = self.any_on_data();
        self.mix.types = TYPES.into_iter().filter(|of| first.types.contains(&of.name)).collect();
        for key in self.mix.keys.clone() {
            self.store(key);
        }
        for _ in 0..self.dice.pick(&[0, 0, 0, 1, 3]) {
            let known = self.fitting();
            self.command(known);
        }
        for tries in 0..MOST_TRIES {
            let known = if tries == 0 { first } else { self.fitting() };
            self.timed(known);
            if self.scenario.timed_step().is_some() {
                return self.read_both_outcomes();
            }
        }
    }

    /// Any command that reaches a key. Only a write can damage data, so those are twice as likely, and
    /// twice again if they look up a second key.
    fn any_on_data(&mut self) -> &'a Known {
        let reaches_keys = |known: &&Known| {
            !known.command.is(Flags::TRANSACTION | Flags::ADMIN | Flags::SCRIPT)
                && (known.takes(|arg| arg == Arg::Key) || known.command.is(Flags::KEYSPACE))
        };
        let all = self.repertoire.known.iter().filter(reaches_keys);
        let weight =
            |known: &Known| match known.command.syntax.iter().filter(|&&it| it == Arg::Key).count()
            {
                _ if !known.command.writes => 1,
                2.. => 4,
                _ => 2,
            };
        self.dice.pick(&Vec::from_iter(all.flat_map(|known| repeat_n(known, weight(known)))))
    }

    /// Most likely, a command that works on a type that is stored.
    fn fitting(&mut self) -> &'a Known {
        let mut known = self.any_on_data();
        for _ in 0..MOST_TRIES {
            if self.guide.entries(self.node).any(|it| known.types.contains(&it.value.type_name())) {
                break;
            }
            known = self.any_on_data();
        }
        known
    }

    /// Usually stores a value under the key, and gives it or some of its fields a timeout.
    fn store(&mut self, key: Bytes) {
        let Some(of) = self.dice.pick_if_any(&self.mix.types.clone()) else { return };
        let of = if self.dice.one_in(10) { self.dice.pick(&TYPES) } else { of };
        if self.dice.one_in(8) {
            return;
        }
        let mut words = self.words(&[]);
        words.written = vec![of.maker.into(), key.clone()];
        let elements =
            if of.counter.is_some() && of != STREAM { words.dice.pick(&[1, 2, 3]) } else { 1 };
        (0..elements).for_each(|_| words.all(of.element));
        let made = words.written;
        self.call(made.clone());
        let on_fields =
            of == HASH && self.repertoire.find("HPEXPIRE").is_some() && self.dice.percent(70);
        for field in made[2..].iter().step_by(2).filter(|_| on_fields) {
            if self.dice.percent(70) {
                let timeout = self.dice.pick(TIMEOUTS).into();
                let names = ["FIELDS".into(), "1".into(), field.clone()];
                self.call([&["HPEXPIRE".into(), key.clone(), timeout], &names[..]].concat());
            }
        }
        if self.dice.percent(if on_fields { 20 } else { 85 }) {
            let timeout = self.dice.pick(TIMEOUTS).into();
            self.call(vec!["PEXPIRE".into(), key, timeout]);
        }
    }

    /// Writes the command that takes time, or a transaction or a script with it and others.
    fn timed(&mut self, known: &'a Known) {
        let start = self.scenario.steps.len();
        if self.dice.one_in(6) {
            if self.dice.one_in(3) {
                self.named_command("WATCH");
            }
            self.say(&["MULTI"]);
            self.command(known);
            for _ in 0..self.dice.pick(&[1, 1, 2]) {
                let next = self.fitting();
                self.command(next);
            }
            self.say(&["EXEC"]);
        } else if self.dice.one_in(6) && self.repertoire.find("EVAL").is_some() {
            self.mix.commands = vec![known, self.fitting(), self.fitting()];
            self.any_script();
        } else {
            self.command(known);
        }
        if self.scenario.steps.len() == start {
            return;
        }
        let (Some(last), _) = (self.scenario.steps.pop(), self.met.pop()) else { return };
        self.guide = guide_after(self.plan, &self.scenario);
        if let Action::Call(call) = last.action {
            let takes = Some(self.span_past_a_deadline().into());
            self.push(Step { action: Action::Call(Call { takes, ..call }), ..last });
        }
    }

    /// Mostly just past a deadline. Otherwise it ends on one, or passes the command's own timeouts too.
    fn span_past_a_deadline(&mut self) -> Span {
        let now = self.guide.now(self.node);
        let left = self.guide.deadlines(self.node).map(|deadline| deadline - now);
        let near =
            Vec::from_iter(left.filter(|left| (Span::ZERO..Span::secs(3600)).contains(left)));
        let left = self.dice.pick_if_any(&near).unwrap_or(Span::ZERO);
        (left + Span::millis(self.dice.pick(&[0, 1, 1, 1, 1, 1, 1000, 20_000])))
            .max(Span::millis(1))
    }

    /// Reads each key as every type that it has at the start of the command or after either outcome. A
    /// stored size can be wrong while the elements are right, so that is read too.
    fn read_both_outcomes(&mut self) {
        let [before, after] = self.scenario.untimed().expect("a step takes time");
        let start = self.scenario.up_to(self.scenario.steps.len() - 1).into_owned();
        let guides = [start, before, after].map(|mut whole| {
            // The engine may not model the command in one outcome.
            let mut guide = guide_after(self.plan, &whole.up_to(0));
            whole.steps.retain(|step| guide.step(step).is_ok());
            guide
        });
        let mut stored = Vec::new();
        for entry in guides.iter().flat_map(|guide| guide.entries(self.node)) {
            stored.push((entry.db, entry.key.clone(), entry.value.type_name()));
        }
        let has_field_timeouts = self.repertoire.find("HPTTL").is_some();
        for db in (0..self.mix.databases).map(ttlsim_engine::Db) {
            if self.guide.selected(self.node, &self.client) != db {
                self.call(vec!["SELECT".into(), i64::from(db.0).into()]);
            }
            for key in self.mix.keys.clone() {
                self.call(vec!["PTTL".into(), key.clone()]);
                let was_stored = |of: &&Type| stored.contains(&(db, key.clone(), of.name));
                for of in TYPES.into_iter().filter(was_stored) {
                    self.call(of.read(&key));
                    of.counter.into_iter().for_each(|it| self.call(vec![it.into(), key.clone()]));
                    for &field in
                        self.mix.fields.iter().filter(|_| of == HASH && has_field_timeouts)
                    {
                        self.call(field_ttl(&key, &field.into()));
                    }
                }
            }
        }
    }
}
