//! The errors that a script can meet, and how each release words them.
//!
//! A Rust function cannot raise a Lua string or table. It raises a [`Raised`], which becomes one
//! where the script catches it.

use mlua::{Error, Lua, Result, Table, Value};

use super::run::Run;
use crate::errors::until_nul;
use crate::{Behaviour, Bytes, Profile, Reply};

/// The name of the chunk that `sandbox.lua` is loaded as.
pub const SANDBOX: &str = "=sandbox";

/// An error from a function that the sandbox replaces, where the place in the script is not known.
const MISUSE: &str = "this wrong call of a function of Lua's own";

#[derive(Clone, Debug, thiserror::Error)]
#[error("{self:?}")]
pub enum Raised {
    /// A string, as `error` raises.
    Text(Bytes),
    /// An error reply, which `redis.pcall` returns as a table with the field `err`.
    Reply(Bytes),
    /// A string from the guard that Redis 6.2 keeps on globals, with the guard's line.
    Strict(Bytes, usize),
}

impl Raised {
    pub fn of(error: &Error) -> Option<&Self> {
        match error {
            Error::CallbackError { cause, .. } => Self::of(cause),
            other => other.downcast_ref(),
        }
    }

    pub fn text(&self) -> &Bytes {
        let (Self::Text(text) | Self::Reply(text) | Self::Strict(text, _)) = self;
        text
    }
}

impl From<Raised> for Error {
    fn from(raised: Raised) -> Self {
        Self::external(raised)
    }
}

/// A frame of the Lua stack.
#[derive(Clone, Debug)]
pub struct Place {
    /// The chunk, as in `@user_script`.
    pub source: String,
    /// A function that is not written in Lua has none.
    pub line: Option<usize>,
}

impl Place {
    /// The frames from the caller of the running Rust function outwards, less those of the sandbox.
    pub fn callers(lua: &Lua) -> impl Iterator<Item = Self> {
        let frames = (1..).map_while(|level| {
            lua.inspect_stack(level, |frame| Self {
                source: frame.source().source.unwrap_or_default().into_owned(),
                line: frame.current_line(),
            })
        });
        frames.filter(|place| place.source != SANDBOX)
    }

    fn line_number(&self) -> i64 {
        self.line.map_or(-1, |line| line as i64)
    }
}

/// The message with the place of the caller before it, as Lua's own functions word their errors.
pub fn placed(lua: &Lua, message: &[u8]) -> Bytes {
    let place = Place::callers(lua).next();
    let place = place.and_then(|it| Some(format!("{}:{}: ", it.source.get(1..)?, it.line?)));
    [place.unwrap_or_default().as_bytes(), message].concat().into()
}

pub fn fail(lua: &Lua, message: impl AsRef<[u8]>) -> Error {
    Raised::Text(placed(lua, message.as_ref())).into()
}

/// Why a function of the `redis` table does not do as it is asked.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    NoCommand,
    BadArgument,
    UnknownCommand,
    Arity,
    NotAllowed,
    ReadOnlyScript,
    ReadOnlyReplica,
}

impl Refusal {
    pub fn text(self, lua: &Lua, run: &Run) -> Bytes {
        let [old, redis, valkey] = match self {
            Self::NoCommand => [
                "Please specify at least one argument for redis.call()",
                "ERR Please specify at least one argument for this redis lib call",
                "ERR Please specify at least one argument for this call",
            ],
            Self::BadArgument => [
                "Lua redis() command arguments must be strings or integers",
                "ERR Lua redis lib command arguments must be strings or integers",
                "ERR Command arguments must be strings or integers",
            ],
            Self::UnknownCommand => [
                "Unknown Redis command called from Lua script",
                "ERR Unknown Redis command called from script",
                "ERR Unknown command called from script",
            ],
            Self::Arity => [
                "Wrong number of args calling Redis command From Lua script",
                "ERR Wrong number of args calling Redis command from script",
                "ERR Wrong number of args calling command from script",
            ],
            Self::NotAllowed => [
                "This Redis command is not allowed from scripts",
                "ERR This Redis command is not allowed from script",
                "ERR This Valkey command is not allowed from script",
            ],
            Self::ReadOnlyScript => {
                ["ERR Write commands are not allowed from read-only scripts."; 3]
            }
            Self::ReadOnlyReplica => [
                "-READONLY You can't write against a read only replica.\r\n",
                "READONLY You can't write against a read only replica.",
                "READONLY You can't write against a read only replica.",
            ],
        };
        if run.meets(Behaviour::ScriptErrorsAreStrings) {
            let place = Place::callers(lua).next();
            let place = place.map(|it| format!("{}: {}: ", it.source, it.line_number()));
            return (place.unwrap_or_default() + old).into();
        }
        let is_renamed = redis != valkey && run.meets(Behaviour::ScriptErrorsOmitRedis);
        if is_renamed { valkey } else { redis }.into()
    }
}

/// The table that stands for the error reply of a command.
pub fn error_table(lua: &Lua, run: &Run, text: &[u8]) -> Result<Table> {
    let table = lua.create_table()?;
    table.raw_set("err", lua.create_string(text)?)?;
    if !run.profile.get().has(Behaviour::ScriptErrorsAreStrings) {
        table.raw_set("ignore_error_stats_update", true)?;
    }
    Ok(table)
}

/// An error as the script sees it when it catches one. Fails if the script must not go on.
pub fn caught(lua: &Lua, run: &Run, error: Value) -> Result<Value> {
    if let Some(what) = run.halt.borrow().as_ref() {
        return Err(Error::runtime(what));
    }
    match &error {
        Value::Error(error) => match Raised::of(error) {
            Some(Raised::Reply(text)) if !run.meets(Behaviour::ScriptErrorsAreStrings) => {
                error_table(lua, run, text).map(Value::Table)
            }
            Some(raised) => lua.create_string(raised.text()).map(Value::String),
            None => Err(internal(run, error)),
        },
        // Lua gives a script no other sign that an allocation was refused.
        Value::String(text) if text == "not enough memory" => Err(run.out_of_memory()),
        Value::String(text) if text.as_bytes().starts_with(b"sandbox:") => {
            Err(run.unmodelled(format!("{MISUSE} ({})", text.display())))
        }
        _ => Ok(error),
    }
}

/// Stops the script for an error of the interpreter itself.
pub fn internal(run: &Run, error: &Error) -> Error {
    match error {
        Error::CallbackError { cause, .. } => internal(run, cause),
        Error::MemoryError(_) => run.out_of_memory(),
        other => run.unmodelled({
            let text = other.to_string();
            format!("a script that meets this in Lua: {}", text.lines().next().unwrap_or_default())
        }),
    }
}

/// An error that ended a script.
#[derive(Debug)]
pub struct Failure {
    /// With its code, unless the release has errors that are strings.
    pub text: Bytes,
    pub place: Place,
}

impl Failure {
    /// Describes an error while the stack that raised it still stands.
    pub fn of(lua: &Lua, run: &Run, error: Value) -> Result<Self> {
        let mut frames = Place::callers(lua);
        let place = frames.next().filter(|first| first.line.is_some()).or_else(|| frames.next());
        let place = place.filter(|place| place.source != "=(tail call)");
        let mut place = place.ok_or_else(|| run.unmodelled(MISUSE))?;
        if let Value::Error(error) = &error
            && let Some(Raised::Strict(_, line)) = Raised::of(error)
        {
            place = Place { source: "@enable_strict_lua".into(), line: Some(*line) };
        }
        let is_old = run.meets(Behaviour::ScriptErrorsAreStrings);
        let (code, text) = match caught(lua, run, error)? {
            Value::Table(table) if !is_old => ("", lua.coerce_string(table.raw_get("err")?)?),
            Value::Nil if !is_old => ("ERR ", Some(lua.create_string("nil")?)),
            other => (if is_old { "" } else { "ERR " }, lua.coerce_string(other)?),
        };
        let text = text.ok_or_else(|| run.unmodelled("a Lua error that has no message"))?;
        Ok(Self { text: [code.as_bytes(), until_nul(&text.as_bytes())].concat().into(), place })
    }

    /// What stands before and after the text in the reply. `name` is the script's SHA-1 or the
    /// function's name.
    pub fn frame(profile: Profile, name: &[u8], place: &Place) -> (String, String) {
        let name = String::from_utf8_lossy(name);
        let place = format!("{}:{}", place.source, place.line_number());
        if profile.has(Behaviour::ScriptErrorsAreStrings) {
            (format!("ERR Error running script (call to f_{name}): {place}: "), String::new())
        } else if profile.has(Behaviour::ScriptErrorsOmitName) {
            (String::new(), format!(" script: on {place}."))
        } else {
            (String::new(), format!(" script: {name}, on {place}."))
        }
    }

    pub fn reply(&self, run: &Run, name: &[u8]) -> Reply {
        run.meets(Behaviour::ScriptErrorsOmitName);
        let (before, after) = Self::frame(run.profile.get(), name, &self.place);
        Reply::Error(one_line(&[before.as_bytes(), &self.text, after.as_bytes()].concat()))
    }
}

pub fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The text as a server sends it in an error.
pub fn one_line(text: &[u8]) -> Bytes {
    let end = text.iter().rposition(|byte| !is_line_break(byte)).map_or(0, |last| last + 1);
    without_breaks(&text[..end])
}

pub fn without_breaks(text: &[u8]) -> Bytes {
    let blank = |byte: &u8| if is_line_break(byte) { b' ' } else { *byte };
    Vec::from_iter(until_nul(text).iter().map(blank)).into()
}
