//! One finding, on the terminal and in its file.

use std::fmt::Write;

use ttlsim_sim::fuzz::diagnosis::Cause;
use ttlsim_sim::fuzz::{Finding, Mismatch, Oracle, Suspect};
use ttlsim_sim::run::transcript::{Entry, Transcript};
use ttlsim_sim::scenario::{Choice, Scenario, write};

use super::Args;
use super::config::Config;
use crate::exit::Error;
use crate::output::files::{comment, place, write_file};
use crate::output::terminal::{self, BAD, DIM, NOTE};
use crate::target::Spec;
use crate::target::live::ClockKind;

/// The seed and the number of scenarios of the shortest run that has some scenario in it.
pub struct Origin {
    pub seed: u64,
    pub scenarios: u64,
}

/// Writes the finding to `--out`, and returns what to print.
pub fn publish(
    args: &Args,
    config: &Config,
    origin: &Origin,
    cause: &Cause,
    finding: Finding,
) -> Result<String, Error> {
    let Finding { mut scenario, mismatch, causes, .. } = finding;
    let standard = match (config.oracle, &args.against) {
        (Oracle::Law(law), _) => {
            format!("what the {} law calls for: {}", law.word(), law.statement())
        }
        (_, Some(peer)) => format!("what {peer} does"),
        _ => format!("what the engine does under the profile {}", config.plan.profile),
    };
    scenario.description = format!("The check is {standard}.");
    for row in causes {
        let _ = write!(scenario.description, " See `{row}`: {}.", row.summary());
    }
    let found_by = comment(&format!("Found by: {}", fuzz_command(args, origin)));
    let yaml = write::scenario(&scenario);
    let mut text = format!(
        "{BAD}DIFFERENCE{BAD:#} {} {DIM}({}){DIM:#}\n",
        terminal::inert(&scenario.name),
        terminal::inert(&cause.id)
    );
    let mut file = found_by + &yaml;
    if let Some(folder) = &args.out {
        let path;
        (path, file) = place(folder, &scenario.name, |path| {
            let mut run = vec!["ttlsim".to_owned(), "run".to_owned(), path.display().to_string()];
            run.extend(target_words(args));
            comment(&format!("Reproduce: {}", shell_words::join(run))) + &file
        });
        write_file(&path, &file)?;
    }
    for line in file.lines().filter(|line| !line.starts_with("name:")) {
        let _ = writeln!(text, "    {}", terminal::inert(line));
    }
    Ok(text + &sides(&scenario, &mismatch) + "\n")
}

pub fn unconfirmed(args: &Args, origin: &Origin, suspect: &Suspect) -> String {
    format!(
        "{NOTE}UNCONFIRMED{NOTE:#} {}\n    It did not happen again on a second server. Seen at step {} of the last scenario of: {}\n{}\n",
        terminal::inert(&suspect.mismatch.symptom.to_string()),
        suspect.mismatch.step + 1,
        terminal::inert(&fuzz_command(args, origin)),
        sides(&suspect.scenario, &suspect.mismatch),
    )
}

/// The step as the oracle did it and as the target did, or how the server ended.
fn sides(scenario: &Scenario, mismatch: &Mismatch) -> String {
    if let Some(halt) = &mismatch.halt {
        let account = terminal::inert(&Error::from(halt.clone()).message);
        return account.lines().map(|line| format!("  {DIM}{line}{DIM:#}\n")).collect();
    }
    let alone = Scenario {
        setup: scenario.setup.clone(),
        steps: vec![scenario.steps[mismatch.step].clone()],
        ..Scenario::default()
    };
    let block = |entry: &Option<Entry>| {
        Transcript { entries: entry.iter().cloned().collect(), halt: None }.text(&alone)
    };
    terminal::diff(&block(&mismatch.expected), &block(&mismatch.actual), "  ")
}

fn target_words(args: &Args) -> Vec<String> {
    let profile = args.profile.iter().flat_map(|(name, _)| ["--profile".to_owned(), name.clone()]);
    let real = (args.live.clock == Some(ClockKind::Real))
        .then(|| ["--clock".to_owned(), "real".to_owned()]);
    // `--disposable` is left for the reader to add: a pasted command must not erase a server.
    ["--target".to_owned(), args.target.argument()]
        .into_iter()
        .chain(profile)
        .chain(real.into_iter().flatten())
        .collect()
}

/// The command that runs a scenario again.
fn fuzz_command(args: &Args, origin: &Origin) -> String {
    let options = [
        ("--against", args.against.as_ref().map(Spec::argument)),
        ("--law", args.law.map(|law| law.word().to_owned())),
        ("--active-expiry", args.active_expiry.map(|mode| mode.word().to_owned())),
        ("--clusters", args.clusters.map(|when| when.word().to_owned())),
        ("--seed", Some(origin.seed.to_string())),
        ("--scenarios", Some(origin.scenarios.to_string())),
        ("--shard", args.shard.filter(|_| origin.scenarios > 1).map(|shard| shard.to_string())),
    ];
    let given = options.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
    let excluded = args.exclude.iter().map(|name| ["--exclude".to_owned(), name.clone()]);
    let given =
        given.chain(excluded).flatten().chain(args.error_codes.then(|| "--error-codes".to_owned()));
    format!("ttlsim fuzz {}", shell_words::join(target_words(args).into_iter().chain(given)))
}
