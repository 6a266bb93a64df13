//! A run as files: JUnit for CI, JSON for scripts and HTML for people.

mod json;
mod junit;
mod page;
mod timeline;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use ttlsim_sim::judge::Verdict;
use ttlsim_sim::suite::Case;

use super::Args;
use super::result::{CaseResult, Status};
use super::summary::Summary;
use crate::exit::Error;
use crate::output::files::{self, write_file};
use crate::output::text;

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct Files {
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a self-contained page, with the causes, a score by topic and a timeline of each failure
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub struct Report<'a> {
    /// The target as it was spelled, with any password hidden.
    pub target: String,
    /// Whether that is a name from a target file, so that the page is one to publish.
    pub is_named: bool,
    /// The paths of scenarios that the run was given.
    pub paths: &'a [PathBuf],
    /// The release or profile whose behaviour was expected, unless that was each snapshot's own.
    pub expected: Option<String>,
    pub real_time: bool,
    pub took: Duration,
    pub summary: &'a Summary,
    pub results: &'a [CaseResult<'a>],
}

/// How the cases of one topic came out.
#[derive(Default, serde::Serialize)]
struct Score {
    passed: usize,
    failed: usize,
    known: usize,
    skipped: usize,
}

/// Refuses reports that would overwrite what the run uses, and removes those of an earlier run.
pub fn claim(args: &Args) -> Result<(), Error> {
    let Files { junit, json, html } = &args.reports;
    let targets = args.node.iter().map(|(_, target)| target).chain([&args.target]);
    let named = args.paths.iter().chain(args.known.files()).cloned();
    let inputs = named.chain(targets.flat_map(|target| target.files()));
    files::claim(&[("--junit", junit), ("--json", json), ("--html", html)], inputs)
}

impl Files {
    pub fn any(&self) -> bool {
        self.junit.is_some() || self.json.is_some() || self.html.is_some()
    }

    /// Writes every report that was asked for, even if an earlier one cannot be written.
    pub fn write(&self, report: &Report) -> Result<(), Error> {
        let write = |path: &Option<PathBuf>, render: fn(&Report) -> String| {
            path.as_ref().map_or(Ok(()), |path| write_file(path, render(report)))
        };
        let written = [
            write(&self.junit, junit::render),
            write(&self.json, json::render),
            write(&self.html, page::render),
        ];
        written.into_iter().collect()
    }
}

impl<'a> Report<'a> {
    fn topics(&self) -> BTreeMap<String, Vec<&'a CaseResult<'a>>> {
        let mut topics = BTreeMap::<_, Vec<_>>::new();
        self.results.iter().for_each(|one| topics.entry(one.topic()).or_default().push(one));
        topics
    }
}

impl Score {
    fn of(results: &[&CaseResult]) -> Self {
        let mut score = Self::default();
        for result in results {
            *match result.status {
                Status::Passed => &mut score.passed,
                Status::Failed | Status::Fixed(_) => &mut score.failed,
                Status::Known(_) => &mut score.known,
                Status::Skipped => &mut score.skipped,
            } += 1;
        }
        score
    }
}

impl Status {
    fn word(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed | Self::Fixed(_) => "failed",
            Self::Skipped => "skipped",
            Self::Known(_) => "known",
        }
    }
}

/// The failures as the terminal shows them, without colours.
fn plain_failures(case: &Case, verdict: &Verdict) -> String {
    let styled = super::failure::failures(case, verdict).to_string();
    text::cut(anstream::adapter::strip_str(&styled))
}
