//! The first line of a script or a library, as in `#!lua flags=no-writes`.

use crate::context::Context;
use crate::errors::{Fallible, err, err_with};
use crate::{Behaviour, Reply};

/// The flags of a script or a function, a bit for each of [`Self::NAMES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScriptFlags(u8);

impl ScriptFlags {
    const NAMES: [&str; 5] =
        ["no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"];

    /// These flags and the named one, if there is such a flag.
    pub fn with(self, name: &[u8]) -> Option<Self> {
        let bit = Self::NAMES.iter().position(|known| known.as_bytes() == name)?;
        Some(Self(self.0 | 1 << bit))
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        (0..).zip(Self::NAMES).filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, name)| name)
    }

    pub fn writes(self) -> bool {
        self.0 & 1 == 0
    }
}

pub struct Shebang<'a> {
    pub engine: &'a [u8],
    pub options: Vec<&'a [u8]>,
    /// The source from the end of the line on, so that lines keep their numbers.
    pub body: &'a [u8],
}

impl<'a> Shebang<'a> {
    /// Splits source that starts with `#!`. A line with no end is refused with `unended`.
    pub fn split(cx: &mut Context, source: &'a [u8], unended: &str) -> Fallible<Self> {
        let end = source.iter().position(|&byte| byte == b'\n').ok_or_else(|| err(unended))?;
        let (line, body) = source.split_at(end);
        if line.iter().any(|byte| b"'\"\0".contains(byte)) {
            return Err(cx.unmodelled("quotes in a shebang"));
        }
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let engine = words.next().map_or(&[][..], |word| &word[2..]);
        Ok(Self { engine, options: words.collect(), body })
    }
}

/// The flags of a script, if it has a shebang, and the source after that.
pub fn of_script<'a>(
    cx: &mut Context,
    source: &'a [u8],
) -> Fallible<(Option<ScriptFlags>, &'a [u8])> {
    if !source.starts_with(b"#!") || !cx.meets(Behaviour::ScriptsTakeFlags) {
        return Ok((None, source));
    }
    let Shebang { engine, options, body } = Shebang::split(cx, source, "Invalid script shebang")?;
    if engine != b"lua" {
        return Err(cx.unmodelled("a script for an engine other than `lua`"));
    }
    let mut flags = ScriptFlags::default();
    for option in options {
        let names = option.strip_prefix(b"flags=");
        let names = names.ok_or_else(|| err_with("Unknown lua shebang option: ", option, ""))?;
        for name in names.split(|&byte| byte == b',').filter(|_| !names.is_empty()) {
            flags = flags.with(name).ok_or_else(|| unexpected_flag(name))?;
        }
    }
    Ok((Some(flags), body))
}

fn unexpected_flag(name: &[u8]) -> Reply {
    err_with("Unexpected flag in script shebang: ", name, "")
}
