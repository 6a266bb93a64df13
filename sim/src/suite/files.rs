//! The two places that a suite's files can be: on disk, or built into the program.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::LoadError;

/// How the name of a scenario file ends after a typo, or after a text editor has saved it. If
/// `a.yaml` is there too, `a.yaml.txt` is a note or some output.
const MISNAMED: &[&str] = &[".yaml.txt", ".yml.txt", ".yaml ", ".yml ", ".yam", ".yalm", ".ymal"];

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

pub fn is_snapshot(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("snap"))
}

/// What is the same for `a/b` and `./a/b`.
pub fn identity(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

#[derive(Default)]
pub struct Found {
    pub scenarios: Vec<PathBuf>,
    /// The `.snap` files under the folders that were searched.
    pub snapshots: Vec<PathBuf>,
}

/// The files named and the files under the folders named, each once. Hidden files, which editors
/// and archivers leave behind, are passed over.
pub fn find(paths: &[impl AsRef<Path>]) -> Result<Found, LoadError> {
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    for root in paths.iter().map(AsRef::as_ref) {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        let wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        for entry in walk.filter_entry(wanted) {
            let entry = entry.map_err(|error| {
                let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                LoadError::new(error.path().unwrap_or(root), cause)
            })?;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
            let list = if entry.file_type().is_dir() {
                continue;
            } else if entry.depth() == 0 || is_scenario(path) {
                &mut found.scenarios
            } else if is_snapshot(path) {
                &mut found.snapshots
            } else if MISNAMED.iter().any(|end| name.ends_with(end))
                && !path.with_extension("").is_file()
            {
                let cause = "this would not be run: end a scenario's name in `.yaml` or `.yml`";
                return Err(LoadError::new(path, cause));
            } else {
                continue;
            };
            if seen.insert(identity(path)) {
                list.push(entry.into_path());
            }
        }
    }
    Ok(found)
}
