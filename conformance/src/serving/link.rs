//! Connections that never block, with buffers that cannot grow without bound.
//!
//! A client that does not read its replies is first left unanswered and then left unread, so it ends
//! up waiting on its own socket. Nothing is lost, and it goes on when it reads.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::ops::{Index, IndexMut};

use mio::event::{Event, Source};
use mio::{Interest, Registry, Token};
use slab::Slab;
use ttlsim_engine::{Bytes, Protocol, Reply};

use super::buffers::{CHUNK, Input, Output};
use super::requests::Requests;
use crate::resp;

/// The most unsent output, and the most unparsed input. Redis allows a subscriber the same.
/// It is this large because many clients write a whole pipeline before they read.
pub const BACKLOG: usize = 32 << 20;

/// What one connection may read in one turn, before the others have theirs.
const READ_SIZE: usize = 256 << 10;

pub trait Stream: Read + Write + Source {
    /// Tells the other end that nothing more will come.
    fn finish(&self) -> io::Result<()>;
}

impl Stream for mio::net::TcpStream {
    fn finish(&self) -> io::Result<()> {
        self.shutdown(Shutdown::Write)
    }
}

#[cfg(unix)]
impl Stream for mio::net::UnixStream {
    fn finish(&self) -> io::Result<()> {
        self.shutdown(Shutdown::Write)
    }
}

/// The far end of a link that we use ourselves: it sends nothing, and drops what it is sent.
pub struct Nobody;

impl Read for Nobody {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::WouldBlock.into())
    }
}

impl Write for Nobody {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Source for Nobody {
    fn register(&mut self, _: &Registry, _: Token, _: Interest) -> io::Result<()> {
        Ok(())
    }

    fn reregister(&mut self, _: &Registry, _: Token, _: Interest) -> io::Result<()> {
        Ok(())
    }

    fn deregister(&mut self, _: &Registry) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Nobody {
    fn finish(&self) -> io::Result<()> {
        Ok(())
    }
}

/// The stages of closing a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    Open,
    /// Once the output is sent, so is an end of file. Replies may still come.
    Finishing,
    /// Once the output is sent, the link is dropped.
    Closing,
}

pub struct Link {
    stream: Box<dyn Stream>,
    pub input: Input,
    pub output: Output,
    /// How much input may pile up before reading stops. Its owner lifts this while it needs more.
    pub read_ahead: usize,
    /// Whether the other end has sent all that it will.
    pub ended: bool,
    pub requests: Requests,
    ending: Ending,
    /// Whether the socket may hold something to read, be it only an end of file.
    readable: bool,
    hung_up: bool,
    is_ready: bool,
    is_touched: bool,
}

impl Link {
    pub fn is_closing(&self) -> bool {
        self.ending == Ending::Closing
    }

    /// Whether the other end has closed, even if some of its input is still unread.
    pub fn has_hung_up(&self) -> bool {
        self.ended || self.hung_up
    }

    pub fn finish(&mut self) {
        self.ending = self.ending.max(Ending::Finishing);
    }

    pub fn close(&mut self) {
        self.ending = Ending::Closing;
    }

    /// Closes it without sending what is waiting.
    pub fn abandon(&mut self) {
        self.output = Output::default();
        self.close();
    }

    /// Sends an error and closes the link.
    pub fn refuse(&mut self, why: impl std::fmt::Display) {
        resp::encode(&Reply::error(format!("ERR {why}")), Protocol::Resp2, self.output.back());
        self.close();
    }

    /// Takes the next request, if it has arrived and there is room for its reply. Closes the link
    /// when there can be no more.
    #[inline]
    pub fn next_request(&mut self, request: &mut Vec<Bytes>) -> bool {
        self.read_ahead = BACKLOG;
        if self.is_closing() || self.output.waiting() >= BACKLOG {
            return false;
        }
        match self.requests.next(&mut self.input, request) {
            Ok(true) => return true,
            Ok(false) if self.ended => self.close(),
            Ok(false) => self.read_ahead = usize::MAX,
            Err(fault) => self.refuse(format_args!("Protocol error: {fault}")),
        }
        false
    }

    fn wants_to_read(&self) -> bool {
        self.readable && !self.ended && self.input.waiting().len() < self.read_ahead
    }

    fn read(&mut self, chunk: &mut [u8]) {
        match self.stream.read(chunk) {
            Ok(length @ 1..) => {
                if !self.is_closing() {
                    self.input.add(&chunk[..length]);
                }
                // On Unix a short read shows that the socket is empty, which saves a system call.
                self.readable = length == chunk.len() || self.hung_up || !cfg!(unix);
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => self.readable = false,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => self.ended = true,
        }
    }

    fn write(&mut self) {
        while self.output.waiting() > 0 {
            match self.stream.write(self.output.front()) {
                Ok(length @ 1..) => self.output.take(length),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                // What the other end sent before it left still counts, so the link stays open.
                Ok(0) | Err(_) => self.output = Output::default(),
            }
        }
        if self.ending == Ending::Finishing {
            let _ = self.stream.finish();
        }
    }
}

/// A link, for as long as it is open. The lowest numbers are used again.
pub type LinkId = usize;

/// Every open link, and which of them need attention. Changing a link has its output sent at the
/// next [`flush`](Self::flush).
pub struct Links {
    registry: Registry,
    all: Slab<Link>,
    /// The links whose owner should have a turn.
    ready: Vec<LinkId>,
    touched: Vec<LinkId>,
    chunk: Box<[u8]>,
}

impl Links {
    pub fn new(registry: Registry) -> Self {
        let (all, ready, touched) = Default::default();
        Self { registry, all, ready, touched, chunk: vec![0; READ_SIZE].into() }
    }

    pub fn add(&mut self, mut stream: Box<dyn Stream>) -> io::Result<LinkId> {
        let token = Token(self.all.vacant_key());
        self.registry.register(&mut *stream, token, Interest::READABLE | Interest::WRITABLE)?;
        Ok(self.all.insert(Link {
            stream,
            input: Input::default(),
            output: Output::default(),
            read_ahead: CHUNK,
            ended: false,
            requests: Requests::default(),
            ending: Ending::Open,
            readable: false,
            hung_up: false,
            is_ready: false,
            is_touched: false,
        }))
    }

    pub fn pair(&mut self, one: LinkId, other: LinkId) -> (&mut Link, &mut Link) {
        self.touch(one);
        self.touch(other);
        self.all.get2_mut(one, other).expect("both links are open")
    }

    pub fn notice(&mut self, event: &Event) {
        let Some(link) = self.all.get_mut(event.token().0) else { return };
        link.hung_up |= event.is_read_closed() || event.is_error();
        link.readable |= event.is_readable() || link.hung_up;
        self.make_ready(event.token().0);
    }

    /// Drops every link.
    pub fn clear(&mut self) {
        (self.all, self.ready, self.touched) = Default::default();
    }

    pub fn any_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// Reads a chunk from each link that is ready, and lists those links in `ready`.
    pub fn read(&mut self, ready: &mut Vec<LinkId>) {
        ready.clear();
        std::mem::swap(ready, &mut self.ready);
        for &id in ready.iter() {
            let link = &mut self.all[id];
            link.is_ready = false;
            if link.wants_to_read() {
                link.read(&mut self.chunk);
            }
            self.touch(id);
        }
    }

    /// Sends what one link can send and reads all that it has, without waiting for the next round.
    pub fn exchange(&mut self, id: LinkId) {
        self.touch(id);
        let link = &mut self.all[id];
        link.write();
        link.readable = true;
        while link.readable && !link.ended {
            link.read(&mut self.chunk);
        }
    }

    /// Sends what can be sent, up to the first link that has come to its end, and drops that one.
    pub fn flush(&mut self) -> Option<LinkId> {
        while let Some(id) = self.touched.pop() {
            let link = &mut self.all[id];
            let before = link.output.waiting();
            link.is_touched = false;
            link.write();
            let left = link.output.waiting();
            if link.is_closing() && left == 0 {
                let _ = self.registry.deregister(&mut *self.all.remove(id).stream);
                self.ready.retain(|&ready| ready != id);
                return Some(id);
            } else if link.wants_to_read() || (before >= CHUNK && left < before) {
                // In the second case its owner may have been waiting for room.
                self.make_ready(id);
            }
        }
        None
    }

    /// Gives the link's owner a turn in the next round.
    pub fn make_ready(&mut self, id: LinkId) {
        if !std::mem::replace(&mut self.all[id].is_ready, true) {
            self.ready.push(id);
        }
    }

    #[inline]
    fn touch(&mut self, id: LinkId) {
        if !std::mem::replace(&mut self.all[id].is_touched, true) {
            self.touched.push(id);
        }
    }
}

impl Index<LinkId> for Links {
    type Output = Link;

    fn index(&self, id: LinkId) -> &Link {
        &self.all[id]
    }
}

impl IndexMut<LinkId> for Links {
    #[inline]
    fn index_mut(&mut self, id: LinkId) -> &mut Link {
        self.touch(id);
        &mut self.all[id]
    }
}
