//! A real server as the subject of a workload: its own cycle, ticked on a held clock.

use ttlsim_engine::{Event, Release, Reply, UnixMs};
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::workload::{Key, Operation, START, Subject, Workload};

use crate::resp::{self, Connection};
use crate::target::events::{MARKER_CHANNEL, Subscription};
use crate::target::held::Server;
use crate::target::process::{Program, Socket};

pub struct HeldSubject {
    server: Server,
    commands: Connection<Socket>,
    /// How many of `commands` have not had their replies read.
    unanswered: usize,
    events: Subscription,
}

impl HeldSubject {
    pub fn start(program: &Program, workload: &Workload) -> Result<Self, TargetError> {
        let settings = [
            ("hz", workload.hz.to_string()),
            ("active-expire-effort", workload.effort.to_string()),
            ("notify-keyspace-events", "Ex".to_owned()),
        ];
        let settings = settings.map(|(name, value)| (name.to_owned(), value));
        let start = || {
            let mut server = Server::start(program, START, &settings)?;
            server.set_active_expiry(true).map(|()| server)
        };
        let mut server = start().map_err(|error| match error {
            TargetError::Unsupported(why) => TargetError::Unavailable(format!(
                "a study ticks Redis's own background cycle, so it needs Redis, Valkey or a fork of them: {why}"
            )),
            other => other,
        })?;
        let commands = server.connect()?;
        let events = Subscription::open(&mut server.process, "__keyevent@0__:expired")?;
        Ok(Self { server, commands, unanswered: 0, events })
    }

    pub fn release(&self) -> Release {
        self.server.release()
    }

    /// Waits until every command that was sent has run.
    fn catch_up(&mut self) -> Result<(), TargetError> {
        for _ in 0..std::mem::take(&mut self.unanswered) {
            accept(self.commands.receive().map_err(|error| self.server.failure(&error))?)?;
        }
        Ok(())
    }

    fn send(&mut self, now: UnixMs, command: &[&[u8]]) -> Result<(), TargetError> {
        if now != self.server.now() || self.commands.is_full() {
            self.catch_up()?;
            self.server.set_clock(now);
        }
        self.commands.queue(command);
        self.unanswered += 1;
        Ok(())
    }
}

impl Subject for HeldSubject {
    fn apply(&mut self, now: UnixMs, key: Key, operation: Operation) -> Result<(), TargetError> {
        let (name, timeout) =
            (&key.name(), |deadline: UnixMs| (deadline - now).as_millis().to_string());
        match operation {
            Operation::Write(deadline) => {
                self.send(now, &[b"SET", name, b"v", b"PX", timeout(deadline).as_bytes()])
            }
            Operation::Refresh(deadline) => {
                self.send(now, &[b"PEXPIRE", name, timeout(deadline).as_bytes()])
            }
            Operation::Read => self.send(now, &[b"GET", name]),
            Operation::Delete => self.send(now, &[b"DEL", name]),
        }
    }

    fn tick(&mut self, now: UnixMs, expired: &mut Vec<UnixMs>) -> Result<u64, TargetError> {
        self.catch_up()?;
        self.server.set_clock(now);
        self.server.tick()?;
        let replies = self.server.pipeline([&["DBSIZE"][..], &["PUBLISH", MARKER_CHANNEL, ""]])?;
        let note = |event: Event| expired.extend(Key::named(&event.key).map(|key| key.deadline));
        self.events.read_to_marker("", note).map_err(|error| self.server.failure(&error))?;
        let stored = resp::number(&replies[0]).and_then(|stored| stored.try_into().ok());
        stored.ok_or_else(|| TargetError::unsupported(format!("`DBSIZE` gives {}", replies[0])))
    }
}

fn accept(reply: Reply) -> Result<(), TargetError> {
    match reply {
        Reply::Error(_) => {
            Err(TargetError::unsupported(format!("the server refuses the workload: {reply}")))
        }
        _ => Ok(()),
    }
}
