//! Scanning a collection, and drawing from it at random.
//!
//! What a server comes across depends on its hash table. With a witness the node gives the same
//! reply, if the collection allows that. Without one it answers whole, or draws by its seed.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Arg::{self, Count, Cursor, Index, Key, Optional, Options, Pattern, Seq, Token};
use super::lists::positive;
use super::scan::{Filter, cursor};
use super::{Command, Flags, Order, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::{format_double, int};
use crate::store::{Hash, Set, Slot, SortedSet, ValueType};
use crate::{Behaviour, Bytes, Reply, Value};

const MATCH: Arg = Seq(&[Token("MATCH"), Pattern]);
const COUNT: Arg = Seq(&[Token("COUNT"), Count]);

pub const COMMANDS: &[Command] = &[
    read("SSCAN", -3, &[Key, Cursor, Options(&[MATCH, COUNT])], scan::<Set>)
        .since(2, 8)
        .drawn(Order::Scan),
    read("HSCAN", -3, &[Key, Cursor, Options(&[MATCH, COUNT, Token("NOVALUES")])], scan::<Hash>)
        .since(2, 8)
        .drawn(Order::PairScan),
    read(
        "ZSCAN",
        -3,
        &[Key, Cursor, Options(&[MATCH, COUNT, Token("NOSCORES")])],
        scan::<SortedSet>,
    )
    .since(2, 8)
    .drawn(Order::PairScan),
    read("SRANDMEMBER", -2, &[Key, Optional(&[Index])], |cx, args| sample::<Set>(cx, args, None))
        .drawn(Order::Items),
    read(
        "HRANDFIELD",
        -2,
        &[Key, Optional(&[Index, Optional(&[Token("WITHVALUES")])])],
        |cx, args| sample::<Hash>(cx, args, Some("WITHVALUES")),
    )
    .since(6, 2)
    .drawn(Order::Sample),
    read(
        "ZRANDMEMBER",
        -2,
        &[Key, Optional(&[Index, Optional(&[Token("WITHSCORES")])])],
        |cx, args| sample::<SortedSet>(cx, args, Some("WITHSCORES")),
    )
    .since(6, 2)
    .drawn(Order::Sample),
    write("SPOP", -2, &[Key, Optional(&[Count])], spop).drawn(Order::Pop).with(Flags::FREES),
];

/// The most members that one `SREM` in the stream has.
const POP_BATCH: usize = 1024;

/// Each member or field that a client can see, with its value or score if it has one.
type Members = BTreeMap<Bytes, Option<Reply>>;

fn members(cx: &mut Context, slot: Slot, shows_dead: bool) -> Members {
    match &cx.keys()[slot].value {
        Value::Set(set) => set.iter().map(|member| (member.clone(), None)).collect(),
        Value::Hash(hash) => (hash.iter().filter(|(_, field)| shows_dead || !cx.has_lapsed(field)))
            .map(|(name, field)| (name.clone(), Some((&field.value).into())))
            .collect(),
        Value::SortedSet(set) => {
            let all: Vec<_> = set.iter().map(|(member, score)| (member.clone(), score)).collect();
            all.into_iter().map(|(member, score)| (member, Some(cx.score_reply(score)))).collect()
        }
        Value::String(_) | Value::List(_) | Value::Stream(_) => Members::new(),
    }
}

/// The names in a witness's list, if each is a member. Every `width` items start with a name.
fn names_among(members: &Members, items: &[Reply], width: usize) -> Option<Vec<Bytes>> {
    let name = |item: &Reply| match item {
        Reply::Array(pair) => names_among(members, pair, 2)?.pop(),
        Reply::Bulk(name) => members.contains_key(name).then(|| name.clone()),
        _ => None,
    };
    let is_nested = matches!(items.first(), Some(Reply::Array(_)));
    items.iter().step_by(if is_nested { 1 } else { width }).map(name).collect()
}

fn scan<T: ValueType>(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let cursor = cursor(cx, &args[2]).ok_or_else(|| err("invalid cursor"))?;
    let answer = |next, items| Ok(Reply::Array(vec![next, Reply::Array(items)]));
    let Some(slot) = cx.find_as::<T>(&args[1], Access::Read)? else {
        return answer(Reply::bulk("0"), Vec::new());
    };
    let filter = Filter::parse(cx, &args[3..])?;
    let mut members = members(cx, slot, false);
    members.retain(|name, _| filter.matches(name));
    if let Value::SortedSet(set) = &cx.keys()[slot].value {
        // A scan sends scores as text in either protocol, and a skip list prints them at length.
        let (set, is_small) = (set.clone(), cx.node.settings.encodings.is_small_sorted_set(set));
        for (member, text) in &mut members {
            let score = set.score(member).unwrap_or_default();
            let is_long = format_double(score, true) != format_double(score, false)
                && (cx.meets(Behaviour::SeventeenDigitScores)
                    || (!is_small && cx.meets(Behaviour::LargeZscanPrintsSeventeenDigits)));
            *text = Some(Reply::Bulk(format_double(score, is_long)));
        }
    }
    members.values_mut().filter(|_| filter.names_only).for_each(|value| *value = None);
    cx.effects.nondeterministic = true;
    // A scan that starts and ends in a single call must have met every member.
    let witnessed = match cx.witnessed_reply() {
        Some(Reply::Array(parts)) => match &parts[..] {
            [Reply::Bulk(next), Reply::Array(items)] if cursor != 0 || !next.is("0") => {
                let width = if members.values().any(Option::is_some) { 2 } else { 1 };
                names_among(&members, items, width).map(|names| (next.into(), names))
            }
            _ => None,
        },
        _ => None,
    };
    let (next, names) =
        witnessed.unwrap_or_else(|| (Reply::bulk("0"), members.keys().cloned().collect()));
    let pair = |name: &Bytes| [name.into()].into_iter().chain(members[name].clone());
    answer(next, names.iter().flat_map(pair).collect())
}

/// Draws `count` distinct members, or if it is negative, that many which may repeat. Every `width`
/// items of a witness's reply start with a name.
fn draw(
    cx: &mut Context,
    members: &Members,
    count: i64,
    width: usize,
    is_mostly_dead: bool,
) -> Fallible<Vec<Bytes>> {
    let wanted = count.unsigned_abs() as usize;
    let wanted = if count < 0 && !members.is_empty() { wanted } else { wanted.min(members.len()) };
    let longest =
        members.iter().map(|(name, value)| name.len() + value.as_ref().map_or(0, Reply::size));
    if count < 0 {
        cx.copy_out(
            wanted
                .saturating_mul(crate::ITEM_SIZE + longest.max().unwrap_or(0))
                .min(usize::MAX / 2),
        )?;
    }
    cx.effects.nondeterministic |= members.len() > 1 && (count < 0 || wanted < members.len());
    let witnessed = match cx.witnessed_reply() {
        Some(Reply::Array(items) | Reply::Set(items)) => names_among(members, items, width),
        Some(Reply::Nil) => Some(Vec::new()),
        Some(one) => names_among(members, std::slice::from_ref(one), 1),
        None => None,
    };
    let may_give_up = is_mostly_dead && wanted > 0 && cx.has(Behaviour::RandomFieldGivesUp);
    cx.effects.nondeterministic |= may_give_up;
    let witnessed = witnessed.filter(|names| {
        (count < 0 || BTreeSet::from_iter(names).len() == names.len())
            && (names.len() == wanted
                || (names.len() < wanted && may_give_up && cx.meets(Behaviour::RandomFieldGivesUp)))
    });
    let (all, rng) = (Vec::from_iter(members.keys()), &mut cx.node.command_rng);
    Ok(witnessed.unwrap_or_else(|| match count {
        ..0 => (0..wanted).map(|_| all[rng.random_range(0..all.len())].clone()).collect(),
        _ => all.sample(rng, wanted).map(|&name| name.clone()).collect(),
    }))
}

/// `with` is the option that adds each member's value or score.
fn sample<T: ValueType>(cx: &mut Context, args: &[Bytes], with: Option<&str>) -> Fallible {
    if with.is_none() && args.len() > 3 {
        return Err(errors::syntax());
    }
    let count = args.get(2).map(|word| int(word)).transpose()?;
    let has_values = match args.get(3..).unwrap_or_default() {
        _ if count == Some(i64::MIN) => return Err(cx.unmodelled("the least integer as a count")),
        [] => false,
        [word] if with.is_some_and(|with| word.is(with)) => true,
        _ => return Err(errors::syntax()),
    };
    if has_values && count.is_some_and(|count| count.abs() > i64::MAX / 2) {
        return Err(cx.unmodelled("a count of over 2^62 pairs"));
    }
    let found = cx.find_as::<T>(&args[1], Access::Read)?;
    let is_hash = found.is_some_and(|slot| matches!(cx.keys()[slot].value, Value::Hash(_)));
    let has_dead =
        |cx: &Context, slot| cx.hash(slot).earliest().is_some_and(|first| first < cx.now);
    let mut shows_dead = false;
    if let Some(slot) = found.filter(|&slot| is_hash && has_dead(cx, slot))
        && cx.meets(Behaviour::ReadsReclaimFields)
    {
        match cx.decides_expiry() {
            true => cx.reclaim_due_fields(slot),
            false => shows_dead = cx.meets(Behaviour::RandomFieldMayBeDead),
        }
    }
    if found.is_some_and(|slot| {
        is_hash && cx.keys().find(&args[1]).is_some() && cx.hash(slot).is_empty()
    }) {
        return Err(cx.unmodelled("HRANDFIELD of an empty hash, which only a defect makes"));
    }
    let found = found.and_then(|_| cx.keys().find(&args[1]));
    let members = found.map(|slot| members(cx, slot, shows_dead)).unwrap_or_default();
    // Valkey draws from all the fields, and stops after so many dead or repeated ones.
    let stored = found.filter(|_| is_hash).map_or(0, |slot| cx.hash(slot).len());
    let width = 1 + usize::from(has_values);
    let mut names =
        draw(cx, &members, count.unwrap_or(1), width, is_hash && stored >= 3 * members.len())?;
    if count.is_none() {
        return Ok(names.pop().into());
    } else if !has_values {
        return Ok(names.into_iter().collect());
    }
    let pairs = names.iter().map(|name| [name.into(), members[name].clone().unwrap_or(Reply::Nil)]);
    Ok(cx.pairs_reply(pairs))
}

fn spop(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let count = match &args[2..] {
        [] => None,
        [count] => Some(positive(count)?),
        _ => return Err(errors::syntax()),
    };
    let key = &args[1];
    let Some(slot) = cx.find_as::<Set>(key, Access::Write)?.filter(|_| count != Some(0)) else {
        return Ok(if count.is_some() { cx.set_reply(Vec::new()) } else { Reply::Nil });
    };
    let members = members(cx, slot, false);
    let mut popped = draw(cx, &members, count.unwrap_or(1) as i64, 1, false)?;
    let set = cx.at::<Set>(slot)?;
    popped.iter().for_each(|member| _ = set.remove(member));
    let (is_emptied, first) = (set.is_empty(), cx.effects.propagated.len());
    if is_emptied && count.is_some() {
        let is_lazy =
            cx.node.settings.lazy_server_del && !cx.meets(Behaviour::PopOfAllPropagatesDel);
        cx.propagate_as([if is_lazy { "UNLINK" } else { "DEL" }.into(), key.clone()]);
    } else {
        let is_each = popped.len() > 1 && cx.meets(Behaviour::PopPropagatesEachMember);
        for batch in popped.chunks(if is_each { 1 } else { POP_BATCH }) {
            cx.propagate_as([&["SREM".into(), key.clone()], batch].concat());
        }
        if is_each
            && cx.place_in_exec.is_none()
            && cx.script.is_none()
            && cx.has(Behaviour::OnlyExecIsWrapped)
        {
            cx.effects.wrap_from(first);
        }
    }
    cx.took_from(key, "spop");
    Ok(match count {
        None => popped.pop().into(),
        Some(_) => cx.set_reply(popped.into_iter().map(Reply::Bulk).collect()),
    })
}
