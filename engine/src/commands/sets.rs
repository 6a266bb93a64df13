//! Sets. Storing a result replaces the destination, timeout and all.

use super::Arg::{self, Count, Counted, Key, Member, Optional, Repeat, Token};
use super::lists::{limit, positive};
use super::{Command, Flags, Order, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::store::{Set, Slot, ValueType};
use crate::{Bytes, Reply};

const MEMBERS: &[Arg] = &[Key, Repeat(&[Member])];
const SOURCES: &[Arg] = &[Repeat(&[Key])];
const STORE: &[Arg] = &[Key, Repeat(&[Key])];
pub const CARD: &[Arg] = &[Counted(&[Key]), Optional(&[Token("LIMIT"), Count])];

pub const COMMANDS: &[Command] = &[
    write("SADD", -3, MEMBERS, |cx, args| add(cx, &args[1], &args[2..])),
    write("SREM", -3, MEMBERS, srem).with(Flags::FREES),
    write("SMOVE", 4, &[Key, Key, Member], smove),
    write("SUNIONSTORE", -3, STORE, |cx, args| store(cx, args, Algebra::Union, "sunionstore")),
    write("SINTERSTORE", -3, STORE, |cx, args| {
        store(cx, args, Algebra::Intersection, "sinterstore")
    }),
    write("SDIFFSTORE", -3, STORE, |cx, args| store(cx, args, Algebra::Difference, "sdiffstore")),
    read("SUNION", -2, SOURCES, |cx, args| list(cx, args, Algebra::Union)).unordered(Order::Items),
    read("SINTER", -2, SOURCES, |cx, args| list(cx, args, Algebra::Intersection))
        .unordered(Order::Items),
    read("SDIFF", -2, SOURCES, |cx, args| list(cx, args, Algebra::Difference))
        .unordered(Order::Items),
    read("SMEMBERS", 2, &[Key], |cx, args| list(cx, args, Algebra::Union)).unordered(Order::Items),
    read("SINTERCARD", -3, CARD, sintercard).since(7, 0),
    read("SMISMEMBER", -3, MEMBERS, smismember).since(6, 2),
    read("SCARD", 2, &[Key], |cx, args| Ok(cx.read(&args[1])?.map_or(0, Set::len).into())),
    read("SISMEMBER", 3, &[Key, Member], |cx, args| {
        Ok(cx.read::<Set>(&args[1])?.is_some_and(|set| set.contains(&args[2])).into())
    }),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Algebra {
    Union,
    Intersection,
    Difference,
}

fn add(cx: &mut Context, key: &Bytes, members: &[Bytes]) -> Fallible {
    let set = cx.write_or_create::<Set>(key)?;
    let added = members.iter().filter(|&member| set.insert(member.clone())).count();
    if added > 0 {
        cx.wrote(key, "sadd");
    }
    Ok(added.into())
}

fn srem(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(set) = cx.write::<Set>(&args[1])? else { return Ok(Reply::Int(0)) };
    let removed = args[2..].iter().filter(|&member| set.remove(member)).count();
    cx.removed(&args[1], removed, "srem")
}

fn smismember(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let set = cx.read::<Set>(&args[1])?;
    Ok(args[2..].iter().map(|member| set.is_some_and(|set| set.contains(member))).collect())
}

fn smove(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (from, to, member) = (&args[1], &args[2], &args[3]);
    let (source, target) = (cx.find(from, Access::Write), cx.find(to, Access::Write));
    let Some(source) = source else { return Ok(Reply::Int(0)) };
    target.map(|slot| cx.at::<Set>(slot)).transpose()?;
    let set = cx.at::<Set>(source)?;
    let is_member = set.contains(member);
    if is_member && from != to {
        set.remove(member);
        cx.took_from(from, "srem");
        add(cx, to, &args[3..])?;
    }
    Ok(is_member.into())
}

fn combine(cx: &mut Context, keys: &[Bytes], algebra: Algebra) -> Fallible<Set> {
    let found = keys.iter().map(|key| cx.find_as::<Set>(key, Access::Read));
    let found = found.collect::<Fallible<Vec<Option<Slot>>>>()?;
    let (none, mut result) = (Set::new(), Set::new());
    for (place, slot) in found.into_iter().enumerate() {
        let set = slot.map_or(Ok(&none), |slot| cx.at::<Set>(slot).map(|set| &*set))?;
        if place == 0 || algebra == Algebra::Union {
            result.extend(set.iter().cloned());
        } else {
            result.retain(|member| set.contains(member) == (algebra == Algebra::Intersection));
        }
    }
    Ok(result)
}

fn list(cx: &mut Context, args: &[Bytes], algebra: Algebra) -> Fallible {
    let members = combine(cx, &args[1..], algebra)?;
    Ok(cx.set_reply(members.into_iter().map(Reply::Bulk).collect()))
}

/// The last `LIMIT` among options that are all `LIMIT`.
pub fn card_limit(options: &[Bytes]) -> Fallible<usize> {
    options.chunks(2).try_fold(usize::MAX, |_, option| match option {
        [name, word] if name.is("LIMIT") => limit("LIMIT", word),
        _ => Err(errors::syntax()),
    })
}

fn sintercard(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let count = positive(&args[1]).ok().filter(|&count| count > 0);
    let split =
        args[2..].split_at_checked(count.ok_or_else(|| err("numkeys should be greater than 0"))?);
    let (keys, options) =
        split.ok_or_else(|| err("Number of keys can't be greater than number of args"))?;
    let most = card_limit(options)?;
    Ok(combine(cx, keys, Algebra::Intersection)?.len().min(most).into())
}

fn store(cx: &mut Context, args: &[Bytes], algebra: Algebra, event: &'static str) -> Fallible {
    let result = combine(cx, &args[2..], algebra)?;
    let len = result.len();
    cx.store_result(&args[1], result.into_value(), len, event)
}
