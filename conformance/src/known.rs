//! `--known`: the file of known differences that `run` and `fuzz` are given.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use ttlsim_sim::fuzz::diagnosis::Cause;
use ttlsim_sim::scenario::read::MAX_FILE_BYTES;
use ttlsim_sim::suite::Case;
use ttlsim_sim::suite::known::{Entry, Known};

use crate::causes::FailOn;
use crate::exit::Error;
use crate::output::files::write_file;
use crate::output::terminal::count;
use crate::target::Spec;

#[derive(clap::Args)]
#[command(next_help_heading = "Accepting differences")]
#[group(id = "accepting")]
pub struct Options {
    /// A file of accepted causes and skips: they do not fail the run, and anything else does
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Write a new file for --known that accepts what this run finds
    #[arg(long, value_name = "FILE")]
    write_known: Option<PathBuf>,
    /// Bring the known file up to date with this run, keeping its reasons and comments
    #[arg(long, conflicts_with = "write_known")]
    update_known: bool,
    #[command(flatten)]
    fail_on: FailOn,
}

/// The file of known differences, which is empty if there is none, and `--fail-on`.
pub struct File {
    pub path: PathBuf,
    pub known: Known,
    /// Where to write what the run finds, if anywhere.
    pub destination: Option<PathBuf>,
    fail_on: FailOn,
}

impl Options {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.known.iter().chain(&self.write_known)
    }

    pub fn read(&self, target: &Spec) -> Result<File, Error> {
        // `--write-known` is how the file that a target file names comes to exist.
        let own = target.file().filter(|_| self.write_known.is_none());
        let path = self.known.as_ref().or(own.and_then(|file| file.known.as_ref()));
        let destination = match (&self.write_known, path) {
            // An existing file may hold reasons and comments that someone wrote by hand.
            (Some(new), _) if new.metadata().is_ok_and(|file| file.len() > 0) => {
                return Err(Error::usage(format!(
                    "{} exists; --write-known only writes a new file, and --update-known changes one",
                    new.display()
                )));
            }
            (None, None) if self.update_known => {
                return Err(Error::usage(
                    "--update-known needs --known, or `known` in a target file",
                ));
            }
            (new, _) => new.as_ref().or(path.filter(|_| self.update_known)).cloned(),
        };
        Ok(File {
            known: path.map(|path| read(path)).transpose()?.unwrap_or_default(),
            path: path.cloned().unwrap_or_default(),
            destination,
            fail_on: self.fail_on.clone(),
        })
    }
}

fn read(path: &Path) -> Result<Known, Error> {
    let (mut content, shown) = (Vec::new(), path.display());
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content))
        .map_err(|error| Error::usage(format!("{shown}: {error}; --write-known makes one")))?;
    Known::read(&content).map_err(|error| Error::usage(format!("{shown}:{error}")))
}

impl File {
    /// Why the cause does not fail the run, if it does not.
    pub fn excuse(&self, cause: &Cause) -> Option<String> {
        let left_out = || format!("--fail-on leaves out `{}`", cause.class);
        let listed = self.known.causes.find(&cause.id).map(|entry| entry.reason.clone());
        listed.or((!self.fail_on.covers(cause.class)).then(left_out))
    }

    /// Writes the file that `--write-known` or `--update-known` asks for, if either does.
    pub fn write(&self, known: impl FnOnce() -> Known) -> Result<(), Error> {
        self.destination.as_ref().map_or(Ok(()), |path| write_file(path, known().to_string()))
    }

    /// The note that a file of version 1 gets, where it accepts any failure of a scenario.
    pub fn note_on_version(&self) -> Option<String> {
        self.known.fails.iter().next().filter(|_| self.destination.is_none()).map(|_| {
            format!(
                "{} accepts any failure of the scenarios that it lists; `ttlsim run --update-known` pins their causes",
                self.path.display()
            )
        })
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
