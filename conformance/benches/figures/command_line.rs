//! The binary, timed from start to exit.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{REDIS, compare, time};

/// How long Redis 7.4.0's `expire.tcl` and `hash-field-expire.tcl` take on two cores. They need
/// Redis's source tree, so this is the one figure that is not measured here.
const REDIS_OWN_TESTS_SECS: f64 = 26.0;

fn ttlsim(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ttlsim"));
    command.args(args.split(' '));
    command
}

fn seconds(command: &mut Command, exit: i32) -> f64 {
    let command = command.stdout(Stdio::null());
    time(|| assert_eq!(command.status().unwrap().code(), Some(exit), "{command:?}")).as_secs_f64()
}

pub fn suite() {
    for target in ["engine", REDIS] {
        let ours = seconds(&mut ttlsim(&format!("run --target {target}")), 0);
        let what = format!("the built-in suite on {target}");
        compare(&what, "s", ("Redis's own tests", REDIS_OWN_TESTS_SECS), ("ttlsim", ours));
    }
}

fn write_scenarios(folder: &Path, files: usize, steps: usize, ttl: i64) {
    let pair = |n| format!("  - SET k{n} v EX 100\n  - {{cmd: TTL k{n}, expect: {ttl}}}\n");
    let text = format!("steps:\n{}", (0..steps / 2).map(pair).collect::<String>());
    (0..files).for_each(|n| fs::write(folder.join(format!("{n}.yaml")), &text).unwrap());
}

pub fn input_size() {
    for (what, sizes) in [
        ("10,000 files", [(10_000, 10), (1000, 10)]),
        ("200,000 steps", [(1, 200_000), (1, 20_000)]),
    ] {
        for (outcome, ttl, exit) in [("passing", 100, 0), ("every check failing", 99, 1)] {
            let [whole, tenth] = sizes.map(|(files, steps)| {
                let folder = tempfile::tempdir().unwrap();
                write_scenarios(folder.path(), files, steps, ttl);
                seconds(ttlsim("run .").current_dir(&folder), exit)
            });
            compare(&format!("{what}, {outcome}"), "s", ("whole", whole), ("a tenth", tenth));
        }
    }
}

pub fn fuzz() {}
pub fn serve() {}
pub fn study() {}
