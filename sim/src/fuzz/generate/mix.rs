//! The commands, keys and features that one seed's scenario uses.

use ttlsim_engine::commands::Arg;
use ttlsim_engine::{Bytes, Protocol, UnixMs};

use ttlsim_engine::commands::{self, Command, Flags};

use super::dice::Dice;
use super::limits::is_administrative;
use super::repertoire::{HASH, Known, Repertoire, STRING, TYPES, Type, is_time};
use super::{Ability, Clusters, Plan};
use crate::fuzz::generate::Law;
use crate::judge::lacks::SECOND_DATABASE;
use crate::scenario::crowd::{FIELDS, KEYS};
use crate::scenario::{ActiveExpiry, Persistence, Setup, lowered_thresholds};

/// One scenario in this many has replicas or restarts. Each costs a real server as much as dozens
/// of others.
const CLUSTER_ODDS: u32 = 400;

/// Moments just before a count of seconds outgrows 31 and 32 bits.
const AWKWARD_CLOCKS: [UnixMs; 2] =
    [UnixMs((1 << 31) * 1000 - 2000), UnixMs((1 << 32) * 1000 - 2000)];

pub struct Mix<'r> {
    pub setup: Setup,
    pub length: usize,
    pub types: Vec<&'static Type>,
    /// Each command appears here as many times as its weight.
    pub commands: Vec<&'r Known>,
    pub keys: Vec<Bytes>,
    pub fields: &'static [&'static str],
    /// How many databases are used, from 0 up.
    pub databases: u16,
    pub two_clients: bool,
    pub transactions: bool,
    pub jumps_back: bool,
    /// Whether nodes are stopped, held, promoted and configured.
    pub deployment: bool,
    /// In percent: of steps that move the clock, of extreme arguments, and of malformed commands.
    pub clock_share: u32,
    pub extreme_share: u32,
    pub malformed_share: u32,
}

impl<'r> Mix<'r> {
    pub fn draw(plan: &Plan, repertoire: &'r Repertoire, seed: u64, dice: &mut Dice) -> Self {
        let held = plan.real_time.is_none();
        let deployment = held
            && plan.law.is_none()
            && match plan.clusters {
                Clusters::Never => false,
                Clusters::Sometimes => dice.one_in(CLUSTER_ODDS),
                Clusters::Always => true,
            };
        let has_field_timeouts = repertoire.find("HPEXPIRE").is_some();
        let favourites = [STRING, if has_field_timeouts { HASH } else { STRING }];
        let types = (0..dice.pick(&[1, 1, 2, 3]))
            .map(|_| if dice.percent(50) { dice.pick(&favourites) } else { dice.pick(&TYPES) })
            .filter(|of| repertoire.find(of.maker).is_some());
        let mut mix = Self {
            types: types.collect(),
            setup: setup(plan, deployment, seed, dice),
            length: if held { dice.pick(&[40, 120, 200, 300]) } else { 20 },
            commands: Vec::new(),
            keys: KEYS[..dice.pick(&[1, 2, 2, 2, 3, 3, 4, 6])]
                .iter()
                .map(|&key| key.into())
                .collect(),
            fields: &FIELDS[..dice.pick(&[1, 2, 2, 3])],
            databases: if held && dice.one_in(5) && !plan.excludes(SECOND_DATABASE) {
                2
            } else {
                1
            },
            two_clients: dice.one_in(6),
            transactions: dice.one_in(3),
            jumps_back: held
                && plan.law != Some(Law::Sweep)
                && dice.one_in(3)
                && plan.can(Ability::JumpBack),
            deployment,
            clock_share: dice.pick(&[12, 15, 22]),
            extreme_share: dice.pick(&[0, 0, 3, 15]),
            malformed_share: if held { dice.pick(&[0, 0, 2, 10]) } else { 0 },
        };
        if mix.types.is_empty() {
            mix.types.push(STRING);
        }
        let share = dice.pick(&[10, 25, 60]);
        // Scripts and the commands that always may block have scenarios of their own.
        let is_apart = |it: &Command| it.is(Flags::SCRIPT) || it.syntax.contains(&Arg::Timeout);
        for known in repertoire.known.iter().filter(|it| !is_apart(it.command)) {
            if dice.percent(share) && mix.suits(known, plan, dice) {
                let weight = mix.weight(known, dice);
                mix.commands.extend(std::iter::repeat_n(known, weight));
            }
        }
        mix.commands.extend(repertoire.find("TTL"));
        mix
    }

    fn suits(&self, known: &Known, plan: &Plan, dice: &mut Dice) -> bool {
        match known.command.name {
            name if commands::is(name.as_bytes(), Flags::TRANSACTION) => self.transactions,
            // These need a state that suits them, so they are not drawn at random.
            "BGREWRITEAOF" | "BGSAVE" | "CLIENT" | "INFO" | "MIGRATE" | "OBJECT" => false,
            name if is_administrative(name.as_bytes()) => {
                self.deployment && plan.can(Ability::Settings)
            }
            _ if plan.real_time.is_some() && known.command.is(Flags::OTHER_CLOCK) => false,
            // With extreme numbers in the keys, a sum can be inexact whatever is added.
            _ if !plan.x87_floats
                && self.extreme_share > 0
                && known.takes(|arg| arg == Arg::Float) =>
            {
                false
            }
            _ => self.types.iter().any(|of| known.types.contains(&of.name)) || dice.one_in(10),
        }
    }

    fn weight(&self, known: &Known, dice: &mut Dice) -> usize {
        let has_key = known.takes(|arg| arg == Arg::Key);
        match dice.pick(&[2, 4, 10]) {
            _ if !has_key && known.command.writes => 1,
            weight if !has_key => weight / 2,
            weight if known.takes(is_time) => weight * 2,
            weight => weight,
        }
    }
}

fn setup(plan: &Plan, deployment: bool, seed: u64, dice: &mut Dice) -> Setup {
    let mut setup = Setup { seed: seed % 1000, ..Setup::default() };
    if plan.real_time.is_some() {
        return setup;
    }
    let ticks = dice.one_in(if deployment || plan.law.is_some() { 2 } else { 5 });
    setup.active_expiry = match (plan.law, plan.active_expiry) {
        (Some(Law::Sweep), _) => ActiveExpiry::Off,
        (_, Some(chosen)) => chosen,
        _ if ticks => ActiveExpiry::Complete,
        _ => ActiveExpiry::Off,
    };
    match dice.below(10) {
        0 => setup.clock = dice.pick(&AWKWARD_CLOCKS),
        1 | 2 => setup.clock.0 += dice.between(1, 999),
        _ => {}
    }
    if dice.one_in(8) && plan.can(Ability::Resp3) && plan.law != Some(Law::Script) {
        setup.protocol = Protocol::Resp3;
    }
    if dice.one_in(6) && plan.can(Ability::Thresholds) {
        setup.config.extend(lowered_thresholds(dice.pick(&[0, 0, 0, 2])));
    }
    match plan.law {
        Some(Law::Replica) => setup.replicas = 1,
        Some(Law::Restart) => setup.persistence = dice.pick(&[Persistence::Rdb, Persistence::Aof]),
        _ if deployment => {
            let replicas = dice.pick(&[0, 0, 1, 1, 1, 1, 2, 2]);
            setup.replicas = if plan.can(Ability::Replicas) { replicas } else { 0 };
            setup.persistence = dice.pick(&[
                Persistence::Rdb,
                Persistence::Rdb,
                Persistence::Aof,
                Persistence::Aof,
                Persistence::None,
            ]);
        }
        _ => {}
    }
    setup
}
