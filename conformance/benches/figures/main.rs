//! Measures ttlsim beside Redis 8.8.0, in one run on one machine: `cargo bench`.
//!
//! An argument picks the sections whose names contain it: `cargo bench -- memory`.

mod command_line;
mod engine;
#[expect(dead_code, reason = "the tests install more servers than are measured")]
#[path = "../../tests/it/prerequisites.rs"]
mod prerequisites;
mod serve;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use ttlsim::internal::{self, Process, Program};

const REDIS: &str = "redis-8.8.0";

fn main() {
    let wanted = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    if wanted == engine::MEMORY_PROBE {
        return engine::memory_probe();
    }
    let sections: &[(&str, fn())] = &[
        ("throughput", engine::throughput),
        ("memory", engine::memory),
        ("keyspace size", engine::keyspace_size),
        ("suite", command_line::suite),
        ("input size", command_line::input_size),
        ("idle advances", command_line::idle_advances),
        ("fuzz", command_line::fuzz),
        ("third-party fuzzing", command_line::fuzz_third_party),
        ("serve", serve::serve),
        ("serve a million keys", serve::million_keys),
        ("serve a real server", serve::advance),
        ("scripts", serve::scripts),
        ("study", command_line::study),
        ("import", command_line::import),
        ("explore", command_line::explore),
    ];
    for (name, measure) in sections.iter().filter(|(name, _)| name.contains(&wanted)) {
        println!("\n{name}");
        measure();
    }
}

fn redis_binary() -> PathBuf {
    internal::install(REDIS.parse().unwrap()).unwrap()
}

/// Redis on its own clock and a unix socket.
fn start_redis() -> Process {
    Process::start(&Program::Binary(redis_binary()), &[]).unwrap()
}

fn median<T: PartialOrd>(rounds: usize, measure: impl FnMut() -> T) -> T {
    let mut all: Vec<T> = std::iter::repeat_with(measure).take(rounds).collect();
    all.sort_by(|a, b| a.partial_cmp(b).unwrap());
    all.swap_remove(rounds / 2)
}

/// The median of five runs.
fn time(mut work: impl FnMut()) -> Duration {
    median(5, || {
        let start = Instant::now();
        work();
        start.elapsed()
    })
}

/// One line: what was measured, the two sides, and the first divided by the second.
fn compare(what: &str, unit: &str, (name, figure): (&str, f64), (other, others): (&str, f64)) {
    let digits = |figure: f64| (2.0 - figure.log10().floor()).clamp(0.0, 4.0) as usize;
    let shown = |name, figure: f64| format!("{name} {figure:.0$} {unit}", digits(figure));
    println!(
        "  {what:42} {:32} {:32} {:.2}x",
        shown(name, figure),
        shown(other, others),
        figure / others
    );
}
