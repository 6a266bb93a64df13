//! `ttlsim matrix`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use ttlsim_engine::{Behaviour, Profile};

use crate::support::{Ran, Workdir, real_server};

fn suite() -> Workdir {
    let workdir = Workdir::with("suite/same.yaml", "steps: [SET k v, GET k]");
    workdir.write("suite/expiry.yaml", "steps: [SET k v PX 10, advance: 1s]");
    workdir.write("suite/both.yaml", "steps: [SET k v, EXPIRE k -1]");
    workdir.write("suite/new.yaml", "requires: [valkey]\nsteps: [SET k v, DELIFEQ k v, GET k]");
    workdir
}

fn matrix(workdir: &Workdir, args: &[&str]) -> (Ran, Value) {
    let ran = workdir.ttlsim(&[&["matrix", "--json", "out.json"], args].concat());
    assert!(workdir.path().join("out.json").exists(), "{ran:?}");
    (ran, workdir.json("out.json"))
}

fn causes(report: &Value) -> &[Value] {
    report["causes"].as_array().unwrap()
}

/// Each cause's name, or else its summary, with who has it and where it shows.
fn outline(report: &Value) -> Value {
    let outline = |cause: &Value| {
        let name = cause["name"].as_str().or(cause["summary"].as_str());
        json!([name, cause["only_in"], cause["scenarios"]])
    };
    causes(report).iter().map(outline).collect()
}

#[test]
fn only_disagreements_are_shown_by_cause() {
    let valkey = "engine:valkey-9.1";
    let (ran, report) = matrix(&suite(), &["engine:redis-7.2", valkey, "--cases", "suite"]);
    ran.exits(0)
        .says("Only in engine:valkey-9.1:")
        .says("advance 1s propagates DEL k => UNLINK k")
        .says("The command DELIFEQ [1]")
        .closes_with("4 scenarios: 3 differ, 1 agree, 0 not compared");
    let expected = json!([
        ["lazy-free-by-default", [valkey], ["suite/both", "suite/expiry"]],
        ["past-deadline-expires", [valkey], ["suite/both"]],
        ["DELIFEQ", [valkey], ["suite/new"]],
    ]);
    assert_eq!(outline(&report), expected);
    assert_eq!(report["differences"].as_array().unwrap().len(), 3);
}

/// Each cause's id and class.
fn classes(report: &Value) -> Value {
    causes(report).iter().map(|cause| json!([cause["id"], cause["class"]])).collect()
}

#[test]
fn the_gravest_class_comes_first_and_fail_on_picks_those_that_count() {
    let workdir = Workdir::with("s/wording.yaml", "steps: [SET k v EX 0]")
        .and("s/dead.yaml", "steps: [SET k v EXAT 1, DBSIZE]")
        .and("s/stream.yaml", "steps: [SET k v EX 9]")
        .and("s/new.yaml", "steps: [DIGEST k]");
    let args = ["engine:redis-6.2", "engine:redis-8.8", "--cases", "s", "--html", "a.html"];
    let (ran, report) = matrix(&workdir, &args);
    ran.exits(0);
    let order = Vec::from_iter(causes(&report).iter().map(|it| it["class"].as_str().unwrap()));
    assert_eq!(order, ["expiry", "effects", "unrelated", "form"], "{}", classes(&report));
    for text in [ran.stdout, workdir.read("a.html")] {
        assert!(order.iter().map(|class| text.find(&format!("{class}: ")).unwrap()).is_sorted());
    }
    let only = |classes| matrix(&workdir, &[&args[..], &["--fail-on", classes]].concat()).0;
    let ran = only("crash,expiry");
    ran.exits(1).says("DBSIZE").says("3 causes outside --fail-on: 1 effects, 1 unrelated, 1 form");
    assert!(!ran.stdout.contains("DIGEST"));
    only("crash").exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_servers_own_fault_has_the_cause_that_run_gives_it_and_a_lack_is_one_row() {
    let wrong = crate::verdicts::wrong_server("plain,persist=APPEND,refuse=GETDEL,words=ERR_no");
    let workdir = Workdir::with("s/a.yaml", "steps: [SET k v EX 9, GET k, APPEND k w, TTL k]")
        .and("s/b.yaml", "steps: [SET k v, GETDEL k, EXISTS k, DBSIZE]");
    let (_, report) = matrix(&workdir, &[&wrong, "redis-8.8.0", "--cases", "s"]);
    workdir.ttlsim(&["run", "s", "--target", &wrong, "--json", "run.json"]).exits(1);
    let name = |cause: &Value| json!([cause["id"], cause["class"], cause["summary"]]).to_string();
    let (lacks, own): (Vec<_>, Vec<_>) =
        causes(&report).iter().partition(|cause| cause["kind"] == "command");
    assert_eq!(
        BTreeSet::from_iter(own.iter().copied().map(name)),
        causes(&workdir.json("run.json")).iter().map(name).collect()
    );
    assert_eq!([&own[0]["class"], &own[0]["only_in"]], [&json!("expiry"), &json!([wrong])]);
    assert_eq!(Vec::from_iter(lacks.iter().map(|it| &it["id"])), ["command/GETDEL"]);
}

#[cfg(target_os = "linux")]
#[test]
fn past_the_model_each_difference_has_its_own_class() {
    let script = |call| format!("EVAL \"return redis.call({call})\" 1 k");
    let steps =
        ["SET k v EXAT 1".into(), script("'DBSIZE'")].map(|it| format!("\n  - {it}")).concat();
    let yaml = format!(
        "steps:\n  - SET other v EX 9\n  - PFCOUNT h\n  - EVAL 'return redis.REDIS_VERSION' 0{steps}"
    );
    let (_, report) = matrix(
        &Workdir::with("a.yaml", yaml),
        &["redis-8.6.0", "redis-8.8.0", "--cases", "a.yaml"],
    );
    let found = BTreeSet::from_iter(causes(&report).iter().map(|it| it["class"].as_str().unwrap()));
    assert!(found.contains("expiry") && found.contains("unrelated"), "{}", classes(&report));
}

#[cfg(target_os = "linux")]
#[test]
fn a_servers_own_moments_of_reclaiming_are_no_difference() {
    let undriven = crate::third_party::undriven_redis();
    let (_, report) = matrix(&Workdir::new(), &["redis-8.8.0", &undriven]);
    // Some cases send the two commands that the undriven server refuses.
    let refused = ["command/DEBUG", "command/CONFIG-RESETSTAT"].map(|id| [id, "unrelated"]);
    assert_eq!(classes(&report), json!(refused));
    assert!(report["totals"]["agree"].as_u64() > Some(400), "{}", report["totals"]);
}

#[test]
fn targets_that_agree_have_an_answer_too() {
    let (ran, _) = matrix(&suite(), &["engine", "engine:redis-8.8", "--cases", "suite"]);
    assert_eq!(ran.exits(0).stdout, "4 scenarios: 0 differ, 4 agree, 0 not compared\n");
    matrix(&suite(), &["engine", "engine", "--cases", "suite", "--filter", "nothing"]).0.exits(4);
}

/// The behaviours that differ between the profiles below, and that `matrix` gives as the cause of
/// no difference in the built-in suite.
const NEVER_NAMED: &str = "backquoted-unknown-command bad-argument-crashes-flush
    bad-digest-answers-twice cycle-picks-at-random cycle-rests-after-lap cycle-walks-in-order
    dead-field-revives-on-replica eviction-gives-up expire-propagates-options
    field-buckets-are-swept flush-invalidation-splits-reply hdel-takes-dead-field-on-replica
    hexpire-raises-both-events hsetex-drops-key hsetex-key-conditions huge-offset-crashes
    invalidation-splits-reply key-and-field-sweeps-race large-zscan-prints-seventeen-digits
    long-first-member-crashes msetex-reclaims-own-write noloop-hides-own-expiry
    random-field-gives-up randomkey-spins-in-pause rename-dangles-hash-name
    repeated-timeout-is-lost save-is-queued skipped-write-is-counted sort-refuses-empty-string
    sort-sees-stale-range-error table-shrinks-sooner terse-unknown-command
    unknown-command-omits-empty-list wide-buckets xsetid-respects-deletions zadd-counts-pairs
    empty-hash-fails-save loaded-claims-propagate minus-one-deadline-dangles negative-deadline-dangles";

#[test]
fn over_the_suite_every_cause_is_held_by_profiles_that_have_it() {
    let targets = ["redis-2.6", "redis-6.2", "redis-7.4.0", "redis-8.8", "valkey-9.1"];
    let profiles = targets.map(|name| name.parse::<Profile>().unwrap());
    let targets = targets.map(|profile| format!("engine:{profile}"));
    let (ran, report) = matrix(&Workdir::new(), &targets.each_ref().map(String::as_str));
    ran.exits(0);
    let behaviours = causes(&report).iter().filter(|cause| cause["kind"] == "behaviour");
    let named =
        BTreeSet::from_iter(behaviours.clone().map(|cause| cause["name"].as_str().unwrap()));
    let differs =
        |one: &&Behaviour| profiles.iter().any(|p| p.has(**one) != profiles[0].has(**one));
    let differing =
        BTreeSet::from_iter(Behaviour::ALL.iter().filter(differs).map(|one| one.name()));
    let never_named = NEVER_NAMED.split_whitespace().collect();
    assert_eq!(named, &differing - &never_named);
    for (name, class) in [
        ("relative-timeouts-propagate", "expiry"),
        ("lazy-free-by-default", "effects"),
        ("past-deadline-expires", "expiry"),
        ("lset-index-wraps", "unrelated"),
        ("bare-command-names", "form"),
    ] {
        assert_eq!(
            behaviours.clone().find(|it| it["name"] == name).unwrap()["class"],
            class,
            "{name}"
        );
    }
    for cause in behaviours {
        let behaviour = *Behaviour::ALL.iter().find(|one| cause["name"] == one.name()).unwrap();
        for holder in cause["only_in"].as_array().unwrap() {
            let profile: Profile = holder.as_str().unwrap()["engine:".len()..].parse().unwrap();
            assert!(profile.has(behaviour), "{holder} lacks {behaviour}");
        }
    }
}

#[test]
fn a_target_that_cannot_run_never_agrees() {
    let workdir = suite();
    workdir.line("matrix engine ./missing --cases suite").exits(3).says("./missing");
    workdir.write("suite/unmodelled.yaml", "steps: [PFADD h a]");
    let (ran, report) = matrix(&workdir, &["engine", "engine", "--cases", "suite"]);
    ran.exits(0).closes_with("5 scenarios: 0 differ, 4 agree, 1 not compared");
    assert_eq!(report["not_compared"][0]["reason"], "the engine does not model PFADD");
}

#[test]
fn on_the_page_users_text_stays_text() {
    let workdir =
        Workdir::with("a.yaml", "name: <img src=x>\nsteps: [SET <script> v PX 1, advance: 1s]");
    let targets = ["engine", "engine:valkey-9.1"];
    matrix(&workdir, &[&targets[..], &["--cases", "a.yaml", "--html", "a.html"]].concat())
        .0
        .exits(0);
    let page = workdir.read("a.html");
    assert!(
        page.contains("propagates UNLINK &lt;script&gt;") && page.contains("&lt;img src=x&gt;")
    );
    assert!(!page.contains("<script") && !page.contains("<img") && !page.contains("http:"));
    assert!(page.contains(r#"popovertarget="t0-1""#) && page.contains(r#"popover id="t0-1""#));
}

#[cfg(target_os = "linux")]
#[test]
fn real_servers_give_the_causes_that_their_profiles_do() {
    let releases = ["redis-7.2.11", "valkey-9.1.0"];
    let outline_on = |prefix: &str| {
        let [a, b] = releases.map(|release| format!("{prefix}{release}"));
        let (ran, report) = matrix(&suite(), &[&a, &b, "--cases", "suite"]);
        ran.exits(0);
        outline(&report).to_string()
    };
    assert_eq!(outline_on(""), outline_on("engine:").replace("engine:", ""));
}

#[cfg(target_os = "linux")]
#[test]
fn chance_is_no_cause_where_targets_differ_anyway() {
    let [redis, valkey] = ["redis-7.2.11", "valkey-9.1.0"];
    let scenario = "active_expiry: sampled
steps:
  - {repeat: 100, steps: [SET short$i v PX 20, SET long$i v EX 60]}
  - {repeat: 5, steps: [advance: 100ms, RANDOMKEY, DBSIZE]}";
    let workdir = Workdir::with("a.yaml", scenario);
    let (_, report) = matrix(&workdir, &[redis, valkey, "--cases", "a.yaml"]);
    assert_eq!(outline(&report), json!([["lazy-free-by-default", [valkey], ["a"]]]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_that_claims_another_release_is_explained_by_a_known_behaviour() {
    let newer = crate::verdicts::wrong_server("version=8.6.0");
    let workdir = Workdir::with("a.yaml", "steps: [SET k v PXAT 1, DBSIZE]");
    let (_, report) = matrix(&workdir, &["redis-8.6.0", &newer, "--cases", "a.yaml"]);
    assert_eq!(outline(&report), json!([["set-skips-dead-key", [newer], ["a"]]]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_is_explained_by_what_it_does_not_what_it_claims() {
    use crate::bisect::{FATAL_TOUCH, serving};

    let redis = real_server("redis-8.8.0");
    let workdir = suite();
    let swap = "--rename-command TTL '' --rename-command PTTL TTL";
    let quirks = format!("{swap} {FATAL_TOUCH}");
    workdir.script("fork", &serving(&redis, &quirks));
    workdir.write("suite/ttl.yaml", "steps: [SET k v EX 9, TTL k]");
    workdir.write("suite/touch.yaml", "steps: [SET k v, TOUCH nosave]");
    workdir.write("suite/nondeterministic.yaml", "steps: [INFO server]");
    let (ran, report) = matrix(&workdir, &["redis-8.8.0", "./fork", "--cases", "suite"]);
    ran.exits(0).says("does not behave the same").says("TTL k gives 9 => 9000");
    let expected = json!([
        ["TOUCH", ["./fork"], ["suite/touch"]],
        ["TTL answers with a time over a second too high", ["./fork"], ["suite/ttl"]],
    ]);
    assert_eq!(outline(&report), expected);
}
