//! Writing one scenario, step by step.

mod blocking;
mod crowds;
pub mod deployment;
mod ending;
mod inspection;
mod instant;
mod laws;
mod lua;

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Bytes, Value};

use super::Avoidance;
use super::clock::Clock;
use super::dice::Dice;
use super::guide::{Guide, Met};
use super::limits::is_administrative;
use super::mix::Mix;
use super::repertoire::{HASH, Known, Repertoire, STREAM, STRING};
use super::words::{Words, malform};
use super::{Ability, Generated, Law, Plan};
use crate::run::target::TargetError;
use crate::scenario::action::{Action, Call, Client, NodeId};
use crate::scenario::{Scenario, Step};

pub struct Script<'a> {
    plan: &'a Plan,
    repertoire: &'a Repertoire,
    lessons: Option<&'a dyn Avoidance>,
    mix: Mix<'a>,
    /// What the scenario [looks at](inspection) besides data and counters.
    subject: Option<Ability>,
    dice: Dice,
    lua: lua::LuaMix,
    /// The commands with which clients wait, in a scenario that has [blocked clients](blocking).
    blockers: Vec<&'a Known>,
    guide: Guide,
    scenario: Scenario,
    met: Vec<Met>,
    /// Keys that are no longer written to, and wait to be read back.
    retired: Vec<Bytes>,
    withdrawn: Vec<String>,
    /// Who sends the next commands, and to which node.
    client: Client,
    node: NodeId,
}

impl<'a> Script<'a> {
    pub fn new(
        plan: &'a Plan,
        repertoire: &'a Repertoire,
        lessons: Option<&'a dyn Avoidance>,
        seed: u64,
    ) -> Self {
        let mut dice = Dice::new(seed);
        let mut mix = Mix::draw(plan, repertoire, seed, &mut dice);
        let subject = inspection::draw(plan, &mut mix, seed);
        let blockers = blocking::draw(plan, repertoire, &mut mix, seed, subject);
        mix.length = mix.length.min(lessons.map_or(usize::MAX, Avoidance::most_turns));
        let scenario =
            Scenario { errors_allowed: true, setup: mix.setup.clone(), ..Scenario::default() };
        let guide = guide_after(plan, &scenario);
        let (met, retired, withdrawn, client, node) = Default::default();
        Self {
            plan,
            repertoire,
            lessons,
            mix,
            subject,
            blockers,
            dice,
            lua: lua::LuaMix::draw(plan, repertoire, seed),
            guide,
            scenario,
            met,
            retired,
            withdrawn,
            client,
            node,
        }
    }

    pub fn write(mut self) -> Generated {
        if self.plan.law == Some(Law::Instant) {
            self.write_instant();
        } else {
            let mut crowd = self.gather_crowd();
            // A turn may add no step, so the loop counts turns to be sure that it ends.
            for turn in 0..self.mix.length {
                self.inspect(turn);
                self.block_or_wake();
                self.turn();
                crowd.iter_mut().for_each(|crowd| self.stir_crowd(crowd));
                self.serve_law(turn);
            }
            self.end();
        }
        Generated { scenario: self.scenario, met: self.met, withdrawn: self.withdrawn }
    }

    fn turn(&mut self) {
        if self.mix.two_clients && self.dice.one_in(5) {
            self.client = Client(if self.client.0.is_empty() { "other" } else { "" }.into());
        }
        if self.mix.deployment {
            self.disturb_cluster();
        }
        if self.dice.percent(self.mix.clock_share) {
            self.move_clock();
        } else if !self.guide.topology().node(self.node).running {
            // The current node is stopped, so no command can be sent until it starts or another
            // node is chosen.
        } else if self.guide.in_transaction(self.node, &self.client) {
            match self.dice.below(30) {
                0 => self.say(&["DISCARD"]),
                1..=10 => self.say(&["EXEC"]),
                _ => self.any_command(),
            }
        } else if self.mix.transactions && self.dice.one_in(10) {
            let opening = self.dice.pick(&["WATCH", "MULTI"]);
            self.named_command(opening);
        } else if self.dice.percent(if self.guide.deadlines(self.node).next().is_none() {
            50
        } else {
            8
        }) {
            self.plant();
        } else {
            self.any_command();
        }
    }

    fn move_clock(&mut self) {
        self.before_time_passes();
        let Self { plan, mix, guide, dice, node, .. } = self;
        let action = Clock { plan, mix, guide, dice, node: *node }.stride();
        self.act(action);
    }

    /// Stores a value and gives it, or one of its fields, a timeout.
    fn plant(&mut self) {
        let of = self.dice.pick(&self.mix.types);
        let types = [of.name];
        let mut words = self.words(&types);
        words.written.push(of.maker.into());
        words.all(&[
            Arg::Key,
            if of == STRING || of == STREAM {
                Arg::Seq(of.element)
            } else {
                Arg::Repeat(of.element)
            },
        ]);
        let made = words.written;
        let on_field =
            of == HASH && self.repertoire.find("HPEXPIRE").is_some() && self.dice.percent(75);
        let (verb, kind) = match self.dice.one_in(3) {
            true => ("PEXPIREAT", Arg::UnixMillis),
            false => ("PEXPIRE", Arg::Millis),
        };
        let mut words = self.words(&types);
        words.written =
            vec![if on_field { format!("H{verb}").into() } else { verb.into() }, made[1].clone()];
        words.all(&[kind]);
        let mut timed = words.written;
        if on_field {
            timed.extend(["FIELDS".into(), "1".into(), made[2].clone()]);
        }
        let key = made[1].clone();
        self.call(made);
        if of == STREAM {
            self.consume(&key);
        }
        self.call_or_wrap(timed);
    }

    /// Often gives a stream a group, and the group pending entries, which most commands need.
    fn consume(&mut self, key: &Bytes) {
        for line in
            ["XGROUP CREATE KEY g 0", "XADD KEY NEW f v", "XREADGROUP GROUP g c STREAMS KEY >"]
        {
            let name = line.split(' ').next().unwrap_or(line);
            if self.repertoire.find(name).is_some() && self.dice.percent(60) {
                let mut words = self.words(&[]);
                for word in line.split(' ') {
                    match word {
                        "NEW" => words.all(&[Arg::NewId]),
                        _ => words.written.push(if word == "KEY" {
                            key.clone()
                        } else {
                            word.into()
                        }),
                    }
                }
                let args = words.written;
                self.call(args);
            }
        }
    }

    fn any_command(&mut self) {
        if self.mix.malformed_share > 0
            && self.dice.one_in(200)
            && let Some(foreign) = self.dice.pick_if_any(&self.repertoire.foreign)
        {
            let args = self.words(&[]).command(foreign);
            return self.call(args);
        }
        if self.lua.wants_script() {
            return self.any_script();
        }
        let known = self.dice.pick(&self.mix.commands);
        self.command(known);
    }

    fn named_command(&mut self, name: &str) {
        if let Some(known) = self.repertoire.find(name) {
            self.command(known);
        }
    }

    fn command(&mut self, known: &Known) {
        let name = known.command.name;
        let mut args = self.words(&known.types).command(known.command);
        if is_administrative(name.as_bytes()) {
            if !self.guide.in_transaction(self.node, &self.client) {
                self.call(args);
            }
            return;
        }
        if self.mix.malformed_share > 0 && self.dice.percent(self.mix.malformed_share) {
            malform(&mut args, &mut self.dice);
        }
        self.call_or_wrap(args);
    }

    fn words<'w>(&'w mut self, types: &'w [&'static str]) -> Words<'w> {
        let Self { plan, mix, guide, dice, node, client, .. } = self;
        let db = guide.selected(*node, client);
        Words {
            plan,
            mix,
            guide,
            dice,
            node: *node,
            db,
            types,
            written: Vec::with_capacity(6),
            counted: None,
        }
    }

    fn say(&mut self, words: &[&str]) {
        self.call(words.iter().map(|&word| word.into()).collect());
    }

    fn call(&mut self, args: Vec<Bytes>) {
        if self.plan.allows(&args) && !self.is_left_open(&args) && !self.waits_for_pause(&args) {
            self.push(
                Action::Call(Call {
                    node: self.node,
                    client: self.client.clone(),
                    args,
                    takes: None,
                })
                .into(),
            );
        }
    }

    /// Whether the call asks for a stream's payload, or for a range of members that are out of
    /// order. The engine models neither, and they are too common to be withdrawn one by one.
    fn is_left_open(&self, args: &[Bytes]) -> bool {
        let Some(command) = commands::find(&args[0]) else { return false };
        let by_member = || command.roles(args).contains(&Some(Arg::LexBound));
        let db = self.guide.selected(self.node, &self.client);
        let mut named =
            self.guide.entries(self.node).filter(|it| it.db == db && args.contains(it.key));
        let can_be = command.is(Flags::OPAQUE) || command.name.starts_with('Z');
        can_be
            && named.any(|entry| match entry.value {
                Value::Stream(_) => command.is(Flags::OPAQUE),
                Value::SortedSet(set) => !set.is_in_member_order() && by_member(),
                _ => false,
            })
    }

    /// Does the action if it can happen.
    fn act(&mut self, action: Action) {
        if self.guide.topology().clone().apply(&action).is_ok() {
            self.push(action.into());
        }
    }

    /// Whether a step is modelled can depend on the data, so only the engine can tell. An
    /// unmodelled step is removed, with the rest of its transaction.
    fn push(&mut self, step: Step) {
        let was_queueing = self.guide.in_transaction(self.node, &self.client);
        match self.guide.answer(&step) {
            Ok((met, reply))
                if self.lessons.is_some_and(|it| it.leaves_out(&step, met, reply.as_ref())) =>
            {
                self.guide = guide_after(self.plan, &self.scenario);
            }
            Ok((met, _)) => {
                self.scenario.steps.push(step);
                self.met.push(met);
            }
            Err(why) => {
                if let TargetError::Unmodelled(what) = why {
                    self.withdrawn.push(what);
                }
                self.guide = guide_after(self.plan, &self.scenario);
                if was_queueing && step.action.call().is_some_and(|call| call.args[0].is("EXEC")) {
                    self.say(&["DISCARD"]);
                }
            }
        }
    }
}

fn guide_after(plan: &Plan, scenario: &Scenario) -> Guide {
    // More steps will follow, so the engine must not take any of these for the last.
    let mut guide = Guide::new(plan.profile, &scenario.up_to(0))
        .expect("the engine models every generated setup");
    for step in &scenario.steps {
        guide.pass(step).expect("the engine did this step before");
    }
    guide
}
