//! Target files, and `--exclude`.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Workdir, real_server};

const TTL: &str = "steps: [SET k v PX 9000, {cmd: PTTL k, expect: 9000}]";

/// A folder with a scenario, and in `ci/` a target file with these further keys and its server.
fn project(keys: &str) -> Workdir {
    let start = "start: ./server --bind 127.0.0.1 --port {port} --dir {dir}";
    let workdir = Workdir::with("cases/ttl.yaml", TTL).and("ci/t.yaml", format!("{start}\n{keys}"));
    let redis = real_server("redis-8.8.0");
    workdir.script("ci/server", &format!("exec {redis:?} \"$@\" --enable-debug-command yes"));
    workdir
}

#[test]
fn every_subcommand_takes_one_from_any_folder() {
    let workdir = project("name: Mine 1.0");
    workdir.write("pair.yaml", format!("replicas: 1\n{TTL}"));
    workdir.line("run cases -t ci/t.yaml --json r.json").exits(0);
    assert_eq!(workdir.json("r.json")["target"], "Mine 1.0");
    let mut from_elsewhere = workdir.command(&["run", ".", "-t", "../ci/t.yaml"]);
    crate::support::Ran::of(from_elsewhere.current_dir(workdir.path().join("cases"))).exits(0);
    workdir.line("run cases -t ci/t.yaml --clock real --allow-skips").exits(0);
    workdir.line("run pair.yaml -t redis-8.8.0 --node replica=ci/t.yaml").exits(0);
    workdir.line("fuzz -t ci/t.yaml --against ci/t.yaml --scenarios 3 --clusters never").exits(0);
    workdir.line("matrix ci/t.yaml engine --cases cases --json m.json").exits(0);
    assert_eq!(workdir.json("m.json")["targets"][0], "Mine 1.0");
    workdir
        .line("bisect cases/ttl.yaml ci/t.yaml engine")
        .exits(4)
        .says("each of 2 targets passes");
}

#[test]
fn its_keys_apply_and_the_command_line_wins() {
    let workdir = project("profile: redis-7.2\nlacks: [dump, SET KEEPTTL]\nknown: known.yaml");
    workdir.write("cases/wrong.yaml", "steps: [{cmd: GET k, expect: v}]");
    workdir.write("lacking/dump.yaml", "steps: [{cmd: DUMP k, expect: null}]");
    workdir.write("lacking/keep.yaml", "steps: [{cmd: SET k v KEEPTTL, expect: OK}]");
    workdir.line("run cases -t ci/t.yaml").exits(2).says("ci/known.yaml");
    workdir.line("run cases -t ci/t.yaml --write-known ci/known.yaml").exits(1);
    workdir.line("run cases -t ci/t.yaml --json r.json").exits(0).says("known difference");
    assert_eq!(workdir.json("r.json")["expected"], "redis-7.2");

    workdir.write("none.yaml", "fails:");
    workdir
        .line("run cases -t ci/t.yaml --known none.yaml --profile redis-8.8 --json r.json")
        .exits(1);
    assert_eq!(workdir.json("r.json")["expected"], "redis-8.8");
    for clock in ["held", "real"] {
        let ran = workdir.line(&format!("run lacking -t ci/t.yaml --clock {clock}"));
        ran.says("the server lacks DUMP, SET KEEPTTL").closes_with("0 passed, 0 failed, 2 skipped");
    }
    workdir.line("matrix ci/t.yaml engine --cases lacking").says("lacks DUMP");
    workdir.line("bisect lacking/dump.yaml ci/t.yaml engine").says("lacks DUMP");
}

#[test]
fn no_report_overwrites_it_or_what_it_names() {
    let workdir = project("known: known.txt").and("ci/known.txt", "fails:");
    for file in ["ci/t.yaml", "ci/known.txt", "ci/server"] {
        let before = workdir.read(file);
        for command in
            ["run -t ci/t.yaml", "matrix ci/t.yaml engine", "study --rate 9 --target ci/t.yaml"]
        {
            workdir.line(&format!("{command} --json {file}")).exits(2).says("would overwrite");
        }
        assert_eq!(workdir.read(file), before);
    }
}

#[test]
fn data_beside_it_is_kept_from_a_server_without_a_folder() {
    let redis = real_server("redis-8.8.0");
    let start = format!("start: exec {redis:?} --bind 127.0.0.1 --port {{port}}");
    let workdir = Workdir::with("ci/t.yaml", start).and("ci/dump.rdb", "mine").and("a.yaml", TTL);
    workdir.line("run a.yaml -t ci/t.yaml --allow-skips").exits(0);
    assert_eq!(workdir.read("ci/dump.rdb"), "mine");
}

#[test]
fn its_passwords_stay_hidden() {
    let workdir = Workdir::new();
    for (file, code) in [
        ("start: echo {port} --requirepass hunter2", 3),
        ("start: PASSWORD=hunter2 printenv PASSWORD; echo {port}", 3),
        ("server {port} --requirepass hunter2", 2),
    ] {
        workdir.write("t.yaml", file);
        let said = workdir.line("run -t t.yaml").exits(code).says("***").said();
        assert!(!said.contains("hunter2"), "{said}");
    }
}

/// Each with the reader's message.
const MISTAKES: [(&str, &str); 9] = [
    ("name: x", "1:1: the target file has no `start`"),
    ("strat: x {port}", "1:1: unknown key `strat`; did you mean `start`?"),
    ("start: x --port 6379", "1:8: `start` has no `{port}`"),
    ("start: [x, '{port}']", "1:9: expected a command as one piece of text, found a list"),
    ("start: x {port}\nadvance: DEBUG FASTFORWARD", "2:10: `advance` has no `{ms}`"),
    ("start: x {port}\nfollow: SLAVEOF {host}", "2:9: `follow` has no `{port}`"),
    ("start: x {port}\nprofile: kvrocks", "2:10: "),
    ("start: x {port}\nlacks: {a: b}", "2:9: expected a command or one of its options"),
    (TTL, "1:1: this is a scenario, not a target file"),
];

#[test]
fn mistakes_have_their_place() {
    let workdir = Workdir::new();
    let beyond_the_schema = [
        ("", "1:1: the file is empty"),
        ("start: x {port}\nlacks: [DUMB]", "2:9: unknown command `DUMB`; did you mean `DUMP`?"),
        ("start: x {port}\nlacks: SET KEEPTL", "2:8: ttlsim knows no option `KEEPTL` of SET"),
    ];
    for (file, error) in MISTAKES.into_iter().chain(beyond_the_schema) {
        workdir.write("t.yml", file);
        workdir.line("run -t t.yml").exits(2).says(&format!("t.yml:{error}"));
    }
    workdir.line("run -t no.yaml").exits(2).says("cannot read the target file no.yaml");
    workdir.write("t.yml", "start: x {port}");
    for path in ["t.yml", "."] {
        workdir.ttlsim(&["run", path]).exits(2).says("t.yml:1:1: this has `start` and no `steps`");
    }
}

#[test]
fn the_schema_and_the_reader_agree() {
    let workdir = Workdir::new();
    let schema: Value =
        serde_json::from_str(&workdir.line("schema target").exits(0).stdout).unwrap();
    let keys = schema["properties"].as_object().unwrap().keys().map(String::as_str);
    assert_eq!(BTreeSet::from_iter(keys), ttlsim::internal::FILE_KEYS.iter().copied().collect());

    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("target.json", schema.clone()).unwrap();
    let index = compiler.compile("target.json", &mut schemas).unwrap();
    let is_valid =
        |file: &str| schemas.validate(&serde_yaml::from_str::<Value>(file).unwrap(), index).is_ok();
    MISTAKES.iter().for_each(|(file, _)| assert!(!is_valid(file), "{file}"));
    let full = "name: 2.14\nstart: exit {port}\nfollow: SLAVEOF {host} {port}\n\
                advance: DEBUG FASTFORWARD {ms}\nprofile: redis-7.2\nlacks: [DUMP]\nknown: k.yaml";
    workdir.write("k.yaml", "version: 2");
    for file in [full, "start: exit {port}\nlacks:\nknown:", "start: exit {port}\nlacks: DUMP"] {
        assert!(is_valid(file), "{file}");
        workdir.write("t.yaml", format!("\u{feff}{}", file.replace('\n', "\r\n")));
        workdir.line("fuzz -t t.yaml").exits(3).says("cannot start `cmd:exit {port}`");
    }
}

#[test]
fn excluded_scenarios_are_counted_and_never_pass() {
    let workdir =
        Workdir::with("c/good.yaml", TTL).and("c/bad.yaml", "steps: [{cmd: GET k, expect: v}]");
    let ran = workdir.line("run c --exclude BAD --exclude typo --json r.json");
    ran.exits(0).says("excluded (1 scenario): --exclude BAD").says("`typo` matches no scenario");
    ran.closes_with("1 passed, 0 failed, 0 skipped");
    assert_eq!(workdir.json("r.json")["excluded"], 1);
    workdir.line("run c --exclude .yaml").exits(4).says("every scenario was excluded");
    let ran = workdir.line("matrix engine engine:valkey-9.1 --cases c --exclude bad --json m.json");
    ran.says("--exclude left out 1 scenario");
    assert_eq!(workdir.json("m.json")["totals"]["scenarios"], 1);
    workdir.line("bisect c engine engine:valkey-9.1 --exclude bad").exits(4);
}

#[test]
fn the_fuzzer_leaves_out_excluded_commands() {
    let workdir = Workdir::new();
    let has_run = |options: &str| {
        let ran = workdir.line(&format!("fuzz -t engine --scenarios 60 -v {options}"));
        ["SET ", "PTTL ", "GET "].map(|name| ran.exits(0).stdout.contains(&format!("\n{name}")))
    };
    assert_eq!(has_run(""), [true; 3]);
    assert_eq!(has_run("--exclude set --exclude PTTL"), [false, false, true]);
    workdir.line("fuzz -t engine --exclude RENAM").exits(2).says("did you mean `RENAME`?");
}
