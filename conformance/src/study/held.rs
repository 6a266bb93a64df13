//! A real server as the subject of a workload: its own cycle, ticked on a held clock.

use ttlsim_engine::{Bytes, Release, Reply, UnixMs};
use ttlsim_sim::target::TargetError;
use ttlsim_sim::workload::{START, Subject, Workload};

use crate::resp::{self, Connection};
use crate::server::{Program, Server, Socket};

const EXPIRED: &str = "__keyevent@0__:expired";

/// A message on this channel follows the events of each tick, to show that there are no more.
const TICK_OVER: &str = "ttlsim:tick";

pub struct HeldSubject {
    server: Server,
    commands: Connection<Socket>,
    /// How many of `commands` have not had their replies read.
    unanswered: usize,
    events: Connection<Socket>,
}

impl HeldSubject {
    pub fn start(program: &Program, workload: &Workload) -> Result<Self, TargetError> {
        let mut settings = workload.settings().to_vec();
        settings.push(("notify-keyspace-events".to_owned(), "Ex".to_owned()));
        let mut server = Server::start(program, START, &settings)?;
        server.set_active_expiry(true)?;
        let (commands, mut events) = (server.connect()?, server.connect()?);
        let subscribed = events.pipeline([["SUBSCRIBE", EXPIRED], ["SUBSCRIBE", TICK_OVER]]);
        subscribed.map_err(|error| server.failure(&error))?.into_iter().try_for_each(accept)?;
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
}

impl Subject for HeldSubject {
    fn send(&mut self, now: UnixMs, command: &[Bytes]) -> Result<(), TargetError> {
        if now != self.server.now() || self.commands.is_full() {
            self.catch_up()?;
            self.server.set_clock(now);
        }
        self.commands.queue(command);
        self.unanswered += 1;
        Ok(())
    }

    fn tick(&mut self, now: UnixMs, expired: &mut Vec<Bytes>) -> Result<u64, TargetError> {
        self.catch_up()?;
        self.server.set_clock(now);
        self.server.tick()?;
        let replies = self.server.pipeline([&["DBSIZE"][..], &["PUBLISH", TICK_OVER, ""]])?;
        loop {
            let message = self.events.receive().map_err(|error| self.server.failure(&error))?;
            match resp::items(&message) {
                [_, Reply::Bulk(channel), Reply::Bulk(key)] if channel.is(EXPIRED) => {
                    expired.push(key.clone());
                }
                _ => break,
            }
        }
        let stored = resp::number(&replies[0]).and_then(|stored| stored.try_into().ok());
        stored.ok_or_else(|| TargetError::Unsupported(format!("`DBSIZE` gives {}", replies[0])))
    }
}

fn accept(reply: Reply) -> Result<(), TargetError> {
    match reply {
        Reply::Error(_) => {
            Err(TargetError::Unsupported(format!("the server refuses the workload: {reply}")))
        }
        _ => Ok(()),
    }
}
