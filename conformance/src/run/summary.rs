//! The end of a run: what was left out and why, the closing line, and the exit code.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ttlsim_sim::target::TargetError;
use ttlsim_sim::verdict::{Failure, Skip, Verdict};

use crate::exit::Exit;
use crate::target;
use crate::terminal::{BAD, GOOD, NOTE, count};

#[derive(Default)]
pub struct Summary {
    selected: usize,
    allow_skips: bool,
    passed: usize,
    failed: usize,
    skipped: usize,
    written: usize,
    worst: Option<Exit>,
    notes: BTreeSet<String>,
    /// How many scenarios each remark, a label and a text, is about.
    remarks: BTreeMap<(&'static str, String), usize>,
}

impl Summary {
    pub fn new(selected: usize, allow_skips: bool) -> Self {
        Self { selected, allow_skips, ..Self::default() }
    }

    pub fn failed(&self) -> usize {
        self.failed
    }

    /// Takes note of the release whose behaviour is expected.
    pub fn expects(&mut self, release: &str) {
        self.notes.extend(target::nearest_profile_note(release));
    }

    pub fn add(&mut self, verdict: &Verdict) {
        self.written += usize::from(verdict.snapshot.is_some());
        match &verdict.skipped {
            None if verdict.passed() => self.passed += 1,
            None => self.failed += 1,
            Some(Skip::Requires(why) | Skip::ServerOnly(why) | Skip::Limit(why)) => {
                self.skipped += 1;
                self.remark("skipped", why.clone());
            }
        }
        for what in &verdict.uncompared {
            self.remark("not compared", what.clone());
        }
        for defect in &verdict.defects {
            let (profile, name, summary) = (verdict.profile, defect.name(), defect.summary());
            self.remark("known defect", format!("{profile} has {name}: {summary}"));
        }
        let limited =
            matches!(verdict.skipped, Some(Skip::Limit(_))) || !verdict.uncompared.is_empty();
        if limited && !self.allow_skips {
            self.worsen(Exit::Incomplete);
        }
        for failure in &verdict.failures {
            self.worsen(match failure {
                Failure::Halted(TargetError::Unavailable(_)) => Exit::Unavailable,
                Failure::ServerOnlyWithoutChecks(_) => Exit::Usage,
                _ => Exit::Difference,
            });
        }
    }

    fn remark(&mut self, label: &'static str, text: String) {
        *self.remarks.entry((label, text)).or_default() += 1;
    }

    fn worsen(&mut self, exit: Exit) {
        self.worst = Some(exit.or(self.worst.unwrap_or(Exit::Ok)));
    }

    pub fn exit(&self) -> Exit {
        let ran = if self.passed + self.failed == 0 { Exit::Nothing } else { Exit::Ok };
        ran.or(self.worst.unwrap_or(Exit::Ok))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for note in &self.notes {
            writeln!(f, "{NOTE}note{NOTE:#}: {note}")?;
        }
        for ((label, text), &scenarios) in &self.remarks {
            writeln!(f, "{NOTE}{label}{NOTE:#} ({}): {text}", count(scenarios, "scenario"))?;
        }
        if self.written > 0 {
            writeln!(f, "wrote {}", count(self.written, "snapshot"))?;
        }
        let left = self.selected - self.passed - self.failed - self.skipped;
        match self.exit() {
            _ if left > 0 => writeln!(f, "stopped early, before {}", count(left, "scenario"))?,
            Exit::Nothing if self.selected == 0 => {
                writeln!(f, "nothing ran: no scenario was found")?
            }
            Exit::Nothing => writeln!(f, "nothing ran: every scenario was skipped")?,
            Exit::Incomplete => writeln!(f, "the run is incomplete; --allow-skips accepts that")?,
            _ => {}
        }
        let style = match self.exit() {
            Exit::Ok => GOOD,
            Exit::Incomplete => NOTE,
            _ => BAD,
        };
        let Self { passed, failed, skipped, .. } = self;
        writeln!(f, "{style}{passed} passed, {failed} failed, {skipped} skipped{style:#}")
    }
}
