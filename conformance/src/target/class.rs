//! The commands that do more than read and write keys, and the handling that each needs.

use ttlsim_engine::commands::{self, Flags};
use ttlsim_engine::script::Wrapped;
use ttlsim_engine::{Bytes, Reply};
use ttlsim_sim::scenario::Scenario;

use super::lua;
use crate::resp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandClass {
    /// It gets one reply, and `FLUSHALL` undoes it.
    Plain,
    /// It may give hash fields a timeout. A server that has expired very many is not used again.
    ExpiresFields,
    /// It may wait for another client or for the clock.
    MayBlock,
    ClosesConnection,
    /// `DEBUG SET-ACTIVE-EXPIRE`. ttlsim keeps the real switch off, and notes whether ticks
    /// reclaim.
    SwitchesExpiry(bool),
    /// `CONFIG SET`, which has to be undone.
    Configures,
    /// It shows statistics or settings, or writes the server's files.
    Inspects,
    /// It goes on in a child process, which is waited for.
    SavesInBackground,
    /// `DEBUG LOADAOF`, whose replayed commands are not recorded.
    ReplaysAof,
    /// `CLIENT PAUSE`, which only a held server is sent.
    Pauses,
    /// It may change who can run what, so a marker may be refused on that connection.
    ChangesRights,
    /// It shows how long a key has been idle.
    SeesIdleTime,
    /// It has the server push invalidations, some of which are grouped by round trip.
    Tracks,
    /// It may leave something that `FLUSHALL` does not undo, so its server is not used again.
    Lingers,
    /// It cannot be judged, for this reason.
    Refused(&'static str),
}

/// Settings that recording, or reaching the server at all, depends on.
const OUR_SETTINGS: &str = "appendonly bind client-output-buffer-limit cluster-enabled daemonize \
    dbfilename dir enable-debug-command include logfile maxclients pidfile \
    port repl-diskless-sync repl-diskless-sync-delay repl-timeout replicaof requirepass save \
    shutdown-timeout slaveof timeout unixsocket";

/// Why a scenario may not change this setting, if it may not.
pub fn setting_refusal(name: &[u8]) -> Option<String> {
    let ours = listed(OUR_SETTINGS, name)?;
    Some(format!("`{ours}` cannot be set: driving and recording the server depend on it"))
}

/// Why a scenario may not send this command to a server, if it may not.
pub fn refusal(args: &[Bytes]) -> Option<String> {
    match classify(args) {
        CommandClass::Refused(why) => Some(format!("`{}` is not sent: {why}", Bytes::line(args))),
        CommandClass::Pauses => Some("`CLIENT PAUSE` needs a held clock".to_owned()),
        CommandClass::Configures => settings_in(args).find_map(|name| setting_refusal(name)),
        _ => None,
    }
}

/// The names in a `CONFIG SET`.
pub fn settings_in(args: &[Bytes]) -> impl Iterator<Item = &Bytes> {
    args.iter().skip(2).step_by(2)
}

/// The word of a space-separated `list` that a server would take `word` for.
pub fn listed(list: &'static str, word: &[u8]) -> Option<&'static str> {
    let word = c_string(word);
    list.split_ascii_whitespace().find(|one| word.eq_ignore_ascii_case(one.as_bytes()))
}

/// Whether the first word of `args` is one of these space-separated names.
pub fn is_any(args: &[Bytes], names: &'static str) -> bool {
    args.first().is_some_and(|word| listed(names, word).is_some())
}

/// The command of each step that sends one.
pub fn calls(scenario: &Scenario) -> impl Iterator<Item = &[Bytes]> {
    scenario.steps.iter().filter_map(|step| Some(&step.action.call()?.args[..]))
}

/// A name up to its first NUL, which is as far as Redis compares it.
pub fn c_string(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == 0).next().unwrap_or_default()
}

/// Whether a real server lets a time of the scenario's choosing pass while it runs this command.
pub fn lets_time_pass(args: &[Bytes]) -> bool {
    let is_zero = |word: &Bytes| str::from_utf8(word).is_ok_and(|word| word.parse() == Ok(0.0));
    if classify(args) == CommandClass::Configures {
        return settings_in(args).any(|name| delays(name));
    }
    if let [_, _, span] = args
        && is_any(args, "DEBUG")
    {
        return is_any(&args[1..], "SLEEP AOF-FLUSH-SLEEP") && !is_zero(span);
    }
    scripts_in(args).iter().any(|script| waits(script))
}

/// The arguments of a command that are Lua source.
pub fn scripts_in(args: &[Bytes]) -> &[Bytes] {
    match args.len() {
        2.. if is_any(args, "EVAL EVAL_RO") => &args[1..2],
        3.. if is_any(args, "SCRIPT FUNCTION") && is_any(&args[1..], "LOAD") => &args[2..],
        _ => &[],
    }
}

/// Whether a script reads the processor's clock, or has a loop that may wait for `TIME` to move.
fn waits(script: &[u8]) -> bool {
    let script = String::from_utf8_lossy(script).to_ascii_lowercase().replace('"', "'");
    let has_loop = script.contains("while") || script.contains("repeat");
    script.contains("os.clock") || (has_loop && script.contains("'time'"))
}

/// Whether flushing keys, scripts and functions leaves no trace of a script. The state of `math.random`
/// and the settings of `cjson` stay, and a loop may give any number of fields a timeout.
fn is_undone_by_flushing(script: &[u8]) -> bool {
    let is_plain = |name: &[u8]| {
        matches!(classify(&[name.into()]), CommandClass::Plain | CommandClass::ExpiresFields)
    };
    let mut words = script.split(|byte| !byte.is_ascii_alphabetic());
    lua::calls_only(script, is_plain)
        && words.all(|word| listed("random randomseed cjson for while repeat", word).is_none())
}

/// Whether a setting makes loading or saving take time.
pub fn delays(name: &[u8]) -> bool {
    listed("key-load-delay rdb-key-save-delay", name).is_some()
}

pub fn classify(args: &[Bytes]) -> CommandClass {
    use CommandClass::*;
    if let Some(wrapped) = Wrapped::parse(args) {
        // What a script may not call does nothing there, and nothing blocks.
        let is_idle = commands::is(c_string(&wrapped.command[0]), Flags::NO_SCRIPT);
        return match classify(wrapped.command) {
            MayBlock => Plain,
            class => {
                if is_idle {
                    Plain
                } else {
                    class
                }
            }
        };
    }
    let Some(command) = commands::find_real(c_string(&args[0])) else { return Plain };
    let sub = |names| is_any(&args[1..], names);
    match command.name {
        "QUIT" => ClosesConnection,
        "CONFIG" if sub("SET") => Configures,
        "CONFIG" | "INFO" | "SAVE" => Inspects,
        "OBJECT" => SeesIdleTime,
        "ACL" if sub("CAT WHOAMI") => Plain,
        "ACL" | "AUTH" => ChangesRights,
        "DEBUG" if args.len() == 3 && sub("SET-ACTIVE-EXPIRE") => {
            SwitchesExpiry(resp::number(&Reply::Bulk(args[2].clone())).is_some_and(|on| on != 0))
        }
        "DEBUG" if args.len() == 2 && sub("RELOAD") => Inspects,
        "DEBUG" if sub("LOADAOF") => ReplaysAof,
        "SHUTDOWN" => Refused("a node is ended by `stop` or `crash`"),
        "CLIENT" if sub("TRACKING") => Tracks,
        "CLIENT" if sub("PAUSE") => Pauses,
        "CLIENT" if sub("KILL REPLY") => {
            Refused("it would cut off the connections that drive and record the server")
        }
        "SCRIPT" if sub("DEBUG") => Lingers,
        _ if command.is(Flags::SCRIPT)
            && !scripts_in(args).iter().all(|script| is_undone_by_flushing(script)) =>
        {
            Lingers
        }
        _ if command.is(Flags::EXPIRES_FIELDS | Flags::SCRIPT) => ExpiresFields,
        _ if command.is(Flags::BLOCKS) => MayBlock,
        _ if command.is(Flags::FORKS) => SavesInBackground,
        _ if command.is(Flags::LINGERS) => Lingers,
        _ if command.is(Flags::SUBSCRIBES) => {
            Refused("it does not get exactly one reply; `events` checks notifications")
        }
        _ if command.is(Flags::FROM_REPLICA) => {
            Refused("it does not get exactly one reply; `propagates` checks the stream")
        }
        _ if command.is(Flags::REPLICATION) => Refused(
            "replication is driven by `replicas`, `follow`, `hold`, `release` and `promote`",
        ),
        _ => Plain,
    }
}
