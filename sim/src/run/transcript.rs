//! What a target did, step by step, and how that is written down.
//!
//! ```text
//! +0.000s    primary  SET a hello PX 100 -> OK
//!                       event set a
//!                       event expire a
//!                       propagates SET a hello PXAT 1700000000100
//! +1.000s    all      advance 1s
//!                       event expired a
//!                       propagates DEL a
//! ```
//!
//! Snapshots store this text, so a change to it is a new snapshot format.

use std::fmt::{self, Write};

use ttlsim_engine::{Bytes, Db, Span, UnixMs};

use super::normalise::Layout;
use super::target::{Aspect, Observation, TargetError};
use crate::scenario::Scenario;
use crate::scenario::action::{Action, NodeId};

/// How the lines beneath a step start.
const EVENT_LINE: &str = "                      event ";
pub const PUSH_LINE: &str = "                      push ";
const PROPAGATED_LINE: &str = "                      propagates ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transcript {
    /// One for each step that was done.
    pub entries: Vec<Entry>,
    /// Why the next step was not, if the run ended early.
    pub halt: Option<TargetError>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The wall clock after the step, on the step's node or else on the primary.
    pub clock: UnixMs,
    /// Normalised.
    pub seen: Observation,
    pub layout: Layout,
    /// The saved values that the step's check refers to, each with its name.
    pub recalled: Vec<(String, Bytes)>,
}

impl Transcript {
    /// Whether the run ended at one of the limits on data and replies.
    pub fn is_too_large(&self) -> bool {
        matches!(self.halt, Some(TargetError::TooLarge(_)))
    }

    /// The lines of one step, each ending in a newline. Empty if the step was not done.
    pub fn block(&self, scenario: &Scenario, step: usize) -> String {
        let mut text = String::new();
        if let Some(entry) = self.entries.get(step) {
            entry.write(scenario, step, &mut text).expect("a string takes any text");
        }
        text
    }

    pub fn blocks(&self, scenario: &Scenario) -> impl Iterator<Item = String> {
        (0..self.entries.len()).map(|step| self.block(scenario, step))
    }

    pub fn text(&self, scenario: &Scenario) -> String {
        self.blocks(scenario).collect()
    }
}

/// What a line of a transcript shows. A step's own line has its reply.
pub fn aspect_of(line: &str) -> Aspect {
    let starts = [
        (PUSH_LINE, Aspect::Pushes),
        (EVENT_LINE, Aspect::Events),
        (PROPAGATED_LINE, Aspect::Propagated),
    ];
    starts.iter().find(|(start, _)| line.starts_with(start)).map_or(Aspect::Reply, |found| found.1)
}

/// Whether the start of a line ends inside a quoted key or value.
pub fn ends_in_quotes(start: &str) -> bool {
    start.replace("\\\\", "").replace("\\\"", "").matches('"').count() % 2 == 1
}

/// A time since the start, in seconds to the millisecond: `+10.001s`.
pub fn offset(span: Span) -> String {
    let (sign, millis) =
        (if span < Span::ZERO { '-' } else { '+' }, span.as_millis().unsigned_abs());
    format!("{sign}{}.{:03}s", millis / 1000, millis % 1000)
}

impl Entry {
    fn write(&self, scenario: &Scenario, step: usize, out: &mut String) -> fmt::Result {
        let action = &scenario.steps[step].action;
        let actor = match (action, action.node()) {
            (Action::Call(call), _) if !call.client.0.is_empty() => {
                format!("{}/{}", call.node, call.client.0)
            }
            (_, Some(node)) => node.to_string(),
            (_, None) => "all".to_owned(),
        };
        write!(out, "{:10} {actor:8} {action}", offset(self.clock - scenario.setup.clock))?;
        if let Some(reply) = &self.seen.reply {
            write!(out, " -> {reply}")?;
        }
        out.push('\n');
        for push in &self.seen.pushes {
            writeln!(out, "{PUSH_LINE}{push}")?;
        }
        let own = action.node().unwrap_or_default();
        let on = |node: NodeId| if node == own { String::new() } else { format!("  (on {node})") };
        for (node, event) in &self.seen.events {
            writeln!(out, "{EVENT_LINE}{event}{}", on(*node))?;
        }
        for (node, command) in &self.seen.propagated {
            write!(out, "{PROPAGATED_LINE}{command}")?;
            if command.db != Db(0) {
                write!(out, "  (db {})", command.db)?;
            }
            writeln!(out, "{}", on(*node))?;
        }
        Ok(())
    }
}
