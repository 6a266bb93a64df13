//! The Lua libraries that servers add to the standard ones.

mod bit;
mod cjson;
mod cmsgpack;
pub mod random;
mod structs;

use std::rc::Rc;

use mlua::{Lua, Result, Table, Value};

use super::args::{Module, as_number};
use super::run::Run;

/// Each library by its name.
pub fn all(lua: &Lua, run: &Rc<Run>) -> Result<Table> {
    type Fill = fn(&Module) -> Result<()>;
    let libraries: [(&str, Fill); 5] = [
        ("bit", bit::fill),
        ("cjson", cjson::fill),
        ("cmsgpack", cmsgpack::fill),
        ("math", random::fill),
        ("struct", structs::fill),
    ];
    let all = lua.create_table()?;
    for (name, fill) in libraries {
        let module = Module::new(lua, run)?;
        fill(&module)?;
        all.raw_set(name, module.table)?;
    }
    Ok(all)
}

/// What the encoders need to know about a table's keys.
struct Keys {
    count: usize,
    /// The greatest key, if all are whole numbers from 1 up.
    last_index: Option<usize>,
}

impl Keys {
    fn of(run: &Run, table: &Table) -> Result<Self> {
        let mut keys = Self { count: 0, last_index: Some(0) };
        table.for_each(|key: Value, _: Value| {
            let index = as_number(&key).filter(|index| *index >= 1.0 && index.fract() == 0.0);
            keys.last_index = keys.last_index.zip(index).map(|(last, one)| last.max(one as usize));
            keys.count += 1;
            run.spend(8)
        })?;
        Ok(keys)
    }
}
