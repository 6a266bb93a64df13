//! The Lua that clients have sent, for the calls that name it only by its hash or by a function.

use std::collections::HashMap;

use ttlsim_engine::Bytes;
use ttlsim_engine::script::sha1_hex;

use crate::target::class::{is_any, scripts_in};

#[derive(Default)]
pub struct Sources {
    scripts: HashMap<[u8; 40], Bytes>,
    libraries: Vec<Bytes>,
}

impl Sources {
    /// Keeps the source that a command loads, if it loads any.
    pub fn note(&mut self, args: &[Bytes]) {
        let Some(source) = scripts_in(args).last() else { return };
        if !args[0].is("FUNCTION") {
            self.scripts.entry(sha1_hex(source)).or_insert_with(|| source.clone());
        } else if !self.libraries.contains(source) {
            self.libraries.push(source.clone());
        }
    }

    /// Whether the command runs Lua.
    pub fn is_run_by(args: &[Bytes]) -> bool {
        args.len() > 2 && is_any(args, "EVAL EVAL_RO EVALSHA EVALSHA_RO FCALL FCALL_RO")
    }

    /// The source that a command runs, if it has been seen.
    pub fn of<'a>(&'a self, args: &'a [Bytes]) -> Option<&'a Bytes> {
        let named = args.get(1).filter(|named| !named.is_empty() && Self::is_run_by(args))?;
        if is_any(args, "EVAL EVAL_RO") {
            Some(named)
        } else if is_any(args, "FCALL FCALL_RO") {
            self.libraries
                .iter()
                .rfind(|source| source.windows(named.len()).any(|it| it == &**named))
        } else {
            self.scripts.get(named.to_ascii_lowercase().as_slice())
        }
    }

    /// The words of that source, which may be the names of the commands that it calls.
    pub fn words<'a>(&'a self, args: &'a [Bytes]) -> impl Iterator<Item = &'a [u8]> {
        let source = self.of(args).into_iter();
        source.flat_map(|source| source.split(|byte| !byte.is_ascii_alphabetic()))
    }
}
