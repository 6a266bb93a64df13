//! `ttlsim matrix`: a suite on several targets, and where they disagree, grouped by cause.
//!
//! Whole transcripts are compared, whatever the scenarios' checks and `requires` say: a scenario
//! that is meant for one side only is just what shows a difference.

mod executor;
mod groups;
mod json;
mod page;
mod table;
mod text;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ttlsim_sim::parallel;

use self::table::Table;
use super::load_cases;
use crate::causes::FailOn;
use crate::exit::{Error, Exit};
use crate::output::files::{self, write_file};
use crate::output::terminal;
use crate::output::text::json_file;
use crate::selection::Selection;
use crate::target::outside::OutsideOption;
use crate::target::range::Targets;

const FAIL_ON: &str = "Exit with 1 for a cause of these classes, and fold the others: crash, expiry, effects, unrelated, form";

#[derive(clap::Args)]
#[command(mut_arg("fail_on", |arg| arg.help(FAIL_ON)))]
pub struct Args {
    #[command(flatten)]
    targets: Targets,
    /// A scenario file or a folder of them; may be repeated [default: the built-in suite]
    #[arg(long, value_name = "PATH")]
    cases: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Write a page in which each cell opens two transcripts side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the causes and the differing transcripts as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Under each cause, show a diff and name every scenario
    #[arg(long, short)]
    verbose: bool,
    /// How many scenarios to run at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Exit with 0, not 5, when a target's limits leave something uncompared
    #[arg(long)]
    allow_skips: bool,
    #[command(flatten)]
    fail_on: FailOn,
    #[command(flatten)]
    outside: OutsideOption,
}

pub fn main(args: Args) -> Result<Exit, Error> {
    let targets = args.targets.expand()?;
    let inputs = targets.iter().flat_map(|target| target.files()).chain(args.cases.clone());
    files::claim(&[("--json", &args.json), ("--html", &args.html)], inputs)?;
    let cases = args.selection.apply(load_cases(&args.cases)?);
    let jobs = args.jobs.unwrap_or_else(parallel::default_jobs);
    let classes = args.fail_on.classes();
    let table = Table::run(&targets, &cases, classes, jobs, args.outside.get())?;
    let groups = groups::by_cause(&table, jobs)?;

    terminal::print!("{}", text::Report { table: &table, groups: &groups, verbose: args.verbose });
    if let Some(path) = &args.json {
        write_file(path, json_file(json::report(&table, &groups)))?;
    }
    if let Some(path) = &args.html {
        write_file(path, page::report(&table, &groups))?;
    }
    let fails = classes.is_some() && groups.iter().any(|group| table.counts(group.cause.class));
    Ok(match table.exit() {
        exit if fails => exit.or(Exit::Difference),
        Exit::Incomplete if args.allow_skips => Exit::Ok,
        exit => exit,
    })
}
