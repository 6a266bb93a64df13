//! The link between a primary and a replica, which can be held.
//!
//! A replica connects to a loopback port of ours, and we pass its bytes on to the primary's socket
//! and back. Pausing the replica itself would also stop the scenario's own commands to it.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;

use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::scenario::topology::Resync;

use crate::target::Result;
use crate::target::process::{Address, Socket};

/// A relay's threads end when it is cut. It keeps its port until it is dropped, so that a replica
/// which reconnects cannot reach another program there.
pub struct Relay {
    address: SocketAddr,
    shared: Arc<Shared>,
}

/// What a relay shares with its threads.
struct Shared {
    listener: TcpListener,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    flow: Flow,
    upstreams: Vec<Socket>,
    /// How many times the replica has connected since [`Relay::settle`].
    new_connections: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Open,
    Held,
    Cut,
}

impl Relay {
    /// A port at which a replica waits for ever.
    pub fn dead_end() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(cannot_relay)?;
        let address = listener.local_addr().map_err(cannot_relay)?;
        let state = State { flow: Flow::Cut, upstreams: Vec::new(), new_connections: 0 }.into();
        Ok(Self { address, shared: Arc::new(Shared { listener, state, changed: Condvar::new() }) })
    }

    /// With [`Resync::Full`] it garbles the replication id with which a replica asks to resume.
    ///
    /// A thread accepts the connections, since a replica may answer no client until its handshake has
    /// been answered.
    pub fn to(primary: Address, resync: Resync) -> Result<Self> {
        let relay = Self::dead_end()?;
        relay.shared.lock().flow = Flow::Open;
        let shared = Arc::clone(&relay.shared);
        let accept = move || {
            while let Ok((replica, _)) = shared.listener.accept()
                && let mut state = shared.lock()
                && state.flow != Flow::Cut
            {
                // If the primary is gone, the next command to it reports that.
                let _ = primary.connect().and_then(|upstream| {
                    state.upstreams.push(upstream.try_clone()?);
                    state.new_connections += 1;
                    join(Arc::clone(&shared), replica, upstream.without_timeout(), resync)
                });
            }
        };
        thread::Builder::new().spawn(accept).map_err(cannot_relay)?;
        Ok(relay)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whether it leads to this primary, as opposed to an earlier one or none.
    pub fn is_intact(&self) -> bool {
        self.shared.lock().flow != Flow::Cut
    }

    /// How many times the replica has connected since the link last [settled](Self::settle).
    pub fn new_connections(&self) -> usize {
        self.shared.lock().new_connections
    }

    /// Notes that the link is up. Returns whether that took a new connection.
    pub fn settle(&mut self) -> bool {
        std::mem::take(&mut self.shared.lock().new_connections) > 0
    }

    pub fn hold(&mut self, held: bool) {
        if self.is_intact() {
            self.set(if held { Flow::Held } else { Flow::Open });
        }
    }

    /// Ends the link for good, with whatever was being held back.
    pub fn cut(&mut self) {
        if self.is_intact() {
            self.set(Flow::Cut);
            self.shared.lock().upstreams.drain(..).for_each(|upstream| _ = upstream.shutdown());
            // This wakes the thread that accepts.
            let _ = TcpStream::connect(self.address);
        }
    }

    fn set(&self, flow: Flow) {
        self.shared.lock().flow = flow;
        self.shared.changed.notify_all();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.cut();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics with the lock")
    }

    /// Waits while the stream is held, and says whether it goes on.
    fn pass(&self) -> bool {
        let state = self.changed.wait_while(self.lock(), |state| state.flow == Flow::Held);
        state.is_ok_and(|state| state.flow == Flow::Open)
    }
}

/// Starts a thread for each direction.
fn join(
    shared: Arc<Shared>,
    mut replica: TcpStream,
    mut primary: Socket,
    resync: Resync,
) -> io::Result<()> {
    replica.set_nodelay(true)?;
    let (mut from_replica, mut to_primary) = (replica.try_clone()?, primary.try_clone()?);
    thread::Builder::new().spawn(move || {
        if resync == Resync::Full {
            let _ = copy_handshake(&mut from_replica, &mut to_primary);
        }
        let _ = io::copy(&mut from_replica, &mut to_primary);
        let _ = to_primary.shutdown();
    })?;
    thread::Builder::new().spawn(move || {
        // While the stream is held, the rest of it waits in the primary.
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(len @ 1..) = primary.read(&mut buffer) {
            if !shared.pass() || replica.write_all(&buffer[..len]).is_err() {
                break;
            }
        }
        let _ = replica.shutdown(Shutdown::Both);
    })?;
    Ok(())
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
