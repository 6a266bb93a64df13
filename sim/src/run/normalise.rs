//! Removing from an observation what Redis leaves unspecified: some orders, `DUMP` payloads, and most
//! of `INFO`.
//!
//! Only order that comes from a hash table is touched. Everything else stays as it happened.

use std::collections::BTreeMap;

use ttlsim_engine::commands::{self, Arg, Order};
use ttlsim_engine::{Bytes, Db, Event, ExpiryInfo, Node, Propagated, Reply};

use super::target::Observation;
use crate::scenario::action::{Action, NodeId};
use crate::scenario::transaction::{Sent, Transactions};
use crate::scenario::wrapper::unwrapped;

/// What stands for a serialised value, whose bytes differ by release.
pub(super) const PAYLOAD: &str = "(payload)";

/// Which parts of a step's result Redis leaves unspecified.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Fixed,
    /// The order of the reply's items.
    Items,
    /// The order of its keys, each followed by its value.
    Pairs,
    /// The order of the items after the cursor, and of the keys reclaimed on the way.
    Scan,
    /// The order of the pairs after the cursor.
    PairScan,
    /// The order of the reply's items, and of the members that are propagated as removed.
    Pop,
    /// Its bytes.
    Payload,
    /// All but the fields of `INFO` that are about expiry.
    Info,
    /// A transaction: the layout of each of its commands.
    Each(Vec<Layout>),
    /// An `advance`: the order in which keys were reclaimed.
    Sweep,
}

impl Layout {
    fn of_command(args: &[Bytes]) -> Self {
        match commands::find(&args[0]).map(|command| command.order) {
            Some(Order::Items) => Self::Items,
            Some(Order::Pairs) => Self::Pairs,
            Some(Order::Scan) => Self::Scan,
            Some(Order::PairScan) if leaves_values_out(args) => Self::Scan,
            Some(Order::PairScan) => Self::PairScan,
            Some(Order::Sample) if args.len() > 3 => Self::Pairs,
            Some(Order::Sample) => Self::Items,
            Some(Order::Pop) => Self::Pop,
            _ if args[0].is("DUMP") => Self::Payload,
            _ if args[0].is("INFO") && ExpiryInfo::covers(args) => Self::Info,
            _ => Self::Fixed,
        }
    }

    /// If the reply's items are in no fixed order, how many of them in a row belong together.
    pub fn open_group(&self, reply: &Reply) -> Option<usize> {
        match (self, reply) {
            (Self::Pairs, Reply::Array(items)) if matches!(items[..], [Reply::Array(_), ..]) => {
                Some(1)
            }
            (_, Reply::Map(_)) | (Self::Pairs, _) => Some(2),
            (_, Reply::Set(_)) | (Self::Items | Self::Pop, _) => Some(1),
            _ => None,
        }
    }

    pub fn of_item(&self, position: usize) -> &Layout {
        match self {
            Self::Scan if position == 1 => &Self::Items,
            Self::PairScan if position == 1 => &Self::Pairs,
            Self::Each(layouts) => layouts.get(position).unwrap_or(&Self::Fixed),
            _ => &Self::Fixed,
        }
    }

    /// Whether it is this layout, or that of a transaction with such a command.
    fn has(&self, wanted: &Self) -> bool {
        self == wanted || matches!(self, Self::Each(all) if all.contains(wanted))
    }

    pub(crate) fn reply(&self, reply: &mut Reply) {
        let group = self.open_group(reply);
        match reply {
            Reply::Bulk(_) if *self == Self::Payload => *reply = Reply::bulk(PAYLOAD),
            Reply::Status(text) if *self == Self::Payload => *text = PAYLOAD.into(),
            Reply::Bulk(text) if *self == Self::Info => {
                *text = ExpiryInfo::parse(text).text().into()
            }
            Reply::Map(pairs) => pairs.sort(),
            Reply::Array(items) | Reply::Set(items) => match group {
                Some(1) => items.sort(),
                Some(_) => items.as_chunks_mut::<2>().0.sort(),
                None => items.iter_mut().enumerate().for_each(|(at, x)| self.of_item(at).reply(x)),
            },
            _ => {}
        }
    }

    /// Each key's own events keep their order.
    pub fn events(&self, events: &mut [(NodeId, Event)]) {
        let key = |(node, event): &(NodeId, Event)| (*node, event.key.clone(), event.db);
        if *self == Self::Sweep {
            events.sort_by_key(key);
        } else if self.has(&Self::Scan) {
            let expired = |(_, event): &(NodeId, Event)| event.name.is("expired");
            events
                .chunk_by_mut(|a, b| expired(a) && expired(b))
                .for_each(|run| run.sort_by_key(key));
        }
    }

    pub fn propagated(&self, stream: &mut Vec<(NodeId, Propagated)>) {
        for (_, command) in stream.iter_mut() {
            let args = &mut command.args;
            if args[0].iter().any(u8::is_ascii_lowercase) {
                args[0] = args[0].to_ascii_uppercase().into();
            }
            if args[0].is("MULTI") || args[0].is("EXEC") {
                command.db = Db(0);
            } else if args[0].is("RESTORE") && args.len() > 3 {
                args[3] = PAYLOAD.into();
            } else if args[0].is("HDEL") && args.len() > 2 && *self == Self::Sweep {
                args[2..].sort();
            }
        }
        if self.has(&Self::Pop) {
            sort_popped(stream);
        }
        if *self == Self::Sweep {
            sort_across_batches(stream);
        }
        if *self == Self::Sweep || self.has(&Self::Scan) {
            let runs = stream.chunk_by_mut(|a, b| removes(&a.1) && removes(&b.1));
            runs.for_each(|run| run.sort_by_key(removal_order));
        }
        if *self == Self::Sweep {
            sort_transactions(stream);
        }
    }
}

fn leaves_values_out(args: &[Bytes]) -> bool {
    let roles = commands::find(&args[0]).map(|command| command.roles(args)).unwrap_or_default();
    roles.iter().any(|role| matches!(role, Some(Arg::Token("NOVALUES" | "NOSCORES"))))
}

/// Deals the members of each run of `SREM`s out again in sorted order.
fn sort_popped(stream: &mut [(NodeId, Propagated)]) {
    let is_same =
        |a: &Propagated, b: &Propagated| a.db == b.db && a.args.get(..2) == b.args.get(..2);
    for run in stream.chunk_by_mut(|a, b| is_same(&a.1, &b.1)) {
        if run[0].1.args[0].is("SREM") {
            deal_sorted(run.iter_mut().filter_map(|(_, it)| it.args.get_mut(2..)).collect());
        }
    }
}

/// Sorts the words of all the batches together, and keeps the size of each batch.
fn deal_sorted(batches: Vec<&mut [Bytes]>) {
    let mut words = batches.concat();
    words.sort();
    batches.into_iter().flatten().zip(words).for_each(|(place, word)| *place = word);
}

fn removes(command: &Propagated) -> bool {
    ["DEL", "UNLINK", "HDEL"].iter().any(|name| command.args[0].is(name))
}

/// Valkey fills the batches of a large hash in the order of a hash table. This deals the hash's fields
/// out again in sorted order, and keeps the size of each batch.
fn sort_across_batches(stream: &mut [(NodeId, Propagated)]) {
    if stream.iter().all(|(_, command)| command.args.len() < 2 + Node::FIELD_BATCH) {
        return;
    }
    let mut hashes = BTreeMap::<_, Vec<&mut [Bytes]>>::new();
    for (node, Propagated { db, args }) in stream {
        if let [name, key, fields @ ..] = &mut args[..]
            && name.is("HDEL")
        {
            hashes.entry((*node, *db, &*key)).or_default().push(fields);
        }
    }
    for batches in hashes.into_values() {
        if batches.iter().any(|batch| batch.len() >= Node::FIELD_BATCH) {
            deal_sorted(batches);
        }
    }
}

/// The keys that a push invalidates, if it names any.
fn invalidated(push: &Reply) -> Option<&[Reply]> {
    let Reply::Array(parts) = push else { return None };
    match &parts[..] {
        [Reply::Bulk(kind), Reply::Array(keys)] if kind.is("invalidate") && !keys.is_empty() => {
            Some(keys)
        }
        _ => None,
    }
}

/// A sweep invalidates keys in the order of a hash table, and groups them by tick. This gives each key
/// a push of its own, and sorts each run of them.
fn sort_invalidations(pushes: &mut Vec<Reply>) {
    let of_key = |key: &Reply| {
        Reply::Array(vec![Reply::bulk("invalidate"), Reply::Array(vec![key.clone()])])
    };
    for push in std::mem::take(pushes) {
        match invalidated(&push) {
            Some(keys) => pushes.extend(keys.iter().map(of_key)),
            None => pushes.push(push),
        }
    }
    let runs = pushes.chunk_by_mut(|a, b| invalidated(a).and(invalidated(b)).is_some());
    runs.for_each(<[Reply]>::sort);
}

/// By key, with a hash's fields before the hash itself.
fn removal_order((node, command): &(NodeId, Propagated)) -> impl Ord + use<> {
    let (key, field) = (command.args.get(1).cloned(), command.args.get(2).cloned());
    (*node, key, command.db, field.is_none(), field)
}

/// Sorts a sweep's stream by key, moving each `MULTI` to `EXEC` as one.
fn sort_transactions(stream: &mut Vec<(NodeId, Propagated)>) {
    if !stream.iter().any(|(_, command)| command.args[0].is("MULTI")) {
        return;
    }
    let mut inside = false;
    let mut units: Vec<_> = (stream.split_inclusive(|(_, command)| {
        inside = command.args[0].is("MULTI") || (inside && !command.args[0].is("EXEC"));
        !inside
    }))
    .collect();
    units.sort_by_key(|unit| unit.iter().find(|(_, command)| removes(command)).map(removal_order));
    *stream = units.concat();
}

/// Follows a scenario's transactions, to know which commands an `EXEC` answers for.
#[derive(Default)]
pub struct Normaliser {
    transactions: Transactions<Layout>,
}

impl Normaliser {
    /// Normalises what the next action brought about, and gives its layout.
    pub fn apply(&mut self, action: &Action, seen: &mut Observation) -> Layout {
        let own =
            action.call().map_or(Layout::Fixed, |call| Layout::of_command(unwrapped(&call.args)));
        let layout = match (self.transactions.step(action, own.clone()), &seen.reply) {
            (Sent::Exec(queued), Some(Reply::Array(_))) => Layout::Each(queued),
            (_, Some(Reply::Array(_) | Reply::Set(_) | Reply::Bulk(_))) => own,
            // Some servers send a payload as a simple string.
            (Sent::Direct(Layout::Payload), Some(reply @ Reply::Status(_)))
                if *reply != Reply::ok() =>
            {
                own
            }
            _ if matches!(action, Action::Advance(_)) => Layout::Sweep,
            _ => Layout::Fixed,
        };
        if let Some(reply) = &mut seen.reply {
            layout.reply(reply);
        }
        sort_invalidations(&mut seen.pushes);
        layout.events(&mut seen.events);
        layout.propagated(&mut seen.propagated);
        layout
    }
}
