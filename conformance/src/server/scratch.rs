//! A folder and a process group that end when we do, however that is.
//!
//! No code of ours runs after SIGKILL, so a shell stands guard. It leads the group and waits on a
//! pipe that only we hold open. When the pipe closes it removes the folder and kills the group.
//!
//! A server can leave the group, as one under `timeout` does. So the guard also spoils the page that
//! held clocks are read from, and the clock library ends any process that finds it so.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, io};

use tempfile::TempDir;
use ttlsim_sim::target::TargetError;

use super::Result;
use super::os::{self, Shared};

/// The folder goes first because the guard dies with its group. A server that is still writing can
/// spoil one attempt to remove it.
const GUARD: &str =
    r#"trap '' HUP INT TERM; read _; printf "$1"; rm -rf "$0" || rm -rf "$0"; kill -9 0"#;

/// Fills the page with readings that no clock reaches.
const SPOILED_PAGE: &str = "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz";

pub struct Scratch {
    guard: Child,
    shared: Shared,
    clock_page: Option<Shared>,
    folder: TempDir,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        Self::create().map_err(|error| {
            TargetError::Unavailable(format!("cannot make a scratch folder for a server: {error}"))
        })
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

        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD]).arg(folder.path()).arg(SPOILED_PAGE).env_clear();
        guard
            .stdin(Stdio::piped())
            .stdout(page.map_or_else(Stdio::null, Stdio::from))
            .stderr(Stdio::null());
        let guard = os::spawn_in_group(&mut guard, None)?;
        let scratch = Self { guard, shared, clock_page, folder };
        fs::create_dir(scratch.data())?;
        Ok(scratch)
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.shared.path.join(name)
    }

    /// The folder for what a server persists.
    pub fn data(&self) -> PathBuf {
        self.join("data")
    }

    /// The page from which its processes read their held clocks, where the system has such things.
    pub(super) fn clock_page(&self) -> Option<&Shared> {
        self.clock_page.as_ref()
    }

    /// Starts a process that ends with this value, as do its descendants.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        os::spawn_in_group(command, Some(&self.guard))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // In the guard's order, so that it can take over at any point. `TempDir` has another try.
        let _ = self.clock_page().map(|page| os::overwrite(&page.file, SPOILED_PAGE.as_bytes()));
        let _ = fs::remove_dir_all(self.folder.path());
        let _ = os::kill_group(&self.guard);
        let _ = self.guard.wait();
    }
}
