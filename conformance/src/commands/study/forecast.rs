//! Saying how long a study will take, where no progress bar is shown.

use std::time::Duration;

use ttlsim_engine::Span;

use super::units;

const FIRST: Duration = Duration::from_millis(500);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// A study that is to end sooner than this is not worth a line.
const SHORT: Duration = Duration::from_secs(5);

pub struct Forecast {
    duration: Span,
    /// The real time and the workload's time at the last estimate.
    last: (Duration, Span),
}

impl Forecast {
    pub fn new(duration: Span) -> Self {
        Self { duration, last: Default::default() }
    }

    /// The line to print, if one is due. A workload slows as keys pile up, so each estimate goes by
    /// the pace since the one before.
    pub fn after(&mut self, elapsed: Duration, done: Span) -> Option<String> {
        let (spent, gained) = (elapsed - self.last.0, done - self.last.1);
        if spent < (self.last.0 * 3).clamp(FIRST, LONGEST_SILENCE) || gained <= Span::ZERO {
            return None;
        }
        self.last = (elapsed, done);
        let millis = |span: Span| span.as_millis() as f64;
        let left = spent.as_secs_f64() * millis(self.duration - done) / millis(gained);
        let (done, whole) = (units::time(millis(done)), units::time(millis(self.duration)));
        (left >= SHORT.as_secs_f64()).then(|| {
            format!(
                "{done} of {whole} is done; the rest takes {} at this pace",
                units::time(left * 1000.0)
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_study_is_forecast_at_once_and_then_by_its_latest_pace() {
        let mut forecast = Forecast::new(Span::secs(86_400 * 5));
        let mut after = |millis, hours: i64| {
            forecast.after(Duration::from_millis(millis), Span::secs(hours * 3600))
        };
        assert_eq!(after(100, 1), None);
        assert_eq!(
            after(500, 2).unwrap(),
            "2 h of 5 d is done; the rest takes 29.5 s at this pace"
        );
        assert_eq!(after(1000, 3), None);
        assert_eq!(
            after(2500, 4).unwrap(),
            "4 h of 5 d is done; the rest takes 116 s at this pace"
        );
        assert_eq!(after(60_000, 119), None);
    }
}
