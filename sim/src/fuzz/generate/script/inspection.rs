//! The steps that look at counters, idle times, invalidations, classes of events and eviction.
//!
//! Counters are read at the end of every scenario. The rest cost a real server more, so a few short
//! scenarios each take one of them up. They have their own dice, and leave other scenarios as they are.

use ttlsim_engine::commands::Flags;
use ttlsim_engine::{Behaviour, Protocol};

use super::Script;
use crate::fuzz::generate::dice::Dice;
use crate::fuzz::generate::mix::Mix;
use crate::fuzz::generate::{Ability, Plan};
use crate::scenario::action::Client;

/// One scenario in this many takes one of them up.
const ODDS: u32 = 16;
const MOST_TURNS: usize = 40;

const POLICIES: [&str; 8] = [
    "noeviction",
    "volatile-ttl",
    "volatile-lru",
    "volatile-lfu",
    "volatile-random",
    "allkeys-lru",
    "allkeys-lfu",
    "allkeys-random",
];

impl Plan {
    /// These things differ between releases in name, and no law is about them.
    fn inspects(&self, ability: Ability) -> bool {
        self.real_time.is_none() && self.peer.is_none() && self.law.is_none() && self.can(ability)
    }
}

/// Picks what the scenario looks at besides counters, if anything, and fits the mix to it.
pub fn draw(plan: &Plan, mix: &mut Mix, seed: u64) -> Option<Ability> {
    let mut dice = Dice::new(seed.rotate_left(32) ^ u64::from(ODDS));
    let subject = dice.one_in(ODDS).then(|| dice.pick(&Ability::OF_INSPECTION[1..]));
    let subject = subject.filter(|&ability| plan.inspects(ability))?;
    mix.length = mix.length.min(if mix.deployment { usize::MAX } else { MOST_TURNS });
    match subject {
        Ability::Tracking => mix.setup.protocol = Protocol::Resp3,
        // Only the usual events show what chance has decided.
        Ability::EventClasses => mix.commands.retain(|known| !known.command.is(Flags::WALKS)),
        _ => {}
    }
    Some(subject)
}

impl Script<'_> {
    /// Adds what the scenario's subject needs before a turn.
    pub(super) fn inspect(&mut self, turn: usize) {
        let Some(subject) = self.subject else { return };
        if !self.guide.topology().node(self.node).running {
            return;
        }
        let writer = std::mem::replace(&mut self.client, Client("cache".into()));
        match subject {
            Ability::IdleTimes if self.dice.one_in(2) => self.on_a_key(&["OBJECT", "IDLETIME"]),
            Ability::Tracking => self.track(turn, &writer),
            Ability::EventClasses if turn.is_multiple_of(20) => self.choose_classes(),
            Ability::Eviction if turn % 10 == 7 => {
                let policy = self.dice.pick(&POLICIES);
                self.say(&["CONFIG", "SET", "maxmemory-policy", policy]);
                self.say(&["CONFIG", "SET", "maxmemory", "1"]);
            }
            Ability::Eviction if turn % 10 == 1 => self.say(&["CONFIG", "SET", "maxmemory", "0"]),
            _ => {}
        }
        self.client = writer;
    }

    fn on_a_key(&mut self, words: &[&str]) {
        let key = self.dice.pick(&self.mix.keys);
        self.call(words.iter().map(|&word| word.into()).chain([key]).collect());
    }

    fn track(&mut self, turn: usize, writer: &Client) {
        if turn == 0 || self.dice.one_in(20) {
            let tracks_own = !self.plan.profile.has(Behaviour::InvalidationSplitsReply);
            if tracks_own && self.dice.one_in(3) {
                self.client = writer.clone();
            }
            let modes: [&[&str]; 6] =
                [&[], &[], &["BCAST"], &["BCAST", "PREFIX", "a"], &["OPTIN"], &["OPTOUT"]];
            let switch = if turn > 0 && self.dice.one_in(3) { "OFF" } else { "ON" };
            let no_loop = self.dice.pick(&[&[][..], &[], &["NOLOOP"]]);
            let mode = self.dice.pick(&modes);
            self.say(&[&["CLIENT", "TRACKING", switch], mode, no_loop].concat());
        } else if self.dice.one_in(2) {
            if self.dice.one_in(4) {
                let choice = self.dice.pick(&["YES", "NO"]);
                self.say(&["CLIENT", "CACHING", choice]);
            }
            let read = self.dice.pick(&["PTTL", "EXISTS", "GET"]);
            self.on_a_key(&[read]);
        }
    }

    fn choose_classes(&mut self) {
        let mut letters = self.dice.pick(&["E", "E", "K", "KE", "KEA", "EA", ""]).to_owned();
        letters.extend("g$lshzxemn".chars().filter(|_| self.dice.one_in(2)));
        self.say(&["CONFIG", "SET", "notify-keyspace-events", &letters]);
    }

    pub(super) fn read_counters(&mut self, section: &str) {
        let is_followed = section == "stats" || self.subject != Some(Ability::EventClasses);
        if is_followed && self.plan.inspects(Ability::Counters) {
            self.say(&["INFO", section]);
        }
    }
}
