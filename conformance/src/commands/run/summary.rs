//! The end of a run: what was left out and why, the closing line, and the exit code.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use ttlsim_sim::judge::Skip;
use ttlsim_sim::judge::basics::Untried;

use super::pins::Breach;
use super::result::{CaseResult, Completeness, Status, exit_for};
use crate::causes::Causes;
use crate::exit::{Error, Exit};
use crate::known;
use crate::output::terminal::{BAD, GOOD, NOTE, count, inert};
use crate::selection::Excluded;

/// The most endings, such as names of commands, that one remark lists, and the most remarks a label.
const MAX_ENDINGS: usize = 8;
const MAX_LINES: usize = 16;

/// The labels of the remarks on skips and on accepted causes.
pub const SKIPPED: &str = "skipped";
pub const KNOWN: &str = "known difference";

#[derive(Default)]
pub struct Summary {
    pub passed: usize,
    pub failed: usize,
    /// This includes the known differences.
    pub skipped: usize,
    pub known: usize,
    pub excluded: usize,
    pub causes: Causes,
    /// Whether the closing table is printed. Without a server, each cause is one case.
    pub has_table: bool,
    pub known_path: PathBuf,
    pub breaches: Vec<Breach>,
    /// The notes that are about the known file, and not about the server.
    pub notes_on_known: Vec<String>,
    /// What fails the run and none of its scenarios.
    pub error: Option<String>,
    pub selected: usize,
    allow_skips: bool,
    written: usize,
    aborted: bool,
    /// Whether a flag or a file has accepted a skip or a difference.
    accepted: bool,
    /// How many scenarios gave a wrong result once.
    suspect: usize,
    pub untried: Option<Untried>,
    worst: Option<Exit>,
    pub notes: Vec<String>,
    /// How many scenarios each remark is about, by its label, the start of its text and the ending.
    remarks: BTreeMap<&'static str, BTreeMap<String, BTreeMap<String, usize>>>,
}

/// Something that a run left out or let pass.
pub struct Remark {
    pub label: &'static str,
    pub scenarios: usize,
    pub text: String,
}

impl Summary {
    pub fn new(selected: usize, allow_skips: bool) -> Self {
        Self { selected, allow_skips, ..Self::default() }
    }

    pub fn note(&mut self, note: Option<String>) {
        self.notes.extend(note);
    }

    pub fn all_notes(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().chain(&self.notes_on_known)
    }

    pub fn placed_breaches(&self) -> impl Iterator<Item = String> {
        self.breaches.iter().map(|breach| breach.placed_in(&self.known_path))
    }

    pub fn exclude(&mut self, excluded: Excluded) {
        self.excluded = excluded.by.len();
        self.notes.extend(excluded.notes);
        for text in excluded.by {
            self.remark("excluded", format!("--exclude {text}"), "");
        }
    }

    pub fn fail_run(&mut self, error: Option<Error>) {
        if let Some(Error { exit, message }) = error {
            self.worsen(exit);
            self.error = Some(message);
        }
    }

    pub fn add(&mut self, result: &CaseResult, known: &known::File) {
        let verdict = &result.verdict;
        let place = result.causes.first().map(|_| result.place()).unwrap_or_default();
        for cause in &result.causes {
            let of_case = || result.reason().filter(|_| matches!(result.status, Status::Known(_)));
            let excuse = known.excuse_in_run(cause).or_else(of_case);
            self.causes.add(cause, result.case.id(), place.clone(), excuse);
        }
        self.written += usize::from(verdict.snapshot.is_some());
        self.aborted |= result.fatal;
        match &result.status {
            Status::Passed => self.passed += 1,
            Status::Failed | Status::Fixed(_) => {
                self.failed += 1;
                self.worsen(verdict.failures.iter().map(exit_for).fold(Exit::Difference, Exit::or));
            }
            Status::Skipped => {
                self.skipped += 1;
                if let Some((heading, item)) = verdict.skipped.as_ref().map(Skip::heading_and_item)
                {
                    self.remark(SKIPPED, heading, item);
                }
            }
            Status::Known(reason) => {
                (self.skipped, self.known) = (self.skipped + 1, self.known + 1);
                self.accepted = true;
                self.remark(KNOWN, reason, "");
            }
        }
        for what in &verdict.uncompared {
            self.remark("not compared", what, "");
        }
        if verdict.snapshot_set_aside {
            self.remark("note", "--profile sets aside a snapshot that was taken under another", "");
        }
        for defect in &verdict.defects {
            let (profile, name, summary) = (verdict.profile, defect.name(), defect.summary());
            let holder =
                if profile.is_fitted() { "the server".into() } else { profile.to_string() };
            self.remark("known defect", format!("{holder} has {name}: {summary}"), "");
        }
        match result.completeness {
            Completeness::Whole => {}
            Completeness::Accepted => self.accepted = true,
            Completeness::Limited if self.allow_skips => self.accepted = true,
            Completeness::Limited => self.worsen(Exit::Incomplete),
            Completeness::Unlisted => {
                let what = result.verdict.skipped.as_ref().map(Skip::to_string);
                let what = what.or(verdict.uncompared.first().map(ToString::to_string));
                self.remark("not in the known file", what.unwrap_or_default(), "");
                self.worsen(Exit::Difference);
            }
            Completeness::Suspect => {
                self.suspect += 1;
                self.worsen(Exit::Incomplete);
            }
        }
    }

    /// Remarks with the same start share a line, on which their endings are listed.
    fn remark(&mut self, label: &'static str, start: impl ToString, ending: &str) {
        let endings = self.remarks.entry(label).or_default().entry(start.to_string()).or_default();
        *endings.entry(ending.to_owned()).or_default() += 1;
    }

    /// Whether the run is green only because of a flag or a file.
    pub fn passes_only_by_acceptance(&self) -> bool {
        self.accepted && self.exit() == Exit::Ok
    }

    fn worsen(&mut self, exit: Exit) {
        self.worst = Some(exit.or(self.worst.unwrap_or(Exit::Ok)));
    }

    /// Whether no further case can be judged.
    pub fn is_aborted(&self) -> bool {
        self.aborted
    }

    /// How many cases the run stopped short of.
    pub fn not_run(&self) -> usize {
        self.selected - self.passed - self.failed - self.skipped
    }

    pub fn exit(&self) -> Exit {
        let ran = if self.passed + self.failed == 0 { Exit::Nothing } else { Exit::Ok };
        let tried = self.untried.map_or(Exit::Ok, |_| Exit::Incomplete);
        let pinned = if self.breaches.is_empty() { Exit::Ok } else { Exit::Difference };
        ran.or(tried).or(pinned).or(self.worst.unwrap_or(Exit::Ok))
    }

    /// The remarks by label. Within a label, the remark on the most scenarios comes first.
    pub fn remarks(&self) -> Vec<Remark> {
        let mut all = Vec::new();
        for (&label, starts) in &self.remarks {
            let mut lines = Vec::from_iter(starts.iter().map(|(start, endings)| Remark {
                label,
                scenarios: endings.values().sum(),
                text: format!("{start}{}", listed(endings)),
            }));
            lines.sort_by_key(|line| Reverse(line.scenarios));
            let rest = lines.split_off(lines.len().min(MAX_LINES));
            let scenarios = rest.iter().map(|line| line.scenarios).sum();
            let text = format!("{}; --verbose gives each", count(rest.len(), "other reason"));
            all.extend(lines.into_iter().chain((scenarios > 0).then_some(Remark {
                label,
                scenarios,
                text,
            })));
        }
        all
    }

    /// The line that says why the run is incomplete or counts for nothing, if it is or does.
    pub fn caveat(&self) -> Option<String> {
        Some(match self.exit() {
            _ if self.not_run() > 0 => {
                format!("stopped early, before {}", count(self.not_run(), "scenario"))
            }
            _ if self.error.is_some() => "the run fails for the error above, and no scenario is blamed for it".into(),
            Exit::Nothing if self.selected == 0 && self.excluded > 0 => "nothing ran: every scenario was excluded".into(),
            Exit::Nothing if self.selected == 0 => "nothing ran: no scenario was found".into(),
            Exit::Nothing if self.known > 0 => "nothing passed, which no file accepts".into(),
            Exit::Nothing => "nothing ran: every scenario was skipped".into(),
            _ if let Some(untried) = self.untried => format!("{untried}, which no flag or file accepts"),
            Exit::Incomplete if self.suspect > 0 => format!(
                "{} went wrong once, which --allow-skips does not accept; --verbose names each",
                count(self.suspect, "scenario")
            ),
            Exit::Incomplete => {
                "the target's limits left out what is listed above; --allow-skips or --known accepts that".into()
            }
            _ => return None,
        })
    }
}

/// The endings as a list, the commonest first.
pub fn listed(endings: &BTreeMap<String, usize>) -> String {
    let mut names: Vec<_> = endings.keys().map(String::as_str).collect();
    names.sort_by_key(|name| Reverse(endings[*name]));
    match names.split_at_checked(MAX_ENDINGS) {
        Some((first, rest @ [_, ..])) => format!("{}, and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.causes.examples())?;
        for note in self.all_notes() {
            writeln!(f, "{NOTE}note{NOTE:#}: {}", inert(note))?;
        }
        for Remark { label, scenarios, text } in self.remarks() {
            writeln!(
                f,
                "{NOTE}{label}{NOTE:#} ({}): {}",
                count(scenarios, "scenario"),
                inert(&text)
            )?;
        }
        if self.written > 0 {
            writeln!(f, "wrote {}", count(self.written, "snapshot"))?;
        }
        // A lone failure that has been printed in full needs no table.
        let is_lone = matches!(self.causes.sorted()[..], [only] if only.cause.shown.is_none());
        if self.has_table && !is_lone {
            write!(f, "{}", self.causes.table("scenario"))?;
        }
        for error in self.placed_breaches().chain(self.error.clone()) {
            writeln!(f, "{BAD}error{BAD:#}: {}", inert(&error))?;
        }
        if let Some(caveat) = self.caveat() {
            writeln!(f, "{caveat}")?;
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
