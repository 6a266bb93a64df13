//! The state of the running script, which the functions that it can call share.

use std::cell::{Cell, RefCell};

use mlua::{Error, Result};

use super::errors::Failure;
use super::libraries::random::Rand48;
use super::library::FunctionInfo;
use crate::{Behaviour, Profile, Protocol};

/// How many Lua instructions one script may run. Commands and bytes are charged in the same unit.
pub const MAX_INSTRUCTIONS: usize = 100_000_000;

/// How much memory the interpreter may use, in bytes.
pub const MAX_MEMORY: usize = 256 << 20;

/// How deeply the tables that are encoded, decoded or returned may nest. Each level takes stack.
const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Script,
    Function,
    /// The body of a library, which registers its functions.
    Load,
}

/// Where `redis.set_repl` has a script's writes sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Targets {
    pub aof: bool,
    pub replicas: bool,
}

impl Default for Targets {
    fn default() -> Self {
        Self { aof: true, replicas: true }
    }
}

#[derive(Default)]
pub struct Run {
    pub profile: Cell<Profile>,
    pub mode: Cell<Mode>,
    pub protocol: Cell<Protocol>,
    pub targets: Cell<Targets>,
    pub random: Cell<Rand48>,
    spent: Cell<usize>,
    /// The behaviours that have mattered.
    pub met: RefCell<Vec<Behaviour>>,
    /// The unmodelled thing that stopped the script. No `pcall` catches that.
    pub halt: RefCell<Option<String>>,
    /// Something that a real server may do otherwise, though the script can go on.
    pub doubt: Cell<Option<&'static str>>,
    /// The error that nothing caught.
    pub failure: RefCell<Option<Failure>>,
    /// What the library that is being loaded has registered.
    pub registered: RefCell<Vec<(FunctionInfo, mlua::RegistryKey)>>,
}

impl Run {
    pub fn begin(&self, profile: Profile, mode: Mode, random: Rand48) {
        self.profile.set(profile);
        self.mode.set(mode);
        self.random.set(random);
        self.protocol.take();
        self.targets.take();
        self.spent.take();
        self.failure.take();
        self.registered.take();
    }

    /// Like [`Context::meets`](crate::context::Context::meets).
    pub fn meets(&self, behaviour: Behaviour) -> bool {
        let has = self.profile.get().has(behaviour);
        if has && !self.met.borrow().contains(&behaviour) {
            self.met.borrow_mut().push(behaviour);
        }
        has
    }

    /// Stops the script because it needs something that is not modelled.
    pub fn unmodelled(&self, what: impl ToString) -> Error {
        Error::runtime(self.halt.borrow_mut().get_or_insert_with(|| what.to_string()))
    }

    pub fn out_of_memory(&self) -> Error {
        self.unmodelled(format!("a script that needs over {} MiB of memory", MAX_MEMORY >> 20))
    }

    /// Charges work against the limit on instructions.
    #[inline]
    pub fn spend(&self, instructions: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(instructions));
        if self.spent.get() <= MAX_INSTRUCTIONS {
            return Ok(());
        }
        let millions = MAX_INSTRUCTIONS / 1_000_000;
        Err(self.unmodelled(format!("a script that runs over {millions} million instructions")))
    }

    /// Charges for bytes that are copied out of the interpreter, which bounds their memory too.
    #[inline]
    pub fn spend_bytes(&self, len: usize) -> Result<()> {
        self.spend(8 + len / 4)
    }

    pub fn check_depth(&self, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(self.unmodelled(format!("over {MAX_DEPTH} nested tables")));
        }
        Ok(())
    }

    /// Notes that a key is met in a table of several. Lua leaves their order open, and servers differ
    /// in it. The order of keys that are objects would even differ from run to run.
    pub fn meet_unordered(&self, key: &mlua::Value) -> Result<()> {
        use mlua::Value::{Boolean, Integer, Number, String};
        if !matches!(key, String(_) | Integer(_) | Number(_) | Boolean(_)) {
            return Err(self.unmodelled("the order of a Lua table whose keys are objects"));
        }
        self.doubt.set(Some("a script whose result may depend on the order of a Lua table"));
        Ok(())
    }
}
