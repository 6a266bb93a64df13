//! Installing a release from conda-forge into a cache.
//!
//! A conda environment cannot be moved, so each is made in its final place, under a lock, and counts
//! only once it has been marked as complete.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, io};

use ttlsim_engine::Release;

use super::Scratch;
use crate::target::{Result, cannot};

const INSTALLERS: [&str; 3] = ["micromamba", "mamba", "conda"];
const COMPLETE: &str = ".complete";

/// Where releases are kept: `TTLSIM_CACHE`, or else `ttlsim` in the user's cache folder.
pub fn cache_dir() -> PathBuf {
    let chosen = env::var_os("TTLSIM_CACHE").and_then(|dir| std::path::absolute(dir).ok());
    chosen.unwrap_or_else(|| dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("ttlsim"))
}

/// Whether [`install`] would return at once.
pub fn is_installed(release: Release) -> bool {
    prefix(release).join(COMPLETE).exists() && binary(release).exists()
}

/// The server binary of a release, installed first if need be.
pub fn install(release: Release) -> Result<PathBuf> {
    if !is_installed(release) {
        create(release).map_err(|error| cannot(&format!("install {release}"), error))?;
    }
    Ok(binary(release))
}

fn create(release: Release) -> io::Result<()> {
    let installer = INSTALLERS.iter().find_map(|name| which::which(name).ok());
    let installer = installer.ok_or(io::Error::other(
        "that needs micromamba, mamba or conda on PATH. Install one of them, or give the path of a \
         server binary as the target",
    ))?;
    let cache = cache_dir();
    let lock = fs::create_dir_all(&cache).and_then(|()| File::create(cache.join(".lock")));
    let lock = lock.map_err(|error| io::Error::other(format!("{}: {error}", cache.display())))?;
    lock.lock()?;
    if is_installed(release) {
        return Ok(());
    }
    let prefix = prefix(release);
    if prefix.exists() {
        fs::remove_dir_all(&prefix)?;
    }

    let Release { major, minor, patch, .. } = release;
    let scratch = Scratch::new().map_err(io::Error::other)?;
    let mut command = Command::new(&installer);
    command
        .args(["create", "--yes", "--override-channels", "--channel", "conda-forge"])
        .arg("--prefix")
        .arg(&prefix)
        .arg(format!("{}=={major}.{minor}.{patch}", package(release)))
        // If we are killed, the installer keeps the lock until it has ended too.
        .stdin(lock.try_clone()?)
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let output = scratch.spawn(&mut command)?.wait_with_output()?;
    if !output.status.success() || !binary(release).exists() {
        let _ = fs::remove_dir_all(&prefix);
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(io::Error::other(format!("{} says:\n{}", installer.display(), said.trim())));
    }
    fs::write(prefix.join(COMPLETE), [])
}

/// The name of both the package and the binary in it.
fn package(release: Release) -> String {
    format!("{}-server", release.family.name())
}

fn prefix(release: Release) -> PathBuf {
    cache_dir().join(release.to_string())
}

fn binary(release: Release) -> PathBuf {
    prefix(release).join("bin").join(package(release))
}
