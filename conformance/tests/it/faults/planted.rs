//! The engine as a server with one fault in one command.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ttlsim_engine::commands::{self, Arg, Command, Flags};
use ttlsim_engine::{
    Bytes, Db, Effects, Node, Profile, Propagated, Protocol, Reply, UnixMs, Value,
};
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::run::target::{BlindSpots, Observation, Target, TargetError};
use ttlsim_sim::scenario::action::{Action, Call};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub command: &'static str,
    kind: FaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum FaultKind {
    Timeout(Subject, Slip),
    /// It accepts the option and acts as if it were not there.
    Ignores(&'static str),
}

/// Which of the keys or fields that a command names gets the wrong timeout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    FirstKey,
    OtherKey,
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Slip {
    Drops,
    Shifts(i64),
    /// It leaves a timeout that it should have cleared.
    Keeps,
    /// It leaves the deadline of the dead key or field that it replaced.
    Inherits,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            FaultKind::Timeout(subject, slip) => {
                write!(f, "{}: {slip:?} on {subject:?}", self.command)
            }
            FaultKind::Ignores(option) => write!(f, "{}: ignores {option}", self.command),
        }
    }
}

impl Slip {
    const ALL: [Self; 5] =
        [Self::Drops, Self::Shifts(1), Self::Shifts(-1), Self::Keeps, Self::Inherits];

    /// The deadline that this mistake leaves, where a sound server goes from `before` to `after`.
    fn apply(self, now: UnixMs, before: Option<UnixMs>, after: Option<UnixMs>) -> Option<UnixMs> {
        match (self, before, after) {
            (Self::Drops, _, Some(deadline)) if deadline >= now => None,
            (Self::Shifts(millis), _, Some(deadline)) if deadline >= now => {
                Some(UnixMs(deadline.0.saturating_add(millis)))
            }
            (Self::Keeps, Some(deadline), None) if deadline >= now => before,
            (Self::Inherits, Some(deadline), None) if deadline < now => before,
            _ => after,
        }
    }
}

/// Something stored that can have a deadline.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    subject: Subject,
    db: Db,
    key: Bytes,
    field: Option<Bytes>,
}

impl Place {
    /// Sets the deadline as a replicated command at time 0, so that no client sees it and nothing expires.
    fn set(self, node: &mut Node, deadline: Option<UnixMs>) {
        let prefix = if self.field.is_some() { "H" } else { "" };
        let name = if deadline.is_some() { "PEXPIREAT" } else { "PERSIST" };
        let mut args: Vec<Bytes> = vec![format!("{prefix}{name}").into(), self.key];
        args.extend(deadline.map(|deadline| deadline.0.into()));
        args.extend(self.field.into_iter().flat_map(|field| ["FIELDS".into(), "1".into(), field]));
        node.apply(UnixMs(0), &Propagated { db: self.db, args }, &mut Effects::default());
    }
}

/// The engine with one fault, or none, for one scenario.
#[derive(Default)]
pub struct Faulty {
    pub planted: Option<Fault>,
    /// Faults are planted in database 0, and so only until a client selects another.
    pub has_selected: bool,
    /// The faults that would have changed something in the steps so far.
    pub possible: BTreeSet<Fault>,
}

impl Faulty {
    pub fn target(&mut self, profile: Profile) -> impl Target {
        let mut target = Simulated::new(profile).hooked(|engine, action| {
            let modelled =
                action.call().and_then(|call| Some((commands::find(&call.args[0])?, call)));
            self.has_selected |= modelled.is_some_and(|(command, _)| command.name == "SELECT");
            // A script does what its commands do, and the suite's variants put each of those in one.
            match modelled.filter(|(it, _)| !self.has_selected && !it.is(Flags::SCRIPT)) {
                Some((command, call)) => self.call(engine, command, call),
                None => engine.act(action),
            }
        });
        // An option that is left out would give itself away in the propagated command.
        let reason = Some("a fault must show in a reply".to_owned());
        target.blind = BlindSpots { events: reason.clone(), propagated: reason };
        target
    }

    /// Notes a fault that would change something now, and says whether it is the planted one.
    fn has(&mut self, command: &Command, kind: FaultKind) -> bool {
        let fault = Fault { command: command.name, kind };
        self.possible.insert(fault);
        self.planted == Some(fault)
    }

    fn call(
        &mut self,
        engine: &mut Simulated,
        command: &Command,
        call: &Call,
    ) -> Result<Observation, TargetError> {
        let now = engine.topology().node(call.node).clock;
        let mut obeyed = call.clone();
        for (option, args) in without_each_option(command, &call.args) {
            let node = engine.node(call.node);
            if acts_differently(node, now, &call.args, &args)
                && self.has(command, FaultKind::Ignores(option))
            {
                obeyed.args = args;
            }
        }
        let before = deadlines(engine.node(call.node), command, &call.args);
        let seen = engine.act(&Action::Call(obeyed))?;
        if matches!(&seen.reply, Some(Reply::Error(_))) || seen.reply == Some(queued()) {
            return Ok(seen);
        }
        for (place, after) in deadlines(engine.node(call.node), command, &call.args) {
            let mut left = after;
            for slip in Slip::ALL {
                let slipped = slip.apply(now, before.get(&place).copied().flatten(), after);
                if slipped != after && self.has(command, FaultKind::Timeout(place.subject, slip)) {
                    left = slipped;
                }
            }
            if left != after {
                place.set(engine.node_mut(call.node), left);
            }
        }
        Ok(seen)
    }
}

fn queued() -> Reply {
    Reply::Status("QUEUED".into())
}

/// The deadline of each stored key and field that the call names.
fn deadlines(node: &Node, command: &Command, args: &[Bytes]) -> BTreeMap<Place, Option<UnixMs>> {
    let roles = command.roles(args);
    let named = |role| args.iter().zip(&roles).filter(move |(_, r)| **r == Some(role)).map(|w| w.0);
    let mut found = BTreeMap::new();
    let is_named = |db: Db| db.0 == 0 || named(Arg::Db).any(|word| word.is(&db.to_string()));
    for entry in node.entries().filter(|entry| is_named(entry.db)) {
        let Some(nth) = named(Arg::Key).position(|key| key == entry.key) else { continue };
        let place = |subject, field| Place { subject, db: entry.db, key: entry.key.clone(), field };
        let subject = if nth == 0 { Subject::FirstKey } else { Subject::OtherKey };
        found.insert(place(subject, None), entry.deadline);
        if let Value::Hash(hash) = entry.value {
            found.extend(named(Arg::Field).filter_map(|name| {
                Some((place(Subject::Field, Some(name.clone())), hash.get(name)?.deadline))
            }));
        }
    }
    found
}

/// For each option in the call, the call without it and its operands.
fn without_each_option(command: &Command, args: &[Bytes]) -> Vec<(&'static str, Vec<Bytes>)> {
    let roles = command.roles(args);
    let without = |(at, role): (usize, &Option<Arg>)| {
        let Some(Arg::Token(option)) = *role else { return None };
        let operands = roles[at + 1..].iter().take_while(|r| !matches!(r, Some(Arg::Token(_))));
        // Words that follow an option without being its operands, as in ZADD, must stay.
        let is_complete = |rest: &Vec<Bytes>| {
            let kept = roles.iter().take(at).chain(&roles[roles.len() - (rest.len() - at)..]);
            command.roles(rest).iter().eq(kept)
        };
        let mut shorter =
            (0..=operands.count()).map(|n| [&args[..at], &args[at + 1 + n..]].concat());
        Some((option, shorter.find(is_complete)?))
    };
    roles.iter().enumerate().filter_map(without).collect()
}

/// Whether a call is well formed with and without an option, and the option changes its reply or
/// what is stored.
fn acts_differently(node: &Node, now: UnixMs, with: &[Bytes], without: &[Bytes]) -> bool {
    let [(right, right_node), (wrong, wrong_node)] = [with, without].map(|args| {
        let mut node = node.clone();
        let client = node.connect(Protocol::Resp2);
        (node.execute(now, client, args, &mut Effects::default()), node)
    });
    let is_malformed =
        |reply: &Reply| matches!(reply, Reply::Error(text) if text.starts_with(b"ERR"));
    !matches!(right, Reply::Error(_))
        && !is_malformed(&wrong)
        && (right != wrong || !right_node.entries().eq(wrong_node.entries()))
}
