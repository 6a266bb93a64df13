//! The event loop, and the trait for the service behind the data port.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use mio::net::TcpListener;
use mio::{Interest, Poll, Token, Waker};
use ttlsim_engine::{Bytes, Protocol, Release, Reply};
use ttlsim_sim::scenario::action::Action;

use super::clock::{Clock, Step};
use super::control::{self, Directive};
use super::link::{LinkId, Links};
use super::waiter::Waiter;
use crate::exit::{Error, Exit};
use crate::resp;

/// Links have the tokens below these.
const LISTENERS: Token = Token(usize::MAX);
const SIGNALS: Token = Token(usize::MAX - 1);

/// Clients that never pause may keep a step waiting for this many rounds, before it and after.
const MOST_ROUNDS: usize = 64;

/// How soon to accept again after running out of file descriptors.
const RETRY: Duration = Duration::from_millis(50);

/// What the reactor shares with its service.
pub struct World {
    pub links: Links,
    pub clock: Clock,
    /// Set to end the run after this round.
    pub stop: Arc<AtomicBool>,
}

/// Why a service did not keep up with the clock.
pub enum Fault {
    /// The service did not answer, and may recover by the next step.
    Busy(String),
    Fatal(Error),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Busy(why) => Self::unavailable(why),
            Fault::Fatal(error) => error,
        }
    }
}

/// Ends a reactor's run from another thread.
#[derive(Clone)]
pub struct Stopper {
    stop: Arc<AtomicBool>,
    waker: Arc<Waker>,
}

impl Stopper {
    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
        let _ = self.waker.wake();
    }

    pub fn has_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// What answers on the data port.
pub trait Service {
    fn release(&self) -> Release;

    /// A client has connected.
    fn open(&mut self, id: LinkId, peer: SocketAddr, world: &mut World);

    /// One of its links has more input, more room for output, or has ended.
    fn turn(&mut self, id: LinkId, world: &mut World);

    /// A turn in which no request is run. Gives the client's link, unless that waits for a reply.
    fn idle_turn(&mut self, id: LinkId, world: &mut World) -> Option<LinkId>;

    /// Runs one request of a client after an [`idle_turn`](Self::idle_turn). Returns the reply that it
    /// sends, unless that comes later or is no single reply.
    fn call(
        &mut self,
        id: LinkId,
        request: &[Bytes],
        world: &mut World,
    ) -> Result<Option<Reply>, Fault>;

    /// Whether a client waits for the reply to such a [`call`](Self::call).
    fn is_waiting(&self, id: LinkId) -> bool;

    /// One of its links is gone.
    fn closed(&mut self, id: LinkId, world: &mut World);

    /// Follows the clock, and does the background work of the time that has passed.
    fn step(&mut self, step: &Step, world: &mut World) -> Result<(), Fault>;

    /// Returns once the service has run the requests so far, and their replies can be read.
    fn catch_up(&mut self) -> Result<(), Fault>;

    /// Ends a round, before its output is sent. Says how soon it needs another if nothing happens.
    fn end_round(&mut self, world: &mut World) -> Result<Option<Duration>, Error>;

    fn finish(&mut self) -> Exit {
        Exit::Ok
    }
}

pub struct Ports {
    data: TcpListener,
    control: TcpListener,
}

impl Ports {
    pub fn bind(ip: IpAddr, data: u16, control: u16) -> Result<Self, Error> {
        if data == control && data != 0 {
            return Err(Error::usage("`--port` and `--control-port` must differ"));
        }
        let listen = |flag, port| {
            let address = SocketAddr::new(ip, port);
            let listener = TcpListener::bind(address).map_err(|error| {
                Error::unavailable(format!("cannot listen on {address} for `{flag}`: {error}"))
            })?;
            // With the usual queue of 128, a larger pool waits a second for the rest to connect.
            #[cfg(unix)]
            let _ = rustix::net::listen(&listener, 4096);
            Ok::<_, Error>(listener)
        };
        Ok(Self { data: listen("--port", data)?, control: listen("--control-port", control)? })
    }

    /// The data port's, and the control port's.
    pub fn addresses(&self) -> [SocketAddr; 2] {
        [&self.data, &self.control].map(|port| port.local_addr().expect("it has been bound"))
    }
}

pub struct Reactor<S: ?Sized> {
    waiter: Waiter,
    pub stopper: Stopper,
    /// Until it [hangs up](Self::hang_up).
    ports: Option<Ports>,
    /// Whether connections may be waiting to be accepted.
    may_accept: bool,
    pub world: World,
    pub service: Box<S>,
    /// How soon the service wants the next round.
    timeout: Option<Duration>,
    ready: Vec<LinkId>,
    controllers: BTreeMap<LinkId, Protocol>,
    /// The control connections that may have unanswered requests.
    pending: Vec<LinkId>,
}

impl<S: Service + ?Sized> Reactor<S> {
    pub fn new(mut ports: Ports, clock: Clock, service: Box<S>) -> Result<Self, Error> {
        let poll = Poll::new().map_err(cannot_poll)?;
        for port in [&mut ports.data, &mut ports.control] {
            poll.registry().register(port, LISTENERS, Interest::READABLE).map_err(cannot_poll)?;
        }
        let links = Links::new(poll.registry().try_clone().map_err(cannot_poll)?);
        let world = World { links, clock, stop: Arc::default() };
        let waker = Waker::new(poll.registry(), SIGNALS).map_err(cannot_poll)?.into();
        let stopper = Stopper { stop: world.stop.clone(), waker };
        let (waiter, timeout) = (Waiter::new(poll), Some(Duration::ZERO));
        let (may_accept, ready, controllers, pending) = Default::default();
        let ports = Some(ports);
        Ok(Self {
            waiter,
            stopper,
            ports,
            may_accept,
            world,
            service,
            timeout,
            ready,
            controllers,
            pending,
        })
    }

    /// Serves until it is stopped.
    pub fn run(&mut self) -> Result<(), Error> {
        while !self.stopper.has_stopped() {
            self.round(if self.may_accept { Some(RETRY) } else { self.timeout })?;
            while let Some(id) = self.pending.pop() {
                self.answer_controller(id)?;
            }
        }
        Ok(())
    }

    /// Runs the requests that have been sent so far, as far as the service answers.
    pub fn drain(&mut self) -> Result<(), Error> {
        match self.settle() {
            Err(Fault::Fatal(error)) => Err(error),
            _ => Ok(()),
        }
    }

    /// Closes both ports and every connection, so that no client waits for a reactor that has stopped.
    pub fn hang_up(&mut self) {
        self.stopper.stop();
        self.ports = None;
        self.world.links.clear();
    }

    /// Waits for socket events, gives each ready link a turn, and sends the output. Returns whether
    /// anything happened.
    fn round(&mut self, wait: Option<Duration>) -> Result<bool, Error> {
        let wait = if self.world.links.any_ready() { Some(Duration::ZERO) } else { wait };
        let events = self.waiter.wait(wait).map_err(cannot_poll)?;
        let any_event = !events.is_empty();
        for event in events {
            self.may_accept |= event.token() == LISTENERS;
            self.world.links.notice(event);
        }
        if self.may_accept {
            self.may_accept = self.accept().is_err();
        }
        self.world.links.read(&mut self.ready);
        for &id in &self.ready {
            match self.controllers.contains_key(&id) {
                true => self.pending.push(id),
                false => self.service.turn(id, &mut self.world),
            }
        }
        self.timeout = self.service.end_round(&mut self.world)?;
        self.flush();
        Ok(any_event || !self.ready.is_empty())
    }

    fn flush(&mut self) {
        while let Some(id) = self.world.links.flush() {
            if self.controllers.remove(&id).is_none() {
                self.service.closed(id, &mut self.world);
            }
        }
    }

    fn accept(&mut self) -> io::Result<()> {
        let Some(Ports { data, control }) = &self.ports else { return Ok(()) };
        for (port, controls) in [(data, false), (control, true)] {
            loop {
                let (stream, peer) = match port.accept() {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    accepted => accepted?,
                };
                stream.set_nodelay(true)?;
                let id = self.world.links.add(Box::new(stream))?;
                match controls {
                    true => _ = self.controllers.insert(id, Protocol::Resp2),
                    false => self.service.open(id, peer, &mut self.world),
                }
            }
        }
        Ok(())
    }

    /// Answers all that a controller has sent.
    fn answer_controller(&mut self, id: LinkId) -> Result<(), Error> {
        let Some(mut protocol) = self.controllers.get(&id).copied() else { return Ok(()) };
        let mut request = Vec::new();
        while self.world.links[id].next_request(&mut request) {
            let release = self.service.release();
            let reply =
                match control::interpret(&request, &self.world.clock, release, &mut protocol) {
                    Directive::Answer(reply) => reply,
                    Directive::Move(action) => self.step(action)?,
                    Directive::Quit => {
                        self.world.links[id].close();
                        Reply::ok()
                    }
                };
            resp::encode(&reply, protocol, self.world.links[id].output.back());
        }
        self.controllers.insert(id, protocol);
        self.flush();
        Ok(())
    }

    /// Moves the clock after what clients sent earlier, and returns once they have been sent all that
    /// comes of it.
    fn step(&mut self, action: Action) -> Result<Reply, Error> {
        self.round(Some(Duration::ZERO))?;
        // A server that does not answer may be waiting for this very step.
        self.drain()?;
        let step = match self.world.clock.take(action) {
            Ok(step) => step,
            Err(why) => return Ok(Reply::error(format!("ERR {why}"))),
        };
        match self.service.step(&step, &mut self.world).and_then(|()| self.settle()) {
            Ok(()) => Ok(step.end.0.into()),
            Err(Fault::Busy(why)) => {
                Ok(Reply::error(format!("ERR the clock has moved, but {why}")))
            }
            Err(Fault::Fatal(error)) => Err(error),
        }
    }

    fn settle(&mut self) -> Result<(), Fault> {
        for _ in 0..MOST_ROUNDS {
            self.service.catch_up()?;
            if !self.round(Some(Duration::ZERO)).map_err(Fault::Fatal)? {
                break;
            }
        }
        Ok(())
    }
}

fn cannot_poll(error: io::Error) -> Error {
    Error::unavailable(format!("cannot wait for clients: {error}"))
}
