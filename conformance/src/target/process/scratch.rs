//! A folder and a process group that are removed when ttlsim exits, even by SIGKILL.
//!
//! No code of ours runs after SIGKILL, so a shell stands guard. It leads the group and waits on a
//! pipe that only we hold open. When the pipe closes it removes the folder and kills the group.
//!
//! A server can leave the group, as a daemon or one under `timeout` does. So a server's processes
//! carry a [mark](os::mark), and the guard kills all that have it. The guard also spoils the page that
//! held clocks are read from, and the clock library ends any process that finds it so.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, io};

use tempfile::TempDir;

use super::os::{self, Shared};
use crate::target::{Result, cannot};

/// The folder goes first because the guard dies with its group. A server that is still writing can
/// spoil an attempt to remove it. Marked processes are sought until no new one turns up.
const GUARD: &str = r#"
trap '' HUP INT TERM; read _; printf "$1"; rm -rf "$0" || rm -rf "$0"
while found=$(grep -ls "^Max file locks  *$2 " /proc/[0-9]*/limits); [ "$found" != "$last" ]; do
    for file in $found; do file=${file%/limits}; kill -9 "${file#/proc/}"; done
    last=$found
done
[ -e "$0" ] && rm -rf "$0"
kill -9 0"#;

/// Holds a program back until it has been marked, so that it starts no process without the mark.
/// Then runs it, through the tracer if that is to hold its clocks.
const GATE: &str = r#"read _ && exec $TTLSIM_TRACER "$0" "$@" </dev/null"#;

/// Overwrites the clock page with readings so large that the clock library kills its process.
const SPOILED_PAGE: &str = "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz";

pub struct Scratch {
    guard: Child,
    shared: Shared,
    clock_page: Option<Shared>,
    folder: TempDir,
    mark: u64,
    /// Whether any process has been given the mark.
    has_marked: bool,
    /// Whether its data folder comes from an earlier server of ours.
    pub(crate) is_restored: bool,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        Self::create().map_err(|error| cannot("make a scratch folder for a server", error))
    }

    fn create() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        // The server's socket is in here, and whoever reaches that can run code as us.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("ttlsim-").tempdir()?;
        let shared = Shared::folder(folder.path())?;
        let clock_page = Shared::memory("ttlsim-clock").ok();
        let page = clock_page.as_ref().map(|page| page.file.try_clone()).transpose()?;

        let mark = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))? >> 2 | 1;
        let mut guard = Command::new("/bin/sh");
        guard
            .args(["-c", GUARD])
            .arg(folder.path())
            .args([SPOILED_PAGE, &mark.to_string()])
            .env_clear();
        guard
            .stdin(Stdio::piped())
            .stdout(page.map_or_else(Stdio::null, Stdio::from))
            .stderr(Stdio::null());
        let guard = os::spawn_in_group(&mut guard, None)?;
        // If we are another ttlsim's server, our guard must outlive that one's sweep. Marks are odd.
        let _ = os::mark(&guard, mark - 1);
        let scratch =
            Self { guard, shared, clock_page, folder, mark, has_marked: false, is_restored: false };
        fs::create_dir(scratch.data())?;
        Ok(scratch)
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.shared.path.join(name)
    }

    pub(crate) fn contains(&self, path: &Path) -> bool {
        let [own, path] = [self.folder.path(), path].map(fs::canonicalize);
        own.is_ok_and(|own| path.is_ok_and(|path| path.starts_with(own)))
    }

    /// The folder for what a server persists.
    pub fn data(&self) -> PathBuf {
        self.join("data")
    }

    /// The page from which its processes read their held clocks, where the system has such things.
    pub(crate) fn clock_page(&self) -> Option<&Shared> {
        self.clock_page.as_ref()
    }

    /// Starts a process that ends with this value, as do its descendants.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        os::spawn_in_group(command, Some(&self.guard))
    }

    /// A command for [`spawn_marked`](Self::spawn_marked).
    pub(crate) fn gated(program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", GATE]).arg(program);
        command
    }

    /// Starts a [gated](Self::gated) command, whose descendants end even if they leave the group.
    pub(crate) fn spawn_marked(&mut self, command: &mut Command) -> io::Result<Child> {
        let mut child = self.spawn(command.stdin(Stdio::piped()))?;
        // Where there are no marks, the process group is all that can be killed.
        self.has_marked |= os::mark(&child, self.mark).is_ok();
        child.stdin.take().expect("it is piped").write_all(b"\n")?;
        Ok(child)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.has_marked
            && self.guard.stdin.as_mut().is_some_and(|pipe| pipe.write_all(b"\n").is_ok())
        {
            let _ = self.guard.wait();
            return;
        }
        // The same order as the guard's, so that it can finish the job if ttlsim is killed here.
        let _ = self.clock_page().map(|page| os::overwrite(&page.file, SPOILED_PAGE.as_bytes()));
        let _ = fs::remove_dir_all(self.folder.path());
        let _ = os::kill_group(&self.guard);
        let _ = self.guard.wait();
    }
}
