//! One attempt at one scenario: sending its steps on time, and noting when each ran.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use ttlsim_engine::{Protocol, Release, Reply, Span, UnixMs};
use ttlsim_sim::judge::realtime::{Timing, Window, told_time};
use ttlsim_sim::run::size::TranscriptSize;
use ttlsim_sim::run::target::{Limit, Observation, Target, TargetError};
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::scenario::action::{Action, Call, Client, NodeId};
use ttlsim_sim::scenario::transaction::Transaction;

use super::clock::Trip;
use super::dial::Link;
use super::events::Listener;
use super::pool::{Seat, Turn};
use super::sandbox::{Sandbox, pins_connection};
use super::shard::KeyMover;
use super::{Live, interrupt};
use crate::resp;
use crate::target::Result;
use crate::target::class::{CommandClass, classify};

/// Replies wait in the server's memory until they are read, so a pipeline ends at this many bytes.
const MAX_PIPELINED: u64 = 32 << 10;

pub struct Executor<'a> {
    pub live: &'a Live,
    pub sandbox: Option<Sandbox<'a>>,
    pub mover: Option<KeyMover>,
    pub listener: Option<Listener<'a>>,
    /// The steps of this batch that a marker was published after.
    marked: Vec<usize>,
    /// A connection reserved before the start, so that the first step need not wait for one.
    pub seat: Option<Seat<'a>>,
    pub timings: Vec<Timing>,
    protocol: Protocol,
    clients: HashMap<Client, ClientState>,
    /// The server's time at the last step, from which the next wait is counted.
    reached: UnixMs,
    received: TranscriptSize,
}

#[derive(Default)]
struct ClientState {
    /// Its connection, once that has a state of its own and so cannot be shared.
    pinned: Option<Link>,
    transaction: Transaction<()>,
    /// What it has been pushed since its last step.
    pushes: Vec<Reply>,
}

/// What a reply in a pipeline answers.
enum Sent<'c> {
    Step(&'c Call),
    Time,
    Marker,
}

impl<'a> Executor<'a> {
    pub fn new(live: &'a Live, sandbox: Option<Sandbox<'a>>) -> Self {
        let (listener, marked, seat, timings) = Default::default();
        let (protocol, clients, reached, received) = Default::default();
        Self {
            live,
            sandbox,
            mover: None,
            listener,
            marked,
            seat,
            timings,
            protocol,
            clients,
            reached,
            received,
        }
    }

    /// Plays the actions, and then gathers their events.
    fn observe(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let played = self.play(actions, seen);
        let marked = std::mem::take(&mut self.marked);
        if let Some(listener) = &self.listener {
            self.seat = None;
            for step in marked {
                let next = || listener.next_step().map_err(|error| self.live.failure(&error));
                // A step whose events did not come has not been observed.
                let events =
                    self.live.check().and_then(|()| next()).inspect_err(|_| seen.truncate(step))?;
                seen[step].events.extend(events.into_iter().map(|event| (NodeId::PRIMARY, event)));
            }
        }
        played
    }

    fn play(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let client = |action: &Action| action.call().map(|call| call.client.clone());
        for run in actions.chunk_by(|a, b| client(a).is_some() && client(a) == client(b)) {
            if let Action::Advance(span) = run[0] {
                self.wait(*span, seen)?;
            }
            let calls: Vec<_> = run.iter().filter_map(|action| action.call()).collect();
            let first = seen.len();
            while seen.len() - first < calls.len() {
                self.exchange(&calls[seen.len() - first..], seen)?;
            }
        }
        Ok(())
    }

    fn wait(&mut self, span: Span, seen: &mut Vec<Observation>) -> Result<()> {
        self.seat = None;
        self.reached += span;
        interrupt::sleep(self.live.clock.until(self.reached))?;
        let sent = Instant::now();
        self.mark(seen.len())?;
        let window = self.live.clock.window(Trip { sent, answered: Instant::now() });
        self.timings.push(Timing { measured: window, stated: window });
        seen.push(Observation::default());
        Ok(())
    }

    /// Marks the end of a step's events, on a shared connection.
    fn mark(&mut self, step: usize) -> Result<()> {
        if let Some(listener) = &self.listener {
            self.seat = None;
            self.live.send(&[listener.marker()])?;
            self.marked.push(step);
        }
        Ok(())
    }

    /// Sends as many of one client's commands as fit in one pipeline, and reads their replies.
    fn exchange(&mut self, calls: &[&Call], seen: &mut Vec<Observation>) -> Result<()> {
        let (live, client) = (self.live, &calls[0].client);
        interrupt::sleep(Duration::ZERO)?;
        let mut seat = self.seat.take().unwrap_or_else(|| live.pool.seat(Turn::UnderWay));
        live.check()?;
        let was_pinned = self.clients.entry(client.clone()).or_default().pinned.take();
        let mut pins = was_pinned.is_some() || self.sandbox.is_none();
        let mut link = match was_pinned {
            Some(link) => link,
            None => self.open(&mut seat)?,
        };
        let (sent, refusal) = self.queue(calls, &mut link).map_err(|error| live.failure(&error))?;
        let first = seen.len();
        self.collect(client, &sent, &mut link, seen)?;
        pins |= self.protocol == Protocol::Resp3
            || sent.iter().any(|one| matches!(one, Sent::Step(call) if pins_connection(call)));
        let last = seen[first..].last().and_then(|step| step.reply.as_ref());
        match sent.last() {
            Some(Sent::Step(call)) if classify(&call.args) == CommandClass::ClosesConnection => {
                self.clients.remove(client);
            }
            _ if pins => self.clients.entry(client.clone()).or_default().pinned = Some(link),
            // Some proxies hang up after an error, and the next scenario is not to blame for that.
            Some(Sent::Step(_)) if matches!(last, Some(Reply::Error(_))) => {}
            _ => seat.put_back(link),
        }
        self.seat = Some(seat);
        // The client's own connection takes no marker in a transaction, or once it is closed.
        if last.is_some() && self.marked.last() != Some(&(seen.len() - 1)) {
            self.mark(seen.len() - 1)?;
        }
        refusal.map_or(Ok(()), |why| Err(TargetError::Unsupported(why)))
    }

    fn open(&self, seat: &mut Seat) -> Result<Link> {
        let failure = |error: io::Error| self.live.failure(&error);
        let mut link = seat.take(&self.live.dialler).map_err(failure)?;
        let mut need = |command: [&str; 2], what: &str| match link.call(command).map_err(failure)? {
            Reply::Error(_) => Err(TargetError::from(Limit::Lacks(what.to_owned()))),
            _ => Ok(()),
        };
        if self.protocol == Protocol::Resp3 {
            need(["HELLO", "3"], "RESP3")?;
        }
        if self.sandbox.is_none() && self.live.dialler.db() != 0 {
            need(["SELECT", "0"], "database 0")?;
        }
        Ok(link)
    }

    /// Queues commands with a `TIME` on either side of each, except within a transaction, where it
    /// would be queued too. Stops at one that may not be sent, and says why.
    fn queue<'c>(
        &mut self,
        calls: &[&'c Call],
        link: &mut Link,
    ) -> io::Result<(Vec<Sent<'c>>, Option<Limit>)> {
        let (mut sent, mut pipelined, tells_time) = (Vec::new(), 0, self.live.tells_time);
        let client = self.clients.entry(calls[0].client.clone()).or_default();
        if tells_time && !client.transaction.is_open() {
            link.queue(["TIME"]);
            sent.push(Sent::Time);
        }
        for call in calls {
            match self.sandbox.as_mut().map(|sandbox| sandbox.admit(call)) {
                None => match self.live.options.outside.get().admit(&call.args) {
                    Ok(()) => match &mut self.mover {
                        Some(mover) => link.queue(mover.apply(&call.args)?),
                        None => link.queue(&call.args),
                    },
                    Err(why) => return Ok((sent, Some(why))),
                },
                Some(Ok((args, bytes))) => {
                    link.queue(args);
                    pipelined += bytes;
                }
                Some(Err(why)) => return Ok((sent, Some(why))),
            }
            sent.push(Sent::Step(call));
            client.transaction.send(&call.args, ());
            if classify(&call.args) == CommandClass::ClosesConnection {
                break;
            }
            if !client.transaction.is_open() {
                if let Some(listener) = &self.listener {
                    link.queue(listener.marker());
                    sent.push(Sent::Marker);
                }
                if tells_time {
                    link.queue(["TIME"]);
                    sent.push(Sent::Time);
                }
            }
            // Without `TIME`, only a round trip of its own says when a command ran.
            if !tells_time || link.is_full() || pipelined >= MAX_PIPELINED {
                break;
            }
        }
        Ok((sent, None))
    }

    fn collect(
        &mut self,
        client: &Client,
        sent: &[Sent],
        link: &mut Link,
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let (clock, start) = (&self.live.clock, Instant::now());
        // The steps since the last time that the server told, and that time.
        let (mut unbounded, mut last_told) = (self.timings.len(), None);
        let pushes = &mut self.clients.entry(client.clone()).or_default().pushes;
        for one in sent {
            let mut reply =
                link.receive_with_pushes(pushes).map_err(|error| self.live.failure(&error))?;
            let trip = Trip { sent: start, answered: Instant::now() };
            match one {
                Sent::Time => {
                    let Some(told) = told_time(resp::items(&reply)) else { continue };
                    clock.learn(told, trip);
                    for timing in &mut self.timings[unbounded..] {
                        timing.stated.latest = told;
                        timing.measured.latest = timing.measured.latest.max(told);
                    }
                    (unbounded, last_told) = (self.timings.len(), Some(told));
                }
                Sent::Marker => match reply {
                    Reply::Int(_) => self.marked.push(seen.len() - 1),
                    // The step's events cannot be told from the next one's, so it was not observed.
                    Reply::Error(_) => {
                        seen.pop();
                        self.timings.pop();
                        return Err(TargetError::unsupported(
                            "the client may not PUBLISH, which recording events needs",
                        ));
                    }
                    // The server has left a transaction open, which the next step's reply will show.
                    _ => {}
                },
                Sent::Step(call) => {
                    if let Some(sandbox) = &mut self.sandbox {
                        sandbox.take_in(call, &mut reply);
                    }
                    if let Some(mover) = &self.mover {
                        mover.take_in(&mut reply);
                    }
                    let Window { earliest, latest } = clock.window(trip);
                    let told = last_told.unwrap_or(earliest);
                    let [measured, stated] =
                        [earliest.min(told), told].map(|earliest| Window { earliest, latest });
                    let observation = Observation { reply: Some(reply), ..Observation::default() };
                    self.received.add(&observation)?;
                    self.timings.push(Timing { measured, stated });
                    seen.push(Observation { pushes: std::mem::take(pushes), ..observation });
                }
            }
        }
        self.reached = self.timings.last().map_or(self.reached, |last| last.stated.latest);
        Ok(())
    }
}

impl Target for Executor<'_> {
    fn release(&self, _: NodeId) -> Release {
        self.live.release()
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<()> {
        (self.protocol, self.reached) = (scenario.setup.protocol, scenario.setup.clock);
        Ok(())
    }

    fn perform(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let size = if self.live.lockstep.load(Ordering::Relaxed) { 1 } else { usize::MAX };
        actions.chunks(size).try_for_each(|batch| self.observe(batch, seen))
    }
}
