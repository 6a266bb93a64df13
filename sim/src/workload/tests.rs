use std::collections::BTreeSet;

use ttlsim_engine::{Bytes, Profile};

use super::traffic::{Key, Traffic};
use super::*;
use crate::target::TargetError;

/// Reclaims each key at the first tick that is more than `lag` past its deadline.
#[derive(Default)]
struct Punctual {
    lag: Span,
    silent: bool,
    keys: BTreeSet<(UnixMs, Bytes)>,
    ticks: u64,
}

impl Subject for Punctual {
    fn send(&mut self, now: UnixMs, command: &[Bytes]) -> Result<(), TargetError> {
        let timeout = Span::millis(command[4].to_string().parse().unwrap());
        assert!(self.keys.insert((now + timeout, command[1].clone())));
        Ok(())
    }

    fn tick(&mut self, now: UnixMs, expired: &mut Vec<Bytes>) -> Result<u64, TargetError> {
        self.ticks += 1;
        let kept = self.keys.split_off(&(now - self.lag, Bytes::default()));
        let gone = std::mem::replace(&mut self.keys, kept);
        expired.extend(gone.into_iter().map(|(_, name)| name).filter(|_| !self.silent));
        Ok(self.keys.len() as u64)
    }
}

fn ten_seconds() -> Workload {
    Workload::steady(1000.0, Span::secs(1), Span::secs(10))
}

fn on_engine(workload: &Workload) -> Findings {
    workload.check().unwrap();
    play(workload, &mut EngineSubject::new(Profile::default(), workload).unwrap(), |_| ()).unwrap()
}

#[test]
fn the_figures_of_a_known_lag_are_exact() {
    let mut subject = Punctual { lag: Span::millis(300), ..Punctual::default() };
    let found = play(&ten_seconds(), &mut subject, |_| ()).unwrap();
    assert_eq!((found.dead_mean, found.volatile_mean), (300.0, 1300.0));
    assert!((found.dead_share_mean - 3.0 / 13.0).abs() < 1e-9);
    assert_eq!((found.dead_peak, found.dead_at_end, found.expired), (400, 300, 8700));
    assert_eq!(found.delay_ms, Some(Delays { median: 350, p99: 399, max: 400 }));
    assert_eq!(found.share_claim, Claim { bound: 0.25, held: true, time_over: 0.0 });
    assert_eq!(found.rate_claim, Claim { bound: 250.0, held: false, time_over: 1.0 });
    assert_eq!((found.steady_from_ms, found.settled), (5000, true));
    assert_eq!(found.series.last().unwrap().time_ms, 10_000);
}

#[test]
fn a_backlog_that_still_grows_has_not_settled() {
    let mut subject = Punctual { lag: Span::secs(60), ..Punctual::default() };
    let found = play(&ten_seconds(), &mut subject, |_| ()).unwrap();
    assert_eq!((found.settled, found.delay_ms, found.share_claim.held), (false, None, false));
}

#[test]
fn early_and_silent_expiries_are_failures() {
    let failure = |mut subject| play(&ten_seconds(), &mut subject, |_| ()).unwrap_err().to_string();
    assert_eq!(
        failure(Punctual { lag: Span::millis(-2), ..Punctual::default() }),
        "a key expired 1ms before its deadline, 1s into the run"
    );
    assert_eq!(
        failure(Punctual { silent: true, ..Punctual::default() }),
        "1000 keys are stored where the writes and the `expired` events leave 1100, 1100ms into the run"
    );
}

#[test]
fn idle_ticks_are_skipped_and_still_counted() {
    let hourly = Workload::steady(1.0 / 3600.0, Span::secs(1800), LONGEST);
    let mut subject = Punctual::default();
    let found = play(&hourly, &mut subject, |_| ()).unwrap();
    assert_eq!((found.expired, subject.ticks), (8760, 2 * 8760));
    assert!((found.volatile_mean - 0.5).abs() < 0.001, "{}", found.volatile_mean);
    assert_eq!(found.series.last().unwrap().time_ms, LONGEST.as_millis());
}

#[test]
fn traffic_has_the_mix_the_jitter_and_the_reads_that_were_asked_for() {
    let timeouts =
        [(1, 1.0), (10, 3.0)].map(|(s, weight)| Timeout { length: Span::secs(s), weight });
    let workload =
        Workload { timeouts: timeouts.into(), jitter: 0.2, reads: 0.75, ..ten_seconds() };
    let (mut traffic, end) = (Traffic::new(&workload), Span::secs(30));
    let written: Vec<Key> = std::iter::from_fn(|| traffic.write_before(end)).collect();
    let lives = (0..).zip(&written).map(|(ms, key)| (key.deadline - START).as_millis() - ms);
    let (short, long): (Vec<i64>, Vec<i64>) = lives.partition(|&life| life < 5000);
    assert_eq!(written.len(), 30_000);
    assert!(short.len().abs_diff(7500) < 300, "{}", short.len());
    assert_eq!((short.iter().min(), short.iter().max()), (Some(&800), Some(&1200)));
    assert!(long.iter().all(|life| (8000..=12_000).contains(life)));

    let recent: BTreeSet<Bytes> = written[6000..].iter().map(|key| key.name()).collect();
    let read: Vec<Key> = std::iter::from_fn(|| traffic.read_at(end)).collect();
    assert_eq!(read.len(), 90_000);
    assert!(read.iter().all(|key| recent.contains(&key.name())));
}

#[test]
fn the_seed_decides_the_findings() {
    let seeded = |seed| on_engine(&Workload { seed, jitter: 0.5, reads: 0.3, ..ten_seconds() });
    assert_eq!(seeded(1), seeded(1));
    assert_ne!(seeded(1).series, seeded(2).series);
}

#[test]
fn reads_reclaim_what_the_cycle_is_slow_to_find() {
    let crowded = Workload { background: 20_000, ..ten_seconds() };
    let (unread, read) = (on_engine(&crowded), on_engine(&Workload { reads: 0.9, ..crowded }));
    assert!(read.dead_mean < unread.dead_mean / 4.0, "{} {}", read.dead_mean, unread.dead_mean);
}

#[test]
fn a_burst_dies_at_once() {
    let burst = Some(Burst { keys: 5000, at: Span::millis(2050) });
    let found = on_engine(&Workload { rate: 0.0, burst, ..ten_seconds() });
    assert_eq!((found.dead_peak, found.expired, found.dead_at_end), (5000, 5000, 0));
    assert_eq!(found.series.iter().find(|point| point.dead_peak > 0).unwrap().time_ms, 2100);
}
