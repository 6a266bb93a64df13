//! Unions, intersections and differences of sorted sets.

use std::collections::BTreeMap;

use super::Arg::{self, Counted, Key, OneOf, Options, Repeat, Score, Seq, Token};
use super::sets::{Algebra, CARD, card_limit};
use super::{Command, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::store::ValueType;
use crate::{Behaviour, Bytes, Value};

const AGGREGATE: Arg =
    Seq(&[Token("AGGREGATE"), OneOf(&[Token("SUM"), Token("MIN"), Token("MAX"), Token("COUNT")])]);
const WEIGHTS: Arg = Seq(&[Token("WEIGHTS"), Repeat(&[Score])]);
const WEIGHTED: &[Arg] = &[Key, Counted(&[Key]), Options(&[AGGREGATE, WEIGHTS])];
const LISTED: &[Arg] = &[Counted(&[Key]), Options(&[AGGREGATE, Token("WITHSCORES"), WEIGHTS])];
const DIFFERENCE: &[Arg] = &[Counted(&[Key]), Options(&[Token("WITHSCORES")])];

pub const COMMANDS: &[Command] = &[
    write("ZUNIONSTORE", -4, WEIGHTED, |cx, args| store(cx, args, Algebra::Union, "zunionstore")),
    write("ZINTERSTORE", -4, WEIGHTED, |cx, args| {
        store(cx, args, Algebra::Intersection, "zinterstore")
    }),
    write("ZDIFFSTORE", -4, &[Key, Counted(&[Key])], |cx, args| {
        store(cx, args, Algebra::Difference, "zdiffstore")
    })
    .since(6, 2),
    read("ZUNION", -3, LISTED, |cx, args| list(cx, args, Algebra::Union)).since(6, 2),
    read("ZINTER", -3, LISTED, |cx, args| list(cx, args, Algebra::Intersection)).since(6, 2),
    read("ZDIFF", -3, DIFFERENCE, |cx, args| list(cx, args, Algebra::Difference)).since(6, 2),
    read("ZINTERCARD", -3, CARD, zintercard).since(7, 0),
];

type Scores = BTreeMap<Bytes, f64>;

struct Source {
    scores: Scores,
    weight: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Aggregate {
    Sum,
    Min,
    Max,
    Count,
}

fn or_zero(score: f64) -> f64 {
    if score.is_nan() { 0.0 } else { score }
}

impl Aggregate {
    fn weigh(self, source: &Source, score: f64) -> f64 {
        if self == Self::Count { source.weight } else { source.weight * score }
    }

    fn fold(self, total: f64, score: f64) -> f64 {
        match self {
            Self::Sum | Self::Count => or_zero(total + score),
            Self::Min if score < total => score,
            Self::Max if score > total => score,
            Self::Min | Self::Max => total,
        }
    }
}

/// A plain set counts as a sorted one whose scores are all 1.
fn source(cx: &mut Context, key: &Bytes) -> Fallible<Source> {
    let scores = match cx.find(key, Access::Read).map(|slot| &cx.keys()[slot].value) {
        None => Scores::new(),
        Some(Value::Set(set)) => set.iter().map(|member| (member.clone(), 1.0)).collect(),
        Some(Value::SortedSet(set)) => {
            set.iter().map(|(member, score)| (member.clone(), score)).collect()
        }
        Some(_) => return Err(errors::wrong_type()),
    };
    Ok(Source { scores, weight: 1.0 })
}

/// How to aggregate, and whether `WITHSCORES` is given.
fn parse_options(
    cx: &mut Context,
    mut words: &[Bytes],
    sources: &mut [Source],
    algebra: Algebra,
) -> Fallible<(Aggregate, bool)> {
    let (mut aggregate, mut with_scores) = (Aggregate::Sum, false);
    while let [word, rest @ ..] = words {
        if word.is("WITHSCORES") && cx.command.is_some_and(|command| !command.writes) {
            (with_scores, words) = (true, rest);
            continue;
        } else if algebra == Algebra::Difference {
            return Err(errors::syntax());
        } else if word.is("WEIGHTS") && rest.len() >= sources.len() {
            for (source, weight) in sources.iter_mut().zip(rest) {
                source.weight =
                    cx.score(weight).ok_or_else(|| err("weight value is not a float"))?;
            }
            words = &rest[sources.len()..];
            continue;
        }
        let name = rest.first().filter(|_| word.is("AGGREGATE")).ok_or_else(errors::syntax)?;
        aggregate = match &name.to_ascii_uppercase()[..] {
            b"SUM" => Aggregate::Sum,
            b"MIN" => Aggregate::Min,
            b"MAX" => Aggregate::Max,
            b"COUNT" if cx.meets(Behaviour::AggregateCount) => Aggregate::Count,
            _ => return Err(errors::syntax()),
        };
        words = &rest[1..];
    }
    Ok((aggregate, with_scores))
}

/// Reads `numkeys key...`, and gives the words that follow.
fn sources<'a>(cx: &mut Context, words: &'a [Bytes]) -> Fallible<(Vec<Source>, &'a [Bytes])> {
    let count = int(&words[0])?;
    if count < 1 {
        return Err(err(&format!("at least 1 input key is needed for {}", cx.name_in_error())));
    }
    let (keys, options) = words[1..].split_at_checked(count as usize).ok_or_else(errors::syntax)?;
    Ok((keys.iter().map(|key| source(cx, key)).collect::<Fallible<_>>()?, options))
}

fn combine(mut sources: Vec<Source>, algebra: Algebra, aggregate: Aggregate) -> Scores {
    if algebra != Algebra::Difference {
        // A server starts with the smallest source, and the order affects a sum of floats.
        sources.sort_by_key(|source| source.scores.len());
    }

    let mut result = Scores::new();
    for (place, source) in sources.iter().enumerate() {
        if place == 0 || algebra == Algebra::Union {
            for (member, &score) in &source.scores {
                let score = or_zero(aggregate.weigh(source, score));
                result
                    .entry(member.clone())
                    .and_modify(|total| *total = aggregate.fold(*total, score))
                    .or_insert(score);
            }
        } else {
            result.retain(|member, total| {
                let score = source.scores.get(member);
                *total = score.map_or(*total, |&score| {
                    aggregate.fold(*total, aggregate.weigh(source, score))
                });
                score.is_some() == (algebra == Algebra::Intersection)
            });
        }
    }
    result
}

fn zintercard(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (sources, options) = sources(cx, &args[1..])?;
    let most = card_limit(options)?;
    Ok(combine(sources, Algebra::Intersection, Aggregate::Sum).len().min(most).into())
}

fn list(cx: &mut Context, args: &[Bytes], algebra: Algebra) -> Fallible {
    let (mut sources, options) = sources(cx, &args[1..])?;
    let (aggregate, with_scores) = parse_options(cx, options, &mut sources, algebra)?;
    let mut members = Vec::from_iter(combine(sources, algebra, aggregate));
    members.sort_by(|a, b| a.1.partial_cmp(&b.1).expect("a score is never NaN"));
    Ok(cx.members_reply(members, with_scores))
}

fn store(cx: &mut Context, args: &[Bytes], algebra: Algebra, event: &'static str) -> Fallible {
    let (mut sources, options) = sources(cx, &args[2..])?;
    let (aggregate, _) = parse_options(cx, options, &mut sources, algebra)?;
    let result = combine(sources, algebra, aggregate);
    let (len, result) = (result.len(), cx.sorted_set_of(&Vec::from_iter(result)));
    cx.store_result(&args[1], result.into_value(), len, event)
}
