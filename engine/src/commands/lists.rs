//! Lists. A list keeps its timeout until its last element goes, and the key with it.

use std::ops::Range;

use super::Arg::{self, Count, Index, Key, Member, OneOf, Optional, Options, Repeat, Seq, Token};
use super::{Command, Flags, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::{int, parse_int};
use crate::store::List;
use crate::{Behaviour, Bytes, Reply};

const PUSH: &[Arg] = &[Key, Repeat(&[Member])];
const POP: &[Arg] = &[Key, Optional(&[Count])];
pub const END: Arg = OneOf(&[Token("LEFT"), Token("RIGHT")]);
const SEARCH: Arg = Options(&[
    Seq(&[Token("RANK"), Index]),
    Seq(&[Token("COUNT"), Count]),
    Seq(&[Token("MAXLEN"), Count]),
]);

pub const COMMANDS: &[Command] = &[
    write("LPUSH", -3, PUSH, |cx, args| push(cx, &args[1], &args[2..], End::Left)),
    write("RPUSH", -3, PUSH, |cx, args| push(cx, &args[1], &args[2..], End::Right)),
    write("LPUSHX", -3, PUSH, |cx, args| push_if_there(cx, args, End::Left)).since(2, 2),
    write("RPUSHX", -3, PUSH, |cx, args| push_if_there(cx, args, End::Right)).since(2, 2),
    write("LPOP", -2, POP, |cx, args| pop(cx, args, End::Left)).with(Flags::FREES),
    write("RPOP", -2, POP, |cx, args| pop(cx, args, End::Right)).with(Flags::FREES),
    write("LMOVE", 5, &[Key, Key, END, END], |cx, args| {
        transfer(cx, args, End::parse(&args[3])?, End::parse(&args[4])?)
    })
    .since(6, 2),
    write("RPOPLPUSH", 3, &[Key, Key], |cx, args| transfer(cx, args, End::Right, End::Left)),
    write("LSET", 4, &[Key, Index, Member], lset),
    write("LINSERT", 5, &[Key, OneOf(&[Token("BEFORE"), Token("AFTER")]), Member, Member], linsert)
        .since(2, 2),
    write("LREM", 4, &[Key, Index, Member], lrem),
    write("LTRIM", 4, &[Key, Index, Index], ltrim).with(Flags::FREES),
    read("LLEN", 2, &[Key], |cx, args| Ok(cx.read(&args[1])?.map_or(0, List::len).into())),
    read("LINDEX", 3, &[Key, Index], lindex),
    read("LPOS", -3, &[Key, Member, SEARCH], lpos).since(6, 0),
    read("LRANGE", 4, &[Key, Index, Index], lrange),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Left,
    Right,
}

impl End {
    pub fn parse(word: &Bytes) -> Fallible<Self> {
        word.choose([("LEFT", Self::Left), ("RIGHT", Self::Right)]).ok_or_else(errors::syntax)
    }

    pub fn pick<T>(self, left: T, right: T) -> T {
        if self == Self::Left { left } else { right }
    }

    pub fn pop(self, list: &mut List) -> Option<Bytes> {
        if self == Self::Left { list.pop_front() } else { list.pop_back() }
    }
}

fn from_start(index: i64, len: usize) -> i64 {
    if index < 0 { index + len as i64 } else { index }
}

fn place(index: i64, len: usize) -> Option<usize> {
    usize::try_from(from_start(index, len)).ok().filter(|&place| place < len)
}

/// The places from `first` to `last` in a sequence, either of which may count from its end.
pub fn index_range(first: i64, last: i64, len: usize) -> Range<usize> {
    let clamp = |place: i64| place.clamp(0, len as i64) as usize;
    let start = clamp(from_start(first, len));
    start..clamp(from_start(last, len).saturating_add(1)).max(start)
}

fn push(cx: &mut Context, key: &Bytes, elements: &[Bytes], end: End) -> Fallible {
    let list = cx.write_or_create::<List>(key)?;
    let add: fn(&mut List, Bytes) =
        if end == End::Left { List::push_front } else { List::push_back };
    elements.iter().for_each(|element| add(list, element.clone()));
    let len = list.len();
    cx.wrote(key, end.pick("lpush", "rpush"));
    Ok(len.into())
}

fn push_if_there(cx: &mut Context, args: &[Bytes], end: End) -> Fallible {
    match cx.write::<List>(&args[1])? {
        Some(_) => push(cx, &args[1], &args[2..], end),
        None => Ok(Reply::Int(0)),
    }
}

/// How many to pop, which may be none.
pub fn positive(word: &Bytes) -> Fallible<usize> {
    let count = parse_int(word).and_then(|count| usize::try_from(count).ok());
    count.ok_or_else(|| err("value is out of range, must be positive"))
}

fn pop(cx: &mut Context, args: &[Bytes], end: End) -> Fallible {
    let count = match &args[2..] {
        [] => None,
        [count] => Some(positive(count)?),
        _ => return Err(errors::arity(cx.name())),
    };
    if count == Some(0) && cx.meets(Behaviour::CountedPopAnswersNil) {
        return Ok(cx.nil_array());
    }
    let Some(list) = cx.write::<List>(&args[1])? else {
        let plain = count.is_none() || cx.meets(Behaviour::CountedPopAnswersNil);
        return Ok(if plain { Reply::Nil } else { cx.nil_array() });
    };
    let popped = match count {
        None => end.pop(list).into(),
        Some(0) => return Ok(Reply::Array(Vec::new())),
        Some(count) => std::iter::from_fn(|| end.pop(list)).take(count).collect(),
    };
    cx.took_from(&args[1], end.pick("lpop", "rpop"));
    Ok(popped)
}

pub fn transfer(cx: &mut Context, args: &[Bytes], from: End, to: End) -> Fallible {
    let Some(source) = cx.find_as::<List>(&args[1], Access::Write)? else { return Ok(Reply::Nil) };
    cx.write::<List>(&args[2])?;
    let element = from.pop(cx.at(source)?);
    push(cx, &args[2], element.as_slice(), to)?;
    cx.took_from(&args[1], from.pick("lpop", "rpop"));
    Ok(element.into())
}

fn lset(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let slot = cx.find_as::<List>(&args[1], Access::Write)?.ok_or_else(errors::no_such_key)?;
    let mut index = int(&args[2])?;
    if i32::try_from(index).is_err() && cx.meets(Behaviour::LsetIndexWraps) {
        index = (index as i32).into();
    }
    let list = cx.at::<List>(slot)?;
    let place = place(index, list.len()).ok_or_else(|| err("index out of range"))?;
    list[place] = args[3].clone();
    cx.wrote(&args[1], "lset");
    Ok(Reply::ok())
}

fn linsert(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let after = args[2].choose([("BEFORE", false), ("AFTER", true)]).ok_or_else(errors::syntax)?;
    let Some(list) = cx.write::<List>(&args[1])? else { return Ok(Reply::Int(0)) };
    let Some(pivot) = list.iter().position(|element| *element == args[3]) else {
        return Ok(Reply::Int(-1));
    };
    list.insert(pivot + usize::from(after), args[4].clone());
    let len = list.len();
    cx.wrote(&args[1], "linsert");
    Ok(len.into())
}

fn lrem(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (count, unwanted) = (int(&args[2])?, &args[3]);
    if count == i64::MIN && cx.meets(Behaviour::LremRefusesLeastCount) {
        return Err(errors::out_of_range(-i64::MAX, i64::MAX));
    }
    let Some(list) = cx.write::<List>(&args[1])? else { return Ok(Reply::Int(0)) };
    let matches = list.iter().filter(|element| *element == unwanted).count();
    let removed = if count == 0 { matches } else { matches.min(count.unsigned_abs() as usize) };
    let doomed = if count < 0 { matches - removed..matches } else { 0..removed };
    let mut numbers = 0..;
    list.retain(|element| {
        element != unwanted || !numbers.next().is_some_and(|n| doomed.contains(&n))
    });
    cx.removed(&args[1], removed, "lrem")
}

fn ltrim(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (first, last) = (int(&args[2])?, int(&args[3])?);
    let Some(list) = cx.write::<List>(&args[1])? else { return Ok(Reply::ok()) };
    let kept = index_range(first, last, list.len());
    if kept.len() == list.len() {
        cx.notify("ltrim", &args[1]);
        if !cx.meets(Behaviour::IdleLtrimSparesWatchers) {
            cx.touch(&args[1]);
        }
    } else {
        list.truncate(kept.end);
        list.drain(..kept.start);
        cx.took_from(&args[1], "ltrim");
    }
    Ok(Reply::ok())
}

fn lindex(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(list) = cx.read::<List>(&args[1])? else { return Ok(Reply::Nil) };
    Ok(place(int(&args[2])?, list.len()).map(|place| &list[place]).into())
}

/// The number after an option such as `LIMIT`, where 0 means no limit.
pub fn limit(option: &str, word: &Bytes) -> Fallible<usize> {
    let limit = positive(word).map_err(|_| err(&format!("{option} can't be negative")))?;
    Ok(if limit == 0 { usize::MAX } else { limit })
}

fn rank(cx: &mut Context, word: &Bytes) -> Fallible<i64> {
    let end = match int(word)? {
        i64::MIN => return Err(cx.unmodelled("LPOS with the least integer as its rank")),
        0 if cx.meets(Behaviour::TerseRankError) => ", ...",
        0 => " ... or use negative to start from the end of the list",
        rank => return Ok(rank),
    };
    Err(err(&format!(
        "RANK can't be zero: use 1 to start from the first match, 2 from the second{end}"
    )))
}

fn lpos(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (mut nth, mut count, mut most) = (1, None, usize::MAX);
    for option in args[3..].chunks(2) {
        match option {
            [name, word] if name.is("RANK") => nth = rank(cx, word)?,
            [name, word] if name.is("COUNT") => count = Some(limit("COUNT", word)?),
            [name, word] if name.is("MAXLEN") => most = limit("MAXLEN", word)?,
            _ => return Err(errors::syntax()),
        }
    }
    let none = List::new();
    let list = cx.read::<List>(&args[1])?.unwrap_or(&none);
    let places =
        (0..list.len()).take(most).map(|at| if nth < 0 { list.len() - 1 - at } else { at });
    let mut found = places.filter(|&at| list[at] == args[2]).skip(nth.unsigned_abs() as usize - 1);
    Ok(match count {
        Some(count) => found.take(count).collect(),
        None => found.next().into(),
    })
}

fn lrange(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (first, last) = (int(&args[2])?, int(&args[3])?);
    let list = cx.read::<List>(&args[1])?;
    Ok(list.into_iter().flat_map(|list| list.range(index_range(first, last, list.len()))).collect())
}
