//! Sorted sets, member by member.

use super::Arg::{self, Key, Member, Optional, Options, Repeat, Score, Token};
use super::timeouts::Condition;
use super::{Command, Flags, read, write};
use crate::context::Context;
use crate::encodings::Peak;
use crate::errors::{self, Fallible, err};
use crate::numbers::{format_double, is_oddly_spelt, parse_double};
use crate::store::SortedSet;
use crate::{Behaviour, Bytes, Reply};

const FLAGS: Arg = Options(&[Arg::OneOf(Condition::SYNTAX), Token("CH"), Token("INCR")]);
const RANK: &[Arg] = &[Key, Member, Optional(&[Token("WITHSCORE")])];

pub const COMMANDS: &[Command] = &[
    write("ZADD", -4, &[Key, FLAGS, Repeat(&[Score, Member])], |cx, args| zadd(cx, args, false)),
    write("ZINCRBY", 4, &[Key, Score, Member], |cx, args| zadd(cx, args, true)),
    write("ZREM", -3, &[Key, Repeat(&[Member])], zrem).with(Flags::FREES),
    read("ZCARD", 2, &[Key], |cx, args| Ok(cx.read(&args[1])?.map_or(0, SortedSet::len).into())),
    read("ZSCORE", 3, &[Key, Member], zscore),
    read("ZMSCORE", -3, &[Key, Repeat(&[Member])], zmscore).since(6, 2),
    read("ZRANK", -3, RANK, |cx, args| zrank(cx, args, false))
        .extended_by(Behaviour::RankWithScore),
    read("ZREVRANK", -3, RANK, |cx, args| zrank(cx, args, true))
        .extended_by(Behaviour::RankWithScore),
];

fn zadd(cx: &mut Context, args: &[Bytes], mut increments: bool) -> Fallible {
    let (key, mut rest) = (&args[1], &args[2..]);
    let (mut only, mut counts_changes) = (Condition::default(), false);
    while let [word, after @ ..] = rest
        && (only.add(word) || word.is("CH") || word.is("INCR"))
    {
        counts_changes |= word.is("CH");
        increments |= word.is("INCR");
        rest = after;
    }
    let (pairs @ [_, ..], []) = rest.as_chunks::<2>() else { return Err(errors::syntax()) };
    if only.nx && only.xx {
        return Err(err("XX and NX options at the same time are not compatible"));
    }
    if only.check().is_err() {
        return Err(err("GT, LT, and/or NX options at the same time are not compatible"));
    }
    if increments && pairs.len() > 1 {
        return Err(err("INCR option supports a single increment-element pair"));
    }
    let scores = pairs.iter().map(|[score, _]| cx.score(score).ok_or_else(errors::not_a_float));
    let scores = scores.collect::<Fallible<Vec<f64>>>()?;

    let (mut added, mut updated, mut last) = (0, 0, None);
    if cx.write::<SortedSet>(key)?.is_some() || !only.xx {
        let slot = cx.find_or_create::<SortedSet>(key)?;
        let (encodings, set) = (cx.node.settings.encodings, cx.at::<SortedSet>(slot)?);
        let any_long = encodings.is_small_sorted_set(set)
            && pairs.iter().any(|[_, member]| !encodings.packs_member(member));
        let too_many = encodings.is_small_sorted_set(set) && !encodings.packs_members(pairs.len());
        if (any_long && cx.meets(Behaviour::ZaddGrowsBeforehand))
            || (too_many && cx.meets(Behaviour::ZaddCountsPairs))
        {
            cx.at::<SortedSet>(slot)?.peak = Peak::CONVERTED;
        }
        for ([_, member], given) in pairs.iter().zip(scores) {
            let old = cx.at::<SortedSet>(slot)?.score(member);
            let new = old.filter(|_| increments).map_or(given, |old| old + given);
            match old {
                None if only.xx => continue,
                Some(_) if only.nx => continue,
                _ if new.is_nan() => return Err(err("resulting score is not a number (NaN)")),
                Some(old) if (only.gt && new <= old) || (only.lt && new >= old) => continue,
                Some(old) => updated += i64::from(new != old),
                None => added += 1,
            }
            if old != Some(new) {
                let mut set = std::mem::take(cx.at::<SortedSet>(slot)?);
                cx.add_member(&mut set, member, new);
                *cx.at(slot)? = set;
            }
            last = Some(new);
        }
    }
    if added + updated > 0 {
        cx.wrote(key, if increments { "zincr" } else { "zadd" });
    }
    Ok(match increments {
        true => last.map(|score| cx.score_reply(score)).into(),
        false => Reply::Int(added + if counts_changes { updated } else { 0 }),
    })
}

fn zrem(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(set) = cx.write::<SortedSet>(&args[1])? else { return Ok(Reply::Int(0)) };
    let removed = args[2..].iter().filter(|member| set.remove(member)).count();
    cx.removed(&args[1], removed, "zrem")
}

fn zmscore(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let set = cx.read::<SortedSet>(&args[1])?;
    let scores = Vec::from_iter(args[2..].iter().map(|member| set?.score(member)));
    let reply = |score: Option<_>| score.map(|score| cx.score_reply(score)).into();
    Ok(Reply::Array(scores.into_iter().map(reply).collect()))
}

fn zscore(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let score = cx.read::<SortedSet>(&args[1])?.and_then(|set| set.score(&args[2]));
    Ok(score.map(|score| cx.score_reply(score)).into())
}

fn zrank(cx: &mut Context, args: &[Bytes], reverse: bool) -> Fallible {
    let with_score = match &args[3..] {
        [] => false,
        [word] if word.is("WITHSCORE") => cx.meets(Behaviour::RankWithScore),
        [_] => return Err(errors::syntax()),
        _ => return Err(errors::arity(cx.name())),
    };
    let set = cx.read::<SortedSet>(&args[1])?;
    let (len, members) = (set.map_or(0, SortedSet::len), set.into_iter().flat_map(SortedSet::iter));
    let found = members.enumerate().find(|(_, (member, _))| **member == args[2]);
    let found =
        found.map(|(rank, (_, score))| (if reverse { len - 1 - rank } else { rank }, score));
    Ok(match (found, with_score) {
        (Some((rank, score)), true) => Reply::Array(vec![rank.into(), cx.score_reply(score)]),
        (None, true) => cx.nil_array(),
        (found, false) => found.map(|(rank, _)| rank).into(),
    })
}

impl Context<'_> {
    /// A score in a command.
    pub(super) fn score(&mut self, word: &[u8]) -> Option<f64> {
        let (score, in_range) = parse_double(word)?;
        (in_range && !(is_oddly_spelt(word) && self.meets(Behaviour::DecimalScoresOnly)))
            .then_some(score)
    }

    pub(super) fn add_member(&mut self, set: &mut SortedSet, member: &Bytes, score: f64) {
        set.insert(member, score);
        let is_minus_zero = score == 0.0 && score.is_sign_negative();
        if is_minus_zero
            && self.node.settings.encodings.is_small_sorted_set(set)
            && !self.meets(Behaviour::ScoresKeepMinusZero)
        {
            set.insert(member, 0.0);
        }
    }

    pub(crate) fn score_reply(&mut self, score: f64) -> Reply {
        if self.speaks_resp3() {
            return Reply::double(score);
        }
        let shortest = format_double(score, false);
        let long = self.has(Behaviour::SeventeenDigitScores).then(|| format_double(score, true));
        let long =
            long.filter(|long| *long != shortest && self.meets(Behaviour::SeventeenDigitScores));
        Reply::Bulk(long.unwrap_or(shortest))
    }

    /// Members with their scores or values: each pair in an array of its own in RESP3, else flat.
    pub(super) fn pairs_reply(&self, pairs: impl Iterator<Item = [Reply; 2]>) -> Reply {
        if self.speaks_resp3() {
            pairs.map(Reply::from_iter).collect()
        } else {
            pairs.flatten().collect()
        }
    }

    pub(super) fn members_reply(&mut self, members: Vec<(Bytes, f64)>, with_scores: bool) -> Reply {
        let members = members.into_iter();
        if !with_scores {
            return members.map(|(member, _)| member).collect();
        }
        let pairs = members.map(|(member, score)| [Reply::Bulk(member), self.score_reply(score)]);
        let pairs = Vec::from_iter(pairs);
        self.pairs_reply(pairs.into_iter())
    }

    /// The members as a server stores them when it knows them all beforehand.
    pub(crate) fn sorted_set_of(&mut self, members: &[(Bytes, f64)]) -> SortedSet {
        let mut set = SortedSet::sized_for(members.iter().map(|(member, _)| member));
        members.iter().for_each(|(member, score)| self.add_member(&mut set, member, *score));
        set
    }
}
