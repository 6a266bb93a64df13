//! Scenario files and snapshots that could be misread or passed over.

use std::collections::BTreeSet;
use std::fs;

use ttlsim::internal;
use ttlsim::internal::{Process, Program};
use ttlsim_engine::Reply;
use ttlsim_sim::scenario::read::real;

use super::workdir_with;
use crate::support::{RELEASES, Ran, Workdir, real_server};

const PASSING: &str = "steps: [{cmd: PING, expect: PONG}]";

/// Runs a file beside one that passes, so that a skip is exit 0.
fn run(file: &str, flags: &[&str]) -> Ran {
    let workdir = Workdir::with("a.yaml", file).and("passing.yaml", PASSING);
    workdir.ttlsim(&[&["run", "a.yaml", "passing.yaml"], flags].concat())
}

#[test]
fn a_file_that_would_be_misread_is_refused_with_its_place() {
    for (name, message) in [
        ("empty-range", "1:11: no version is `redis >= 8 < 7`"),
        ("joined-line", "4:5: YAML joins this line to the command above"),
        ("block-of-two", "5:5: YAML joins this line to the command above"),
        ("capital-m", "3:14: the `M` of `20M` could be minutes or months"),
    ] {
        workdir_with(&[name]).line("run .").exits(2).says(&format!("{name}.yaml:{message}"));
    }
}

#[test]
fn an_alias_names_the_latest_anchor() {
    workdir_with(&["reused-anchor"]).line("run .").exits(0).says("1 passed");
}

#[test]
fn an_escape_is_the_same_byte_in_a_command_and_in_a_check() {
    let file = r#"steps:
  - SET k "\xff"
  - {cmd: GET k, expect: "\xff"}
  - {cmd: [SET, "\xfe", "\xff"], events: [[set, "\xfe"]], propagates: [[SET, "\xfe", "\xff"]]}
  - {cmd: "DEL \xfe", expect: 1, events: ["del \xfe"], propagates: [DEL "\xfe"]}
"#;
    run(file, &[]).exits(0).says("2 passed");
    run(&file.replace(r#"expect: "\xff""#, "expect: ÿ"), &[]).exits(1);
    run(file, &["--target", "redis-8.8.0"]).exits(0).says("2 passed");
}

#[test]
fn a_misspelt_setting_or_subcommand_is_refused_with_a_suggestion() {
    for (file, place, meant) in [
        ("config: {hzz: 10}\nsteps: [PING]", "1:10", "hz"),
        ("steps: [CONFIG SET hzz 10]", "1:9", "hz"),
        ("steps: [OBJECT ENCODNG k]", "1:9", "ENCODING"),
        ("steps: [xgroup craete s g $]", "1:9", "CREATE"),
        ("steps: [{cmd: EXPIER k ten, error: ERR}]", "1:15", "EXPIRE"),
    ] {
        let ran = run(file, &[]);
        ran.exits(2).says(&format!("a.yaml:{place}: no release has"));
        ran.says(&format!("did you mean `{meant}`?"));
    }
}

#[test]
fn names_that_are_meant_as_written_are_accepted() {
    for header_and_step in [
        "config: {rocksdb.compression: lz4}\nsteps: [PING",
        "extensions: [tcp_keepalive]\nconfig: {tcp_keepalive: 1}\nsteps: [PING",
        "extensions: ENCODINGS\nsteps: [OBJECT ENCODINGS k",
        "steps: [CONFIG GET h?",
        "steps: [DEBUG FASTFORWARD 10",
        "steps: [{cmd: OBJECT ENCODNG k, error: ERR unknown subcommand}",
        "steps: [{cmd: NOSUCH, error: ERR}",
    ] {
        run(&format!("{header_and_step}, {{cmd: PING, expect: PONG}}]"), &[]).exits(0);
    }
}

/// A folder `c` in which `a.yaml` has a snapshot.
fn with_snapshot() -> Workdir {
    let workdir = Workdir::with("c/a.yaml", PASSING);
    workdir.line("run c --update").exits(0);
    workdir
}

fn rename(workdir: &Workdir, from: &str, to: &str) {
    workdir.write(to, workdir.read(from));
    fs::remove_file(workdir.path().join(from)).unwrap();
}

#[test]
fn the_snapshot_of_a_renamed_file_is_reported_when_its_folder_is_run() {
    for to in ["c/b.yaml", "c/deeper/a.yaml", "c/a.json", "elsewhere.yaml"] {
        let workdir = with_snapshot();
        rename(&workdir, "c/a.yaml", to);
        for folder in ["c", "."] {
            let ran = workdir.ttlsim(&["run", folder]);
            ran.exits(2).says("c/snapshots/a.snap: this snapshot belongs to no scenario");
        }
        workdir.ttlsim(&["run", to]).exits(0);
    }
}

#[test]
fn a_snapshot_that_its_name_keeps_from_binding_is_reported() {
    for (to, run) in [
        ("c/snapshots/a@valky-9.1.snap", "c/a.yaml"),
        ("c/snapshots/A.snap", "c/a.yaml"),
        ("c/snapshots/a.SNAP", "c/a.yaml"),
        ("c/snapshots/a.yaml.snap", "c/a.yaml"),
        ("c/snapshot/a.snap", "c"),
        ("c/a.snap", "c"),
    ] {
        let workdir = with_snapshot();
        rename(&workdir, "c/snapshots/a.snap", to);
        workdir.ttlsim(&["run", run]).exits(2).says(&format!("{to}: this snapshot belongs to no"));
    }
}

#[test]
fn the_snapshots_of_other_files_and_tools_are_left_alone() {
    let workdir = with_snapshot();
    workdir.write("c/snapshots/unit__test.snap", "---\nsource: unit.rs\n---\n42\n");
    workdir.write("c/a.b.yaml", PASSING);
    workdir.line("run c --update").exits(0);
    for paths in [&["c"][..], &["c/a.yaml"], &["./c/a.yaml", "c"]] {
        workdir.ttlsim(&[&["run"], paths].concat()).exits(0);
    }
}

#[test]
fn no_scenario_file_is_passed_over_in_silence() {
    let workdir = with_snapshot();
    workdir.write("c/snapshots/rdb.yaml", PASSING);
    workdir.write("c/a.yaml.txt", "what a run printed");
    workdir.line("run c").exits(0).says("2 passed");
    workdir.write("c/b.yaml.txt", PASSING);
    workdir.line("run c").exits(2).says("c/b.yaml.txt: this would not be run");
}

fn text(reply: &Reply) -> String {
    String::from_utf8_lossy(internal::text(reply).unwrap_or_default()).into_owned()
}

#[test]
fn the_known_settings_and_subcommands_are_those_of_the_releases() {
    let [switches, others] = [real::SWITCHES, real::OTHER_SETTINGS]
        .map(|names| names.split(' ').map(String::from).collect::<BTreeSet<_>>());
    let [mut real_switches, mut real_others, mut real_subcommands] =
        [(); 3].map(|()| BTreeSet::new());
    for release in RELEASES {
        let binary = real_server(release);
        let mut process = Process::start(&Program::Binary(binary), &[]).unwrap();
        let mut server = process.connect().unwrap();
        let mut ask = |args: &[&str]| internal::items(&server.call(args).unwrap()).to_vec();

        // A hidden setting is shown only to one who asks for it by name.
        for pattern in switches.iter().chain(&others).map(String::as_str).chain(["*"]) {
            for pair in ask(&["CONFIG", "GET", pattern]).chunks(2) {
                let is_switch = matches!(&*text(&pair[1]), "yes" | "no");
                let names = if is_switch { &mut real_switches } else { &mut real_others };
                names.insert(text(&pair[0]));
            }
        }
        for command in ask(&["COMMAND"]) {
            let rows = internal::items(&command).get(9).map_or(&[][..], internal::items);
            real_subcommands
                .extend(rows.iter().map(|row| text(&internal::items(row)[0]).to_uppercase()));
        }
        // `COMMAND` lists none for `DEBUG`. Its help has them at the margin, in upper case.
        for line in ask(&["DEBUG", "HELP"]).iter().map(text) {
            let word = line.split(' ').next().unwrap();
            if !["", "DEBUG"].contains(&word) && word == word.to_uppercase() {
                real_subcommands.insert(format!("DEBUG|{word}"));
            }
        }
    }
    let subcommands = real::SUBCOMMANDS
        .iter()
        .flat_map(|(command, names)| names.split(' ').map(move |name| format!("{command}|{name}")));
    let real_others = &real_others - &real_switches;
    for (listed, real) in [
        (switches, real_switches),
        (others, real_others),
        (subcommands.collect(), real_subcommands),
    ] {
        assert_eq!(&listed ^ &real, BTreeSet::new(), "either listed or real, but not both");
    }
}
