//! Moving a server's clock while it runs a command.

use ttlsim_engine::Span;
use ttlsim_sim::scenario::instant::{Moment, Takes};

use super::{Clock, Server, Timekeeping};

impl Server {
    /// Prepares the move, just before the command is sent.
    pub(crate) fn begin_move(&mut self, Takes { span, moment }: Takes) {
        let unmoved = match moment {
            Moment::Start => 0,
            Moment::Reading(number) => number - 1,
            Moment::End => u32::MAX,
        };
        let (wall, elapsed) = (self.now + span, self.elapsed_in(span));
        if let Clock::Held(clock) = &mut self.clock {
            clock.arm(unmoved, wall, elapsed);
        }
    }

    /// Completes the move once the reply has come. Returns how often the server has read its clock
    /// since [`begin_move`](Self::begin_move).
    pub(crate) fn end_move(&mut self, span: Span) -> u32 {
        self.move_clocks(span, self.elapsed_in(span));
        match &mut self.clock {
            Clock::Held(clock) => clock.disarm(),
            Clock::Commanded { .. } => 0,
        }
    }

    /// The monotonic clock moves only if deadlines are kept by it, so that no timer fires otherwise.
    fn elapsed_in(&self, span: Span) -> Span {
        if matches!(self.timekeeping, Timekeeping::Monotonic(_)) { span } else { Span::ZERO }
    }
}
