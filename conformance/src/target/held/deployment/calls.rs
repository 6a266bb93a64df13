//! Sending a scenario's commands.
//!
//! A run of commands from one client goes out together, each followed by a marker. Inside a
//! transaction a marker would be queued too, so there is none until `EXEC`, which is also where the
//! effects are. A command that may block or hang up goes alone, and its marker on our own connection.
//!
//! A command that is still blocked when its connection ends has no reply. Nor has a command that its
//! client was to send in the meantime.

use std::io::ErrorKind;
use std::mem;

use ttlsim_engine::{Protocol, Reply, commands};
use ttlsim_sim::run::target::{Limit, Observation, TargetError};
use ttlsim_sim::scenario::action::{Action, Call, NodeId};
use ttlsim_sim::scenario::instant::Takes;
use ttlsim_sim::scenario::transaction::{Sent, Transaction};

use super::group::{Group, Pace};
use super::node::Running;
use super::pause::unpauses;
use crate::resp::{self, Connection, Frame};
use crate::target::Result;
use crate::target::class::{self, CommandClass};
use crate::target::held::{Reclaiming, Server};
use crate::target::process::Socket;
use crate::target::process::timeout::{SILENCE, Timeout};

/// Whether a command switches active expiry on or off, if it does either.
type Switch = Option<bool>;

/// One client's connection to one node.
pub struct ClientConnection {
    connection: Connection<Socket>,
    transaction: Transaction<Switch>,
    blocked: Option<Blocked>,
    /// Whether the connection may have switched to RESP3.
    takes_pushes: bool,
    /// What has been pushed since the reply to the client's last command.
    pushes: Vec<Reply>,
    /// Whether a command may have changed the connection itself, as `SELECT` does.
    has_state: bool,
}

/// A command whose reply has yet to come.
struct Blocked {
    /// The server's number for the client.
    id: i64,
    observation: usize,
    /// Whether `CLIENT UNBLOCK` has ended the wait, so that a reply is on its way.
    is_released: bool,
}

impl Group {
    /// Sends the first action, which is a command, and those after it that can go with it.
    pub fn call(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        self.apply(actions[0])?;
        let first = actions[0].call().expect("the first action is a command");
        let class = class::classify(&first.args);
        if class == CommandClass::Pauses {
            self.take_blocked_replies(seen)?;
        }
        self.admit_to_pause(first, class)?;
        if first.takes.is_some() {
            // A replay may not hit the same reading, so a crash here must need none to be placed.
            self.catch_up()?;
            self.collect(seen)?;
        }
        let (pace, protocol) = (self.pace, self.needs.setup.protocol);
        self.lagging |= !self.topology.node(first.node).is_replica();
        // An undriven primary may reclaim between any two commands to its replica.
        let is_raced = self.is_undriven() && first.node != NodeId::PRIMARY;
        let running = self.node(first.node).up();
        // A replica that is made writable may get a history of its own.
        running.tainted |= is_raced && first.args[0].is("CONFIG");
        let mut client = match running.clients.remove(&first.client) {
            Some(client) => client,
            None => ClientConnection::open(running, protocol)?,
        };
        client.take_blocked_reply(&mut running.server, seen)?;

        let is_stuck = client.blocked.is_some();
        let mut readings = 0;
        if is_stuck {
            seen.push(Observation::default());
        } else if let Some(takes) = first.takes {
            readings = client.send_timed(running, first, class, takes, seen)?;
        } else if pace == Pace::Stepwise || is_raced || running.pause.is_some() || goes_alone(class)
        {
            client.send_alone(running, first, class, seen)?;
        } else {
            let run = actions.iter().map_while(|action| action.call());
            let run = run.take_while(|call| call.node == first.node && call.client == first.client);
            let run = run.take_while(|call| call.takes.is_none() && call.peer().is_none());
            client.send_together(running, run, seen)?;
        }
        if is_stuck || class != CommandClass::ClosesConnection {
            running.clients.insert(first.client.clone(), client);
        }
        if first.takes.is_some() {
            self.readings = readings;
            self.jump(seen.len() - 1)?;
        }
        Ok(())
    }

    /// Takes the replies of the commands that had blocked and no longer do.
    pub fn take_blocked_replies(&mut self, seen: &mut Vec<Observation>) -> Result<()> {
        self.running().try_for_each(|Running { server, clients, .. }| {
            clients.values_mut().try_for_each(|client| client.take_blocked_reply(server, seen))
        })
    }

    /// For a run that stops early: truncates `seen` before the first command that is still blocked,
    /// since a later step might have unblocked it. Returns whether there was one.
    pub fn forget_blocked(&mut self, seen: &mut Vec<Observation>) -> bool {
        let clients = self.running().flat_map(|running| running.clients.values());
        let first = clients.filter_map(|client| Some(client.blocked.as_ref()?.observation)).min();
        first.inspect(|&first| seen.truncate(first)).is_some()
    }

    /// Ends the scenario's connections to a node. Gives the pushes that no reply has followed, in the
    /// order of the clients' names.
    pub fn close_clients(&mut self, id: NodeId) -> Result<Vec<Reply>> {
        let changes_rights = self.needs.changes_rights;
        let Some(running) = &mut self.node(id).running else { return Ok(Vec::new()) };
        let mut pushes = Vec::new();
        running.unblock_clients()?;
        for client in mem::take(&mut running.clients).into_values() {
            match client.close(running) {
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
    pub fn has_open_transaction(&self) -> bool {
        self.clients.values().any(|client| client.transaction.is_open())
    }

    /// A server that becomes a replica answers its blocked clients, and closes their connections.
    pub fn drop_unblocked(&mut self, seen: &mut Vec<Observation>) -> Result<()> {
        for (name, mut client) in mem::take(&mut self.clients) {
            let was_blocked = client.blocked.is_some();
            client.take_blocked_reply(&mut self.server, seen)?;
            if client.blocked.is_some() == was_blocked {
                self.clients.insert(name, client);
            }
        }
        Ok(())
    }

    /// Ends the waits of clients that are about to be closed. A proxy or a server with threads may be
    /// slow to notice a closed connection, and would serve it from the next scenario's keys.
    pub fn unblock_clients(&mut self) -> Result<()> {
        for blocked in self.clients.values_mut().filter_map(|client| client.blocked.as_mut()) {
            let reply = self.server.call(["CLIENT", "UNBLOCK", &blocked.id.to_string()])?;
            blocked.is_released = reply == Reply::Int(1);
            self.tainted |= !blocked.is_released && !self.server.is_measured;
        }
        Ok(())
    }

    pub fn has_blocked_client(&self) -> bool {
        self.clients.values().any(|client| client.blocked.is_some())
    }
}

fn goes_alone(class: CommandClass) -> bool {
    matches!(
        class,
        CommandClass::MayBlock
            | CommandClass::ClosesConnection
            | CommandClass::SavesInBackground
            | CommandClass::ReplaysAof
            | CommandClass::Pauses
    )
}

impl ClientConnection {
    fn open(running: &mut Running, protocol: Protocol) -> Result<Self> {
        let server = &mut running.server;
        let mut connection =
            running.spare.pop().map_or_else(|| server.connect(), |it| Ok(it.connection))?;
        let takes_pushes = protocol == Protocol::Resp3;
        if takes_pushes {
            connection.call(["HELLO", "3"]).map_err(|error| server.failure(&error))?;
        }
        let (transaction, blocked, pushes) = Default::default();
        Ok(Self { connection, transaction, blocked, takes_pushes, pushes, has_state: takes_pushes })
    }

    /// Queues the command, and notes what it will do to the connection and to the server. Returns
    /// what it switches active expiry to, if it succeeds.
    fn queue(&mut self, running: &mut Running, call: &Call, class: CommandClass) -> Result<Switch> {
        self.takes_pushes |= call.args[0].is("HELLO");
        running.words_sent += call.args.len() as i64;
        let command = commands::find(&call.args[0]);
        self.has_state |=
            command.is_none_or(|it| matches!(it.name, "CLIENT" | "DEBUG" | "SELECT" | "WATCH"));
        if running.server.reclaiming == Reclaiming::Undriven {
            running.writes += usize::from(command.is_none_or(|it| it.writes));
        }
        let mut switch = None;
        match class {
            CommandClass::Configures => class::settings_in(&call.args)
                .try_for_each(|name| running.remember_setting(name))?,
            CommandClass::Lingers | CommandClass::ChangesRights => running.tainted = true,
            // The save will start at `EXEC`, where nothing waits for it to end.
            CommandClass::SavesInBackground | CommandClass::ReplaysAof => {
                running.tainted |= self.transaction.is_open()
            }
            CommandClass::SwitchesExpiry(on) => switch = Some(on),
            _ => {}
        }
        match switch {
            Some(_) => self.connection.queue([&call.args[0], &call.args[1], &"0".into()]),
            None => self.connection.queue(&call.args),
        }
        Ok(match self.transaction.send(&call.args, switch) {
            Sent::Exec(queued) => queued.into_iter().flatten().next_back(),
            _ => switch,
        })
    }

    /// Receives the reply to a scenario's command, and applies its `switch` if the command has run.
    fn observe(&mut self, running: &mut Running, switch: Switch) -> Result<Observation> {
        let reply = self.receive(&mut running.server)?;
        if let Some(on) = switch
            && (reply == Reply::ok() || matches!(reply, Reply::Array(_)))
        {
            running.reclaims = on;
        }
        let pushes = mem::take(&mut self.pushes);
        let seen = Observation { reply: Some(reply), pushes, ..Observation::default() };
        running.received.add(&seen)?;
        Ok(seen)
    }

    fn receive(&mut self, server: &mut Server) -> Result<Reply> {
        self.connection
            .receive_with_pushes(&mut self.pushes)
            .map_err(|error| server.failure(&error))
    }

    /// Ends the scenario's use of the connection, and returns the pushes that no reply has followed.
    fn close(mut self, running: &mut Running) -> Result<Vec<Reply>> {
        match &self.blocked {
            _ if !self.takes_pushes => {}
            None => {
                self.connection.queue(["PING"]);
                self.receive(&mut running.server)?;
            }
            Some(Blocked { is_released: true, .. }) => _ = self.receive(&mut running.server)?,
            // No reply will show where the pushes end, so these are the ones that have arrived.
            Some(_) => {
                while self.has_input()
                    && let Ok(Frame::Push(items)) = self.connection.receive_frame()
                {
                    self.pushes.push(Reply::Array(items));
                }
            }
        }
        let pushes = mem::take(&mut self.pushes);
        let is_as_new = !self.has_state && !self.transaction.is_open() && self.blocked.is_none();
        if is_as_new && running.server.is_measured {
            running.spare.push(self);
        }
        Ok(pushes)
    }

    fn send_together<'a>(
        &mut self,
        running: &mut Running,
        calls: impl Iterator<Item = &'a Call>,
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let mut sent = Vec::new();
        for call in calls {
            let class = class::classify(&call.args);
            if goes_alone(class) || self.connection.is_full() {
                break;
            }
            let switch = self.queue(running, call, class)?;
            let marks = !self.transaction.is_open() && !running.recorder.is_blind();
            if marks {
                self.connection.queue(running.recorder.marker());
            }
            sent.push((switch, marks));
        }
        for (switch, marked) in sent {
            seen.push(self.observe(running, switch)?);
            if marked {
                let Reply::Int(_) = self.receive(&mut running.server)? else {
                    return Err(TargetError::unsupported("a marker was refused".to_owned()));
                };
                running.recorder.expect(Some(seen.len() - 1));
            }
        }
        if self.transaction.is_open() { running.mark(Some(seen.len() - 1)) } else { Ok(()) }
    }

    fn send_alone(
        &mut self,
        running: &mut Running,
        call: &Call,
        class: CommandClass,
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let observation = seen.len();
        if class == CommandClass::Pauses {
            running.server.start_monitoring()?;
        }
        if class == CommandClass::MayBlock && !self.transaction.is_open() {
            let blocked_before = blocked_clients(&mut running.server)?;
            self.connection.queue(["CLIENT", "ID"]);
            self.queue(running, call, class)?;
            let id = resp::number(&self.receive(&mut running.server)?).unwrap_or_default();
            self.blocked = Some(Blocked { id, observation, is_released: false });
            seen.push(Observation::default());
            // Redis has run the command once it answers `CLIENT ID`. A proxy may not have sent it on.
            let (server, mut timeout) = (&mut running.server, Timeout::new(SILENCE));
            loop {
                if self.has_input() {
                    break self.take_blocked_reply(server, seen)?;
                }
                let has_blocked = blocked_clients(server)? > blocked_before;
                if has_blocked || is_blocked(server, id)? || !timeout.pause() {
                    break;
                }
            }
        } else {
            let switch = self.queue(running, call, class)?;
            seen.push(self.observe(running, switch)?);
        }
        // A server may answer with an error and then hang up, which is not the next step's doing.
        let is_refused = matches!(seen[observation].reply, Some(Reply::Error(_)));
        let may_ping = class != CommandClass::ClosesConnection
            && !self.transaction.is_open()
            && running.pause.is_none();
        if is_refused && may_ping && !running.server.is_measured {
            self.connection.queue(["PING"]);
            self.receive(&mut running.server)?;
        }
        match class {
            CommandClass::SavesInBackground => {
                running.server.await_saves()?;
                running.server.check_saves()?;
            }
            CommandClass::ReplaysAof if running.pause.is_some() => {
                return Err(Limit::Paused("DEBUG LOADAOF").into());
            }
            CommandClass::ReplaysAof => return running.mark(None),
            _ if class == CommandClass::Pauses || unpauses(&call.args) => {
                running.follow_pause(&call.args, &seen[observation])?;
            }
            _ => {}
        }
        running.mark(Some(observation))
    }

    /// Sends a command inside which the clock moves, and returns the server's readings of it.
    fn send_timed(
        &mut self,
        running: &mut Running,
        call: &Call,
        class: CommandClass,
        takes: Takes,
        seen: &mut Vec<Observation>,
    ) -> Result<u32> {
        if !self.transaction.is_open() {
            // A server may still be accepting the connection, and those readings would be counted.
            self.connection.queue(["PING"]);
            self.receive(&mut running.server)?;
        }
        let switch = self.queue(running, call, class)?;
        running.server.begin_move(takes);
        let observed = self.observe(running, switch);
        let readings = running.server.end_move(takes.span);
        seen.push(observed?);
        running.mark((class != CommandClass::ReplaysAof).then_some(seen.len() - 1))?;
        Ok(readings)
    }

    fn has_input(&mut self) -> bool {
        self.connection.has_unread() || self.connection.stream().is_readable()
    }

    fn take_blocked_reply(
        &mut self,
        server: &mut Server,
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let Some(Blocked { id, observation, .. }) = self.blocked else { return Ok(()) };
        // An undriven server runs only scenarios in which nothing can end a wait.
        let is_stuck = server.reclaiming == Reclaiming::Undriven && !self.has_input();
        if is_stuck || is_blocked(server, id)? {
            return Ok(());
        }
        match self.connection.receive_with_pushes(&mut self.pushes) {
            Ok(reply) => {
                seen[observation].reply = Some(reply);
                seen[observation].pushes = mem::take(&mut self.pushes);
                self.blocked = None;
                Ok(())
            }
            // A server that is driven and lacks `CLIENT LIST ID` shows a wait only by silence.
            Err(error) if error.kind() == ErrorKind::TimedOut => server.wake(),
            Err(error) => {
                seen.truncate(observation);
                Err(server.failure(&error))
            }
        }
    }
}

/// Spares a server that may lack `CLIENT LIST ID` the long silence that would show a client blocked.
fn blocked_clients(server: &mut Server) -> Result<Option<u64>> {
    match server.reclaiming {
        Reclaiming::Undriven => Ok(server.info("clients")?.get("blocked_clients")),
        _ => Ok(None),
    }
}

fn is_blocked(server: &mut Server, id: i64) -> Result<bool> {
    let client = server.call(["CLIENT", "LIST", "ID", &id.to_string()])?;
    let mut fields = resp::text(&client).unwrap_or_default().split(|&byte| byte == b' ');
    Ok(fields.any(|field| field.strip_prefix(b"flags=").is_some_and(|flags| flags.contains(&b'b'))))
}
