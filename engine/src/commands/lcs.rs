//! `LCS`: the longest common subsequence of two strings.

use super::Arg::{self, Count, Key, OneOf, Options, Seq, Token};
use super::{Command, Flags, read};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::{Bytes, Reply};

const OPTIONS: Arg = Options(&[
    OneOf(&[Token("LEN"), Token("IDX")]),
    Token("WITHMATCHLEN"),
    Seq(&[Token("MINMATCHLEN"), Count]),
]);

pub const COMMANDS: &[Command] =
    &[read("LCS", -3, &[Key, Key, OPTIONS], lcs).since(7, 0).with(Flags::QUADRATIC)];

const MAX_CELLS: usize = 1 << 24;

/// The places in both strings of each byte of the subsequence, from the last byte to the first.
/// Where there are several subsequences, this is the one that a server finds.
fn align(a: &[u8], b: &[u8]) -> Vec<[usize; 2]> {
    let cell = |i: usize, j: usize| i * (b.len() + 1) + j;
    let mut lengths = vec![0_u16; cell(a.len(), b.len()) + 1];
    for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
        lengths[cell(i + 1, j + 1)] = match a[i] == b[j] {
            true => lengths[cell(i, j)] + 1,
            false => lengths[cell(i, j + 1)].max(lengths[cell(i + 1, j)]),
        };
    }
    let (mut i, mut j, mut places) = (a.len(), b.len(), Vec::new());
    while i > 0 && j > 0 {
        if a[i - 1] == b[j - 1] {
            (i, j) = (i - 1, j - 1);
            places.push([i, j]);
        } else if lengths[cell(i - 1, j)] > lengths[cell(i, j - 1)] {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    places
}

fn lcs(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let found = [&args[1], &args[2]].map(|key| cx.find(key, Access::Read));
    let strings = found.map(|slot| slot.map(|slot| cx.at::<Bytes>(slot).cloned()).transpose());
    let [Ok(a), Ok(b)] = strings.map(|string| string.map(Option::unwrap_or_default)) else {
        return Err(err("The specified keys must contain string values"));
    };
    let (mut wants_len, mut wants_runs, mut with_len, mut shortest) = (false, false, false, 0);
    let mut options = args[3..].iter();
    while let Some(word) = options.next() {
        match &word.to_ascii_uppercase()[..] {
            b"LEN" => wants_len = true,
            b"IDX" => wants_runs = true,
            b"WITHMATCHLEN" => with_len = true,
            b"MINMATCHLEN" => shortest = int(options.next().ok_or_else(errors::syntax)?)?,
            _ => return Err(errors::syntax()),
        }
    }
    if wants_len && wants_runs {
        return Err(err("If you want both the length and indexes, please just use IDX."));
    } else if (a.len() + 1) * (b.len() + 1) > MAX_CELLS {
        return Err(cx.unmodelled("LCS of strings this long"));
    }
    let places = align(&a, &b);
    if wants_len {
        return Ok(places.len().into());
    } else if !wants_runs {
        return Ok(Reply::bulk(Vec::from_iter(places.iter().rev().map(|&[i, _]| a[i]))));
    }
    let runs = places.chunk_by(|later, earlier| *later == earlier.map(|place| place + 1));
    let runs = runs.filter(|run| run.len() as i64 >= shortest).map(|run| {
        let spans = run[0].map(|last| Reply::from_iter([last + 1 - run.len(), last]));
        Reply::from_iter(spans.into_iter().chain(with_len.then(|| run.len().into())))
    });
    let (runs, len) = (runs.collect(), places.len().into());
    Ok(cx.map_reply(vec![(Reply::bulk("matches"), runs), (Reply::bulk("len"), len)]))
}
