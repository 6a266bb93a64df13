//! The arguments of a function that a script calls, checked as Lua's own libraries check theirs.

use std::rc::Rc;

use mlua::{Error, IntoLuaMulti, Lua, LuaString, MultiValue, Result, Table, Value};

use super::errors::fail;
use super::run::Run;

pub struct Args<'a> {
    pub lua: &'a Lua,
    pub run: &'a Run,
    pub values: MultiValue,
    name: &'static str,
}

/// A table that Rust functions are added to.
pub struct Module<'a> {
    pub lua: &'a Lua,
    pub table: Table,
    run: &'a Rc<Run>,
}

impl<'a> Module<'a> {
    pub fn new(lua: &'a Lua, run: &'a Rc<Run>) -> Result<Self> {
        Ok(Self { lua, run, table: lua.create_table()? })
    }

    pub fn add<R: IntoLuaMulti>(
        &self,
        name: &'static str,
        function: impl Fn(&Args) -> Result<R> + 'static,
    ) -> Result<()> {
        let run = Rc::clone(self.run);
        let call = move |lua: &Lua, values| function(&Args { lua, run: &run, values, name });
        self.table.raw_set(name, self.lua.create_function(call)?)
    }
}

/// Arguments are numbered from 1, as in Lua's messages.
impl Args<'_> {
    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn get(&self, number: usize) -> &Value {
        self.values.get(number - 1).unwrap_or(&Value::Nil)
    }

    pub fn fail(&self, message: impl AsRef<[u8]>) -> Error {
        fail(self.lua, message)
    }

    pub fn bad(&self, number: usize, why: &str) -> Error {
        self.fail(format!("bad argument #{number} to '{}' ({why})", self.name))
    }

    fn expected(&self, number: usize, wanted: &str) -> Error {
        let found = self.values.get(number - 1).map_or("no value", type_name);
        self.bad(number, &format!("{wanted} expected, got {found}"))
    }

    pub fn number(&self, number: usize) -> Result<f64> {
        let found = self.lua.coerce_number(self.get(number).clone())?;
        found.ok_or_else(|| self.expected(number, "number"))
    }

    pub fn integer(&self, number: usize) -> Result<i64> {
        self.number(number).map(truncate)
    }

    pub fn integer_or(&self, number: usize, default: i64) -> Result<i64> {
        if self.get(number).is_nil() { Ok(default) } else { self.integer(number) }
    }

    pub fn string(&self, number: usize) -> Result<LuaString> {
        let found = self.lua.coerce_string(self.get(number).clone())?;
        let found = found.ok_or_else(|| self.expected(number, "string"))?;
        self.run.spend_bytes(found.as_bytes().len())?;
        Ok(found)
    }

    /// For a mistake whose wording differs from release to release.
    pub fn misused(&self) -> Error {
        self.run.unmodelled(format!("a wrong call of `redis.{}`", self.name))
    }
}

/// The name that Lua's `type` gives.
pub fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Integer(_) => "number",
        Value::LightUserData(_) => "userdata",
        other => other.type_name(),
    }
}

/// Lua 5.1 has only doubles, though `mlua` shows the whole ones as integers.
pub fn as_number(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        Value::Number(number) => Some(number),
        _ => None,
    }
}

/// A cast to `long long` as x86-64 does it.
pub fn truncate(number: f64) -> i64 {
    if number.abs() < 2f64.powi(63) { number as i64 } else { i64::MIN }
}
