//! The two places that a suite's files can be: on disk, or built into the program.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{LoadError, SNAPSHOTS};

pub enum Files {
    Disk,
    BuiltIn(HashMap<&'static Path, &'static [u8]>),
}

impl Files {
    pub fn built_in(all: &'static [(&str, &[u8])]) -> Self {
        Self::BuiltIn(all.iter().map(|&(path, content)| (Path::new(path), content)).collect())
    }

    pub fn exists(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.exists(),
            Self::BuiltIn(all) => all.contains_key(path),
        }
    }

    /// Up to `limit` bytes of a file.
    pub fn read(&self, path: &Path, limit: usize) -> Result<Cow<'static, [u8]>, LoadError> {
        let mut content = Vec::with_capacity(4096);
        let read = match self {
            Self::BuiltIn(all) => return Ok(all[path].into()),
            Self::Disk => {
                fs::File::open(path).and_then(|f| f.take(limit as u64).read_to_end(&mut content))
            }
        };
        read.map(|_| content.into()).map_err(|error| LoadError::new(path, error))
    }

    /// The sorted names of the files in a folder, which need not exist.
    pub fn list(&self, folder: &Path) -> Result<Vec<String>, LoadError> {
        let names: io::Result<Vec<_>> = match self {
            Self::Disk if !folder.is_dir() => Ok(Vec::new()),
            Self::Disk => {
                fs::read_dir(folder).and_then(|all| all.map(|e| Ok(e?.file_name())).collect())
            }
            Self::BuiltIn(all) => {
                let inside = all.keys().filter(|path| path.parent() == Some(folder));
                Ok(inside.filter_map(|path| path.file_name().map(Into::into)).collect())
            }
        };
        let names = names.map_err(|error| LoadError::new(folder, error))?;
        let mut names: Vec<_> =
            names.iter().map(|name| name.to_string_lossy().into_owned()).collect();
        names.sort();
        Ok(names)
    }
}

pub fn is_scenario(path: &Path) -> bool {
    path.extension()
        .is_some_and(|x| x.eq_ignore_ascii_case("yaml") || x.eq_ignore_ascii_case("yml"))
}

/// The files named and the scenario files under the folders named, each once. Hidden files, which
/// editors and archivers leave behind, are passed over.
pub fn find(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>, LoadError> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for root in paths.iter().map(AsRef::as_ref) {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        let wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name == SNAPSHOTS)
        };
        for entry in walk.filter_entry(wanted) {
            let entry = entry.map_err(|error| {
                let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                LoadError::new(error.path().unwrap_or(root), cause)
            })?;
            let path = entry.path();
            if !entry.file_type().is_dir()
                && (entry.depth() == 0 || is_scenario(path))
                && seen.insert(std::path::absolute(path).unwrap_or_else(|_| path.into()))
            {
                found.push(entry.into_path());
            }
        }
    }
    Ok(found)
}
