//! `--known`: the file of known differences that `run` and `fuzz` are given.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use ttlsim_engine::{Behaviour, Profile};
use ttlsim_sim::fuzz::diagnosis::Cause;
use ttlsim_sim::scenario::read::MAX_FILE_BYTES;
use ttlsim_sim::suite::Case;
use ttlsim_sim::suite::known::{Entry, Known};

use crate::causes::FailOn;
use crate::exit::Error;
use crate::output::files::write_file;
use crate::output::terminal::{self, count, inert};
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
    /// Whether that is the file itself, which will then accept what the run finds.
    pub is_updated: bool,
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
            is_updated: self.update_known,
            fail_on: self.fail_on.clone(),
        })
    }
}

fn read(path: &Path) -> Result<Known, Error> {
    let (mut content, shown) = (Vec::new(), path.display());
    fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content))
        .map_err(|error| Error::usage(format!("{shown}: {error}; --write-known makes one")))?;
    Known::read(&content).map_err(|error| Error::usage(format!("{shown}:{error}")))
}

/// Replaces a file's content in one step. Its permissions stay, and so does a link that leads to it.
fn replace(path: &Path, content: &str) -> io::Result<()> {
    let path = path.canonicalize()?;
    let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    draft.write_all(content.as_bytes())?;
    draft.as_file().set_permissions(path.metadata()?.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// The behaviours that only one of two profiles has, as in `with expire-options`, if there are any.
pub fn departures(old: Profile, new: Profile) -> Option<String> {
    let changed = Behaviour::ALL.iter().filter(|&&one| old.has(one) != new.has(one));
    let word = |one| if new.has(one) { "with" } else { "without" };
    let words = changed.map(|&one| format!("{} {}", word(one), one.name()));
    words.reduce(|all, one| format!("{all}, {one}"))
}

/// One line for each way in which two files differ in what they accept.
fn changes(old: &Known, new: &Known) -> Vec<String> {
    let version = old.is_outdated().then(|| "changed the version to 2".to_owned());
    let profile = match (old.profile, new.profile) {
        (Some(old), Some(new)) => {
            departures(old, new).map(|it| format!("changed the profile: {it}"))
        }
        (None, Some(_)) => Some("pinned the profile".to_owned()),
        _ => None,
    };
    let removed = old.beyond(new).map(|(section, entry)| ("removed from", section, entry));
    let added = new.beyond(old).map(|(section, entry)| ("added to", section, entry));
    let entries = removed.chain(added).map(|(what, section, Entry { pattern, reason, .. })| {
        format!("{what} {section}: {pattern} ({reason})")
    });
    version.into_iter().chain(profile).chain(entries).collect()
}

impl File {
    /// Why the cause does not fail the run, if it does not.
    pub fn excuse(&self, cause: &Cause) -> Option<String> {
        let left_out = || format!("--fail-on leaves out `{}`", cause.class);
        let listed = self.known.causes.find(&cause.id).map(|entry| entry.reason.clone());
        listed.or((!self.fail_on.covers(cause.class)).then(left_out))
    }

    /// The same for a run, in which `--update-known` accepts every cause.
    pub fn excuse_in_run(&self, cause: &Cause) -> Option<String> {
        self.excuse(cause).or_else(|| self.is_updated.then(|| cause.summary.clone()))
    }

    /// Writes the file that `--write-known` or `--update-known` asks for, if either does, and says
    /// what has changed. A file that is up to date is left as its owner laid it out.
    pub fn write(&self, known: impl FnOnce() -> Known) -> Result<(), Error> {
        let Some(path) = &self.destination else { return Ok(()) };
        let (known, shown) = (known(), inert(&path.to_string_lossy()));
        let text = known.to_string();
        if !self.is_updated {
            write_file(path, text)?;
            terminal::print!("wrote {shown}\n");
        } else if text == self.known.to_string() && !self.known.is_outdated() {
            terminal::print!("{shown} is up to date\n");
        } else {
            replace(path, &text)
                .map_err(|error| Error::usage(format!("cannot write {shown}: {error}")))?;
            terminal::print!("updated {shown}\n");
            for change in changes(&self.known, &known) {
                terminal::print!("  {}\n", inert(&change));
            }
        }
        Ok(())
    }

    /// The note that a file gets if it accepts any failure of a scenario, or pins nothing.
    pub fn note_on_version(&self) -> Option<String> {
        let (what, remedy) = match self.known.fails.iter().next() {
            _ if self.destination.is_some() => return None,
            Some(_) => ("accepts any failure of the scenarios that it lists", "their causes"),
            None if self.known.is_outdated() => ("is of version 1", "what the server has and does"),
            None => return None,
        };
        let path = self.path.display();
        Some(format!("{path} {what}; `ttlsim run --update-known` pins {remedy}"))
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
