//! The engine in process.

use std::hint::black_box;
use std::process::Command;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttlsim::internal;
use ttlsim_engine::{Bytes, ClientId, Effects, Node, PREFETCHED, Protocol, Reply, Span, UnixMs};
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::run::target::Target;
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::scenario::action::{Action, Call};

use crate::{compare, start_redis, time};

pub const MEMORY_PROBE: &str = "memory-probe";
const MILLION: usize = 1_000_000;
const NOW: UnixMs = UnixMs(1_700_000_000_000);

struct Fake {
    node: Node,
    client: ClientId,
    effects: Effects,
}

impl Fake {
    fn new() -> Self {
        let mut node = Node::new(Default::default(), 0);
        Self { client: node.connect(Protocol::Resp2), node, effects: Effects::default() }
    }

    fn call(&mut self, args: &[Bytes]) {
        self.effects.clear();
        let reply = self.node.execute(NOW, self.client, args, &mut self.effects);
        assert!(!matches!(black_box(reply), Reply::Error(_)));
    }

    fn pipeline(&mut self, commands: &[Vec<Bytes>]) {
        self.node.prefetch(self.client, commands.iter().map(Vec::as_slice));
        commands.iter().for_each(|args| self.call(args));
    }
}

/// The command's words, with a 16-byte key for its `K`.
fn command(template: &str, key: usize) -> Vec<Bytes> {
    template.replace('K', &format!("key:{key:012}")).split(' ').map(Bytes::from).collect()
}

fn volatile_key(key: usize) -> Vec<Bytes> {
    command("SET K abcdefgh EX 99999999", key)
}

pub fn throughput() {
    const MIX: [&str; 5] = ["SET K 1 PX 600000", "GET K", "PTTL K", "EXPIRE K 900", "INCR K"];
    for keys in [1000, 100_000, MILLION] {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mix = (0..MILLION).map(|n| command(MIX[n % MIX.len()], rng.random_range(0..keys)));
        let commands: Vec<_> = mix.collect();

        // Every key is there from the start, or most commands would only miss.
        let fill: Vec<_> = (0..keys).map(|key| command(MIX[0], key)).collect();

        let mut fake = Fake::new();
        fill.iter().for_each(|args| fake.call(args));
        let singly = time(|| commands.iter().for_each(|args| fake.call(args)));
        let ours = time(|| commands.chunks(PREFETCHED).for_each(|some| fake.pipeline(some)));
        let mut redis = start_redis();
        let mut client = redis.connect().unwrap();
        let mut send = |all: &[Vec<Bytes>]| {
            all.chunks(64).for_each(|some| drop(client.pipeline(some).unwrap()))
        };
        send(&fill);
        let theirs = time(|| send(&commands));
        let [singly, ours, theirs] = [singly, ours, theirs].map(|took| 1.0 / took.as_secs_f64());
        compare(
            &format!("a mix of commands over {keys} keys"),
            "M/s",
            ("engine", ours),
            ("Redis", theirs),
        );
        compare("the same with no prefetching", "M/s", ("engine", singly), ("Redis", theirs));
    }
}

fn resident_bytes(process: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0
}

/// Runs in a process of its own, which has no freed memory to reuse.
pub fn memory_probe() {
    let before = resident_bytes("self");
    let mut fake = Fake::new();
    (0..MILLION).for_each(|key| fake.call(&volatile_key(key)));
    print!("{}", resident_bytes("self") - before);
}

pub fn memory() {
    let probe = Command::new(std::env::current_exe().unwrap()).arg(MEMORY_PROBE).output().unwrap();
    let ours: f64 = str::from_utf8(&probe.stdout).unwrap().parse().unwrap();

    let mut redis = start_redis();
    let mut client = redis.connect().unwrap();
    let id: String =
        internal::info(&client.call(["INFO", "server"]).unwrap()).get("process_id").unwrap();
    let before = resident_bytes(&id);
    for first in (0..MILLION).step_by(100) {
        client.pipeline((first..first + 100).map(volatile_key)).unwrap();
    }
    let [ours, theirs] = [ours, resident_bytes(&id) - before].map(|bytes| bytes / MILLION as f64);
    compare("resident, at a million volatile keys", "B/key", ("engine", ours), ("Redis", theirs));
}

pub fn keyspace_size() {
    const ROUNDS: usize = 100_000;
    let call = |args| {
        Action::Call(Call {
            node: Default::default(),
            client: Default::default(),
            args,
            takes: None,
        })
    };
    let [small, large] = [1000, MILLION].map(|keys| {
        let mut deployment = Simulated::new(ttlsim_engine::Profile::default());
        deployment.begin(&Scenario::default()).unwrap();
        (0..keys).for_each(|key| drop(deployment.act(&call(volatile_key(key))).unwrap()));
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let expires: Vec<_> = (0..ROUNDS)
            .map(|_| format!("EXPIRE K {}", rng.random_range(1_000_000..200_000_000)))
            .enumerate()
            .map(|(n, template)| call(command(&template, n * 7919 % keys)))
            .collect();
        let expire =
            time(|| expires.iter().for_each(|action| drop(deployment.act(action).unwrap())));
        let second = Action::Advance(Span::secs(1));
        let advance = time(|| (0..ROUNDS).for_each(|_| drop(deployment.act(&second).unwrap())));
        let (node, mut effects) = (deployment.node_mut(Default::default()), Effects::default());
        let tick = time(|| (0..ROUNDS).for_each(|_| node.tick(black_box(NOW), &mut effects)));
        [expire, advance, tick].map(|took| took.as_nanos() as f64 / ROUNDS as f64)
    });
    for (at, what) in
        ["EXPIRE", "advance, nothing due", "a sampled tick, nothing due"].iter().enumerate()
    {
        compare(what, "ns", ("a million keys", large[at]), ("a thousand", small[at]));
    }
}
