//! Snapshots and the AOF, as values: what matters is which keys survive, not the bytes of a file.

use std::sync::Arc;

use crate::context::{Context, Origin};
use crate::numbers::parse_int;
use crate::store::{Keyspace, ValueType};
use crate::{Behaviour, Bytes, ClientId, Db, Effects, Node, Propagated, Role, UnixMs, Value};

/// The content of an RDB file: every key with its deadline, dead ones included.
#[derive(Clone, Debug, Default)]
pub struct Image(Arc<Vec<Keyspace>>);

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
    fn rebuild(&mut self, key: &Bytes, drops_dead: bool) {
        let Some(slot) = self.keys().find(key) else { return };
        if let Value::SortedSet(set) = &self.keys()[slot].value {
            let members: Vec<_> =
                set.iter().map(|(member, score)| (member.clone(), score)).collect();
            self.keys_mut()[slot].value = self.sorted_set_of(&members).into_value();
        }
        let (now, keys) = (self.now, self.keys_mut());
        let Value::Hash(hash) = &mut keys[slot].value else { return };
        hash.repack();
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
        Image(Arc::new(self.dbs.clone()))
    }

    /// What `SAVE` or `FLUSHALL` wrote to the RDB file, if either ran since the last call.
    pub fn take_saved(&mut self) -> Option<Image> {
        self.saved.take()
    }

    /// Replaces all data. Set the node's role first: a replica keeps dead keys.
    pub fn load(&mut self, now: UnixMs, image: &Image, source: Source) {
        let effects = &mut Effects::default();
        let mut cx = Context::background(self, now, effects);
        cx.flush_all();
        cx.node.clients[ClientId::STREAM].transaction = None;
        let drops_dead = source == Source::Rdb && cx.node.role == Role::Primary;
        for (db, keys) in Db::all().zip(image.0.iter()) {
            cx.node.open(db);
            cx.db = db;
            *cx.keys_mut() = keys.clone();
            while let Some((deadline, slot)) = cx.keys().deadlines.earliest()
                && drops_dead
                && deadline < now
            {
                cx.keys_mut().remove(slot);
            }
            let drops_fields = drops_dead && cx.has(Behaviour::RdbLoadDropsDeadFields);
            for slot in keys.slots() {
                cx.rebuild(&keys[slot].key, drops_fields);
            }
        }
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
