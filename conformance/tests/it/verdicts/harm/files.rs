//! A report never overwrites an input, and a run that fails leaves no earlier run's report.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;

#[test]
fn no_output_overwrites_an_input_or_another_output() {
    let workdir = Workdir::new();
    let at = |name| workdir.path().join(name);
    for name in ["c/a.yaml", "c/b.yaml", "plain"] {
        workdir.write(name, RIGHT);
    }
    workdir.write("known", "fails: {}");
    workdir.write("fake.py", "pass");
    workdir.line("run c --update").exits(0);
    symlink("c/a.yaml", at("soft")).unwrap();
    symlink("new", at("dangling")).unwrap();
    fs::hard_link(at("c/snapshots/b.snap"), at("hard")).unwrap();
    let inputs = || {
        ["c/a.yaml", "c/b.yaml", "c/snapshots/a.snap", "hard", "plain", "known", "fake.py"]
            .map(|name| workdir.read(name))
    };
    let before = inputs();
    for (line, message) in [
        ("run --junit c/a.yaml c/b.yaml", "put the report's name after --junit"),
        ("run --junit c/a.yaml", "names a scenario"),
        ("run c/b.yaml --json soft", "names a scenario"),
        ("run c --known known --html ./known", "would overwrite known"),
        ("run plain --json nowhere/../plain", "would overwrite plain"),
        ("run c --html c/snapshots/a.snap", "would overwrite"),
        ("run c --html hard", "would overwrite c/snapshots/b.snap"),
        ("run c -t 'cmd:python3 fake.py {port}' --json fake.py", "would overwrite fake.py"),
        ("run c --write-known new --json new", "would overwrite new"),
        ("run c --junit new --html dangling", "--junit and --html name the same file"),
        ("matrix engine engine:redis-7.2 --cases plain --html plain", "would overwrite plain"),
        ("matrix engine engine:redis-7.2 --json new --html ./new", "name the same file"),
        ("study --rate 1 --ttl 1s --svg soft", "names a scenario"),
        ("serve --port 0 --control-port 0 --record plain", "must be new"),
    ] {
        workdir.line(line).exits(2).says(message);
        assert_eq!(inputs(), before, "{line}");
        assert!(!at("new").exists(), "{line}");
    }
    workdir
        .line("run c --junit /dev/null --html /dev/null --json /dev/stdout")
        .exits(0)
        .says("\"passed\": 2");
}

#[test]
fn a_run_that_ends_early_leaves_no_old_report() {
    let workdir = Workdir::with("a.yaml", RIGHT).and("bad.yaml", "steps: [GETT k]");
    let left = || REPORT_FILES.iter().filter(|name| workdir.path().join(name).exists()).count();
    let pass = || {
        workdir.line(&format!("run a.yaml {REPORTS}")).exits(0);
        assert_eq!(left(), 3);
    };
    for (line, exit) in [
        ("run a.yaml --target ./missing --junit", 3),
        ("run bad.yaml --junit", 2),
        ("run a.yaml --known missing --junit", 2),
    ] {
        pass();
        workdir.line(&format!("{line} r.xml --json r.json --html r.html")).exits(exit);
        assert_eq!(left(), 0, "{line}");
    }
    pass();
    workdir.line("matrix engine engine:redis-7.2 --cases bad.yaml --html r.html").exits(2);
    workdir.line("study --rate 1 --ttl 1s --target ./missing --json r.json").exits(3);
    assert_eq!(left(), 1);

    pass();
    let mut command = workdir.command(&["run", "a.yaml", "-t", "cmd:touch started; sleep {port}"]);
    let mut run = command.args(REPORTS.split(' ')).spawn().unwrap();
    eventually("the target was started", || workdir.path().join("started").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(left(), 0);
}
