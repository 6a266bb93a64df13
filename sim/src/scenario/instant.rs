//! A command that `takes` time: its node's clock moves while it runs.
//!
//! A server reads its clock any number of times in a command. Whichever reading is the first to see the
//! move, the command must act as at one instant: wholly before the move, or wholly after it. A scenario
//! has at most one such step, so it has two right outcomes.

use ttlsim_engine::Span;

use super::Scenario;
use super::action::{Action, Call};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Takes {
    pub span: Span,
    /// No file has this. Each is tried in turn.
    pub moment: Moment,
}

/// When a server's clock moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Moment {
    /// Before the command is sent.
    Start,
    /// At the server's reading of this number, counted from 1, or else at the end.
    Reading(u32),
    /// After the reply. The engine knows no other moment.
    #[default]
    End,
}

impl From<Span> for Takes {
    fn from(span: Span) -> Self {
        Self { span, moment: Moment::default() }
    }
}

impl Action {
    /// For a command that takes time: the same taking none, and the move of the clock.
    pub fn split(&self) -> Option<[Action; 2]> {
        let call = self.call()?;
        let jump = Action::Jump { node: Some(call.node), by: call.takes?.span };
        Some([Action::Call(Call { takes: None, ..call.clone() }), jump])
    }
}

impl Scenario {
    /// The place of the command that takes time.
    pub fn timed_step(&self) -> Option<usize> {
        self.steps.iter().position(|step| step.action.call().is_some_and(|it| it.takes.is_some()))
    }

    /// Chooses when the clock moves in that command.
    pub fn move_at(&mut self, moment: Moment) {
        for step in &mut self.steps {
            if let Action::Call(Call { takes: Some(takes), .. }) = &mut step.action {
                takes.moment = moment;
            }
        }
    }

    /// The scenario in which that command runs wholly before the move, and the one in which it runs wholly
    /// after. In each, the move is a step of its own.
    pub fn untimed(&self) -> Option<[Scenario; 2]> {
        let at = self.timed_step()?;
        let [call, jump] = self.steps[at].action.split()?;
        Some([at + 1, at].map(|place| {
            let mut plain = self.clone();
            plain.steps[at].action = call.clone();
            plain.steps.insert(place, jump.clone().into());
            plain
        }))
    }
}
