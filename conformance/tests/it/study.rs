//! `ttlsim study`, on the engine and against real servers.

use serde_json::Value;

use crate::support::{Ran, Workdir};

fn study(workdir: &Workdir, line: &str) -> Ran {
    workdir.line(&format!("study {line}"))
}

fn figures(line: &str) -> Value {
    let workdir = Workdir::new();
    study(&workdir, &format!("{line} --json out.json")).exits(0);
    workdir.json("out.json")
}

fn dead_mean(figures: &Value) -> f64 {
    figures["dead_mean"].as_f64().unwrap()
}

#[test]
fn the_table_judges_both_claims() {
    let workdir = Workdir::new();
    let verdicts = |line| {
        let table = study(&workdir, line).exits(0).stdout.clone();
        ["25% of volatile keys", "writes a second / 4"].map(|claim| {
            !table.lines().find(|row| row.contains(claim)).unwrap().contains("did not hold")
        })
    };
    assert_eq!(verdicts("--rate 200 --ttl 300ms --duration 20s"), [true, true]);
    assert_eq!(verdicts("--rate 200 --ttl 10s --duration 1m"), [true, false]);
    assert_eq!(verdicts("--rate 500 --ttl 10s --duration 1m --cycle documented"), [false, false]);
}

#[test]
fn json_has_the_workload_the_means_and_the_series() {
    let found = figures("--rate 500 --ttl 1s:3,2s:1 --jitter 10% --duration 30s --seed 4");
    assert_eq!(found["target"], "engine:redis-8.8.0");
    assert_eq!(found["workload"]["ttl"][1], serde_json::json!({"ttl_ms": 2000, "weight": 1.0}));
    assert!((0.1..0.2).contains(&found["dead_share_mean"].as_f64().unwrap()));
    let series = found["series"].as_array().unwrap();
    let steady = series.iter().filter(|point| point["time_ms"].as_i64().unwrap() > 15_000);
    let sum: f64 = steady.map(|point| point["dead"].as_f64().unwrap()).sum();
    assert!((sum / 150.0 - dead_mean(&found)).abs() < 1e-6);
}

#[test]
fn a_run_that_is_too_short_says_so() {
    let line = "--rate 100 --ttl 1s --background 20000 --duration 20s";
    study(&Workdir::new(), line).exits(0).says("had not levelled off");
}

#[test]
fn the_plot_has_labelled_axes_even_with_nothing_to_show() {
    let workdir = Workdir::new();
    for line in ["--rate 100 --ttl 1s", "--rate 0 --burst 1"] {
        study(&workdir, &format!("{line} --duration 20s --svg plots/out.svg")).exits(0);
        let svg = workdir.read("plots/out.svg");
        for text in ["Dead keys", "Share of volatile keys", "Time (s)", "engine:redis-8.8.0"] {
            assert!(svg.contains(text), "{line}: {text}");
        }
    }
}

#[test]
fn nonsense_is_refused_before_any_work() {
    let workdir = Workdir::with("file", "");
    for (line, message) in [
        ("--rate -1 --ttl 1s", "the rate must be 0 or more"),
        ("--rate NaN --ttl 1s", "the rate must be 0 or more"),
        ("--rate 0 --ttl 1s", "no key would expire"),
        ("--rate 1", "writes need a timeout"),
        ("--rate 1 --ttl 60", "needs a unit"),
        ("--rate 1 --ttl 0s", "a timeout must be from 1ms"),
        ("--rate 1 --ttl 1s:0", "weight must be a number above 0"),
        ("--rate 1 --ttl 1s:many", "the weight `many` is not a number"),
        ("--rate 1 --ttl 1h --duration 5m", "the run must be longer than a timeout"),
        ("--rate 1 --ttl 1ms --duration 0s", "the duration must be from 1s to 365d"),
        ("--rate 1 --ttl 1s --jitter 10", "write a share as"),
        ("--rate 1 --ttl 1s --reads 100%", "reads must be from 0% to under 100%"),
        ("--rate 1 --ttl 1s --hz 0", "hz must be from 1 to 500"),
        ("--rate 1 --ttl 1s --effort 11", "effort must be from 1 to 10"),
        ("--rate 1 --ttl 1s --burst 5 --burst-at 1h", "the burst must fall within the run"),
        ("--rate 1e9 --ttl 60s", "keys at once, and the limit is 50 million"),
        ("--rate 1 --ttl 1s --background 18446744073709551615", "keys at once"),
        ("--rate 1e6 --ttl 1s --duration 30d", "commands, and the limit is"),
        ("--rate 1 --ttl 1s --duration 365d --hz 500", "ticks, and the limit is"),
        ("--rate 1 --ttl 1s --target unix://no-such-socket", "cannot be a URL"),
        ("--rate 1 --ttl 1s --json out --svg out", "name the same file"),
        ("--rate 1e5 --ttl 1s --duration 5h --svg .", "cannot write ."),
        ("--rate 1e5 --ttl 1s --duration 5h --json file/out.json", "cannot write file/out.json"),
    ] {
        assert_eq!(study(&workdir, line).exits(2).says(message).stdout, "");
    }
}

/// Both means move by about 1% with the seed of the hash function, which a server picks by chance.
#[cfg(target_os = "linux")]
#[test]
fn the_engine_leaves_as_many_dead_keys_as_real_servers() {
    for (release, workload) in [
        ("redis-8.8.0", "--ttl 5s"),
        ("redis-8.8.0", "--ttl 1s:1,4s:1 --jitter 30% --reads 30% --background 2000 --hz 20"),
        ("redis-6.2.6", "--ttl 5s"),
        ("valkey-9.1.0", "--ttl 5s"),
    ] {
        let workdir = Workdir::new();
        let line = format!("--rate 1000 --duration 1m --json out.json --svg out.svg {workload}");
        study(&workdir, &format!("{line} --target {release}"))
            .exits(0)
            .says("The engine's mean is");
        let real = workdir.json("out.json");
        assert_eq!(real["target"], release);
        assert_eq!(real["model"]["target"], format!("engine:{release}"));
        let ratio = dead_mean(&real["model"]) / dead_mean(&real);
        assert!((0.9..1.1).contains(&ratio), "{release} {workload}: {ratio}");
        assert_eq!(workdir.read("out.svg").matches(release).count(), 2);
    }
}
