//! One case's verdict as it is printed.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use ttlsim_sim::fuzz::Symptom;
use ttlsim_sim::judge::{Excerpt, Failure, Standard, Verdict};
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::run::transcript::{self, Transcript};
use ttlsim_sim::suite::Case;

use super::result::{CaseResult, Status};
use crate::output::terminal::{self, BAD, BOLD, DIM, GOOD, NOTE};
use crate::output::text::cut_pair;

/// How many differing steps in a row are diffed together. That keeps a diff readable when a step
/// was added or removed, and its cost linear when everything differs.
const HUNK: usize = 24;

/// Everything to print about a case. Unless asked, that is nothing for one that does not fail, or
/// whose causes are all shown by their own examples.
pub(super) fn report(result: &CaseResult, verbose: bool, with_transcript: bool) -> String {
    let CaseResult { case, verdict, status, causes, .. } = result;
    let has_examples = !causes.is_empty() && causes.iter().all(|cause| cause.shown.is_some());
    if has_examples && *status == Status::Failed && !(verbose || with_transcript || result.fatal) {
        return String::new();
    }
    let mut out = String::new();
    let (name, path) =
        (terminal::inert(&case.scenario.name), terminal::inert(&case.path.to_string_lossy()));
    let reason = terminal::inert(&result.reason().unwrap_or_default());
    let _ = match status {
        Status::Failed | Status::Fixed(_) => writeln!(out, "{BAD}FAIL{BAD:#} {BOLD}{name}{BOLD:#}"),
        _ if !verbose && !with_transcript => Ok(()),
        Status::Skipped => {
            writeln!(out, "{NOTE}SKIP{NOTE:#} {name} {DIM}({path}){DIM:#}: {reason}")
        }
        Status::Known(_) => {
            writeln!(out, "{NOTE}KNOWN{NOTE:#} {name} {DIM}({path}){DIM:#}: {reason}")
        }
        Status::Passed => writeln!(out, "{GOOD}PASS{GOOD:#} {name} {DIM}({path}){DIM:#}"),
    };
    if with_transcript {
        out.extend(verdict.transcript.blocks(&case.scenario));
    }
    let _ = match status {
        Status::Failed => writeln!(out, "{}", failures(case, verdict)),
        Status::Fixed(_) => writeln!(out, "  {reason}\n"),
        _ => Ok(()),
    };
    out
}

/// Each failure with its place, the clock, and what was expected and seen.
pub fn failures<'a>(case: &'a Case, verdict: &'a Verdict) -> impl fmt::Display {
    let run = Run { case, transcript: &verdict.transcript };
    fmt::from_fn(move |f| verdict.failures.iter().try_for_each(|failure| run.failure(f, failure)))
}

struct Run<'a> {
    case: &'a Case,
    transcript: &'a Transcript,
}

impl Run<'_> {
    fn failure(&self, f: &mut fmt::Formatter, failure: &Failure) -> fmt::Result {
        let scenario = &self.case.scenario;
        match failure {
            Failure::Check(unmet) => {
                self.heading(f, unmet.step, format_args!("wrong {}", unmet.aspect.name()))?;
                let action = &scenario.steps[unmet.step].action;
                let node = action.node().filter(|_| scenario.setup.replicas > 0);
                let node = node.map(|node| format!("  (on {node})")).unwrap_or_default();
                writeln!(f, "    step:     {action}{node}")?;
                let [expected, actual] = cut_pair([&unmet.expected, &unmet.actual]);
                writeln!(f, "    expected: {expected}\n    actual:   {actual}")
            }
            Failure::Transcript { standard, excerpts, differences } => {
                let runs = excerpts.chunk_by(|a, b| a.step + 1 == b.step);
                runs.flat_map(|run| run.chunks(HUNK))
                    .try_for_each(|hunk| self.hunk(f, standard, hunk))?;
                let symptoms = differences.iter().flat_map(|one| Symptom::all_of(scenario, one));
                let types = symptoms.filter(|one| one.is_cosmetic && one.expected != one.actual);
                let types = BTreeSet::from_iter(types.map(|one| one.to_string()));
                types.iter().try_for_each(|one| writeln!(f, "    {}", terminal::inert(one)))
            }
            Failure::Halted(error) => {
                let step = self.transcript.entries.len();
                self.heading(f, step, terminal::inert(&error.to_string()))?;
                if let Some(step) = scenario.steps.get(step) {
                    writeln!(f, "    step:     {}", step.action)?;
                }
                let (TargetError::Crashed { log, .. } | TargetError::Hung { log, .. }) = error
                else {
                    return Ok(());
                };
                terminal::inert(log)
                    .lines()
                    .try_for_each(|line| writeln!(f, "    {DIM}|{DIM:#} {line}"))
            }
            Failure::AssertsNothing => writeln!(
                f,
                "  {}:{}: the scenario asserts nothing: give it a check, or a snapshot with --update",
                self.case.path.display(),
                scenario.line
            ),
            Failure::ServerOnlyWithoutChecks(why) => writeln!(
                f,
                "  {}:{}: the scenario asserts nothing: {why}, so it needs checks of its own",
                self.case.path.display(),
                scenario.line
            ),
        }
    }

    /// `FILE:LINE: what, at TIME`. A step past the last is placed at the last.
    fn heading(&self, f: &mut fmt::Formatter, step: usize, what: impl fmt::Display) -> fmt::Result {
        let (scenario, entries) = (&self.case.scenario, &self.transcript.entries);
        let line = scenario.steps.get(step).or(scenario.steps.last()).map_or(0, |step| step.line);
        let clock = entries.get(step).or(entries.last()).map_or(scenario.setup.clock, |e| e.clock);
        let (path, offset) = (
            terminal::inert(&self.case.path.to_string_lossy()),
            transcript::offset(clock - scenario.setup.clock),
        );
        writeln!(f, "  {path}:{line}: {what}, at {offset} {DIM}(clock {clock}){DIM:#}")
    }

    fn hunk(&self, f: &mut fmt::Formatter, standard: &Standard, hunk: &[Excerpt]) -> fmt::Result {
        let standard = match standard {
            Standard::Snapshot(path) => path.display().to_string(),
            Standard::Engine(profile) => format!("the engine as {profile}"),
        };
        self.heading(
            f,
            hunk[0].step,
            format_args!("the transcript (+) differs from {standard} (-)"),
        )?;
        let expected: String = hunk.iter().map(|step| step.expected.as_str()).collect();
        let actual: String = hunk.iter().map(|step| step.actual.as_str()).collect();
        f.write_str(&terminal::diff(&expected, &actual, "    "))
    }
}
