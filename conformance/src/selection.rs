//! `--filter` and `--exclude`: which of the cases to run.

use ttlsim_sim::suite::Case;

use crate::output::terminal::{count, inert, note};

#[derive(clap::Args)]
pub struct Selection {
    /// Take only the scenarios with this text in their name, path or tags
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// Leave out the scenarios with this text in their name, path or tags; may be repeated
    #[arg(long, value_name = "TEXT")]
    exclude: Vec<String>,
}

/// What `--exclude` did.
#[derive(Default)]
pub struct Excluded {
    /// For each case that it left out, the text that matched.
    pub by: Vec<String>,
    /// A note for each text that matches no case.
    pub notes: Vec<String>,
}

impl Excluded {
    /// Prints the notes, and how many cases were left out.
    fn print(&self) {
        let counted = format!("--exclude left out {}", count(self.by.len(), "scenario"));
        self.notes
            .iter()
            .chain(self.by.first().map(|_| &counted))
            .for_each(|text| note(inert(text)));
    }
}

impl Selection {
    /// The cases that are selected. It prints what `--exclude` did.
    pub fn apply(&self, cases: Vec<Case>) -> Vec<Case> {
        let (selected, _, excluded) = self.split(cases, |_| true);
        excluded.print();
        selected
    }

    /// The cases that are selected and `wanted`, the others, and what `--exclude` did.
    pub fn split(
        &self,
        cases: Vec<Case>,
        wanted: impl Fn(&Case) -> bool,
    ) -> (Vec<Case>, Vec<Case>, Excluded) {
        let unused =
            self.exclude.iter().filter(|text| !cases.iter().any(|case| case.matches(text)));
        let notes = unused.map(|text| format!("--exclude `{text}` matches no scenario")).collect();
        let mut by = Vec::new();
        let (selected, others) = cases.into_iter().partition(|case| {
            self.filter.as_ref().is_none_or(|text| case.matches(text)) && wanted(case) && {
                let text = self.exclude.iter().find(|text| case.matches(text));
                by.extend(text.cloned());
                text.is_none()
            }
        });
        (selected, others, Excluded { by, notes })
    }
}
