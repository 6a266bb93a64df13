//! Servers on real time: by URL, and started with `--clock real`.
#![cfg(target_os = "linux")]

mod access;
mod cluster;
mod crashes;
mod safety;
mod verdicts;

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use ttlsim::internal::{self, Connection};
use ttlsim::internal::{Address, Process, Program, Socket};
use ttlsim_engine::Reply;

use crate::support::{Ran, Workdir, eventually, real_server, run, run_suite};

const SIMPLE: &str = "steps: [SET k v PX 60000, {cmd: PTTL k, expect: 60000}]";

/// A Redis on a loopback port that stands for a user's own server, with a connection to inspect it.
pub struct Hosted {
    pub address: SocketAddr,
    pub owner: Connection<Socket>,
    _process: Process,
}

impl Hosted {
    pub fn start(arguments: &str) -> Self {
        let redis = real_server("redis-8.8.0");
        let line = format!(
            "exec {redis:?} --bind 127.0.0.1 --port {{port}} --dir {{dir}} --save '' {arguments}"
        );
        let mut process = Process::start(&Program::Command(line.into()), &[]).unwrap();
        let &Address::Tcp(address) = process.address() else { unreachable!() };
        Self { address, owner: process.connect().unwrap(), _process: process }
    }

    pub fn url(&self) -> String {
        format!("redis://{}", self.address)
    }

    pub fn call(&mut self, line: &str) -> Reply {
        self.owner.call(ttlsim_sim::scenario::read::words(line).unwrap()).unwrap()
    }

    pub fn info(&mut self, field: &str) -> Option<String> {
        internal::info(&self.call("INFO everything")).get(field)
    }

    pub fn await_keys(&mut self, count: i64) {
        eventually(&format!("the server has {count} keys"), || {
            self.call("DBSIZE") == Reply::Int(count)
        });
    }

    /// The URL of a relay that delays all traffic to and from the server, and a log of what clients sent.
    fn relay(&self, delay: Duration) -> (String, Arc<Mutex<Vec<u8>>>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, sent) = (format!("redis://{}", listener.local_addr().unwrap()), Arc::default());
        let pump = move |mut from: TcpStream, mut to: TcpStream, log: Arc<Mutex<Vec<u8>>>| {
            thread::spawn(move || {
                let mut buffer = [0; 1 << 16];
                while let Ok(length @ 1..) = from.read(&mut buffer) {
                    log.lock().unwrap().extend(&buffer[..length]);
                    thread::sleep(delay);
                    let _ = to.set_nodelay(true).and_then(|()| to.write_all(&buffer[..length]));
                }
                let _ = to.shutdown(std::net::Shutdown::Both);
            })
        };
        let (address, log) = (self.address, Arc::clone(&sent));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect(address).unwrap();
                pump(client.try_clone().unwrap(), server.try_clone().unwrap(), Arc::clone(&log));
                pump(server, client, Arc::default());
            }
        });
        (url, sent)
    }
}
