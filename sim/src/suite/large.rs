//! The cases that are too large to keep as files. A server is held to the engine's transcript of each.

mod schedules;

use std::path::PathBuf;

use ttlsim_engine::{Bytes, Span};

use self::Plot::{Restarted, Stirred, Thinned};
use super::Case;
use crate::parallel;
use crate::scenario::action::{Action, Call, Change, NodeId};
use crate::scenario::crowd::Members::{Fields, Hashes, Keys};
use crate::scenario::crowd::Spacing::{Bunched, Equal, Spread, Tied};
use crate::scenario::crowd::{Crowd, Members, Spacing};
use crate::scenario::requires::Requires;
use crate::scenario::topology::TICK;
use crate::scenario::{ActiveExpiry, Persistence, Scenario, Step, read};

/// What happens to a crowd once it has its timeouts.
#[derive(Clone, Copy, PartialEq)]
enum Plot {
    /// Its members are changed while they die.
    Stirred,
    /// All but this many are removed, and then it is stirred.
    Thinned(usize),
    /// It is written to this kind of file, and stirred after a restart.
    Restarted(Persistence),
}

/// Redis changes its structure at 16 deadlines, and reclaims 1,000 fields a tick. Valkey changes its
/// structure at 127. A hash stops being a listpack at 512 fields.
const CROWDS: &[(Members, &[usize], &[Spacing], Plot)] = &[
    (Keys, &[60], &[Tied, Bunched, Spread], Stirred),
    (Keys, &[2000], &[Spread], Stirred),
    (Keys, &[200], &[Bunched], Restarted(Persistence::Rdb)),
    (Fields, &[20, 60], &[Tied, Bunched, Spread], Stirred),
    (Fields, &[200], &[Bunched, Spread], Stirred),
    (Fields, &[600], &[Tied, Bunched], Stirred),
    (Fields, &[2500], &[Equal], Stirred),
    (Fields, &[50, 140], &[Equal], Thinned(1)),
    (Fields, &[40, 130], &[Equal, Spread], Thinned(0)),
    (Fields, &[150], &[Tied, Bunched, Spread], Thinned(3)),
    (Fields, &[450], &[Tied], Restarted(Persistence::Rdb)),
    (Fields, &[450], &[Tied], Restarted(Persistence::Aof)),
    (Hashes, &[20, 60], &[Tied, Bunched, Spread], Stirred),
    (Hashes, &[200], &[Bunched], Stirred),
    (Hashes, &[1100], &[Equal], Stirred),
    (Hashes, &[60], &[Equal, Tied, Bunched, Spread], Thinned(2)),
    (Hashes, &[40], &[Equal, Spread], Thinned(0)),
    (Fields, &[140], &[Spread], Restarted(Persistence::Aof)),
];

/// The lengths on each side of which servers store a word in another way: inside its object, in a
/// listpack, or behind a length of one, two or four bytes.
const LENGTHS: [usize; 14] = [12, 13, 31, 32, 44, 45, 64, 65, 127, 128, 255, 256, 65_535, 65_536];

/// For each type of collection: how to add an entry to the key `a`, how to remove the first, and the
/// most entries in its compact encodings.
const COLLECTIONS: [(&str, &str, &str, usize); 5] = [
    ("hash", "HSET a f$i v", "HDEL a f0", 512),
    (
        "list",
        "RPUSH a an-entry-that-is-long-enough-to-fill-a-node-of-a-list-soon-$i",
        "LPOP a",
        130,
    ),
    ("set", "SADD a m$i", "SREM a m0", 128),
    ("set-of-integers", "SADD a $i", "SREM a 0", 512),
    ("sorted-set", "ZADD a $i m$i", "ZREM a m0", 128),
];

pub fn cases() -> Vec<Case> {
    let mut crowds = Vec::new();
    for &(members, sizes, spacings, plot) in CROWDS {
        for &size in sizes {
            crowds.extend(spacings.iter().map(|&spacing| (members, spacing, size, plot)));
        }
    }
    let mut all =
        parallel::map(crowds.into_iter().zip(0..), |((members, spacing, size, plot), seed)| {
            crowd(members, spacing, size, plot, seed)
        });
    all.extend([fields_just_past_the_quota(), all_dead_at_once()]);
    all.push(past_the_quota("hashes", &[250, 250, 250, 250, 240, 240, 240, 240, 240]));
    all.push(past_the_quota("many-hashes", &[60; 20]));
    all.extend(schedules::cases());
    all.extend([long_words(false), long_words(true)]);
    all.extend(COLLECTIONS.map(growing));
    all.push(growing_with_volatile_fields());
    all
}

fn case(stem: String, name: String, steps: Vec<Step>) -> Case {
    let mut scenario = Scenario { name, steps, errors_allowed: true, ..Scenario::default() };
    if scenario.calls().any(|call| call.args[0].starts_with(b"HPEXPIRE")) {
        scenario.requires = requires(&["redis >= 7.4", "valkey"]);
    }
    let path = PathBuf::from(format!("large/{stem}"));
    Case { scenario, path, stem, built_in: true, ..Case::default() }
}

fn requires(releases: &[&str]) -> Requires {
    Requires(releases.iter().map(|it| it.parse().expect("it is valid")).collect())
}

fn call(args: Vec<Bytes>) -> Step {
    Action::Call(Call { node: Default::default(), client: Default::default(), args, takes: None })
        .into()
}

fn line(text: &str) -> Step {
    call(read::words(text).expect("the line is valid"))
}

fn advance(millis: i64) -> Step {
    Action::Advance(Span::millis(millis)).into()
}

/// The members are stirred between advances, each of which ends the lives of some of them.
fn crowd(members: Members, spacing: Spacing, size: usize, plot: Plot, seed: u64) -> Case {
    let mut now = Scenario::default().setup.clock;
    let mut crowd = Crowd::new(members, spacing, size, now, seed);
    // A long field takes a hash of any size out of its listpack, so every other crowd has one.
    let is_large = members == Fields && (size > 60 || seed.is_multiple_of(2));
    let mut steps = Vec::from_iter(is_large.then(|| line(&format!("HSET a {} 1", "x".repeat(65)))));
    steps.extend(crowd.gather().into_iter().map(call));
    let (suffix, event) = match plot {
        Stirred => ("", ""),
        Thinned(left) => {
            steps.extend(crowd.thin(left).into_iter().map(call));
            // The next sweep meets what the removals have left.
            steps.push(advance(100));
            now += Span::millis(100);
            ("-thinned", ", after all or most have been removed")
        }
        Restarted(persistence) => {
            steps.extend((persistence == Persistence::Aof).then(|| line("BGREWRITEAOF")));
            let restart =
                [Change::Stop, Change::Start].map(|it| Action::Change(it, NodeId::PRIMARY));
            steps.extend(restart.map(Step::from));
            match persistence {
                Persistence::Aof => ("-aof", ", after a restart from a rewritten AOF"),
                _ => ("-rdb", ", after a restart from an RDB file"),
            }
        }
    };
    for (round, percent) in [0, 10, 30, 30, 60, 100].into_iter().enumerate() {
        let stirs = (0..(size / 4).clamp(15, 40)).flat_map(|_| crowd.stir(now));
        steps.extend(stirs.map(call));
        if round == 2 && (members == Fields || size <= 200) {
            steps.extend(crowd.census().into_iter().map(call));
        }
        // In turn: to the very millisecond of a deadline, just past one, and on to the next tick.
        let past = [Span::ZERO, Span::millis(1), TICK + Span::millis(1)][round % 3];
        let span = crowd.quantile(now, percent).map_or(TICK, |due| due - now + past);
        steps.push(Action::Advance(span).into());
        now += span;
        steps.extend(crowd.read_whole().map(call));
    }
    steps.extend(crowd.census().into_iter().map(call));
    let [noun, adjective] =
        [format!("{members:?}"), format!("{spacing:?}")].map(|it| it.to_lowercase());
    let name = format!("{size} {noun} with {adjective} deadlines each die on time{event}");
    let mut case = case(format!("{size}-{noun}-{adjective}{suffix}"), name, steps);
    if plot == Restarted(Persistence::Aof) {
        case.scenario.setup.persistence = Persistence::Aof;
        case.scenario.setup.config.push(("aof-use-rdb-preamble".into(), "no".into()));
        if spacing == Spread {
            // How late Redis sweeps such a hash depends on the order in which it wrote the fields.
            case.scenario.requires = requires(&["valkey"]);
        }
    }
    case
}

/// A tick's quota of fields runs out a few short of the end of a hash.
fn fields_just_past_the_quota() -> Case {
    let names = Vec::from_iter((0..1005).map(|i| format!("f{i}")));
    let steps = [
        format!("HSET a kept 1 {} 1", names.join(" 1 ")),
        format!("HPEXPIRE a 10 FIELDS {} {}", names.len(), names.join(" ")),
    ];
    let steps = steps.iter().map(|it| line(it)).chain([advance(100), line("HGETALL a")]).collect();
    let name =
        "A few more fields are due than a tick reclaims, and the next tick reclaims the rest";
    case("fields-just-past-the-quota".into(), name.into(), steps)
}

/// A tick's quota of fields runs out between two hashes, and inside one.
fn past_the_quota(noun: &str, sizes: &[usize]) -> Case {
    let names = Vec::from_iter((0..250).map(|i| format!("f{i}")));
    let mut steps = Vec::new();
    for (hash, &fields) in sizes.iter().enumerate() {
        let names = &names[..fields];
        steps.push(line(&format!("HSET h{hash} kept 1 {} 1", names.join(" 1 "))));
        let timeout = 10 + hash;
        steps
            .push(line(&format!("HPEXPIRE h{hash} {timeout} FIELDS {fields} {}", names.join(" "))));
    }
    steps.push(advance(100));
    steps.extend(fill("HLEN h$i", 0..sizes.len()));
    let name = format!(
        "More fields of {} hashes are due than a tick reclaims, and later ticks reclaim the rest",
        sizes.len()
    );
    case(format!("{noun}-past-the-quota"), name, steps)
}

/// The cycle goes on for as long as it finds many keys dead.
fn all_dead_at_once() -> Case {
    let sets = (0..300).map(|i| line(&format!("SET k{i} v PX 10")));
    let steps = sets.chain([advance(350), line("DBSIZE")]).collect();
    let name = "When every key is dead, the sampling cycle does not stop at its first sample";
    let mut case = case("all-dead-at-once".into(), name.into(), steps);
    case.scenario.setup.active_expiry = ActiveExpiry::Sampled;
    case
}

/// A key or a field, and then its value, of each length keeps its deadline through changes in place.
fn long_words(on_fields: bool) -> Case {
    let mut steps = Vec::new();
    for length in LENGTHS {
        let long = "x".repeat(length);
        for (name, value) in [(&*long, "1"), ("k", &*long)] {
            let script = match on_fields {
                false => format!(
                    "SET {name} {value}|PEXPIRE {name} 30|APPEND {name} 1|PTTL {name}|\
                     SET {name} {value} KEEPTTL|RENAME {name} b|COPY b {name}|PERSIST b|GETDEL b|+30|\
                     PTTL {name}|GET {name}|+1|EXISTS {name}"
                ),
                true => format!(
                    "HSET a g 1 {name} {value}|HPEXPIRE a 30 FIELDS 1 {name}|COPY a b|RENAME b a|+30|\
                     HGET a {name}|HPERSIST a FIELDS 1 g|+1|HEXISTS a {name}|DEL a"
                ),
            };
            let step = |text: &str| text.parse().map_or_else(|_| line(text), advance);
            steps.extend(script.split('|').map(step));
        }
    }
    let (stem, noun) = if on_fields { ("long-fields", "Fields") } else { ("long-keys", "Keys") };
    case(stem.into(), format!("{noun} and values of up to 64 KiB keep their deadlines"), steps)
}

fn fill(add: &str, entries: std::ops::Range<usize>) -> impl Iterator<Item = Step> {
    entries.map(move |i| line(&add.replace("$i", &i.to_string())))
}

fn growing((noun, add, remove, most): (&str, &str, &str, usize)) -> Case {
    let mut steps = Vec::from_iter(fill(add, 0..1));
    steps.extend([line("PEXPIRE a 30"), advance(10)]);
    steps.extend(fill(add, 1..most - 1));
    steps.extend(fill(add, most - 1..most + 2).flat_map(|step| [step, line("PTTL a")]));
    steps.extend([remove, "PTTL a", "COPY a b", "PTTL b"].map(line));
    steps.extend([advance(21), line("EXISTS a"), advance(100), line("EXISTS b")]);
    let name =
        format!("A {} keeps its deadline as it outgrows its encoding", noun.replace('-', " "));
    case(format!("growing-{noun}"), name, steps)
}

fn growing_with_volatile_fields() -> Case {
    let mut steps = Vec::new();
    // A hash is converted by one field too many, by a long value, and by many fields at once.
    let many = Vec::from_iter((4..520).map(|i| format!("f{i} v"))).join(" ");
    let long = format!("f3 {}", "x".repeat(65));
    for (before, pairs) in [(512, "f512 v"), (4, &long), (4, &many)] {
        let last = format!("HSET a {pairs}");
        steps.extend(fill("HSET a f$i v", 0..before));
        let timeouts = ["HPEXPIRE a 9000 FIELDS 1 f0", "HPEXPIRE a 120 FIELDS 2 f1 f2"];
        steps.extend(timeouts.into_iter().chain([&*last]).map(line));
        for span in [10, 200, 9000] {
            steps.extend([advance(span), line("HPTTL a FIELDS 4 f0 f1 f2 f3")]);
        }
        steps.push(line("DEL a"));
    }
    let name = "Fields keep their deadlines as their hash outgrows its encoding";
    case("growing-hash-with-volatile-fields".into(), name.into(), steps)
}
