//! `ttlsim fuzz`, on the engine's profiles and on real servers.

use std::path::PathBuf;

use ttlsim_sim::scenario::read;

use crate::support::{RELEASES, Ran, Workdir, real_server};

fn fuzz(workdir: &Workdir, options: &str) -> Ran {
    workdir.ttlsim(&Vec::from_iter(["fuzz"].into_iter().chain(options.split_whitespace())))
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

/// The one finding in `out` that names this row of the table of behaviours, which must be short.
#[track_caller]
fn finding_of(workdir: &Workdir, behaviour: &str) -> String {
    let mut found = findings(workdir, "out");
    found.retain(|(_, text)| text.contains(&format!("`{behaviour}`")));
    let [(path, text)] = &found[..] else { panic!("{behaviour}: {found:#?}") };
    assert!(read::scenarios(text.as_bytes()).unwrap()[0].steps.len() <= 8, "{text}");
    path.display().to_string()
}

const UPGRADE: &str = "--target engine:redis-6.2.6 --against engine:redis-7.0.12";

#[test]
fn findings_fail_on_the_target_pass_on_the_oracle_and_do_not_depend_on_jobs() {
    let (workdir, other) = (Workdir::new(), Workdir::new());
    let ran = fuzz(&workdir, &format!("{UPGRADE} --scenarios 8 --out out -j 1"));
    let [scenarios, _, differences] = totals(ran.exits(1));
    assert!(scenarios == 8 && differences >= 3, "{}", ran.stdout);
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
        [("# Reproduce: ttlsim ", "1 failed"), ("# Found by: ttlsim ", "1 scenarios")]
    {
        let command = text.lines().find_map(|line| line.strip_prefix(label)).unwrap();
        workdir.ttlsim(&Vec::from_iter(command.split(' '))).exits(1).says(shown);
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
    let workdir = Workdir::new();
    workdir.write("file", "");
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

#[test]
fn the_engine_agrees_with_ten_releases() {
    for (seed, release) in RELEASES.iter().enumerate() {
        let Some(_) = real_server(release) else { return };
        for (share, least_steps) in
            [("--scenarios 60", 8000), ("--scenarios 2 --clusters always", 40)]
        {
            let ran =
                fuzz(&Workdir::new(), &format!("--target {release} --seed {seed} {share} -j 1"));
            assert!(totals(ran.exits(0))[1] > least_steps, "{}", ran.stdout);
        }
    }
}

#[test]
fn the_sweep_law_finds_that_hexpire_revives_a_field() {
    let (workdir, Some(_)) = (Workdir::new(), real_server("redis-8.8.0")) else { return };
    fuzz(&workdir, "--target redis-8.8.0 --law sweep --scenarios 40 --out out").exits(1);
    let file = finding_of(&workdir, "hexpire-revives-field");
    workdir.ttlsim(&["run", &file, "--target", "redis-8.8.0"]).exits(1);
    workdir.ttlsim(&["run", &file, "--target", "engine:valkey-9.1"]).exits(0);
}

#[test]
fn the_replica_law_finds_that_hincrbyfloat_loses_a_timeout() {
    let (workdir, Some(_)) = (Workdir::new(), real_server("redis-7.4.0")) else { return };
    fuzz(
        &workdir,
        "--target redis-7.4.0 --law replica --seed 283467841536 --scenarios 1 --out out",
    )
    .exits(1);
    let file = finding_of(&workdir, "float-increment-loses-timeout");
    workdir.ttlsim(&["run", &file, "--target", "redis-7.4.0"]).exits(1);
    workdir.ttlsim(&["run", &file, "--target", "engine:redis-7.4.7"]).exits(0);
}

#[test]
fn a_server_on_real_time_is_never_a_full_pass() {
    let (workdir, Some(_)) = (Workdir::new(), real_server("redis-8.8.0")) else { return };
    let options = "--target redis-8.8.0 --clock real --scenarios 12";
    let ran = fuzz(&workdir, options);
    assert!(totals(ran.exits(5).says("Not compared: propagated commands"))[1] > 0);
    fuzz(&workdir, &format!("{options} --allow-skips")).exits(0);
    fuzz(&workdir, &format!("{options} --law sweep")).exits(2).says("`--law` needs a held clock");
}
