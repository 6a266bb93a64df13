//! The Lua interpreter of this thread, with the code that it has compiled.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use mlua::chunk::ChunkMode;
use mlua::{
    Error, Function, HookTriggers, IntoLuaMulti, Lua, LuaOptions, RegistryKey, Result, StdLib,
    Table, Value, VmState,
};

use super::errors::{self, Failure, SANDBOX};
use super::library::{FunctionInfo, Library};
use super::run::{MAX_MEMORY, Mode, Run};
use super::{Sha, api, libraries};
use crate::Behaviour;
use crate::context::Context;
use crate::errors::{Fallible, err_with};

/// The names of chunks, which errors show.
pub const SCRIPT: &str = "@user_script";
const LIBRARY: &str = "@user_function";

/// How many instructions pass between two checks of their limit.
const CHECK_INTERVAL: u32 = 10_000;

/// How many compiled scripts are kept, and how much memory may stay in use between scripts.
const MAX_COMPILED: usize = 4096;
const MAX_IDLE_MEMORY: usize = MAX_MEMORY / 8;

pub struct Interpreter {
    pub lua: Lua,
    pub run: Rc<Run>,
    /// The globals of scripts.
    environment: Table,
    /// The function of `sandbox.lua` that runs the code of each [`Mode`].
    entries: [Function; 3],
    /// By SHA-1 and by how the profile reads the source: the length that is left after a shebang, and
    /// whether it is the body of a function.
    compiled: RefCell<BTreeMap<(Sha, usize, bool), RegistryKey>>,
    /// The functions of each loaded library, with the [`Library::state`] that their variables are in.
    instances: RefCell<Vec<(Weak<()>, Vec<RegistryKey>)>>,
}

thread_local! {
    static INTERPRETER: Interpreter = Interpreter::new().expect("the sandbox is valid Lua");
}

/// Does some work in the interpreter, and brings what it met back to the context.
pub fn with<T>(
    cx: &mut Context,
    mode: Mode,
    work: impl FnOnce(&mut Context, &Interpreter) -> Result<T>,
) -> Fallible<T> {
    INTERPRETER.with(|interpreter| {
        let run = &interpreter.run;
        run.begin(cx.node.profile, mode, cx.node.scripts.random);
        let result = work(cx, interpreter).map_err(|error| errors::internal(run, &error));
        cx.node.scripts.random = run.random.get();
        run.met.borrow_mut().drain(..).for_each(|behaviour| _ = cx.meets(behaviour));
        if interpreter.lua.used_memory() > MAX_IDLE_MEMORY {
            interpreter.free_memory();
        }
        let doubt = run.doubt.take();
        if let Some(what) = run.halt.take() {
            return Err(cx.unmodelled(what));
        }
        doubt.into_iter().for_each(|what| cx.doubt(what));
        Ok(result.expect("every error halts the run"))
    })
}

/// Checks that a script compiles.
pub fn compile(cx: &mut Context, sha: &Sha, body: &[u8]) -> Fallible<()> {
    let compiled = with(cx, Mode::Script, |_, it| syntax_checked(it.script(sha, body).map(drop)))?;
    compiled.map_err(|why| {
        cx.meets(Behaviour::ScriptErrorsAreStrings);
        err_with("Error compiling script (new function): ", why.as_bytes(), "")
    })
}

/// Runs the body of a library, and describes the functions that it registers.
pub fn compile_library(cx: &mut Context, body: &[u8]) -> Fallible<Vec<FunctionInfo>> {
    match with(cx, Mode::Load, |_, it| syntax_checked(it.instantiate(body)))? {
        Ok(Ok(functions)) => Ok(functions.into_iter().map(|(info, _)| info).collect()),
        Ok(Err(failure)) => Err(err_with("Error registering functions: ", &failure.text, "")),
        Err(why) => Err(err_with("Error compiling function: ", why.as_bytes(), "")),
    }
}

fn syntax_checked<T>(result: Result<T>) -> Result<std::result::Result<T, String>> {
    match result {
        Err(Error::SyntaxError { message, .. }) => Ok(Err(message)),
        other => other.map(Ok),
    }
}

/// Does some work under a limit on memory, where 0 is none. A limit makes each value that Rust
/// creates several times dearer, so it is lifted for values whose size is known to be bounded.
#[inline]
pub fn with_limit<T>(lua: &Lua, limit: usize, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let before = lua.set_memory_limit(limit)?;
    let result = work();
    lua.set_memory_limit(before)?;
    result
}

type Registered = Vec<(FunctionInfo, RegistryKey)>;

impl Interpreter {
    fn new() -> Result<Self> {
        let lua = Lua::new_with(StdLib::TABLE | StdLib::STRING | StdLib::MATH, LuaOptions::new())?;
        let run = Rc::new(Run::default());
        let modules =
            (api::host(&lua, &run)?, api::redis(&lua, &run)?, libraries::all(&lua, &run)?);
        let sandbox = lua.load(include_str!("sandbox.lua")).set_name(SANDBOX);
        let (environment, script, function, load) = sandbox.call(modules)?;
        let (entries, compiled, instances) =
            ([script, function, load], RefCell::default(), RefCell::default());
        Ok(Self { lua, run, environment, entries, compiled, instances })
    }

    /// Only text is loaded, because Lua does not verify bytecode.
    fn load(&self, name: &str, source: &[u8]) -> Result<Function> {
        let chunk = self.lua.load(source).set_name(name).set_mode(ChunkMode::Text);
        chunk.set_environment(self.environment.clone()).into_function()
    }

    pub fn script(&self, sha: &Sha, body: &[u8]) -> Result<Function> {
        let is_enclosed = self.run.profile.get().has(Behaviour::ScriptErrorsAreStrings);
        let mut compiled = self.compiled.borrow_mut();
        if let Some(key) = compiled.get(&(*sha, body.len(), is_enclosed)) {
            return self.lua.registry_value(key);
        }
        if is_enclosed {
            // Redis 6.2 compiles the script as the body of a function, which its syntax errors show.
            self.load(SCRIPT, &[b"function f() ", body, b"\nend"].concat())?;
        }
        let function = self.load(SCRIPT, body)?;
        if compiled.len() == MAX_COMPILED {
            compiled.clear();
            self.lua.expire_registry_values();
        }
        compiled
            .insert((*sha, body.len(), is_enclosed), self.lua.create_registry_value(&function)?);
        Ok(function)
    }

    fn instantiate(&self, body: &[u8]) -> Result<std::result::Result<Registered, Failure>> {
        let mode = self.run.mode.replace(Mode::Load);
        let outcome = self.enter(self.load(LIBRARY, body)?)?;
        self.run.mode.set(mode);
        Ok(outcome.map(|_| self.run.registered.take()))
    }

    /// A function of a library. Its variables are as the node's last call left them.
    pub fn function(&self, library: &mut Library, index: usize) -> Result<Function> {
        let mut instances = self.instances.borrow_mut();
        let state = library.state.as_ref().map(Arc::as_ptr);
        let functions = match instances.iter().position(|it| Some(it.0.as_ptr()) == state) {
            Some(place) => instances.swap_remove(place).1,
            None if state.is_some() && library.has_variables() => {
                let what =
                    "the variables of a library on a node that was cloned or changed threads";
                return Err(self.run.unmodelled(what));
            }
            None => {
                instances.retain(|(state, _)| state.strong_count() > 0);
                self.lua.expire_registry_values();
                let registered = self.instantiate(library.body())?;
                let registered =
                    registered.map_err(|_| Error::runtime("a library failed to load again"))?;
                registered.into_iter().map(|(_, function)| function).collect()
            }
        };
        let function = self.lua.registry_value(&functions[index]);
        instances.push((Arc::downgrade(library.state.insert(Arc::new(()))), functions));
        function
    }

    /// Calls the entry of the present mode. Gives what the code returned, or its error.
    pub fn enter(&self, args: impl IntoLuaMulti) -> Result<std::result::Result<Value, Failure>> {
        // Setting the hook again restarts its count, so no script depends on those before it.
        let run = Rc::clone(&self.run);
        let triggers = HookTriggers::new().every_nth_instruction(CHECK_INTERVAL);
        self.lua.set_global_hook(triggers, move |_, _| {
            run.spend(CHECK_INTERVAL as usize).map(|()| VmState::Continue)
        })?;
        let entry = &self.entries[self.run.mode.get() as usize];
        let (is_ok, value) =
            with_limit(&self.lua, MAX_MEMORY, || entry.call::<(bool, Value)>(args))?;
        if is_ok {
            return Ok(Ok(value));
        }
        errors::caught(&self.lua, &self.run, value)?;
        let failure = self.run.failure.take();
        failure.map(Err).ok_or_else(|| self.run.unmodelled("a script that overflows Lua's stack"))
    }

    fn free_memory(&self) {
        self.compiled.take();
        self.lua.expire_registry_values();
        // A collection fails only in a finaliser, and scripts cannot make one.
        _ = self.lua.gc_collect();
    }
}
