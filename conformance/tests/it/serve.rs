//! `ttlsim serve`, through its ports.

mod blocking;
mod clients;
mod clock;
mod like_redis;
mod limits;
mod recording;
mod running;

use std::io::{BufRead, BufReader, read_to_string};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use ttlsim::internal::{Connection, Frame};
use ttlsim_engine::Reply;

use crate::support::{Ran, Workdir};

const REDIS: &str = "redis-8.8.0";

/// The engine and, where its clock can be held, Redis.
const TARGETS: &[&str] = if cfg!(target_os = "linux") { &["engine", REDIS] } else { &["engine"] };

/// A running `ttlsim serve`, on free ports.
pub struct Served {
    child: Child,
    address: String,
    control_address: String,
    workdir: Workdir,
}

impl Served {
    pub fn start(args: &[&str]) -> Self {
        let workdir = Workdir::new();
        let mut command = workdir.command(&["serve", "--port", "0", "--control-port", "0"]);
        command.args(args).env("TMPDIR", workdir.path());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        let mut address = || Some(lines.next()?.ok()?.split_once("redis://")?.1.to_owned());
        let Some((address, control_address)) = address().zip(address()) else {
            panic!("it did not start: {:?}", child.wait_with_output());
        };
        Self { child, address, control_address, workdir }
    }

    fn on(target: &str) -> Self {
        Self::start(&["--target", target])
    }

    fn client(&self) -> Client {
        Client::to(&self.address)
    }

    fn control(&self) -> Client {
        Client::to(&self.control_address)
    }

    pub fn port(&self) -> &str {
        self.address.rsplit(':').next().unwrap()
    }

    /// Waits for the process to end. The code is -1 if a signal killed it.
    fn ended(&mut self) -> Ran {
        let stdout = read_to_string(self.child.stdout.take().unwrap()).unwrap();
        let stderr = read_to_string(self.child.stderr.take().unwrap()).unwrap();
        Ran { code: self.child.wait().unwrap().code().unwrap_or(-1), stdout, stderr }
    }

    fn shut_down(&mut self) -> Ran {
        assert!(self.client().0.call(["SHUTDOWN", "NOSAVE"]).is_err());
        self.ended()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Takes commands as redis-cli does, and shows replies as transcripts do.
struct Client(Connection<TcpStream>);

impl Client {
    fn to(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(Connection::new(stream))
    }

    fn send(&mut self, line: &str) {
        self.0.queue(ttlsim_sim::scenario::read::words(line).unwrap());
        self.0.flush().unwrap();
    }

    #[track_caller]
    fn next(&mut self) -> String {
        shown(self.0.receive_frame().unwrap())
    }

    #[track_caller]
    fn ask(&mut self, line: &str) -> String {
        self.send(line);
        self.next()
    }

    /// Sends each of the commands, which semicolons separate, and ignores their replies.
    fn say(&mut self, commands: &str) {
        commands.split(';').for_each(|line| drop(self.ask(line)));
    }

    /// The replies and pushes that have arrived, without waiting for more.
    fn arrived(&mut self) -> Vec<String> {
        self.0.stream().set_nonblocking(true).unwrap();
        let frames = std::iter::from_fn(|| self.0.receive_frame().ok()).map(shown).collect();
        self.0.stream().set_nonblocking(false).unwrap();
        frames
    }

    #[track_caller]
    fn is_refused(&mut self, line: &str, with: &str) {
        let reply = self.ask(line);
        assert!(reply.starts_with("(error)") && reply.contains(with), "{line}: {reply}");
    }
}

fn shown(frame: Frame) -> String {
    match frame {
        Frame::Reply(reply) => reply.to_string(),
        Frame::Push(items) => format!("(push) {}", Reply::Array(items)),
    }
}
