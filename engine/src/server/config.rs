//! `CONFIG`. A setting is the engine's, or has no effect on what the engine models, or keeps its one
//! value. Any other is refused: to accept `maxmemory` and never evict would pass a test wrongly.

use std::collections::BTreeMap;

use super::{other_subcommand, served};
use crate::commands::Command;
use crate::context::Context;
use crate::errors::{self, Fallible};
use crate::eviction::MemorySettings;
use crate::notifications::{BadClass, EVENTS};
use crate::{Bytes, Node, Reply, glob_matches};

pub const COMMANDS: &[Command] = &[
    served("CONFIG|GET", -3, get),
    served("CONFIG|SET", -4, set),
    served("CONFIG|RESETSTAT", 2, |cx, _| {
        cx.serving().stats.commands = 0;
        cx.node.counters = Default::default();
        Ok(Reply::ok())
    }),
    served("CONFIG", -2, other_subcommand),
];

/// Settings that may be given any value, with their defaults. Only the thresholds of encodings have an effect.
const ACCEPTED: [(&str, &str); 21] = [
    ("appendfsync", "everysec"),
    ("dynamic-hz", "yes"),
    ("hash-max-listpack-entries", "512"),
    ("hash-max-listpack-value", "64"),
    ("hash-max-ziplist-entries", "512"),
    ("hash-max-ziplist-value", "64"),
    ("latency-monitor-threshold", "0"),
    ("list-max-listpack-size", "-2"),
    ("list-max-ziplist-size", "-2"),
    ("loglevel", "notice"),
    ("sanitize-dump-payload", "no"),
    ("save", ""),
    ("set-max-intset-entries", "512"),
    ("set-max-listpack-entries", "128"),
    ("slowlog-log-slower-than", "10000"),
    ("slowlog-max-len", "128"),
    ("tcp-keepalive", "300"),
    ("zset-max-listpack-entries", "128"),
    ("zset-max-listpack-value", "64"),
    ("zset-max-ziplist-entries", "128"),
    ("zset-max-ziplist-value", "64"),
];

const FIXED: [(&str, &str); 6] = [
    ("appendonly", "no"),
    ("cluster-enabled", "no"),
    ("databases", "16"),
    ("maxmemory", "0"),
    ("proto-max-bulk-len", "536870912"),
    ("timeout", "0"),
];

#[derive(Clone, Default)]
pub struct Config {
    /// The settings of [`ACCEPTED`] that have been set.
    changed: BTreeMap<&'static str, String>,
}

fn get(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let defaults = ACCEPTED.into_iter().chain(FIXED);
    let mut all: BTreeMap<_, _> = defaults.map(|(name, value)| (name, value.to_owned())).collect();
    all.extend(cx.serving().config.changed.clone());
    let modelled = Node::setting_names().iter().chain(&MemorySettings::NAMES).chain(&[EVENTS]);
    all.extend(modelled.filter_map(|&name| Some((name, cx.node.setting(name)?))));
    all.insert("port", cx.serving().host.address.port().to_string());
    let patterns: Vec<_> = args[2..].iter().map(|pattern| pattern.to_ascii_lowercase()).collect();
    all.retain(|name, _| patterns.iter().any(|pattern| glob_matches(pattern, name.as_bytes())));
    let pairs = all.into_iter().map(|(name, value)| (Reply::bulk(name), Reply::bulk(value)));
    Ok(Reply::Map(pairs.collect()))
}

/// Sets all of the settings, or none.
fn set(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (pairs, []) = args[2..].as_chunks() else { return Err(errors::syntax()) };
    let (mut config, mut settings) = (cx.serving().config.clone(), cx.node.settings.clone());
    // The trace has a command for each setting that the node acts on.
    let mut ran = Vec::new();
    for pair in pairs {
        let [name, value] = pair.each_ref().map(|word: &Bytes| String::from_utf8_lossy(word));
        let name = name.to_ascii_lowercase();
        if name == EVENTS {
            settings.events = value.parse().map_err(|bad| match bad {
                BadClass::Unmodelled(it) => cx.unmodelled(format!("events of the class `{it}`")),
                BadClass::Invalid => errors::err(
                    "CONFIG SET failed (possibly related to argument 'notify-keyspace-events') - \
                     Invalid event class character. Use 'Ag$lshzxeKEtmdn'.",
                ),
            })?;
        } else if name == "maxmemory" && value != "0" {
            return Err(cx.unmodelled("the bytes that a server uses, which `maxmemory` limits"));
        } else if let Some((name, _)) = ACCEPTED.iter().find(|(one, _)| *one == name) {
            if settings.encodings.set(cx.node.profile.release(), name, &value) == Some(Ok(())) {
                ran.push(([&args[..2], &pair[..]].concat(), Reply::ok()));
            }
            config.changed.insert(name, value.into_owned());
        } else if !FIXED.contains(&(&name, &value)) {
            settings.set(&name, &value).map_err(|what| cx.unmodelled(what))?;
            ran.push(([&args[..2], &pair[..]].concat(), Reply::ok()));
        }
    }
    (cx.serving().config, cx.node.settings) = (config, settings);
    if cx.serving().host.traces {
        cx.serving().ran.extend(ran);
    }
    Ok(Reply::ok())
}
