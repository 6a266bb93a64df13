//! Simpler forms of one command or one length of time.

use ttlsim_engine::commands::Arg;
use ttlsim_engine::{Bytes, Span};

use super::edits::{roles, words_in};
use crate::fuzz::generate::limits::{is_administrative, number};
use crate::fuzz::generate::repertoire::{HASH, STRING, TYPES};
use crate::scenario::action::{Call, Client, NodeId};
use crate::scenario::{Setup, Step};

/// In milliseconds, the simplest first.
const PLAIN_SPANS: [i64; 8] = [1000, 2000, 10_000, 100, 200, 1, 2, 1001];

pub fn simpler_spans(span: Span) -> impl Iterator<Item = Span> {
    PLAIN_SPANS.into_iter().map(Span::millis).take_while(move |plain| *plain != span)
}

pub fn simpler_calls(call: &Call, step: &Step, setup: &Setup) -> Vec<Call> {
    let mut calls = vec![
        Call { client: Client::default(), ..call.clone() },
        Call { node: NodeId::PRIMARY, ..call.clone() },
    ];
    let spans = call.takes.into_iter().flat_map(|takes| simpler_spans(takes.span));
    calls.extend(spans.map(|span| Call { takes: Some(span.into()), ..call.clone() }));
    if is_administrative(&call.args[0]) {
        return calls;
    }
    let mut with = |change: &dyn Fn(&mut Vec<Bytes>)| {
        calls.push(call.clone());
        change(&mut calls.last_mut().expect("just pushed").args);
    };
    let roles = roles(call);
    for width in [2, 1] {
        for start in (1..(call.args.len() + 1).saturating_sub(width)).rev() {
            with(&|args| _ = args.drain(start..start + width));
            let counter =
                roles[..start].iter().rposition(|role| matches!(role, Some(Arg::Counted(_))));
            if let Some((at, count @ 2..)) =
                counter.and_then(|at| Some((at, number(&call.args[at])?)))
            {
                with(&|args| {
                    args.drain(start..start + width);
                    args[at] = (count - 1).into();
                });
            }
        }
    }
    for (place, word) in call.args.iter().enumerate() {
        let is_keyword = place == 0 || matches!(roles[place], Some(Arg::Token(_)));
        if is_keyword && word.iter().any(u8::is_ascii_lowercase) {
            with(&|args| args[place] = word.to_ascii_uppercase().into());
        }
        let plain = roles[place].map(|role| plain_words(role, setup)).unwrap_or_default();
        for plainer in plain.into_iter().take_while(|plain| plain != word) {
            with(&|args| args[place] = plainer.clone());
        }
    }
    calls.extend(stand_ins(call, step).into_iter().map(|args| Call { args, ..call.clone() }));
    calls
}

/// Whether the shrinker substitutes this command for others. If so, its presence says nothing about
/// a fault.
fn is_stand_in(name: &[u8]) -> bool {
    let mut plain = TYPES.iter().map(|of| of.maker).chain(["PEXPIRE"]);
    plain.any(|plain| name.eq_ignore_ascii_case(plain.as_bytes()))
}

/// Most commands before the last are there only to store something, or to give it a timeout.
fn stand_ins(call: &Call, step: &Step) -> Vec<Vec<Bytes>> {
    let keys = words_in(step, Arg::Key);
    let Some(&key) = keys.first().filter(|_| !is_stand_in(&call.args[0]) && call.takes.is_none())
    else {
        return Vec::new();
    };
    let mut all = TYPES.map(|of| of.make(key)).to_vec();
    for field in words_in(step, Arg::Field) {
        all.push(vec![HASH.maker.into(), key.clone(), field.clone(), "1".into()]);
    }
    for (kind, option) in [
        (Arg::Seconds, "EX"),
        (Arg::Millis, "PX"),
        (Arg::UnixSeconds, "EXAT"),
        (Arg::UnixMillis, "PXAT"),
    ] {
        for time in words_in(step, kind) {
            all.push([STRING.make(key), vec![option.into(), time.clone()]].concat());
            let own = number(time)
                .and_then(|time| time.checked_mul(kind.millis().unwrap_or(1)))
                .filter(|_| !kind.is_absolute());
            let millis = own.into_iter().chain(PLAIN_SPANS);
            all.extend(millis.map(|millis| vec!["PEXPIRE".into(), key.clone(), millis.into()]));
        }
    }
    all
}

/// The simplest first.
fn plain_words(role: Arg, setup: &Setup) -> Vec<Bytes> {
    let numbers = |all: &[i64]| all.iter().map(|&number| number.into()).collect();
    let start = setup.clock.0;
    match role {
        Arg::Value => vec!["v".into(), "1".into()],
        Arg::Member => vec!["m".into(), "1".into()],
        Arg::Pattern => vec!["*".into()],
        Arg::Timeout | Arg::TimeoutMillis => numbers(&[0, 1]),
        Arg::Int | Arg::Float | Arg::Score | Arg::Count => numbers(&[1]),
        Arg::Index | Arg::Offset | Arg::Db => numbers(&[0]),
        Arg::Seconds => numbers(&[1, 10, 0]),
        Arg::Millis => numbers(&[1000, 100, 1, 10_000, 0]),
        Arg::UnixSeconds => numbers(&[1, start / 1000 + 1, start / 1000 + 10]),
        Arg::UnixMillis => numbers(&[1, start + 1000, start + 100, start + 1, start + 10_000]),
        _ => Vec::new(),
    }
}
