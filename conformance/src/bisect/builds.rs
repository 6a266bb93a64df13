//! Building commits, and keeping what was built.
//!
//! Each commit is built in a fresh checkout of its own and is run where it was built. So nothing of
//! one commit, a stale object or a library that the binary loads, can pass for another's. An entry
//! counts only once its marker is written, which makes an interrupted search safe to start again.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::git::{self, Repository};
use crate::exit::Error;
use crate::server;

/// The number is the version of the entries' layout.
const FOLDER: &str = "builds-1";
/// Past this size, the entries that have gone unused longest are removed.
const BUDGET_BYTES: u64 = 10 << 30;

const TREE: &str = "tree";
const LOG: &str = "log";
/// Holds the entry's size in bytes, and was modified when the entry was last used.
const BUILT: &str = "built";
/// Holds the reason.
const FAILED: &str = "failed";

const LOG_TAIL_LINES: usize = 12;

pub struct Builds<'a> {
    repository: &'a Repository,
    command: &'a str,
    /// Relative to where the command runs.
    binary: PathBuf,
    /// Stands for all but the commit that decides what is built.
    recipe: String,
}

/// One commit's place in the cache, which no other process touches while this value lives.
pub struct Entry {
    folder: PathBuf,
    _lock: File,
}

/// The server's path, or why there is none.
pub type Built = Result<PathBuf, String>;

impl<'a> Builds<'a> {
    pub fn new(repository: &'a Repository, command: &'a str, binary: &Path) -> Result<Self, Error> {
        let binary = within(repository, binary).ok_or_else(|| {
            Error::usage(format!(
                "--binary {} is outside {}: give the path from there, such as `src/redis-server`",
                binary.display(),
                repository.folder.display()
            ))
        })?;
        let recipe = format!("{command}\0{}\0{}", repository.prefix.display(), binary.display());
        Ok(Self { repository, command, binary, recipe: repository.digest(&recipe)? })
    }

    pub fn entry(&self, commit: &str) -> Result<Entry, Error> {
        let folder = cache().join(format!("{}-{commit}", &self.recipe[..12]));
        let lock = fs::create_dir_all(cache()).and_then(|()| lock_file(&folder));
        let lock = lock.and_then(|file| file.lock().map(|()| file)).map_err(unusable)?;
        Ok(Entry { folder, _lock: lock })
    }

    /// What an earlier build of the entry came to.
    pub fn recall(&self, entry: &Entry) -> Option<Built> {
        if let Ok(why) = fs::read_to_string(entry.folder.join(FAILED)) {
            return Some(Err(why));
        }
        let marker = File::options().append(true).open(entry.folder.join(BUILT)).ok()?;
        let _ = marker.set_modified(SystemTime::now());
        Some(self.workplace(entry).join(&self.binary)).filter(|path| path.is_file()).map(Ok)
    }

    pub fn build(&self, entry: &Entry, commit: &str) -> Result<Built, Error> {
        entry.clear().and_then(|()| fs::create_dir(&entry.folder)).map_err(unusable)?;
        make_room();
        let (tree, log_path) = (entry.folder.join(TREE), entry.folder.join(LOG));
        let log = File::create(&log_path).map_err(unusable)?;
        let workplace = self.workplace(entry);
        let binary = workplace.join(&self.binary);
        let fault = if !self.repository.check_out(commit, &tree, &log)? {
            "it cannot be checked out".to_owned()
        } else if !workplace.is_dir() {
            format!("it has no folder {}", self.repository.prefix.display())
        } else {
            match git::run(&workplace, "/bin/sh", ["-c", self.command], &log)? {
                status if !status.success() => format!("it does not build ({status})"),
                _ if !binary.is_file() => format!("its build makes no {}", self.binary.display()),
                _ => {
                    let size = size(&entry.folder).to_string();
                    fs::write(entry.folder.join(BUILT), size).map_err(unusable)?;
                    return Ok(Ok(binary));
                }
            }
        };
        let said = String::from_utf8_lossy(&fs::read(&log_path).map_err(unusable)?).into_owned();
        let lines: Vec<_> = said.lines().collect();
        let tail = lines[lines.len().saturating_sub(LOG_TAIL_LINES)..].iter();
        let tail: String = tail.flat_map(|line| ["| ", line, "\n"]).collect();
        let why = format!("{fault}\n{tail}the whole log is {}", log_path.display());
        let _ = fs::remove_dir_all(tree);
        fs::write(entry.folder.join(FAILED), &why).map_err(unusable)?;
        Ok(Err(why))
    }

    fn workplace(&self, entry: &Entry) -> PathBuf {
        entry.folder.join(TREE).join(&self.repository.prefix)
    }
}

impl Entry {
    fn clear(&self) -> io::Result<()> {
        // The marker goes first, so that what an interruption leaves does not count.
        let _ = fs::remove_file(self.folder.join(BUILT));
        if self.folder.exists() { fs::remove_dir_all(&self.folder) } else { Ok(()) }
    }
}

pub fn cache() -> PathBuf {
    server::cache_dir().join(FOLDER)
}

fn unusable(error: io::Error) -> Error {
    Error::unavailable(format!("cannot keep builds in {}: {error}", cache().display()))
}

fn lock_file(entry: &Path) -> io::Result<File> {
    File::create(entry.with_extension("lock"))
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

fn size(folder: &Path) -> u64 {
    let files = WalkDir::new(folder).into_iter().flatten();
    files.filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
}

fn make_room() {
    let entries = fs::read_dir(cache()).into_iter().flatten().flatten().map(|entry| entry.path());
    let with_use_and_size = |folder: PathBuf| {
        let marker = folder.join(BUILT);
        let size: u64 = fs::read_to_string(&marker).ok()?.parse().ok()?;
        Some((marker.metadata().ok()?.modified().ok()?, size, folder))
    };
    let mut built: Vec<_> = entries.filter_map(with_use_and_size).collect();
    built.sort();
    let mut total: u64 = built.iter().map(|(_, size, _)| size).sum();
    for (_, size, folder) in built {
        if total > BUDGET_BYTES
            && let Ok(lock) = lock_file(&folder)
            && lock.try_lock().is_ok()
            && (Entry { folder, _lock: lock }).clear().is_ok()
        {
            total -= size;
        }
    }
}
