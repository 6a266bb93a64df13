//! A library of functions, as `FUNCTION LOAD` stores it.

use std::sync::Arc;

use mlua::{Function, Result, Table, Value};

use super::args::Args;
use super::run::Mode;
use super::shebang::ScriptFlags;
use crate::Bytes;

#[derive(Clone, Debug)]
pub struct FunctionInfo {
    pub name: Bytes,
    pub description: Option<Bytes>,
    pub flags: ScriptFlags,
    /// Whether it uses local variables of its library, which keep their values between calls.
    has_variables: bool,
}

#[derive(Clone, Debug)]
pub struct Library {
    /// With its shebang.
    pub code: Arc<[u8]>,
    pub functions: Arc<[FunctionInfo]>,
    /// Stands for the values of its variables, which the interpreter holds. Each call replaces it.
    pub(super) state: Option<Arc<()>>,
}

impl Library {
    pub fn new(code: &[u8], functions: Vec<FunctionInfo>) -> Self {
        Self { code: code.into(), functions: functions.into(), state: None }
    }

    pub(super) fn reloaded(&self) -> Self {
        Self { state: None, ..self.clone() }
    }

    pub(super) fn body(&self) -> &[u8] {
        &self.code[self.code.iter().take_while(|&&byte| byte != b'\n').count()..]
    }

    pub(super) fn has_variables(&self) -> bool {
        self.functions.iter().any(|function| function.has_variables)
    }

    /// The place of the function of this name, in any case.
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.functions.iter().position(|function| function.name.eq_ignore_ascii_case(name))
    }
}

pub fn is_valid_name(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
}

/// `redis.register_function`
pub(super) fn register(args: &Args) -> Result<()> {
    let parsed = match (args.count(), args.get(1), args.get(2)) {
        (1, Value::Table(named), _) => parse_named(named),
        (2, Value::String(name), Value::Function(callback)) => {
            Some((describe(&name.as_bytes(), callback), callback.clone()))
        }
        _ => None,
    };
    let mut registered = args.run.registered.borrow_mut();
    let is_new = |name: &Bytes| registered.iter().all(|it| !it.0.name.eq_ignore_ascii_case(name));
    let (info, callback) = parsed
        .filter(|(info, _)| is_valid_name(&info.name) && is_new(&info.name))
        .filter(|_| args.run.mode.get() == Mode::Load)
        .ok_or_else(|| args.misused())?;
    args.run.spend(registered.len())?;
    registered.push((info, args.lua.create_registry_value(callback)?));
    Ok(())
}

fn describe(name: &[u8], callback: &Function) -> FunctionInfo {
    let has_variables = callback.info().num_upvalues > 0;
    FunctionInfo {
        name: name.into(),
        description: None,
        flags: ScriptFlags::default(),
        has_variables,
    }
}

fn parse_named(named: &Table) -> Option<(FunctionInfo, Function)> {
    let callback: Function = named.raw_get("callback").ok()?;
    let name: mlua::BString = named.raw_get("function_name").ok()?;
    let mut info = describe(&name, &callback);
    for pair in named.pairs::<String, Value>() {
        match pair.ok()? {
            (key, _) if key == "callback" || key == "function_name" => {}
            (key, Value::String(text)) if key == "description" => {
                info.description = Some(Bytes::from(&*text.as_bytes()));
            }
            (key, Value::Table(flags)) if key == "flags" => {
                for flag in flags.sequence_values::<mlua::BString>() {
                    info.flags = info.flags.with(&flag.ok()?.to_ascii_lowercase())?;
                }
            }
            _ => return None,
        }
    }
    Some((info, callback))
}
