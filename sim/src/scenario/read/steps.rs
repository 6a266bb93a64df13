//! The steps of a scenario, with `repeat` unrolled and each step known to be possible.

use std::borrow::Cow;

use ttlsim_engine::commands::{self, Flags};
use ttlsim_engine::{Bytes, Protocol, Span};

use super::names::{self, Extensions};
use super::saves::{SavedNames, saves};
use super::tree::{Fault, Fields, Node, Scalar, Source, Value, brief, listed};
use super::{
    MAX_REPEATED_STEPS, MAX_STEPS, MAX_UNROLLED_BYTES, checks, duration, line, suggestion, yaml,
};
use crate::scenario::action::{Action, Call, Change, Client, NodeId};
use crate::scenario::instant::Takes;
use crate::scenario::topology::Topology;
use crate::scenario::{Setup, Step, placeholder};

pub const KEYS: &[&str] = &[
    "cmd",
    "advance",
    "jump",
    "stop",
    "crash",
    "start",
    "hold",
    "release",
    "promote",
    "disconnect",
    "follow",
    "repeat",
    "steps",
    // From here on they stand beside `cmd`.
    "node",
    "client",
    "takes",
    "save",
    "expect",
    "error",
    "pushes",
    "events",
    "propagates",
];

/// The keys that may stand beside the one that says what a step does, if `key` is such a one.
fn companions(key: &str) -> Option<&'static [&'static str]> {
    match key {
        "cmd" => KEYS.rsplit(|&key| key == "steps").next(),
        "advance" => Some(&["node", "events", "propagates"]),
        "jump" => Some(&["node"]),
        "follow" => Some(&["node", "expect"]),
        "repeat" => Some(&["steps"]),
        _ => change(key).map(|_| &[][..]),
    }
}

fn change(key: &str) -> Option<Change> {
    Change::ALL.into_iter().find(|change| change.key() == key)
}

/// The value of `$i`, inside a `repeat`.
#[derive(Clone, Copy, Default)]
pub struct Counter(Option<u64>);

impl Counter {
    pub fn fill(self, text: &str) -> Cow<'_, str> {
        match self.0 {
            Some(i) if text.contains("$i") => text.replace("$i", &i.to_string()).into(),
            _ => text.into(),
        }
    }

    /// The same for a scalar that is data, and so may hold any bytes.
    pub fn bytes<'s>(self, scalar: &'s Scalar) -> Cow<'s, [u8]> {
        let bytes = yaml::bytes(scalar);
        if self.0.is_none() || !scalar.text.contains("$i") {
            return bytes;
        }
        let mut filled = Vec::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            filled.extend_from_slice(self.fill(chunk.valid()).as_bytes());
            filled.extend_from_slice(chunk.invalid());
        }
        filled.into()
    }

    /// An argument or a reply.
    pub fn data(self, node: &Node, wanted: &str) -> Result<Bytes, Fault> {
        Ok(self.bytes(node.literal(wanted)?).as_ref().into())
    }
}

pub fn steps(
    list: &Node,
    setup: &Setup,
    extensions: &Extensions,
    source: &Source,
) -> Result<Vec<Step>, Fault> {
    let (topology, (steps, saved)) = (Topology::new(setup), Default::default());
    let may_be_pushed = setup.protocol == Protocol::Resp3;
    let mut reader =
        Reader { source, extensions, topology, saved, may_be_pushed, has_repeated: false, steps };
    reader.list(list, Counter::default())?;
    Ok(reader.steps)
}

/// Refuses a file that would unroll to too much, without unrolling it.
pub fn check_size(documents: &[Node]) -> Result<(), Fault> {
    let mut total = Unrolled::default();
    documents.iter().filter_map(|node| field(node, "steps")).try_for_each(|list| total.add(list, 1))
}

fn field<'n, 'a>(node: &'n Node<'a>, name: &str) -> Option<&'n Node<'a>> {
    let Value::Map(pairs) = &node.value else { return None };
    Fields(pairs).get(name)
}

#[derive(Default)]
struct Unrolled {
    steps: u64,
    repeated: u64,
    bytes: u64,
}

impl Unrolled {
    fn add(&mut self, list: &Node, times: u64) -> Result<(), Fault> {
        for step in list.one_or_more() {
            let count = field(step, "repeat").and_then(|count| count.parse::<u64>("").ok());
            if let Some((count, inner)) = count.zip(field(step, "steps")) {
                self.add(inner, times.saturating_mul(count))?;
                continue;
            }
            self.steps = self.steps.saturating_add(times);
            self.bytes = self.bytes.saturating_add(times.saturating_mul(weight(step)));
            self.repeated = self.repeated.saturating_add(if times > 1 { times } else { 0 });
            if self.repeated > MAX_REPEATED_STEPS {
                return Err(step.fault("`repeat` makes more steps than the limit of a million"));
            } else if self.steps > MAX_STEPS {
                return Err(step.fault("the file has more steps than the limit of three million"));
            } else if self.bytes > MAX_UNROLLED_BYTES {
                return Err(step.fault("unrolled, the steps are larger than the limit of 256 MiB"));
            }
        }
        Ok(())
    }
}

fn weight(node: &Node) -> u64 {
    1 + match &node.value {
        Value::Scalar(scalar) => scalar.text.len() as u64,
        Value::List(items) => items.iter().map(weight).sum(),
        Value::Map(pairs) => pairs.iter().map(|(_, value)| weight(value)).sum(),
    }
}

struct Reader<'s> {
    source: &'s Source<'s>,
    extensions: &'s Extensions,
    topology: Topology,
    saved: SavedNames,
    /// Whether any client may be speaking RESP3 by now.
    may_be_pushed: bool,
    /// Whether a `repeat` has been read, after which a stray `$i` is a slip in the indentation.
    has_repeated: bool,
    steps: Vec<Step>,
}

impl Reader<'_> {
    fn list(&mut self, list: &Node, i: Counter) -> Result<(), Fault> {
        match list.list("a list of steps")? {
            [] => Err(list.fault("`steps` is empty")),
            items => items.iter().try_for_each(|item| self.item(item, i)),
        }
    }

    fn item(&mut self, item: &Node, i: Counter) -> Result<(), Fault> {
        let mut step = if let Value::Scalar(..) = item.value {
            self.command(item, Fields(&[]), i)?
        } else {
            let fields = item.fields("a step (a command or a map)", KEYS)?;
            match main_field(item, fields)? {
                ("repeat", count) => return self.repeat(count, fields),
                ("cmd", command) => self.command(command, fields, i)?,
                (key, value) => self.other(key, value, fields, i)?,
            }
        };
        if self.has_repeated
            && i.0.is_none()
            && let Some(place) = item.find("$i")
        {
            let cause = "this `$i` is outside the `repeat`: indent the step, or for the text \
                         itself, write \"\\x24i\"";
            return Err(Fault::new(place, cause));
        }
        self.topology.apply(&step.action).map_err(|why| item.fault(why))?;
        step.line = self.source.line_of(item.place);
        self.steps.push(step);
        Ok(())
    }

    fn repeat(&mut self, count: &Node, fields: Fields) -> Result<(), Fault> {
        let list = fields.get("steps").ok_or_else(|| count.fault("`repeat` needs `steps`"))?;
        let count: std::num::NonZeroU64 = count.parse("a count of 1 or more")?;
        if let Some(place) = list.find("${i}") {
            return Err(Fault::new(place, "the counter of a `repeat` is written `$i`"));
        }
        self.has_repeated = true;
        (0..count.get()).try_for_each(|i| self.list(list, Counter(Some(i))))
    }

    fn other(&self, key: &str, value: &Node, fields: Fields, i: Counter) -> Result<Step, Fault> {
        if let Some(change) = change(key) {
            return Ok(Action::Change(change, self.node(value, i)?).into());
        }
        if key == "follow" {
            let replica = fields.get("node").ok_or_else(|| {
                value.fault("`follow` needs the `node` that is to become the replica")
            })?;
            let change = Change::Follow(self.node(value, i)?);
            let checks = checks::checks(fields, self.source, &self.saved, i)?;
            return Ok(Step { checks, ..Action::Change(change, self.node(replica, i)?).into() });
        }
        let span =
            duration(&i.fill(value.spelling("a duration")?)).map_err(|why| value.fault(why))?;
        let node = fields.get("node").map(|name| self.node(name, i)).transpose()?;
        if key == "jump" {
            return Ok(Action::Jump { node, by: span }.into());
        }
        let mut checks = checks::checks(fields, self.source, &self.saved, i)?;
        match &mut checks {
            Some(checks) => checks.node = node,
            None if node.is_some() => {
                return Err(value.fault(
                    "time passes on every node: here `node` only says whose `events` and \
                     `propagates` are checked, and `jump` sets one node's clock",
                ));
            }
            None => {}
        }
        Ok(Step { checks, ..Action::Advance(span).into() })
    }

    fn node(&self, name: &Node, i: Counter) -> Result<NodeId, Fault> {
        let id = i.fill(name.spelling("a node")?).parse().map_err(|why| name.fault(why))?;
        self.topology.find(id).map_err(|why| name.fault(why))?;
        Ok(id)
    }

    fn command(&mut self, command: &Node, fields: Fields, i: Counter) -> Result<Step, Fault> {
        let mut saved = Vec::new();
        let args = match &command.value {
            Value::List(items) => {
                let args = items.iter().enumerate();
                args.map(|(at, item)| self.argument(item, at, &mut saved, i)).collect()
            }
            _ => line::words(command, "a command", self.source, i),
        }?;
        let checks = checks::checks(fields, self.source, &self.saved, i)?;
        let name = args.first().ok_or_else(|| command.fault("the command is empty"))?;
        if !checks.as_ref().is_some_and(|checks| checks.expects_error())
            && !self.extensions.lists(name)
        {
            check_name(name).map_err(|why| command.fault(why))?;
        }
        self.may_be_pushed |= name.is("HELLO");
        if let Some(list) = fields.get("pushes").filter(|_| !self.may_be_pushed) {
            return Err(list.fault("only RESP3 has pushes: this needs `protocol: 3`"));
        }
        let expected = checks.as_ref().and_then(|checks| checks.reply.as_ref());
        if name.is("DUMP") && expected.is_some_and(|it| !it.saved_names().is_empty()) {
            return Err(command.fault("payloads are not compared: RESTORE it, and read the key"));
        }
        let typos = names::in_call(&args, checks.as_deref());
        self.extensions.refuse(typos).map_err(|why| command.fault(why))?;
        let node = fields.get("node").map(|name| self.node(name, i)).transpose()?;
        let client = fields.get("client").map(|name| name.scalar("a client's name")).transpose()?;
        let client = Client(client.map(|name| i.bytes(name).as_ref().into()).unwrap_or_default());
        let save = fields.get("save").map(|node| saves(node, i)).transpose()?.unwrap_or_default();
        self.saved.0.extend(save.iter().map(|save| save.name.clone()));
        let takes = fields.get("takes").map(|span| self.takes(span, name, i)).transpose()?;
        let call = Call { node: node.unwrap_or_default(), client, args, takes };
        Ok(Step { checks, save, saved, ..Action::Call(call).into() })
    }

    fn takes(&self, value: &Node, command: &Bytes, i: Counter) -> Result<Takes, Fault> {
        let span =
            duration(&i.fill(value.spelling("a duration")?)).map_err(|why| value.fault(why))?;
        let why = if span <= Span::ZERO {
            "a command takes at least 1ms"
        } else if commands::is(command, Flags::BLOCKS | Flags::FORKS) || command.is("QUIT") {
            "`takes` cannot stand on a command that blocks, forks or hangs up"
        } else if self.steps.iter().filter_map(|it| it.action.call()).any(|it| it.takes.is_some()) {
            "only one step of a scenario can have `takes`: start another document with `---`"
        } else {
            return Ok(span.into());
        };
        Err(value.fault(why))
    }

    fn argument(
        &self,
        item: &Node,
        position: usize,
        saved: &mut Vec<(usize, String)>,
        i: Counter,
    ) -> Result<Bytes, Fault> {
        const WANTED: &str = "an argument (text, or `{saved: NAME}`)";
        if position == 0 || !matches!(item.value, Value::Map(_)) {
            return i.data(item, WANTED);
        }
        let name = item.fields(WANTED, &["saved"])?.get("saved");
        let name = self.saved.recall(name.ok_or_else(|| item.unexpected(WANTED))?, i)?;
        saved.push((position, name.clone()));
        Ok(placeholder(&name))
    }
}

/// The one key that says what the step does, and its value.
fn main_field<'n, 'a>(
    step: &Node,
    fields: Fields<'n, 'a>,
) -> Result<(&'n str, &'n Node<'a>), Fault> {
    let found = fields.iter().find_map(|(key, _, value)| Some((key, value, companions(key)?)));
    let Some((main, value, allowed)) = found else {
        let mains = listed(KEYS.iter().copied().filter(|key| companions(key).is_some()));
        return Err(step.fault(format!("this step does nothing: it needs one of {mains}")));
    };
    match fields.iter().find(|(key, ..)| *key != main && !allowed.contains(key)) {
        Some((name, key, _)) if companions(name).is_some() => {
            Err(key.fault(format!("`{main}` and `{name}` are two steps: start each with `-`")))
        }
        Some((name, key, _)) => Err(key.fault(format!("`{name}` cannot stand on `{main}`"))),
        None => Ok((main, value)),
    }
}

fn check_name(name: &Bytes) -> Result<(), String> {
    if names::is_command(name) {
        return Ok(());
    }
    let name = String::from_utf8_lossy(name);
    let key = name.split(':').next().unwrap_or_default().to_lowercase();
    if companions(&key).is_some() {
        return Err(format!("`{key}` is a step, not a command: write `{key}: ` before its value"));
    }
    let hint = suggestion(&name, commands::real().iter().map(|command| command.name)).to_string();
    let hint = if hint.is_empty() { "; list a server's own in `extensions`" } else { &hint };
    Err(format!("no release has a command `{}`{hint}", brief(&name)))
}
