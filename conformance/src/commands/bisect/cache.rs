//! The folders in which commits are built, kept from one search to the next.
//!
//! An entry counts only once its record is written, which makes an interrupted search safe to start
//! again. A record that cannot be read counts as none.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::exit::Error;
use crate::target::process;

/// The number is the version of the entries' layout.
const FOLDER: &str = "builds-1";
/// The modification time of this file is when its entry was last used.
const RECORD: &str = "record.json";
/// Past this size, the entries that have gone unused longest are removed.
const BUDGET_BYTES: u64 = 10 << 30;

#[derive(Serialize, Deserialize)]
pub enum Record {
    Built { bytes: u64, stamp: String },
    Failed { why: String },
}

/// One build's folder, which no other process touches while this value lives.
pub struct Entry {
    folder: PathBuf,
    _lock: File,
}

pub fn folder() -> PathBuf {
    process::cache_dir().join(FOLDER)
}

pub fn unusable(error: io::Error) -> Error {
    Error::unavailable(format!("cannot keep builds in {}: {error}", folder().display()))
}

impl Entry {
    /// Waits for any other process that has the entry.
    pub fn lock(name: &str) -> io::Result<Self> {
        fs::create_dir_all(folder())?;
        let folder = folder().join(name);
        let lock = lock_file(&folder)?;
        lock.lock()?;
        if let Ok(record) = File::options().append(true).open(folder.join(RECORD)) {
            record.set_modified(SystemTime::now())?;
        }
        Ok(Self { folder, _lock: lock })
    }

    fn lock_if_free(folder: &Path) -> Option<Self> {
        let lock = lock_file(folder).ok().filter(|lock| lock.try_lock().is_ok())?;
        Some(Self { folder: folder.to_owned(), _lock: lock })
    }

    pub fn tree(&self) -> PathBuf {
        self.folder.join("tree")
    }

    pub fn log(&self) -> PathBuf {
        self.folder.join("log")
    }

    pub fn record(&self) -> Option<Record> {
        serde_json::from_slice(&fs::read(self.folder.join(RECORD)).ok()?).ok()
    }

    /// Empties the entry for a build.
    pub fn begin(&self) -> io::Result<()> {
        self.remove()?;
        make_room();
        fs::create_dir(&self.folder)
    }

    pub fn built(&self, stamp: String) -> io::Result<()> {
        let files = WalkDir::new(&self.folder).into_iter().flatten();
        let bytes = files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        self.write(&Record::Built { bytes, stamp })
    }

    /// Records a failed build, and removes its checkout but not its log.
    pub fn failed(&self, why: String) -> io::Result<()> {
        let _ = fs::remove_dir_all(self.tree());
        self.write(&Record::Failed { why })
    }

    fn write(&self, record: &Record) -> io::Result<()> {
        fs::write(self.folder.join(RECORD), serde_json::to_vec(record)?)
    }

    fn remove(&self) -> io::Result<()> {
        // The record goes first, so that what an interruption leaves does not count.
        let _ = fs::remove_file(self.folder.join(RECORD));
        if self.folder.exists() { fs::remove_dir_all(&self.folder) } else { Ok(()) }
    }
}

fn lock_file(entry: &Path) -> io::Result<File> {
    File::create(entry.with_extension("lock"))
}

/// Removes what interrupted builds left, and builds beyond the budget, unless they are in use.
fn make_room() {
    let mut built = Vec::new();
    let paths = fs::read_dir(folder()).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| path.is_dir()) {
        let Some(entry) = Entry::lock_if_free(&path) else { continue };
        match entry.record() {
            Some(Record::Built { bytes, .. }) => {
                let used = fs::metadata(path.join(RECORD)).and_then(|record| record.modified());
                built.push((used.ok(), bytes, path));
            }
            Some(Record::Failed { .. }) => {}
            None => _ = entry.remove(),
        }
    }
    for entry in beyond(BUDGET_BYTES, built).filter_map(|path| Entry::lock_if_free(&path)) {
        let _ = entry.remove();
    }
}

/// The entries that do not fit in the budget, given their last use and size. The newest are kept.
fn beyond<T>(budget: u64, mut entries: Vec<(impl Ord, u64, T)>) -> impl Iterator<Item = T> {
    entries.sort_by(|a, b| b.0.cmp(&a.0));
    let mut total = 0;
    entries.into_iter().filter_map(move |(_, size, entry)| {
        total += size;
        (total > budget).then_some(entry)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_longest_unused_go_first() {
        let entries = vec![(2, 4, 'b'), (4, 5, 'd'), (1, 1, 'a'), (3, 5, 'c')];
        assert_eq!(String::from_iter(super::beyond(10, entries)), "ba");
    }
}
