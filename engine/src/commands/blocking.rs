//! The pops and moves that wait when their keys are missing. Each is propagated as the command that
//! does the same without waiting.

use rustc_apfloat::{Float, Round, Status};

use super::Arg::{self, Counted, Key, Repeat, Timeout};
use super::lists::{self, END, End};
use super::pops::{self, COUNT, MultiPop, SCORE_END};
use super::{Command, Flags, Handler, write};
use crate::blocking::{Awaited, Wait};
use crate::context::Context;
use crate::errors::{Fallible, err};
use crate::numbers::{LongDouble, parse_long_double};
use crate::store::{List, Slot, SortedSet, ValueType};
use crate::{Behaviour, Bytes, Reply, UnixMs};

const KEYS: &[Arg] = &[Repeat(&[Key]), Timeout];

pub const COMMANDS: &[Command] = &[
    pop("BLPOP", -3, KEYS, |cx, args| pop_element(cx, args, End::Left)),
    pop("BRPOP", -3, KEYS, |cx, args| pop_element(cx, args, End::Right)),
    pop("BZPOPMIN", -3, KEYS, |cx, args| pop_member(cx, args, End::Left)).since(5, 0),
    pop("BZPOPMAX", -3, KEYS, |cx, args| pop_member(cx, args, End::Right)).since(5, 0),
    pop("BLMPOP", -5, &[Timeout, Counted(&[Key]), END, COUNT], blmpop).since(7, 0),
    pop("BZMPOP", -5, &[Timeout, Counted(&[Key]), SCORE_END, COUNT], bzmpop).since(7, 0),
    write("BLMOVE", 6, &[Key, Key, END, END, Timeout], blmove).since(6, 2).with(Flags::BLOCKS),
    write("BRPOPLPUSH", 4, &[Key, Key, Timeout], |cx, args| {
        transfer(cx, args, [End::Right, End::Left], "RPOPLPUSH", &[])
    })
    .since(2, 2)
    .with(Flags::BLOCKS),
];

const fn pop(name: &'static str, arity: i8, syntax: &'static [Arg], handler: Handler) -> Command {
    write(name, arity, syntax, handler).with(Flags::BLOCKS.union(Flags::FREES))
}

impl Context<'_> {
    /// Whether the release keeps scripts from calling this command because it may block.
    pub(crate) fn bars_blocking_call(&mut self, command: &Command) -> bool {
        command.syntax.last() == Some(&Timeout) && self.meets(Behaviour::ScriptsRefuseBlockingPops)
    }

    /// The deadline of a wait of this many milliseconds. Zero stands for none.
    pub(crate) fn wait_deadline(&mut self, millis: i64) -> Fallible<Option<UnixMs>> {
        match self.now.0.checked_add(millis) {
            _ if millis < 0 => Err(err("timeout is negative")),
            None if !self.meets(Behaviour::BlockTimeoutOverflows) => Err(out_of_range()),
            deadline => Ok(deadline.filter(|_| millis > 0).map(UnixMs)),
        }
    }
}

fn out_of_range() -> Reply {
    err("timeout is out of range")
}

/// The deadline for a timeout in seconds, which a server multiplies as a `long double`.
fn deadline(cx: &mut Context, word: &Bytes) -> Fallible<Option<UnixMs>> {
    if cx.node.profile.is_historic() {
        return Err(cx.unmodelled(format!("{} in {}", cx.name(), cx.node.profile)));
    }
    let seconds =
        parse_long_double(word).ok_or_else(|| err("timeout is not a float or out of range"))?;
    let millis = (seconds * LongDouble::from_i128(1000).value).value;
    let [up, down] = [Round::TowardPositive, Round::TowardZero]
        .map(|round| millis.to_i128_r(64, round, &mut false));
    let rounds_down = up.value != down.value && cx.meets(Behaviour::BlockTimeoutRoundsDown);
    if !up.status.contains(Status::INVALID_OP) {
        cx.wait_deadline(if rounds_down { down.value } else { up.value } as i64)
    } else if millis.is_negative() || cx.meets(Behaviour::BlockTimeoutOverflows) {
        // The processor converts a number that does not fit to the least integer.
        cx.wait_deadline(i64::MIN)
    } else {
        Err(out_of_range())
    }
}

/// Takes from the first of the keys that is alive, or else waits for any of them.
fn take_or_wait<T: ValueType>(
    cx: &mut Context,
    args: &[Bytes],
    (keys, timeout, awaited): (&[Bytes], &Bytes, Awaited),
    take: impl FnOnce(&mut Context, Slot) -> Fallible,
) -> Fallible {
    let (deadline, offered) = (deadline(cx, timeout)?, cx.offered_key());
    let candidates = if offered.is_some() { offered.as_slice() } else { keys };
    if let Some(slot) = pops::first_alive::<T>(cx, candidates)? {
        return take(cx, slot);
    }
    let is_lax = cx.name() == "BZMPOP" && cx.meets(Behaviour::BzmpopWaitsForEveryWord);
    let keys = if is_lax { &args[1..args.len() - 1] } else { keys };
    cx.block(Wait { args: args.to_vec(), keys: keys.to_vec(), awaited, in_group: false, deadline })
}

fn pop_element(cx: &mut Context, args: &[Bytes], end: End) -> Fallible {
    let (timeout, keys) = args[1..].split_last().expect("the arity is checked");
    take_or_wait::<List>(cx, args, (keys, timeout, Awaited::List), |cx, slot| {
        let (key, element) = (cx.keys()[slot].key.clone(), end.pop(cx.at(slot)?));
        cx.took_from(&key, end.pick("lpop", "rpop"));
        cx.propagate_as([end.pick("LPOP", "RPOP").into(), key.clone()]);
        Ok(Reply::Array(vec![key.into(), element.into()]))
    })
}

fn pop_member(cx: &mut Context, args: &[Bytes], end: End) -> Fallible {
    let (timeout, keys) = args[1..].split_last().expect("the arity is checked");
    take_or_wait::<SortedSet>(cx, args, (keys, timeout, Awaited::SortedSet), |cx, slot| {
        let (key, popped) = (cx.keys()[slot].key.clone(), pops::pop_scored(cx, slot, end, 1)?);
        cx.propagate_as([end.pick("ZPOPMIN", "ZPOPMAX").into(), key.clone()]);
        Ok([key.into()].into_iter().chain(popped.into_iter().flatten()).collect())
    })
}

fn blmpop(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let pop = MultiPop::parse(&args[2..], ["LEFT", "RIGHT"])?;
    let take = |cx: &mut Context, slot| pop.take_elements(cx, slot);
    take_or_wait::<List>(cx, args, (pop.keys, &args[1], Awaited::List), take)
}

fn bzmpop(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let pop = MultiPop::parse(&args[2..], ["MIN", "MAX"])?;
    let take = |cx: &mut Context, slot| pop.take_members(cx, slot);
    take_or_wait::<SortedSet>(cx, args, (pop.keys, &args[1], Awaited::SortedSet), take)
}

fn blmove(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let ends = [End::parse(&args[3])?, End::parse(&args[4])?];
    // A release that serves the client directly has kept the ends, and not the client's words.
    let own_words = ends.map(|end| end.pick("left", "right").into());
    let words = if cx.offered_key().is_some() { &own_words } else { &args[3..5] };
    transfer(cx, args, ends, "LMOVE", words)
}

/// `name` and `options` are those of the command that is propagated.
fn transfer(
    cx: &mut Context,
    args: &[Bytes],
    [from, to]: [End; 2],
    name: &'static str,
    options: &[Bytes],
) -> Fallible {
    let source = (&args[1..2], &args[args.len() - 1], Awaited::List);
    let reply = take_or_wait::<List>(cx, args, source, |cx, _| {
        let element = lists::transfer(cx, args, from, to)?;
        cx.propagate_as([&[name.into()], &args[1..3], options].concat());
        Ok(element)
    })?;
    Ok(if reply == Reply::NilArray && !cx.may_wait() { Reply::Nil } else { reply })
}
