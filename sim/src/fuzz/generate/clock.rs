//! Timeouts and clock steps, aimed at one another.

use ttlsim_engine::commands::Arg;
use ttlsim_engine::{Bytes, Span, UnixMs};

use super::Plan;
use super::dice::Dice;
use super::guide::Guide;
use super::mix::Mix;
use crate::fuzz::generate::Law;
use crate::scenario::ActiveExpiry;
use crate::scenario::action::{Action, NodeId};
use crate::scenario::topology::TICK;

/// In milliseconds. Those around a half and a whole second try the rounding of `TTL`.
const TIMEOUTS: &[i64] = &[
    1, 2, 10, 100, 499, 500, 501, 999, 1000, 1001, 1500, 2000, 3000, 5000, 10_000, 100_000,
    86_400_000,
];
const STRIDES: &[i64] = &[1, 1, 10, 49, 50, 100, 100, 499, 500, 1000, 1000, 5000, 3_600_000];

/// On real time every wait takes that long, so a timeout is either shorter than one wait or never
/// reached.
const REAL_TIMEOUTS: &[i64] = &[20, 20, 100_000, 200_000];
const REAL_STRIDE: Span = Span::millis(40);

/// A sampled `advance` costs a real server every one of its ticks.
const LONGEST_SAMPLED: Span = Span::secs(3);
const LONGEST: Span = Span::secs(10 * 365 * 86_400);

/// The powers of two at which a count of milliseconds, or of seconds, outgrows some field.
const WIDTHS: &[u32] = &[31, 32, 46, 48, 53, 63, 63, 63, 64, 64];

pub struct Clock<'a> {
    pub plan: &'a Plan,
    pub mix: &'a Mix<'a>,
    pub guide: &'a Guide,
    pub dice: &'a mut Dice,
    pub node: NodeId,
}

impl Clock<'_> {
    fn now(&self) -> UnixMs {
        self.guide.now(self.node)
    }

    /// The time until a millisecond before, at or after a deadline that is no further than this.
    fn near_deadline(&mut self, earliest: Span, latest: Span) -> Option<Span> {
        let timeout = self.guide.node(self.node).next_timeout();
        let left =
            self.guide.deadlines(self.node).chain(timeout).map(|deadline| deadline - self.now());
        let within: Vec<_> = left.filter(|left| (earliest..=latest).contains(left)).collect();
        Some(self.dice.pick_if_any(&within)? + Span::millis(self.dice.pick(&[-1, 0, 0, 1, 1, 1])))
    }

    /// An argument of one of the four kinds that give a timeout.
    pub fn timeout(&mut self, kind: Arg) -> i64 {
        let aimed = match self.dice.below(20) {
            _ if self.plan.real_time.is_some() => Some(Span::millis(self.dice.pick(REAL_TIMEOUTS))),
            0..=2 => self.near_deadline(-LONGEST, LONGEST),
            3 | 4 => self.guide.topology().ticks(Span::secs(1)).nth(self.dice.below(3)),
            5 => Some(Span::millis(self.dice.pick(&[0, 0, -1, -1000, -10_000]))),
            _ => None,
        };
        let left = aimed.unwrap_or_else(|| Span::millis(self.dice.pick(TIMEOUTS)));
        let millis = if kind.is_absolute() { (self.now() + left).0 } else { left.as_millis() };
        (millis + kind.millis().unwrap_or(1) - 1).div_euclid(kind.millis().unwrap_or(1))
    }

    /// How long a blocking command may wait.
    pub fn block_timeout(&mut self, kind: Arg) -> Bytes {
        match if self.dice.one_in(4) { 0 } else { self.timeout(Arg::Millis).max(0) } {
            millis if kind == Arg::TimeoutMillis => millis.into(),
            millis if millis % 1000 == 0 => (millis / 1000).into(),
            millis => format!("{}.{:03}", millis / 1000, millis % 1000).into(),
        }
    }

    /// One whose duration or deadline is at the edge of some integer's range.
    pub fn extreme_timeout(&mut self, kind: Arg) -> i128 {
        let edge = (1_i128 << self.dice.pick(WIDTHS)) * self.dice.pick(&[1, 1, 1, -1]);
        let start = if !kind.is_absolute() && self.dice.one_in(2) { self.now().0 } else { 0 };
        let in_units = if self.dice.one_in(5) {
            edge
        } else {
            (edge - i128::from(start)) / i128::from(kind.millis().unwrap_or(1))
        };
        in_units + self.dice.pick(&[-1, -1, 0, 1, 10])
    }

    /// A step that moves the clock.
    pub fn stride(&mut self) -> Action {
        if self.plan.real_time.is_some() {
            return Action::Advance(REAL_STRIDE);
        }
        let alone = self.mix.deployment && self.mix.setup.replicas > 0 && self.dice.one_in(5);
        let node = alone.then_some(self.node);
        if self.mix.jumps_back && self.dice.one_in(5) {
            let back = self.near_deadline(-LONGEST, Span::millis(-2));
            return Action::Jump { node, by: back.unwrap_or_else(|| -self.any_stride()) };
        }
        let aimed =
            self.dice.percent(70).then(|| self.near_deadline(Span::ZERO, LONGEST)).flatten();
        let mut by = aimed.filter(|&by| by > Span::ZERO).unwrap_or_else(|| self.any_stride());
        if aimed.is_some() && self.dice.one_in(5) {
            // Far enough past the deadline for a tick to find the key dead.
            by += TICK;
        }
        let too_long =
            self.mix.setup.active_expiry == ActiveExpiry::Sampled && by > LONGEST_SAMPLED;
        let lawless = self.plan.law == Some(Law::Sweep) && self.ticks_at_a_deadline(by);
        // A jump has no tick, so it leaves dead keys even in a scenario with active expiry.
        if alone || too_long || lawless || self.dice.one_in(6) {
            Action::Jump { node, by }
        } else {
            Action::Advance(by)
        }
    }

    fn ticks_at_a_deadline(&self, span: Span) -> bool {
        let last_tick = self.guide.topology().ticks(span).next_back();
        last_tick
            .is_some_and(|tick| self.guide.deadlines(self.node).any(|at| at == self.now() + tick))
    }

    fn any_stride(&mut self) -> Span {
        Span::millis(self.dice.pick(STRIDES))
    }
}
