//! Building commits.
//!
//! Each commit is built in a fresh checkout of its own and is run where it was built. So nothing of
//! one commit, a stale object or a library that the binary loads, can pass for another's.

use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use ttlsim_sim::judge::played::Gap;
use ttlsim_sim::scenario::Scenario;

use super::cache::{Entry, Record, unusable};
use super::git::{self, Repository};
use crate::exit::Error;
use crate::target::TargetFile;
use crate::target::process::{Program, Recipe};

const LOG_TAIL_LINES: usize = 12;

/// Part of every recipe. A cached build without it may have come from an incomplete checkout.
const RECIPE_VERSION: u32 = 2;

pub struct Builds<'a> {
    repository: &'a Repository,
    command: &'a str,
    /// Relative to where the command runs.
    server: Program,
    /// The target file that `--binary` names, if it names one.
    pub file: Option<TargetFile>,
    /// A hash of everything besides the commit that decides what is built.
    recipe: String,
}

/// The server to start, or why there is none.
pub type Built = Result<Program, String>;

impl<'a> Builds<'a> {
    pub fn new(
        repository: &'a Repository,
        command: &'a str,
        binary: &str,
        scenario: &Scenario,
    ) -> Result<Self, Error> {
        let outside = || {
            Error::usage(format!(
                "--binary {binary} is outside {}: give the path from there, as in `src/redis-server`",
                repository.folder.display()
            ))
        };
        let mut target_file = None;
        let server = match binary.strip_prefix("cmd:") {
            Some(line) => Program::Command(line.to_owned().into()),
            None if TargetFile::is_named(binary) => {
                let file = TargetFile::read(binary.as_ref()).map_err(Error::usage)?;
                if let Some(Gap::Limit(why)) = file.gap(scenario) {
                    return Err(Error::usage(format!(
                        "by {binary}, {why}, which the scenario needs"
                    )));
                }
                target_file = Some(file.clone());
                Program::Command(Recipe { folder: None, ..file.recipe })
            }
            None => Program::Binary(within(repository, binary.as_ref()).ok_or_else(outside)?),
        };
        let prefix = repository.prefix.display();
        let recipe = format!("{RECIPE_VERSION}\0{command}\0{prefix}\0{server}");
        Ok(Self {
            repository,
            command,
            server,
            file: target_file,
            recipe: repository.digest(&recipe)?,
        })
    }

    pub fn entry(&self, commit: &str) -> Result<Entry, Error> {
        Entry::lock(&format!("{}-{commit}", &self.recipe[..12])).map_err(unusable)
    }

    /// The result of an earlier build of the entry, unless its binary has changed since.
    pub fn recall(&self, entry: &Entry) -> Option<Built> {
        match entry.record()? {
            Record::Failed { why } => Some(Err(why)),
            Record::Built { stamp: then, .. } => {
                self.server_of(entry).filter(|server| stamp(server) == then).map(Ok)
            }
        }
    }

    pub fn build(&self, entry: &Entry, commit: &str) -> Result<Built, Error> {
        entry.begin().map_err(unusable)?;
        let log = File::create(entry.log()).map_err(unusable)?;
        let build_folder = self.build_folder(entry);
        let fault = if !self.repository.check_out(commit, &entry.tree(), &log)? {
            "it cannot be checked out".to_owned()
        } else if !build_folder.is_dir() {
            format!("it has no folder {}", self.repository.prefix.display())
        } else {
            let status = git::run(&build_folder, "/bin/sh", ["-c", self.command], &log)?;
            match self.server_of(entry) {
                _ if !status.success() => format!("it does not build ({status})"),
                None => format!("its build makes no {}", self.server),
                Some(server) => {
                    entry.built(stamp(&server)).map_err(unusable)?;
                    return Ok(Ok(server));
                }
            }
        };
        let said = fs::read(entry.log()).map_err(unusable)?;
        let said = String::from_utf8_lossy(&said);
        let lines: Vec<_> = said.lines().collect();
        let tail = lines[lines.len().saturating_sub(LOG_TAIL_LINES)..].iter();
        let tail: String = tail.flat_map(|line| ["| ", line, "\n"]).collect();
        let why = format!("{fault}\n{tail}the whole log is {}", entry.log().display());
        entry.failed(why.clone()).map_err(unusable)?;
        Ok(Err(why))
    }

    fn server_of(&self, entry: &Entry) -> Option<Program> {
        let build_folder = self.build_folder(entry);
        match &self.server {
            Program::Binary(path) => {
                Some(build_folder.join(path)).filter(|path| path.is_file()).map(Program::Binary)
            }
            Program::Command(recipe) => {
                let folder = build_folder.to_string_lossy();
                let start = format!("cd {} || exit; {}", shell_words::quote(&folder), recipe.start);
                Some(Program::Command(Recipe { start, ..recipe.clone() }))
            }
        }
    }

    fn build_folder(&self, entry: &Entry) -> PathBuf {
        entry.tree().join(&self.repository.prefix)
    }
}

/// The binary's path from the repository's folder. An absolute path, or one with `..`, that leads
/// to the user's own build means the same file in each commit's checkout.
fn within(repository: &Repository, binary: &Path) -> Option<PathBuf> {
    let descending = |path: &Path| -> Option<PathBuf> {
        let parts = path.components().filter(|part| *part != Component::CurDir);
        parts.map(|part| matches!(part, Component::Normal(_)).then_some(part)).collect()
    };
    descending(binary).or_else(|| {
        let absolute = std::path::absolute(binary).ok()?;
        let is_it = |above: &&Path| fs::canonicalize(above).is_ok_and(|a| a == repository.folder);
        descending(absolute.strip_prefix(absolute.ancestors().find(is_it)?).ok()?)
    })
}

/// Tells whether a binary is still the one that was built. It may be a link into a build folder
/// that all commits share.
fn stamp(server: &Program) -> String {
    let Program::Binary(path) = server else { return String::new() };
    format!("{:?}", fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok())
}
