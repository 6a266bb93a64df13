//! From a count at every tick to a short series, its means, and the bounds that they are held against.

use hdrhistogram::Histogram;
use serde::Serialize;
use ttlsim_engine::Span;

use super::Workload;

/// The most points in a series.
const POINTS: u64 = 600;

/// The share of volatile keys that the manual says dead ones stay under.
const CLAIMED_SHARE: f64 = 0.25;

/// The share that `redis.conf` says the cycle aims to stay under, at the default effort.
const AIMED_SHARE: f64 = 0.1;

/// How far the two halves of the steady state may differ, as a share of their mean, for it to count
/// as steady. A difference of one key always does.
const DRIFT: f64 = 0.2;

/// What a run showed. Dead keys are counted just after each tick, but for peaks, just before it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    /// Over the steady state, as are the next two and the claims.
    pub dead_mean: f64,
    /// Of volatile keys, from 0 to 1.
    pub dead_share_mean: f64,
    pub volatile_mean: f64,
    pub steady_from_ms: i64,
    /// Whether the run was long enough for the number of dead keys to level off.
    pub settled: bool,
    pub dead_peak: u64,
    /// These have raised no event yet, so `delay_ms` leaves them out.
    pub dead_at_end: u64,
    pub expired: u64,
    /// From deadline to `expired` event, over the whole run. None if there was no event.
    pub delay_ms: Option<Delays>,
    /// That dead keys stay under a quarter of volatile keys.
    pub share_claim: Claim,
    /// That they stay under a quarter of the writes a second.
    pub rate_claim: Claim,
    /// That they stay under a tenth of volatile keys.
    pub share_aim: Claim,
    pub series: Vec<Point>,
}

/// To three significant digits, but the maximum is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Delays {
    pub median: u64,
    pub p99: u64,
    pub max: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Claim {
    pub bound: f64,
    /// Whether the mean is within the bound.
    pub held: bool,
    /// The share of ticks that ended above it.
    pub time_over: f64,
}

/// The means of the ticks since the last point, and their peak.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point {
    pub time_ms: i64,
    pub dead: f64,
    pub dead_peak: u64,
    pub dead_share: f64,
    pub volatile: f64,
}

/// The keys at one tick.
#[derive(Clone, Copy)]
pub(super) struct Census {
    pub dead: u64,
    pub peak: u64,
    pub volatile: u64,
}

/// Sums over the ticks of one point.
#[derive(Clone, Copy, Default)]
struct Sums {
    ticks: u64,
    dead: f64,
    share: f64,
    volatile: f64,
    over_share: f64,
    over_rate: f64,
    over_aim: f64,
    peak: u64,
}

pub(super) struct Tally<'w> {
    workload: &'w Workload,
    rate_bound: f64,
    ticks_per_point: u64,
    points: Vec<Sums>,
    dead: u64,
    delays: Histogram<u64>,
    longest_delay: u64,
}

impl<'w> Tally<'w> {
    pub fn new(workload: &'w Workload) -> Self {
        Self {
            workload,
            rate_bound: workload.write_rate() / 4.0,
            ticks_per_point: workload.ticks().div_ceil(POINTS),
            points: Vec::new(),
            dead: 0,
            delays: Histogram::new(3).expect("a histogram can keep three digits"),
            longest_delay: 0,
        }
    }

    pub fn delay(&mut self, delay: Span) {
        let millis = delay.as_millis().unsigned_abs();
        self.delays.record(millis).expect("the histogram grows as needed");
        self.longest_delay = self.longest_delay.max(millis);
    }

    /// Counts so many ticks, all alike.
    pub fn count(&mut self, census: Census, mut ticks: u64) {
        let (dead, rate_bound) = (census.dead as f64, self.rate_bound);
        let share = dead / census.volatile.max(1) as f64;
        self.dead = census.dead;
        while ticks > 0 {
            let Some(sums) = self.points.last_mut().filter(|p| p.ticks < self.ticks_per_point)
            else {
                self.points.push(Sums::default());
                continue;
            };
            let taken = ticks.min(self.ticks_per_point - sums.ticks);
            let weight = taken as f64;
            sums.ticks += taken;
            sums.dead += weight * dead;
            sums.share += weight * share;
            sums.volatile += weight * census.volatile as f64;
            sums.over_share += weight * f64::from(share > CLAIMED_SHARE);
            sums.over_rate += weight * f64::from(dead > rate_bound);
            sums.over_aim += weight * f64::from(share > AIMED_SHARE);
            sums.peak = sums.peak.max(census.peak);
            ticks -= taken;
        }
    }

    /// The steady state is the second half of the run, less what comes before twice the longest life.
    pub fn findings(self) -> Findings {
        let period = self.workload.period().as_millis();
        let point_ms = period * self.ticks_per_point as i64;
        let warm = (self.workload.longest_life().as_millis().saturating_mul(2) / point_ms) as usize;
        let warmed_up = warm + 2 <= self.points.len();
        let first = (self.points.len() / 2).max(if warmed_up { warm } else { 0 });
        let steady = &self.points[first..];

        let (dead_mean, dead_share_mean) = (mean(steady, |s| s.dead), mean(steady, |s| s.share));
        let (early, late) = steady.split_at(steady.len() / 2);
        let drift = (mean(late, |s| s.dead) - mean(early, |s| s.dead)).abs();
        let claim = |bound, found, over| Claim {
            bound,
            held: found <= bound,
            time_over: mean(steady, over),
        };
        let quantile = |quantile| self.delays.value_at_quantile(quantile).min(self.longest_delay);
        let series = self.points.iter().scan(0, |time_ms, sums| {
            *time_ms += period * sums.ticks as i64;
            let ticks = sums.ticks as f64;
            Some(Point {
                time_ms: *time_ms,
                dead: sums.dead / ticks,
                dead_peak: sums.peak,
                dead_share: sums.share / ticks,
                volatile: sums.volatile / ticks,
            })
        });
        Findings {
            dead_mean,
            dead_share_mean,
            volatile_mean: mean(steady, |s| s.volatile),
            steady_from_ms: first as i64 * point_ms,
            settled: warmed_up && drift <= (DRIFT * dead_mean).max(1.0),
            dead_peak: self.points.iter().map(|sums| sums.peak).max().unwrap_or(0),
            dead_at_end: self.dead,
            expired: self.delays.len(),
            delay_ms: (!self.delays.is_empty()).then(|| Delays {
                median: quantile(0.5),
                p99: quantile(0.99),
                max: self.longest_delay,
            }),
            share_claim: claim(CLAIMED_SHARE, dead_share_mean, |s| s.over_share),
            rate_claim: claim(self.rate_bound, dead_mean, |s| s.over_rate),
            share_aim: claim(AIMED_SHARE, dead_share_mean, |s| s.over_aim),
            series: series.collect(),
        }
    }
}

/// The mean of one of the sums over all the ticks of these points.
fn mean(points: &[Sums], sum: fn(&Sums) -> f64) -> f64 {
    points.iter().map(sum).sum::<f64>() / points.iter().map(|sums| sums.ticks).sum::<u64>() as f64
}
