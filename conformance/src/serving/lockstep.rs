//! Running the clients' requests one at a time, with an observer between them.

use std::net::{Ipv4Addr, SocketAddr};
use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ttlsim_engine::server::Trace;
use ttlsim_engine::{Bytes, Db, Release, Reply, Span, UnixMs};
use ttlsim_sim::scenario::action::Action;
use ttlsim_sim::scenario::topology::CLOCK_RANGE;

use super::clock::Step;
use super::link::{LinkId, Nobody};
use super::reactor::{Fault, Service, World};
use super::tracer::Tracer;
pub use super::tracer::Unit;
use crate::exit::{Error, Exit};
use crate::traffic::Omission;

pub trait Observer {
    /// A command or a transaction is about to run. After a `Break` no client's request is run again.
    fn before(&mut self, _: &Unit, _: &mut Inspector) -> Result<ControlFlow<()>, Error> {
        Ok(ControlFlow::Continue(()))
    }

    /// It has run, and has been [traced](Self::trace).
    fn after(&mut self, _: &mut Inspector) -> Result<(), Error> {
        Ok(())
    }

    fn trace(&mut self, _: Trace) {}

    fn omit(&mut self, _: Omission) {}

    /// A client has moved the clock.
    fn clock(&mut self, _: &Action) {}

    /// Replies are about to be sent.
    fn flush(&mut self) {}

    fn finish(&mut self) -> Exit {
        Exit::Ok
    }
}

pub struct Lockstep<O> {
    inner: Box<dyn Service>,
    pub observer: O,
    tracer: Tracer,
    own: OwnLink,
    /// Set once no request is to be run, with the reason if that is an error.
    halt: Option<Option<Error>>,
    /// Whether any client has connected.
    pub has_had_client: bool,
}

/// The inspector's connection once it is open, and the database that it has selected.
type OwnLink = Option<(LinkId, Db)>;

/// An observer's own way to the server and its clock.
pub struct Inspector<'a> {
    service: &'a mut dyn Service,
    world: &'a mut World,
    own: &'a mut OwnLink,
}

impl Inspector<'_> {
    pub fn now(&self) -> UnixMs {
        self.world.clock.now()
    }

    pub fn release(&self) -> Release {
        self.service.release()
    }

    /// Runs a command that does not block.
    pub fn call(&mut self, db: Db, args: &[Bytes]) -> Result<Reply, Error> {
        let (link, selected) = match *self.own {
            Some(own) => own,
            None => {
                let link = self.world.links.add(Box::new(Nobody)).map_err(Error::unavailable)?;
                self.service.open(link, SocketAddr::new(Ipv4Addr::LOCALHOST.into(), 0), self.world);
                (link, Db(0))
            }
        };
        *self.own = Some((link, db));
        if selected != db {
            self.service.call(link, &["SELECT".into(), i64::from(db.0).into()], self.world)?;
        }
        let reply = self.service.call(link, args, self.world)?;
        reply.ok_or_else(|| Error::unavailable(format!("the server did not answer `{}`", args[0])))
    }

    /// Whether the step would keep the clock within its range.
    pub fn can_advance(&self, span: Span) -> bool {
        CLOCK_RANGE.contains(&(self.now() + span))
    }

    /// Takes a step of the clock.
    pub fn take(&mut self, action: Action) -> Result<(), Error> {
        let step = self.world.clock.take(action).map_err(Error::usage)?;
        Ok(self.service.step(&step, self.world)?)
    }
}

impl<O: Observer> Lockstep<O> {
    pub fn new(inner: Box<dyn Service>, observer: O) -> Self {
        Self {
            inner,
            observer,
            tracer: Tracer::default(),
            own: None,
            halt: None,
            has_had_client: false,
        }
    }

    /// Gives the observer the server, once the reactor has stopped.
    pub fn conclude<T>(
        &mut self,
        world: &mut World,
        work: impl FnOnce(&mut O, &mut Inspector) -> T,
    ) -> T {
        work(
            &mut self.observer,
            &mut Inspector { service: &mut *self.inner, world, own: &mut self.own },
        )
    }

    fn observe(
        &mut self,
        id: LinkId,
        request: &[Bytes],
        world: &mut World,
    ) -> Result<ControlFlow<()>, Error> {
        if let Some(step) = world.clock.catch_up() {
            self.step(&step, world)?;
        }
        let unit = self.tracer.unit(id, request);
        let inspector = &mut Inspector { service: &mut *self.inner, world, own: &mut self.own };
        let is_unit = unit.is_some();
        if let Some(unit) = unit
            && self.observer.before(&unit, inspector)?.is_break()
        {
            return Ok(ControlFlow::Break(()));
        }
        let reply = match inspector.service.call(id, request, inspector.world) {
            Err(Fault::Busy(_)) => None,
            reply => reply?,
        };
        self.tracer.trace(id, request, reply, &mut self.observer);
        if is_unit {
            self.observer.after(inspector)?;
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl<O: Observer> Service for Lockstep<O> {
    fn release(&self) -> Release {
        self.inner.release()
    }

    fn open(&mut self, id: LinkId, peer: SocketAddr, world: &mut World) {
        self.has_had_client = true;
        self.inner.open(id, peer, world);
    }

    fn turn(&mut self, id: LinkId, world: &mut World) {
        let mut request = Vec::new();
        while self.halt.is_none()
            && let Some(client) = self.idle_turn(id, world)
            && world.links[client].next_request(&mut request)
        {
            self.halt = self
                .observe(client, &request, world)
                .map_or_else(|error| Some(Some(error)), |flow| flow.is_break().then_some(None));
        }
    }

    fn idle_turn(&mut self, id: LinkId, world: &mut World) -> Option<LinkId> {
        let was_waiting = self.is_waiting(id);
        let client = self.inner.idle_turn(id, world);
        if was_waiting && client.is_none() && world.links[id].is_closing() {
            self.observer.trace(Trace::WaitCutShort);
        }
        client
    }

    fn call(
        &mut self,
        id: LinkId,
        request: &[Bytes],
        world: &mut World,
    ) -> Result<Option<Reply>, Fault> {
        self.inner.call(id, request, world)
    }

    fn is_waiting(&self, id: LinkId) -> bool {
        self.inner.is_waiting(id)
    }

    fn closed(&mut self, id: LinkId, world: &mut World) {
        self.own.take_if(|(link, _)| *link == id);
        self.tracer.close(id, &mut self.observer);
        self.inner.closed(id, world);
    }

    fn step(&mut self, step: &Step, world: &mut World) -> Result<(), Fault> {
        self.observer.clock(&step.action);
        self.inner.step(step, world)
    }

    fn catch_up(&mut self) -> Result<(), Fault> {
        self.inner.catch_up()
    }

    fn end_round(&mut self, world: &mut World) -> Result<Option<Duration>, Error> {
        self.observer.flush();
        if let Some(halt) = &mut self.halt {
            world.stop.store(true, Ordering::Relaxed);
            halt.take().map_or(Ok(()), Err)?;
        }
        self.inner.end_round(world)
    }

    fn finish(&mut self) -> Exit {
        self.observer.finish()
    }
}
