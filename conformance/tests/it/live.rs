//! Servers on real time: by URL, and started with `--clock real`.
#![cfg(unix)]

mod access;
mod safety;
mod verdicts;

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use ttlsim::resp::{self, Connection};
use ttlsim::target::process::{Address, Process, Program, Socket};
use ttlsim_engine::Reply;

use crate::support::{Ran, Workdir, real_server};

const SIMPLE: &str = "steps: [SET k v PX 60000, {cmd: PTTL k, expect: 60000}]";

/// Someone's Redis on a loopback port, with its owner's connection.
pub struct Hosted {
    pub address: SocketAddr,
    pub owner: Connection<Socket>,
    _process: Process,
}

impl Hosted {
    pub fn start(arguments: &str) -> Option<Self> {
        let redis = shell_words::quote(real_server("redis-8.8.0")?.to_str()?).into_owned();
        let line = format!(
            "exec {redis} --bind 127.0.0.1 --port {{port}} --dir {{dir}} --save '' {arguments}"
        );
        let mut process = Process::start(&Program::Command(line), &[]).unwrap();
        let &Address::Tcp(address) = process.address() else { unreachable!() };
        Some(Self { address, owner: process.connect().unwrap(), _process: process })
    }

    pub fn url(&self) -> String {
        format!("redis://{}", self.address)
    }

    pub fn call(&mut self, line: &str) -> Reply {
        self.owner.call(ttlsim_sim::scenario::read::words(line).unwrap()).unwrap()
    }

    pub fn info(&mut self, field: &str) -> Option<String> {
        resp::info(&self.call("INFO everything")).get(field)
    }

    pub fn await_keys(&mut self, count: i64) {
        let began = Instant::now();
        while self.call("DBSIZE") != Reply::Int(count) {
            assert!(began.elapsed() < Duration::from_secs(30), "{}", self.call("KEYS *"));
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// The URL of a relay that holds everything back for a while, and what it was sent.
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

/// Runs one scenario file on a target.
pub fn run(scenario: &str, target: &str, options: &[&str]) -> Ran {
    let workdir = Workdir::new();
    workdir.write("s.yaml", scenario);
    workdir.ttlsim(&[&["run", "s.yaml", "--target", target], options].concat())
}

/// Runs the built-in suite, and reads its report.
pub fn run_suite(target: &str, options: &[&str]) -> (Ran, Value) {
    let workdir = Workdir::new();
    let ran = workdir.ttlsim(&[&["run", "--json", "r.json", "--target", target], options].concat());
    (ran, serde_json::from_str(&workdir.read("r.json")).unwrap())
}
