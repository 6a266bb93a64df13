//! Scenarios in which clients block.
//!
//! A blocking command costs a real server several round trips, so a few short scenarios have them
//! all. Clients of their own do the waiting, which leaves the usual clients free to write their keys.

use ttlsim_engine::commands::{Arg, Flags};

use super::Script;
use crate::fuzz::generate::dice::Dice;
use crate::fuzz::generate::mix::Mix;
use crate::fuzz::generate::repertoire::{Known, Repertoire, TYPES};
use crate::fuzz::generate::words::malform;
use crate::fuzz::generate::{Ability, Plan};
use crate::scenario::action::Client;

/// One scenario in this many has blocked clients.
const ODDS: u32 = 14;
const MOST_TURNS: usize = 40;
const WAITERS: [&str; 4] = ["w1", "w2", "w3", "w4"];

/// The commands that can put a whole value under a key, or take one away.
const MOVERS: [&str; 10] = [
    "RENAME",
    "COPY",
    "MOVE",
    "SWAPDB",
    "RESTORE",
    "SORT",
    "ZUNIONSTORE",
    "ZRANGESTORE",
    "SET",
    "DEL",
];

/// Picks the scenario's blocking commands, if it is to have any, and fits the mix to them.
pub fn draw<'r>(
    plan: &Plan,
    repertoire: &'r Repertoire,
    mix: &mut Mix<'r>,
    seed: u64,
    subject: Option<Ability>,
) -> Vec<&'r Known> {
    let mut dice = Dice::new(seed.rotate_left(16) ^ u64::from(ODDS));
    let is_possible = plan.real_time.is_none()
        && plan.law.is_none()
        && plan.can(Ability::Blocking)
        && !matches!(subject, Some(Ability::Tracking | Ability::Eviction));
    if !is_possible || !dice.one_in(ODDS) {
        return Vec::new();
    }
    let all = Vec::from_iter(repertoire.known.iter().filter(|it| it.command.is(Flags::BLOCKS)));
    let some = Vec::from_iter((0..dice.pick(&[1, 2])).filter_map(|_| dice.pick_if_any(&all)));
    let is_awaited = |name| some.iter().any(|known| known.types.contains(&name));
    let types = TYPES.into_iter().filter(|of| is_awaited(of.name));
    let types = Vec::from_iter(types.filter(|of| repertoire.find(of.maker).is_some()));
    if types.is_empty() {
        return Vec::new();
    }
    mix.types = types;
    mix.length = mix.length.min(if mix.deployment { usize::MAX } else { MOST_TURNS });
    mix.commands.retain(|_| dice.one_in(8));
    for known in MOVERS.iter().filter_map(|name| repertoire.find(name)) {
        mix.commands.extend(std::iter::repeat_n(known, dice.pick(&[0, 1, 3])));
    }
    if is_awaited("stream") {
        for known in ["XADD", "XGROUP", "XDEL", "XINFO"].iter().filter_map(|it| repertoire.find(it))
        {
            mix.commands.extend(std::iter::repeat_n(known, dice.pick(&[1, 4])));
        }
    }
    mix.commands.extend(repertoire.find("TTL"));
    all.into_iter().filter(|known| known.types.iter().any(|&name| is_awaited(name))).collect()
}

impl Script<'_> {
    /// Before a turn, sometimes has a client block, or writes a key that one may wait for.
    pub(super) fn block_or_wake(&mut self) {
        if self.blockers.is_empty() || !self.guide.topology().node(self.node).running {
            return;
        }
        let is_queueing = self.guide.in_transaction(self.node, &self.client);
        match self.dice.below(10) {
            0 if is_queueing => self.blocking_command(),
            _ if self.guide.topology().node(self.node).is_replica() => {}
            0..4 => self.wait(),
            4 if self.guide.has_blocked_client() => self.plant(),
            // The clients that wait then find a key with a timeout, or several keys at once.
            5 if self.guide.has_blocked_client() && !is_queueing => {
                self.say(&["MULTI"]);
                self.plant();
                (0..self.dice.below(3)).for_each(|_| self.plant_or_change());
                self.say(&["EXEC"]);
            }
            _ => {}
        }
    }

    fn plant_or_change(&mut self) {
        if self.dice.one_in(2) { self.plant() } else { self.any_command() }
    }

    fn wait(&mut self) {
        let waiter = Client(self.dice.pick(&WAITERS).into());
        let writer = std::mem::replace(&mut self.client, waiter);
        if !self.guide.is_blocked(self.node, &self.client) || self.dice.one_in(20) {
            if self.mix.databases > 1 && self.dice.one_in(3) {
                let mut words = self.words(&[]);
                words.all(&[Arg::Token("SELECT"), Arg::Db]);
                let args = words.written;
                self.call(args);
            }
            self.blocking_command();
        }
        self.client = writer;
    }

    fn blocking_command(&mut self) {
        let known = self.dice.pick(&self.blockers);
        // Without types, the keys that are stored are not favoured.
        let is_read = known.takes(|arg| arg == Arg::TimeoutMillis);
        let types = if is_read || self.dice.one_in(4) { &known.types[..] } else { &[] };
        let mut args = self.words(types).command(known.command);
        if is_read {
            let mut words = self.words(&[]);
            words.all(&[Arg::Token("BLOCK"), Arg::TimeoutMillis]);
            let place = args.iter().position(|word| word.is("STREAMS")).unwrap_or(1);
            args.splice(place..place, words.written);
        }
        if self.mix.malformed_share > 0 && self.dice.percent(self.mix.malformed_share) {
            malform(&mut args, &mut self.dice);
        }
        self.call(args);
    }
}
