//! Sound servers that must not be blamed: for their settings, for being a Cluster, or for how they
//! were compiled. Also connections that close and servers that die, on real time.

use std::net::TcpListener;
use std::process::Stdio;

use serde_json::Value;
use ttlsim::internal::{Overrides, Process, Program};

use super::{workdir_with, wrong_server};
use crate::live::Hosted;
use crate::support::{RELEASES, Ran, Workdir, eventually, real_server, run, run_suite};

const NO_CONFIG: &str = "--rename-command CONFIG ''";

/// Settings that `CONFIG SET` can undo, each of which changes what some scenario sees.
const UNUSUAL: &str = "--lazyfree-lazy-expire yes --lazyfree-lazy-server-del yes --hz 1 \
    --active-expire-effort 10 --replica-read-only no --replica-serve-stale-data no --timeout 1 \
    --maxmemory 3mb --maxmemory-policy allkeys-lfu --min-replicas-to-write 1 \
    --zset-max-listpack-entries 0 --hash-max-listpack-entries 0 --proto-max-bulk-len 1mb \
    --aof-use-rdb-preamble no --lazyexpire-nested-arbitrary-keys no --notify-keyspace-events KEA";

/// Redis with these arguments: behind a wrapper that puts them last, and as a command.
fn configured(workdir: &Workdir, arguments: &str) -> [String; 2] {
    let redis = real_server("redis-8.8.0");
    let listen = "--bind 127.0.0.1 --port {port} --dir {dir} --enable-debug-command yes";
    [
        workdir.script("server", &format!("exec {redis:?} \"$@\" {arguments}")),
        format!("cmd:exec {redis:?} {listen} {arguments}"),
    ]
}

/// Runs the suite, in which something must pass and nothing fail. Gives the scenarios that were
/// skipped for a setting, each as `ID: NAME VALUE`.
#[track_caller]
fn skipped_for_settings(target: &str, options: &[&str]) -> Vec<String> {
    let (ran, report) = run_suite(target, &[&["--allow-skips"], options].concat());
    assert!(report["failed"] == 0 && report["passed"] != 0, "{}", ran.said());
    let skip = |scenario: &Value| {
        let setting =
            scenario["reason"].as_str()?.strip_prefix("the server is configured with ")?;
        Some(format!("{}: {}", scenario["id"].as_str()?, setting.trim_matches('`')))
    };
    report["scenarios"].as_array().unwrap().iter().filter_map(skip).collect()
}

#[test]
fn no_stock_release_overrides_a_setting() {
    for release in RELEASES {
        let binary = real_server(release);
        let mut process = Process::start(&Program::Binary(binary), &[]).unwrap();
        let mut link = process.connect().unwrap();
        let overrides = Overrides::read(release.parse().unwrap(), |args| link.call(args)).unwrap();
        assert_eq!(overrides.defaults(&[]), [], "{release}");
    }
}

#[test]
fn a_server_that_we_start_is_given_its_default_settings() {
    let workdir = Workdir::new();
    let [wrapper, command] = configured(&workdir, UNUSUAL);
    run_suite(&wrapper, &[]).0.exits(0);
    assert_eq!(skipped_for_settings(&command, &[]), [""; 0]);
    let real_time = ["--clock", "real", "--filter", "releases/"];
    assert_eq!(skipped_for_settings(&command, &real_time), [""; 0]);
    // The wrapper's settings are in force while a server loads its files, which limits some restarts.
    let fuzz =
        ["fuzz", "-t", &wrapper, "--scenarios", "30", "--clusters", "always", "--allow-skips"];
    workdir.ttlsim(&fuzz).exits(0).says("30 scenarios, ").says(" 0 differences");
}

#[test]
fn settings_hold_across_a_restart_whatever_a_wrapper_says() {
    let workdir = Workdir::new();
    let targets = configured(&workdir, "--lazyfree-lazy-expire yes --hz 5");
    let scenario = "
config: {hz: 20}
steps:
  - stop: primary
  - start: primary
  - {cmd: CONFIG GET hz, expect: [hz, 20]}
  - SET k v PX 10
  - {advance: 1s, propagates: [DEL k]}";
    for target in targets {
        run(scenario, &target, &[]).exits(0);
    }
}

#[test]
fn a_restart_is_skipped_if_keys_could_be_evicted_before_the_limit_is_lifted() {
    let (workdir, tiny) = (Workdir::new(), "--maxmemory 1 --maxmemory-policy allkeys-lru");
    let [wrapper, _] = configured(&workdir, tiny);
    let skipped = skipped_for_settings(&wrapper, &[]);
    assert!(!skipped.is_empty() && skipped.iter().all(|skip| skip.ends_with(": maxmemory 1")));
}

#[test]
fn a_setting_that_only_arguments_give_is_undone_if_ours_come_last() {
    let (redis, workdir) = (real_server("redis-8.8.0"), Workdir::new());
    let body = format!("exec {redis:?} --appendonly yes --databases 4 \"$@\"");
    run_suite(&workdir.script("server", &body), &[]).0.exits(0);
}

#[test]
fn a_server_that_insists_on_an_aof_is_restarted_from_it() {
    let workdir = Workdir::new();
    let targets = configured(&workdir, "--appendonly yes");
    let kept = "steps: [SET k v EX 9, stop: primary, start: primary, {cmd: TTL k, expect: 9}]";
    let lost = "steps: [SET k v, crash: primary, start: primary, {cmd: GET k, expect: null}]";
    for target in targets {
        assert_eq!(skipped_for_settings(&target, &["--filter", "restarts/"]).len(), 4);
        run(kept, &target, &[]).exits(0);
        run(lost, &target, &[]).says("configured with `appendonly yes`");
    }
    let [wrapper, _] = configured(&workdir, "--appendonly no");
    run(&format!("persistence: aof\n{kept}"), &wrapper, &[]).says("with `appendonly no`");
}

#[test]
fn only_a_scenario_that_needs_a_missing_database_is_skipped() {
    let workdir = Workdir::new();
    for arguments in ["--databases 4".to_owned(), format!("--databases 4 {NO_CONFIG}")] {
        let targets = configured(&workdir, &arguments);
        for target in targets {
            let skipped = skipped_for_settings(&target, &[]);
            assert_eq!(skipped[0], "cases/active/every-database: databases 4");
            for line in &skipped {
                let case = line.strip_suffix(": databases 4").unwrap();
                let text = std::fs::read_to_string(format!("../{case}.yaml")).unwrap();
                let selects = |db| text.contains(&format!("SELECT {db}"));
                assert!(
                    (4..16).any(selects) || text.contains("SELECT 1$i"),
                    "{case} needs no such database"
                );
            }
            let file =
                "steps: [{cmd: SELECT 3, expect: OK}]\n---\nsteps: [{cmd: SELECT 4, expect: OK}]";
            run(file, &target, &["--clock", "real"])
                .says("configured with `databases 4`")
                .closes_with("1 passed, 0 failed, 1 skipped");
        }
    }
}

#[test]
fn a_scenario_that_needs_config_is_skipped_on_a_server_without_it() {
    let workdir = Workdir::new();
    let [wrapper, _] = configured(&workdir, NO_CONFIG);
    for clock in ["held", "real"] {
        run("steps: [{cmd: CONFIG SET hz 20, expect: OK}]", &wrapper, &["--clock", clock])
            .says("the server lacks CONFIG")
            .closes_with("0 passed, 0 failed, 1 skipped");
    }
}

#[test]
fn at_a_url_only_the_cases_that_show_an_encoding_are_skipped_for_it() {
    let mut server = Hosted::start("--zset-max-listpack-entries 0");
    let options = ["--filter", "releases/"];
    assert_eq!(
        skipped_for_settings(&server.url(), &options),
        ["spelling-of-scores", "zadd-of-a-long-member"]
            .map(|name| format!("cases/releases/{name}: zset-max-listpack-entries 0"))
    );
    let setting = "CONFIG GET zset-max-listpack-entries";
    assert_eq!(server.call(setting).to_string(), r#"["zset-max-listpack-entries", "0"]"#);
    server.call("CONFIG SET zset-max-listpack-entries 1000");
    assert_eq!(skipped_for_settings(&server.url(), &options), [""; 0]);
}

#[test]
fn at_a_url_a_scenario_that_relies_on_a_setting_is_skipped_with_its_name() {
    for (setting, steps) in [
        ("hz 1", "SET k v PX 10, advance: 600ms, {cmd: DBSIZE, expect: 0}"),
        ("timeout 1", "MULTI, advance: 2500ms, {cmd: EXEC, expect: []}"),
        ("proto-max-bulk-len 1048576", "{cmd: SETRANGE k 2000000 x, expect: 2000001}"),
        ("maxmemory 20000000", "{cmd: SETRANGE k 30000000 x, expect: 30000001}"),
        ("maxmemory-policy allkeys-lfu", "SET k v, {cmd: OBJECT IDLETIME k, expect: 0}"),
        ("lazyexpire-nested-arbitrary-keys no", "MULTI, RANDOMKEY, {cmd: EXEC, expect: [null]}"),
        (
            "replica-read-only no",
            "{cmd: CONFIG GET replica-read-only, expect: [replica-read-only, 'yes']}",
        ),
    ] {
        let server = Hosted::start(&format!("--{setting}"));
        let file =
            format!("steps: [{steps}]\n---\nsteps: [SET k v EX 90, {{cmd: GET k, expect: v}}]");
        run(&file, &server.url(), &["--disposable"])
            .says(&format!("configured with `{setting}`"))
            .closes_with("1 passed, 0 failed, 1 skipped");
    }
}

/// The empty nodes of a Redis Cluster, each with one of these ranges of slots.
pub fn shards(slots: &[&str]) -> Vec<Hosted> {
    let (mut nodes, mut first_bus) = (Vec::<Hosted>::new(), None);
    for (epoch, range) in (1..).zip(slots) {
        let bus = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut node = Hosted::start(&format!("--cluster-enabled yes --cluster-port {bus}"));
        node.call(&format!("CLUSTER SET-CONFIG-EPOCH {epoch}"));
        node.call(&format!("CLUSTER ADDSLOTSRANGE {range}"));
        let (port, bus) = *first_bus.get_or_insert((node.address.port(), bus));
        node.call(&format!("CLUSTER MEET 127.0.0.1 {port} {bus}"));
        nodes.push(node);
    }
    let is_ok = |node: &mut Hosted| node.call("CLUSTER INFO").to_string().contains("state:ok");
    eventually("the Cluster formed", || nodes.iter_mut().all(is_ok));
    nodes
}

#[test]
fn a_cluster_is_not_blamed_for_what_clusters_forbid() {
    let nodes = shards(&["0 16383"]);
    let skipped = skipped_for_settings(&nodes[0].url(), &["--disposable", "--filter", "moving"]);
    assert_eq!(skipped.len(), 8, "{skipped:?}");
    assert!(skipped.iter().all(|skip| skip.ends_with(": cluster-enabled yes")), "{skipped:?}");
    let watch = "steps: [WATCH a, MULTI, SET b 1, {cmd: EXEC, expect: [OK]}, DBSIZE]";
    run(watch, &nodes[0].url(), &["--disposable"]).says("cluster-enabled yes");
}

#[test]
fn any_primary_of_a_cluster_can_be_judged_and_no_other_node_is_contacted() {
    let mut nodes = shards(&["0 0", "1 8000", "8001 16383", ""]);
    let connections = |node: &mut Hosted| node.info("total_connections_received");
    let before = connections(&mut nodes[2]);
    for options in [&[][..], &["--disposable"]] {
        for node in &nodes[..2] {
            let scenario = "steps: [SET a v EX 90, RENAME a b, {cmd: GET b, expect: v}]";
            run(scenario, &node.url(), options).closes_with("1 passed, 0 failed, 0 skipped");
        }
        skipped_for_settings(&nodes[0].url(), &[options, &["--filter", "moving"]].concat());
    }
    run("steps: [{cmd: GET k, expect: null}]", &nodes[3].url(), &[]).exits(3).says("has no slot");
    assert_eq!(connections(&mut nodes[2]), before);
}

#[test]
fn an_overflow_may_be_corrected_or_left_to_the_compiler_but_not_answered_otherwise() {
    let refusal = "-ERR_invalid_expire_time_in_\\'restore\\'_command";
    for (filter, word, reply, failed) in [
        ("restore-overflow", "9223372036854775806", refusal, 0),
        ("restore-replace-overflow", "9223372036854775806", refusal, 0),
        ("restore-overflow", "9223372036854775806", "-ERR_syntax_error", 1),
        ("restore-replace-overflow", "9223372036854775806", "+OK", 1),
        ("expiretime-of-the-largest", "EXPIRETIME", ":9223372036854776", 0),
        ("expiretime-of-the-largest", "EXPIRETIME", ":-9223372036854775", 0),
        ("expiretime-of-the-largest", "EXPIRETIME", ":9223372036854775", 1),
    ] {
        let target = wrong_server(&format!("answer={word}={reply}"));
        let (ran, _) = run_suite(&target, &["--filter", filter]);
        ran.exits(failed);
        assert_eq!(ran.stdout.contains("ttl-rounding-overflows"), reply.starts_with(":-"));
    }
}

#[test]
fn timeouts_that_propagate_as_durations_are_a_choice() {
    let ran = Workdir::new().line("run -t engine:redis-6.2 --filter propagation/");
    assert!(!ran.exits(0).stdout.contains("relative-timeouts-propagate"));
}

#[test]
fn transactions_and_connections_end_on_real_time_as_they_do_when_held() {
    let workdir = workdir_with(&["spoiled-exec"]);
    let set = "{cmd: SET c 1, events: [set c]}";
    workdir.write("reset.yaml", format!("steps: [MULTI, {{cmd: RESET, expect: RESET}}, {set}]"));
    workdir.write("quit.yaml", format!("steps: [QUIT, {{cmd: PING, expect: PONG}}, {set}]"));
    workdir.write("both.yaml", format!("steps: [MULTI, SET a 1, QUIT, {set}]"));
    workdir.write("open.yaml", "steps: [MULTI, {cmd: SET a 1, events: []}]");
    for clock in ["held", "real"] {
        workdir
            .ttlsim(&["run", ".", "-t", "redis-8.8.0", "--clock", clock])
            .closes_with("5 passed, 0 failed, 0 skipped");
    }
}

#[test]
fn a_push_is_recorded_on_real_time() {
    let scenario = "
protocol: 3
steps: [CLIENT TRACKING ON, GET k, {cmd: SET k v, client: other}, {cmd: PING, expect: PONG}]";
    let ran = run(scenario, "redis-8.8.0", &["--clock", "real", "--transcript"]);
    ran.says("PING -> PONG\n").says(r#"push ["invalidate", ["k"]]"#);
}

#[test]
fn a_crash_in_cleaning_up_fails_even_a_scenario_that_was_skipped() {
    let target = wrong_server("flushcrash,refuse=TOUCH");
    for last in ["{cmd: DBSIZE, expect: 1}", "DBSIZE, {cmd: TOUCH k, expect: 1}"] {
        let scenario = format!("steps: [SET k v PX 90000, {last}]");
        run(&scenario, &target, &["--clock", "real", "--allow-skips"]).exits(1).says("crashed");
    }
}

#[test]
fn a_connection_that_is_dropped_in_cleaning_up_fails_the_scenario() {
    let hangs_up = "--rename-command DEL '' --rename-command QUIT DEL";
    let server = Hosted::start(hangs_up);
    run("steps: [SET k v, {cmd: GET k, expect: v}]", &server.url(), &["--allow-skips"])
        .exits(1)
        .says("closed the connection");
}

#[test]
fn a_restart_that_no_scenario_notices_fails_the_run() {
    let mut server = Hosted::start("--enable-debug-command yes");
    let workdir = Workdir::with(
        "s.yaml",
        "steps: [SET k v PX 2000, advance: 3s, {cmd: GET k, expect: null}]",
    );
    let mut command = workdir.command(&["run", "s.yaml", "--allow-skips", "-t", &server.url()]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    server.await_keys(1);
    assert!(server.owner.call(["DEBUG", "CRASH-AND-RECOVER"]).is_err());
    Ran::ended(child.wait_with_output().unwrap()).exits(1).says("has restarted");
}
