//! Snapshots that bind to no scenario.
//!
//! A snapshot is found by its name. Renaming a file or a document, or adding a second document to a
//! file, changes that name, and the old snapshot must not stop counting unnoticed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::files::{Files, Found, identity, is_snapshot};
use super::snapshot::Snapshot;
use super::{Case, LoadError, SNAPSHOTS};

/// Enough of a file to tell whether it is one of our snapshots or another tool's.
const HEAD_BYTES: usize = 64 << 10;

/// An error for each unused snapshot that is named after a loaded file or is under a searched folder.
pub fn find(files: &Files, found: &Found, cases: &[Case]) -> Result<Vec<LoadError>, LoadError> {
    let used = cases.iter().flat_map(|case| &case.snapshots);
    let mut settled: HashSet<_> = used.map(|stored| identity(&stored.path)).collect();
    let mut errors = Vec::new();

    let mut by_folder = BTreeMap::<_, Stems>::new();
    for path in &found.scenarios {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        by_folder.entry(path.with_file_name(SNAPSHOTS)).or_default().insert(stem, path);
    }
    let loaded: BTreeSet<_> = found.scenarios.iter().collect();
    for (folder, stems) in &by_folder {
        for name in files.list(folder)? {
            let path = folder.join(&name);
            if is_snapshot(&path)
                && !settled.contains(&identity(&path))
                && let Some(owner) = owner(files, folder, &name, stems)
                && loaded.contains(&owner)
            {
                let cause = format!(
                    "this snapshot belongs to no document in {} (was one renamed, added or \
                     removed, or is its name misspelt?): rename it or delete it",
                    owner.display()
                );
                errors.push(LoadError::new(&path, cause));
                settled.insert(identity(&path));
            }
        }
    }

    for path in found.snapshots.iter().filter(|path| !settled.contains(&identity(path))) {
        if Snapshot::parse(&files.read(path, HEAD_BYTES)?).is_ok() {
            let cause = "this snapshot belongs to no scenario (was the file renamed, moved or \
                         deleted?): `STEM.yaml` has `snapshots/STEM.snap`, so rename it or delete it";
            errors.push(LoadError::new(path, cause));
        }
    }
    Ok(errors)
}

/// The loaded files of one folder, by stem in lower case.
type Stems<'p> = BTreeMap<String, &'p PathBuf>;

/// The scenario file whose stem is the longest start of a snapshot's name, up to a `.` or an `@`.
fn owner(files: &Files, folder: &Path, name: &str, loaded: &Stems) -> Option<PathBuf> {
    name.rmatch_indices(['.', '@']).find_map(|(end, _)| {
        let stem = &name[..end];
        let beside =
            ["yaml", "yml"].map(|extension| folder.with_file_name(format!("{stem}.{extension}")));
        let exact = beside.into_iter().find(|path| files.exists(path));
        exact.or_else(|| loaded.get(&stem.to_lowercase()).map(|&path| path.clone()))
    })
}
