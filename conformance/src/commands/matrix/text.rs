//! The matrix in a terminal: a line or two a cause, so that a migration fits on a screen.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::groups::{self, BRIEF, Example, Group};
use super::table::Table;
use crate::output::terminal::{BOLD, DIM, NOTE, count, defect_mark, diff_of_runs, inert};
use crate::output::text;
use ttlsim_sim::changes::Origin;
use ttlsim_sim::judge::played::Gap;

/// With more causes than this, besides commands, the minor ones are shown without an example.
const CAUSES_TO_A_SCREEN: usize = 12;

pub struct Report<'a> {
    pub table: &'a Table<'a>,
    pub groups: &'a [Group],
    pub verbose: bool,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let ([from, to], [_, ..]) = (self.table.targets, self.groups) {
            writeln!(
                f,
                "{DIM}Examples read {from} => {to}. In brackets: how many scenarios.{DIM:#}"
            )?;
        }
        for (title, class) in groups::classes(self.table, self.groups) {
            writeln!(f, "{NOTE}{title}{NOTE:#}")?;
            for (title, section) in groups::sections(self.table, class) {
                writeln!(f, "{BOLD}{title}:{BOLD:#}")?;
                self.section(f, section)?;
            }
        }
        if let Some(line) = groups::uncounted(self.table, self.groups) {
            writeln!(f, "{DIM}{line}{DIM:#}")?;
        }
        self.omissions(f)?;
        writeln!(f, "{BOLD}{}{BOLD:#}", self.table.tally())
    }
}

impl Report<'_> {
    /// Unless asked for each, the commands that only these targets have take one line.
    fn section(&self, f: &mut fmt::Formatter, section: &[Group]) -> fmt::Result {
        let (mut commands, mut rows) = (Vec::new(), BTreeSet::<usize>::new());
        for group in section {
            match &group.origin {
                Origin::Command(name) if !self.verbose => {
                    commands.push(name.as_str());
                    rows.extend(&group.rows);
                }
                _ => self.group(f, group)?,
            }
        }
        if !commands.is_empty() {
            commands.sort_unstable();
            let noun = if commands.len() == 1 { "command" } else { "commands" };
            writeln!(f, "  The {noun} {} {DIM}[{}]{DIM:#}", commands.join(", "), rows.len())?;
        }
        Ok(())
    }

    fn group(&self, f: &mut fmt::Formatter, group: &Group) -> fmt::Result {
        let Group { cause, origin, rows, example, .. } = group;
        let defect = defect_mark(origin.is_defect());
        writeln!(f, "  {}{defect} {DIM}[{}]{DIM:#}", inert(&cause.summary), rows.len())?;
        if !self.verbose {
            let is_minor =
                matches!(origin, Origin::Behaviour(_)) && !origin.is_defect() && rows.len() == 1;
            return if is_minor && self.is_crowded() { Ok(()) } else { self.example(f, example) };
        }
        let row = &self.table.rows[example.row];
        let [old, new] = example.targets.map(|target| &self.table.targets[target]);
        writeln!(f, "    {DIM}{}: {old} (-), {new} (+){DIM:#}", inert(&row.case.id()))?;
        f.write_str(&diff_of_runs(&row.diff(example.targets)))?;
        for &other in rows.iter().filter(|&&other| other != example.row) {
            writeln!(f, "    {DIM}also {}{DIM:#}", inert(&self.table.rows[other].case.id()))?;
        }
        writeln!(f)
    }

    fn is_crowded(&self) -> bool {
        let listed = self.groups.iter().filter(|group| {
            self.table.counts(group.cause.class) && !matches!(group.origin, Origin::Command(_))
        });
        listed.count() > CAUSES_TO_A_SCREEN
    }

    fn example(&self, f: &mut fmt::Formatter, example: &Example) -> fmt::Result {
        let [old, new] = [0, 1].map(|side| match self.table.targets {
            [_, _] => clip(&example.values[side]),
            all => format!("{} on {}", clip(&example.values[side]), all[example.targets[side]]),
        });
        writeln!(
            f,
            "      {DIM}{} {}{DIM:#} {old} {DIM}=>{DIM:#} {new}",
            clip(&example.step),
            example.verb()
        )
    }

    /// Unless asked for each, the scenarios that the engine does not model take one line.
    fn omissions(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = BTreeMap::<_, (BTreeSet<usize>, BTreeSet<String>)>::new();
        for row in &self.table.rows {
            for (target, why) in row.omissions() {
                let why = match row.runs[target] {
                    Err(Gap::Unmodelled(_)) if !self.verbose => {
                        "the engine does not model it".into()
                    }
                    _ => why,
                };
                let (targets, cases) = lines.entry(why).or_default();
                targets.insert(target);
                cases.insert(row.case.id());
            }
        }
        for (why, (targets, cases)) in lines {
            let which = match cases.first() {
                Some(only) if cases.len() == 1 => only.clone(),
                _ => count(cases.len(), "scenario"),
            };
            let line = format!("({which} on {}): {why}", self.table.names(targets));
            writeln!(f, "{NOTE}not compared{NOTE:#} {}", inert(&line))?;
        }
        Ok(())
    }
}

fn clip(text: &str) -> String {
    text::clip(&inert(text), BRIEF, "...")
}
