//! `--known`: reading the file of known differences.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use ttlsim_sim::scenario::read::MAX_FILE_BYTES;
use ttlsim_sim::suite::Case;
use ttlsim_sim::suite::known::{Entry, Known};

use crate::exit::Error;
use crate::output::terminal::count;

/// The file of known differences. Without `--known`, it is empty.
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

    /// A note on the entries that name none of the cases. Those are no error, since they may be for
    /// scenarios that this run was not given.
    pub fn note_on_unused_entries(&self, cases: &[Case]) -> Option<String> {
        let entries = || self.known.fails.iter().chain(self.known.skips.iter());
        let ids: HashSet<_> = entries().next().map(|_| cases.iter().map(Case::id).collect())?;
        let is_used = |entry: &Entry| {
            ids.contains(&entry.pattern)
                || (entry.pattern.contains('*') && ids.iter().any(|id| entry.matches(id)))
        };
        let mut unused = entries().filter(|entry| !is_used(entry));
        let (Entry { pattern, line, .. }, path) = (unused.next()?, self.path.display());
        Some(match unused.count() {
            0 => format!("{path}:{line}: `{pattern}` names no scenario"),
            more => format!(
                "{path}:{line}: `{pattern}` names no scenario, like {}",
                count(more, "other line")
            ),
        })
    }
}
