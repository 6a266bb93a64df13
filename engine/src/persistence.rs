//! Snapshots and the AOF, as values: what matters is which keys survive, not the bytes of a file.

use std::sync::Arc;

use crate::commands::streams;
use crate::context::{Context, Origin};
use crate::encodings::Encodings;
use crate::errors::Fallible;
use crate::field_expiry::LEAST_REBOOKING;
use crate::numbers::parse_int;
use crate::store::{Keyspace, ValueType};
use crate::{
    Behaviour, Bytes, ClientId, Db, Effects, EntryView, Node, Profile, Propagated, Role, UnixMs,
    Value,
};

/// The content of an RDB file: every key with its deadline, dead ones included.
#[derive(Clone, Debug, Default)]
pub struct Image(Arc<Vec<Keyspace>>, crate::script::Scripts);

/// The content of an AOF.
#[derive(Clone, Debug, Default)]
pub struct Aof {
    /// Without a preamble in the file, this holds only the libraries of functions.
    preamble: Image,
    has_preamble: bool,
    pub commands: Vec<Propagated>,
}

/// What a command has asked of the caller that keeps the node's AOF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AofRequest {
    /// Replace it with [`Node::rewrite_aof`].
    Rewrite,
    /// Pass it to [`Node::load_aof`].
    Load,
}

/// Why an [`Image`] is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A start from the RDB file. A primary leaves out the keys that are dead by its clock.
    Rdb,
    /// The base of an AOF, whose later commands may still need any key.
    Aof,
    /// A replica's first copy of its primary.
    FullSync,
}

impl Context<'_> {
    /// A file says neither how a value was encoded nor when a hash was to be visited.
    pub(crate) fn rebuild(&mut self, key: &Bytes, drops_dead: bool) {
        let Some(slot) = self.keys().find(key) else { return };
        if let Value::SortedSet(set) = &self.keys()[slot].value {
            let members: Vec<_> =
                set.iter().map(|(member, score)| (member.clone(), score)).collect();
            self.keys_mut()[slot].value = self.sorted_set_of(&members).into_value();
        }
        let (now, keys) = (self.now, self.keys_mut());
        let Value::Hash(hash) = &mut keys[slot].value else { return };
        let naming = hash.naming;
        hash.repack();
        if hash.earliest().is_none() {
            hash.naming = naming;
        }
        if drops_dead {
            hash.remove_before(now);
        }
        match hash.earliest() {
            _ if hash.is_empty() => drop(keys.remove(slot)),
            earliest => keys.field_visits.assign(slot, earliest),
        }
    }
}

impl Node {
    pub fn save(&self) -> Image {
        let with_cache = self.profile.has(Behaviour::ScriptCacheIsReplicated);
        Image(Arc::new(self.dbs.clone()), self.scripts.saved(with_cache))
    }

    /// What `SAVE` or `FLUSHALL` wrote to the RDB file, if either ran since the last call.
    pub fn take_saved(&mut self) -> Option<Image> {
        self.saved.take()
    }

    /// Replaces all data. Set the node's role first: a replica keeps dead keys. Returns a deletion
    /// for each key that was left out.
    pub fn load(&mut self, now: UnixMs, image: &Image, source: Source) -> Vec<Propagated> {
        let effects = &mut Effects::default();
        let mut cx = Context::background(self, now, effects);
        cx.flush_all();
        cx.node.scripts.load(&image.1);
        cx.node.clients[ClientId::STREAM].transaction = None;
        let drops_dead = source == Source::Rdb && cx.node.role == Role::Primary;
        for (db, keys) in Db::all().zip(image.0.iter()) {
            cx.node.open(db);
            cx.db = db;
            // A file has no average, so the one that the flush has left stays.
            let average_ttl = cx.keys().average_ttl;
            *cx.keys_mut() = keys.clone();
            cx.keys_mut().average_ttl = average_ttl;
            cx.forget_use();
            while let Some((deadline, slot)) = cx.keys().deadlines.earliest()
                && drops_dead
                && deadline < now
            {
                let words = [cx.expiry_word(), cx.keys_mut().remove(slot).key];
                cx.effects.propagate(db, words);
            }
            let drops_fields = drops_dead && cx.has(Behaviour::RdbLoadDropsDeadFields);
            for slot in keys.slots() {
                cx.rebuild(&keys[slot].key, drops_fields);
            }
        }
        std::mem::take(&mut effects.propagated)
    }

    /// What `BGREWRITEAOF` or `DEBUG LOADAOF` asked for, if either ran since the last call.
    pub fn take_aof_request(&mut self) -> Option<AofRequest> {
        self.aof_request.take()
    }

    /// Tells the node what its AOF holds, for the next command.
    pub fn show_aof(&mut self, aof: &Aof) {
        self.aof_is_empty = !aof.has_preamble && aof.commands.is_empty();
    }

    /// The AOF that stands for the present data.
    pub fn rewrite_aof(&mut self, now: UnixMs, effects: &mut Effects) -> Aof {
        if self.settings.aof_preamble {
            // Unlike an RDB file, a preamble never has the cache of scripts.
            let preamble = Image(Arc::new(self.dbs.clone()), self.scripts.saved(false));
            return Aof { preamble, has_preamble: true, commands: Vec::new() };
        }
        let commands = self.entries().flat_map(|entry| commands_for(entry, self.profile)).collect();
        if self.profile.has(Behaviour::FieldSweepIsLate)
            && self.entries().any(|entry| is_booked_by_chance(entry, self.settings.encodings))
        {
            let what = "an AOF without a preamble for a large hash with deadlines under 4 s apart";
            Context::background(self, now, effects).unmodelled(what);
        }
        let preamble = Image(Arc::default(), self.scripts.saved(false));
        Aof { preamble, has_preamble: false, commands }
    }

    /// Notes that a child process writes the data out, which a release's may not survive.
    pub fn fork(&mut self, now: UnixMs, effects: &mut Effects) {
        let _ = Context::background(self, now, effects).fork();
    }

    /// [`load_aof`](Self::load_aof) on a node that is running.
    pub fn reload_aof(&mut self, now: UnixMs, aof: &Aof, effects: &mut Effects) {
        if aof.commands.iter().any(|command| command.args[0].is("XCLAIM")) {
            let _ =
                Context::background(self, now, effects).survive(Behaviour::LoadedClaimsPropagate);
        }
        self.load_aof(now, aof);
    }

    /// Replaces all data with that of an AOF.
    pub fn load_aof(&mut self, now: UnixMs, aof: &Aof) {
        self.load(now, &aof.preamble, Source::Aof);
        self.replay(now, &aof.commands);
    }

    /// Runs the commands of an AOF. Nothing expires meanwhile.
    pub fn replay(&mut self, now: UnixMs, commands: &[Propagated]) {
        let (mut effects, saved) = (Effects::default(), self.saved.take());
        for command in commands {
            self.follow(now, command, Origin::Aof, &mut effects);
            effects.clear();
        }
        self.saved = saved;
    }

    /// A command that this node propagated at `now`, as its AOF gets it. A release that sends
    /// durations to its replicas still writes deadlines to the file.
    pub fn for_aof(&self, now: UnixMs, command: &Propagated) -> Propagated {
        let deadline = |word: &Bytes, unit: i64| {
            parse_int(word).unwrap_or(0).wrapping_mul(unit).wrapping_add(now.0)
        };
        let args = match &command.args[..] {
            args if !self.profile.has(Behaviour::RelativeTimeoutsPropagate) => args.to_vec(),
            [name, key, time] if name.is("EXPIRE") && self.profile.has(Behaviour::WholeSeconds) => {
                vec!["EXPIREAT".into(), key.clone(), (deadline(time, 1000) / 1000).into()]
            }
            [name, key, time] if name.is("EXPIRE") || name.is("PEXPIRE") => {
                let unit = if name.is("EXPIRE") { 1000 } else { 1 };
                vec!["PEXPIREAT".into(), key.clone(), deadline(time, unit).into()]
            }
            [head @ .., option, time]
                if head.len() == 3 && head[0].is("SET") && option.is("PX") =>
            {
                [head, &["PXAT".into(), deadline(time, 1).into()]].concat()
            }
            args => args.to_vec(),
        };
        Propagated { db: command.db, args }
    }
}

impl Context<'_> {
    pub fn fork(&mut self) -> Fallible<()> {
        let is_empty =
            |entry: EntryView| matches!(entry.value, Value::Hash(hash) if hash.is_empty());
        match self.has(Behaviour::EmptyHashFailsSave) && self.node.entries().any(is_empty) {
            true => self.survive(Behaviour::EmptyHashFailsSave),
            false => Ok(()),
        }
    }
}

/// The commands that store a key again, with its deadlines.
fn commands_for(entry: EntryView, profile: Profile) -> Vec<Propagated> {
    let command = |name: &'static str, words: &[&Bytes]| {
        let head = [name.into(), entry.key.clone()];
        Propagated {
            db: entry.db,
            args: head.into_iter().chain(words.iter().copied().cloned()).collect(),
        }
    };
    let mut commands: Vec<_> = match entry.value {
        Value::String(string) => vec![command("SET", &[string])],
        Value::List(list) => list.iter().map(|item| command("RPUSH", &[item])).collect(),
        Value::Set(set) => set.iter().map(|member| command("SADD", &[member])).collect(),
        Value::SortedSet(set) => (set.iter())
            .map(|(member, score)| command("ZADD", &[&format!("{score:?}").into(), member]))
            .collect(),
        Value::Hash(hash) => {
            hash.iter().map(|(name, field)| command("HSET", &[name, &field.value])).collect()
        }
        Value::Stream(stream) => (streams::rewrite(entry.key, stream, profile).into_iter())
            .map(|args| Propagated { db: entry.db, args })
            .collect(),
    };
    commands.extend(entry.field_deadlines().map(|(deadline, name)| {
        command("HPEXPIREAT", &[&deadline.0.into(), &"FIELDS".into(), &"1".into(), name])
    }));
    commands.extend(entry.deadline.map(|deadline| command("PEXPIREAT", &[&deadline.0.into()])));
    commands
}

/// A server writes a large hash's fields in the order of a hash table. That order decides when the
/// hash is swept if another deadline is near the earliest.
fn is_booked_by_chance(entry: EntryView, encodings: Encodings) -> bool {
    let mut deadlines = entry.field_deadlines().map(|(deadline, _)| deadline);
    let Some(earliest) = deadlines.next() else { return false };
    matches!(entry.value, Value::Hash(hash) if !encodings.is_small_hash(hash))
        && deadlines
            .find(|&next| next > earliest)
            .is_some_and(|next| next - earliest < LEAST_REBOOKING)
}
