//! Finding scenario files and the snapshots that belong to them.

mod files;
pub mod known;
pub mod large;
mod orphans;
pub mod shard;
pub mod snapshot;
pub mod variants;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};

use ttlsim_engine::Profile;

use self::files::{Files, Found, is_scenario};
use self::snapshot::Snapshot;
use crate::parallel;
use crate::scenario::{Scenario, read};

const SNAPSHOTS: &str = "snapshots";

/// A scenario with what is stored about it.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// Its `name` is never empty: it defaults to the file's stem.
    pub scenario: Scenario,
    pub path: PathBuf,
    /// How its snapshots' file names start: `STEM`, or `STEM.SLUG` if it shares its file.
    pub stem: String,
    pub snapshots: Vec<Stored>,
    pub built_in: bool,
    /// For a [variant](variants), the id of the case that it varies.
    pub varies: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Stored {
    pub path: PathBuf,
    /// The `P` of `STEM@P.snap`.
    pub label: Option<String>,
    pub snapshot: Snapshot,
}

/// A file that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    pub path: PathBuf,
    /// `:LINE:COLUMN: cause`, or as much of that as there is.
    rest: String,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.path.display(), self.rest)
    }
}

impl std::error::Error for LoadError {}

impl LoadError {
    fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), rest: format!(": {cause}") }
    }

    fn placed(path: &Path, place_and_cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), rest: format!(":{place_and_cause}") }
    }
}

impl Case {
    /// A name that stays the same from run to run: the path without its extension, and the slug.
    pub fn id(&self) -> String {
        let path = self.path.with_file_name(&self.stem);
        path.strip_prefix(".").unwrap_or(&path).to_string_lossy().replace('\\', "/")
    }

    /// Whether it is one of the [large] cases or a [variant](variants), which have no checks.
    pub fn is_generated(&self) -> bool {
        self.built_in && !self.scenario.has_checks()
    }

    /// Whether the text is part of its name, its path or one of its tags, in any case.
    pub fn matches(&self, filter: &str) -> bool {
        let filter = filter.to_lowercase();
        let has = |text: &str| text.to_lowercase().contains(&filter);
        has(&self.scenario.name)
            || has(&self.path.to_string_lossy())
            || self.scenario.tags.iter().any(|tag| has(tag))
    }

    /// The snapshot that counts: the plain one, or if a profile is asked for, one taken under it.
    /// One that is labelled as the profile was spelled comes first, so that it still counts when
    /// `redis-7.2` has come to mean a later patch.
    pub fn snapshot(&self, asked: Option<(&str, Profile)>) -> Option<&Stored> {
        let labelled = |label| self.snapshots.iter().find(|one| one.label.as_deref() == label);
        let Some((spelling, profile)) = asked else { return labelled(None) };
        let under = self.snapshots.iter().filter(|one| one.snapshot.profile == profile);
        labelled(Some(spelling)).or(under.max_by_key(|one| one.label.is_some()))
    }

    pub fn snapshot_path(&self, label: Option<&str>) -> PathBuf {
        let label = label.map(|label| format!("@{label}")).unwrap_or_default();
        self.path.with_file_name(SNAPSHOTS).join(format!("{}{label}.snap", self.stem))
    }
}

/// The scenarios in these files, and in the `.yaml` and `.yml` files under these folders.
pub fn load(paths: &[impl AsRef<Path>]) -> Result<Vec<Case>, Vec<LoadError>> {
    let found = files::find(paths).map_err(|error| vec![error])?;
    load_from(&Files::Disk, &found)
}

/// The scenarios among files that are built into the program, given by path and content.
pub fn load_built_in(all: &'static [(&str, &[u8])]) -> Result<Vec<Case>, Vec<LoadError>> {
    let paths = all.iter().map(|(path, _)| PathBuf::from(path));
    let (scenarios, snapshots) = paths.partition(|path| is_scenario(path));
    load_from(&Files::built_in(all), &Found { scenarios, snapshots })
}

fn load_from(files: &Files, found: &Found) -> Result<Vec<Case>, Vec<LoadError>> {
    let (paths, mut folders) = (&found.scenarios, HashMap::new());
    for folder in paths.iter().map(|path| path.with_file_name(SNAPSHOTS)) {
        folders.entry(folder).or_insert_with_key(|folder| snapshot_names(files, folder));
    }
    let loaded = parallel::map(paths.iter(), |path| {
        let names = &folders[&path.with_file_name(SNAPSHOTS)];
        load_file(files, path, names.as_ref().map_err(Clone::clone)?)
    });
    let (mut cases, mut errors) = (Vec::new(), Vec::new());
    for file in loaded {
        file.map_or_else(|error| errors.push(error), |all| cases.extend(all));
    }
    // The snapshots of a file that could not be read would all seem to be orphans.
    if errors.is_empty() {
        errors = orphans::find(files, found, &cases).unwrap_or_else(|error| vec![error]);
    }
    errors.extend(collisions(&cases));
    errors.dedup();
    if errors.is_empty() { Ok(cases) } else { Err(errors) }
}

/// The labels of the snapshots in a folder, by stem.
type SnapshotNames = BTreeMap<String, Vec<Option<String>>>;

fn snapshot_names(files: &Files, folder: &Path) -> Result<SnapshotNames, LoadError> {
    let mut names = SnapshotNames::new();
    for name in files.list(folder)?.iter().filter_map(|name| name.strip_suffix(".snap")) {
        let (stem, label) = match name.rsplit_once('@') {
            Some((stem, label)) if label.parse::<Profile>().is_ok() => (stem, Some(label.into())),
            _ => (name, None),
        };
        names.entry(stem.to_owned()).or_default().push(label);
    }
    Ok(names)
}

fn load_file(files: &Files, path: &Path, names: &SnapshotNames) -> Result<Vec<Case>, LoadError> {
    let content = files.read(path, read::MAX_FILE_BYTES + 1)?;
    let scenarios = read::scenarios(&content).map_err(|error| LoadError::placed(path, error))?;
    let file_stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let shared = scenarios.len() > 1;
    let mut cases = Vec::new();
    for (index, mut scenario) in scenarios.into_iter().enumerate() {
        let stem = match slug(&scenario.name) {
            _ if !shared => file_stem.to_string(),
            Some(slug) => format!("{file_stem}.{slug}"),
            None => format!("{file_stem}.{}", index + 1),
        };
        if scenario.name.is_empty() {
            scenario.name.clone_from(&stem);
        }
        let built_in = matches!(files, Files::BuiltIn(_));
        let mut case = Case { scenario, path: path.into(), stem, built_in, ..Case::default() };
        for label in names.get(&case.stem).into_iter().flatten() {
            let path = case.snapshot_path(label.as_deref());
            let snapshot = Snapshot::parse(&files.read(&path, usize::MAX)?)
                .map_err(|error| LoadError::placed(&path, error))?;
            case.snapshots.push(Stored { path, label: label.clone(), snapshot });
        }
        cases.push(case);
    }
    Ok(cases)
}

fn slug(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let slug = words.join("-");
    // File names end at 255 bytes.
    (!slug.is_empty()).then(|| slug[..slug.floor_char_boundary(120)].to_owned())
}

/// Case is ignored, as it is by the file systems that the snapshots may be checked out on.
fn collisions(cases: &[Case]) -> Vec<LoadError> {
    let mut owners = HashMap::new();
    let collision = |case| {
        let path = Case::snapshot_path(case, None);
        let first: &Case = owners.insert(path.to_string_lossy().to_lowercase(), case)?;
        let cause = format!(
            "{}:1: this scenario and the one at {}:{} would share the snapshot {}: rename one",
            case.scenario.line,
            first.path.display(),
            first.scenario.line,
            path.display()
        );
        Some(LoadError::placed(&case.path, cause))
    };
    cases.iter().filter_map(collision).collect()
}
