//! `bit`: operations on 32-bit integers.

use mlua::Result;

use crate::script::args::{Args, Module};

type Binary = fn(i32, i32) -> i32;

pub fn fill(bit: &Module) -> Result<()> {
    bit.add("tobit", |args| bits(args, 1))?;
    bit.add("bnot", |args| Ok(!bits(args, 1)?))?;
    bit.add("bswap", |args| Ok(bits(args, 1)?.swap_bytes()))?;
    let folds: [(_, Binary); 3] =
        [("band", |a, b| a & b), ("bor", |a, b| a | b), ("bxor", |a, b| a ^ b)];
    for (name, fold) in folds {
        bit.add(name, move |args| {
            (2..=args.count())
                .rev()
                .try_fold(bits(args, 1)?, |all, at| Ok(fold(all, bits(args, at)?)))
        })?;
    }
    let shifts: [(_, Binary); 5] = [
        ("lshift", |a, by| a << by),
        ("rshift", |a, by| (a as u32 >> by) as i32),
        ("arshift", |a, by| a >> by),
        ("rol", |a, by| a.rotate_left(by as u32)),
        ("ror", |a, by| a.rotate_right(by as u32)),
    ];
    for (name, shift) in shifts {
        bit.add(name, move |args| Ok(shift(bits(args, 1)?, bits(args, 2)? & 31)))?;
    }
    bit.add("tohex", |args| {
        let (number, width) = (bits(args, 1)?, if args.count() < 2 { 8 } else { bits(args, 2)? });
        let digits = if width < 0 { format!("{number:08X}") } else { format!("{number:08x}") };
        Ok(digits[8 - width.unsigned_abs().min(8) as usize..].to_owned())
    })
}

/// Adding 2^52 + 2^51 rounds a double and leaves the integer in its low bits.
fn bits(args: &Args, number: usize) -> Result<i32> {
    Ok((args.number(number)? + 6_755_399_441_055_744.0).to_bits() as i32)
}
