//! A client's end of a connection.

use std::io::{self, ErrorKind, Read, Write};

use ttlsim_engine::Reply;

use super::{Decoder, Frame};

/// How many bytes of commands may be sent before their replies are read. So few fit in any socket's
/// buffer, so the two ends never wait on each other's writes.
const WINDOW: usize = 16 * 1024;

const READ_SIZE: usize = 16 * 1024;

/// Sends commands and receives replies over any stream, one at a time or pipelined.
///
/// Timeouts are the stream's. A read that fails loses nothing and may be tried again. A stream that
/// ends gives [`ErrorKind::UnexpectedEof`], and bytes that are not RESP [`ErrorKind::InvalidData`].
pub struct Connection<S> {
    stream: S,
    /// Kept for its buffers.
    command: redis::Cmd,
    queued: Vec<u8>,
    /// What has arrived and is still to be decoded is `input[unread]`.
    input: Vec<u8>,
    unread: std::ops::Range<usize>,
    decoder: Decoder,
}

impl<S: Read + Write> Connection<S> {
    pub fn new(stream: S) -> Self {
        Self {
            stream,
            command: redis::Cmd::new(),
            queued: Vec::new(),
            input: Vec::new(),
            unread: 0..0,
            decoder: Decoder::default(),
        }
    }

    pub fn stream(&mut self) -> &mut S {
        &mut self.stream
    }

    /// Adds a command to those that go out at the next [`flush`](Self::flush) or read.
    pub fn queue(&mut self, args: impl IntoIterator<Item: AsRef<[u8]>>) {
        self.command.clear();
        for arg in args {
            self.command.arg(arg.as_ref());
        }
        self.command.write_packed_command(&mut self.queued);
    }

    /// Whether the replies to what is queued must be read before more is queued.
    pub fn is_full(&self) -> bool {
        self.queued.len() >= WINDOW
    }

    /// Whether bytes have been read from the stream that no reply has used yet.
    pub fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if self.queued.is_empty() {
            return Ok(());
        }
        let sent = self.stream.write_all(&self.queued).and_then(|()| self.stream.flush());
        self.queued.clear();
        sent
    }

    /// The next reply, passing over pushed messages.
    pub fn receive(&mut self) -> io::Result<Reply> {
        self.receive_with_pushes(&mut Vec::new())
    }

    /// The next reply. Messages pushed before it are added to `pushes`.
    pub fn receive_with_pushes(&mut self, pushes: &mut Vec<Reply>) -> io::Result<Reply> {
        loop {
            match self.receive_frame()? {
                Frame::Reply(reply) => return Ok(reply),
                Frame::Push(items) => pushes.push(Reply::Array(items)),
            }
        }
    }

    pub fn receive_frame(&mut self) -> io::Result<Frame> {
        self.flush()?;
        loop {
            let mut rest = &self.input[self.unread.clone()];
            let frame = self.decoder.decode(&mut rest);
            self.unread.start = self.unread.end - rest.len();
            match frame.map_err(|error| io::Error::new(ErrorKind::InvalidData, error))? {
                Some(frame) => return Ok(frame),
                None => self.fill()?,
            }
        }
    }

    pub fn call(&mut self, args: impl IntoIterator<Item: AsRef<[u8]>>) -> io::Result<Reply> {
        self.queue(args);
        self.receive()
    }

    /// The replies to any number of commands, in few round trips.
    pub fn pipeline(
        &mut self,
        commands: impl IntoIterator<Item: IntoIterator<Item: AsRef<[u8]>>>,
    ) -> io::Result<Vec<Reply>> {
        let mut replies = Vec::new();
        let mut commands = commands.into_iter().enumerate().peekable();
        while let Some((index, args)) = commands.next() {
            self.queue(args);
            if self.is_full() || commands.peek().is_none() {
                while replies.len() <= index {
                    replies.push(self.receive()?);
                }
            }
        }
        Ok(replies)
    }

    /// Lets the caller read what is not RESP, such as the snapshot that starts a replication stream.
    /// `take` is shown all that is unread, again as it grows, until it says how much of it to drop.
    pub fn receive_raw<T>(
        &mut self,
        mut take: impl FnMut(&[u8]) -> Option<(T, usize)>,
    ) -> io::Result<T> {
        self.flush()?;
        loop {
            if let Some((value, len)) = take(&self.input[self.unread.clone()]) {
                self.unread.start += len;
                return Ok(value);
            }
            self.fill()?;
        }
    }

    fn fill(&mut self) -> io::Result<()> {
        if self.unread.start > 0 {
            self.input.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        self.input.resize(self.input.len().max(self.unread.end + READ_SIZE), 0);
        match self.stream.read(&mut self.input[self.unread.end..]) {
            Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(len) => self.unread.end += len,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
