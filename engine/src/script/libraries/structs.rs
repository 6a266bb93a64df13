//! `struct`: numbers and strings packed as a C program on x86-64 lays them out.

use mlua::{MultiValue, Result, Value};

use crate::script::args::{Args, Module, as_number, truncate};

/// Lua has room for about 8,000 results.
const MAX_FIELDS: usize = 7000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum FieldType {
    Signed,
    Unsigned,
    Float,
    Padding,
    /// A string of a given size. With size 0, the size is the string's own or the value before it.
    Chars,
    /// A string that a zero byte ends.
    Terminated,
}

#[derive(Clone, Copy)]
struct Field {
    of: FieldType,
    size: usize,
    alignment: usize,
    is_big_endian: bool,
}

pub fn fill(structs: &Module) -> Result<()> {
    structs.add("pack", pack)?;
    structs.add("unpack", unpack)?;
    structs.add("size", |args| {
        fields(args)?.into_iter().try_fold(0, |at: usize, field| match field.of {
            FieldType::Terminated => Err(args.bad(1, "option 's' has no fixed size")),
            FieldType::Chars if field.size == 0 => {
                Err(args.bad(1, "option 'c0' has no fixed size"))
            }
            _ => Ok(at.next_multiple_of(field.alignment) + field.size),
        })
    })
}

/// The fields of the format, which is the first argument.
fn fields(args: &Args) -> Result<Vec<Field>> {
    use FieldType::*;
    let format = args.string(1)?;
    let format = format.as_bytes();
    let mut rest = crate::errors::until_nul(&format);
    let (mut fields, mut is_big_endian, mut most_alignment) = (Vec::new(), false, 1);
    while let Some(&option) = rest.split_off_first() {
        let mut count = |default: usize| -> Result<usize> {
            let len = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let digits = String::from_utf8_lossy(rest.split_off(..len).unwrap_or_default());
            let count = if len == 0 { Ok(default as i32) } else { digits.parse() };
            count.map(|count| count as usize).map_err(|_| args.fail("integral size overflow"))
        };
        let integer = if option.is_ascii_lowercase() { Signed } else { Unsigned };
        let (of, size) = match option {
            b'b' | b'B' => (integer, 1),
            b'h' | b'H' => (integer, 2),
            b'l' | b'L' | b'T' => (integer, 8),
            b'i' | b'I' => match count(4)? {
                size @ 1..=8 => (integer, size),
                _ => {
                    return Err(args.run.unmodelled("`struct` integers that are not 1 to 8 bytes"));
                }
            },
            b'f' => (Float, 4),
            b'd' => (Float, 8),
            b'x' => (Padding, 1),
            b'c' => (Chars, count(1)?),
            b's' => (Terminated, 0),
            b'!' => {
                most_alignment = count(8)?;
                if !most_alignment.is_power_of_two() {
                    return Err(
                        args.fail(format!("alignment {most_alignment} is not a power of 2"))
                    );
                }
                continue;
            }
            b'<' | b'>' => {
                is_big_endian = option == b'>';
                continue;
            }
            b' ' => continue,
            _ => {
                return Err(args.bad(1, &format!("invalid format option '{}'", char::from(option))));
            }
        };
        let alignment = if of == Chars { 1 } else { size.clamp(1, most_alignment) };
        if !alignment.is_power_of_two() || fields.len() == MAX_FIELDS {
            return Err(args.run.unmodelled("this format of `struct`"));
        }
        fields.push(Field { of, size, alignment, is_big_endian });
    }
    Ok(fields)
}

fn pack(args: &Args) -> Result<mlua::LuaString> {
    let (mut out, mut number) = (Vec::new(), 1);
    for Field { of, size, alignment, is_big_endian } in fields(args)? {
        out.resize(out.len().next_multiple_of(alignment), 0);
        number += usize::from(of != FieldType::Padding);
        if number > args.count() {
            let wanted = if matches!(of, FieldType::Chars | FieldType::Terminated) {
                "string"
            } else {
                "number"
            };
            return Err(args.bad(number, &format!("{wanted} expected, got nil")));
        }
        let bits = match of {
            FieldType::Padding => 0,
            FieldType::Float if size == 4 => (args.number(number)? as f32).to_bits().into(),
            FieldType::Float => args.number(number)?.to_bits(),
            FieldType::Signed | FieldType::Unsigned => match args.number(number)? {
                value if value < 0.0 => truncate(value) as u64,
                value if value < 2f64.powi(64) => value as u64,
                _ => 0,
            },
            FieldType::Chars | FieldType::Terminated => {
                let text = args.string(number)?;
                let text = text.as_bytes();
                let part = if size == 0 { Some(&*text) } else { text.get(..size) };
                out.extend(part.ok_or_else(|| args.bad(number + 1, "string too short"))?);
                out.extend((of == FieldType::Terminated).then_some(0));
                continue;
            }
        };
        match is_big_endian {
            true => out.extend(&bits.to_be_bytes()[8 - size..]),
            false => out.extend(&bits.to_le_bytes()[..size]),
        }
    }
    args.lua.create_string(out)
}

/// The last result is the position after the fields.
fn unpack(args: &Args) -> Result<MultiValue> {
    let (fields, data) = (fields(args)?, args.string(2)?);
    let (data, mut values) = (data.as_bytes(), MultiValue::new());
    let start = usize::try_from(args.integer_or(3, 1)?).ok().and_then(|start| start.checked_sub(1));
    let mut at = start.ok_or_else(|| args.bad(3, "offset must be 1 or greater"))?;
    for Field { of, mut size, alignment, is_big_endian } in fields {
        at = at.next_multiple_of(alignment);
        let too_short = || args.bad(2, "data string too short");
        let rest = data.get(at..).ok_or_else(too_short)?;
        if of == FieldType::Terminated {
            let end = rest.iter().position(|&byte| byte == 0);
            size = end.ok_or_else(|| args.fail("unfinished string in data"))?;
            at += 1;
        } else if size == 0 {
            let previous = values.pop_back().as_ref().and_then(as_number);
            size = previous.ok_or_else(|| args.fail("format 'c0' needs a previous size"))? as usize;
        }
        let bytes = rest.get(..size).ok_or_else(too_short)?;
        at += size;
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits =
            || if is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
        values.push_back(match of {
            FieldType::Padding => continue,
            FieldType::Chars | FieldType::Terminated => {
                Value::String(args.lua.create_string(bytes)?)
            }
            FieldType::Float if size == 4 => Value::Number(f32::from_bits(bits() as u32).into()),
            FieldType::Float => Value::Number(f64::from_bits(bits())),
            FieldType::Unsigned => Value::Number(bits() as f64),
            FieldType::Signed => {
                let unused = 64 - 8 * size;
                Value::Number(((bits() << unused) as i64 >> unused) as f64)
            }
        });
    }
    values.push_back(Value::Integer(at as i64 + 1));
    Ok(values)
}
