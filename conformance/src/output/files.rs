//! Writing reports, and checking before any work is done that no report overwrites an input.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use same_file::is_same_file;
use walkdir::{DirEntry, WalkDir};

use crate::exit::Error;

/// Scenarios, known differences and snapshots have these.
const INPUT_EXTENSIONS: [&str; 3] = ["yaml", "yml", "snap"];

/// The most symbolic links that Linux follows in one path.
const MAX_LINKS: usize = 40;

const MAX_WORDS_IN_A_FILE_NAME: usize = 8;

/// An option such as `--json`, and the file that it names if it was given.
pub type Output<'a> = (&'static str, &'a Option<PathBuf>);

/// Refuses outputs that would overwrite an input or each other, and then removes their old
/// versions, so that a run which ends early leaves no earlier run's report.
///
/// `inputs` are the other files that the command uses, and the folders that it searches.
pub fn claim(
    outputs: &[Output],
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<(), Error> {
    // A device or a pipe has no content to lose.
    let is_file = |path: &&Path| fs::metadata(path).map_or(true, |found| found.is_file());
    let given = outputs.iter().map(|(flag, path)| Some((*flag, path.as_deref().filter(is_file)?)));
    let outputs: Vec<_> = given.flatten().collect();
    if outputs.is_empty() {
        return Ok(());
    }
    let inputs: Vec<_> = inputs.into_iter().flat_map(|root| files_at(root.as_ref())).collect();
    for (index, &(flag, path)) in outputs.iter().enumerate() {
        let (shown, resolved) = (path.display(), resolve(path));
        let is_same = |other: &Path| match other.metadata() {
            Ok(found) => found.is_file() && is_same_file(&resolved, other).unwrap_or(false),
            Err(_) => resolved == resolve(other),
        };
        let refusal = if let Some(input) = inputs.iter().find(|input| is_same(input)) {
            format!("{flag} {shown} would overwrite {}, which this command uses", input.display())
        } else if is_named_as_input(path) || is_named_as_input(&resolved) {
            // The shell turns `--junit cases/*.yaml` into a report and one scenario fewer.
            format!(
                "{flag} {shown} names a scenario or a snapshot: put the report's name after {flag}"
            )
        } else if let Some((other, _)) = outputs[..index].iter().find(|other| is_same(other.1)) {
            format!("{other} and {flag} name the same file")
        } else {
            continue;
        };
        return Err(Error::usage(refusal));
    }
    outputs.into_iter().try_for_each(|(_, path)| remove_old(path))
}

/// Writes a file that the user asked for, and the folders above it.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, content)).map_err(|error| cannot_write(path, &error))
}

/// A path named for the finding, and the content for it. No file with other content is overwritten.
pub fn place(folder: &Path, name: &str, content: impl Fn(&Path) -> String) -> (PathBuf, String) {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem =
        words.take(MAX_WORDS_IN_A_FILE_NAME).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    let names = [format!("{stem:.80}.yaml")]
        .into_iter()
        .chain((2..).map(|n| format!("{stem:.80}-{n}.yaml")));
    let mut places = names.map(|name| folder.join(name)).map(|path| (content(&path), path));
    let is_free = |(content, path): &(String, PathBuf)| {
        !path.exists() || fs::read(path).is_ok_and(|old| old == content.as_bytes())
    };
    let (content, path) = places.find(is_free).expect("the names do not run out");
    (path, content)
}

/// One line of comment for a YAML file.
pub fn comment(text: &str) -> String {
    format!(
        "# {}\n",
        text.replace(|c: char| c.is_control() || (c.is_whitespace() && c != ' '), " ")
    )
}

fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::usage(format!("cannot write {}: {error}", path.display()))
}

/// A link, or a file that is mounted into a container, stays in place and is left empty.
fn remove_old(path: &Path) -> Result<(), Error> {
    if path.exists() {
        File::create(path).map_err(|error| cannot_write(path, &error))?;
        if !path.is_symlink() {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

fn is_named_as_input(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    INPUT_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The path itself, and if it is a folder, the scenarios and snapshots under it.
fn files_at(root: &Path) -> Vec<PathBuf> {
    let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    let under = walk.filter_entry(is_visible).flatten().map(DirEntry::into_path);
    under.filter(|path| is_named_as_input(path)).chain([root.to_owned()]).collect()
}

/// Where a write to the path would land. Neither the file nor its folders need exist.
fn resolve(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        if part == std::path::Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        for _ in 0..MAX_LINKS {
            let Ok(target) = resolved.read_link() else { break };
            resolved.pop();
            resolved.push(target);
        }
        if let (Some(Ok(folder)), Some(name)) =
            (resolved.parent().map(Path::canonicalize), resolved.file_name())
        {
            resolved = folder.join(name);
        }
    }
    resolved
}
