//! Strings as numbers.

use rustc_apfloat::Float as _;

use super::Arg::{Float, Int, Key};
use super::{Command, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::{LongDouble, add_long_doubles, format_long_double, int, long_double};
use crate::{Behaviour, Bytes, Reply, Value};

pub const COMMANDS: &[Command] = &[
    write("INCR", 2, &[Key], |cx, args| add(cx, &args[1], 1)),
    write("DECR", 2, &[Key], |cx, args| add(cx, &args[1], -1)),
    write("INCRBY", 3, &[Key, Int], |cx, args| add(cx, &args[1], int(&args[2])?)),
    write("DECRBY", 3, &[Key, Int], decrby),
    write("INCRBYFLOAT", 3, &[Key, Float], incrbyfloat).since(2, 6),
];

fn decrby(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (step, wrapped) = int(&args[2])?.overflowing_neg();
    if wrapped && !cx.meets(Behaviour::DecrementWraps) {
        return Err(err("decrement would overflow"));
    }
    add(cx, &args[1], step)
}

fn add(cx: &mut Context, key: &Bytes, step: i64) -> Fallible {
    let found = cx.find(key, Access::Write);
    let old = found.map_or(Ok(0), |slot| int(cx.at::<Bytes>(slot)?))?;
    let sum = old.checked_add(step).ok_or_else(errors::overflow)?;
    cx.put(key, found, Value::String(sum.into()));
    cx.wrote(key, "incrby");
    Ok(Reply::Int(sum))
}

fn incrbyfloat(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let key = &args[1];
    let found = cx.find(key, Access::Write);
    let old = found.map_or(Ok(LongDouble::ZERO), |slot| long_double(cx.at::<Bytes>(slot)?))?;
    let sum = format_long_double(add_long_doubles(old, long_double(&args[2])?)?);
    cx.put(key, found, Value::String(sum.clone()));
    cx.wrote(key, "incrbyfloat");
    cx.propagate_as(["SET".into(), key.clone(), sum.clone(), "KEEPTTL".into()]);
    Ok(Reply::Bulk(sum))
}
