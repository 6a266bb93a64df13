//! Bisecting a repository's history.
//!
//! The search is pure and builds are cached, so it can be run again at no cost whenever something
//! new is learnt: that a commit is unsteady, or that one which once failed to build now does.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use ttlsim_sim::changes::trials::{Question, Trials};
use ttlsim_sim::judge::fit;
use ttlsim_sim::judge::played::{Gap, Played};
use ttlsim_sim::search::{Change, Commit, History};

use super::builds::Builds;
use super::git::Repository;
use super::{cache, report};
use crate::exit::{Error, Exit};
use crate::fitted::Fitted;
use crate::output::terminal::{DIM, count, eprintln, inert, note, println};
use crate::target::Launcher;
use crate::target::outside::Outside;

/// How many more times, at least, the ends and both sides of a change are run.
const CONFIRMATIONS: usize = 5;
const SUSPECTS_SHOWN: usize = 30;

#[derive(clap::Args)]
#[group(requires_all = ["git", "good", "bad", "build", "binary"], conflicts_with = "Targets")]
#[command(next_help_heading = "Over git history")]
pub struct Commits {
    /// The repository, which is only read: commits are checked out and built in a cache
    #[arg(long, value_name = "DIR", required = false)]
    git: PathBuf,
    /// A commit with one behaviour
    #[arg(long, value_name = "REV", required = false)]
    good: String,
    /// A commit with another; it may be older or newer, or on another branch
    #[arg(long, value_name = "REV", required = false)]
    bad: String,
    /// The shell command that builds the server in a fresh checkout of DIR
    #[arg(long, value_name = "CMD", required = false)]
    build: String,
    /// Where that leaves the server, from DIR; or `cmd:...` or a target file, to be run there
    #[arg(long, value_name = "PATH", required = false)]
    binary: String,
    /// Build again what the cache has, after a change of compiler, say
    #[arg(long)]
    rebuild: bool,
}

struct Search<'a> {
    repository: &'a Repository,
    builds: Builds<'a>,
    hashes: Vec<String>,
    trials: Trials<'a>,
    rebuild: bool,
    outside: Outside,
    /// The commits that were built, or failed to, in this run rather than an earlier one.
    attempted: BTreeSet<Commit>,
    /// The commits for which the cache records a failed build.
    presumed_broken: BTreeSet<Commit>,
    confirmed: BTreeSet<Commit>,
}

pub fn bisect(question: Question, args: &Commits, outside: Outside) -> Result<Exit, Error> {
    let repository = Repository::open(&args.git)?;
    let builds = Builds::new(&repository, &args.build, &args.binary, question.scenario)?;
    let tips = [repository.resolve(&args.good)?, repository.resolve(&args.bad)?];
    let (history, hashes) = repository.history(&tips)?;
    let place = |tip| hashes.iter().position(|hash| hash == tip).expect("a tip is in its history");
    let ends @ [good, bad] = tips.each_ref().map(place);
    let (given_good, given_bad) = (&args.good, &args.bad);
    match history.base(good, bad) {
        _ if good == bad => {
            return Err(Error::usage(format!(
                "`{given_good}` and `{given_bad}` are the same commit"
            )));
        }
        None => {
            return Err(Error::usage(format!(
                "`{given_good}` and `{given_bad}` share no history; a shallow clone needs \
                 `git fetch --unshallow`"
            )));
        }
        Some(base) if base == bad => {
            note(format!(
                "`{given_good}` is newer than `{given_bad}`; changes are told oldest first"
            ));
        }
        Some(_) => {}
    }
    if tips.iter().any(|tip| repository.has_edits_on(tip)) {
        note("only commits are built, so the uncommitted changes in the checkout play no part");
    }
    let commits = history.distance(good, bad);
    let (estimate, cache) = (commits.next_power_of_two().ilog2() + 2, cache::folder());
    eprintln!("{}: about {estimate} builds, kept in {}", count(commits, "commit"), cache.display());

    let (attempted, presumed_broken, confirmed) = Default::default();
    let (trials, rebuild, repository) = (Trials::new(question), args.rebuild, &repository);
    let mut search = Search {
        repository,
        builds,
        hashes,
        trials,
        rebuild,
        outside,
        attempted,
        presumed_broken,
        confirmed,
    };
    let spellings = HashMap::from([(good, given_good.as_str()), (bad, given_bad.as_str())]);
    let changes = search.changes(&history, ends)?;
    Ok(search.conclude(&changes, ends, &spellings))
}

impl Search<'_> {
    /// The confirmed changes between the ends. There are none if an end does not build or run.
    fn changes(&mut self, history: &History, ends: [Commit; 2]) -> Result<Vec<Change>, Error> {
        loop {
            for end in ends {
                self.probe(end)?;
                if self.reconsider(end) {
                    self.probe(end)?;
                }
                if !self.confirm(end)? {
                    return Ok(Vec::new());
                }
            }
            let mut stopped = None;
            let changes = history.changes(ends, |commit| match stopped {
                Some(_) => None,
                None => self.probe(commit).map_err(|error| stopped = Some(error)).ok()?,
            });
            stopped.map_or(Ok(()), Err)?;
            let mut stands = true;
            for change in &changes {
                change.suspects.iter().for_each(|&commit| stands &= !self.reconsider(commit));
                stands &= self.confirm(change.before)? && self.confirm(change.after)?;
            }
            if stands {
                return Ok(changes);
            }
        }
    }

    /// Forgets a commit's failed build if that was in an earlier run, which may have lacked a tool or
    /// disk space. Returns whether the commit is to be built again.
    fn reconsider(&mut self, commit: Commit) -> bool {
        let presumed = self.presumed_broken.contains(&commit) && !self.attempted.contains(&commit);
        presumed && self.trials.outcomes.remove(&commit).is_some()
    }

    fn probe(&mut self, commit: Commit) -> Result<Option<usize>, Error> {
        if !self.trials.outcomes.contains_key(&commit) {
            let question = self.trials.question;
            let (started, builds) = (Instant::now(), self.attempted.len());
            let file = self.builds.file.clone();
            let play = |launcher| match Fitted::new(launcher, file.as_ref(), || {
                fit::probes_for([question.scenario])
            }) {
                Ok(fitted) => question.put_to(fitted),
                Err(error) => Err(Gap::Unavailable(error.message)),
            };
            let played = self.with_server(commit, play)?.flatten();
            self.trials.outcomes.insert(commit, played);
            let cost = match self.attempted.len() > builds {
                true => format!("{:#}", HumanDuration(started.elapsed())),
                false => "cached".to_owned(),
            };
            eprintln!("{}: {} {DIM}({cost}){DIM:#}", self.title(commit), self.state(commit));
        }
        Ok(self.trials.behaviour(commit))
    }

    /// Runs the scenario on a commit again, and returns whether the commit behaves the same each time.
    fn confirm(&mut self, commit: Commit) -> Result<bool, Error> {
        let question = self.trials.question;
        if let Some(run) = self.trials.run(commit).cloned()
            && self.confirmed.insert(commit)
        {
            let doubt = |_| question.confirm(&run, CONFIRMATIONS);
            if let Some(gap) = self.with_server(commit, doubt)?.unwrap_or_else(Some) {
                self.trials.outcomes.insert(commit, Played::Err(gap));
                eprintln!("{}: {}", self.title(commit), self.state(commit));
            }
        }
        Ok(self.trials.run(commit).is_some())
    }

    /// Builds the commit if need be, and keeps it in the cache while it is used.
    fn with_server<T>(
        &mut self,
        commit: Commit,
        work: impl FnOnce(Launcher) -> T,
    ) -> Result<Result<T, Gap>, Error> {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        spinner.set_message(self.title(commit));
        spinner.enable_steady_tick(Duration::from_millis(120));

        let entry = self.builds.entry(&self.hashes[commit])?;
        let distrusted = self.rebuild || self.presumed_broken.contains(&commit);
        let trusted = !distrusted || self.attempted.contains(&commit);
        let built = match self.builds.recall(&entry).filter(|_| trusted) {
            Some(recalled) => recalled.inspect_err(|_| _ = self.presumed_broken.insert(commit)),
            None => {
                self.attempted.insert(commit);
                self.builds.build(&entry, &self.hashes[commit])?
            }
        };
        let launcher = |default| Launcher::Held {
            default,
            nodes: Vec::new(),
            spare: Default::default(),
            outside: self.outside,
        };
        let done = built.map(|server| work(launcher(server))).map_err(Gap::Unavailable);
        spinner.finish_and_clear();
        Ok(done)
    }

    fn title(&self, commit: Commit) -> String {
        self.repository.describe(&self.hashes[commit], "%h %s")
    }

    /// What is known of a commit, in a few words.
    fn state(&mut self, commit: Commit) -> String {
        let behaviour = self.trials.behaviour(commit).unwrap_or_default();
        match self.trials.outcomes.get(&commit) {
            None => "not tried".to_owned(),
            Some(Ok(run)) => report::label(self.trials.question, run, behaviour),
            Some(Err(gap)) => inert(gap.to_string().lines().next().unwrap_or_default()),
        }
    }

    fn conclude(
        &mut self,
        changes: &[Change],
        ends: [Commit; 2],
        given: &HashMap<Commit, &str>,
    ) -> Exit {
        let question = self.trials.question;
        let hashes = self.hashes.clone();
        let name = |commit: Commit| given.get(&commit).copied().unwrap_or(&hashes[commit]);
        if let Some((end, gap)) = ends.iter().find_map(|&end| Some((end, self.trials.gap(end)?))) {
            report::gap(question, name(end), gap);
            println!("no answer: both ends must build and run");
            return Exit::from(gap);
        }
        let mut exit = Exit::Ok;
        for change in changes {
            let sides = [change.before, change.after];
            report::heading(sides.map(name));
            self.blame(change);
            let runs = sides.map(|side| self.trials.run(side).expect("both sides ran"));
            let short = sides.map(|side| self.repository.describe(&hashes[side], "%h"));
            report::change(question, short.each_ref().map(String::as_str), runs);
            for &suspect in &change.suspects {
                if let Some(gap @ Gap::Unsteady(_)) = self.trials.gap(suspect) {
                    report::gap(question, name(suspect), gap);
                    exit = exit.or(Exit::from(gap));
                }
            }
        }
        let named = self.trials.outcomes.keys().map(|&commit| (commit, name(commit).to_owned()));
        exit = exit.or(report::blind_spots(&self.trials, named));
        if changes.is_empty() {
            let runs: Vec<_> = ends.iter().filter_map(|&end| self.trials.run(end)).collect();
            report::no_change(question, "each end", &runs);
            return exit.or(Exit::Nothing);
        }
        let (tried, built) = (self.trials.outcomes.len(), self.attempted.len());
        let [changes, tried, built] =
            [(changes.len(), "change"), (tried, "commit"), (built, "build")]
                .map(|(number, noun)| count(number, noun));
        println!("{changes}, confirmed; {tried} tried, with {built}");
        exit
    }

    fn blame(&mut self, Change { after, suspects, .. }: &Change) {
        if suspects == &[*after] {
            let commit = self.repository.describe(&self.hashes[*after], "%H (%an, %as) %s");
            return println!("  by commit {commit}");
        }
        println!("  by one of {} that cannot be told apart:", count(suspects.len(), "commit"));
        for &suspect in suspects.iter().take(SUSPECTS_SHOWN) {
            let commit = self.repository.describe(&self.hashes[suspect], "%H %s");
            println!("    {commit}: {}", self.state(suspect));
        }
        if suspects.len() > SUSPECTS_SHOWN {
            println!("    and {} more", suspects.len() - SUSPECTS_SHOWN);
        }
    }
}
