//! `--known` and `--write-known`.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use ttlsim_sim::judge::Skip;
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::read::MAX_FILE_BYTES;
use ttlsim_sim::suite::Case;
use ttlsim_sim::suite::known::{Entries, Entry, Known};

use super::outcome::{CaseResult, Status};
use crate::exit::Error;
use crate::output::files::write_file;
use crate::output::terminal::count;

/// Without `--known`, an empty one.
#[derive(Default)]
pub struct File {
    pub path: PathBuf,
    pub known: Known,
}

impl File {
    pub fn read(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self::default()) };
        let (mut content, shown) = (Vec::new(), path.display());
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content))
            .map_err(|error| Error::usage(format!("{shown}: {error}; --write-known makes one")))?;
        let known =
            Known::read(&content).map_err(|error| Error::usage(format!("{shown}:{error}")))?;
        Ok(Self { path: path.to_owned(), known })
    }

    /// What to say of entries that name none of the cases. They may be for other paths.
    pub fn note_on_strays(&self, cases: &[Case]) -> Option<String> {
        let entries = || self.known.fails.iter().chain(self.known.skips.iter());
        let ids: HashSet<_> = entries().next().map(|_| cases.iter().map(Case::id).collect())?;
        let is_used = |entry: &Entry| {
            ids.contains(&entry.pattern)
                || (entry.pattern.contains('*') && ids.iter().any(|id| entry.matches(id)))
        };
        let mut strays = entries().filter(|entry| !is_used(entry));
        let (Entry { pattern, line, .. }, path) = (strays.next()?, self.path.display());
        Some(match strays.count() {
            0 => format!("{path}:{line}: `{pattern}` names no scenario"),
            more => format!(
                "{path}:{line}: `{pattern}` names no scenario, like {}",
                count(more, "other line")
            ),
        })
    }
}

/// Someone has put reasons and comments into it.
pub fn refuse_to_overwrite(path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        return Err(Error::usage(format!(
            "{} exists; --write-known only writes a new file",
            path.display()
        )));
    }
    Ok(())
}

/// Each entry's reason is what was seen, until someone writes a better one.
pub fn write(path: &Path, outcomes: &[CaseResult]) -> Result<(), Error> {
    let add = |entries: &mut Entries, pattern: &str, reason: &str| {
        if entries.find(pattern).is_none_or(|entry| entry.pattern != pattern) {
            entries.push(Entry { pattern: pattern.to_owned(), reason: reason.to_owned(), line: 0 });
        }
    };
    let mut known = Known::default();
    for outcome in outcomes {
        let id = outcome.case.id();
        match (&outcome.status, &outcome.verdict.skipped) {
            (Status::Failed, _) => add(&mut known.fails, &id, &outcome.headline()),
            (Status::Known(reason), _) => add(&mut known.fails, &id, reason),
            (_, Some(Skip::Limit(Limit::Unobserved(spot)))) => {
                add(&mut known.uncompared, spot.aspect.name(), &spot.why)
            }
            (_, Some(Skip::Limit(limit))) => add(&mut known.skips, &id, &limit.to_string()),
            _ => {}
        }
        for spot in &outcome.verdict.uncompared {
            add(&mut known.uncompared, spot.aspect.name(), &spot.why);
        }
    }
    write_file(path, known.to_string())
}
