//! Causes, and the files that accept them, on a server that is wrong in chosen ways.
#![cfg(target_os = "linux")]

use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Ran, Workdir, run as run_one};
use crate::verdicts::wrong_server;

const CASES: [(&str, &str); 6] = [
    ("passes", "[SET k v EX 9, {cmd: PTTL k, expect: 9000}]"),
    ("get", "[SET k v EX 9, {cmd: GET k, expect: v}]"),
    ("error", "[{cmd: SET k v EX 0, error: ERR}]"),
    ("rounds", "[SET k v PX 1900, {cmd: TTL k, expect: 2}]"),
    ("append", "[SET k v EX 9, GET k, APPEND k w, {cmd: PTTL k, expect: 9000}]"),
    ("getex", "[SET k v, GETEX k EX 9, {cmd: PTTL k, expect: 9000}]"),
];

fn suite() -> Workdir {
    let add =
        |all: Workdir, (name, steps)| all.and(&format!("s/{name}.yaml"), format!("steps: {steps}"));
    CASES.into_iter().fold(Workdir::new(), add)
}

fn run(workdir: &Workdir, modes: &str, options: &str) -> Ran {
    let (target, options) = (wrong_server(modes), shell_words::split(options).unwrap());
    Ran::of(workdir.command(&["run", "s", "-t", &target]).args(options))
}

/// The suite, with a file `k.yaml` that accepts the server in these modes.
fn pinned(modes: &str) -> Workdir {
    let workdir = suite();
    run(&workdir, modes, "--write-known k.yaml").says("wrote k.yaml");
    workdir
}

#[test]
fn an_entry_accepts_its_cause_in_every_case_and_nothing_else() {
    let workdir = pinned("plain,errors");
    workdir.write("s/new.yaml", "steps: [SET a b, {cmd: GET a, expect: b}]");
    run(&workdir, "plain,errors", "--known k.yaml").exits(0);
    run(&workdir, "plain,errors,persist=APPEND", "--known k.yaml")
        .exits(1)
        .says("expiry/APPEND/")
        .says("--update-known")
        .closes_with("3 passed, 1 failed, 3 skipped");
    for (steps, clock) in
        ["SET a b, {cmd: GET a, expect: c}", "{cmd: SET k v EX 0, error: WRONGTYPE}"]
            .into_iter()
            .flat_map(|steps| [(steps, "held"), (steps, "real")])
    {
        workdir.write("s/new.yaml", format!("steps: [{steps}]"));
        let options = format!("--known k.yaml --clock {clock} --filter new");
        run(&workdir, "plain,errors", &options).exits(1).says("s/new.yaml:1");
    }
}

#[test]
fn a_lost_command_or_a_new_skip_fails_until_the_file_is_updated() {
    let workdir = pinned("plain");
    for options in ["--known k.yaml", "--known k.yaml --allow-skips --junit r.xml"] {
        run(&workdir, "plain,refuse=GETEX", options)
            .exits(1)
            .says("lacks GETEX")
            .says("--update-known");
    }
    assert!(workdir.read("r.xml").contains("lacks GETEX, which is not listed"));
    run(&workdir, "plain,refuse=SYNC", "--known k.yaml --allow-skips")
        .exits(1)
        .says("not in the known file");
    let modes = "plain,refuse=GETEX+SYNC";
    run(&workdir, modes, "--known k.yaml --update-known").exits(0).says("added to lacks: GETEX");
    run(&workdir, modes, "--known k.yaml").exits(0);
}

#[test]
fn a_behaviour_that_departs_from_the_pinned_profile_is_named() {
    let workdir =
        suite().and("s/nx.yaml", "extensions: [expires]\nsteps: [{cmd: EXPIRES k, error: ERR}]");
    let profile = "like: redis-8.8.0, with: [backquoted-unknown-command]";
    workdir.write("k.yaml", format!("version: 2\nprofile: {{{profile}}}"));
    let run = |options| run(&workdir, "version=8.9.9", options);
    run("--known k.yaml --allow-skips").exits(1).says("without backquoted-unknown-command");
    run("--known k.yaml --update-known").exits(0).says("changed the profile");
    run("--known k.yaml").exits(0);
}

#[test]
fn an_update_keeps_reasons_comments_and_what_the_run_did_not_see() {
    let workdir = pinned("plain,floor");
    let with_own_words = |line: &str| match line.starts_with("    reason:") {
        true => "    reason: ours # since 1.0\n".to_owned(),
        false => format!("{line}\n"),
    };
    let text = String::from_iter(workdir.read("k.yaml").lines().map(with_own_words));
    let real = workdir.write("real.yaml", format!("# Top.\n{text}"));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o664)).unwrap();
    symlink(&real, workdir.path().join("link.yaml")).unwrap();
    let update =
        |modes, more| run(&workdir, modes, &format!("--known link.yaml --update-known {more}"));
    let kept = || {
        ["# Top.", "reason: ours", "# since 1.0"]
            .map(|it| workdir.read("real.yaml").matches(it).count())
    };

    update("plain,floor", "").exits(0).says("is up to date");
    update("errors", "--exclude getex").exits(0).says("added to causes: form/");
    assert_eq!(kept(), [1, 2, 2]);
    run(&workdir, "plain,errors", "--known link.yaml --exclude getex")
        .exits(0)
        .says("did not show");
    run(&workdir, "plain,errors", "--known link.yaml").exits(1).says("no longer shows");
    update("plain,errors", "").exits(0).says("removed from causes: expiry/TTL/");
    assert_eq!(kept(), [1, 1, 1]);
    run(&workdir, "plain,errors", "--known link.yaml").exits(0);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn an_entry_for_many_scenarios_stays_until_all_of_them_have_run() {
    let workdir = suite().and("k.yaml", "fails: {s/*: ours}");
    let update =
        |more| run(&workdir, "plain,floor", &format!("--known k.yaml --update-known {more}"));
    update("--exclude rounds").exits(0);
    assert!(workdir.read("k.yaml").contains("fails:"));
    update("").exits(0).says("removed from fails: s/*");
    assert_eq!(workdir.read("k.yaml").matches("reason: ours\n").count(), 2);
}

#[test]
fn fail_on_picks_classes_but_does_not_accept_a_server_without_timeouts() {
    let workdir = suite();
    run(&workdir, "plain,errors", "--fail-on crash,expiry").exits(0).says("leaves out `form`");
    run(&workdir, "plain,floor", "--fail-on crash,expiry").exits(1).says("expiry/TTL/");
    run(&workdir, "plain", "--fail-on from").exits(2).says("the classes are");
    workdir.write("s/plain.yaml", "steps: [{cmd: EXISTS k, expect: 0}]");
    run(&workdir, "plain,refuse=TTL+PTTL", "--fail-on crash --allow-skips")
        .exits(5)
        .says("could not be set and read");
}

#[test]
fn real_time_names_causes_that_hold_in_every_case() {
    let workdir = Workdir::with("s/passes.yaml", "steps: [{cmd: EXISTS k, expect: 0}]");
    let steps = "steps: [SET k v EX 900, {cmd: GET k, expect: v}, APPEND k w, PTTL k]";
    workdir.write("s/a.yaml", steps);
    run(&workdir, "plain", "--clock real --write-known k.yaml").exits(1);
    workdir.write("s/b.yaml", steps);
    run(&workdir, "plain", "--clock real --known k.yaml").exits(0);
    assert!(workdir.read("k.yaml").contains("causes:\n  form/"));
    run(&workdir, "plain,persist=APPEND", "--clock real --known k.yaml")
        .exits(1)
        .says("expiry/PTTL/");
}

#[test]
fn each_cause_is_reported_with_an_example_that_only_this_server_fails() {
    let (workdir, modes) = (suite(), "plain,errors,floor,persist=APPEND");
    run(&workdir, modes, "--json r.json --junit r.xml").exits(1);
    let (report, junit) = (workdir.json("r.json"), workdir.read("r.xml"));
    let causes = report["causes"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(causes.iter().map(|it| &it["class"])),
        ["expiry", "expiry", "effects", "effects", "form", "form"]
    );
    assert_eq!(causes[4]["scenarios"], serde_json::json!(["s/append", "s/get"]));
    for cause in causes {
        let [id, summary, example] =
            ["id", "summary", "example"].map(|key| cause[key].as_str().unwrap());
        assert!(junit.contains(&format!("cause {id}: ")) && !summary.is_empty(), "{id}");
        run_one(example, &wrong_server(modes), &[]).exits(1).says(id);
        run_one(example, "redis-8.8.0", &[]).exits(0);
    }
}

#[test]
fn the_page_of_a_named_server_leads_with_causes_and_has_no_local_paths() {
    let start = wrong_server("plain,floor,refuse=GETEX,crash=APPEND").replacen("cmd:", "", 1);
    let workdir = suite().and("t.yaml", format!("name: <Mine>\nstart: {start:?}\nknown: k.yaml"));
    workdir.write("k.yaml", "version: 2\nfails: {'*/rounds': <i>ours}");
    let [cases, target] =
        ["s", "t.yaml"].map(|name| workdir.path().join(name).display().to_string());
    workdir.ttlsim(&["run", &cases, "-t", &target, "--html", "r.html"]).exits(1);
    let page = workdir.read("r.html");
    let parts = [
        "&lt;Mine&gt;",
        "2 of 5",
        ">crash<",
        ">expiry<",
        "&lt;i&gt;ours",
        ">form<",
        "Score by topic",
        "<h2>Not decided",
    ];
    let places = parts.map(|part| page.find(part).unwrap_or_else(|| panic!("{part} in {page}")));
    assert!(places.is_sorted(), "{places:?}");
    for local in [workdir.path().to_str().unwrap(), "wrong_server", "redis-server", "<i>"] {
        assert!(!page.contains(local), "{local} in {page}");
    }
}
