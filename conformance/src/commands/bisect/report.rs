//! What `bisect` prints, over targets and over commits alike.

use ttlsim_sim::judge::cause::{self, Cause};
use ttlsim_sim::judge::check::Unmet;
use ttlsim_sim::judge::diff::Diff;
use ttlsim_sim::judge::played::{Ending, Gap, Run};
use ttlsim_sim::judge::trials::{Question, Trials};
use ttlsim_sim::scenario::Step;

use crate::exit::Exit;
use crate::output::terminal::{self, BOLD, NOTE, defect_mark, inert, print, println};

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

/// What a change consists of: how each side ends, the known causes, and the diff.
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
    for finding in cause::findings(&diff) {
        if let (Cause::Behaviour(behaviour), Some(holder)) = (&finding.cause, finding.holder) {
            let defect = defect_mark(behaviour.is_defect());
            println!("  {} {behaviour}{defect}: {}", ["drops", "gains"][holder], finding.cause);
        }
    }
    println!("{}", terminal::diff_of_runs(&diff));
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

/// The closing line when all of these runs, of which there are two or more, behave alike.
pub fn no_change(question: Question, who: &str, runs: &[&Run]) {
    let differs = |run: &&Run| !Diff::of(question.scenario, [runs[0], run]).is_empty();
    if question.by_checks && runs.iter().any(differs) {
        println!("{NOTE}note{NOTE:#}: the transcripts do differ; --ignore-checks compares those");
    }
    match question.kind(runs[0]) {
        Ending::Ran => println!("no change: {who} gives the same transcript"),
        kind => println!("no change: {who} {kind}"),
    }
}
