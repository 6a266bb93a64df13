//! A scenario stays inside its server's scratch folder.

use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use super::{fault, run};
use crate::support::Workdir;

const CLOCKS: [&str; 2] = ["held", "real"];

#[test]
fn no_spelling_of_a_setting_writes_a_file_outside() {
    let outside = Workdir::new();
    let folder = outside.path().display();
    let mut yaml = fault("saved-setting");
    for steps in [
        format!(r#"[CONFIG, SET, "dir\0", "{folder}"]"#),
        format!(r#"[CONFIG, "SET\0", dir, "{folder}"]"#),
        format!(r#"[ECHO, dir], save: d}}, {{cmd: [CONFIG, SET, {{saved: d}}, "{folder}"]"#),
    ] {
        yaml += &format!(
            "\n---\nextensions: [\"dir\\0\", \"set\\0\"]\nsteps: [{{cmd: {steps}}}, {{cmd: SAVE, expect: OK}}]"
        );
    }
    for clock in CLOCKS {
        let ran = run(&yaml, "redis-6.2.6", &["--clock", clock]);
        ran.says("0 passed, 0 failed, 4 skipped");
        assert_eq!(outside.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn files_and_modules_need_the_flag() {
    let outside = Workdir::new();
    let file = outside.path().join("file").display().to_string();
    let commands = ["CONFIG REWRITE", &format!("MODULE LOAD {file}"), "ACL SAVE", "DEBUG RESTART"];
    let commands = commands.map(|command| format!("steps: [{{cmd: {command}, expect: OK}}]"));
    let header = format!("{{config: {{aclfile: {file}}}, steps: [{{cmd: PING, expect: PONG}}]}}");
    let yaml = format!("{}\n---\n{header}", commands.join("\n---\n"));
    for clock in CLOCKS {
        let ran = run(&yaml, "redis-6.2.6", &["--clock", clock]);
        ran.says("--allow-outside").says("0 passed, 0 failed, 5 skipped");
    }
}

#[test]
fn migrate_connects_only_with_the_flag() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let (sender, connections) = mpsc::channel();
    thread::spawn(move || listener.incoming().try_for_each(|_hung_up_on| sender.send(())));
    for migrate in [
        format!("[MIGRATE, 127.0.0.1, {port}, k, 0, 60000]"),
        format!(
            r#"[EVAL, "return redis.call('MIG' .. 'RATE', '127.0.0.1', {port}, 'k', 0, 60000)", 0]"#
        ),
    ] {
        // The listener hangs up, so a `MIGRATE` that is sent ends in an error.
        let yaml = format!("steps: [SET k v, {{cmd: {migrate}, expect: OK}}]");
        for clock in CLOCKS {
            run(&yaml, "redis-8.8.0", &["--clock", clock]).says("only --allow-outside");
            assert_eq!(connections.try_iter().count(), 0);
            run(&yaml, "redis-8.8.0", &["--clock", clock, "--allow-outside"]).says("IOERR");
            assert!(connections.try_iter().count() > 0);
        }
    }
}

#[test]
fn bisect_and_matrix_take_the_flag_too() {
    let workdir = Workdir::new();
    // These servers have no configuration file, so the command changes nothing.
    workdir.write("a.yaml", "steps: [{cmd: CONFIG REWRITE, error: ERR}]");
    for (line, closing) in [
        ("bisect a.yaml", "no change: each of 2 targets passes"),
        ("matrix --cases a.yaml", "1 scenario: 0 differ, 1 agree, 0 not compared"),
    ] {
        let run = |flag| workdir.line(&format!("{line} redis-8.6.0 redis-8.8.0 {flag}"));
        run("").exits(4).says("only --allow-outside");
        run("--allow-outside").closes_with(closing);
    }
}
