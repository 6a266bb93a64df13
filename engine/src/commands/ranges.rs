//! Sorted sets, by ranges of rank, score or member.

use std::ops::{Bound, RangeBounds};

use super::Arg::{
    self, Count, Index, Key, LexBound, OneOf, Optional, Options, ScoreBound, Seq, Token,
};
use super::lists::index_range;
use super::{Command, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::{int, is_oddly_spelt, parse_lax_double};
use crate::store::{SortedSet, ValueType};
use crate::{Behaviour, Bytes, Reply};

const LIMIT: Arg = Seq(&[Token("LIMIT"), Index, Count]);
const REV: Arg = Optional(&[Token("REV")]);
const WITHSCORES: Arg = Optional(&[Token("WITHSCORES")]);
const RANGE: Arg = OneOf(&[
    Seq(&[Index, Index, REV]),
    Seq(&[ScoreBound, ScoreBound, Token("BYSCORE"), Options(&[Token("REV"), LIMIT])]),
    Seq(&[LexBound, LexBound, Token("BYLEX"), Options(&[Token("REV"), LIMIT])]),
]);
const BY_RANK: &[Arg] = &[Key, Index, Index, WITHSCORES];
const BY_SCORE: &[Arg] = &[Key, ScoreBound, ScoreBound, Options(&[Token("WITHSCORES"), LIMIT])];
const SCORES: &[Arg] = &[Key, ScoreBound, ScoreBound];
const BY_LEX: &[Arg] = &[Key, LexBound, LexBound, Options(&[LIMIT])];
const MEMBERS: &[Arg] = &[Key, LexBound, LexBound];

pub const COMMANDS: &[Command] = &[
    read("ZRANGE", -4, &[Key, RANGE, WITHSCORES], |cx, args| list(cx, args, Query::default())),
    read("ZREVRANGE", -4, BY_RANK, |cx, args| list(cx, args, Query::fixed(By::Rank, true))),
    read("ZRANGEBYSCORE", -4, BY_SCORE, |cx, args| list(cx, args, Query::fixed(By::Score, false))),
    read("ZREVRANGEBYSCORE", -4, BY_SCORE, |cx, args| {
        list(cx, args, Query::fixed(By::Score, true))
    })
    .since(2, 2),
    read("ZRANGEBYLEX", -4, BY_LEX, |cx, args| list(cx, args, Query::fixed(By::Lex, false)))
        .since(2, 8),
    read("ZREVRANGEBYLEX", -4, BY_LEX, |cx, args| list(cx, args, Query::fixed(By::Lex, true)))
        .since(2, 8),
    read("ZCOUNT", 4, SCORES, |cx, args| count(cx, args, By::Score)),
    read("ZLEXCOUNT", 4, MEMBERS, |cx, args| count(cx, args, By::Lex)).since(2, 8),
    write("ZREMRANGEBYLEX", 4, MEMBERS, |cx, args| remove(cx, args, By::Lex, "zremrangebylex"))
        .since(2, 8),
    write("ZRANGESTORE", -5, &[Key, Key, RANGE], zrangestore).since(6, 2),
    write("ZREMRANGEBYSCORE", 4, SCORES, |cx, args| {
        remove(cx, args, By::Score, "zremrangebyscore")
    }),
    write("ZREMRANGEBYRANK", 4, &[Key, Index, Index], |cx, args| {
        remove(cx, args, By::Rank, "zremrangebyrank")
    }),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum By {
    Rank,
    Score,
    Lex,
}

/// A field that the command's name decides starts as `Some`, and its option is then an error.
#[derive(Default)]
struct Query {
    by: Option<By>,
    reverse: Option<bool>,
    with_scores: bool,
    /// An offset and a count.
    limit: Option<(i64, i64)>,
}

impl Query {
    fn fixed(by: By, reverse: bool) -> Self {
        Self { by: Some(by), reverse: Some(reverse), ..Self::default() }
    }
}

enum Extent {
    Ranks(i64, i64),
    Scores(Bound<f64>, Bound<f64>),
    Members(Bound<Bytes>, Bound<Bytes>),
}

impl Extent {
    fn parse(cx: &mut Context, from: &Bytes, to: &Bytes, by: By) -> Fallible<Self> {
        match by {
            By::Rank => return Ok(Self::Ranks(int(from)?, int(to)?)),
            By::Lex => return Self::parse_members(from, to),
            By::Score => {}
        }
        let mut bound = |word: &[u8]| -> Fallible<Bound<f64>> {
            let number = word.strip_prefix(b"(").unwrap_or(word);
            let is_odd = is_oddly_spelt(number);
            let score = parse_lax_double(number)
                .filter(|_| !(is_odd && cx.meets(Behaviour::PlainScoreBounds)));
            let score = score.ok_or_else(|| err("min or max is not a float"))?;
            Ok(if number.len() < word.len() {
                Bound::Excluded(score)
            } else {
                Bound::Included(score)
            })
        };
        Ok(Self::Scores(bound(from)?, bound(to)?))
    }

    fn parse_members(from: &Bytes, to: &Bytes) -> Fallible<Self> {
        let bound = |word: &Bytes| match &word[..] {
            [b'[', member @ ..] => Ok(Bound::Included(member.into())),
            [b'(', member @ ..] => Ok(Bound::Excluded(member.into())),
            [b'-' | b'+'] | [b'-' | b'+', 0, ..] => Ok(Bound::Unbounded),
            _ => Err(err("min or max not valid string range item")),
        };
        let (least, most) = (bound(from)?, bound(to)?);
        let is_empty = from[0] == b'+' || to[0] == b'-';
        Ok(Self::Members(least, if is_empty { Bound::Excluded(Bytes::default()) } else { most }))
    }

    /// Looks the set up. A range of members is defined only if they are in order.
    fn find<'c>(
        &self,
        cx: &'c mut Context,
        key: &Bytes,
        access: Access,
    ) -> Fallible<Option<&'c mut SortedSet>> {
        let Some(slot) = cx.find_as::<SortedSet>(key, access)? else { return Ok(None) };
        if matches!(self, Self::Members(..)) && !cx.at::<SortedSet>(slot)?.is_in_member_order() {
            return Err(cx.unmodelled("a range of members whose scores put them out of order"));
        }
        cx.at(slot).map(Some)
    }

    fn select(&self, set: Option<&SortedSet>, query: &Query) -> Vec<(Bytes, f64)> {
        let Some(set) = set else { return Vec::new() };
        // A negative offset skips everything, and a negative count takes everything.
        let (offset, count) = query.limit.unwrap_or((0, -1));
        let (members, skip, take): (Box<dyn DoubleEndedIterator<Item = _>>, _, _) = match *self {
            Self::Ranks(first, last) => {
                let ranks = index_range(first, last, set.len());
                (Box::new(set.iter()), ranks.start, ranks.len())
            }
            Self::Members(ref least, ref most) => {
                (Box::new(set.iter_between(least, most)), offset as usize, count as usize)
            }
            Self::Scores(least, most) => {
                let within = set
                    .iter_near(least, most)
                    .filter(move |(_, score)| (least, most).contains(score));
                (Box::new(within), offset as usize, count as usize)
            }
        };
        let members = if query.reverse == Some(true) { Box::new(members.rev()) } else { members };
        members.skip(skip).take(take).map(|(member, score)| (member.clone(), score)).collect()
    }
}

/// Runs `key from to options...`.
fn run(
    cx: &mut Context,
    words: &[Bytes],
    query: &mut Query,
    stores: bool,
) -> Fallible<Vec<(Bytes, f64)>> {
    let mut options = words[3..].iter();
    while let Some(word) = options.next() {
        match options.as_slice() {
            _ if word.is("WITHSCORES") && !stores => query.with_scores = true,
            [offset, count, rest @ ..] if word.is("LIMIT") => {
                (query.limit, options) = (Some((int(offset)?, int(count)?)), rest.iter());
            }
            _ if word.is("REV") && query.reverse.is_none() => query.reverse = Some(true),
            _ if word.is("BYSCORE") && query.by.is_none() => query.by = Some(By::Score),
            _ if word.is("BYLEX") && query.by.is_none() => query.by = Some(By::Lex),
            _ => return Err(errors::syntax()),
        }
    }
    let by = query.by.unwrap_or(By::Rank);
    if by == By::Rank && query.limit.is_some_and(|(_, count)| count != -1) {
        return Err(err(
            "syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX",
        ));
    } else if by == By::Lex && query.with_scores {
        return Err(err("syntax error, WITHSCORES not supported in combination with BYLEX"));
    }
    let (from, to) = if by != By::Rank && query.reverse == Some(true) { (2, 1) } else { (1, 2) };
    let extent = Extent::parse(cx, &words[from], &words[to], by)?;
    let encodings = cx.node.settings.encodings;
    if let Some((offset @ ..0, count)) = query.limit
        && let Ok(Some(slot)) = cx.find_as::<SortedSet>(&words[0], Access::Internal)
        && let set = &*cx.at::<SortedSet>(slot)?
        && by != By::Rank
        && !encodings.is_small_sorted_set(set)
    {
        let from_end = offset + extent.select(Some(set), &Query::default()).len() as i64;
        if from_end >= 0 && cx.meets(Behaviour::NegativeOffsetCountsFromEnd) {
            query.limit = Some((from_end, count));
        }
    }
    Ok(extent.select(extent.find(cx, &words[0], Access::Read)?.as_deref(), query))
}

fn list(cx: &mut Context, args: &[Bytes], mut query: Query) -> Fallible {
    let members = run(cx, &args[1..], &mut query, false)?;
    Ok(cx.members_reply(members, query.with_scores))
}

fn zrangestore(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let members = run(cx, &args[2..], &mut Query::default(), true)?;
    if members.first().is_some_and(|(member, _)| !cx.node.settings.encodings.packs_member(member)) {
        cx.survive(Behaviour::LongFirstMemberCrashes)?;
    }
    let (len, mut result) = (members.len(), SortedSet::default());
    members.iter().for_each(|(member, score)| cx.add_member(&mut result, member, *score));
    cx.store_result(&args[1], result.into_value(), len, "zrangestore")
}

fn count(cx: &mut Context, args: &[Bytes], by: By) -> Fallible {
    let extent = Extent::parse(cx, &args[2], &args[3], by)?;
    Ok(extent
        .select(extent.find(cx, &args[1], Access::Read)?.as_deref(), &Query::default())
        .len()
        .into())
}

fn remove(cx: &mut Context, args: &[Bytes], by: By, event: &'static str) -> Fallible {
    let extent = Extent::parse(cx, &args[2], &args[3], by)?;
    let Some(set) = extent.find(cx, &args[1], Access::Write)? else { return Ok(Reply::Int(0)) };
    let doomed = extent.select(Some(set), &Query::default());
    doomed.iter().for_each(|(member, _)| _ = set.remove(member));
    cx.removed(&args[1], doomed.len(), event)
}
