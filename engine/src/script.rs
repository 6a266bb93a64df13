//! Lua scripts and functions.
//!
//! A node holds only their source, so it stays cheap to create and to clone. Each thread has one Lua
//! interpreter, which keeps the compiled code. A script cannot change that interpreter's globals, so
//! its result depends on its node alone.
//!
//! What a script could use to tell two interpreters apart, such as the address of a table, stops it as
//! unmodelled. So do the limits on instructions and memory.

mod api;
mod args;
mod call;
mod convert;
mod errors;
mod interpreter;
mod libraries;
pub(crate) mod library;
mod run;
pub(crate) mod shebang;
mod wrapper;

use std::collections::BTreeMap;

pub(crate) use self::call::{Caller, Entry, Invocation};
pub(crate) use self::interpreter::{compile, compile_library};
use self::libraries::random::Rand48;
use self::library::Library;
use self::shebang::ScriptFlags;
pub use self::wrapper::{CallStyle, Wrapped};
use crate::Bytes;

/// The SHA-1 of a script, in lower-case hexadecimal.
pub(crate) type Sha = [u8; 40];

/// The name by which `EVALSHA` knows a script.
pub fn sha1_hex(text: &[u8]) -> [u8; 40] {
    let digest = sha1_smol::Sha1::from(text).digest().bytes();
    let nibble = |at: usize| digest[at / 2] >> (4 - at % 2 * 4) & 15;
    std::array::from_fn(|at| b"0123456789abcdef"[usize::from(nibble(at))])
}

/// A script in a node's cache.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    /// The source after the shebang.
    pub body: std::sync::Arc<[u8]>,
    /// The flags of its shebang, if it has one.
    pub flags: Option<ScriptFlags>,
}

/// What a node remembers about Lua.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scripts {
    pub cache: BTreeMap<Sha, Script>,
    /// By name.
    pub libraries: BTreeMap<Bytes, Library>,
    /// The state of `math.random`.
    random: Rand48,
}

impl Scripts {
    /// What an RDB file holds. The file has a library's code, and not the values of its variables.
    pub fn saved(&self, with_cache: bool) -> Self {
        let libraries = self.libraries.iter().map(|(name, one)| (name.clone(), one.reloaded()));
        let cache = if with_cache { self.cache.clone() } else { BTreeMap::new() };
        Self { cache, libraries: libraries.collect(), ..Self::default() }
    }

    pub fn load(&mut self, saved: &Self) {
        self.libraries.clone_from(&saved.libraries);
        self.cache.extend(saved.cache.clone());
    }
}
