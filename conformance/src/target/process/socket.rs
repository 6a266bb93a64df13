//! Connections to the servers that we start.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::path::PathBuf;
use std::time::Duration;

use super::os::{self, UnixStream};
use super::timeout::{SILENCE, Timeout};

/// The piece in which a socket spends its [`Timeout`].
const SLICE: Duration = Duration::from_millis(200);

/// Where a server listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Unix(PathBuf),
    Tcp(SocketAddr),
}

/// A stream whose reads and writes fail with [`ErrorKind::TimedOut`] once the server counts as hung.
#[derive(Debug)]
pub struct Socket {
    stream: Stream,
    gives_up: bool,
}

#[derive(Debug)]
enum Stream {
    Unix(UnixStream),
    Tcp(TcpStream),
}

/// The two kinds of stream have the same methods but no trait for them.
macro_rules! either {
    ($socket:expr, $stream:ident => $body:expr) => {
        match $socket {
            Stream::Unix($stream) => $body,
            Stream::Tcp($stream) => $body,
        }
    };
}

impl Address {
    pub fn connect(&self) -> io::Result<Socket> {
        let stream = match self {
            Self::Unix(path) => Stream::Unix(os::connect_unix(path)?),
            Self::Tcp(address) => {
                let stream = TcpStream::connect_timeout(address, Duration::from_secs(5))?;
                stream.set_nodelay(true)?;
                Stream::Tcp(stream)
            }
        };
        either!(&stream, stream => {
            stream.set_read_timeout(Some(SLICE))?;
            stream.set_write_timeout(Some(SLICE))?;
        });
        Ok(Socket { stream, gives_up: true })
    }
}

impl Socket {
    /// The same socket, waiting for as long as it takes, as a relay's must.
    pub fn without_timeout(self) -> Self {
        Self { gives_up: false, ..self }
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        let stream = match &self.stream {
            Stream::Unix(stream) => Stream::Unix(stream.try_clone()?),
            Stream::Tcp(stream) => Stream::Tcp(stream.try_clone()?),
        };
        Ok(Self { stream, ..*self })
    }

    /// Ends the connection for its clones too, and wakes any that waits.
    pub fn shutdown(&self) -> io::Result<()> {
        either!(&self.stream, stream => stream.shutdown(Shutdown::Both))
    }

    fn patiently(
        &mut self,
        mut attempt: impl FnMut(&mut Stream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let mut timeout = Timeout::new(SILENCE);
        loop {
            match attempt(&mut self.stream) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
                {
                    if self.gives_up && !timeout.spend(SLICE) {
                        return Err(ErrorKind::TimedOut.into());
                    }
                }
                outcome => return outcome,
            }
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Stream::Tcp(stream) = &self.stream {
            os::acknowledge_promptly(stream)?;
        }
        self.patiently(|stream| either!(stream, stream => stream.read(buffer)))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.patiently(|stream| either!(stream, stream => stream.write(bytes)))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
