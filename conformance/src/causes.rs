//! Causes as `run` and `fuzz` gather and print them, and `--fail-on`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ttlsim_sim::fuzz::diagnosis::{Cause, Class, Shown};
use ttlsim_sim::scenario::{Choice, Scenario, write};

use crate::output::terminal::{BAD, BOLD, DIM, NOTE, count, inert};
use crate::output::text::{cut, cut_pair};

/// The table folds the harmless classes until it has no more rows than this.
const ROWS: usize = 20;

/// Of an example that could not be shrunk below this many steps, only the last are printed.
const MAX_STEPS: usize = 30;

#[derive(clap::Args, Clone, Debug)]
pub struct FailOn {
    /// The classes of cause that fail the run: crash, expiry, effects, unrelated, form [default: all]
    #[arg(long, value_name = "CLASS,...", value_delimiter = ',', value_parser = class)]
    fail_on: Vec<Class>,
}

fn class(word: &str) -> Result<Class, String> {
    let words = || Vec::from_iter(Class::WORDS.iter().map(|one| one.0)).join(", ");
    let found = Class::WORDS.iter().find(|one| one.0.eq_ignore_ascii_case(word.trim()));
    found.map(|one| one.1).ok_or_else(|| format!("the classes are {}", words()))
}

impl FailOn {
    /// Those that were named, if any were.
    pub fn classes(&self) -> Option<&[Class]> {
        Some(&self.fail_on[..]).filter(|named| !named.is_empty())
    }

    pub fn covers(&self, class: Class) -> bool {
        self.fail_on.is_empty() || self.fail_on.contains(&class)
    }
}

/// One line for the causes that `--fail-on` leaves out, given in order of class, if there are any.
pub fn uncounted(classes: impl Iterator<Item = Class>) -> Option<String> {
    let classes = Vec::from_iter(classes);
    let counts = classes.chunk_by(|a, b| a == b).map(|same| format!("{} {}", same.len(), same[0]));
    let (all, counts) = (count(classes.len(), "cause"), Vec::from_iter(counts).join(", "));
    (!classes.is_empty()).then(|| format!("{all} outside --fail-on: {counts}"))
}

/// A cause with its shortest example, and where it showed.
pub struct Tally {
    pub cause: Cause,
    /// The ids of the cases.
    pub scenarios: Vec<String>,
    /// `FILE:LINE` of the case that the example comes from.
    pub place: String,
    /// Why it does not fail the run, if it does not.
    pub excuse: Option<String>,
}

#[derive(Default)]
pub struct Causes(BTreeMap<String, Tally>);

impl Causes {
    pub fn add(&mut self, cause: &Cause, case: String, place: String, excuse: Option<String>) {
        let length =
            |cause: &Cause| cause.shown.as_ref().map_or(usize::MAX, |it| it.scenario.steps.len());
        let tally = self.0.entry(cause.id.clone()).or_insert_with(|| Tally {
            cause: cause.clone(),
            scenarios: Vec::new(),
            place: place.clone(),
            excuse: excuse.clone(),
        });
        if length(cause) < length(&tally.cause) {
            (tally.cause, tally.place) = (cause.clone(), place);
        }
        // An entry for one case excuses a cause only there.
        tally.excuse = tally.excuse.take().filter(|_| excuse.is_some());
        tally.scenarios.push(case);
    }

    pub fn has(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Tally> + Send {
        self.0.values_mut()
    }

    /// The gravest first, and within a class the commonest.
    pub fn sorted(&self) -> Vec<&Tally> {
        let mut all = Vec::from_iter(self.0.values());
        all.sort_by_key(|one| (one.cause.class, Reverse(one.scenarios.len())));
        all
    }

    fn failing(&self) -> Vec<&Tally> {
        self.sorted().into_iter().filter(|one| one.excuse.is_none()).collect()
    }

    /// Each cause that fails the run and has an example, by that example.
    pub fn examples(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.failing().into_iter().try_for_each(|tally| tally.example(f)))
    }

    /// The closing table of the causes that fail the run. `unit` is what a cause is counted in.
    pub fn table(&self, unit: &str) -> impl fmt::Display {
        let mut all: Vec<Vec<&Tally>> = Vec::new();
        for tally in self.failing() {
            let is_alike = |row: &&mut Vec<&Tally>| {
                row[0].predicate().is_some_and(|it| Some(it) == tally.predicate())
            };
            match all.iter_mut().find(is_alike) {
                Some(row) => row.push(tally),
                None => all.push(vec![tally]),
            }
        }
        all.sort_by_cached_key(|row| (row[0].cause.class, Reverse(scenarios_in(row))));
        let classes = Vec::from_iter(all.chunk_by(|a, b| a[0].cause.class == b[0].cause.class));
        let (mut rows, mut room) = (Vec::new(), ROWS.saturating_sub(classes.len()));
        for of_class in classes {
            let class = of_class[0][0].cause.class;
            // Crashes and faults of expiry are what the table is for.
            let most = if class <= Class::Expiry { 2 * ROWS } else { room + 1 };
            let (listed, folded) =
                of_class.split_at(if of_class.len() <= most { of_class.len() } else { most - 1 });
            room = room.saturating_sub(of_class.len().min(most) - 1);
            rows.extend(listed.iter().map(|row| (class, scenarios_in(row), sentence(row))));
            if let folded @ [_, ..] = &folded.concat()[..] {
                let noun = if listed.is_empty() { "cause" } else { "other cause" };
                rows.push((
                    class,
                    scenarios_in(folded),
                    format!("{}, shown above", count(folded.len(), noun)),
                ));
            }
        }
        let unit = format!("{unit}s");
        fmt::from_fn(move |f| {
            let width = unit.len();
            if !rows.is_empty() {
                writeln!(f, "{DIM}{:9}  {unit}  cause{DIM:#}", "class")?;
            }
            rows.iter().try_for_each(|(class, cases, summary)| {
                let style = if *class <= Class::Expiry { BAD } else { NOTE };
                writeln!(f, "{style}{class:9}{style:#}  {cases:width$}  {}", inert(&cut(summary)))
            })
        })
    }
}

fn scenarios_in(tallies: &[&Tally]) -> usize {
    BTreeSet::from_iter(tallies.iter().flat_map(|tally| &tally.scenarios)).len()
}

/// One sentence for causes that differ only in their command.
fn sentence(row: &[&Tally]) -> String {
    let (first, others) =
        (&row[0].cause.summary, row[1..].iter().filter_map(|one| one.cause.command));
    match &Vec::from_iter(others)[..] {
        [] => first.clone(),
        [other] => format!("{first}; so does {other}"),
        others => format!("{first}; so do {}", others.join(", ")),
    }
}

impl Tally {
    /// The class, and what the sentence says of its command.
    fn predicate(&self) -> Option<(Class, &str)> {
        Some((self.cause.class, self.cause.summary.strip_prefix(self.cause.command?)?))
    }

    /// The example as a file that `run` takes.
    pub fn yaml(&self) -> Option<String> {
        let name = self.cause.summary.clone();
        Some(write::scenario(&Scenario { name, ..self.cause.shown.as_ref()?.with_check() }))
    }

    fn example(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Cause { id, class, summary, shown, .. } = &self.cause;
        let Some(shown) = shown else { return Ok(()) };
        writeln!(
            f,
            "{BAD}{class}{BAD:#}: {BOLD}{}{BOLD:#} {DIM}({}){DIM:#}",
            inert(summary),
            inert(id)
        )?;
        let others = match self.scenarios.len() - 1 {
            0 => String::new(),
            others => format!(", and {}", count(others, "other scenario")),
        };
        writeln!(f, "  {}{others}", inert(&self.place))?;
        writeln!(f, "{}", inert(&steps(shown).to_string()))
    }
}

/// An example's settings and steps, and what was wrong at the last.
pub fn steps(Shown { scenario, mismatch }: &Shown) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let header = write::header(&Scenario { errors_allowed: false, ..scenario.clone() });
        let settings = header.lines().filter(|line| !line.starts_with("steps"));
        settings.into_iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        let left_out = scenario.steps.len().saturating_sub(MAX_STEPS);
        if left_out > 0 {
            writeln!(f, "    ({} before these)", count(left_out, "step"))?;
        }
        for step in &scenario.steps[left_out..] {
            writeln!(f, "    {}", cut(write::step(step).trim()))?;
        }
        if let Some(halt) = mismatch.halt.as_ref().filter(|halt| halt.is_crash()) {
            return halt.with_log().lines().try_for_each(|line| writeln!(f, "      | {line}"));
        }
        let [expected, actual] = mismatch.sides().map(|side| {
            let items = side.map(|value| value.items()).unwrap_or_default();
            if items.is_empty() { "nothing".to_owned() } else { items.join(", ") }
        });
        let [expected, actual] = cut_pair([&expected, &actual]);
        writeln!(f, "      expected: {expected}\n      actual:   {actual}")
    })
}
