//! Sending a scenario's commands.
//!
//! A run of commands from one client goes out together, each followed by a marker. Inside a
//! transaction a marker would be queued too, so there is none until `EXEC`, which is also where the
//! effects are. A command that may block or hang up goes alone, and its marker on our own connection.
//!
//! A command that is still blocked when its connection ends has no reply. Nor has a command that its
//! client was to send in the meantime.

use std::io::{self, ErrorKind};
use std::mem;

use ttlsim_engine::{Protocol, Reply};
use ttlsim_sim::run::target::{Observation, TargetError};
use ttlsim_sim::scenario::action::{Action, Call, NodeId};

use super::group::{Group, Pace};
use super::node::Running;
use crate::resp::{self, Connection, Frame};
use crate::target::Result;
use crate::target::class::{self, CommandClass};
use crate::target::held::Server;
use crate::target::process::Socket;

/// One client's connection to one node.
pub struct Session {
    connection: Connection<Socket>,
    in_transaction: bool,
    /// What the open transaction will do to active expiry.
    queued_switch: Option<bool>,
    blocked: Option<Blocked>,
    /// Whether the connection may have switched to RESP3.
    takes_pushes: bool,
    /// What has been pushed since the reply to the client's last command.
    pushes: Vec<Reply>,
}

/// A command whose reply has yet to come.
struct Blocked {
    /// The server's number for the client.
    id: i64,
    observation: usize,
}

impl Group {
    /// Sends the first action, which is a command, and those after it that can go with it.
    pub fn call(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        self.apply(actions[0])?;
        let first = actions[0].call().expect("the first action is a command");
        let (pace, protocol) = (self.pace, self.plan.setup.protocol);
        self.lagging |= first.node == NodeId::PRIMARY;
        let running = self.node(first.node).up();
        let mut session = match running.sessions.remove(&first.client) {
            Some(session) => session,
            None => Session::open(&mut running.server, protocol)?,
        };
        session.take_blocked_reply(&mut running.server, seen)?;

        let (care, is_stuck) = (class::classify(&first.args), session.blocked.is_some());
        if is_stuck {
            seen.push(Observation::default());
        } else if pace == Pace::Stepwise || goes_alone(care) {
            session.send_alone(running, first, seen)?;
        } else {
            let run = actions.iter().map_while(|action| action.call());
            let run = run.take_while(|call| call.node == first.node && call.client == first.client);
            session.send_together(running, run, seen)?;
        }
        if is_stuck || care != CommandClass::ClosesConnection {
            running.sessions.insert(first.client.clone(), session);
        }
        Ok(())
    }

    /// Takes the replies of the commands that had blocked and no longer do.
    pub fn take_blocked_replies(&mut self, seen: &mut Vec<Observation>) -> Result<()> {
        self.running().try_for_each(|Running { server, sessions, .. }| {
            sessions.values_mut().try_for_each(|session| session.take_blocked_reply(server, seen))
        })
    }

    /// For a run that stops early: cuts `seen` back to before the first command that is still
    /// blocked, since a later step might have freed it. Says whether there was one.
    pub fn forget_blocked(&mut self, seen: &mut Vec<Observation>) -> bool {
        let sessions = self.running().flat_map(|running| running.sessions.values());
        let first =
            sessions.filter_map(|session| Some(session.blocked.as_ref()?.observation)).min();
        first.inspect(|&first| seen.truncate(first)).is_some()
    }

    /// Ends the scenario's connections to a node. Gives the pushes that no reply has followed, in the
    /// order of the clients' names.
    pub fn close_sessions(&mut self, id: NodeId) -> Result<Vec<Reply>> {
        let changes_rights = self.plan.changes_rights;
        let Some(running) = &mut self.node(id).running else { return Ok(Vec::new()) };
        let mut pushes = Vec::new();
        for session in mem::take(&mut running.sessions).into_values() {
            match session.close(&mut running.server) {
                Ok(more) => pushes.extend(more),
                // A server closes the connections of a user that is deleted.
                Err(_) if changes_rights => running.server.wake()?,
                Err(error) => return Err(error),
            }
        }
        Ok(pushes)
    }
}

impl Running {
    pub fn has_blocked_client(&self) -> bool {
        self.sessions.values().any(|session| session.blocked.is_some())
    }
}

fn goes_alone(care: CommandClass) -> bool {
    matches!(
        care,
        CommandClass::MayBlock | CommandClass::ClosesConnection | CommandClass::SavesInBackground
    )
}

impl Session {
    fn open(server: &mut Server, protocol: Protocol) -> Result<Self> {
        let mut connection = server.connect()?;
        let takes_pushes = protocol == Protocol::Resp3;
        if takes_pushes {
            connection.call(["HELLO", "3"]).map_err(|error| server.failure(&error))?;
        }
        Ok(Self {
            connection,
            in_transaction: false,
            queued_switch: None,
            blocked: None,
            takes_pushes,
            pushes: Vec::new(),
        })
    }

    /// Queues the command, having noted what it will do to the connection and to the server.
    fn queue(&mut self, running: &mut Running, call: &Call, care: CommandClass) -> Result<()> {
        self.takes_pushes |= call.args[0].is("HELLO");
        running.words_sent += call.args.len() as i64;
        match care {
            CommandClass::OpensTransaction => self.in_transaction = true,
            CommandClass::EndsTransaction => self.in_transaction = false,
            CommandClass::Configures => class::settings_in(&call.args)
                .try_for_each(|name| running.remember_setting(name))?,
            CommandClass::Lingers | CommandClass::ChangesRights => running.spoiled = true,
            // It will start at `EXEC`, where nothing waits for it.
            CommandClass::SavesInBackground => running.spoiled |= self.in_transaction,
            CommandClass::SwitchesExpiry(_) => {
                self.connection.queue([&call.args[0], &call.args[1], &"0".into()]);
                return Ok(());
            }
            _ => {}
        }
        self.connection.queue(&call.args);
        Ok(())
    }

    /// Receives the reply to a scenario's command, and notes what that shows to have happened.
    fn observe(&mut self, running: &mut Running, care: CommandClass) -> Result<Observation> {
        let reply = self.receive(&mut running.server)?;
        match (care, &reply) {
            (CommandClass::SwitchesExpiry(on), Reply::Status(done)) if done.is("OK") => {
                running.reclaims = on
            }
            (CommandClass::SwitchesExpiry(on), Reply::Status(_)) => self.queued_switch = Some(on),
            (CommandClass::EndsTransaction, Reply::Array(_)) => {
                running.reclaims = self.queued_switch.take().unwrap_or(running.reclaims);
            }
            (CommandClass::EndsTransaction, _) => self.queued_switch = None,
            _ => {}
        }
        let pushes = mem::take(&mut self.pushes);
        let seen = Observation { reply: Some(reply), pushes, ..Observation::default() };
        running.received.add(&seen)?;
        Ok(seen)
    }

    fn receive(&mut self, server: &mut Server) -> Result<Reply> {
        self.next_reply().map_err(|error| server.failure(&error))
    }

    fn next_reply(&mut self) -> io::Result<Reply> {
        loop {
            match self.connection.receive_frame()? {
                Frame::Reply(reply) => return Ok(reply),
                Frame::Push(items) => self.pushes.push(Reply::Array(items)),
            }
        }
    }

    /// Ends the session, and gives the pushes that no reply has followed.
    fn close(mut self, server: &mut Server) -> Result<Vec<Reply>> {
        match &self.blocked {
            _ if !self.takes_pushes => return Ok(self.pushes),
            None => self.connection.queue(["PING"]),
            Some(Blocked { id, .. }) => {
                server.require(&["CLIENT", "UNBLOCK", &id.to_string()])?;
            }
        }
        self.receive(server)?;
        Ok(self.pushes)
    }

    fn send_together<'a>(
        &mut self,
        running: &mut Running,
        calls: impl Iterator<Item = &'a Call>,
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let mut sent = Vec::new();
        for call in calls {
            let care = class::classify(&call.args);
            if goes_alone(care) || self.connection.is_full() {
                break;
            }
            self.queue(running, call, care)?;
            let marks = !self.in_transaction && !running.recorder.is_blind();
            if marks {
                self.connection.queue(running.recorder.marker());
            }
            sent.push((care, marks));
        }
        for (care, marked) in sent {
            seen.push(self.observe(running, care)?);
            if marked {
                let Reply::Int(_) = self.receive(&mut running.server)? else {
                    return Err(TargetError::unsupported("a marker was refused".to_owned()));
                };
                running.recorder.expect(Some(seen.len() - 1));
            }
        }
        if self.in_transaction { running.mark(Some(seen.len() - 1)) } else { Ok(()) }
    }

    fn send_alone(
        &mut self,
        running: &mut Running,
        call: &Call,
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let (care, observation) = (class::classify(&call.args), seen.len());
        if care == CommandClass::MayBlock && !self.in_transaction {
            // The two arrive together, so by the first reply the second has run or blocked.
            self.connection.queue(["CLIENT", "ID"]);
            self.queue(running, call, care)?;
            let id = resp::number(&self.receive(&mut running.server)?).unwrap_or_default();
            self.blocked = Some(Blocked { id, observation });
            seen.push(Observation::default());
            self.take_blocked_reply(&mut running.server, seen)?;
        } else {
            self.queue(running, call, care)?;
            seen.push(self.observe(running, care)?);
        }
        if care == CommandClass::SavesInBackground {
            running.server.await_saves()?;
        }
        running.mark(Some(observation))
    }

    fn take_blocked_reply(
        &mut self,
        server: &mut Server,
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let Some(Blocked { id, observation }) = self.blocked else { return Ok(()) };
        if is_blocked(server, id)? {
            return Ok(());
        }
        match self.next_reply() {
            Ok(reply) => {
                seen[observation].reply = Some(reply);
                seen[observation].pushes = mem::take(&mut self.pushes);
                self.blocked = None;
                Ok(())
            }
            // A server without `CLIENT LIST` shows that a client is blocked only by silence.
            Err(error) if error.kind() == ErrorKind::TimedOut => server.wake(),
            Err(error) => {
                seen.truncate(observation);
                Err(server.failure(&error))
            }
        }
    }
}

fn is_blocked(server: &mut Server, id: i64) -> Result<bool> {
    let client = server.call(["CLIENT", "LIST", "ID", &id.to_string()])?;
    let mut fields = resp::text(&client).unwrap_or_default().split(|&byte| byte == b' ');
    Ok(fields.any(|field| field.strip_prefix(b"flags=").is_some_and(|flags| flags.contains(&b'b'))))
}
