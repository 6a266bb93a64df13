//! `ttlsim bisect`: at which release, or which commit, a scenario's behaviour changes.
//!
//! The scenario is run on each release or commit. Where two neighbours differ, the diff of their
//! transcripts is shown with its causes.

mod builds;
mod cache;
mod commits;
mod git;
mod list;
mod report;

use std::path::{Path, PathBuf};

use ttlsim_sim::changes::trials::Question;
use ttlsim_sim::suite::Case;

use self::commits::Commits;
use super::load_cases;
use crate::causes::FailOn;
use crate::exit::{Error, Exit};
use crate::selection::Selection;
use crate::target::outside::OutsideOption;
use crate::target::range::Targets;

const FAIL_ON: &str = "Search only for a change in these classes: crash, expiry, effects, unrelated, form [default: all]";

#[derive(clap::Args)]
#[command(mut_arg("fail_on", |arg| arg.help(FAIL_ON)))]
pub struct Args {
    /// A scenario file, or a scenario as `matrix` names it, built in or not
    scenario: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Compare transcripts even if the scenario has checks
    #[arg(long)]
    ignore_checks: bool,
    #[command(flatten)]
    fail_on: FailOn,
    #[command(flatten)]
    outside: OutsideOption,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    commits: Option<Commits>,
}

pub fn main(args: Args) -> Result<Exit, Error> {
    let scenario = &choose(&args.scenario, &args.selection)?.scenario;
    let by_checks = scenario.has_checks() && !args.ignore_checks;
    let question = Question { scenario, by_checks, classes: args.fail_on.classes() };
    match &args.commits {
        Some(commits) => commits::bisect(question, commits, args.outside.get()),
        None => list::bisect(question, &args.targets.expand()?, args.outside.get()),
    }
}

/// The scenarios at a path, or else the one with that [`Case::id`].
fn load(path: &Path) -> Result<Vec<Case>, Error> {
    if !path.exists() {
        let files = ["yaml", "yml"].map(|x| [path.with_added_extension(x), path.with_extension(x)]);
        let files: Vec<_> = files.into_iter().flatten().filter(|file| file.exists()).collect();
        // With no files, these are the built-in suite's.
        let mut cases = load_cases(&files)?;
        cases.retain(|case| case.path == path || Path::new(&case.id()) == path);
        if !cases.is_empty() {
            return Ok(cases);
        }
    }
    load_cases(&[path.to_owned()])
}

fn choose(path: &Path, selection: &Selection) -> Result<Case, Error> {
    let filter = selection.filter.as_deref();
    let cases = load(path)?;
    let all = cases.len();
    let mut cases = selection.apply(cases);
    if let Some(exact) = cases.iter().position(|case| Some(&*case.scenario.name) == filter) {
        return Ok(cases.swap_remove(exact));
    }
    let (path, left) = (path.display(), cases.len());
    cases.pop().filter(|_| left == 1).ok_or_else(|| {
        Error::usage(match filter {
            Some(filter) => {
                format!("{path}: `{filter}` matches {left} of {all} scenarios, not one")
            }
            None => {
                format!("{path} has {left} scenarios; `bisect` takes one, which --filter picks")
            }
        })
    })
}
