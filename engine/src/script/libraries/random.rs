//! `math.random`, which servers base on `drand48` so that it is the same on every platform.

use mlua::Result;

use crate::Behaviour;
use crate::script::args::{Args, Module};

#[derive(Clone, Copy, Debug)]
pub struct Rand48(u64);

/// The state of a server that has not been seeded.
impl Default for Rand48 {
    fn default() -> Self {
        Self(0x1234_abcd_330e)
    }
}

impl Rand48 {
    pub fn seeded(seed: i32) -> Self {
        Self(u64::from(seed as u32) << 16 | 0x330e)
    }

    fn next(self) -> Self {
        Self(self.0.wrapping_mul(0x5_deec_e66d).wrapping_add(11) & ((1 << 48) - 1))
    }
}

pub fn fill(math: &Module) -> Result<()> {
    math.add("random", random)?;
    math.add("randomseed", |args| {
        args.run.random.set(Rand48::seeded(args.integer(1)? as i32));
        Ok(())
    })
}

fn random(args: &Args) -> Result<f64> {
    const MOST: u64 = i32::MAX as u64;
    args.run.meets(Behaviour::ScriptsReseedRandom);
    args.run.random.update(Rand48::next);
    let fraction = ((args.run.random.get().0 >> 17) % MOST) as f64 / MOST as f64;
    let (low, high) = match args.count() {
        0 => return Ok(fraction),
        1 => (1, args.integer(1)? as i32),
        2 => (args.integer(1)? as i32, args.integer(2)? as i32),
        _ => return Err(args.fail("wrong number of arguments")),
    };
    if low > high {
        return Err(args.bad(args.count(), "interval is empty"));
    }
    Ok((fraction * f64::from(high.wrapping_sub(low).wrapping_add(1))).floor() + f64::from(low))
}
