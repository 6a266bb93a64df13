//! How a scenario ends: by reading everything back, so that nothing stays wrong unseen.

use ttlsim_engine::{Bytes, Db, Span, Value};

use super::Script;
use crate::fuzz::generate::Law;
use crate::fuzz::generate::repertoire::TYPES;
use crate::fuzz::generate::repertoire::field_ttl;
use crate::scenario::Persistence;
use crate::scenario::action::{Action, Change, Client, NodeId};

impl Script<'_> {
    pub(super) fn end(&mut self) {
        self.guide.topology().ids().for_each(|id| self.end_pause(id));
        for id in self.guide.topology().ids() {
            self.act(Action::Change(Change::Release, id));
        }
        match self.plan.law {
            Some(Law::Replica) => {
                if self.dice.one_in(10) {
                    self.restart(NodeId(1), Change::Crash);
                }
                self.read_back(NodeId(1));
            }
            Some(Law::Restart) => {
                let synced = self.mix.setup.persistence == Persistence::Aof;
                let end = if synced && self.dice.one_in(2) { Change::Crash } else { Change::Stop };
                self.restart(NodeId::PRIMARY, end);
                self.read_back(NodeId::PRIMARY);
            }
            _ => self.guide.topology().ids().rev().for_each(|id| self.read_back(id)),
        }
    }

    fn restart(&mut self, id: NodeId, end: Change) {
        self.act(Action::Change(end, id));
        if self.dice.one_in(2) {
            let by = Span::millis(self.dice.pick(&[1, 100, 1000, 10_000]));
            self.act(Action::Jump { node: None, by });
        }
        self.act(Action::Change(Change::Start, id));
    }

    fn read_back(&mut self, id: NodeId) {
        if !self.guide.topology().node(id).running {
            return;
        }
        self.node = id;
        if self.guide.in_transaction(id, &self.client) {
            self.say(&["EXEC"]);
        }
        self.client = Client::default();
        if self.guide.in_transaction(id, &self.client) {
            self.say(&["EXEC"]);
        }
        self.read_counters("keyspace");
        for db in 0..self.mix.databases {
            for key in [&self.retired[..], &self.mix.keys].concat() {
                self.read_key(Db(db), key);
            }
        }
        self.read_counters("stats");
    }

    /// A hash is read last, since reading it can reclaim its fields and then the key.
    pub(super) fn read_key(&mut self, db: Db, key: Bytes) {
        if self.guide.selected(self.node, &self.client) != db {
            self.call(vec!["SELECT".into(), i64::from(db.0).into()]);
        }
        let holder = if self.plan.law.is_some() { NodeId::PRIMARY } else { self.node };
        let stored = self.guide.entries(holder).find(|entry| entry.db == db && *entry.key == key);
        let value = stored.map(|entry| entry.value);
        let of =
            TYPES.into_iter().find(|of| value.is_some_and(|value| value.type_name() == of.name));
        let fields: Vec<Bytes> = match value {
            Some(Value::Hash(hash)) => hash.iter().map(|(name, _)| name.clone()).collect(),
            _ => Vec::new(),
        };
        self.call(vec!["PTTL".into(), key.clone()]);
        let Some(of) = of else { return };
        self.call(of.read(&key));
        if self.repertoire.find("HPTTL").is_some() {
            for field in fields {
                self.call(field_ttl(&key, &field));
            }
        }
    }
}
