//! `cmsgpack`: MessagePack, without the binary and extension types.

use mlua::{MultiValue, Result, Table, Value};
use rmp::{Marker, encode};

use super::Keys;
use crate::script::args::{Args, Module, as_number};

/// Tables that are nested more deeply are packed as nil.
const MAX_PACKED_DEPTH: usize = 16;

/// Lua has room for about 8,000 results.
const MAX_RESULTS: usize = 7000;

pub fn fill(cmsgpack: &Module) -> Result<()> {
    cmsgpack.add("pack", |args| {
        if args.count() == 0 {
            return Err(args.bad(0, "MessagePack pack needs input."));
        }
        let mut out = encode::ByteBuf::new();
        args.values.iter().try_for_each(|value| pack(args, value, 0, &mut out))?;
        args.lua.create_string(out.as_slice())
    })?;
    cmsgpack.add("unpack", |args| unpack(args, 0, 0))?;
    cmsgpack.add("unpack_one", |args| unpack(args, 1, args.integer_or(2, 0)?))?;
    cmsgpack.add("unpack_limit", |args| unpack(args, args.integer(2)?, args.integer_or(3, 0)?))
}

/// Writing to a `ByteBuf` cannot fail.
fn pack(args: &Args, value: &Value, depth: usize, out: &mut encode::ByteBuf) -> Result<()> {
    args.run.spend_bytes(value.as_string().map_or(0, |text| text.as_bytes().len()))?;
    match (value, as_number(value)) {
        (Value::Boolean(truth), _) => _ = encode::write_bool(out, *truth),
        (Value::String(text), _) => {
            _ = encode::write_str_len(out, text.as_bytes().len() as u32);
            out.as_mut_vec().extend_from_slice(&text.as_bytes());
        }
        (Value::Table(table), _) if depth < MAX_PACKED_DEPTH => {
            pack_table(args, table, depth + 1, out)?
        }
        (&Value::Integer(number), _) => _ = encode::write_sint(out, number),
        (_, Some(0.0)) => _ = encode::write_sint(out, 0),
        (_, Some(number)) if f64::from(number as f32) == number => {
            _ = encode::write_f32(out, number as f32);
        }
        (_, Some(number)) => _ = encode::write_f64(out, number),
        _ => _ = encode::write_nil(out),
    }
    Ok(())
}

fn pack_table(args: &Args, table: &Table, depth: usize, out: &mut encode::ByteBuf) -> Result<()> {
    let Keys { count, last_index } = Keys::of(args.run, table)?;
    if last_index == Some(count) {
        _ = encode::write_array_len(out, count as u32);
        return table.sequence_values().try_for_each(|item| pack(args, &item?, depth, out));
    }
    _ = encode::write_map_len(out, count as u32);
    table.for_each(|key: Value, value: Value| {
        if count > 1 {
            args.run.meet_unordered(&key)?;
        }
        pack(args, &key, depth, out).and_then(|()| pack(args, &value, depth, out))
    })
}

/// With a limit or an offset, the first result is where the next value starts, or -1 at the end.
fn unpack(args: &Args, limit: i64, offset: i64) -> Result<MultiValue> {
    let input = args.string(1)?;
    let input = input.as_bytes();
    let len = input.len();
    if offset < 0 || limit < 0 {
        return Err(args.fail(format!(
            "Invalid request to unpack with offset of {offset} and limit of {len}."
        )));
    }
    let rest = input.get(offset as usize..);
    let beyond = || args.fail(format!("Start offset {offset} greater than input length {len}."));
    let mut reader = Reader { args, rest: rest.ok_or_else(beyond)? };
    let (mut values, takes_all) = (MultiValue::new(), limit == 0 && offset == 0);
    while !reader.rest.is_empty() && (takes_all || values.len() < limit as usize) {
        if values.len() == MAX_RESULTS {
            return Err(args
                .run
                .unmodelled(format!("unpacking over {MAX_RESULTS} values at once")));
        }
        values.push_back(reader.value(0)?);
    }
    if !takes_all {
        let next = if reader.rest.is_empty() { -1 } else { (len - reader.rest.len()) as i64 };
        values.push_front(Value::Integer(next));
    }
    Ok(values)
}

struct Reader<'a> {
    args: &'a Args<'a>,
    rest: &'a [u8],
}

impl Reader<'_> {
    fn take(&mut self, len: usize) -> Result<&[u8]> {
        self.rest.split_off(..len).ok_or_else(|| self.args.fail("Missing bytes in input."))
    }

    fn unsigned(&mut self, len: usize) -> Result<u64> {
        Ok(self.take(len)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        let (lua, run) = (self.args.lua, self.args.run);
        run.check_depth(depth)?;
        let marker = Marker::from_u8(self.take(1)?[0]);
        // What follows the marker: a number, or a length.
        let number = match marker {
            Marker::FixStr(len) | Marker::FixArray(len) | Marker::FixMap(len) => len.into(),
            Marker::U8 | Marker::I8 | Marker::Str8 => self.unsigned(1)?,
            Marker::U16 | Marker::I16 | Marker::Str16 | Marker::Array16 | Marker::Map16 => {
                self.unsigned(2)?
            }
            Marker::U32
            | Marker::I32
            | Marker::F32
            | Marker::Str32
            | Marker::Array32
            | Marker::Map32 => self.unsigned(4)?,
            Marker::U64 | Marker::I64 | Marker::F64 => self.unsigned(8)?,
            _ => 0,
        };
        Ok(match marker {
            Marker::Null => Value::Nil,
            Marker::True | Marker::False => Value::Boolean(marker == Marker::True),
            Marker::FixPos(small) => Value::Number(small.into()),
            Marker::FixNeg(small) => Value::Number(small.into()),
            Marker::I8 => Value::Number((number as i8).into()),
            Marker::I16 => Value::Number((number as i16).into()),
            Marker::I32 => Value::Number((number as i32).into()),
            Marker::U8 | Marker::U16 | Marker::U32 | Marker::U64 | Marker::I64 => {
                Value::Number(number as i64 as f64)
            }
            Marker::F32 => Value::Number(f32::from_bits(number as u32).into()),
            Marker::F64 => Value::Number(f64::from_bits(number)),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                Value::String(lua.create_string(self.take(number as usize)?)?)
            }
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                let table = lua.create_table()?;
                (1..=number).try_for_each(|index| table.raw_set(index, self.value(depth + 1)?))?;
                Value::Table(table)
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                let table = lua.create_table()?;
                for _ in 0..number {
                    table.raw_set(self.value(depth + 1)?, self.value(depth + 1)?)?;
                }
                Value::Table(table)
            }
            _ => return Err(self.args.fail("Bad data format in input.")),
        })
    }
}
