//! Steady traffic, played against the background cycle to see how many dead keys it leaves.
//!
//! A [`Workload`] is [played](play) on a [`Subject`], the engine or a real server, one tick at a
//! time: the writes since the last tick, then the reads, then the tick. A key's name holds the last
//! deadline that it will have, so an `expired` event says how late it is and nothing has to be
//! remembered about single keys. The result is the [`Findings`].

mod capture;
mod findings;
mod play;
mod subject;
mod traffic;

pub use capture::{Capture, Capturer};
pub use findings::{Claim, Delays, Findings, Point};
pub use play::{Failure, play};
pub use subject::{EngineSubject, Subject};
pub use traffic::{Key, Operation};
use ttlsim_engine::{Span, UnixMs};

/// What the clock reads when a workload begins.
pub const START: UnixMs = UnixMs(1_700_000_000_000);

/// The longest run, and the longest timeout.
pub const LONGEST: Span = Span::secs(365 * 86_400);
pub const MAX_KEYS_HELD: f64 = 50e6;
pub const MAX_COMMANDS: f64 = 2e9;
pub const MAX_REFRESHES: u16 = 1000;
pub const MAX_TICKS: u64 = 400_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    /// New keys a second, evenly spaced.
    pub rate: f64,
    pub timeouts: Vec<Timeout>,
    /// Each timeout is up to this share longer or shorter, evenly.
    pub jitter: f64,
    /// How many times each key is given its timeout again, and at what interval.
    pub refreshes: u16,
    pub refresh_every: Span,
    /// Real traffic, in the place of writes at a steady rate.
    pub capture: Option<Capture>,
    /// Volatile keys that are there from the start and outlive the run.
    pub background: u64,
    /// The share of commands that are reads. Each asks for one of the keys that were written within
    /// twice the longest timeout.
    pub reads: f64,
    pub burst: Option<Burst>,
    pub duration: Span,
    /// Ticks a second, from 1 to 500.
    pub hz: u16,
    /// `active-expire-effort`, from 1 to 10.
    pub effort: u8,
    pub seed: u64,
}

/// One timeout of a mix, and how often it is given compared with the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeout {
    pub length: Span,
    pub weight: f64,
}

/// Keys that are there from the start and share one deadline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    pub keys: u64,
    pub at: Span,
}

impl Workload {
    /// Writes with one timeout, to a server with its default settings.
    pub fn steady(rate: f64, timeout: Span, duration: Span) -> Self {
        Self {
            rate,
            timeouts: vec![Timeout { length: timeout, weight: 1.0 }],
            jitter: 0.0,
            refreshes: 0,
            refresh_every: Span::ZERO,
            capture: None,
            background: 0,
            reads: 0.0,
            burst: None,
            duration,
            hz: 10,
            effort: 1,
            seed: 0,
        }
    }

    /// The time between ticks, which a server rounds down to the millisecond.
    pub fn period(&self) -> Span {
        Span::millis(1000 / i64::from(self.hz))
    }

    pub fn ticks(&self) -> u64 {
        (self.duration.as_millis() / self.period().as_millis()) as u64
    }

    /// How long so many refreshes take.
    fn refreshing(&self, refreshes: usize) -> Span {
        Span::millis(self.refresh_every.as_millis().saturating_mul(refreshes as i64))
    }

    /// The longest that a written key lives, or in a capture, all but one in a hundred.
    pub fn longest_life(&self) -> Span {
        let longest = self.timeouts.iter().map(|timeout| timeout.length).max();
        let steady = stretched(longest.unwrap_or_default(), 1.0 + self.jitter)
            + self.refreshing(self.refreshes.into());
        self.capture.as_ref().map_or(steady, |capture| capture.long_life)
    }

    /// Writes a second, with refreshes.
    pub fn write_rate(&self) -> f64 {
        self.capture
            .as_ref()
            .map_or(self.rate * (1.0 + f64::from(self.refreshes)), Capture::write_rate)
    }

    /// Says why this is nonsense or too large to play, if it is.
    pub fn check(&self) -> Result<(), String> {
        let require = |holds: bool, why: &str| if holds { Ok(()) } else { Err(why.to_owned()) };
        let is_length = |span: Span| span > Span::ZERO && span <= LONGEST;
        let timeouts = || self.timeouts.iter();
        require(self.rate.is_finite() && self.rate >= 0.0, "the rate must be 0 or more")?;
        require(self.rate == 0.0 || !self.timeouts.is_empty(), "writes need a timeout")?;
        require(timeouts().all(|t| is_length(t.length)), "a timeout must be from 1ms to 365d")?;
        require(
            timeouts().all(|t| t.weight > 0.0) && self.total_weight().is_finite(),
            "a timeout's weight must be a number above 0",
        )?;
        require((0.0..1.0).contains(&self.jitter), "jitter must be from 0% to under 100%")?;
        let is_in_time = |t: &Timeout| self.refresh_every < stretched(t.length, 1.0 - self.jitter);
        require(self.refreshes <= MAX_REFRESHES, "a key can have at most 1,000 refreshes")?;
        require(
            self.refreshes == 0 || (self.refresh_every > Span::ZERO && timeouts().all(is_in_time)),
            "refreshes must be from 1ms apart to less than the shortest timeout",
        )?;
        require((0.0..1.0).contains(&self.reads), "reads must be from 0% to under 100%")?;
        require((1..=500).contains(&self.hz), "hz must be from 1 to 500")?;
        require((1..=10).contains(&self.effort), "effort must be from 1 to 10")?;
        require(
            is_length(self.duration) && self.ticks() >= 10,
            &format!("the duration must be from {} to 365d", stretched(self.period(), 10.0)),
        )?;
        let dies = |deadline| deadline < stretched(self.period(), self.ticks() as f64);
        if let Some(burst) = self.burst {
            require(burst.keys > 0, "a burst needs at least one key")?;
            require(burst.at > Span::ZERO && dies(burst.at), "the burst must fall within the run")?;
        }
        require(
            self.burst.is_some() || self.write_rate() > 0.0,
            "no key would expire: that needs writes or a burst",
        )?;
        require(
            self.burst.is_some()
                || self.capture.as_ref().and_then(|capture| capture.first_death).is_some_and(dies)
                || timeouts().any(|t| {
                    dies(
                        stretched(t.length, 1.0 - self.jitter)
                            + self.refreshing(self.refreshes.into()),
                    )
                }),
            "no key would expire: the run must be longer than a timeout",
        )?;
        self.check_size()
    }

    fn check_size(&self) -> Result<(), String> {
        let seconds = |span: Span| span.as_millis() as f64 / 1000.0;
        // Dead keys add up to a third, and the keys of one tick are all written before it.
        let stay = |timeout: &Timeout| {
            let stay = seconds(timeout.length + self.refreshing(self.refreshes.into())) * 4.0 / 3.0
                + seconds(self.period());
            stay.min(seconds(self.duration)) * (timeout.weight / self.total_weight())
        };
        let loaded = self.background as f64 + self.burst.map_or(0.0, |burst| burst.keys as f64);
        let captured = self
            .capture
            .as_ref()
            .map_or(0.0, |capture| capture.keys_held(self.duration) * 4.0 / 3.0);
        let held = loaded + captured + self.rate * self.timeouts.iter().map(stay).sum::<f64>();
        let commands = loaded
            + (self.write_rate() + self.rate * self.reads / (1.0 - self.reads))
                * seconds(self.duration);
        let sizes = [
            (held, MAX_KEYS_HELD, "keys at once", "scale the rate and the numbers of keys down"),
            (commands, MAX_COMMANDS, "commands", "shorten the run or lower the rate"),
            (self.ticks() as f64, MAX_TICKS as f64, "ticks", "shorten the run or lower hz"),
        ];
        match sizes.into_iter().find(|&(size, limit, ..)| size > limit) {
            Some((size, limit, what, remedy)) => Err(format!(
                "this takes about {size:.1e} {what}, and the limit is {} million: {remedy}",
                limit / 1e6
            )),
            None => Ok(()),
        }
    }

    fn total_weight(&self) -> f64 {
        self.timeouts.iter().map(|timeout| timeout.weight).sum()
    }
}

fn stretched(span: Span, factor: f64) -> Span {
    Span::millis((span.as_millis() as f64 * factor).round() as i64)
}

#[cfg(test)]
mod tests;
