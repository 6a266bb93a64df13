//! Replies as Lua values, and Lua values as replies and as the words of a command.

use mlua::{Lua, LuaString, Result, Table, Value};
use smallvec::SmallVec;

use super::args::{as_number, truncate};
use super::errors::{error_table, one_line, without_breaks};
use super::run::Run;
use crate::context::Context;
use crate::numbers::format_double;
use crate::{Behaviour, Bytes, Protocol, Reply};

const SHORT_ARRAY: usize = 4;

/// The word that a string or a number stands for in a command.
#[inline]
pub fn word(run: &Run, value: &Value) -> Option<Bytes> {
    match *value {
        Value::String(ref text) => Some(Bytes::from(&*text.as_bytes())),
        Value::Integer(number) if number.unsigned_abs() < 1 << 53 => {
            let is_round = number != 0 && number % 100_000_000 == 0;
            Some(if is_round && run.meets(Behaviour::ScriptSendsExponents) {
                format!("{number:e}").replace('e', "e+").into()
            } else {
                number.into()
            })
        }
        _ => as_number(value).map(|number| {
            if number.is_nan() {
                return if number.is_sign_negative() { "-nan" } else { "nan" }.into();
            }
            let [short, long] = [false, true].map(|long| format_double(number, long));
            match short != long || number == 0.0 {
                true if run.meets(Behaviour::SeventeenDigitScores) => long,
                _ if number == 0.0 => "0".into(),
                _ => short,
            }
        }),
    }
}

pub fn strings(lua: &Lua, words: &[Bytes]) -> Result<Table> {
    lua.create_sequence_from(words.iter().map(LuaString::wrap))
}

pub fn tagged(lua: &Lua, tag: &str, value: impl mlua::IntoLua) -> Result<Value> {
    let table = lua.create_table()?;
    table.raw_set(tag, value)?;
    Ok(Value::Table(table))
}

pub fn to_lua(lua: &Lua, run: &Run, reply: &Reply) -> Result<Value> {
    let resp3 = run.protocol.get() == Protocol::Resp3;
    Ok(match reply {
        Reply::Int(number) => Value::Number(*number as f64),
        Reply::Bulk(bytes) => Value::String(lua.create_string(bytes)?),
        Reply::Nil | Reply::NilArray if resp3 => Value::Nil,
        Reply::Nil | Reply::NilArray => Value::Boolean(false),
        Reply::Bool(truth) => Value::Boolean(*truth),
        Reply::Status(text) => tagged(lua, "ok", lua.create_string(text)?)?,
        Reply::Error(text) => Value::Table(error_table(lua, run, text)?),
        Reply::Double(text) => {
            tagged(lua, "double", String::from_utf8_lossy(text).parse::<f64>().ok())?
        }
        Reply::Set(members) if resp3 => {
            let table = lua.create_table()?;
            members.iter().try_for_each(|member| table.raw_set(to_lua(lua, run, member)?, true))?;
            tagged(lua, "set", table)?
        }
        Reply::Array(items) | Reply::Set(items) => {
            // With nils in it, a table's length depends on how it grew, so that one is not sized.
            let table = lua.create_table_with_capacity(if resp3 { 0 } else { items.len() }, 0)?;
            for (index, item) in (1..).zip(items) {
                table.raw_seti(index, to_lua(lua, run, item)?)?;
            }
            Value::Table(table)
        }
        Reply::Map(pairs) => {
            let table = lua.create_table()?;
            for (key, value) in pairs {
                table.raw_set(to_lua(lua, run, key)?, to_lua(lua, run, value)?)?;
            }
            tagged(lua, "map", table)?
        }
    })
}

/// The reply for what a script returns, in the protocol of the context's client.
pub fn to_reply(cx: &mut Context, run: &Run, value: &Value, depth: usize) -> Result<Reply> {
    run.spend_bytes(value.as_string().map_or(0, |text| text.as_bytes().len()))?;
    Ok(match value {
        Value::String(text) => Reply::bulk(&*text.as_bytes()),
        Value::Boolean(truth) => match run.protocol.get() {
            Protocol::Resp3 if cx.speaks_resp3() => Reply::Bool(*truth),
            Protocol::Resp2 if !truth => Reply::Nil,
            _ => (*truth).into(),
        },
        Value::Table(table) => table_to_reply(cx, run, table, depth + 1)?,
        other => as_number(other).map(truncate).into(),
    })
}

/// The items of a short table that has no other keys. One pass over it costs less than looking for each
/// of the keys that would make it another kind of reply.
fn short_array(table: &Table) -> Result<Option<SmallVec<[Value; SHORT_ARRAY]>>> {
    let mut items = (table.raw_len() <= SHORT_ARRAY).then(SmallVec::new);
    if items.is_some() {
        table.for_each(|key: Value, item: Value| {
            items.take_if(|items| {
                items.len() == SHORT_ARRAY || key != Value::Integer(items.len() as i64 + 1)
            });
            if let Some(items) = &mut items {
                items.push(item);
            }
            Ok(())
        })?;
    }
    Ok(items)
}

fn table_to_reply(cx: &mut Context, run: &Run, table: &Table, depth: usize) -> Result<Reply> {
    run.check_depth(depth)?;
    if let Some(items) = short_array(table)? {
        return items
            .iter()
            .map(|item| to_reply(cx, run, item, depth))
            .collect::<Result<_>>()
            .map(Reply::Array);
    }
    if let Value::String(text) = table.raw_get("err")? {
        return Ok(Reply::Error(one_line(&text.as_bytes())));
    }
    if let Value::String(text) = table.raw_get("ok")? {
        return Ok(Reply::Status(without_breaks(&text.as_bytes())));
    }
    if let Some(number) = as_number(&table.raw_get("double")?) {
        if number.is_nan() {
            return Err(run.unmodelled("a reply that is not a number"));
        }
        return Ok(cx.score_reply(number));
    }
    if table.raw_get::<Value>("big_number")?.is_string()
        || table.raw_get::<Value>("verbatim_string")?.is_table()
    {
        return Err(run.unmodelled("big numbers and verbatim strings in a script's reply"));
    }
    for tag in ["map", "set"] {
        let Value::Table(entries) = table.raw_get(tag)? else { continue };
        let (mut pairs, is_map) = (Vec::new(), tag == "map");
        let has_several = entries.pairs::<Value, Value>().nth(1).is_some();
        entries.for_each(|key: Value, value: Value| {
            if has_several {
                run.meet_unordered(&key)?;
            }
            let value = if is_map { value } else { Value::Nil };
            pairs.push((to_reply(cx, run, &key, depth)?, to_reply(cx, run, &value, depth)?));
            Ok(())
        })?;
        return Ok(match is_map {
            true => cx.map_reply(pairs),
            false => cx.set_reply(pairs.into_iter().map(|(member, _)| member).collect()),
        });
    }
    let items = table.sequence_values().map(|item| to_reply(cx, run, &item?, depth));
    items.collect::<Result<_>>().map(Reply::Array)
}
