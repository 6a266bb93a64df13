//! What a run leaves for CI: known differences, shards, reports, and the schema for editors.

use std::collections::BTreeSet;

use serde_json::Value;
use ttlsim_sim::scenario::read::{self, keys};

use crate::support::{Ran, Workdir};

const RIGHT: &str = "steps: [SET k v EX 9, {cmd: TTL k, expect: 9}]";
const WRONG: &str = "\
name: <script>&\"
steps:
  - SET \"<b>\" \"\\x00]]>\" PX 1500
  - advance: 1s
  - {cmd: GET <b>, expect: null}
";

fn suite() -> Workdir {
    let workdir = Workdir::with("s/a/right.yaml", RIGHT).and("s/a/wrong.yaml", WRONG);
    workdir.write("s/b/old.yaml", format!("requires: redis < 7\n{RIGHT}"));
    workdir
}

fn run(workdir: &Workdir, options: &str) -> Ran {
    workdir.line(&format!("run {options}"))
}

#[test]
fn a_known_difference_passes_the_run_until_it_is_fixed() {
    let workdir = suite();
    run(&workdir, "s --write-known k.yaml").exits(1);
    assert!(workdir.read("k.yaml").contains("scenario: s/a/wrong"));
    run(&workdir, "s --known k.yaml")
        .exits(0)
        .says("known difference (1 scenario)")
        .closes_with("1 passed, 0 failed, 2 skipped");
    run(&workdir, "./s/a/wrong.yaml s/a/right.yaml --known k.yaml").exits(0);

    workdir.write("s/a/right.yaml", WRONG);
    run(&workdir, "s --known k.yaml").exits(1).closes_with("0 passed, 1 failed, 2 skipped");
    workdir.write("s/a/wrong.yaml", RIGHT);
    run(&workdir, "s/a/wrong.yaml --known k.yaml")
        .exits(1)
        .says("k.yaml:3: `expiry/in/s/a/wrong/")
        .says("no longer shows");
    workdir.write("k.yaml", "fails:\n  s/a/wrong: why");
    run(&workdir, "s/a/wrong.yaml --known k.yaml")
        .exits(1)
        .says("k.yaml:2: `s/a/wrong` passes, but is listed");
}

#[test]
fn a_file_of_known_differences_is_neither_guessed_at_nor_overwritten() {
    let workdir = suite();
    run(&workdir, "s --known k.yaml").exits(2).says("k.yaml: No such file");
    workdir.write("k.yaml", "fails:\n  s/a/wrong:\n");
    run(&workdir, "s --known k.yaml").exits(2).says("k.yaml:2:3: every entry needs a reason");
    let mine = "\u{feff}fails:\r\n  s/a/wrung: mine # and a comment\r\n";
    workdir.write("k.yaml", mine);
    run(&workdir, "s --known k.yaml").exits(1).says("k.yaml:2: `s/a/wrung` names no scenario");
    run(&workdir, "s --write-known k.yaml").exits(2).says("k.yaml exists");
    assert_eq!(workdir.read("k.yaml"), mine);
}

#[test]
fn shards_share_out_the_suite_and_never_change() {
    let workdir = Workdir::new();
    for name in 'a'..='h' {
        workdir.write(&format!("s/{name}.yaml"), RIGHT);
    }
    let shards = [1, 2, 3].map(|part| {
        run(&workdir, &format!("s --shard {part}/3 --json r.json")).exits(0);
        let report = workdir.json("r.json");
        report["scenarios"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["name"].as_str().unwrap())
            .collect::<String>()
    });
    assert_eq!(shards, ["cf", "be", "adgh"]);
    run(&workdir, "s --shard 0/3").exits(2);
}

#[test]
fn the_reports_agree_and_keep_text_as_text() {
    let workdir = suite();
    run(&workdir, "s --junit out/r.xml --json out/r.json --html out/r.html").exits(1);

    let report = workdir.json("out/r.json");
    assert_eq!(
        ["version", "exit_code", "passed", "failed", "skipped"].map(|key| &report[key]),
        [1; 5]
    );
    assert_eq!(report["topics"]["s/a"]["failed"], 1);
    assert_eq!(report["scenarios"][2]["reason"], "requires redis < 7");
    let failure = &report["scenarios"][1]["failures"][0];
    assert_eq!((&failure["line"], &failure["actual"]), (&5.into(), &r#""\x00]]>""#.into()));

    let junit = quick_junit::Report::deserialize_from_str(&workdir.read("out/r.xml")).unwrap();
    assert_eq!((junit.tests, junit.failures, junit.test_suites.len()), (3, 1, 2));
    assert_eq!(junit.test_suites[0].test_cases[1].name.as_str(), "<script>&\"");

    let page = workdir.read("out/r.html");
    for part in ["1 / 2", "advance 1s", "until +1.500s", "&lt;script&gt;", "s/a/wrong.yaml:5"] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!["<script", "<b>", "://"].iter().any(|part| page.contains(part)));
}

#[test]
fn a_report_that_cannot_be_written_costs_nothing_else() {
    let workdir = suite();
    run(&workdir, "s --junit s --json r.json")
        .exits(2)
        .says("cannot write s")
        .closes_with("1 passed, 1 failed, 1 skipped");
    assert_eq!(workdir.json("r.json")["failed"], 1);
}

fn schema() -> Value {
    serde_json::from_str(&Workdir::new().line("schema").exits(0).stdout).unwrap()
}

#[test]
fn the_schema_has_exactly_the_readers_keys() {
    let schema = schema();
    let names = |shapes: &[Value]| -> BTreeSet<String> {
        let all = shapes.iter().filter_map(|shape| shape["properties"].as_object());
        all.flat_map(|properties| properties.keys().cloned()).collect()
    };
    let choices = |name: &str| names(schema["definitions"][name]["anyOf"].as_array().unwrap());
    let found = [names(std::slice::from_ref(&schema)), choices("step"), choices("expect")];
    let known = [keys::HEADER, keys::STEP, keys::EXPECT];
    assert_eq!(found, known.map(|keys| keys.iter().map(ToString::to_string).collect()));
}

#[test]
fn the_schema_takes_the_suite_and_refuses_what_the_reader_does() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("scenario.json", schema()).unwrap();
    let index = compiler.compile("scenario.json", &mut schemas).unwrap();
    let validate = |file: &[u8]| {
        serde_yaml::Deserializer::from_slice(file).try_for_each(|document| {
            let value: Value =
                serde::Deserialize::deserialize(document).map_err(|why| why.to_string())?;
            schemas.validate(&value, index).map_err(|why| format!("{why:#}"))
        })
    };
    for (path, file) in ttlsim_cases::FILES.iter().filter(|(path, _)| path.ends_with(".yaml")) {
        assert_eq!(validate(file), Ok(()), "{path}");
    }
    for file in [
        "name: x",
        "steps: []",
        "steps: [PING]\nreplica: 1",
        "steps: [PING]\nreplicas: 9",
        "steps: [PING]\nactive_expiry: on",
        "steps: [advance: 10]",
        "steps: [stop: master]",
        "steps: [{cmd: PING, advance: 1s}]",
        "steps: [{cmd: PING, expect: a, error: b}]",
        "steps: [{cmd: PING, expect: {between: [1]}}]",
        "steps: [{jump: 1s, events: []}]",
    ] {
        assert!(
            read::scenarios(file.as_bytes()).is_err() && validate(file.as_bytes()).is_err(),
            "{file}"
        );
    }
}
