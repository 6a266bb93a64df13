//! What `bisect` prints, over targets and over commits alike.

use ttlsim_sim::changes::trials::{Question, Trials};
use ttlsim_sim::changes::{self, Attribution, Diagnoser, Origin};
use ttlsim_sim::fuzz::diagnosis::Cause;
use ttlsim_sim::judge::check::Unmet;
use ttlsim_sim::judge::diff::{Diff, Extent};
use ttlsim_sim::judge::played::{Ending, Gap, Run};
use ttlsim_sim::scenario::Step;

use crate::causes::uncounted;
use crate::exit::Exit;
use crate::output::terminal::{self, BOLD, DIM, NOTE, count, defect_mark, inert, print, println};

const INDENT: &str = "    ";

pub fn heading([before, after]: [&str; 2]) {
    println!("{BOLD}changed between {before} and {after}{BOLD:#}");
}

/// How a run ended or, if it just ran to its end, the number of its behaviour, counted from 1.
pub fn label(question: Question, run: &Run, behaviour: usize) -> String {
    match question.kind(run) {
        Ending::Ran => format!("behaviour {}", behaviour + 1),
        ending => ending.to_string(),
    }
}

/// What a change consists of: how each side ends, the causes, and the diff.
pub fn change(question: Question, names: [&str; 2], runs: [&Run; 2]) {
    let [before, after] = runs.map(|run| question.kind(run));
    if before != after {
        println!("  {} {before}; {} {after}", names[0], names[1]);
    }
    for run in runs.iter().filter(|run| question.kind(run) == Ending::Failed) {
        if let Some(Unmet { step, expected, actual, .. }) = run.failed_check(question.scenario) {
            let Step { line, action, .. } = &question.scenario.steps[step];
            println!("  line {line}, {action}: expected {expected}, got {actual}");
        }
    }
    let diff = Diff::of(question.scenario, runs);
    match changes::attribute(&diff, &mut Diagnoser::default()) {
        Ok(found) => {
            let (counted, others) =
                found.iter().partition::<Vec<_>, _>(|one| question.counts(one.cause.class));
            counted.into_iter().for_each(cause);
            if let Some(line) = uncounted(others.iter().map(|one| one.cause.class)) {
                println!("  {DIM}{line}{DIM:#}");
            }
        }
        Err(error) => println!("  {NOTE}not diagnosed{NOTE:#}: {}", inert(&error.to_string())),
    }
    println!("{}", terminal::diff_of_runs(&diff));
}

fn cause(Attribution { cause, origin, holder, .. }: &Attribution) {
    let Cause { id, class, summary, .. } = cause;
    let verb = holder.map_or("differs by", |holder| ["drops", "gains"][holder]);
    let defect = defect_mark(matches!(origin, Origin::Behaviour(one) if one.is_defect()));
    println!("  {class}: {verb} {}{defect}: {}", inert(id), inert(summary));
}

/// Says that nothing is known of a target, and why.
pub fn gap(question: Question, name: &str, gap: &Gap) {
    let why = inert(&gap.to_string()).replace('\n', &format!("\n{INDENT}"));
    println!("{NOTE}not compared{NOTE:#}: {name}: {why}");
    if let Gap::Unsteady(runs) = gap {
        print!("{}", terminal::diff_of_runs(&Diff::of(question.scenario, runs.each_ref())));
    }
}

/// Prints what these targets or commits did not let us observe, and returns the exit code for that.
pub fn blind_spots(trials: &Trials, points: impl Iterator<Item = (usize, String)>) -> Exit {
    let mut exit = Exit::Ok;
    for (point, name) in points {
        for what in trials.run(point).iter().flat_map(|run| trials.question.unseen(run)) {
            println!("{NOTE}not compared{NOTE:#}: {name}: {}", inert(&what));
            exit = Exit::Incomplete;
        }
    }
    exit
}

/// The shared transcript and the closing line when all of these runs, of which there are two or more, behave alike.
pub fn no_change(question: Question, who: &str, runs: &[&Run]) {
    let differs = |run: &&Run| !Diff::of(question.scenario, [runs[0], run]).is_empty();
    if !runs.iter().any(differs) {
        transcript(question, runs);
    } else if let Some(classes) = question.classes {
        let classes = Vec::from_iter(classes.iter().map(ToString::to_string)).join(", ");
        let options = if question.by_checks { "--ignore-checks and no" } else { "no" };
        println!(
            "{NOTE}note{NOTE:#}: the transcripts do differ; to see how, give {options} --fail-on"
        );
        return println!("no change: {who} is alike in {classes}");
    } else if question.by_checks {
        println!("{NOTE}note{NOTE:#}: the transcripts do differ; --ignore-checks compares those");
    }
    match question.kind(runs[0]) {
        Ending::Ran => println!("no change: {who} gives the same transcript"),
        kind => println!("no change: {who} {kind}"),
    }
}

/// The first run's transcript, as far as every run shows it.
fn transcript(Question { scenario, .. }: Question, runs: &[&Run]) {
    let done = runs.iter().map(|run| run.transcript.entries.len()).min().unwrap_or(0);
    let shown = done.min(Extent::FILE.steps);
    for block in runs[0].transcript.blocks(scenario).take(shown) {
        let visible = runs.iter().fold(block, |block, run| run.leniency.visible(&block));
        visible.lines().for_each(|line| println!("{INDENT}{}", inert(line)));
    }
    if shown < done {
        println!("{INDENT}({} not shown)", count(done - shown, "step"));
    }
}
