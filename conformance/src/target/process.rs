//! Starting a server, ending it, and explaining why it no longer answers.
//!
//! A [`Program`] runs as a [`Process`] in a [`Scratch`] folder, which is removed even if ttlsim is
//! killed. A server that holds data of its own is refused, since scenarios would erase it.

mod install;
mod log;
pub mod os;
mod program;
mod scratch;
mod socket;
mod stop;
pub mod timeout;
mod user_data;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::process::{Child, ExitStatus, Stdio};
use std::time::Duration;

use ttlsim_engine::Reply;
use ttlsim_sim::judge::lacks::is_unknown_command;
use ttlsim_sim::run::target::TargetError;

pub use self::install::{cache_dir, install, is_installed};
pub use self::program::{Program, Recipe};
pub use self::scratch::Scratch;
pub use self::socket::{Address, Socket};
use self::timeout::{STARTUP, Timeout};
use super::{Result, Setting, cannot};
use crate::resp::Connection;

const LOG: &str = "log";

/// A connection can close this long before its process is seen to have ended.
const DYING: Duration = Duration::from_millis(300);

/// A running server. Dropping it ends the server and all that it started, and removes its files.
pub struct Process {
    child: Child,
    address: Address,
    scratch: Scratch,
    /// The name of the server in messages.
    pub(crate) name: String,
}

impl Process {
    /// Starts a server on the real clock, and waits until it answers.
    pub fn start(program: &Program, settings: &[Setting]) -> Result<Self> {
        Self::start_in(Scratch::new()?, program, settings, &[]).map_err(unavailable)
    }

    /// Also sets these environment variables. A server that does not come up counts as crashed.
    pub(crate) fn start_in(
        mut scratch: Scratch,
        program: &Program,
        settings: &[Setting],
        environment: &[(&str, OsString)],
    ) -> Result<Self> {
        let spawn = |scratch: &mut Scratch, settings: &[Setting]| {
            let (mut command, address) = program.command(scratch, settings)?;
            command.envs(environment.iter().cloned());
            let log = File::create(scratch.join(LOG))?;
            command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
            let child = match program.may_detach() {
                true => scratch.spawn_marked(&mut command)?,
                false => scratch.spawn(&mut command)?,
            };
            Ok((child, address))
        };
        let cannot_start = |error: io::Error| cannot(&format!("start `{program}`"), error);

        // From 7.0 `DEBUG` has to be enabled, by a setting that earlier releases refuse to start with.
        let with_debug = [settings, &[("enable-debug-command".into(), "yes".into())]].concat();
        let (child, address) = spawn(&mut scratch, &with_debug).map_err(cannot_start)?;
        let mut process = Self { child, address, scratch, name: "the server".to_owned() };
        let mut ready = process.await_answer();
        if ready.is_err() && program.takes_settings() && process.exit_status().is_some() {
            (process.child, process.address) =
                spawn(&mut process.scratch, settings).map_err(cannot_start)?;
            ready = process.await_answer();
        }
        if ready.is_ok() && !process.scratch.is_restored {
            ready = user_data::protect(&process.address, &process.scratch);
        }
        match ready {
            Ok(()) => Ok(process),
            Err(why) => Err(process.start_failure(program, &why)),
        }
    }

    pub(crate) fn start_failure(&self, program: &Program, why: &str) -> TargetError {
        let cause = format!("cannot start `{program}`: {why}");
        TargetError::Crashed { cause, log: self.log_tail() }
    }

    fn await_answer(&mut self) -> Result<(), String> {
        let mut timeout = Timeout::new(STARTUP);
        loop {
            if let Some(status) = self.exit_status() {
                return Err(format!("it ended ({status}) instead of serving in the foreground"));
            }
            match self.address.connect().and_then(|socket| Connection::new(socket).call(["PING"])) {
                Ok(Reply::Error(error)) if error.starts_with(b"LOADING") => {}
                // A replica that serves no stale data has started all the same.
                Ok(Reply::Error(error)) if error.starts_with(b"MASTERDOWN") => return Ok(()),
                // A server may accept connections before it has registered its commands.
                Ok(Reply::Error(error)) if is_unknown_command(&error) && timeout.pause() => {
                    continue;
                }
                Ok(error @ Reply::Error(_)) => return Err(format!("it answers PING with {error}")),
                Ok(_) => return Ok(()),
                Err(error) if error.kind() == ErrorKind::TimedOut => {
                    return Err("it does not answer PING".to_owned());
                }
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    return Err(error.to_string());
                }
                Err(_) => {}
            }
            if !timeout.pause() {
                return Err("it does not listen where it was told to".to_owned());
            }
        }
    }

    pub fn address(&self) -> &Address {
        &self.address
    }

    pub fn connect(&mut self) -> Result<Connection<Socket>> {
        self.address.connect().map(Connection::new).map_err(|error| match error.kind() {
            ErrorKind::ConnectionRefused | ErrorKind::TimedOut => self.failure(&error),
            // We may have run out of descriptors, which is not the server's fault.
            _ => {
                self.ended().unwrap_or_else(|| cannot(&format!("connect to {}", self.name), error))
            }
        })
    }

    /// Turns a failed connection into a crash or a hang, with the end of the log.
    pub fn failure(&mut self, error: &io::Error) -> TargetError {
        let what = match error.kind() {
            ErrorKind::TimedOut if self.exit_status().is_none() => {
                return self.hung("stopped answering");
            }
            ErrorKind::InvalidData => format!("broke the protocol: {error}"),
            _ => match self.await_exit() {
                Some(status) => format!("crashed ({status})"),
                None => "closed the connection".to_owned(),
            },
        };
        TargetError::Crashed { cause: format!("{} {what}", self.name), log: self.log_tail() }
    }

    /// The crash, if the process has exited.
    pub fn ended(&mut self) -> Option<TargetError> {
        self.exit_status().map(|_| self.failure(&ErrorKind::BrokenPipe.into()))
    }

    pub(crate) fn hung(&self, what: &str) -> TargetError {
        TargetError::Hung { cause: format!("{} {what}", self.name), log: self.log_tail() }
    }

    /// Fails if a server that was told to stop exits with an error. A wrapper may keep running.
    pub(crate) fn await_clean_exit(&mut self) -> Result<()> {
        match self.await_exit() {
            Some(status) if !status.success() => Err(self.failure(&ErrorKind::BrokenPipe.into())),
            _ => Ok(()),
        }
    }

    fn await_exit(&mut self) -> Option<ExitStatus> {
        let mut timeout = Timeout::new(DYING);
        while self.exit_status().is_none() && timeout.pause() {}
        self.exit_status()
    }

    fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Moves what the server has persisted to where it outlives this process.
    pub(crate) fn take_files(&self) -> Result<Scratch> {
        let mut next = Scratch::new()?;
        next.is_restored = true;
        fs::rename(self.scratch.data(), next.data())
            .map_err(|error| cannot(&format!("keep the files of {}", self.name), error))?;
        Ok(next)
    }

    /// Removes the snapshots that it has saved so far.
    pub(crate) fn forget_snapshots(&self) -> Result<()> {
        let remove = || {
            for entry in fs::read_dir(self.scratch.data())? {
                let path = entry?.path();
                if path.extension().is_some_and(|extension| extension == "rdb") {
                    fs::remove_file(path)?;
                }
            }
            Ok(())
        };
        remove()
            .map_err(|error: io::Error| cannot(&format!("clear the files of {}", self.name), error))
    }
}

/// Turns a crash or a hang outside any scenario into the error that ends the run.
pub(super) fn unavailable(error: TargetError) -> TargetError {
    match error {
        TargetError::Crashed { cause, log } | TargetError::Hung { cause, log } => {
            TargetError::Unavailable(format!("{cause}\n{log}").trim_end().to_owned())
        }
        other => other,
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
