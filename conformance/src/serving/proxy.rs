//! A real server behind the data port.
//!
//! Each client has its own connection to the server, and bytes pass both ways unchanged.

mod replies;
mod tap;

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use ttlsim_engine::{Bytes, Profile, Protocol, Release, Reply, UnixMs, commands};
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::scenario::action::Action;

use self::replies::Replies;
use self::tap::{ClientOverrides, Tap};
use super::buffers::CHUNK;
use super::clock::{Clock, Step};
use super::link::{BACKLOG, Link, LinkId, Stream};
use super::reactor::{Fault, Service, World};
use crate::exit::{Error, Exit};
use crate::resp;
use crate::target::held::{Server, claimed_release};
use crate::target::live::ClockKind;
use crate::target::process::timeout::{SILENCE, Timeout};
use crate::target::process::{Address, Process, Program};

/// How often to check that the server process is alive.
const LIVENESS_CHECK: Duration = Duration::from_millis(200);

enum Backend {
    Held(Box<Server>),
    Running(Box<Process>),
}

pub struct Proxy {
    backend: Backend,
    release: Release,
    /// Whether we drive the server's background expiry. Without `DEBUG`, it keeps its own schedule.
    sweeps: bool,
    /// By the client's link.
    pairs: HashMap<LinkId, Pair>,
    /// The client of each link to the server.
    clients: HashMap<LinkId, LinkId>,
    overrides: ClientOverrides,
    last_seen: Instant,
}

struct Pair {
    upstream: LinkId,
    tap: Tap,
    /// Used only where requests are run one [call](Service::call) at a time.
    replies: Replies,
}

impl Proxy {
    pub fn start(program: &Program, clock: &Clock) -> Result<Self, Error> {
        let mut backend = match clock.kind {
            ClockKind::Held => Backend::Held(Server::start(program, clock.now(), &[])?.into()),
            ClockKind::Real => Backend::Running(Process::start(program, &[])?.into()),
        };
        // A normal client may ask for the largest value. Errors for unknown settings are ignored.
        let limits = format!("normal 1gb 0 0 pubsub {BACKLOG} 0 0");
        let mut introduce = || {
            let mut connection = resp::Connection::new(backend.process().address().connect()?);
            connection.call(["CONFIG", "SET", "client-output-buffer-limit", &limits])?;
            connection.call(["CONFIG", "SET", "save", ""])?;
            connection.call(["INFO", "server"])
        };
        let info = introduce().map_err(|error| backend.process().failure(&error))?;
        let release = claimed_release(&resp::info(&info)).unwrap_or(Profile::default().release());
        let sweeps = match &mut backend {
            Backend::Held(server) => server.set_active_expiry(false).is_ok(),
            Backend::Running(_) => false,
        };
        let (pairs, clients, overrides) = Default::default();
        Ok(Self { backend, release, sweeps, pairs, clients, overrides, last_seen: Instant::now() })
    }

    /// Runs the server's background work at this time.
    fn tick(&mut self, time: UnixMs) -> Result<(), Fault> {
        self.overrides.paused_until.take_if(|until| *until < time);
        if self.overrides.paused_until.is_some() {
            return Ok(());
        }
        let active_expiry = if self.sweeps { self.overrides.active_expiry } else { Some(false) };
        self.drive(|server| {
            server.advance_clock(time - server.now());
            // The cron has other work too, such as ending a pause and noticing that a save is done.
            server.tick()?;
            if active_expiry == Some(false) { Ok(()) } else { server.sweep_if_due() }
        })
    }

    /// Passes on all that the server has sent for a client. Returns the reply that the client awaited, if
    /// that is among it.
    fn forward(&mut self, id: LinkId, world: &mut World) -> Option<Reply> {
        let pair = self.pairs.get_mut(&id)?;
        world.links.exchange(pair.upstream);
        let (client, server) = world.links.pair(id, pair.upstream);
        let has_backlog = client.output.waiting() > BACKLOG;
        let (count, reply) = pair.replies.read(server.input.waiting());
        pass(server, count, client);
        server.read_ahead = usize::MAX;
        // A subscriber that has fallen too far behind is dropped, as on Redis.
        if has_backlog && count > 0 && reply.is_none() && !pair.replies.is_awaited {
            client.abandon();
        } else if server.ended {
            pair.replies.is_awaited = false;
            server.abandon();
            client.close();
        }
        reply
    }

    /// Runs `work` on a held server, and retries if a user's `CLIENT KILL` closed our connection.
    fn drive(
        &mut self,
        work: impl Fn(&mut Server) -> Result<(), TargetError>,
    ) -> Result<(), Fault> {
        let Backend::Held(server) = &mut self.backend else { return Ok(()) };
        let outcome = match work(server) {
            Err(TargetError::Crashed { .. }) if server.reconnect().is_ok() => work(server),
            outcome => outcome,
        };
        outcome.map_err(|error| match error {
            // On the old connection, a late reply would be read as that of the next command.
            TargetError::Hung { .. } if server.reconnect().is_ok() => {
                Fault::Busy(error.to_string())
            }
            TargetError::Unsupported(refusal) => Fault::Busy(refusal.to_string()),
            _ => Fault::Fatal(lost(error)),
        })
    }
}

impl Service for Proxy {
    fn release(&self) -> Release {
        self.release
    }

    fn open(&mut self, id: LinkId, _: SocketAddr, world: &mut World) {
        match connect(self.backend.process().address()).and_then(|stream| world.links.add(stream)) {
            Ok(upstream) => {
                self.pairs.insert(
                    id,
                    Pair { upstream, tap: Tap::default(), replies: Replies::default() },
                );
                self.clients.insert(upstream, id);
            }
            Err(error) => world.links[id].refuse(format_args!("cannot reach the server: {error}")),
        }
    }

    fn turn(&mut self, id: LinkId, world: &mut World) {
        let id = self.clients.get(&id).copied().unwrap_or(id);
        let Some(pair) = self.pairs.get_mut(&id) else { return };
        let (client, server) = world.links.pair(id, pair.upstream);
        if has_room(server) {
            let whole =
                pair.tap.read(client.input.waiting(), world.clock.now(), &mut self.overrides);
            pass(client, whole, server);
            client.read_ahead = usize::MAX;
            if client.ended {
                server.finish();
            }
        } else {
            client.read_ahead = CHUNK;
        }
        if has_room(client) {
            pass(server, server.input.waiting().len(), client);
            if server.ended {
                server.abandon();
            }
        }
    }

    fn idle_turn(&mut self, id: LinkId, world: &mut World) -> Option<LinkId> {
        let id = self.clients.get(&id).copied().unwrap_or(id);
        self.forward(id, world);
        if !self.is_waiting(id) {
            return Some(id);
        } else if world.links[id].has_hung_up() {
            world.links[id].close();
        }
        None
    }

    fn call(
        &mut self,
        id: LinkId,
        request: &[Bytes],
        world: &mut World,
    ) -> Result<Option<Reply>, Fault> {
        let Some(pair) = self.pairs.get_mut(&id) else { return Ok(None) };
        let may_wait = self.overrides.paused_until.is_some()
            || (commands::may_block(request) && !pair.tap.is_queueing());
        pair.tap.note(request, world.clock.now(), &mut self.overrides);
        pair.replies.expect(request);
        let words = request.iter().map(Reply::from).collect();
        resp::encode(&words, Protocol::Resp2, world.links[pair.upstream].output.back());
        if may_wait || !pair.replies.is_awaited {
            world.links.exchange(pair.upstream);
            self.catch_up()?;
            return Ok(self.forward(id, world));
        }
        let mut timeout = Timeout::new(SILENCE);
        loop {
            let reply = self.forward(id, world);
            if !self.is_waiting(id) || !timeout.pause() {
                return Ok(reply);
            }
        }
    }

    fn is_waiting(&self, id: LinkId) -> bool {
        self.pairs.get(&id).is_some_and(|pair| pair.replies.is_awaited)
    }

    fn closed(&mut self, id: LinkId, world: &mut World) {
        let client = self.clients.get(&id).copied().unwrap_or(id);
        let Some(Pair { upstream, .. }) = self.pairs.remove(&client) else { return };
        self.clients.remove(&upstream);
        world.links[if id == client { upstream } else { client }].close();
    }

    fn step(&mut self, step: &Step, _: &mut World) -> Result<(), Fault> {
        let ticked = step.last_tick.map_or(Ok(()), |time| self.tick(time));
        let answers = self.overrides.paused_until.is_none();
        let moved = self.drive(|server| {
            let wound =
                if answers { server.wind_clock(step.end.min(server.now())) } else { Ok(()) };
            match step.action {
                Action::Advance(_) => server.advance_clock(step.end - server.now()),
                _ => server.set_clock(step.end),
            }
            wound
        });
        moved.and(ticked)
    }

    /// A server needs one turn of its loop to accept a client, one to run its commands, and may
    /// answer us ahead of it in that turn.
    fn catch_up(&mut self) -> Result<(), Fault> {
        if self.overrides.paused_until.is_some() || self.overrides.shutdown {
            return Ok(());
        }
        self.drive(|server| (0..3).try_for_each(|_| server.wake()))
    }

    fn end_round(&mut self, world: &mut World) -> Result<Option<Duration>, Error> {
        if self.last_seen.elapsed() >= LIVENESS_CHECK {
            match self.backend.process().ended() {
                Some(_) if self.overrides.shutdown => world.stop.store(true, Ordering::Relaxed),
                Some(error) => return Err(lost(error)),
                None => self.last_seen = Instant::now(),
            }
        }
        Ok(Some(LIVENESS_CHECK))
    }
}

impl Backend {
    fn process(&mut self) -> &mut Process {
        match self {
            Self::Held(server) => &mut server.process,
            Self::Running(process) => process,
        }
    }
}

/// The server limits its own output buffers, so the proxy buffers little.
fn has_room(link: &Link) -> bool {
    link.output.waiting() < CHUNK
}

fn pass(from: &mut Link, count: usize, to: &mut Link) {
    to.output.back().extend_from_slice(&from.input.waiting()[..count]);
    from.input.take(count);
}

fn connect(address: &Address) -> io::Result<Box<dyn Stream>> {
    match address {
        #[cfg(unix)]
        Address::Unix(path) => {
            let stream = std::os::unix::net::UnixStream::connect(path)?;
            stream.set_nonblocking(true)?;
            Ok(Box::new(mio::net::UnixStream::from_std(stream)))
        }
        #[cfg(not(unix))]
        Address::Unix(_) => Err(io::ErrorKind::Unsupported.into()),
        Address::Tcp(address) => {
            let stream = std::net::TcpStream::connect(address)?;
            stream.set_nodelay(true)?;
            stream.set_nonblocking(true)?;
            Ok(Box::new(mio::net::TcpStream::from_std(stream)))
        }
    }
}

/// The error for a server that crashed or hung while it was serving.
fn lost(error: TargetError) -> Error {
    Error { exit: Exit::Difference, ..error.into() }
}
