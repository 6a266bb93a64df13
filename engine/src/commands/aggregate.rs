//! Unions, intersections and differences of sorted sets.

use std::collections::BTreeMap;

use super::Arg::{self, Counted, Key, OneOf, Options, Repeat, Score, Seq, Token};
use super::sets::Algebra;
use super::{Command, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::store::ValueType;
use crate::{Behaviour, Bytes, Value};

const WEIGHTED: &[Arg] = &[
    Key,
    Counted(&[Key]),
    Options(&[
        Seq(&[
            Token("AGGREGATE"),
            OneOf(&[Token("SUM"), Token("MIN"), Token("MAX"), Token("COUNT")]),
        ]),
        Seq(&[Token("WEIGHTS"), Repeat(&[Score])]),
    ]),
];

pub const COMMANDS: &[Command] = &[
    write("ZUNIONSTORE", -4, WEIGHTED, |cx, args| store(cx, args, Algebra::Union, "zunionstore")),
    write("ZINTERSTORE", -4, WEIGHTED, |cx, args| {
        store(cx, args, Algebra::Intersection, "zinterstore")
    }),
    write("ZDIFFSTORE", -4, &[Key, Counted(&[Key])], |cx, args| {
        store(cx, args, Algebra::Difference, "zdiffstore")
    })
    .since(6, 2),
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

fn parse_options(
    cx: &mut Context,
    mut words: &[Bytes],
    sources: &mut [Source],
) -> Fallible<Aggregate> {
    let mut aggregate = Aggregate::Sum;
    while let [word, rest @ ..] = words {
        if word.is("WEIGHTS") && rest.len() >= sources.len() {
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
    Ok(aggregate)
}

fn store(cx: &mut Context, args: &[Bytes], algebra: Algebra, event: &'static str) -> Fallible {
    let count = int(&args[2])?;
    if count < 1 {
        return Err(err(&format!("at least 1 input key is needed for {}", cx.name_in_error())));
    }
    let (keys, options) = args[3..].split_at_checked(count as usize).ok_or_else(errors::syntax)?;
    let mut sources = keys.iter().map(|key| source(cx, key)).collect::<Fallible<Vec<_>>>()?;
    if algebra == Algebra::Difference && !options.is_empty() {
        return Err(errors::syntax());
    }
    let aggregate = parse_options(cx, options, &mut sources)?;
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
    let (len, result) = (result.len(), cx.sorted_set_of(&Vec::from_iter(result)));
    cx.store_result(&args[1], result.into_value(), len, event)
}
