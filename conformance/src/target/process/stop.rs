//! Ending a server by a signal, as a service manager does.

use std::fs;

use super::Process;
use super::os::fatal_signal;
use super::timeout::{SILENCE, Timeout};
use crate::target::Result;

const SIGTERM: i32 = 15;
const SIGKILL: i32 = 9;

/// What `/proc/PID/stat` says of a process.
struct Status {
    parent: u32,
    has_exited: bool,
}

impl Process {
    /// Sends SIGTERM, and waits until the server has exited. Dying of any other signal is a crash.
    pub(crate) fn terminate(&mut self) -> Result<()> {
        self.signal_and_wait(SIGTERM)
    }

    pub(crate) fn kill(&mut self) -> Result<()> {
        self.signal_and_wait(SIGKILL)
    }

    /// The signal goes to all descendants too, since a wrapper may not pass it on.
    fn signal_and_wait(&mut self, signal: i32) -> Result<()> {
        if let Some(crash) = self.ended() {
            return Err(crash);
        }
        let family = with_descendants(self.child.id());
        family.iter().for_each(|&pid| send(pid, signal));
        let mut timeout = Timeout::new(SILENCE);
        while family.iter().any(|&pid| status(pid).is_some_and(|status| !status.has_exited)) {
            if !timeout.pause() {
                return Err(self.hung("did not exit on SIGTERM"));
            }
        }
        match self.await_exit().and_then(fatal_signal) {
            Some(fatal) if fatal != signal => self.ended().map_or(Ok(()), Err),
            _ => Ok(()),
        }
    }
}

fn status(pid: u32) -> Option<Status> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // The state, the parent and the number of threads are fields 0, 1 and 17 after the name.
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let has_exited = fields[0] == "Z" && *fields.get(17)? == "1";
    Some(Status { parent: fields.get(1)?.parse().ok()?, has_exited })
}

fn with_descendants(root: u32) -> Vec<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let parents: Vec<_> = pids.filter_map(|pid| Some((pid, status(pid)?.parent))).collect();
    let (mut family, mut visited) = (vec![root], 0);
    while let Some(&member) = family.get(visited) {
        family.extend(parents.iter().filter(|(_, parent)| *parent == member).map(|(pid, _)| pid));
        visited += 1;
    }
    family
}

#[cfg(unix)]
fn send(pid: u32, signal: i32) {
    use rustix::process::{Pid, Signal, kill_process};
    if let (Some(pid), Some(signal)) = (Pid::from_raw(pid as i32), Signal::from_named_raw(signal)) {
        // The process may have exited since it was listed.
        let _ = kill_process(pid, signal);
    }
}

#[cfg(not(unix))]
fn send(_: u32, _: i32) {}
