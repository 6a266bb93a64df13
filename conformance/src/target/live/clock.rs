//! The server's clock, as far as ours can tell it.
//!
//! An answer to `TIME` was true at some moment between the question and the answer, which bounds
//! the offset between the two clocks. Bounds from many answers narrow each other.

use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

use ttlsim_engine::UnixMs;
use ttlsim_sim::judge::realtime::{Window, told_time};

use super::locked;
use crate::resp;
use crate::target::settings::Ask;

/// Two clocks drift apart by at most one part in this many, even while NTP slews one of them.
const DRIFT: i64 = 2000;

/// Long enough to show up a `TIME` that stands still or counts coarsely.
const CLOCK_SAMPLES: usize = 6;
const BETWEEN_SAMPLES: Duration = Duration::from_millis(3);

pub struct ClockEstimate {
    origin: Instant,
    offset: Mutex<Offset>,
}

/// What the server's clock read at the origin, in microseconds, as known at `learned`.
#[derive(Clone, Copy)]
struct Offset {
    least: i64,
    most: i64,
    learned: i64,
}

/// From just before some commands were sent until just after a reply came.
#[derive(Clone, Copy)]
pub struct Trip {
    pub sent: Instant,
    pub answered: Instant,
}

impl ClockEstimate {
    /// The first estimate is that the server's clock equals this machine's.
    pub fn new() -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64;
        let offset = Mutex::new(Offset { least: now, most: now, learned: 0 });
        Self { origin: Instant::now(), offset }
    }

    /// Samples `TIME`. Returns `None` if the server lacks it, or its answers do not fit together.
    pub fn measure<E>(mut ask: impl Ask<E>) -> Result<Option<Self>, E> {
        let (clock, mut all_fit) = (Self::new(), true);
        for sample in 0..CLOCK_SAMPLES {
            let sent = Instant::now();
            let told = told_time(resp::items(&ask(&["TIME"])?));
            let trip = Trip { sent, answered: Instant::now() };
            all_fit &= told.is_some_and(|told| clock.learn(told, trip) || sample == 0);
            std::thread::sleep(BETWEEN_SAMPLES);
        }
        Ok(all_fit.then_some(clock))
    }

    fn micros(&self, instant: Instant) -> i64 {
        instant.saturating_duration_since(self.origin).as_micros() as i64
    }

    /// Narrows the estimate by an answer to `TIME`, and returns whether the answer fits it. If not,
    /// the server's clock has been set, and the estimate starts over.
    pub fn learn(&self, told: UnixMs, trip: Trip) -> bool {
        let (told, learned) = (told.0.saturating_mul(1000), self.micros(trip.answered));
        let least = told.saturating_sub(learned);
        let most = told.saturating_add(999 - self.micros(trip.sent));
        let mut known = locked(&self.offset);
        let doubt = ((learned - known.learned).abs() + DRIFT - 1) / DRIFT;
        let both = (least.max(known.least - doubt), most.min(known.most + doubt));
        let fits = known.learned > 0 && both.0 <= both.1;
        let (least, most) = if fits { both } else { (least, most) };
        *known = Offset { least, most, learned };
        fits
    }

    /// All that the server's clock may have read during a trip.
    pub fn window(&self, trip: Trip) -> Window {
        let Offset { least, most, .. } = *locked(&self.offset);
        let reading =
            |offset: i64, instant| UnixMs((offset + self.micros(instant)).div_euclid(1000));
        Window { earliest: reading(least, trip.sent), latest: reading(most, trip.answered) }
    }

    /// The server's time when a command that is sent now arrives, if nothing delays the command.
    pub fn on_arrival(&self) -> UnixMs {
        let now = Instant::now();
        self.window(Trip { sent: now, answered: now }).latest
    }

    /// How long to wait before sending a command that should not arrive before this time.
    pub fn until(&self, time: UnixMs) -> Duration {
        let millis = (time - self.on_arrival()).as_millis() + 1;
        Duration::from_millis(millis.try_into().unwrap_or(0))
    }
}
