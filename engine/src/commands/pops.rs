//! Popping from the ends of a sorted set, and from the first of several keys that is alive.

use super::Arg::{self, Count, Counted, Key, OneOf, Optional, Token};
use super::lists::{END, End, positive};
use super::{Command, Flags, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::{int, parse_int};
use crate::store::{List, Slot, SortedSet, ValueType};
use crate::{Behaviour, Bytes, Reply};

const ONE_KEY: &[Arg] = &[Key, Optional(&[Count])];
pub const SCORE_END: Arg = OneOf(&[Token("MIN"), Token("MAX")]);
pub const COUNT: Arg = Optional(&[Token("COUNT"), Count]);

pub const COMMANDS: &[Command] = &[
    write("ZPOPMIN", -2, ONE_KEY, |cx, args| zpop(cx, args, End::Left))
        .since(5, 0)
        .with(Flags::FREES),
    write("ZPOPMAX", -2, ONE_KEY, |cx, args| zpop(cx, args, End::Right))
        .since(5, 0)
        .with(Flags::FREES),
    write("ZMPOP", -4, &[Counted(&[Key]), SCORE_END, COUNT], zmpop).since(7, 0).with(Flags::FREES),
    write("LMPOP", -4, &[Counted(&[Key]), END, COUNT], lmpop).since(7, 0).with(Flags::FREES),
];

/// Removes up to `count` members, from the lowest score if `end` is the left one.
pub fn pop_scored(
    cx: &mut Context,
    slot: Slot,
    end: End,
    count: usize,
) -> Fallible<Vec<[Reply; 2]>> {
    let set = cx.at::<SortedSet>(slot)?;
    let mut next = || {
        let (member, score) =
            if end == End::Left { set.iter().next() } else { set.iter().next_back() }?;
        let member = member.clone();
        set.remove(&member);
        Some((member, score))
    };
    let popped: Vec<_> = std::iter::from_fn(&mut next).take(count).collect();
    let key = cx.keys()[slot].key.clone();
    cx.took_from(&key, end.pick("zpopmin", "zpopmax"));
    Ok(popped.into_iter().map(|(member, score)| [member.into(), cx.score_reply(score)]).collect())
}

fn zpop(cx: &mut Context, args: &[Bytes], end: End) -> Fallible {
    let count = match &args[2..] {
        [] => None,
        [count] if positive(count).is_ok_and(|count| count > 0) => Some(positive(count)?),
        [count] if cx.meets(Behaviour::ZpopChecksCountFirst) => {
            return int(count).map(|_| Reply::Array(Vec::new()));
        }
        [count] => Some(positive(count)?),
        _ => return Err(errors::syntax()),
    };
    let found = cx.find_as::<SortedSet>(&args[1], Access::Write)?.filter(|_| count != Some(0));
    let popped = found.map(|slot| pop_scored(cx, slot, end, count.unwrap_or(1))).transpose()?;
    let pairs = popped.into_iter().flatten();
    Ok(if count.is_some() { cx.pairs_reply(pairs) } else { pairs.flatten().collect() })
}

/// The first of the keys that is alive, which must hold a `T`.
pub fn first_alive<T: ValueType>(cx: &mut Context, keys: &[Bytes]) -> Fallible<Option<Slot>> {
    keys.iter().find_map(|key| cx.find_as::<T>(key, Access::Write).transpose()).transpose()
}

/// What `LMPOP`, `ZMPOP` or one of their blocking forms is to pop.
pub struct MultiPop<'a> {
    pub keys: &'a [Bytes],
    end: End,
    count: usize,
}

impl<'a> MultiPop<'a> {
    /// `words` start with the number of keys.
    pub fn parse(words: &'a [Bytes], [left, right]: [&str; 2]) -> Fallible<Self> {
        let above_zero = |word: &Bytes, what: &str| {
            let number = parse_int(word).filter(|&number| number > 0);
            number
                .map(|it| it as usize)
                .ok_or_else(|| err(&format!("{what} should be greater than 0")))
        };
        let split = words[1..].split_at_checked(above_zero(&words[0], "numkeys")?);
        let Some((keys, [end, options @ ..])) = split else { return Err(errors::syntax()) };
        let end =
            end.choose([(left, End::Left), (right, End::Right)]).ok_or_else(errors::syntax)?;
        let count = match options {
            [] => 1,
            [word, count, rest @ ..] if word.is("COUNT") => Some(above_zero(count, "count")?)
                .filter(|_| rest.is_empty())
                .ok_or_else(errors::syntax)?,
            _ => return Err(errors::syntax()),
        };
        Ok(Self { keys, end, count })
    }

    pub fn take_members(&self, cx: &mut Context, slot: Slot) -> Fallible {
        let (&Self { end, count, .. }, key) = (self, cx.keys()[slot].key.clone());
        let popped = pop_scored(cx, slot, end, count)?.into_iter().map(Reply::from_iter).collect();
        from_key(cx, end.pick("ZPOPMIN", "ZPOPMAX"), key, popped)
    }

    pub fn take_elements(&self, cx: &mut Context, slot: Slot) -> Fallible {
        let (&Self { end, count, .. }, key) = (self, cx.keys()[slot].key.clone());
        let list = cx.at::<List>(slot)?;
        let popped = std::iter::from_fn(|| end.pop(list)).take(count).map(Reply::Bulk).collect();
        cx.took_from(&key, end.pick("lpop", "rpop"));
        from_key(cx, end.pick("LPOP", "RPOP"), key, popped)
    }
}

/// Propagates a pop of exactly these items, and gives them after their key.
fn from_key(cx: &mut Context, command: &str, key: Bytes, popped: Vec<Reply>) -> Fallible {
    cx.propagate_as([command.into(), key.clone(), (popped.len() as i64).into()]);
    Ok(Reply::Array(vec![key.into(), Reply::Array(popped)]))
}

fn zmpop(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let pop = MultiPop::parse(&args[1..], ["MIN", "MAX"])?;
    let found = first_alive::<SortedSet>(cx, pop.keys)?;
    found.map_or(Ok(cx.nil_array()), |slot| pop.take_members(cx, slot))
}

fn lmpop(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let pop = MultiPop::parse(&args[1..], ["LEFT", "RIGHT"])?;
    let found = first_alive::<List>(cx, pop.keys)?;
    found.map_or(Ok(cx.nil_array()), |slot| pop.take_elements(cx, slot))
}
