//! The keys that a workload writes and reads. Its seed alone decides them.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttlsim_engine::{Span, UnixMs};

use super::{LONGEST, START, Workload, stretched};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The last that it is given.
    pub deadline: UnixMs,
    number: u64,
}

impl Key {
    pub fn name(self) -> [u8; 16] {
        (u128::from(self.deadline.0.cast_unsigned()) << 64 | u128::from(self.number)).to_le_bytes()
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        let both = u128::from_le_bytes(name.try_into().ok()?);
        Some(Self { deadline: UnixMs((both >> 64) as i64), number: both as u64 })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Makes the key, with this deadline.
    Write(UnixMs),
    /// Gives a living key another deadline.
    Refresh(UnixMs),
    Read,
    /// Takes a living key out of the volatile ones.
    Delete,
}

/// Writes are numbered from 0, and times count from the start of the run.
pub(super) struct Traffic<'w> {
    workload: &'w Workload,
    total_weight: f64,
    /// Half way to the first tick. With round numbers, every deadline would else fall on a tick.
    first_write: Span,
    written: u64,
    /// How many keys have had their first refresh, their second, and so on.
    refreshed: Vec<u64>,
    /// How many of a capture's commands have been played, over all of its rounds.
    replayed: u64,
    read: u64,
    /// One draw for each write, so a read can seek the draw that made its key.
    timeouts: ChaCha8Rng,
    recalled: ChaCha8Rng,
    picks: ChaCha8Rng,
}

impl<'w> Traffic<'w> {
    pub fn new(workload: &'w Workload) -> Self {
        let [timeouts, recalled, picks] = [2, 2, 3].map(|stream| {
            let mut rng = ChaCha8Rng::seed_from_u64(workload.seed);
            rng.set_stream(stream);
            rng
        });
        let total_weight = workload.total_weight();
        let first_write = stretched(workload.period(), 0.5);
        let (written, refreshed, replayed, read) = (0, vec![0; workload.refreshes.into()], 0, 0);
        Self {
            workload,
            total_weight,
            first_write,
            written,
            refreshed,
            replayed,
            read,
            timeouts,
            recalled,
            picks,
        }
    }

    /// The keys that are there from the start, numbered down from the top.
    pub fn initial(&self) -> impl Iterator<Item = (Key, Operation)> + use<> {
        let Workload { background, burst, duration, .. } = *self.workload;
        // A key is alive at exactly its deadline, and a burst is dead at its time.
        let last_alive = |at: Span| (at - Span::millis(1)).max(Span::millis(1));
        let burst = burst.into_iter().map(move |burst| (burst.keys, last_alive(burst.at)));
        (burst.chain([(background, duration + LONGEST)]))
            .flat_map(|(keys, at)| (0..keys).map(move |n| Key { number: !n, deadline: START + at }))
            .map(|key| (key, Operation::Write(key.deadline)))
    }

    /// When the next command is, if there is any but a read that follows from a write.
    pub fn next_time(&self) -> Option<Span> {
        let refreshes = (0..self.refreshed.len()).map(|round| self.time_of_refresh(round));
        let captured = self.next_captured().map(|(time, ..)| time);
        (self.workload.rate > 0.0)
            .then(|| refreshes.fold(self.time_of(self.written), Span::min))
            .or(captured)
    }

    /// The next such command, if it comes before `time`. A key's own commands keep their order.
    pub fn next_before(&mut self, time: Span) -> Option<(Key, Operation)> {
        if self.workload.rate == 0.0 {
            let (_, key, operation) = self.next_captured().filter(|&(next, ..)| next < time)?;
            self.replayed += 1;
            return Some((key, operation));
        } else if self.time_of(self.written) < time {
            let draw = self.timeouts.next_u64();
            self.written += 1;
            let key = self.key(self.written - 1, draw);
            return Some((
                key,
                Operation::Write(key.deadline - self.workload.refreshing(self.refreshed.len())),
            ));
        }
        let round = (0..self.refreshed.len()).find(|&round| self.time_of_refresh(round) < time)?;
        let key = self.recall(self.refreshed[round]);
        self.refreshed[round] += 1;
        Some((
            key,
            Operation::Refresh(
                key.deadline - self.workload.refreshing(self.refreshed.len() - round - 1),
            ),
        ))
    }

    fn time_of_refresh(&self, round: usize) -> Span {
        self.time_of(self.refreshed[round]) + self.workload.refreshing(round + 1)
    }

    /// A capture is played again and again, each time on new keys.
    fn next_captured(&self) -> Option<(Span, Key, Operation)> {
        let capture = self.workload.capture.as_ref()?;
        let length = capture.commands.len() as u64;
        let (round, (time, life, operation)) =
            (self.replayed / length, capture.commands[(self.replayed % length) as usize]);
        let shift = Span::millis(capture.length.as_millis() * round as i64);
        let number = round * capture.last_deadlines.len() as u64 + life as u64;
        let operation = match operation {
            Operation::Write(deadline) => Operation::Write(deadline + shift),
            Operation::Refresh(deadline) => Operation::Refresh(deadline + shift),
            other => other,
        };
        Some((
            time + shift,
            Key { number, deadline: capture.last_deadlines[life] + shift },
            operation,
        ))
    }

    /// A key to read, until reads have their share of the commands so far.
    pub fn read_at(&mut self, time: Span) -> Option<Key> {
        let Workload { reads, rate, .. } = *self.workload;
        if (self.read + 1) as f64 > self.written as f64 * reads / (1.0 - reads) {
            return None;
        }
        self.read += 1;
        let since = time - self.first_write - stretched(self.workload.longest_life(), 2.0);
        let oldest = (since.as_millis() as f64 * rate / 1000.0).ceil() as u64;
        let number = self.picks.random_range(oldest.min(self.written - 1)..self.written);
        Some(self.recall(number))
    }

    fn recall(&mut self, number: u64) -> Key {
        self.recalled.set_word_pos(u128::from(number) * 2);
        let draw = self.recalled.next_u64();
        self.key(number, draw)
    }

    fn time_of(&self, number: u64) -> Span {
        self.first_write + Span::millis((number as f64 * 1000.0 / self.workload.rate) as i64)
    }

    /// One half of the draw picks the timeout, and the other its jitter.
    fn key(&self, number: u64, draw: u64) -> Key {
        let share = |half: u64| f64::from(half as u32) / 2f64.powi(32);
        let Workload { timeouts, jitter, .. } = self.workload;
        let mut left = share(draw >> 32) * self.total_weight;
        let picked = timeouts.iter().find(|timeout| {
            left -= timeout.weight;
            left < 0.0
        });
        let length = picked.unwrap_or(&timeouts[0]).length;
        let life = stretched(length, 1.0 + jitter * (2.0 * share(draw) - 1.0));
        let last_write = self.time_of(number) + self.workload.refreshing(self.refreshed.len());
        Key { number, deadline: START + last_write + life.max(Span::millis(1)) }
    }
}
