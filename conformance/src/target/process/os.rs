//! All that starting a server asks of the operating system beyond what `std` has everywhere.
//!
//! Linux can do all of it. Other Unix systems can start a server but not hold its clock, and the
//! rest can do neither.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

/// An open file or folder, and a path by which our children reach it for as long as it is open.
///
/// On Linux that path goes through `/proc`. It is short and has no spaces whatever `TMPDIR` is, as
/// the path of a socket and of a preloaded library must be.
pub struct Shared {
    pub file: File,
    pub path: PathBuf,
}

#[cfg(target_os = "linux")]
impl Shared {
    pub fn folder(path: &Path) -> io::Result<Self> {
        Self::through_proc(File::open(path)?)
    }

    /// A new file that exists only in memory, where no mount option forbids running it.
    pub fn memory(name: &str) -> io::Result<Self> {
        use rustix::fs::{MemfdFlags, memfd_create};
        Self::through_proc(memfd_create(name, MemfdFlags::CLOEXEC)?.into())
    }

    fn through_proc(file: File) -> io::Result<Self> {
        use std::os::fd::AsRawFd;
        let path = std::fs::canonicalize("/proc/self")?.join(format!("fd/{}", file.as_raw_fd()));
        Ok(Self { file, path })
    }
}

#[cfg(not(target_os = "linux"))]
impl Shared {
    pub fn folder(path: &Path) -> io::Result<Self> {
        Ok(Self { file: File::open(path)?, path: path.to_owned() })
    }

    pub fn memory(_: &str) -> io::Result<Self> {
        Err(needs("Linux"))
    }
}

#[cfg(not(target_os = "linux"))]
fn needs(system: &str) -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, format!("that needs {system}"))
}

#[cfg(unix)]
pub use unix::*;

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::FileExt;
    pub use std::os::unix::fs::symlink;
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, kill_process_group};

    use super::*;

    /// Starts the command in the process group of `leader`, or as the leader of a new one.
    pub fn spawn_in_group(command: &mut Command, leader: Option<&Child>) -> io::Result<Child> {
        command.process_group(leader.map_or(0, |child| child.id() as i32)).spawn()
    }

    /// The leader must not have been waited for, or its number may be someone else's by now.
    pub fn kill_group(leader: &Child) -> io::Result<()> {
        Ok(kill_process_group(Pid::from_child(leader), Signal::KILL)?)
    }

    /// Asks a child that has not been waited for to end.
    pub fn terminate(child: &mut Child) -> io::Result<()> {
        Ok(rustix::process::kill_process(Pid::from_child(child), Signal::TERM)?)
    }

    /// The signal that ended a process.
    pub fn fatal_signal(status: ExitStatus) -> Option<i32> {
        std::os::unix::process::ExitStatusExt::signal(&status)
    }

    pub fn overwrite(file: &File, bytes: &[u8]) -> io::Result<()> {
        write_at(file, bytes, 0)
    }

    pub fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }

    pub fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        file.read_exact_at(bytes, offset)
    }
}

#[cfg(not(unix))]
pub use other::*;

#[cfg(not(unix))]
mod other {
    use super::*;

    pub fn spawn_in_group(_: &mut Command, _: Option<&Child>) -> io::Result<Child> {
        Err(needs("Unix"))
    }

    pub fn kill_group(_: &Child) -> io::Result<()> {
        Err(needs("Unix"))
    }

    pub fn terminate(child: &mut Child) -> io::Result<()> {
        child.kill()
    }

    pub fn fatal_signal(_: ExitStatus) -> Option<i32> {
        None
    }

    pub fn symlink(_: &Path, _: &Path) -> io::Result<()> {
        Err(needs("Unix"))
    }

    pub fn overwrite(_: &File, _: &[u8]) -> io::Result<()> {
        Err(needs("Unix"))
    }

    pub fn write_at(_: &File, _: &[u8], _: u64) -> io::Result<()> {
        Err(needs("Unix"))
    }

    pub fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<()> {
        Err(needs("Unix"))
    }
}

/// Gives a process a number that all its descendants inherit, and that `/proc/PID/limits` shows.
///
/// The number is its soft limit on file locks, which Linux does not enforce. A variable would not do,
/// because Redis overwrites its environment with its process title.
#[cfg(target_os = "linux")]
pub fn mark(process: &Child, number: u64) -> io::Result<()> {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    let limit = Rlimit { current: Some(number), ..getrlimit(Resource::Locks) };
    Ok(prlimit(Some(Pid::from_child(process)), Resource::Locks, limit).map(drop)?)
}

#[cfg(not(target_os = "linux"))]
pub fn mark(_: &Child, _: u64) -> io::Result<()> {
    Err(needs("Linux"))
}
