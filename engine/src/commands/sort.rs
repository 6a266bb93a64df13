//! `SORT`, whose patterns read other keys and so can find them dead.

use super::Arg::{self, Count, Index, Key, KeyPattern, OneOf, Options, Seq, Token};
use super::strings::count_copy;
use super::{Command, read, write};
use crate::context::{Access, Context};
use crate::encodings::Peak;
use crate::errors::{self, Fallible, err, until_nul};
use crate::numbers::{int, is_oddly_spelt, parse_double, parse_lax_double};
use crate::store::{Hash, List, ValueType};
use crate::{Behaviour, Bytes, Reply, Value};

const ALPHA: Arg = Token("ALPHA");
const ORDER: Arg = OneOf(&[Token("ASC"), Token("DESC")]);
const LIMIT: Arg = Seq(&[Token("LIMIT"), Index, Count]);
const BY: Arg = Seq(&[Token("BY"), KeyPattern]);
const GET: Arg = Seq(&[Token("GET"), KeyPattern]);
const STORE: Arg = Seq(&[Token("STORE"), Key]);

pub const COMMANDS: &[Command] = &[
    write("SORT", -2, &[Key, Options(&[ALPHA, ORDER, LIMIT, BY, GET, STORE])], sort),
    read("SORT_RO", -2, &[Key, Options(&[ALPHA, ORDER, LIMIT, BY, GET])], sort).since(7, 0),
];

#[derive(Default)]
struct Request<'a> {
    alpha: bool,
    descending: bool,
    limit: Option<(i64, i64)>,
    by: Option<&'a Bytes>,
    /// Some `BY` named no key, which asks for the stored order.
    unsorted: bool,
    get: Vec<&'a Bytes>,
    store: Option<&'a Bytes>,
}

fn parse(words: &[Bytes], may_store: bool) -> Fallible<Request<'_>> {
    let (mut request, mut words) = (Request::default(), words.iter());
    while let Some(word) = words.next() {
        let mut operand = || words.next().ok_or_else(errors::syntax);
        match &word.to_ascii_uppercase()[..] {
            b"ASC" | b"DESC" => request.descending = word.is("DESC"),
            b"ALPHA" => request.alpha = true,
            b"LIMIT" => {
                let (offset, count) = (operand()?, operand()?);
                request.limit = Some((int(offset)?, int(count)?));
            }
            b"BY" => request.unsorted |= !until_nul(request.by.insert(operand()?)).contains(&b'*'),
            b"GET" => request.get.push(operand()?),
            b"STORE" if may_store => request.store = Some(operand()?),
            _ => return Err(errors::syntax()),
        }
    }
    Ok(request)
}

/// The string, or after `->` the field, that a pattern names when `*` stands for the element.
fn look_up(cx: &mut Context, pattern: &Bytes, element: &Bytes) -> Option<Bytes> {
    if pattern.is("#") {
        return cx.copy_out(element.len()).ok().map(|()| element.clone());
    }
    let star = until_nul(pattern).iter().position(|&byte| byte == b'*')?;
    let (prefix, rest) = (&pattern[..star], &pattern[star + 1..]);
    let arrow = rest.windows(2).position(|pair| pair == b"->").filter(|at| at + 2 < rest.len());
    let key = [prefix, element, &rest[..arrow.unwrap_or(rest.len())]].concat().into();
    count_copy(cx, &key).ok()?;
    let Some(arrow) = arrow else { return cx.read::<Bytes>(&key).ok()?.cloned() };
    let slot = cx.find_as::<Hash>(&key, Access::Read).ok()??;
    cx.fetch_one_field(slot, &rest[arrow + 2..].into()).map(|field| field.value)
}

fn order_is_open(cx: &mut Context) -> Reply {
    cx.unmodelled("a SORT that leaves the order to the server")
}

/// Puts the elements in ascending order. A set's elements have no defined order before.
fn arrange(
    cx: &mut Context,
    request: &Request,
    elements: Vec<Bytes>,
    is_hashed: bool,
) -> Fallible<Vec<Bytes>> {
    let (first_effect, first_event) = (cx.effects.propagated.len(), cx.effects.events.len());
    let weight =
        |element: &Bytes| request.by.map_or(Some(element.clone()), |by| look_up(cx, by, element));
    let weights: Vec<Option<Bytes>> = elements.iter().map(weight).collect();
    let events = &cx.effects.events[first_event..];
    let names_two_keys = events.iter().any(|event| event.key != events[0].key);
    if is_hashed && (cx.effects.propagated.len() > first_effect + 1 || names_two_keys) {
        return Err(order_is_open(cx));
    }
    if request.alpha {
        let mut ranked: Vec<_> = weights.into_iter().zip(elements).collect();
        ranked.sort();
        if ranked.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            return Err(order_is_open(cx));
        }
        return Ok(ranked.into_iter().map(|(_, element)| element).collect());
    }
    let scores =
        weights.iter().map(|weight| weight.as_ref().map_or(Ok(0.0), |word| score(cx, word)));
    let scores = scores.collect::<Fallible<Vec<f64>>>()?;
    let mut ranked: Vec<_> = scores.into_iter().zip(elements).collect();
    ranked.sort_by(|a, b| a.partial_cmp(b).expect("a score is never NaN"));
    Ok(ranked.into_iter().map(|(_, element)| element).collect())
}

fn score(cx: &mut Context, word: &Bytes) -> Fallible<f64> {
    let refusal = || err("One or more scores can't be converted into double");
    let score = parse_lax_double(word).ok_or_else(refusal)?;
    if word.is_empty() && cx.meets(Behaviour::SortRefusesEmptyString) {
        return Err(refusal());
    }
    let is_plain =
        parse_double(word).is_some_and(|(_, in_range)| in_range) && !is_oddly_spelt(word);
    if !word.is_empty() && (!is_plain || score.is_subnormal()) {
        return Err(
            cx.unmodelled(format!("a SORT by {}, which releases read differently", word.quoted()))
        );
    }
    // The server consults an `errno` that it has not cleared, and that any earlier client may have set.
    cx.effects.nondeterministic |= cx.has(Behaviour::SortSeesStaleRangeError);
    if cx.witnessed_reply() == Some(&refusal()) && cx.meets(Behaviour::SortSeesStaleRangeError) {
        return Err(refusal());
    }
    Ok(score)
}

fn sort(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let mut request = parse(&args[2..], cx.name() == "SORT")?;
    let value = cx.find(&args[1], Access::Read).map(|slot| &mut cx.keys_mut()[slot].value);
    let is_set = matches!(value, Some(Value::Set(_)));
    // A server looks up the weights of a set's or a sorted set's members in the order of a hash table.
    let is_hashed = is_set || matches!(value, Some(Value::SortedSet(_)));
    let mut elements: Vec<Bytes> = match value {
        None => Vec::new(),
        Some(Value::List(list)) => list.iter().cloned().collect(),
        Some(Value::Set(set)) => set.iter().cloned().collect(),
        Some(Value::SortedSet(set)) => {
            set.peak = Peak::CONVERTED;
            set.iter().map(|(member, _)| member.clone()).collect()
        }
        Some(_) => return Err(errors::wrong_type()),
    };
    if request.unsorted && is_set && request.store.is_some() {
        // What is stored must be the same on a replica.
        request = Request { unsorted: false, alpha: true, by: None, ..request };
    } else if request.unsorted && is_set && elements.len() > 1 {
        return Err(order_is_open(cx));
    }
    if !request.unsorted {
        elements = arrange(cx, &request, elements, is_hashed)?;
    }
    if request.descending {
        elements.reverse();
    }

    let (offset, count) = request.limit.unwrap_or((0, -1));
    let mut results = Vec::new();
    for element in elements.iter().skip(offset.max(0) as usize).take(count as usize) {
        if request.get.is_empty() {
            results.push(Some(element.clone()));
        }
        results.extend(request.get.iter().map(|pattern| look_up(cx, pattern, element)));
        cx.copy_out(0)?;
    }
    let Some(destination) = request.store else { return Ok(results.into_iter().collect()) };
    let list: List = results.into_iter().map(Option::unwrap_or_default).collect();
    let len = list.len();
    cx.store_result(destination, list.into_value(), len, "sortstore")
}
