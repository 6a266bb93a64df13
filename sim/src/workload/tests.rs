use std::collections::BTreeSet;

use ttlsim_engine::{Behaviour, Bytes, ClientId, Db, Effects, Node, Profile, Protocol};

use super::traffic::Traffic;
use super::*;
use crate::run::target::TargetError;

/// Reclaims each key at the first tick that is more than `lag` past its deadline.
#[derive(Default)]
struct Punctual {
    lag: Span,
    silent: bool,
    keys: BTreeSet<Key>,
    ticks: u64,
}

impl Subject for Punctual {
    fn apply(&mut self, _: UnixMs, key: Key, operation: Operation) -> Result<(), TargetError> {
        assert!(operation != Operation::Write(key.deadline) || self.keys.insert(key));
        Ok(())
    }

    fn tick(&mut self, now: UnixMs, expired: &mut Vec<UnixMs>) -> Result<u64, TargetError> {
        self.ticks += 1;
        while self.keys.first().is_some_and(|key| key.deadline + self.lag < now) {
            expired.extend(self.keys.pop_first().filter(|_| !self.silent).map(|key| key.deadline));
        }
        Ok(self.keys.len() as u64)
    }
}

/// A whole node, which is sent the commands that a real server is.
struct Whole(Node, ClientId, Effects);

impl Subject for Whole {
    fn apply(&mut self, now: UnixMs, key: Key, operation: Operation) -> Result<(), TargetError> {
        let name = Bytes::from(&key.name()[..]);
        let args = match operation {
            Operation::Write(deadline) => {
                vec!["PSETEX".into(), name, (deadline - now).as_millis().into(), "v".into()]
            }
            Operation::Refresh(deadline) => vec!["PEXPIREAT".into(), name, deadline.0.into()],
            Operation::Read => vec!["GET".into(), name],
            Operation::Delete => vec!["DEL".into(), name],
        };
        self.0.execute(now, self.1, &args, &mut self.2);
        Ok(())
    }

    fn tick(&mut self, now: UnixMs, expired: &mut Vec<UnixMs>) -> Result<u64, TargetError> {
        self.0.tick(now, &mut self.2);
        let events = self.2.events.iter().filter(|event| event.name.is("expired"));
        expired.extend(events.map(|event| Key::named(&event.key).unwrap().deadline));
        self.2.clear();
        Ok(self.0.key_counts(Db(0)).0 as u64)
    }
}

fn ten_seconds() -> Workload {
    Workload::steady(1000.0, Span::secs(1), Span::secs(10))
}

fn refreshed(refreshes: u16, every_millis: i64) -> Workload {
    Workload { refreshes, refresh_every: Span::millis(every_millis), ..ten_seconds() }
}

fn on_engine(workload: &Workload) -> Findings {
    workload.check().unwrap();
    play(workload, &mut EngineSubject::new(Profile::default(), workload), |_| ()).unwrap()
}

#[test]
fn the_figures_of_a_known_lag_are_exact() {
    let mut subject = Punctual { lag: Span::millis(300), ..Punctual::default() };
    let found = play(&ten_seconds(), &mut subject, |_| ()).unwrap();
    assert_eq!((found.dead_mean, found.volatile_mean), (300.0, 1300.0));
    assert!((found.dead_share_mean - 3.0 / 13.0).abs() < 1e-9);
    assert_eq!((found.dead_peak, found.dead_at_end, found.expired), (400, 300, 8650));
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
        "a key expired 1ms before its deadline, 1100ms into the run"
    );
    assert_eq!(
        failure(Punctual { silent: true, ..Punctual::default() }),
        "1000 keys are stored where the writes and the `expired` events leave 1050, 1100ms into the run"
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
    let (mut traffic, end) = (Traffic::new(&workload), Span::millis(30_050));
    let written: Vec<Key> =
        std::iter::from_fn(|| traffic.next_before(end)).map(|(key, _)| key).collect();
    let lives = (50..).zip(&written).map(|(ms, key)| (key.deadline - START).as_millis() - ms);
    let (short, long): (Vec<i64>, Vec<i64>) = lives.partition(|&life| life < 5000);
    assert_eq!(written.len(), 30_000);
    assert!(short.len().abs_diff(7500) < 300, "{}", short.len());
    assert_eq!((short.iter().min(), short.iter().max()), (Some(&800), Some(&1200)));
    assert!(long.iter().all(|life| (8000..=12_000).contains(life)));

    let recent: BTreeSet<&Key> = written[6000..].iter().collect();
    let read: Vec<Key> = std::iter::from_fn(|| traffic.read_at(end)).collect();
    assert_eq!(read.len(), 90_000);
    assert!(read.iter().all(|key| recent.contains(key)));
}

#[test]
fn the_engine_s_subject_finds_what_a_whole_node_does() {
    let burst = Some(Burst { keys: 9000, at: Span::secs(3) });
    let workload =
        Workload { jitter: 0.3, reads: 0.3, burst, effort: 2, seed: 5, ..refreshed(2, 40) };
    let both = |profile| {
        let mut node = Node::new(profile, workload.seed);
        node.configure("active-expire-effort", "2").unwrap();
        let client = node.connect(Protocol::Resp2);
        let whole = play(&workload, &mut Whole(node, client, Effects::default()), |_| ());
        (
            whole.unwrap(),
            play(&workload, &mut EngineSubject::new(profile, &workload), |_| ()).unwrap(),
        )
    };
    for release in ["redis-6.2", "redis-7.2", "redis-8.8", "valkey-9.1"] {
        let (whole, bare) = both(release.parse().unwrap());
        assert_eq!(whole, bare, "{release}");
    }
    // Random picks depend on the order in which keys are stored.
    let (whole, bare) = both(Profile::default().toggled(Behaviour::CyclePicksAtRandom));
    assert!((0.9..1.1).contains(&(whole.dead_mean / bare.dead_mean)));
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
    let burst = Some(Burst { keys: 5000, at: Span::secs(2) });
    let found = on_engine(&Workload { rate: 0.0, burst, ..ten_seconds() });
    assert_eq!((found.dead_peak, found.expired, found.dead_at_end), (5000, 5000, 0));
    assert_eq!(found.series.iter().find(|point| point.dead_peak > 0).unwrap().time_ms, 2000);
}

#[test]
fn a_refreshed_key_lives_until_its_last_timeout_is_over() {
    let (found, longer) = (
        on_engine(&refreshed(3, 500)),
        Workload::steady(1000.0, Span::millis(2500), Span::secs(10)),
    );
    assert_eq!(found.series, on_engine(&longer).series);
    assert_eq!(found.rate_claim.bound, 1000.0);
    assert!(refreshed(1, 1000).check().unwrap_err().contains("less than the shortest timeout"));
}

#[test]
fn a_capture_gives_each_life_of_a_key_its_last_deadline() {
    let mut capturer = Capturer::default();
    for (millis, line) in [
        (0, "SET refreshed v PX 100"),
        (0, "SET deleted v PX 5000"),
        (0, "SET permanent v"),
        (50, "PEXPIRE refreshed 200"),
        (60, "PEXPIRE older 300"),
        (70, "DEL deleted"),
        (70, "PEXPIRE deleted 300"),
        (400, "SET refreshed v PX 100"),
        (999, "DEL refreshed"),
    ] {
        capturer.set_time(UnixMs(millis));
        assert!(capturer.command(Db(0), &crate::scenario::read::words(line).unwrap()));
    }
    let capture = capturer.finish().unwrap();
    assert_eq!((capture.length, capture.keys(), capture.refreshes()), (Span::secs(1), 4, 1));
    assert_eq!(
        capture.last_deadlines,
        [250, 5000, 360, 500].map(|millis| START + Span::millis(millis))
    );
    let workload =
        Workload { rate: 0.0, timeouts: Vec::new(), capture: Some(capture), ..ten_seconds() };
    assert_eq!(on_engine(&workload).expired, 30);
}
