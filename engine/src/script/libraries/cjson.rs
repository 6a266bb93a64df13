//! `cjson`, with its default settings. Strings are bytes, and need not be UTF-8.

mod decode;

use mlua::{Error, Result, Table, Value};

use super::Keys;
use crate::script::args::{Args, Module, as_number, type_name};

/// An array of more than this many items may not be mostly holes.
const SPARSE_FROM: usize = 10;

pub fn fill(cjson: &Module) -> Result<()> {
    let one_argument = |args: &Args| match args.count() {
        1 => Ok(()),
        _ => Err(args.bad(1, "expected 1 argument")),
    };
    cjson.table.raw_set("null", Value::NULL)?;
    cjson.add("decode", move |args| one_argument(args).and_then(|()| decode::document(args)))?;
    cjson.add("encode", move |args| {
        one_argument(args)?;
        let mut encoder = Encoder { args, out: Vec::new() };
        encoder.value(args.get(1), 0)?;
        args.lua.create_string(encoder.out)
    })
}

struct Encoder<'a> {
    args: &'a Args<'a>,
    out: Vec<u8>,
}

impl Encoder<'_> {
    fn refuse(&self, value: &Value, why: &str) -> Error {
        self.args.fail(format!("Cannot serialise {}: {why}", type_name(value)))
    }

    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        match value {
            Value::Table(table) => self.table(table, depth + 1),
            _ => self.scalar(value),
        }
    }

    fn scalar(&mut self, value: &Value) -> Result<()> {
        let start = self.out.len();
        match (value, as_number(value)) {
            (Value::String(text), _) => self.string(&text.as_bytes()),
            (Value::Boolean(truth), _) => self.out.extend(truth.to_string().bytes()),
            _ if value.is_nil() || value.is_null() => self.out.extend(b"null"),
            // Lua prints a number by `%.14g`, as `cjson` does.
            (_, Some(number)) if number.is_finite() => {
                let text = self.args.lua.coerce_string(Value::Number(number))?;
                text.iter().for_each(|text| self.out.extend_from_slice(&text.as_bytes()));
            }
            (_, Some(_)) => return Err(self.refuse(value, "must not be NaN or Inf")),
            _ => return Err(self.refuse(value, "type not supported")),
        }
        self.args.run.spend_bytes(self.out.len() - start)
    }

    fn string(&mut self, text: &[u8]) {
        self.out.push(b'"');
        for &byte in text {
            match decode::ESCAPES.iter().find(|(_, meaning)| *meaning == byte) {
                Some(&(letter, _)) => self.out.extend([b'\\', letter]),
                None if byte.is_ascii_control() => {
                    self.out.extend(format!("\\u{byte:04x}").bytes())
                }
                None => self.out.push(byte),
            }
        }
        self.out.push(b'"');
    }

    fn table(&mut self, table: &Table, depth: usize) -> Result<()> {
        self.args.run.check_depth(depth)?;
        let Keys { count, last_index } = Keys::of(self.args.run, table)?;
        let close = match last_index {
            Some(last) if last > SPARSE_FROM.max(2 * count) => {
                return Err(self.args.fail("Cannot serialise table: excessively sparse array"));
            }
            Some(last @ 1..) => {
                self.out.push(b'[');
                for index in 1..=last {
                    self.value(&table.raw_get(index)?, depth)?;
                    self.out.push(b',');
                }
                b']'
            }
            _ => {
                self.out.push(b'{');
                for pair in table.pairs::<Value, Value>() {
                    let (key, value) = pair?;
                    self.key(&key, count)?;
                    self.value(&value, depth)?;
                    self.out.push(b',');
                }
                b'}'
            }
        };
        self.out.pop_if(|last| *last == b',');
        self.out.push(close);
        Ok(())
    }

    fn key(&mut self, key: &Value, count: usize) -> Result<()> {
        let quote = match as_number(key) {
            Some(_) => Some(b'"'),
            None if key.is_string() => None,
            None => return Err(self.refuse(key, "table key must be a number or string")),
        };
        if count > 1 {
            self.args.run.meet_unordered(key)?;
        }
        self.out.extend(quote);
        self.scalar(key)?;
        self.out.extend(quote.into_iter().chain([b':']));
        Ok(())
    }
}
