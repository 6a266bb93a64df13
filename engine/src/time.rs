//! Times and durations, in the milliseconds that Redis counts.

use std::fmt;
use std::ops::{Add, AddAssign, Neg, Sub};

/// A reading of the wall clock: milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnixMs(pub i64);

/// A length of time. It can be negative, because a wall clock can be set back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(i64);

impl Span {
    pub const ZERO: Span = Span(0);

    pub const fn millis(millis: i64) -> Self {
        Self(millis)
    }

    pub const fn secs(secs: i64) -> Self {
        Self(secs.saturating_mul(1000))
    }

    pub const fn as_millis(self) -> i64 {
        self.0
    }
}

/// Time arithmetic stops at the ends of the range, and never overflows.
macro_rules! saturating {
    ($($operator:ident $method:ident $by:ident: $left:ident, $right:ident => $output:ident;)*) => {$(
        impl $operator<$right> for $left {
            type Output = $output;

            fn $method(self, right: $right) -> $output {
                $output(self.0.$by(right.0))
            }
        }
    )*};
}

saturating! {
    Add add saturating_add: UnixMs, Span => UnixMs;
    Add add saturating_add: Span, Span => Span;
    Sub sub saturating_sub: UnixMs, Span => UnixMs;
    Sub sub saturating_sub: UnixMs, UnixMs => Span;
    Sub sub saturating_sub: Span, Span => Span;
}

impl AddAssign<Span> for UnixMs {
    fn add_assign(&mut self, span: Span) {
        *self = *self + span;
    }
}

impl AddAssign for Span {
    fn add_assign(&mut self, other: Span) {
        *self = *self + other;
    }
}

impl Neg for Span {
    type Output = Span;

    fn neg(self) -> Span {
        Span(self.0.saturating_neg())
    }
}

impl fmt::Display for UnixMs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// In the largest unit that divides it, as a scenario would spell it: `1500ms`, `10s`, `-2h`.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNITS: [(i64, &str); 4] =
            [(86_400_000, "d"), (3_600_000, "h"), (60_000, "m"), (1000, "s")];
        let divides = |&(size, _): &(i64, &str)| self.0 != 0 && self.0 % size == 0;
        let (size, unit) = UNITS.into_iter().find(divides).unwrap_or((1, "ms"));
        write!(f, "{}{unit}", self.0 / size)
    }
}
