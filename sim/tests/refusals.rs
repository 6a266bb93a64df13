//! Every way that a scenario is refused, with the message word for word.

use ttlsim_sim::scenario::read;

/// Whole files.
const FILES: &[&str] = &[
    "",
    "# only a comment\n",
    "- SET a 1\n",
    "name: x\n",
    "steps: []\n",
    "steps: SET a 1\n",
    "step:\n  - PING\n",
    "colour: red\nsteps: [PING]\n",
    "name: a\nname: b\nsteps: [PING]\n",
    "name: \"open\nsteps: [PING]\n",
    "steps:\n\t- PING\n",
    "steps: [PING\n",
    "```yaml\nsteps: [PING]\n```\n",
    "name:\u{a0}x\nsteps: [PING]\n",
    "steps: [*nowhere]\n",
    "steps: [PING]\n---\nsteps: [PONG]\n",
    "clock: 1.7e12\nsteps: [PING]\n",
    "clock: -1\nsteps: [PING]\n",
    "replicas: 9\nsteps: [PING]\n",
    "protocol: 4\nsteps: [PING]\n",
    "active_expiry: no\nsteps: [PING]\n",
    "requires: [redis >= 7.0, < 8]\nsteps: [PING]\n",
    "config: {\"hz 1\\nport\": 1}\nsteps: [PING]\n",
    "config: {hz: 0x10}\nsteps: [PING]\n",
    "replicas: 1\nsteps: [{release: replica}]\n",
    "replicas: 1\nsteps: [{promote: replica}, {hold: replica}]\n",
    "replicas: 1\nsteps: [{follow: primary}]\n",
    "replicas: 1\nsteps: [{follow: replica, node: primary}]\n",
    "replicas: 2\nsteps: [{disconnect: replica}, {follow: replica, node: replica2}]\n",
    "replicas: 1\nsteps: [MIGRATE @replica 0 k 0 1000]\n",
    "steps: [MIGRATE @primary 0 k 0 1000]\n",
    "steps: [PING\u{1}]\n",
    "steps:\n  - PING\n\t- PING\n",
    "steps: &all [*all]\n",
    "requires: redis >= 8 < 7\nsteps: [PING]\n",
    "requires: [redis >= 7.0, redis < 8]\nsteps: [PING]\n",
    "config: {hzz: 10}\nsteps: [PING]\n",
    "config: {lazyfree_lazy_expire: yes}\nsteps: [PING]\n",
    "config: {lazyfree-lazy-expire: true}\nsteps: [PING]\n",
    "config: {hz: 10, HZ: 20}\nsteps: [PING]\n",
    "steps: [SET a 1\n  GET a]\n",
];

/// What follows `steps:\n  - `.
const STEPS: &[&str] = &[
    "EXPIER k 10",
    "\"EXPIER\\tk 10\"",
    "frobnicate",
    "advance 10s",
    "advance:10s",
    "advnace: 10s",
    "advance: 10",
    "advance: 10 parsecs",
    "advance: 100us",
    "advance: -1s",
    "advance: 900y",
    "jump: -60y",
    "{advance: 1s, node: primary}",
    "{advance: 1s, expect: 1}",
    "{advance: 1s, cmd: PING}",
    "{expect: 1}",
    "{cmd: GET a, takes: 0ms}",
    "{cmd: BLPOP a 0, takes: 1s}",
    "{repeat: 2, steps: [{cmd: GET a, takes: 1s}]}",
    "{cmd: GET a, expcet: 1}",
    "{cmd: GET a, expect:1}",
    "{cmd: GET a, expect: 1, expect: 2}",
    "{cmd: GET a, expect: 1, error: ERR}",
    "{cmd: GET a, expect: 1.10}",
    "{cmd: GET a, expect: 0x10}",
    "{cmd: GET a, expect: True}",
    "{cmd: GET a, expect: [+1]}",
    "cmd: GET a\n    expect:",
    "{cmd: GET a, expect: {between: [2, 1]}}",
    "{cmd: GET a, expect: {int: 1, text: a}}",
    "{cmd: GET a, expect: {one_of: []}}",
    "{cmd: GET a, events: expired a}",
    "{cmd: GET a, events: [expired]}",
    "{cmd: GET a, events: [expired a b]}",
    "{cmd: GET a, propagates: [\"\"]}",
    "{cmd: [SET, a, 1e3]}",
    "{cmd: [SET, a, null]}",
    "{cmd: [SET, a, {saved: x}]}",
    "{cmd: []}",
    "{cmd: GET a, node: replica}",
    "{cmd: GET a, node: master}",
    "SET a \"open",
    "SET a \"b\"c",
    "SET a “b c”",
    "SET a\u{a0}b",
    "RPUSH l a #b",
    "SORT l GET #",
    "SET a \"b # c\"",
    "SET a b: c",
    "{cmd: RPUSH l a, b}",
    "RPUSH l a\n    - RPUSH l b",
    "DEL k\n    expect 5",
    "|\n    DEL a\n    PERSIST b",
    ">\n    DEL a\n    PERSIST b",
    "'DEL a\n    PERSIST b'",
    "\"DEL a\\nb\"",
    "cmd: DEL a\n    propagates:\n      - DEL a\n        DEL b",
    "advance: 20M",
    "jump: 1h 20M",
    "CONFIG SET hz 10 maxmemroy 1",
    "CONFIG SET appendonly on",
    "CONFIG GET hzz",
    "CONFIG STE hz 10",
    "OBJECT ENCODNG k",
    "DEBUG SET-ACTIVE-EXPIRY 0",
    "{cmd: EXPIER k ten, error: ERR}",
    "&get {cmd: GET a}\n  - {<<: *get, expect: 1}",
    "{cmd: GET a, expect: !!binary /w==}",
    "{repeat: 2, steps: [SET k$i v]}\n  - {cmd: EXISTS k$i, expect: 0}",
    "{repeat: 2, steps: ['SET k${i} v']}",
    "!tag PING",
    "stop: primary\n  - PING",
    "start: primary",
    "hold: primary",
    "repeat: 3",
    "{repeat: 0, steps: [PING]}",
    "{repeat: 1000001, steps: [PING]}",
    "{repeat: 99999999999, steps: [{repeat: 99999999999, steps: [PING]}]}",
];

fn refusal(file: impl AsRef<[u8]>) -> String {
    read::scenarios(file.as_ref()).map(|_| ()).expect_err("the file was accepted").to_string()
}

#[test]
fn each_message_gives_the_place_and_the_cause() {
    let steps = STEPS.iter().map(|step| format!("steps:\n  - {step}\n"));
    let files = FILES.iter().map(ToString::to_string).chain(steps);
    let all: String = files.map(|file| format!("{file:?}\n    {}\n", refusal(&file))).collect();
    insta::assert_snapshot!(all);
}

#[test]
fn another_encoding_is_named() {
    assert!(refusal(b"steps:\n  - SET caf\xe9 1\n").starts_with("2:12: this is not UTF-8"));
}

#[test]
fn the_limits_are_exact() {
    let nested = |depth| {
        let (open, close) = ("[".repeat(depth), "]".repeat(depth));
        format!("steps: [{{cmd: PING, expect: {open}{close}}}]")
    };
    assert!(read::scenarios(nested(29).as_bytes()).is_ok());
    assert!(refusal(nested(30)).contains("nested deeper than the limit of 32"));
    assert!(refusal(nested(2_000_000)).contains("nested deeper than the limit of 32"));
    assert!(refusal(vec![b' '; read::MAX_FILE_BYTES + 1]).contains("limit of 128 MiB"));
    let half = "steps: [{repeat: 500000, steps: [PING]}]\n---\n";
    assert!(
        refusal(format!("{half}{half}steps: [{{repeat: 2, steps: [PING]}}]"))
            .starts_with("5:29: `repeat` makes more")
    );
}

#[test]
fn the_limits_hold_through_aliases() {
    let chain = |first: &str, levels, next: fn(String) -> String| {
        let later = (1..levels).map(|n| format!("  - &a{n} {}\n", next(format!("*a{}", n - 1))));
        format!("steps:\n  - &a0 {first}\n{}", later.collect::<String>())
    };
    let tenfold = |alias| format!("[{}]", vec![alias; 10].join(","));
    assert!(refusal(chain("PING", 12, tenfold)).contains("the aliases add more"));
    assert!(refusal(chain(&"x".repeat(1 << 20), 3, tenfold)).contains("the aliases add more"));
    assert!(refusal(chain("PING", 40, |alias| format!("[{alias}]"))).contains("nested deeper"));
    let repeated = |alias| format!("{{repeat: 100, steps: [{alias}]}}");
    assert!(refusal(chain("PING", 5, repeated)).contains("limit of a million"));
    let large = format!("ECHO {}", "x".repeat(1 << 20));
    assert!(refusal(chain(&large, 3, repeated)).contains("limit of 256 MiB"));
}
