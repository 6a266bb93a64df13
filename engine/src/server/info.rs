//! `INFO`, with the fields that the engine can give a true value for.

use super::hello::version;
use super::{Serving, served};
use crate::commands::Command;
use crate::context::Context;
use crate::errors::Fallible;
use crate::{Bytes, ExpiryInfo, Family, Release, Reply, UnixMs, counters};

pub const COMMANDS: &[Command] = &[
    served("INFO", -1, info),
    served("ROLE", 1, |_, _| {
        Ok(Reply::Array(vec![Reply::bulk("master"), Reply::Int(0), Reply::Array(Vec::new())]))
    }),
];

/// The version of Redis that every Valkey also claims to be.
const VALKEY_FORK: Release = Release::redis(7, 2, 4);

#[derive(Default)]
pub struct Stats {
    pub started: UnixMs,
    pub connections: i64,
    pub commands: u64,
}

/// A section's fields, separated by spaces.
type Section = fn(&Context, &Serving, &ExpiryInfo) -> String;

const SECTIONS: [(&str, Section); 9] = [
    ("Server", server),
    ("Clients", |cx, serving, _| {
        let (connected, blocked) = (serving.sessions.len(), cx.node.blocking.len());
        format!("connected_clients:{connected} blocked_clients:{blocked}")
    }),
    ("Memory", |_, _, _| "maxmemory:0".into()),
    ("Persistence", |_, _, _| {
        "loading:0 rdb_bgsave_in_progress:0 aof_enabled:0 aof_rewrite_in_progress:0".into()
    }),
    ("Stats", stats),
    ("Replication", |_, _, _| "role:master connected_slaves:0".into()),
    ("Modules", |_, _, _| String::new()),
    ("Cluster", |_, _, _| "cluster_enabled:0".into()),
    ("Keyspace", |_, _, expiry| counters::lines(expiry.keyspace.as_deref().unwrap_or_default())),
];

fn info(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let was_chance = cx.effects.nondeterministic;
    let expiry = cx.expiry_info(true, true);
    // No other server's reply is compared with this one.
    cx.effects.nondeterministic = was_chance;
    let serving = cx.serving.as_deref().expect("only a served node runs this");
    let asked = |name: &str| args[1..].iter().any(|word| word.is(name));
    let everything = args.len() == 1 || args[1..].iter().any(counters::means_all);
    let text = |(title, fields): &(&str, Section)| {
        let lines: String =
            fields(cx, serving, &expiry).split_whitespace().flat_map(|it| [it, "\r\n"]).collect();
        format!("# {title}\r\n{lines}")
    };
    let wanted = SECTIONS.iter().filter(|(title, _)| everything || asked(title));
    Ok(Reply::bulk(wanted.map(text).collect::<Vec<_>>().join("\r\n")))
}

fn server(cx: &Context, serving: &Serving, _: &ExpiryInfo) -> String {
    let release = cx.node.profile.release();
    let identity = match release.family {
        Family::Redis => format!("redis_version:{} redis_mode:standalone", version(release)),
        Family::Valkey => format!(
            "redis_version:{} server_name:valkey valkey_version:{} server_mode:standalone",
            version(VALKEY_FORK),
            version(release)
        ),
    };
    format!(
        "{identity} ttlsim_version:{} arch_bits:{} process_id:{} tcp_port:{} server_time_usec:{} \
         uptime_in_seconds:{} hz:{}",
        env!("CARGO_PKG_VERSION"),
        usize::BITS,
        serving.host.process_id,
        serving.host.address.port(),
        cx.now.0 * 1000,
        (cx.now - serving.stats.started).as_millis().max(0) / 1000,
        cx.node.settings.hz,
    )
}

fn stats(_: &Context, serving: &Serving, expiry: &ExpiryInfo) -> String {
    let Stats { connections, commands, .. } = serving.stats;
    let [channels, patterns] = serving.subscriptions.topics.each_ref().map(|it| it.len());
    format!(
        "total_connections_received:{connections} total_commands_processed:{commands} {} \
         pubsub_channels:{channels} pubsub_patterns:{patterns}",
        counters::lines(expiry.stats.as_deref().unwrap_or_default())
    )
}
