//! Connections to the servers that we start.

use std::io::ErrorKind::{TimedOut, WouldBlock};
use std::io::{self, Read, Write};
use std::mem::MaybeUninit;
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::path::PathBuf;
use std::time::Duration;

use socket2::{Domain, SockAddr, Socket as Stream, Type};

use super::timeout::{SILENCE, Timeout};

/// How long one read or write waits before it is counted against the [`Timeout`].
const SLICE: Duration = Duration::from_millis(200);

/// Where a server listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Unix(PathBuf),
    Tcp(SocketAddr),
}

/// A stream whose reads and writes fail with [`TimedOut`] once the server counts as hung.
#[derive(Debug)]
pub struct Socket {
    stream: Stream,
    is_tcp: bool,
    gives_up: bool,
}

impl Address {
    pub fn connect(&self) -> io::Result<Socket> {
        let stream = match self {
            Self::Unix(path) => {
                let stream = Stream::new(Domain::UNIX, Type::STREAM, None)?;
                stream.connect(&SockAddr::unix(path)?)?;
                stream
            }
            Self::Tcp(address) => {
                let stream = TcpStream::connect_timeout(address, Duration::from_secs(5))?;
                stream.set_nodelay(true)?;
                stream.into()
            }
        };
        stream.set_read_timeout(Some(SLICE))?;
        stream.set_write_timeout(Some(SLICE))?;
        Ok(Socket { stream, is_tcp: matches!(self, Self::Tcp(_)), gives_up: true })
    }
}

impl Socket {
    /// The same socket with no timeout, for a relay, whose link may be idle for long.
    pub fn without_timeout(self) -> Self {
        Self { gives_up: false, ..self }
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self { stream: self.stream.try_clone()?, ..*self })
    }

    /// Ends the connection for its clones too, and wakes any that waits.
    pub fn shutdown(&self) -> io::Result<()> {
        self.stream.shutdown(Shutdown::Both)
    }

    /// Whether a read would return at once, with bytes, the end of the stream or an error.
    pub fn is_readable(&self) -> bool {
        let _ = self.stream.set_nonblocking(true);
        let is_readable = self.becomes_readable();
        let _ = self.stream.set_nonblocking(false);
        is_readable
    }

    /// The same after waiting for up to a fifth of a second.
    pub fn becomes_readable(&self) -> bool {
        !self
            .stream
            .peek(&mut [MaybeUninit::uninit()])
            .is_err_and(|error| error.kind() == WouldBlock)
    }

    fn retry(
        &mut self,
        mut attempt: impl FnMut(&mut Stream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let mut timeout = Timeout::new(SILENCE);
        while !self.gives_up || timeout.has_time() {
            match attempt(&mut self.stream) {
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut) => timeout.spend(SLICE),
                outcome => return outcome,
            }
        }
        Err(TimedOut.into())
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Without prompt acknowledgements, a server that leaves Nagle's algorithm on and writes its
        // replies one by one stalls for 40 ms in every pipeline.
        if self.is_tcp {
            #[cfg(target_os = "linux")]
            self.stream.set_tcp_quickack(true)?;
        }
        self.retry(|stream| stream.read(buffer))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
