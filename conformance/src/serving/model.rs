//! The engine behind the data port: moves requests, replies and events between its [`Server`] and
//! the links.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ttlsim_engine::server::{Chance, Host, HostEvent, Server};
use ttlsim_engine::{Bytes, MAX_DATA, Node, Profile, Release, Reply, Span, UnixMs};

use super::clock::{Step, until};
use super::control;
use super::link::{BACKLOG, LinkId};
use super::lockstep::Observer;
use super::reactor::{Fault, Service, World};
use super::record::Recorder;
use super::refusals::Refusals;
use crate::exit::{Error, Exit};
use crate::resp::{Decoder, Frame};
use crate::target::live::ClockKind;

/// The longest wait for a deadline on a real clock, since the system time may be changed meanwhile.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

pub struct Model {
    server: Server,
    now: UnixMs,
    recorder: Option<Recorder>,
    refusals: Arc<Refusals>,
    /// Kept between requests for its memory.
    request: Vec<Bytes>,
}

impl Model {
    pub fn new(
        profile: Profile,
        address: SocketAddr,
        now: UnixMs,
        recorder: Option<Recorder>,
        refusals: Arc<Refusals>,
    ) -> Self {
        let mut node = Node::new(profile, 0);
        node.limit_data(MAX_DATA);
        let target = if profile.is_historic() { Profile::default() } else { profile };
        let host = Host {
            address,
            process_id: std::process::id(),
            backlog: BACKLOG,
            unmodelled_hint: format!(
                "`ttlsim serve --target {target}` serves a real server on the same clock"
            ),
            redirect: control::redirect,
            traces: recorder.is_some(),
        };
        Self { server: Server::new(node, host, now), now, recorder, refusals, request: Vec::new() }
    }

    /// Delivers the server's messages, and acts on its events.
    #[inline]
    fn poll(&mut self, world: &mut World) {
        while let Some((id, messages)) = self.server.poll_messages() {
            // A subscriber that has fallen too far behind is dropped, as on Redis.
            let link = &mut world.links[id];
            if link.output.waiting() + messages.len() > BACKLOG {
                link.abandon();
            } else if !link.is_closing() {
                link.output.back().extend(messages);
            }
        }
        while let Some(event) = self.server.poll_event() {
            match (event, &mut self.recorder) {
                (HostEvent::Close(id), _) => world.links[id].close(),
                (HostEvent::Woken(id, reply), _) => {
                    world.links[id].output.back().extend(reply);
                    world.links.make_ready(id);
                }
                (HostEvent::Shutdown, _) => world.stop.store(true, Ordering::Relaxed),
                (HostEvent::Sleep(time), _) => std::thread::sleep(time),
                (HostEvent::Trace(trace), Some(recorder)) => recorder.trace(trace),
                (HostEvent::Trace(_), None) => {}
                (HostEvent::Refused(what), _) => self.refusals.report(what),
            }
        }
    }

    fn follow(&mut self, step: &Step, world: &mut World) {
        let chance = step.last_tick.map_or(Chance::None, |tick| self.server.sweep(tick));
        self.now = step.end;
        self.server.time_out(step.end);
        if let Some(recorder) = &mut self.recorder {
            recorder.clock(&step.action);
            recorder.allow_for(chance);
        }
        self.poll(world);
    }

    /// On a real clock, the time until a key is to be reclaimed or a blocked client times out.
    fn until_work(&self, world: &World) -> Option<Duration> {
        let node = self.server.node();
        let sweep = node.next_deadline().map(|due| world.clock.until_tick_after(due));
        let timeout = node.next_timeout().map(|last| until(last + Span::millis(1)));
        sweep.into_iter().chain(timeout).min().map(|wait| wait.min(LONGEST_SLEEP))
    }

    /// Follows a real clock up to the present.
    #[inline]
    fn keep_time(&mut self, world: &mut World) {
        if let Some(step) = world.clock.catch_up() {
            self.follow(&step, world);
        }
    }
}

impl Service for Model {
    fn release(&self) -> Release {
        self.server.node().profile().release()
    }

    fn open(&mut self, link: LinkId, peer: SocketAddr, _: &mut World) {
        self.server.open(link, peer);
    }

    fn turn(&mut self, link: LinkId, world: &mut World) {
        while !self.server.is_blocked(link) && world.links[link].next_request(&mut self.request) {
            self.keep_time(world);
            if let later @ [_, ..] = world.links[link].requests.fresh() {
                self.server
                    .prefetch(link, [&self.request].into_iter().chain(later).map(|it| &it[..]));
            }
            self.server.request(link, self.now, &self.request, world.links[link].output.back());
            self.poll(world);
        }
        self.request.clear();
        self.idle_turn(link, world);
    }

    fn idle_turn(&mut self, link: LinkId, world: &mut World) -> Option<LinkId> {
        if !self.server.is_blocked(link) {
            return Some(link);
        } else if world.links[link].has_hung_up() {
            self.server.stop_waiting(link);
            world.links[link].close();
        }
        None
    }

    fn call(
        &mut self,
        link: LinkId,
        request: &[Bytes],
        world: &mut World,
    ) -> Result<Option<Reply>, Fault> {
        let (mut sent, mut decoder) = (Vec::new(), Decoder::default());
        self.server.request(link, self.now, request, &mut sent);
        world.links[link].output.back().extend(&sent);
        self.poll(world);
        let mut rest = &sent[..];
        let mut frames = std::iter::from_fn(|| decoder.decode(&mut rest).ok()?);
        Ok(frames
            .find_map(|frame| if let Frame::Reply(reply) = frame { Some(reply) } else { None }))
    }

    fn is_waiting(&self, link: LinkId) -> bool {
        self.server.is_blocked(link)
    }

    fn closed(&mut self, link: LinkId, world: &mut World) {
        self.server.close(link, self.now);
        self.poll(world);
    }

    fn step(&mut self, step: &Step, world: &mut World) -> Result<(), Fault> {
        self.follow(step, world);
        Ok(())
    }

    fn catch_up(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    fn end_round(&mut self, world: &mut World) -> Result<Option<Duration>, Error> {
        let wait = (world.clock.kind == ClockKind::Real).then(|| self.until_work(world)).flatten();
        if wait == Some(Duration::ZERO) {
            self.keep_time(world);
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.flush();
        }
        Ok(wait)
    }

    fn finish(&mut self) -> Exit {
        self.recorder.as_mut().map_or(Exit::Ok, Recorder::finish)
    }
}
