//! `INCREX`: a bounded increment and a timeout in one command, for rate limiters.

use rustc_apfloat::Float as _;

use super::Arg::{self, Float, Int, Key, OneOf, Options, Seq, Token};
use super::timeouts::{TIMEOUT_OR_PERSIST, Timeout};
use super::{Command, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::{self, LongDouble, format_long_double};
use crate::profile::releases::redis;
use crate::{Bytes, Reply, Value};

const OPTIONS: Arg = Options(&[
    OneOf(&[Seq(&[Token("BYINT"), Int]), Seq(&[Token("BYFLOAT"), Float])]),
    Seq(&[Token("LBOUND"), Int]),
    Seq(&[Token("UBOUND"), Int]),
    Token("SATURATE"),
    TIMEOUT_OR_PERSIST,
    Token("ENX"),
]);

pub const COMMANDS: &[Command] =
    &[write("INCREX", -2, &[Key, OPTIONS], increx).only(redis(8, 8, 0))];

/// What the command needs of integers and of floats.
trait Number: Copy + PartialOrd {
    /// Ends the error "value is not ...".
    const KIND: &str;
    const EVENT: &str;
    fn range() -> (Self, Self);
    fn parse(word: &[u8]) -> Option<Self>;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn text(self) -> Bytes;
    fn reply(self, cx: &Context) -> Reply;
}

/// Wide enough that a sum of two stored integers cannot overflow.
impl Number for i128 {
    const KIND: &str = "an integer or out of range";
    const EVENT: &str = "incrby";

    fn range() -> (Self, Self) {
        (i64::MIN.into(), i64::MAX.into())
    }

    fn parse(word: &[u8]) -> Option<Self> {
        numbers::parse_int(word).map(Self::from)
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn minus(self, other: Self) -> Self {
        self - other
    }

    fn text(self) -> Bytes {
        (self as i64).into()
    }

    fn reply(self, _: &Context) -> Reply {
        Reply::Int(self as i64)
    }
}

impl Number for LongDouble {
    const KIND: &str = "a valid float";
    const EVENT: &str = "incrbyfloat";

    fn range() -> (Self, Self) {
        (-Self::largest(), Self::largest())
    }

    fn parse(word: &[u8]) -> Option<Self> {
        numbers::parse_long_double(word)
    }

    fn plus(self, other: Self) -> Self {
        (self + other).value
    }

    fn minus(self, other: Self) -> Self {
        (self - other).value
    }

    fn text(self) -> Bytes {
        format_long_double(self)
    }

    fn reply(self, cx: &Context) -> Reply {
        match numbers::parse_double(&self.text()) {
            Some((number, _)) if cx.speaks_resp3() => Reply::double(number),
            _ => Reply::Bulk(self.text()),
        }
    }
}

fn number<N: Number>(word: &[u8], what: &str) -> Fallible<N> {
    N::parse(word).ok_or_else(|| err(&format!("{what} is not {}", N::KIND)))
}

fn is_in_range<N: Number>(number: N) -> bool {
    (N::range().0..=N::range().1).contains(&number)
}

#[derive(Default)]
struct Request<'a> {
    by_int: Option<i128>,
    by_float: Option<LongDouble>,
    lower: Option<&'a Bytes>,
    upper: Option<&'a Bytes>,
    saturate: bool,
    timeout: Timeout<'a>,
    /// `ENX`: a timeout that is there stays.
    only_first_timeout: bool,
}

fn parse(words: &[Bytes]) -> Fallible<Request<'_>> {
    let (mut request, mut words) = (Request::default(), words.iter());
    while let Some(word) = words.next() {
        let has_step = request.by_int.is_some() || request.by_float.is_some();
        let mut operand = || words.next().ok_or_else(errors::syntax);
        if word.is("BYINT") && !has_step {
            request.by_int = Some(number(operand()?, "Increment")?);
        } else if word.is("BYFLOAT") && !has_step {
            let step = Some(number(operand()?, "Increment")?).filter(|&step| is_in_range(step));
            request.by_float =
                Some(step.ok_or_else(|| err("BYFLOAT increment cannot be Infinity"))?);
        } else if word.is("LBOUND") && request.lower.is_none() {
            request.lower = Some(operand()?);
        } else if word.is("UBOUND") && request.upper.is_none() {
            request.upper = Some(operand()?);
        } else if word.is("SATURATE") && !request.saturate {
            request.saturate = true;
        } else if word.is("ENX") && !request.only_first_timeout {
            request.only_first_timeout = true;
        } else if request.timeout == Timeout::Unspecified {
            request.timeout.join(word, &mut words, Timeout::Persist).ok_or_else(errors::syntax)?;
        } else {
            return Err(errors::syntax());
        }
        if request.only_first_timeout && request.timeout == Timeout::Persist {
            return Err(errors::syntax());
        }
    }
    Ok(request)
}

fn increx(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let request = parse(&args[2..])?;
    match request.by_float {
        Some(step) => increment(cx, &args[1], &request, step),
        None => increment(cx, &args[1], &request, request.by_int.unwrap_or(1)),
    }
}

fn increment<N: Number>(cx: &mut Context, key: &Bytes, request: &Request, step: N) -> Fallible {
    let lower = request.lower.map_or(Ok(N::range().0), |word| number(word, "LBOUND"))?;
    let upper = request.upper.map_or(Ok(N::range().1), |word| number(word, "UBOUND"))?;
    if lower > upper {
        return Err(err("LBOUND can't be greater than UBOUND"));
    }
    if request.only_first_timeout && request.timeout == Timeout::Unspecified {
        return Err(err("ENX flag requires an expiration"));
    }
    let deadline = request.timeout.deadline(cx)?;

    let found = cx.find(key, Access::Write);
    let zero = step.minus(step);
    let old = found.map_or(Ok(zero), |slot| number(cx.at::<Bytes>(slot)?, "value"))?;
    if !is_in_range(old) {
        return Err(err("value cannot be Infinity"));
    }
    let new = match old.plus(step) {
        sum if (lower..=upper).contains(&sum) => sum,
        _ if !request.saturate => return Ok(Reply::Array(vec![old.reply(cx), zero.reply(cx)])),
        sum if sum < lower => lower,
        _ => upper,
    };
    if !is_in_range(new.minus(old)) {
        let is_float = request.by_float.is_some();
        return Err(err(if is_float {
            "applied increment would be Infinity"
        } else {
            "applied increment would overflow"
        }));
    }
    let reply = Reply::Array(vec![new.reply(cx), new.minus(old).reply(cx)]);

    let is_volatile = found.and_then(|slot| cx.deadline(slot)).is_some();
    let deadline = deadline.filter(|_| !(request.only_first_timeout && is_volatile));
    if deadline.is_some_and(|deadline| cx.is_past(deadline)) {
        cx.count_skipped_write(found);
        found.into_iter().for_each(|slot| cx.expire_at_once(slot));
        return Ok(reply);
    }
    let slot = cx.put(key, found, Value::String(new.text()));
    cx.wrote(key, N::EVENT);
    let mut words = vec!["SET".into(), key.clone(), new.text()];
    if let Some(deadline) = deadline {
        cx.set_deadline(slot, deadline);
        cx.notify("expire", key);
        words.extend(["PXAT".into(), deadline.0.into()]);
    } else if request.timeout != Timeout::Persist {
        words.push("KEEPTTL".into());
    } else if cx.keys_mut().deadlines.remove(slot).is_some() {
        cx.notify("persist", key);
    }
    cx.propagate_as(words);
    Ok(reply)
}
