//! The user's repository, which is only ever read, and checkouts of its commits elsewhere.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use ttlsim_sim::search::History;

use crate::exit::Error;
use crate::target::process::Scratch;

/// Set when we are run from a hook or an alias. They would turn any git command, ours or the
/// build's, on the user's own checkout.
const REDIRECTIONS: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
];

/// Lists the commit's files that the working tree lacks, and fails if there are any. `git checkout`
/// leaves out a file whose content it cannot read, and still exits with 0.
const NO_FILE_IS_MISSING: [&str; 6] =
    ["diff-index", "--exit-code", "--name-status", "--diff-filter=D", "HEAD", "--"];

/// Runs a program in a folder, in a process group that ends with it or with us.
pub fn run(
    folder: &Path,
    program: &str,
    args: impl IntoIterator<Item = impl AsRef<OsStr>>,
    log: &File,
) -> Result<ExitStatus, Error> {
    let scratch = Scratch::new()?;
    let mut command = command(folder, program);
    let run = || {
        command.args(args).stdout(log.try_clone()?).stderr(log.try_clone()?);
        scratch.spawn(&mut command)?.wait()
    };
    run().map_err(|error| Error::unavailable(format!("cannot run {program}: {error}")))
}

fn command(folder: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    // Outside the terminal's foreground group, a prompt for a password would wait for ever.
    command.current_dir(folder).stdin(Stdio::null()).env("GIT_TERMINAL_PROMPT", "0");
    REDIRECTIONS.iter().for_each(|name| _ = command.env_remove(name));
    command
}

/// Runs git, and returns its standard output, or its standard error as the error.
fn ask(folder: &Path, args: &[&str]) -> Result<String, Error> {
    let output = command(folder, "git").arg("--no-optional-locks").args(args).output();
    let output = output.map_err(|error| Error::usage(format!("cannot run git: {error}")))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(Error::usage(format!("{}: {}", folder.display(), text(&output.stderr)))),
    }
}

pub struct Repository {
    /// The folder that the user named, as an absolute path.
    pub folder: PathBuf,
    /// Where that is within the working tree.
    pub prefix: PathBuf,
    /// The `.git` folder with the objects.
    store: PathBuf,
}

impl Repository {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let folder = fs::canonicalize(folder)
            .map_err(|error| Error::usage(format!("{}: {error}", folder.display())))?;
        let store = folder.join(ask(&folder, &["rev-parse", "--git-common-dir"])?);
        let prefix = ask(&folder, &["rev-parse", "--show-prefix"])?.into();
        Ok(Self { folder, prefix, store })
    }

    /// The full hash of a revision's commit.
    pub fn resolve(&self, revision: &str) -> Result<String, Error> {
        let verify =
            |name: &str| ask(&self.folder, &["rev-parse", "--verify", "--end-of-options", name]);
        // In two steps, because `:/text` would take a suffix as part of its text.
        verify(revision).and_then(|object| verify(&format!("{object}^{{commit}}"))).map_err(|_| {
            Error::usage(format!("`{revision}` is not a commit in {}", self.folder.display()))
        })
    }

    /// The history that leads to two commits, and the hash of each commit in it.
    pub fn history(&self, [a, b]: &[String; 2]) -> Result<(History, Vec<String>), Error> {
        let args = ["rev-list", "--parents", "--topo-order", "--reverse", a, b, "--"];
        let listing = ask(&self.folder, &args)?;
        let (mut places, mut hashes, mut parents) = (HashMap::new(), Vec::new(), Vec::new());
        for line in listing.lines() {
            let (hash, rest) = line.split_once(' ').unwrap_or((line, ""));
            parents
                .push(rest.split(' ').filter_map(|parent| places.get(parent).copied()).collect());
            places.insert(hash, hashes.len());
            hashes.push(hash.to_owned());
        }
        Ok((History::new(parents), hashes))
    }

    /// A commit in one of `git log`'s formats.
    pub fn describe(&self, commit: &str, format: &str) -> String {
        let format = format!("--format={format}");
        let args = ["log", "-1", "--no-show-signature", &format, commit, "--"];
        crate::output::terminal::inert(
            &ask(&self.folder, &args).unwrap_or_else(|_| commit.to_owned()),
        )
    }

    /// Whether this commit is checked out, with changes to tracked files on top.
    pub fn has_edits_on(&self, commit: &str) -> bool {
        let status = || ask(&self.folder, &["status", "--porcelain", "--untracked-files=no"]);
        self.resolve("HEAD").is_ok_and(|head| head == commit)
            && status().is_ok_and(|status| !status.is_empty())
    }

    /// A hash of the text that will be the same in every later release.
    pub fn digest(&self, text: &str) -> Result<String, Error> {
        let scratch = Scratch::new()?;
        let path = scratch.join("text");
        crate::output::files::write_file(&path, text)?;
        ask(&self.folder, &["hash-object", "--no-filters", &path.to_string_lossy()])
    }

    /// Makes `tree` a clone at this commit, submodules included. If it is not whole, `log` says why.
    pub fn check_out(&self, commit: &str, tree: &Path, log: &File) -> Result<bool, Error> {
        check_out(&self.store, commit, tree, log)
    }
}

fn check_out(store: &Path, commit: &str, tree: &Path, log: &File) -> Result<bool, Error> {
    fs::create_dir_all(tree).map_err(|e| Error::unavailable(format!("{}: {e}", tree.display())))?;
    let git = |args: &[&str]| {
        let args = ["-c", "core.hooksPath=/dev/null"].iter().chain(args);
        run(tree, "git", args, log).map(|status| status.success())
    };
    // The clone borrows the user's objects, so it is quick and has every commit that they have.
    let source = store.to_string_lossy();
    if !git(&["clone", "-q", "--shared", "--no-checkout", "--origin=origin", &source, "."])? {
        return Ok(false);
    }
    // Relative submodule URLs, and what a partial clone lacks, are found by way of their remotes.
    for (key, value) in settings(store, "config", r"^remote\..*\.(url|promisor)$") {
        git(&["config", &key, &value])?;
    }
    // A shallow repository is cloned by its branches alone.
    if !has(tree, commit) {
        git(&["fetch", "-q", "--update-shallow", &source, commit])?;
    }
    if !git(&["checkout", "-q", "--detach", "--no-recurse-submodules", commit])?
        || !git(&NO_FILE_IS_MISSING)?
    {
        return Ok(false);
    }
    for (key, path) in settings(tree, ".gitmodules", r"^submodule\..*\.path$") {
        let Ok(pinned) = ask(tree, &["rev-parse", &format!("HEAD:{path}")]) else { continue };
        let name = &key["submodule.".len()..key.len() - ".path".len()];
        let local = store.join("modules").join(name);
        let done = match has(&local, &pinned) {
            true => check_out(&local, &pinned, &tree.join(&path), log)?,
            false => {
                let each = ["submodule", "foreach", "-q", "--recursive", "git"];
                git(&["submodule", "update", "--init", "--recursive", "--", &path])?
                    && git(&[&each[..], &NO_FILE_IS_MISSING].concat())?
            }
        };
        if !done {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has(repository: &Path, commit: &str) -> bool {
    ask(repository, &["cat-file", "-e", commit]).is_ok()
}

/// The keys that match in one of git's configuration files, with their values.
fn settings(folder: &Path, file: &str, pattern: &str) -> Vec<(String, String)> {
    let found = ask(folder, &["config", "-z", "--file", file, "--get-regexp", pattern]);
    let found = found.unwrap_or_default();
    let pairs = found.split('\0').filter_map(|entry| entry.split_once('\n'));
    pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}
