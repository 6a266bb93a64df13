//! Deadlines of fields, given in the orders that random crowds seldom meet.
//!
//! Each schedule is played on the fields of one hash, and on one field of each of many hashes.

use ttlsim_engine::Span;

use self::Turn::{Advance, Delete, Expire, Jump, Staggered};
use super::{advance, case, line};
use crate::scenario::Setup;
use crate::scenario::action::Action;
use crate::suite::Case;

/// Members are numbered in the order that they get a timeout. Times count from the start.
#[derive(Clone, Copy)]
enum Turn {
    /// This many new members get this deadline.
    Expire(usize, i64),
    /// This many new members get deadlines a millisecond apart, from this one down.
    Staggered(usize, i64),
    Delete(usize),
    /// Time passes up to this moment, and the members are counted.
    Advance(i64),
    /// The clock is set to this moment, so that nothing is reclaimed, and the living members are listed.
    Jump(i64),
}

/// The latest deadline that every release takes for a field.
const LATEST: i64 = (1 << 46) - 1 - 1_700_000_000_000;

const SCHEDULES: &[(&str, &str, &[Turn])] = &[
    (
        "tick-among-neighbours",
        "A tick falls exactly on one of many deadlines that are a millisecond apart",
        &[Staggered(40, 5070), Advance(5050), Advance(5150), Advance(9000)],
    ),
    (
        "dead-among-neighbours",
        "Some of many deadlines that are a millisecond apart have passed, and nothing has reclaimed them",
        &[Staggered(40, 5070), Jump(5035), Jump(5052), Jump(5068), Advance(9000)],
    ),
    (
        "earlier-than-a-full-bucket",
        "Deadlines come before and beside sixteen equal ones, whose earlier neighbour has gone",
        &[
            Expire(17, 40_000),
            Expire(1, 5000),
            Expire(15, 20_000),
            Delete(17),
            Expire(1, 20_000),
            Expire(2, 10_000),
            Expire(2, 20_000),
            Expire(1, 15_000),
            Delete(18),
            Advance(10_100),
            Advance(15_100),
            Advance(20_100),
            Advance(40_100),
        ],
    ),
    (
        "bucket-outgrown",
        "Equal deadlines outgrow their bucket after their earlier neighbour has gone",
        &[
            Expire(17, 40_000),
            Expire(1, 5000),
            Expire(15, 20_000),
            Delete(17),
            Expire(3, 20_000),
            Expire(1, 10_000),
            Advance(10_100),
            Advance(20_100),
            Advance(40_100),
        ],
    ),
    (
        "few-left-of-many",
        "The deadlines that are left when most have passed were given latest first",
        &[
            Expire(161, 5000),
            Expire(1, 31_500),
            Expire(1, 30_900),
            Expire(1, 30_300),
            Advance(20_000),
            Advance(30_400),
            Advance(31_000),
            Advance(60_000),
        ],
    ),
    (
        "all-at-once",
        "Many deadlines pass in one tick, and then there is a new one",
        &[
            Expire(100, 5000),
            Expire(40, 25_000),
            Advance(60_000),
            Expire(1, 65_000),
            Advance(65_100),
            Expire(1, LATEST),
            Advance(70_000),
        ],
    ),
];

pub fn cases() -> impl Iterator<Item = Case> {
    SCHEDULES.iter().flat_map(|&(stem, name, turns)| {
        let members = turns.iter().map(|turn| match turn {
            Expire(count, _) | Staggered(count, _) => *count,
            _ => 0,
        });
        // No release keeps a hundred hashes in another way than twenty.
        let kinds = if members.sum::<usize>() < 100 { &[true, false][..] } else { &[true] };
        kinds.iter().map(move |&in_one_hash| play(stem, name, turns, in_one_hash))
    })
}

fn play(stem: &str, name: &str, turns: &[Turn], in_one_hash: bool) -> Case {
    let place = |member: usize| match in_one_hash {
        true => ("a".to_owned(), format!("f{member}")),
        false => (format!("k{member}"), "f".to_owned()),
    };
    // A long value takes the hash out of its listpack, and outlives the other fields.
    let mut steps = vec![line(&format!("HSET a kept {}", "x".repeat(65)))];
    let (start, mut now, mut members) = (Setup::default().clock.0, 0, 0..);
    for &turn in turns {
        match turn {
            Expire(count, latest) | Staggered(count, latest) => {
                for (earlier, member) in (0..count as i64).zip(&mut members) {
                    let (key, field) = place(member);
                    let deadline =
                        start + latest - if let Staggered(..) = turn { earlier } else { 0 };
                    steps.push(line(&format!("HSET {key} {field} 1")));
                    steps.push(line(&format!("HPEXPIREAT {key} {deadline} FIELDS 1 {field}")));
                }
            }
            Delete(member) => {
                let (key, field) = place(member);
                steps.push(line(&format!("HDEL {key} {field}")));
            }
            Jump(to) => {
                let by = Span::millis(to - std::mem::replace(&mut now, to));
                steps.extend([Action::Jump { node: None, by }.into(), line("HKEYS a")]);
            }
            Advance(to) => {
                steps.push(advance(to - std::mem::replace(&mut now, to)));
                steps.extend(["HLEN a", "INFO keyspace"].map(line));
            }
        }
    }
    let (noun, setting) =
        if in_one_hash { ("fields", "in one hash") } else { ("hashes", "in many hashes") };
    case(format!("{noun}-{stem}"), format!("{name}, {setting}"), steps)
}
