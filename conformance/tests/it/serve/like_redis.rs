//! The connection commands of the served engine, compared with those of a real server.

use ttlsim::internal::{items, text};
use ttlsim_engine::{Reply, commands};

use super::{Client, REDIS, Served};

/// Each is one connection's commands. They are pipelined, so a wrong password comes first: Redis
/// 8.8.0 sends no `WRONGPASS` while an earlier reply is waiting to be written.
const CONVERSATIONS: &[&str] = &[
    "HELLO 2 AUTH a b;HELLO 4;HELLO x;HELLO 2 FOO;HELLO 2 SETNAME 'a b';HELLO 3 SETNAME",
    "AUTH a b;AUTH;AUTH x;AUTH default x;AUTH a b c;ECHO hi;PING;PING a;PING a b;NOPE a;ROLE x",
    "CLIENT;CLIENT ID x;CLIENT GETNAME;CLIENT SETNAME 'a b';CLIENT SETNAME a;CLIENT GETNAME;\
     CLIENT SETINFO LIB-NAME a;CLIENT SETINFO x a;CLIENT SETINFO lib-ver 'a b';CLIENT NO-EVICT on",
    "CLIENT SETNAME a;SELECT 1;SET k 1;WATCH k;MULTI;RESET x;RESET;EXEC;GET k;CLIENT GETNAME",
    "SUBSCRIBE;SUBSCRIBE a b a;GET x;NOPE a;GET;PING;PING x;PING a b;CLIENT GETNAME;PSUBSCRIBE a*;MULTI;\
     UNSUBSCRIBE z b;UNSUBSCRIBE;UNSUBSCRIBE;PUNSUBSCRIBE;PUNSUBSCRIBE;GET x",
    "SUBSCRIBE a;PSUBSCRIBE [ab]*;PUBLISH a x;PUBLISH b y;PUBLISH c z;PUBSUB CHANNELS;\
     PUBSUB CHANNELS b*;PUBSUB NUMSUB a b;PUBSUB NUMPAT;MULTI;PUBLISH a y;PING;EXEC",
    "MULTI;SHUTDOWN NOSAVE;EXEC;MULTI;SUBSCRIBE a;GET x;PING;EXEC",
    "MULTI;SET k 1;CLIENT SETNAME a;INCR k;CLIENT GETNAME;LPOP k;PUBLISH c m;SELECT 2;GET k;EXEC",
    "MULTI;MULTI;WATCH k;PUBLISH a b;DISCARD;DISCARD;MULTI;EXEC",
    "MULTI;SET k 1;PUBLISH a;EXEC;MULTI;CONFIG GET;EXEC;MULTI;NOPE a;PING;EXEC;MULTI;PING;EXEC x;GET k",
    "WATCH k;SET k 1;MULTI;CLIENT SETNAME a;EXEC;CLIENT GETNAME",
    "CONFIG GET nope;CONFIG GET databases;CONFIG GET appendonl?;CONFIG SET hz 20 save '';\
     CONFIG GET hz;CONFIG SET hz;CONFIG SET hz 1 hz;CONFIG SET maxmemory 0;CONFIG RESETSTAT",
    "CONFIG SET zset-max-listpack-entries 0;ZADD z -0 a;ZSCORE z a;DEL z;\
     CONFIG SET zset-max-listpack-entries 128;ZADD z -0 a;ZSCORE z a",
    "CONFIG SET notify-keyspace-events KEA;CONFIG GET notify*;\
     CONFIG SET notify-keyspace-events Exg$Kl;CONFIG GET notify*",
    "PSUBSCRIBE *;MULTI;SET a 1;CONFIG SET notify-keyspace-events KA;PUBLISH c m;DEL a;\
     CONFIG SET notify-keyspace-events '';SET a 1;EXEC",
    "FUNCTION FLUSH;FUNCTION FLUSH ASYNC;SCRIPT FLUSH;DEBUG SLEEP 0;DEBUG SLEEP x;FUNCTION",
    "PUBSUB SHARDCHANNELS;PUBSUB SHARDNUMSUB a b;CLIENT MAINT_NOTIFICATIONS ON;DEBUG LOG a",
    // The payload is a library `l` whose function `f` returns 7.
    r#"FUNCTION RESTORE "\xf5@B\x23!lua name=l\x0aredis.register_function('f', function() return 7 end)\x0a\x00\xfa\x0c\x0bQ\x23Aer";FCALL f 0;FUNCTION RESTORE "\xf5@B\x23!lua name=l\x0aredis.register_function('f', function() return 7 end)\x0a\x00\xfa\x0c\x0bQ\x23Aer" REPLACE;FUNCTION RESTORE "\xf5@B\x23!lua name=l\x0aredis.register_function('f', function() return 7 end)\x0a\x00\xfa\x0c\x0bQ\x23Aer" FLUSH;FUNCTION FLUSH"#,
    "COMMAND INFO nope;COMMAND GETKEYS mset a 1 b 2;COMMAND GETKEYS ping;COMMAND GETKEYS nope;\
     COMMAND GETKEYS get",
];

/// Between them these raise every event that the engine has.
const WRITES: &str = "SET s 1;APPEND s 1;INCR s;INCRBYFLOAT s 1;SETRANGE s 0 1;SETBIT s 0 0;\
    EXPIRE s 9;PERSIST s;RENAME s t;COPY t u;MOVE u 1;DEL t;RPUSH l 1 2 3 4 5;LPUSH l 0;LPOP l;\
    RPOP l;LSET l 0 9;LINSERT l BEFORE 9 8;LREM l 1 8;LTRIM l 0 1;SORT l STORE m;SADD e 1 2;\
    SREM e 1;SUNIONSTORE f e;SINTERSTORE f e;SDIFFSTORE f e;ZADD z 1 a 2 b 3 c 4 d;ZINCRBY z 1 d;\
    ZUNIONSTORE y 1 z;ZINTERSTORE y 1 z;ZDIFFSTORE y 1 z;ZRANGESTORE y z 0 -1;ZREM z a;\
    ZREMRANGEBYRANK z 0 0;ZREMRANGEBYSCORE z 0 3;HSET h a 1 b 2 c 3;HINCRBY h a 1;\
    HINCRBYFLOAT h a 1;HDEL h c;HEXPIRE h 1 FIELDS 2 a b;HPERSIST h FIELDS 1 b;SET x 1 EX 5";

/// Sends the commands, then empties the server and quits. Returns every reply and push.
fn converse(client: &mut Client, commands: &str) -> Vec<String> {
    let last = ["RESET", "FLUSHALL", "QUIT"];
    commands.split(';').chain(last).for_each(|line| client.send(line));
    std::iter::from_fn(|| client.0.receive_frame().ok()).map(super::shown).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn conversations_go_as_on_redis_in_both_protocols() {
    let servers = ["engine", REDIS].map(Served::on);
    for hello in ["HELLO 2", "HELLO 3"] {
        for commands in CONVERSATIONS {
            let [ours, real] = servers.each_ref().map(|served| {
                let mut client = served.client();
                client.ask(hello);
                converse(&mut client, commands)
            });
            assert_eq!(ours, real, "after {hello}: {commands}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_expiry_is_counted_and_invalidated_as_on_redis() {
    let [ours, real] = ["engine", REDIS].map(|target| {
        let served = Served::on(target);
        let (mut client, mut cache) = (served.client(), served.client());
        client.say("CONFIG RESETSTAT;SET k v PX 100;HSET h f 1 g 2;HPEXPIRE h 1500 FIELDS 1 f");
        cache.say("HELLO 3;CLIENT TRACKING ON;GET k;HGET h g");
        served.control().ask("ADVANCE 1s");
        served.control().ask("ADVANCE 1s");
        let info = ttlsim::internal::info(&client.0.call(["INFO"]).unwrap());
        let counts = ["expired_keys", "expired_subkeys"].map(|name| info.get::<i64>(name));
        (counts, converse(&mut cache, "PING"))
    });
    assert_eq!(ours, real);
    assert_eq!(ours.0, [Some(1); 2]);
    assert!(ours.1[..2].iter().all(|push| push.contains("invalidate")), "{ours:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn each_class_has_the_events_that_it_has_on_the_release() {
    for release in [REDIS, "valkey-9.1.0"] {
        let servers = [&format!("engine:{release}"), release].map(Served::on);
        for classes in ["Kg", "E$", "Kl", "Es", "Kh", "Ez", "KEx", "AKE", "En"] {
            let [ours, real] = servers.each_ref().map(|served| {
                let (mut client, mut listener) = (served.client(), served.client());
                client.ask(&format!("CONFIG SET notify-keyspace-events {classes}"));
                listener.ask("PSUBSCRIBE __key*");
                client.say(WRITES);
                served.control().ask("ADVANCE 3s");
                served.control().ask("ADVANCE 3s");
                converse(&mut listener, "PING")
            });
            assert!(real.len() > 5, "{real:?}");
            assert_eq!(ours, real, "{classes} on {release}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn command_gives_the_arities_and_key_positions_that_redis_does() {
    let servers = ["engine", REDIS].map(Served::on);
    let [mut ours, mut real] = servers.each_ref().map(Served::client);
    let all = ours.0.call(["COMMAND"]).unwrap();
    assert!(items(&all).len() > commands::all().len());
    assert_eq!(ours.ask("COMMAND COUNT"), items(&all).len().to_string());
    let essence = |entry: &Reply| [0, 1, 3, 4, 5].map(|field| items(entry)[field].to_string());
    let pairs = items(&all).iter().map(|entry| {
        let name = text(&items(entry)[0]).unwrap();
        (
            essence(entry),
            essence(&items(&real.0.call([b"COMMAND", &b"INFO"[..], name]).unwrap())[0]),
        )
    });
    assert_eq!(pairs.filter(|(ours, real)| ours != real).collect::<Vec<_>>(), []);
}

#[test]
fn it_says_which_release_it_imitates() {
    let served = Served::start(&["--profile", "valkey-9.1"]);
    let mut client = served.client();
    assert!(
        client.ask("HELLO 3").starts_with(r#"{"server": "valkey", "version": "9.1.0", "proto": 3"#)
    );
    let info = ttlsim::internal::info(&client.0.call(["INFO"]).unwrap());
    assert_eq!(ttlsim::internal::claimed_release(&info), "valkey-9.1.0".parse().ok());
    assert_eq!(client.ask("INFO cluster"), r##""# Cluster\r\ncluster_enabled:0\r\n""##);
    Served::on("engine:redis-6.2").client().is_refused("FUNCTION FLUSH", "unknown command");
}

#[test]
fn hello_in_a_transaction_changes_the_replies_after_it() {
    let served = Served::start(&[]);
    let commands = "MULTI;HGETALL h;HELLO 3;HGETALL h;SET k v;INFO keyspace;EXEC";
    let replies = converse(&mut served.client(), commands);
    assert!(replies[6].starts_with(r#"[[], {"server""#), "{replies:?}");
    assert!(replies[6].contains(r##"{}, OK, "# Keyspace\r\ndb0:keys=1,"##), "{replies:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn what_is_not_modelled_points_to_a_real_server_and_changes_nothing() {
    let served = Served::start(&[]);
    let mut client = served.client();
    for line in [
        "PFADD s a",
        "EVAL \"return redis.call('PFADD', 'h')\" 0",
        "CLIENT PAUSE 10",
        "DEBUG RELOAD",
        "CONFIG SET hz 20 maxmemory 1mb",
        "CONFIG SET notify-keyspace-events KEo",
    ] {
        client.is_refused(line, "`ttlsim serve --target redis-8.8.0`");
    }
    assert_eq!(client.ask("CONFIG GET hz"), r#"["hz", "10"]"#);
    let replies = converse(&mut client, "MULTI;DEBUG RELOAD;EXEC;MULTI;SET k v;PFCOUNT l;EXEC");
    assert!(replies[2].contains("--target") && replies[6].contains("EXECABORT"), "{replies:?}");
}
