//! `ttlsim fuzz`, on the engine's profiles and on real servers.

use std::path::PathBuf;

use ttlsim_sim::scenario::read;

use crate::support::{RELEASES, Ran, Workdir};

#[cfg(target_os = "linux")]
mod imperfect;

fn fuzz(workdir: &Workdir, options: &str) -> Ran {
    workdir.line(&format!("fuzz {options}"))
}

/// The numbers of the closing line: scenarios, steps and differences.
fn totals(ran: &Ran) -> [u64; 3] {
    let words: Vec<_> = ran.stdout.lines().last().unwrap().split(' ').collect();
    assert_eq!([words[1], words[3], words[5]], ["scenarios,", "steps,", "differences"]);
    [0, 2, 4].map(|at| words[at].parse().unwrap())
}

/// The files in a folder, each with its text.
fn findings(workdir: &Workdir, folder: &str) -> Vec<(PathBuf, String)> {
    let paths =
        std::fs::read_dir(workdir.path().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut all: Vec<_> =
        paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    all.sort();
    all
}

/// Asserts that from each of several seeds, the options find a short scenario for this defect of
/// the release, which fails on the real server and passes on the profile `fixed`.
///
/// The search runs on the release's profile, which is quicker. Its find is then repeated on the server.
fn finds(defect: &str, [release, fixed]: [&str; 2], options: &str) {
    for seed in 1..=3 {
        let workdir = Workdir::new();
        fuzz(&workdir, &format!("--target engine:{release} {options} --seed {seed} --out out"))
            .exits(1);
        let mut found = findings(&workdir, "out");
        found.retain(|(_, text)| text.contains(&format!("`{defect}`")));
        let [(path, text)] = &found[..] else { panic!("seed {seed}: {found:#?}") };
        assert!(read::scenarios(text.as_bytes()).unwrap()[0].steps.len() <= 8, "{text}");
        workdir.line(&format!("run {path:?} --target {release}")).exits(1);
        workdir.line(&format!("run {path:?} --target engine:{fixed}")).exits(0);
        let search =
            text.lines().find_map(|line| line.strip_prefix("# Found by: ttlsim ")).unwrap();
        workdir.line(&search.replace("engine:", "")).exits(1).says(defect);
    }
}

const UPGRADE: &str = "--target engine:redis-6.2.6 --against engine:redis-7.0.12";

#[test]
fn findings_fail_on_the_target_pass_on_the_oracle_and_do_not_depend_on_jobs() {
    let (workdir, other) = (Workdir::new(), Workdir::new());
    let ran = fuzz(&workdir, &format!("{UPGRADE} --scenarios 8 --out out -j 1"));
    let [scenarios, _, differences] = totals(ran.exits(1));
    assert_eq!((scenarios, differences), (8, findings(&workdir, "out").len() as u64));
    assert_eq!(fuzz(&other, &format!("{UPGRADE} --scenarios 8 --out out -j 3")).stdout, ran.stdout);

    let run = |target| workdir.ttlsim(&["run", "out", "--target", target]);
    run("engine:redis-6.2.6")
        .exits(1)
        .closes_with(&format!("0 passed, {differences} failed, 0 skipped"));
    run("engine:redis-7.0.12")
        .exits(0)
        .closes_with(&format!("{differences} passed, 0 failed, 0 skipped"));

    let (_, text) = findings(&workdir, "out").pop().unwrap();
    for (label, shown) in
        [("# Reproduce: ttlsim ", "1 failed"), ("# Found by: ttlsim ", "DIFFERENCE ")]
    {
        let command = text.lines().find_map(|line| line.strip_prefix(label)).unwrap();
        workdir.line(command).exits(1).says(shown);
    }
}

#[test]
fn a_file_with_other_content_is_not_overwritten() {
    let workdir = Workdir::new();
    let again =
        || totals(&fuzz(&workdir, &format!("{UPGRADE} --scenarios 1 --out out")))[2] as usize;
    let differences = again();
    assert_eq!((again(), findings(&workdir, "out").len()), (differences, differences));

    let (edited, _) = findings(&workdir, "out").remove(0);
    std::fs::write(&edited, "mine").unwrap();
    again();
    assert_eq!(std::fs::read_to_string(edited).unwrap(), "mine");
    assert_eq!(findings(&workdir, "out").len(), differences + 1);
}

#[test]
fn shards_add_up_to_the_whole_and_seeds_differ() {
    let workdir = Workdir::new();
    let steps = |options: &str| {
        totals(fuzz(&workdir, &format!("--target engine --scenarios 10 {options}")).exits(0))[1]
    };
    let whole = steps("--seed 5");
    assert_eq!(
        ["1/3", "2/3", "3/3"]
            .map(|part| steps(&format!("--seed 5 --shard {part}")))
            .iter()
            .sum::<u64>(),
        whole
    );
    assert_ne!(steps("--seed 6"), whole);
}

#[test]
fn a_timed_run_ends_and_says_what_it_met() {
    let ran = fuzz(&Workdir::new(), "--target engine --time 300ms --verbose");
    ran.exits(0).says("live       due      dead").says("% of the steps moved the clock");
    ran.says("the engine is being compared with itself");
}

#[test]
fn running_nothing_and_bad_usage_have_their_exit_codes() {
    let workdir = Workdir::with("file", "");
    fuzz(&workdir, "-t engine --scenarios 0")
        .exits(4)
        .closes_with("0 scenarios, 0 steps, 0 differences");
    fuzz(&workdir, "-t ./missing").exits(3);
    for (options, message) in [
        ("--law sweep --against engine", "cannot be used with"),
        ("--law sweep --active-expiry off", "takes no `--active-expiry`"),
        ("--law replica --active-expiry sampled", "chance"),
        ("--time 1s --scenarios 1", "cannot be used with"),
        ("--time 30", "unit"),
        ("--shard 4/3", "as in `2/3`"),
        ("--out file/folder", "cannot create"),
    ] {
        fuzz(&workdir, &format!("-t engine {options}")).exits(2).says(message);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_engine_agrees_with_ten_releases() {
    for (seed, release) in RELEASES.iter().enumerate() {
        for share in ["--scenarios 60", "--scenarios 2 --clusters always"] {
            // The seed decides the scenarios, so the server must take every step that the engine does.
            let [real, engine] = ["", "engine:"].map(|prefix| {
                let options = format!("--target {prefix}{release} --seed {seed} {share} -j 1");
                totals(fuzz(&Workdir::new(), &options).exits(0))
            });
            assert_eq!(real, engine, "{release} {share}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_sweep_law_finds_that_hexpire_revives_a_field() {
    finds("hexpire-revives-field", ["redis-8.8.0", "valkey-9.1"], "--law sweep --scenarios 60");
}

#[cfg(target_os = "linux")]
#[test]
fn the_replica_law_finds_that_hincrbyfloat_loses_a_timeout() {
    let releases = ["redis-7.4.0", "redis-7.4.7"];
    finds("float-increment-loses-timeout", releases, "--law replica --scenarios 300");
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_on_real_time_is_never_a_full_pass() {
    let workdir = Workdir::new();
    let options = "--target redis-8.8.0 --clock real --scenarios 12";
    let ran = fuzz(&workdir, options);
    assert!(totals(ran.exits(5).says("Not compared: propagated commands"))[1] > 0);
    fuzz(&workdir, &format!("{options} --allow-skips")).exits(0);
    fuzz(&workdir, &format!("{options} --law sweep")).exits(2).says("`--law` needs a held clock");
}

/// Each of these once differed between the engine and the release, or hung it.
#[cfg(target_os = "linux")]
#[test]
fn rare_sequences_are_modelled_as_servers_run_them() {
    let evictions = Vec::from_iter((0..20).map(|n| format!("SET k{n} v"))).join(", ");
    let unpause = format!(
        "{evictions}, CLIENT PAUSE 1000 WRITE, CONFIG SET maxmemory-policy allkeys-random, CONFIG SET maxmemory 1, CLIENT UNPAUSE"
    );
    let full =
        "MULTI, XGROUP DELCONSUMER a g d, {cmd: CONFIG SET maxmemory 1, client: other}, EXEC";
    let load = "{repeat: 20, steps: [disconnect: replica, {cmd: DEBUG LOADAOF, node: replica}, {follow: primary, node: replica}]}";
    let stale_average = "promote: replica, {cmd: SET a v EX 99, node: replica}, advance: 1s, {cmd: DEL a, node: replica}, \
        SET b v EX 9, {follow: primary, node: replica}, {cmd: INFO keyspace, node: replica}";
    let migrate = "SET a v, {cmd: CONFIG SET replica-read-only no, node: replica}, {cmd: PEXPIREAT a -2, node: replica}, \
        promote: replica, {cmd: MIGRATE @primary 0 a 0 1000 REPLACE, node: replica}";
    for (release, header, steps) in [
        ("redis-7.4.0", "replicas: 1\n", migrate),
        ("valkey-9.1.0", "replicas: 1\n", stale_average),
        ("redis-8.8.0", "", &*unpause),
        ("redis-8.8.0", "", full),
        (
            "redis-7.0.12",
            "protocol: 3\n",
            "CLIENT TRACKING ON, EVAL \"return redis.call('DBSIZE')\" 1 a, SET a v",
        ),
        ("redis-7.0.12", "", "MULTI, SETEX a 9 v, advance: 1s, EXEC, OBJECT IDLETIME a"),
        ("redis-7.4.0", "", "advance: 1h, MSETNX a 1 a v, OBJECT IDLETIME a"),
        ("redis-7.4.0", "replicas: 1\npersistence: aof\n", load),
    ] {
        let yaml =
            format!("{header}errors: allowed\nsteps: [{steps}, {{cmd: EXISTS none, expect: 0}}]");
        crate::support::run(&yaml, release, &[]).exits(0);
    }
}
