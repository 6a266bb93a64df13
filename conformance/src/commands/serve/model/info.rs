//! `INFO`, with the fields that the engine has an honest value for.

use ttlsim_engine::{Bytes, Db, Family, Release, Reply, UnixMs};

use super::Model;
use super::hosted::{Hosted, Outcome, command};
use super::pubsub::Kind;
use crate::commands::serve::greeting::version;
use crate::commands::serve::link::LinkId;
use crate::commands::serve::reactor::Service;

pub const COMMANDS: &[Hosted] = &[
    command("INFO", -1, info),
    command("ROLE", 1, |_, _, _| {
        Ok(Reply::Array(vec![Reply::bulk("master"), Reply::Int(0), Reply::Array(Vec::new())])
            .into())
    }),
];

/// The version of Redis that every Valkey also claims to be.
const VALKEY_FORK: Release = Release::redis(7, 2, 4);

pub struct Stats {
    started: UnixMs,
    pub connections: i64,
    pub commands: u64,
    pub expired_keys: usize,
}

impl Stats {
    pub fn new(started: UnixMs) -> Self {
        Self { started, connections: 0, commands: 0, expired_keys: 0 }
    }
}

/// A section's fields, separated by spaces.
type Section = fn(&Model) -> String;

const SECTIONS: [(&str, Section); 9] = [
    ("Server", server),
    ("Clients", |model| {
        format!("connected_clients:{} blocked_clients:0", model.sessions.all().count())
    }),
    ("Memory", |_| "maxmemory:0".into()),
    ("Persistence", |_| {
        "loading:0 rdb_bgsave_in_progress:0 aof_enabled:0 aof_rewrite_in_progress:0".into()
    }),
    ("Stats", stats),
    ("Replication", |_| "role:master connected_slaves:0".into()),
    ("Modules", |_| String::new()),
    ("Deployment", |_| "cluster_enabled:0".into()),
    ("Keyspace", keyspace),
];

fn info(model: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    let asked = |name: &str| args[1..].iter().any(|word| word.is(name));
    let everything = args.len() == 1 || ["default", "all", "everything"].into_iter().any(asked);
    let text = |(title, fields): &(&str, Section)| {
        let lines: String = fields(model).split_whitespace().flat_map(|it| [it, "\r\n"]).collect();
        format!("# {title}\r\n{lines}")
    };
    let wanted = SECTIONS.iter().filter(|(title, _)| everything || asked(title));
    Ok(Reply::bulk(wanted.map(text).collect::<Vec<_>>().join("\r\n")).into())
}

fn server(model: &Model) -> String {
    let release = model.release();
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
        std::process::id(),
        model.address.port(),
        model.now.0 * 1000,
        (model.now - model.stats.started).as_millis().max(0) / 1000,
        model.node.setting("hz").unwrap_or_default(),
    )
}

fn stats(model: &Model) -> String {
    let Stats { connections, commands, expired_keys, .. } = model.stats;
    let [channels, patterns] =
        [Kind::Channel, Kind::Pattern].map(|it| model.subscriptions.of(it).len());
    format!(
        "total_connections_received:{connections} total_commands_processed:{commands} \
         expired_keys:{expired_keys} evicted_keys:0 pubsub_channels:{channels} \
         pubsub_patterns:{patterns}"
    )
}

/// A server's `avg_ttl` is 0 until it has an estimate.
fn keyspace(model: &Model) -> String {
    let line = |db| {
        let (keys, volatile) = model.node.key_counts(Db(db));
        (keys > 0).then(|| format!("db{db}:keys={keys},expires={volatile},avg_ttl=0 "))
    };
    (0..Db::COUNT).filter_map(line).collect()
}
