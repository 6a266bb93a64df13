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

impl Add<Span> for UnixMs {
    type Output = UnixMs;

    fn add(self, span: Span) -> UnixMs {
        UnixMs(self.0.saturating_add(span.0))
    }
}

impl AddAssign<Span> for UnixMs {
    fn add_assign(&mut self, span: Span) {
        *self = *self + span;
    }
}

impl Sub<Span> for UnixMs {
    type Output = UnixMs;

    fn sub(self, span: Span) -> UnixMs {
        UnixMs(self.0.saturating_sub(span.0))
    }
}

impl Sub for UnixMs {
    type Output = Span;

    fn sub(self, earlier: UnixMs) -> Span {
        Span(self.0.saturating_sub(earlier.0))
    }
}

impl Add for Span {
    type Output = Span;

    fn add(self, other: Span) -> Span {
        Span(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Span {
    fn add_assign(&mut self, other: Span) {
        *self = *self + other;
    }
}

impl Sub for Span {
    type Output = Span;

    fn sub(self, other: Span) -> Span {
        Span(self.0.saturating_sub(other.0))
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
