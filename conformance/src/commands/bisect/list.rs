//! Bisecting a list of targets.
//!
//! Backports make behaviour come and go, so every target is run: that costs milliseconds, and
//! halving would miss a behaviour that came and went.

use std::collections::BTreeSet;

use ttlsim_sim::changes::trials::{Question, Trials};
use ttlsim_sim::judge::fit;
use ttlsim_sim::judge::played::Gap;
use ttlsim_sim::parallel;

use super::report;
use crate::exit::{Error, Exit};
use crate::fitted::Fitted;
use crate::output::terminal::{self, count, println};
use crate::target::Spec;
use crate::target::outside::Outside;
use crate::target::range::name_some;

/// How many more times, at least, each side of a change is run before the change is believed.
const CONFIRMATIONS: usize = 2;

pub fn bisect(question: Question, targets: &[Spec], outside: Outside) -> Result<Exit, Error> {
    let bar = terminal::progress(targets.len() as u64);
    let mut trials = Trials::new(question);
    let first_runs = parallel::map(targets.iter(), |target| {
        bar.set_message(target.to_string());
        let probes = || fit::probes_for([question.scenario]);
        let run = target
            .resolve()
            .and_then(|launcher| Fitted::new(launcher.with_outside(outside), target.file(), probes))
            .map(|fitted| question.put_to(fitted));
        bar.inc(1);
        run
    });
    for (point, run) in first_runs.into_iter().enumerate() {
        match run {
            Ok(played) => _ = trials.outcomes.insert(point, played),
            Err(error) if error.exit == Exit::Usage => return Err(error),
            Err(error) => _ = trials.outcomes.insert(point, Err(Gap::Unavailable(error.message))),
        }
    }
    let mut confirmed = BTreeSet::new();
    loop {
        let sides = changes(&trials).into_iter().flatten();
        let unconfirmed: Vec<_> = sides.filter(|&point| confirmed.insert(point)).collect();
        if unconfirmed.is_empty() {
            break;
        }
        let doubts = parallel::map(unconfirmed.into_iter(), |point| {
            let gap = question.confirm(trials.run(point)?, CONFIRMATIONS)?;
            Some((point, Err(gap)))
        });
        trials.outcomes.extend(doubts.into_iter().flatten());
    }
    bar.finish_and_clear();
    Ok(conclude(trials, targets))
}

/// The neighbours that differ, among the targets that ran.
fn changes(trials: &Trials) -> Vec<[usize; 2]> {
    let ran = trials.outcomes.iter().filter_map(|(&point, run)| Some((point, run.as_ref().ok()?)));
    let ran: Vec<_> = ran.collect();
    let differing = ran.array_windows().filter(|[a, b]| !trials.question.alike(a.1, b.1));
    differing.map(|[a, b]| [a.0, b.0]).collect()
}

fn conclude(mut trials: Trials, targets: &[Spec]) -> Exit {
    let (question, changes) = (trials.question, changes(&trials));
    for &[before, after] in &changes {
        let names = [before, after].map(|point| targets[point].to_string());
        let names = names.each_ref().map(String::as_str);
        report::heading(names);
        if after - before > 1 {
            println!("  or at {}, not compared", name_some(targets, before + 1..after));
        }
        let runs = [before, after].map(|point| trials.run(point).expect("both sides ran"));
        report::change(question, names, runs);
    }
    if changes.len() > 1 {
        overview(&mut trials, targets);
    }

    let named = || targets.iter().map(Spec::to_string).enumerate();
    let mut exit = report::blind_spots(&trials, named());
    for (name, gap) in named().filter_map(|(point, name)| Some((name, trials.gap(point)?))) {
        report::gap(question, &name, gap);
        exit = exit.or(Exit::from(gap));
    }
    let runs: Vec<_> = trials.outcomes.values().flatten().collect();
    let all = count(targets.len(), "target");
    match runs.len() {
        _ if !changes.is_empty() => {
            println!("{} over {all}", count(changes.len(), "change"));
            return exit;
        }
        0 | 1 => println!("no answer: fewer than two targets could be compared"),
        ran if ran == targets.len() => {
            report::no_change(question, &format!("each of {all}"), &runs)
        }
        ran => {
            report::no_change(question, &format!("each of the {ran} compared, of {all},"), &runs)
        }
    }
    exit.or(Exit::Nothing)
}

/// Lists the targets that share each behaviour, to show a behaviour that went and came back.
fn overview(trials: &mut Trials, targets: &[Spec]) {
    let behaviours: Vec<_> = (0..targets.len()).map(|point| trials.behaviour(point)).collect();
    for behaviour in behaviours.iter().flatten().collect::<BTreeSet<_>>() {
        let sharing = (0..targets.len()).filter(|&point| behaviours[point] == Some(*behaviour));
        let run = sharing.clone().find_map(|point| trials.run(point));
        let label = report::label(trials.question, run.expect("it has a behaviour"), *behaviour);
        println!("{label}: {}", name_some(targets, sharing));
    }
}
