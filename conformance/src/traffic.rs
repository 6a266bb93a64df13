//! What becomes of an application's commands in a scenario, whether they are recorded or imported.

mod draft;
mod sources;

use std::fmt;

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::Step;
use ttlsim_sim::scenario::action::{Action, Call, Client};

pub use self::draft::Draft;
pub use self::sources::Sources;
use crate::output::passwords::names_password;
use crate::target::class::{is_any, settings_in};
use crate::target::events::EVENT_CLASSES;
use crate::target::outside::Outside;

/// The commands that neither read nor change a key, and that a replay has no use for.
const WITHOUT_KEYS: &str = "ASKING CLIENT CLUSTER COMMAND COMMANDLOG CONFIG ECHO INFO LASTSAVE LATENCY \
    LOLWUT MEMORY PING PUBLISH PUBSUB QUIT READONLY READWRITE RESET ROLE SHUTDOWN SLOWLOG SPUBLISH WAIT WAITAOF";

/// No server's own command has a longer name.
const LONGEST_NAME: usize = 64;

/// Traffic that a scenario does not have. It holds no argument, since any may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Omission {
    pub what: String,
    pub why: &'static str,
    /// Whether a replay may go otherwise than the traffic did, for want of it.
    pub matters: bool,
}

impl Omission {
    pub fn harmless(what: impl Into<String>, why: &'static str) -> Self {
        Self { what: what.into(), why, matters: false }
    }

    pub fn that_matters(what: impl Into<String>, why: &'static str) -> Self {
        Self { what: what.into(), why, matters: true }
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.what, self.why)
    }
}

/// Why a scenario goes without this command, if it does.
pub fn omission(args: &[Bytes]) -> Option<Omission> {
    const SECRET: &str = "it can hold a password";
    const NO_KEY: &str = "it touches no key";
    const UNPLAYABLE: &str = "a scenario cannot do that";
    let Some(command) = commands::find_real(&args[0]) else {
        let is_name = args[0].len() <= LONGEST_NAME
            && args[0].first().is_some_and(u8::is_ascii_alphabetic)
            && args[0].iter().all(|&byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        return match Outside::Denied.admit(args) {
            _ if !is_name => Some(Omission::harmless("a command", "no server has such a name")),
            Ok(()) => None,
            Err(_) => Some(Omission::that_matters(args[0].to_string().to_uppercase(), UNPLAYABLE)),
        };
    };
    let (name, has_verb) = (command.name, |verbs| is_any(&args[1..], verbs));
    match name {
        _ if command.syntax.first() == Some(&Arg::Key) && !command.is(Flags::ADMIN) => None,
        "ACL" | "AUTH" | "HELLO" => Some(Omission::harmless(name, SECRET)),
        "CLIENT" if has_verb("PAUSE UNBLOCK") => {
            Some(Omission::that_matters("CLIENT PAUSE or UNBLOCK", UNPLAYABLE))
        }
        "CONFIG" if has_verb("SET") => {
            let names = || settings_in(args).map(|name| name.to_string().to_lowercase());
            if names().any(|name| names_password(&name)) {
                Some(Omission {
                    matters: args.len() > 4,
                    ..Omission::harmless("CONFIG SET", SECRET)
                })
            } else if names().all(|name| name == EVENT_CLASSES) {
                Some(Omission::harmless("CONFIG SET", "a replay records all events"))
            } else {
                Outside::Denied
                    .admit(args)
                    .err()
                    .map(|_| Omission::that_matters("CONFIG SET", UNPLAYABLE))
            }
        }
        _ if command.is(Flags::SUBSCRIBES | Flags::FROM_REPLICA) || is_any(args, WITHOUT_KEYS) => {
            Some(Omission::harmless(name, NO_KEY))
        }
        _ => match Outside::Denied.admit(args) {
            // A replay can be allowed to run any script.
            Err(Limit::ReachesOutside(_)) if command.is(Flags::SCRIPT) => None,
            refused => refused.err().map(|_| Omission::that_matters(name, UNPLAYABLE)),
        },
    }
}

/// The name of the client that was this many after the first.
pub fn client(place: usize) -> Client {
    if place == 0 { Client::default() } else { Client(format!("c{}", place + 1).into()) }
}

pub fn step(client: &Client, args: Vec<Bytes>) -> Step {
    Action::Call(Call { node: Default::default(), client: client.clone(), args, takes: None })
        .into()
}
