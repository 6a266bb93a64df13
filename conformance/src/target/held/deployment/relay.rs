//! The link between a primary and a replica, which can be held.
//!
//! A replica connects to a loopback port of ours, and we pass its bytes on to the primary's socket
//! and back. Pausing the replica itself would also stop the scenario's own commands to it.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;

use ttlsim_sim::run::target::TargetError;

use crate::target::Result;
use crate::target::process::{Address, Socket};

/// A relay's threads end with its connections. It keeps its port until it is dropped, even once
/// cut, so that a replica which reconnects cannot reach another program there.
pub struct Relay {
    listener: TcpListener,
    address: SocketAddr,
    gate: Arc<Gate>,
    upstreams: Vec<Socket>,
    primary: Option<Address>,
    forces_full_copy: bool,
}

#[derive(Default)]
struct Gate {
    state: Mutex<Flow>,
    changed: Condvar,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Flow {
    #[default]
    Open,
    Held,
    Cut,
}

impl Gate {
    fn lock(&self) -> MutexGuard<'_, Flow> {
        self.state.lock().expect("nothing panics while holding the gate")
    }

    /// Waits while the stream is held, and says whether it goes on.
    fn pass(&self) -> bool {
        let flow = self.changed.wait_while(self.lock(), |flow| *flow == Flow::Held);
        flow.is_ok_and(|flow| *flow == Flow::Open)
    }
}

impl Relay {
    /// Without a primary, it is a port at which a replica waits for ever.
    pub fn to(primary: Option<Address>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(cannot_relay)?;
        listener.set_nonblocking(true).map_err(cannot_relay)?;
        let address = listener.local_addr().map_err(cannot_relay)?;
        Ok(Self {
            listener,
            address,
            gate: Arc::default(),
            upstreams: Vec::new(),
            primary,
            forces_full_copy: false,
        })
    }

    /// Garbles the replication id with which a replica asks to resume.
    pub fn force_full_copy(&mut self) {
        self.forces_full_copy = true;
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whether it leads to this primary, as opposed to an earlier one or none.
    pub fn is_intact(&self) -> bool {
        self.primary.is_some()
    }

    /// How many times the replica has connected.
    pub fn connections(&self) -> usize {
        self.upstreams.len()
    }

    /// Connects each waiting replica connection to the primary.
    pub fn accept(&mut self) -> Result<()> {
        while let (Some(primary), Ok((replica, _))) = (&self.primary, self.listener.accept()) {
            // If the primary is gone, the next command to it reports that.
            let Ok(upstream) = primary.connect() else { break };
            self.join(replica, upstream.without_timeout()).map_err(cannot_relay)?;
        }
        Ok(())
    }

    fn join(&mut self, mut replica: TcpStream, mut primary: Socket) -> io::Result<()> {
        replica.set_nonblocking(false)?;
        replica.set_nodelay(true)?;
        self.upstreams.push(primary.try_clone()?);

        let (mut from_replica, mut to_primary) = (replica.try_clone()?, primary.try_clone()?);
        let forces_full_copy = self.forces_full_copy;
        thread::Builder::new().spawn(move || {
            if forces_full_copy {
                let _ = copy_handshake(&mut from_replica, &mut to_primary);
            }
            let _ = io::copy(&mut from_replica, &mut to_primary);
            let _ = to_primary.shutdown();
        })?;

        let gate = Arc::clone(&self.gate);
        thread::Builder::new().spawn(move || {
            // While this waits at the gate, the rest of the stream waits in the primary.
            let mut buffer = vec![0; 64 * 1024];
            while let Ok(len @ 1..) = primary.read(&mut buffer) {
                if !gate.pass() || replica.write_all(&buffer[..len]).is_err() {
                    break;
                }
            }
            let _ = replica.shutdown(Shutdown::Both);
        })?;
        Ok(())
    }

    pub fn hold(&mut self, held: bool) {
        if self.is_intact() {
            self.set(if held { Flow::Held } else { Flow::Open });
        }
    }

    /// Ends the link for good, with whatever was being held back.
    pub fn cut(&mut self) {
        self.primary = None;
        self.set(Flow::Cut);
        for upstream in self.upstreams.drain(..) {
            let _ = upstream.shutdown();
        }
    }

    fn set(&self, flow: Flow) {
        *self.gate.lock() = flow;
        self.gate.changed.notify_all();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.cut();
    }
}

/// Passes on a replica's requests up to its `PSYNC`, in which it changes the replication id. A replica
/// writes that command in one piece, and then waits for the reply.
fn copy_handshake(replica: &mut TcpStream, primary: &mut Socket) -> io::Result<()> {
    const PSYNC: &[u8] = b"PSYNC\r\n$";
    let mut buffer = [0; 4096];
    while let len @ 1.. = replica.read(&mut buffer)? {
        let request = &mut buffer[..len];
        let psync = request.windows(PSYNC.len()).position(|window| window == PSYNC);
        if let Some([b'4', b'0', b'\r', b'\n', id, ..]) =
            psync.map(|at| &mut request[at + PSYNC.len()..])
        {
            *id = b'x';
        }
        primary.write_all(request)?;
        if psync.is_some() {
            break;
        }
    }
    Ok(())
}

fn cannot_relay(error: io::Error) -> TargetError {
    TargetError::Unavailable(format!("cannot relay a replication stream: {error}"))
}
