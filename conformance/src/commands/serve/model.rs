//! The engine behind the data port.
//!
//! The engine knows keys and time. What a server does for its connections, from `HELLO` to
//! `SUBSCRIBE`, is done here by the [`hosted`] commands, and everything else is passed on.

mod catalogue;
mod config;
mod connection;
mod hosted;
mod info;
mod notify;
mod pubsub;
mod session;
mod transaction;

use std::net::SocketAddr;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ttlsim_engine::{
    Bytes, Effects, MAX_DATA, Node, Profile, Protocol, Release, Reply, UnixMs, commands,
};

use self::hosted::{Answer, Hosted};
use self::session::{Session, Sessions};
use super::clock::Step;
use super::control;
use super::link::LinkId;
use super::reactor::{Fault, Service, World};
use super::record::{Caller, Chance, Recorder};
use crate::exit::{Error, Exit};
use crate::target::live::ClockKind;

/// The longest sleep while a key is volatile on a real clock, which someone may set meanwhile.
const NAP: Duration = Duration::from_secs(1);

pub struct Model {
    node: Node,
    effects: Effects,
    now: UnixMs,
    hosted: hosted::Table,
    sessions: Sessions,
    subscriptions: pubsub::Subscriptions,
    config: config::Config,
    stats: info::Stats,
    address: SocketAddr,
    recorder: Option<Recorder>,
    request: Vec<Bytes>,
    /// What the running command asks for once it has been answered.
    farewell: Option<Farewell>,
}

enum Farewell {
    Quit,
    Shutdown,
}

impl Model {
    pub fn new(
        profile: Profile,
        address: SocketAddr,
        now: UnixMs,
        recorder: Option<Recorder>,
    ) -> Self {
        let mut node = Node::new(profile, 0);
        node.limit_data(MAX_DATA);
        Self {
            node,
            effects: Effects::default(),
            now,
            hosted: hosted::Table::new(profile),
            sessions: Sessions::default(),
            subscriptions: Default::default(),
            config: Default::default(),
            stats: info::Stats::new(now),
            address,
            recorder,
            request: Vec::new(),
            farewell: None,
        }
    }

    #[inline]
    fn answer(&mut self, link: LinkId, args: &[Bytes]) -> Answer {
        self.stats.commands += 1;
        let hosted = self.hosted.find(args);
        if self.sessions[link].transaction.is_some() {
            return self.answer_in_transaction(link, hosted, args);
        }
        match self.refusal_to_subscriber(link, hosted, args) {
            Some(refusal) => refusal.into(),
            None => self.run(link, hosted, args),
        }
    }

    #[inline]
    fn run(&mut self, link: LinkId, hosted: Option<&Hosted>, args: &[Bytes]) -> Answer {
        match hosted {
            Some(hosted) => hosted.run(self, link, args),
            None => self.call(link, args).into(),
        }
    }

    /// Has the engine run a command, and records it.
    #[inline]
    fn call(&mut self, link: LinkId, args: &[Bytes]) -> Reply {
        let (reply, chance) = self.execute(link, args);
        if let Some(chance) = chance {
            self.record(link, args, &reply, chance);
        }
        reply
    }

    /// Has the engine run a command. If it is to be recorded, also says how far chance decided it.
    #[inline]
    fn execute(&mut self, link: LinkId, args: &[Bytes]) -> (Reply, Option<Chance>) {
        let (client, name) = (self.sessions[link].client, &args[0]);
        let mut reply = self.node.execute(self.now, client, args, &mut self.effects);
        let mut chance = self.recorder.is_some().then(|| self.chance(name));
        if matches!(reply, Reply::Error(_)) {
            if let Some(what) = self.effects.unmodelled.take() {
                (reply, chance) = (self.unmodelled(name, what), None);
            } else if commands::find(name).is_none() {
                // The words of a command that nobody knows could be anything, a password included.
                (reply, chance) = (control::redirect(name).unwrap_or(reply), None);
            }
        }
        self.spread_effects();
        (reply, chance)
    }

    fn chance(&self, name: &Bytes) -> Chance {
        // Another server's walk over its keys may have met other dead ones.
        let any_dead = || self.node.next_deadline().is_some_and(|deadline| deadline < self.now);
        match self.effects.nondeterministic {
            true if !self.effects.propagated.is_empty() || any_dead() => Chance::State,
            true => Chance::Reply,
            false => Chance::of_reply_to(name),
        }
    }

    fn record(&mut self, link: LinkId, args: &[Bytes], reply: &Reply, chance: Chance) {
        let Session { protocol, transaction, .. } = &mut self.sessions[link];
        match (transaction, &mut self.recorder) {
            (Some(running), _) => running.note(args, reply, chance),
            (None, Some(recorder)) => {
                recorder.call(Caller { link, protocol: *protocol }, args, reply, chance);
            }
            (None, None) => {}
        }
    }

    /// The refusal of something that a real server would do.
    #[cold]
    fn unmodelled(&mut self, command: &Bytes, what: impl std::fmt::Display) -> Reply {
        if let Some(recorder) = &mut self.recorder {
            recorder.leave_out(command);
            // It may have reclaimed a key before it gave up, which a replay will not.
            if !self.effects.propagated.is_empty() {
                recorder.allow_for(Chance::State);
            }
        }
        let profile = Some(self.node.profile()).filter(|profile| !profile.is_historic());
        let target = profile.unwrap_or_default();
        Reply::error(format!(
            "ERR the engine does not model {what}: `ttlsim serve --target {target}` serves a real \
             server on the same clock"
        ))
    }

    fn follow(&mut self, step: &Step) {
        if let Some(tick) = step.last_tick {
            self.node.sweep(tick, &mut self.effects);
        }
        self.now = step.end;
        if let Some(recorder) = &mut self.recorder {
            let chance = if self.effects.nondeterministic { Chance::State } else { Chance::None };
            recorder.clock(&step.action, chance);
        }
        self.spread_effects();
    }

    /// Follows a real clock up to the present.
    #[inline]
    fn keep_time(&mut self, world: &mut World) {
        if let Some(step) = world.clock.catch_up() {
            self.follow(&step);
            self.sessions.deliver(&mut world.links);
        }
    }
}

impl Service for Model {
    fn release(&self) -> Release {
        self.node.profile().release()
    }

    fn open(&mut self, link: LinkId, peer: SocketAddr, _: &mut World) {
        self.stats.connections += 1;
        let client = self.node.connect(Protocol::default());
        self.sessions.open(link, client, self.stats.connections, peer);
    }

    fn turn(&mut self, link: LinkId, world: &mut World) {
        let mut request = std::mem::take(&mut self.request);
        while world.links[link].next_request(&mut request) {
            self.keep_time(world);
            let answer = self.answer(link, &request);
            answer.encode(self.sessions[link].protocol, world.links[link].output.back());
            self.sessions.deliver(&mut world.links);
            if let Some(farewell) = self.farewell.take() {
                world.links[link].close();
                world.stop.fetch_or(matches!(farewell, Farewell::Shutdown), Ordering::Relaxed);
            }
        }
        request.clear();
        self.request = request;
    }

    fn closed(&mut self, link: LinkId, _: &mut World) {
        self.release_session(link);
        self.sessions.close(link);
    }

    fn step(&mut self, step: &Step, world: &mut World) -> Result<(), Fault> {
        self.follow(step);
        self.sessions.deliver(&mut world.links);
        Ok(())
    }

    fn catch_up(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    fn end_round(&mut self, world: &mut World) -> Result<Option<Duration>, Error> {
        let deadline = (world.clock.kind == ClockKind::Real).then(|| self.node.next_deadline());
        let wait = deadline.flatten().map(|due| world.clock.until_tick_after(due).min(NAP));
        if wait == Some(Duration::ZERO) {
            self.keep_time(world);
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.flush();
        }
        Ok(wait)
    }

    fn finish(self) -> Exit {
        self.recorder.map_or(Exit::Ok, Recorder::finish)
    }
}
