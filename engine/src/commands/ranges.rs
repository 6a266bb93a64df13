//! Sorted sets, by ranges of rank or score.

use std::ops::{Bound, RangeBounds};

use super::Arg::{self, Count, Index, Key, OneOf, Optional, Options, ScoreBound, Seq, Token};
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
]);
const BY_RANK: &[Arg] = &[Key, Index, Index, WITHSCORES];
const BY_SCORE: &[Arg] = &[Key, ScoreBound, ScoreBound, Options(&[Token("WITHSCORES"), LIMIT])];
const SCORES: &[Arg] = &[Key, ScoreBound, ScoreBound];

pub const COMMANDS: &[Command] = &[
    read("ZRANGE", -4, &[Key, RANGE, WITHSCORES], |cx, args| list(cx, args, Query::default())),
    read("ZREVRANGE", -4, BY_RANK, |cx, args| list(cx, args, Query::fixed(false, true))),
    read("ZRANGEBYSCORE", -4, BY_SCORE, |cx, args| list(cx, args, Query::fixed(true, false))),
    read("ZREVRANGEBYSCORE", -4, BY_SCORE, |cx, args| list(cx, args, Query::fixed(true, true)))
        .since(2, 2),
    read("ZCOUNT", 4, SCORES, zcount),
    write("ZRANGESTORE", -5, &[Key, Key, RANGE], zrangestore).since(6, 2),
    write("ZREMRANGEBYSCORE", 4, SCORES, |cx, args| remove(cx, args, true, "zremrangebyscore")),
    write("ZREMRANGEBYRANK", 4, &[Key, Index, Index], |cx, args| {
        remove(cx, args, false, "zremrangebyrank")
    }),
];

/// A field that the command's name decides starts as `Some`, and its option is then an error.
#[derive(Default)]
struct Query {
    by_score: Option<bool>,
    reverse: Option<bool>,
    with_scores: bool,
    /// An offset and a count.
    limit: Option<(i64, i64)>,
}

impl Query {
    fn fixed(by_score: bool, reverse: bool) -> Self {
        Self { by_score: Some(by_score), reverse: Some(reverse), ..Self::default() }
    }
}

enum Extent {
    Ranks(i64, i64),
    Scores(Bound<f64>, Bound<f64>),
}

impl Extent {
    fn parse(cx: &mut Context, from: &Bytes, to: &Bytes, by_score: bool) -> Fallible<Self> {
        if !by_score {
            return Ok(Self::Ranks(int(from)?, int(to)?));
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

    fn select(&self, set: Option<&SortedSet>, query: &Query) -> Vec<(Bytes, f64)> {
        let Some(set) = set else { return Vec::new() };
        let (members, skip, take): (Box<dyn DoubleEndedIterator<Item = _>>, _, _) = match *self {
            Self::Ranks(first, last) => {
                let ranks = index_range(first, last, set.len());
                (Box::new(set.iter()), ranks.start, ranks.len())
            }
            Self::Scores(least, most) => {
                let (offset, count) = query.limit.unwrap_or((0, -1));
                let within = set
                    .iter_near(least, most)
                    .filter(move |(_, score)| (least, most).contains(score));
                // A negative offset skips everything, and a negative count takes everything.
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
            _ if word.is("BYSCORE") && query.by_score.is_none() => query.by_score = Some(true),
            _ if word.is("BYLEX") && query.by_score.is_none() => return Err(cx.unmodelled("BYLEX")),
            _ => return Err(errors::syntax()),
        }
    }
    let by_score = query.by_score == Some(true);
    if !by_score && query.limit.is_some_and(|(_, count)| count != -1) {
        return Err(err(
            "syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX",
        ));
    }
    let (from, to) = if by_score && query.reverse == Some(true) { (2, 1) } else { (1, 2) };
    let extent = Extent::parse(cx, &words[from], &words[to], by_score)?;
    let encodings = cx.node.settings.encodings;
    if let Some((offset @ ..0, count)) = query.limit
        && let Ok(Some(slot)) = cx.find_as::<SortedSet>(&words[0], Access::Internal)
        && let set = &*cx.at::<SortedSet>(slot)?
        && by_score
        && !encodings.is_small_sorted_set(set)
    {
        let from_end = offset + extent.select(Some(set), &Query::default()).len() as i64;
        if from_end >= 0 && cx.meets(Behaviour::NegativeOffsetCountsFromEnd) {
            query.limit = Some((from_end, count));
        }
    }
    Ok(extent.select(cx.read(&words[0])?, query))
}

fn list(cx: &mut Context, args: &[Bytes], mut query: Query) -> Fallible {
    let members = run(cx, &args[1..], &mut query, false)?.into_iter();
    if !query.with_scores {
        return Ok(members.map(|(member, _)| member).collect());
    }
    let pairs = members.map(|(member, score)| [Reply::Bulk(member), cx.score_reply(score)]);
    let pairs = Vec::from_iter(pairs);
    Ok(cx.pairs_reply(pairs.into_iter()))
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

fn zcount(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let extent = Extent::parse(cx, &args[2], &args[3], true)?;
    Ok(extent.select(cx.read(&args[1])?, &Query::default()).len().into())
}

fn remove(cx: &mut Context, args: &[Bytes], by_score: bool, event: &'static str) -> Fallible {
    let extent = Extent::parse(cx, &args[2], &args[3], by_score)?;
    let Some(set) = cx.write::<SortedSet>(&args[1])? else { return Ok(Reply::Int(0)) };
    let doomed = extent.select(Some(set), &Query::default());
    doomed.iter().for_each(|(member, _)| _ = set.remove(member));
    cx.removed(&args[1], doomed.len(), event)
}
