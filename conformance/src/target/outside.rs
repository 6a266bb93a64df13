//! Keeping a scenario inside its server's scratch folder.
//!
//! A scenario may come from anyone, and a server runs with the user's rights. So nothing is sent that
//! would have the server open a file by name, load code or connect to an address.

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::{self, Flags};
use ttlsim_engine::script::Wrapped;
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::Setup;

use super::class::{c_string, is_any, listed, refusal, scripts_in, setting_refusal};
use super::lua;

/// Commands of Sentinel, Kvrocks and Dragonfly that reach outside in every form.
const FOREIGN_COMMANDS: &str = "SENTINEL ADDREPLICAOF CLUSTERX DFLY NAMESPACE RDB SST";

/// Commands that can reach outside, each with the subcommands that do not.
const INSIDE_SUBCOMMANDS: [(&str, &str); 8] = [
    ("ACL", "CAT DELUSER DRYRUN GENPASS GETUSER HELP LIST LOG SETUSER USERS WHOAMI"),
    ("BGSAVE", "CANCEL SCHEDULE"),
    ("CLUSTER", "COUNTKEYSINSLOT GETKEYSINSLOT HELP INFO KEYSLOT MYID NODES SHARDS SLOTS"),
    ("CONFIG", "GET HELP RESETSTAT SET"),
    (
        "DEBUG",
        "AOF-FLUSH-SLEEP ASSERT CHANGE-REPL-ID DICT-RESIZING DIGEST DIGEST-VALUE ERROR HELP HTSTATS \
         HTSTATS-KEY LEAK LISTPACK LOADAOF LOG LUA-ALWAYS-REPLICATE-COMMANDS OBJECT OOM PANIC \
         PAUSE-CRON POPULATE PROTOCOL QUICKLIST QUICKLIST-PACKED-THRESHOLD RELOAD REPLYBUFFER SDSLEN \
         SEGFAULT SET-ACTIVE-EXPIRE SET-ALLOW-ACCESS-EXPIRED SET-SKIP-CHECKSUM-VALIDATION SLEEP \
         STRINGMATCH-TEST STRUCTSIZE ZIPLIST",
    ),
    ("FUNCTION", "DELETE DUMP FLUSH HELP KILL LIST LOAD STATS"),
    ("MODULE", "HELP LIST"),
    ("SAVE", ""),
];

/// A setting reaches outside if a word of its name is one of these,
const OUTSIDE_WORDS: &str = "addr bind cluster daemonize host hostname include ip loadmodule \
    masterhost port primaryof rdma rename replicaof sentinel slaveof supervised syslog tls";

/// or ends in one of these.
const OUTSIDE_ENDINGS: [&str; 6] = ["dir", "dirname", "file", "filename", "path", "socket"];

#[derive(clap::Args, Clone, Debug)]
pub struct OutsideOption {
    /// Let scenarios have a server use files, addresses and modules outside its scratch folder
    #[arg(long, help_heading = None::<&str>)]
    allow_outside: bool,
}

impl OutsideOption {
    pub fn get(&self) -> Outside {
        if self.allow_outside { Outside::Allowed } else { Outside::Denied }
    }
}

/// How far a scenario may have a server reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outside {
    #[default]
    Denied,
    /// `--allow-outside`
    Allowed,
}

impl Outside {
    /// Whether a command may be sent. `args` must be the very bytes, with saved replies filled in.
    pub fn admit(self, args: &[Bytes]) -> Result<(), Limit> {
        self.decide(escape(args), refusal(args))
    }

    /// The same for the `config` of a scenario's header.
    pub fn admit_config(self, setup: &Setup) -> Result<(), Limit> {
        setup.config.iter().try_for_each(|(name, value)| {
            let name = name.as_bytes();
            self.decide(setting_escape(name, value.as_bytes()), setting_refusal(name))
        })
    }

    fn decide(self, escape: Option<String>, refusal: Option<String>) -> Result<(), Limit> {
        // The flag is not offered for what would be refused even with it.
        let escape = escape.filter(|_| self == Self::Denied).map(Limit::ReachesOutside);
        refusal.map(Limit::Other).or(escape).map_or(Ok(()), Err)
    }
}

/// The command's name, if it reaches outside in every form.
fn always_outside(word: &[u8]) -> Option<&'static str> {
    let row = commands::find_real(c_string(word)).filter(|row| row.is(Flags::REACHES_OUTSIDE));
    row.map(|row| row.name).or_else(|| listed(FOREIGN_COMMANDS, word))
}

fn subcommands(command: &[u8]) -> Option<(&'static str, &'static str)> {
    INSIDE_SUBCOMMANDS.into_iter().find(|(name, _)| listed(name, command).is_some())
}

/// What in a command could reach outside.
fn escape(args: &[Bytes]) -> Option<String> {
    if let Some(name) = always_outside(&args[0]) {
        return Some(format!("`{name}`"));
    }
    if let Some(((name, inside), subcommand)) = subcommands(&args[0]).zip(args.get(1))
        && listed(inside, subcommand).is_none()
    {
        return Some(format!("`{name} {subcommand}`"));
    }
    if args.len() > 2 && is_any(args, "CONFIG") && is_any(&args[1..], "SET") {
        return args[2..].chunks(2).find_map(|pair| setting_escape(&pair[0], pair.last()?));
    }
    let is_inside = |name: &[u8]| always_outside(name).is_none() && subcommands(name).is_none();
    let escapes = match Wrapped::parse(args) {
        Some(wrapped) => !is_inside(&wrapped.command[0]),
        None => scripts_in(args).iter().any(|script| !lua::calls_only(script, is_inside)),
    };
    escapes.then(|| "a script that does not plainly name harmless commands in `redis.call`".into())
}

fn setting_escape(name: &[u8], value: &[u8]) -> Option<String> {
    // On a command line, other bytes in a name, or `--` before a value, can start another setting.
    let is_plain = name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let is_outside = |word: &[u8]| {
        listed(OUTSIDE_WORDS, word).is_some()
            || OUTSIDE_ENDINGS.iter().any(|ending| word.ends_with(ending.as_bytes()))
    };
    let escapes = !is_plain
        || value.starts_with(b"--")
        || value.contains(&b'/')
        || name.to_ascii_lowercase().split(|byte| !byte.is_ascii_alphanumeric()).any(is_outside);
    escapes.then(|| format!("the setting `{}`", Bytes::from(name)))
}

#[cfg(test)]
mod tests {
    use ttlsim_sim::scenario::read::words;

    use super::*;

    #[test]
    fn what_names_a_file_or_an_address_is_refused() {
        let lines = r#"migrate h 1 k 0 1|"MIGRATE\x00x" h|CONFIG REWRITE|CONFIG "rewrite\x00x"|
            MODULE LOAD m|MODULE LOADEX m|ACL SAVE|ACL LOAD|CLUSTER MEET h 1|DEBUG RESTART|
            DEBUG MALLCTL-STR prof.dump f|DEBUG REPLICATE x|DEBUG NEW|FUNCTION RESTORE x|SAVE DF f|
            CONFIG SET "dir\x00" d|CONFIG "SET\x00" DIR d|CONFIG SET hz 1 tls-key-file f|
            CONFIG SET aclfile f|CONFIG SET appenddirname d|CONFIG SET "hz\ndir" d|
            CONFIG SET hz --dir|CONFIG SET new /f|SCRIPT LOAD "redis.call('migrate')"|
            FUNCTION LOAD REPLACE "server.pcall('Config', 'rewrite')""#;
        for line in lines.split('|') {
            assert!(escape(&words(line.trim()).unwrap()).is_some(), "{line}");
        }
    }

    #[test]
    fn the_rest_is_sent() {
        let lines = r#"SET MIGRATE /f|CONFIG GET dir|CONFIG SET import-mode yes|CONFIG|SAVE|
            CONFIG SET maxmemory-policy volatile-ttl|DEBUG RELOAD|BGSAVE SCHEDULE|MODULE LIST|
            EVAL "return redis.call('GET', KEYS[1])" 1 redis"#;
        for line in lines.split('|') {
            assert_eq!(Outside::default().admit(&words(line.trim()).unwrap()), Ok(()), "{line}");
        }
    }
}
