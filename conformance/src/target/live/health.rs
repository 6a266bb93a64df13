//! Noticing that the server has crashed, hung or restarted, and removing our keys even then.

use std::io::{self, ErrorKind};

use ttlsim_engine::{Bytes, Reply};
use ttlsim_sim::run::target::TargetError;

use super::{Identity, Live, locked};
use crate::exit::{Error, Exit};

impl Live {
    /// Fails once the server has crashed or hung.
    pub(super) fn check(&self) -> Result<(), TargetError> {
        self.lost.get().cloned().map_or(Ok(()), Err)
    }

    /// The crash or hang, once there has been one.
    pub(super) fn crash(&self) -> Option<TargetError> {
        self.check().err().filter(TargetError::is_crash)
    }

    /// Looks at the server once more after the last scenario. Fails if it has crashed, hung or
    /// restarted at any time.
    pub(super) fn finish(&self) -> Result<(), Error> {
        let error = match self.check().map(|()| self.has_restarted()) {
            Ok(Ok(false)) => return Ok(()),
            Ok(Ok(true)) => restarted(),
            Ok(Err(error)) => self.failure(&error),
            Err(error @ TargetError::Unavailable(_)) => return Err(error.into()),
            Err(lost) => lost,
        };
        let message = format!("by the end of the run, {}", Error::from(error));
        Err(Error { exit: Exit::Difference, message })
    }

    /// Fails if the server does not answer on a new connection.
    fn has_restarted(&self) -> io::Result<bool> {
        let mut link = self.dialler.dial()?;
        link.call(["PING"])?;
        let Some(first) = &self.identity.run_id else { return Ok(false) };
        let now = Identity::read(|args| self.dialler.ask(&mut link, args))?;
        // A proxy may answer for a different server each time, so a new `run_id` is not enough: the
        // server must also have started since it was first seen. Uptime is rounded to seconds.
        let oldest = self.first_seen.elapsed().as_secs() + 1;
        Ok(now.run_id.is_some_and(|id| id != *first)
            && now.uptime_secs.is_some_and(|up| up <= oldest))
    }

    /// Turns a failed connection into a crash or a hang. If the server still answers on a new
    /// connection, only one scenario fails.
    pub(super) fn failure(&self, error: &io::Error) -> TargetError {
        if let Err(lost) = self.check() {
            return lost;
        }
        let is_silent = error.kind() == ErrorKind::TimedOut;
        let is_lost = is_silent
            || match self.has_restarted() {
                Ok(true) => return self.lost.get_or_init(restarted).clone(),
                answered => answered.is_err(),
            };
        let what = match error.kind() {
            ErrorKind::TimedOut => "stopped answering".to_owned(),
            ErrorKind::InvalidData => format!("broke the protocol: {error}"),
            _ if is_lost => "closed the connection and takes no other".to_owned(),
            _ => "closed the connection".to_owned(),
        };
        let left = format!("; keys that start with `{}` may be left on it", self.prefix);
        let cause = format!("the server {what}{}", if is_lost { &left } else { "" });
        let failure = || match &self.process {
            Some(process) => locked(process).failure(error),
            None if is_silent => TargetError::Hung { cause, log: String::new() },
            None => TargetError::Crashed { cause, log: String::new() },
        };
        if is_lost { self.lost.get_or_init(failure).clone() } else { failure() }
    }

    /// Sends the clean-up commands, twice if need be. Fails if the first try failed.
    pub(super) fn clean_up(&self, mut commands: Vec<Vec<Bytes>>) -> Result<(), TargetError> {
        // The answer to this shows that the server has outlived the scenario and the clean-up.
        commands.push(vec!["PING".into()]);
        let first = self.send(&commands);
        // The keys are removed even if the server dropped one connection.
        let mut replies = first.clone().or_else(|_| self.send(&commands));
        if let Ok(replies) = &mut replies {
            replies.pop();
        }
        let refusal = replies.iter().flatten().find_map(|reply| match reply {
            Reply::Error(why) if !self.disposable => Some(self.dialler.scrub(why)),
            _ => None,
        });
        if let Some(why) = refusal {
            let prefix = &self.prefix;
            let message = format!("the server would not remove the keys under `{prefix}`: {why}");
            self.lost.get_or_init(|| TargetError::Unavailable(message));
        } else if replies.is_ok() {
            return first.map(drop);
        }
        locked(&self.unsent).extend(commands);
        replies.and(self.check())
    }
}

fn restarted() -> TargetError {
    TargetError::Crashed { cause: "the server has restarted".to_owned(), log: String::new() }
}

impl Drop for Live {
    /// Sends the pending deletions without waiting, so that a stalled server runs them when it
    /// resumes.
    fn drop(&mut self) {
        let unsent = std::mem::take(&mut *locked(&self.unsent));
        if !unsent.is_empty()
            && self.process.is_none()
            && let Ok((mut link, _)) = self.dialler.greet()
        {
            unsent.iter().for_each(|command| link.queue(command));
            let _ = link.flush();
        }
    }
}
