//! The commands that do more than read and write keys, and the care that each needs.

use ttlsim_engine::{Bytes, Reply};

use super::outside::scripts_in;
use crate::resp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandClass {
    /// It gets one reply, and `FLUSHALL` undoes it.
    Plain,
    /// Likewise, but see [`Plan::expires_many_fields`](super::plan::Plan::expires_many_fields).
    ExpiresFields,
    OpensTransaction,
    EndsTransaction,
    /// It may wait for another client or for the clock.
    MayBlock,
    ClosesConnection,
    /// `DEBUG SET-ACTIVE-EXPIRE`, on or off. That switch is ours, so it only says whether to use it.
    SwitchesExpiry(bool),
    /// `CONFIG SET`, which has to be undone.
    Configures,
    /// It shows statistics or settings, or writes the server's files.
    Inspects,
    /// It goes on in a child process, which is waited for.
    SavesInBackground,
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
    dbfilename dir enable-debug-command include logfile maxclients notify-keyspace-events pidfile \
    port repl-diskless-sync repl-diskless-sync-delay repl-timeout replicaof requirepass save \
    shutdown-timeout slaveof timeout unixsocket";

/// Why a scenario may not change this setting, if it may not.
pub fn setting_refusal(name: &[u8]) -> Option<String> {
    let name = c_string(name);
    let ours = OUR_SETTINGS.split(' ').find(|ours| name.eq_ignore_ascii_case(ours.as_bytes()))?;
    Some(format!("`{ours}` cannot be set: driving and recording the server depend on it"))
}

/// Why a scenario may not send this command to a server, if it may not.
pub fn refusal(args: &[Bytes]) -> Option<String> {
    match classify(args) {
        CommandClass::Refused(why) => Some(format!("`{}` is not sent: {why}", Bytes::line(args))),
        CommandClass::Configures => settings_in(args).find_map(|name| setting_refusal(name)),
        _ => None,
    }
}

/// The names in a `CONFIG SET`.
pub fn settings_in(args: &[Bytes]) -> impl Iterator<Item = &Bytes> {
    args.iter().skip(2).step_by(2)
}

/// Whether the command is one of these.
pub fn is_any(args: &[Bytes], names: &[&str]) -> bool {
    names.iter().any(|name| c_string(&args[0]).eq_ignore_ascii_case(name.as_bytes()))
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
        && is_any(args, &["DEBUG"])
    {
        return is_any(&args[1..], &["SLEEP", "AOF-FLUSH-SLEEP"]) && !is_zero(span);
    }
    scripts_in(args).iter().any(|script| waits(script))
}

/// Whether a script reads the processor's clock, or has a loop that may wait for `TIME` to move.
fn waits(script: &[u8]) -> bool {
    let script = String::from_utf8_lossy(script).to_ascii_lowercase().replace('"', "'");
    let has_loop = script.contains("while") || script.contains("repeat");
    script.contains("os.clock") || (has_loop && script.contains("'time'"))
}

/// Whether a setting makes loading or saving take time.
pub fn delays(name: &[u8]) -> bool {
    [&b"key-load-delay"[..], b"rdb-key-save-delay"].iter().any(|one| name.eq_ignore_ascii_case(one))
}

pub fn classify(args: &[Bytes]) -> CommandClass {
    let mut name = [0; 16];
    let word = c_string(&args[0]);
    let Some(name) = name.get_mut(..word.len()) else { return CommandClass::Plain };
    name.copy_from_slice(word);
    name.make_ascii_uppercase();
    let bare = args.len() == 1;
    let sub = |names: &[&str]| !bare && is_any(&args[1..], names);

    match &*name {
        b"HEXPIRE" | b"HPEXPIRE" | b"HEXPIREAT" | b"HPEXPIREAT" | b"HSETEX" | b"HGETEX" => {
            CommandClass::ExpiresFields
        }
        b"MULTI" if bare => CommandClass::OpensTransaction,
        b"DISCARD" | b"RESET" if bare => CommandClass::EndsTransaction,
        // With arguments it is refused, and takes the transaction with it.
        b"EXEC" => CommandClass::EndsTransaction,
        b"BLPOP" | b"BRPOP" | b"BRPOPLPUSH" | b"BLMOVE" | b"BLMPOP" | b"BZPOPMIN" | b"BZPOPMAX"
        | b"BZMPOP" | b"XREAD" | b"XREADGROUP" => CommandClass::MayBlock,
        b"QUIT" => CommandClass::ClosesConnection,
        b"CONFIG" if sub(&["SET"]) => CommandClass::Configures,
        b"CONFIG" | b"INFO" | b"SAVE" => CommandClass::Inspects,
        b"OBJECT" => CommandClass::SeesIdleTime,
        b"CLIENT" if sub(&["TRACKING"]) => CommandClass::Tracks,
        b"BGSAVE" | b"BGREWRITEAOF" => CommandClass::SavesInBackground,
        b"ACL" if sub(&["CAT", "WHOAMI"]) => CommandClass::Plain,
        b"ACL" | b"AUTH" => CommandClass::ChangesRights,
        b"DEBUG" if args.len() == 3 && sub(&["SET-ACTIVE-EXPIRE"]) => CommandClass::SwitchesExpiry(
            resp::number(&Reply::Bulk(args[2].clone())).is_some_and(|on| on != 0),
        ),
        b"DEBUG" | b"EVAL" | b"EVAL_RO" | b"SCRIPT" | b"FUNCTION" | b"MODULE" | b"SLOWLOG"
        | b"COMMANDLOG" | b"LATENCY" | b"LASTSAVE" | b"HOTKEYS" => CommandClass::Lingers,
        b"SUBSCRIBE" | b"PSUBSCRIBE" | b"SSUBSCRIBE" | b"UNSUBSCRIBE" | b"PUNSUBSCRIBE"
        | b"SUNSUBSCRIBE" | b"MONITOR" => CommandClass::Refused(
            "it does not get exactly one reply; `events` checks notifications",
        ),
        b"SYNC" | b"PSYNC" | b"REPLCONF" => CommandClass::Refused(
            "it does not get exactly one reply; `propagates` checks the stream",
        ),
        b"REPLICAOF" | b"SLAVEOF" | b"FAILOVER" | b"WAIT" | b"WAITAOF" => CommandClass::Refused(
            "replication is driven by `replicas`, `hold`, `release` and `promote`",
        ),
        b"SHUTDOWN" => CommandClass::Refused("a node is ended by `stop` or `crash`"),
        b"CLIENT" if sub(&["KILL", "PAUSE", "REPLY"]) => CommandClass::Refused(
            "it would cut off the connections that drive and record the server",
        ),
        _ => CommandClass::Plain,
    }
}
