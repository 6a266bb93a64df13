//! Sending a scenario's commands.
//!
//! A run of commands from one client goes out together, each followed by a marker. Inside a
//! transaction a marker would be queued too, so there is none until `EXEC`, which is also where the
//! effects are. A command that may block or hang up goes alone, and its marker on our own connection.

use std::io::{self, ErrorKind};

use ttlsim_engine::{Protocol, Reply};
use ttlsim_sim::action::{Action, Call, NodeId};
use ttlsim_sim::target::{Observation, TargetError};

use super::commands::{self, Care};
use super::group::{Group, Pace};
use super::node::Running;
use crate::resp::{self, Connection};
use crate::server::{Result, Server, Socket};

/// One client's connection to one node.
pub struct Session {
    connection: Connection<Socket>,
    in_transaction: bool,
    /// What the open transaction will do to active expiry.
    queued_switch: Option<bool>,
    blocked: Option<Blocked>,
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
        session.finish_blocked(&mut running.server, seen)?;

        let care = commands::care(&first.args);
        if pace == Pace::Stepwise || goes_alone(care) {
            session.send_alone(running, first, seen)?;
        } else {
            let run = actions.iter().map_while(|action| action.call());
            let run = run.take_while(|call| call.node == first.node && call.client == first.client);
            session.send_together(running, run, seen)?;
        }
        if care != Care::ClosesConnection {
            running.sessions.insert(first.client.clone(), session);
        }
        Ok(())
    }

    /// Takes the replies of all commands that had blocked.
    pub fn finish_blocked(&mut self, seen: &mut Vec<Observation>) -> Result<()> {
        self.running().try_for_each(|Running { server, sessions, .. }| {
            sessions.values_mut().try_for_each(|session| session.finish_blocked(server, seen))
        })
    }
}

impl Running {
    pub fn has_blocked_client(&self) -> bool {
        self.sessions.values().any(|session| session.blocked.is_some())
    }
}

fn goes_alone(care: Care) -> bool {
    matches!(care, Care::MayBlock | Care::ClosesConnection | Care::SavesInBackground)
}

impl Session {
    fn open(server: &mut Server, protocol: Protocol) -> Result<Self> {
        let mut connection = server.connect()?;
        if protocol == Protocol::Resp3 {
            connection.call(["HELLO", "3"]).map_err(|error| server.failure(&error))?;
        }
        Ok(Self { connection, in_transaction: false, queued_switch: None, blocked: None })
    }

    /// Queues the command, having noted what it will do to the connection and to the server.
    fn queue(&mut self, running: &mut Running, call: &Call, care: Care) -> Result<()> {
        running.words_sent += call.args.len() as i64;
        match care {
            Care::OpensTransaction => self.in_transaction = true,
            Care::EndsTransaction => self.in_transaction = false,
            Care::Configures => commands::settings_in(&call.args)
                .try_for_each(|name| running.remember_setting(name))?,
            Care::Lingers | Care::ChangesRights => running.spoiled = true,
            // It will start at `EXEC`, where nothing waits for it.
            Care::SavesInBackground => running.spoiled |= self.in_transaction,
            Care::SwitchesExpiry(_) => {
                self.connection.queue([&call.args[0], &call.args[1], &"0".into()]);
                return Ok(());
            }
            _ => {}
        }
        self.connection.queue(&call.args);
        Ok(())
    }

    /// Receives the reply to a scenario's command, and notes what that shows to have happened.
    fn observe(&mut self, running: &mut Running, care: Care) -> Result<Observation> {
        let reply = self.receive(&mut running.server)?;
        match (care, &reply) {
            (Care::SwitchesExpiry(on), Reply::Status(done)) if done.is("OK") => {
                running.reclaims = on
            }
            (Care::SwitchesExpiry(on), Reply::Status(_)) => self.queued_switch = Some(on),
            (Care::EndsTransaction, Reply::Array(_)) => {
                running.reclaims = self.queued_switch.take().unwrap_or(running.reclaims);
            }
            (Care::EndsTransaction, _) => self.queued_switch = None,
            _ => {}
        }
        let seen = Observation { reply: Some(reply), ..Observation::default() };
        running.received.add(&seen)?;
        Ok(seen)
    }

    fn receive(&mut self, server: &mut Server) -> Result<Reply> {
        self.connection.receive().map_err(|error| server.failure(&error))
    }

    fn send_together<'a>(
        &mut self,
        running: &mut Running,
        calls: impl Iterator<Item = &'a Call>,
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let mut sent = Vec::new();
        for call in calls {
            let care = commands::care(&call.args);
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
        let (care, observation) = (commands::care(&call.args), seen.len());
        if care == Care::MayBlock && !self.in_transaction {
            // The two arrive together, so by the first reply the second has run or blocked.
            self.connection.queue(["CLIENT", "ID"]);
            self.queue(running, call, care)?;
            let id = resp::number(&self.receive(&mut running.server)?).unwrap_or_default();
            self.blocked = Some(Blocked { id, observation });
            seen.push(Observation::default());
            if !is_blocked(&mut running.server, id)? {
                self.finish_blocked(&mut running.server, seen)?;
            }
        } else {
            self.queue(running, call, care)?;
            seen.push(self.observe(running, care)?);
        }
        if care == Care::SavesInBackground {
            running.server.await_saves()?;
        }
        running.mark(Some(observation))
    }

    fn finish_blocked(&mut self, server: &mut Server, seen: &mut Vec<Observation>) -> Result<()> {
        let Some(Blocked { id, observation }) = self.blocked.take() else { return Ok(()) };
        let reply = if is_blocked(server, id)? {
            Err(io::Error::from(ErrorKind::TimedOut))
        } else {
            self.connection.receive()
        };
        match reply {
            Ok(reply) => seen[observation].reply = Some(reply),
            Err(error) => {
                seen.truncate(observation);
                if error.kind() != ErrorKind::TimedOut {
                    return Err(server.failure(&error));
                }
                server.wake()?;
                return Err(TargetError::unsupported(
                    "a command is still blocked when its reply is needed: `advance` past its \
                     timeout, or serve it from another `client`"
                        .to_owned(),
                ));
            }
        }
        Ok(())
    }
}

fn is_blocked(server: &mut Server, id: i64) -> Result<bool> {
    let client = server.call(["CLIENT", "LIST", "ID", &id.to_string()])?;
    let mut fields = resp::text(&client).unwrap_or_default().split(|&byte| byte == b' ');
    Ok(fields.any(|field| field.strip_prefix(b"flags=").is_some_and(|flags| flags.contains(&b'b'))))
}
