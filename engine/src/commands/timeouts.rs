//! The four ways to spell a timeout, and the options that many commands share.

use super::Arg::{self, Millis, Seconds, Seq, Token, UnixMillis, UnixSeconds};
use crate::context::Context;
use crate::errors::{Fallible, err, err_with};
use crate::numbers::int;
use crate::{Behaviour, Bytes, Reply, UnixMs};

pub const EX: Arg = Seq(&[Token("EX"), Seconds]);
pub const PX: Arg = Seq(&[Token("PX"), Millis]);
pub const EXAT: Arg = Seq(&[Token("EXAT"), UnixSeconds]);
pub const PXAT: Arg = Seq(&[Token("PXAT"), UnixMillis]);
pub const TIMEOUT_OR_KEEP: Arg = Arg::OneOf(&[EX, PX, EXAT, PXAT, Token("KEEPTTL")]);
pub const TIMEOUT_OR_PERSIST: Arg = Arg::OneOf(&[EX, PX, EXAT, PXAT, Token("PERSIST")]);

/// The unit of a time in a command or a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Seconds,
    Millis,
    UnixSeconds,
    UnixMillis,
}

impl Unit {
    #[inline]
    fn of(arg: Arg) -> Self {
        match arg {
            Seconds => Self::Seconds,
            Millis => Self::Millis,
            UnixSeconds => Self::UnixSeconds,
            _ => Self::UnixMillis,
        }
    }

    #[inline]
    pub fn of_option(word: &Bytes) -> Option<Self> {
        word.choose([("EX", Seconds), ("PX", Millis), ("EXAT", UnixSeconds), ("PXAT", UnixMillis)])
            .map(Self::of)
    }

    pub fn millis(self) -> i64 {
        if matches!(self, Self::Seconds | Self::UnixSeconds) { 1000 } else { 1 }
    }

    pub fn is_relative(self) -> bool {
        matches!(self, Self::Seconds | Self::Millis)
    }

    /// The time that it counts from.
    pub fn origin(self, now: UnixMs) -> UnixMs {
        if self.is_relative() { now } else { UnixMs(0) }
    }

    /// The time that `count` of these stand for, unless it overflows.
    #[inline]
    pub fn deadline(self, count: i64, now: UnixMs) -> Option<UnixMs> {
        count.checked_mul(self.millis())?.checked_add(self.origin(now).0).map(UnixMs)
    }
}

/// What a command's options say about the timeout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timeout<'a> {
    #[default]
    Unspecified,
    /// `KEEPTTL`
    Keep,
    /// `PERSIST`
    Persist,
    Given(Unit, &'a Bytes),
}

impl<'a> Timeout<'a> {
    /// Takes in the option that starts with `word`, and its number from `rest`. An option can be
    /// repeated, but not mixed with another. `bare` is the command's one option without a number.
    #[inline]
    pub fn join(
        &mut self,
        word: &Bytes,
        rest: &mut impl Iterator<Item = &'a Bytes>,
        bare: Self,
    ) -> Option<()> {
        let later = match Unit::of_option(word) {
            Some(unit) => Self::Given(unit, rest.next()?),
            None => {
                word.is(if bare == Self::Keep { "KEEPTTL" } else { "PERSIST" }).then_some(bare)?
            }
        };
        let agrees = match (*self, later) {
            (Self::Unspecified, _) => true,
            (Self::Given(first, _), Self::Given(second, _)) => first == second,
            (earlier, _) => earlier == later,
        };
        agrees.then(|| *self = later)
    }

    /// The deadline that it gives, as `SET` checks it: the number must be positive.
    #[inline]
    pub fn deadline(self, cx: &mut Context) -> Fallible<Option<UnixMs>> {
        let Self::Given(unit, count) = self else { return Ok(None) };
        let count = int(count)?;
        match unit.deadline(count, cx.now).filter(|_| count > 0) {
            Some(deadline) => Ok(Some(cx.as_stored(deadline))),
            None => Err(cx.invalid_expire_time()),
        }
    }
}

/// `NX`, `XX`, `GT` and `LT`, of `EXPIRE` and `HEXPIRE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Condition {
    pub nx: bool,
    pub xx: bool,
    pub gt: bool,
    pub lt: bool,
}

impl Condition {
    pub const SYNTAX: &[Arg] = &[Token("NX"), Token("XX"), Token("GT"), Token("LT")];

    #[inline]
    pub fn parse(words: &[Bytes]) -> Fallible<Self> {
        let mut condition = Self::default();
        if let Some(word) = words.iter().find(|word| !condition.add(word)) {
            return Err(err_with("Unsupported option ", word, ""));
        }
        condition.check().map(|()| condition)
    }

    /// How many of the four are given.
    pub fn count(self) -> usize {
        [self.nx, self.xx, self.gt, self.lt].into_iter().filter(|&given| given).count()
    }

    /// Adds the word, if it is one of the four.
    pub fn add(&mut self, word: &Bytes) -> bool {
        let Self { nx, xx, gt, lt } = self;
        word.choose([("NX", nx), ("XX", xx), ("GT", gt), ("LT", lt)])
            .map(|flag| *flag = true)
            .is_some()
    }

    pub fn check(self) -> Fallible<()> {
        if self.nx && (self.xx || self.gt || self.lt) {
            return Err(err("NX and XX, GT or LT options at the same time are not compatible"));
        }
        if self.gt && self.lt {
            return Err(err("GT and LT options at the same time are not compatible"));
        }
        Ok(())
    }

    /// No deadline counts as an infinitely late one.
    #[inline]
    pub fn allows(self, current: Option<UnixMs>, new: UnixMs) -> bool {
        match current {
            None => !self.xx && !self.gt,
            Some(current) => !self.nx && (!self.gt || new > current) && (!self.lt || new < current),
        }
    }
}

impl Context<'_> {
    /// The unit that the running command's row gives to its reply, or to the number after its key.
    #[inline]
    pub(super) fn unit(&self) -> Unit {
        let row = self.command.expect("a command is running");
        Unit::of(row.reply_unit.unwrap_or_else(|| row.syntax[1]))
    }

    #[cold]
    pub(super) fn invalid_expire_time(&mut self) -> Reply {
        let capitals = self.meets(Behaviour::CapitalSetexError);
        let name = if capitals { self.name().to_owned() } else { self.name_in_error() };
        err(&format!("invalid expire time in {name}"))
    }

    /// The running command's name, as the release's errors spell it.
    pub(super) fn name_in_error(&mut self) -> String {
        let name = self.name().to_lowercase();
        if self.meets(Behaviour::BareCommandNames) { name } else { format!("'{name}' command") }
    }

    /// The options with their last timeout turned into `PXAT` and the deadline.
    pub(super) fn with_exact_deadline(
        &mut self,
        options: &[Bytes],
        deadline: UnixMs,
    ) -> Vec<Bytes> {
        let is_timeout = |word: &Bytes| Unit::of_option(word).is_some();
        let mut options = options.to_vec();
        let (Some(first), Some(last)) =
            (options.iter().position(is_timeout), options.iter().rposition(is_timeout))
        else {
            return options;
        };
        (options[last], options[last + 1]) = ("PXAT".into(), deadline.0.into());
        if first < last && !self.meets(Behaviour::RepeatedTimeoutIsLost) {
            options[first..last]
                .iter_mut()
                .filter(|word| is_timeout(word))
                .for_each(|word| *word = "PXAT".into());
        }
        options
    }

    /// A release that counts whole seconds keeps a key through the last millisecond of its second.
    #[inline]
    pub(super) fn as_stored(&mut self, deadline: UnixMs) -> UnixMs {
        if self.meets(Behaviour::WholeSeconds) {
            return UnixMs((deadline.0 / 1000 * 1000).saturating_add(999));
        }
        deadline
    }
}
