//! A few connections shared by many scenarios, each of which spends most of its time waiting.
//!
//! A running scenario must send its steps on time, so a new one may start only while most
//! connections are free. That keeps a slow server from being overloaded.

use std::io;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use super::dial::{Dialler, Link};
use super::locked;

pub const MAX_CONNECTIONS: usize = 8;
const MAX_STARTING: usize = 3;

/// A server may close a connection that has been idle for a second.
const MAX_IDLE: Duration = Duration::from_millis(900);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Starting,
    UnderWay,
}

#[derive(Default)]
pub struct Pool {
    state: Mutex<State>,
    /// For each kind of [`Turn`].
    freed: [Condvar; 2],
}

#[derive(Default)]
struct State {
    lent: usize,
    idle: Vec<(Link, Instant)>,
}

/// The right to use one of the pool's connections.
pub struct Seat<'a> {
    pool: &'a Pool,
    link: Option<Link>,
}

impl Pool {
    pub fn seat(&self, turn: Turn) -> Seat<'_> {
        let limit = if turn == Turn::Starting { MAX_STARTING } else { MAX_CONNECTIONS };
        let waited = self.freed[turn as usize].wait_while(locked(&self.state), |s| s.lent >= limit);
        let mut state = waited.expect("no thread panics with the lock");
        state.lent += 1;
        state.idle.retain(|(_, since)| since.elapsed() < MAX_IDLE);
        Seat { pool: self, link: state.idle.pop().map(|(link, _)| link) }
    }
}

impl Seat<'_> {
    /// Takes the connection, which is the caller's unless it is [put back](Self::put_back).
    pub fn take(&mut self, dialler: &Dialler) -> io::Result<Link> {
        self.link.take().map_or_else(|| dialler.dial(), Ok)
    }

    /// Returns a connection to the pool. It must have no state of its own and no unread reply.
    pub fn put_back(&mut self, link: Link) {
        self.link = Some(link);
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let mut state = locked(&self.pool.state);
        state.idle.extend(self.link.take().map(|link| (link, Instant::now())));
        state.lent -= 1;
        self.pool.freed.iter().for_each(Condvar::notify_one);
    }
}
