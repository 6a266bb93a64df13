//! The steps that change nodes and their links, write and load files, pause, and migrate keys.

use ttlsim_engine::commands::{self, Arg};
use ttlsim_engine::{Bytes, Span};

use super::Script;
use crate::fuzz::generate::Ability;
use crate::scenario::Persistence;
use crate::scenario::action::{Action, Change, Client, NodeId};
use crate::scenario::topology::Link;

impl Script<'_> {
    /// Sometimes changes a node, or addresses the next commands to another node.
    pub(super) fn disturb_cluster(&mut self) {
        let id = self.any_node();
        let state = self.guide.topology().node(id);
        let can = |ability| self.plan.can(ability);
        match self.dice.below(200) {
            0..50 if !state.running => self.change(Change::Start, id),
            _ if !state.running => {}
            0..40 if self.guide.pause(id).is_some() => self.end_pause(id),
            0..30 if state.held => self.change(Change::Release, id),
            0..30 if state.link == Link::Disconnected => {
                self.change(Change::Follow(state.upstream.unwrap_or_default()), id);
            }
            0..10 => self.change(Change::Hold, id),
            50 | 51 => {
                let ends = [(Ability::Stop, Change::Stop), (Ability::Crash, Change::Crash)];
                let (ability, end) = self.dice.pick(&ends);
                if can(ability) {
                    self.stop(end, id);
                }
            }
            52 | 53 if can(Ability::Promotion) => self.fail_over(id),
            54 | 55 if state.is_replica() && can(Ability::Settings) => {
                self.administer(id, &["CONFIG", "SET", "replica-read-only", "no"]);
            }
            56 | 57 if can(Ability::Follow) => self.change(Change::Disconnect, id),
            58 if can(Ability::Follow) => {
                let upstream = self.any_node();
                self.change(Change::Follow(upstream), id);
            }
            // A read-only replica refuses most commands, so few in a row are sent to one.
            60..80 => self.node = id,
            80..110 => self.node = self.guide.topology().upstreams(id).last().unwrap_or(id),
            110..113 => self.use_files(id),
            113..116 if can(Ability::Pause) => self.pause(id),
            116..140 if can(Ability::Migration) => self.migrate(id),
            _ => {}
        }
    }

    fn any_node(&mut self) -> NodeId {
        NodeId(self.dice.below(usize::from(self.mix.setup.replicas) + 1) as u8)
    }

    /// Makes the change if it can happen. Pauses end first, since they would hold up a new link.
    fn change(&mut self, change: Change, id: NodeId) {
        let action = Action::Change(change, id);
        if self.guide.topology().clone().apply(&action).is_ok() {
            self.guide.topology().ids().for_each(|id| self.end_pause(id));
            self.act(action);
        }
    }

    /// Half of the time the links that this breaks stay down, so that a `follow` can resume them.
    fn stop(&mut self, end: Change, id: NodeId) {
        if self.plan.can(Ability::Follow) && self.dice.one_in(2) {
            self.guide.topology().ids().for_each(|id| self.change(Change::Disconnect, id));
        }
        self.change(end, id);
    }

    /// Promotes a replica, and sometimes has every other node follow it at once.
    fn fail_over(&mut self, id: NodeId) {
        self.change(Change::Promote, id);
        if self.plan.can(Ability::Follow) && self.dice.one_in(3) {
            self.guide.topology().ids().for_each(|other| self.change(Change::Follow(id), other));
        }
    }

    fn administer(&mut self, id: NodeId, words: &[&str]) {
        self.node = id;
        if !self.guide.in_transaction(id, &self.client) {
            self.say(words);
        }
    }

    fn use_files(&mut self, id: NodeId) {
        let rewrites = self.plan.can(Ability::Rewrite);
        if self.mix.setup.persistence != Persistence::Aof || self.dice.one_in(4) {
            if rewrites && self.dice.one_in(3) {
                self.administer(id, &["BGSAVE"]);
            } else if self.plan.can(Ability::Reload) {
                self.administer(id, &["DEBUG", "RELOAD"]);
            }
        } else if rewrites && self.dice.one_in(2) {
            let preamble = self.dice.pick(&["yes", "no"]);
            self.administer(id, &["CONFIG", "SET", "aof-use-rdb-preamble", preamble]);
            self.administer(id, &["BGREWRITEAOF"]);
        } else if rewrites && self.guide.pause(id).is_none() {
            self.administer(id, &["DEBUG", "LOADAOF"]);
        }
    }

    fn pause(&mut self, id: NodeId) {
        if self.guide.topology().node(id).is_replica()
            || self.is_any_queueing(id)
            || self.guide.has_blocked_client()
        {
            return;
        }
        let millis = self.dice.pick(&["1", "100", "1050", "10000", "100000000"]);
        let mode = self.dice.pick(&["WRITE", "WRITE", "WRITE", "ALL"]);
        self.administer(id, &["CLIENT", "PAUSE", millis, mode]);
    }

    fn is_any_queueing(&self, id: NodeId) -> bool {
        let clients = ["", "other"].map(|name| Client(name.into()));
        clients.iter().any(|client| self.guide.in_transaction(id, client))
    }

    /// Ends the node's pause, if it has one. A total pause can only be waited out.
    pub(super) fn end_pause(&mut self, id: NodeId) {
        let Some(pause) = self.guide.pause(id) else { return };
        if pause.is_total || self.is_any_queueing(id) {
            let more = Span::millis(self.dice.pick(&[0, 1, 100]));
            self.act(Action::Advance(pause.until - self.guide.now(id) + more));
        } else {
            self.administer(id, &["CLIENT", "UNPAUSE"]);
        }
    }

    pub(super) fn waits_for_pause(&self, args: &[Bytes]) -> bool {
        let row = commands::find_real(&args[0]);
        self.guide.pause(self.node).is_some_and(|pause| row.is_none_or(|row| pause.may_block(row)))
    }

    /// Sends keys from the current node to this one, if both are primaries.
    fn migrate(&mut self, to: NodeId) {
        const REST: &[Arg] = &[Arg::Options(&[Arg::Token("COPY"), Arg::Token("REPLACE")])];
        let (from, topology) = (self.node, self.guide.topology());
        let is_primary = |id| topology.node(id).running && !topology.node(id).is_replica();
        if from == to
            || !(is_primary(from) && is_primary(to))
            || self.guide.pause(to).is_some()
            || self.is_any_queueing(from)
        {
            return;
        }
        let several = self.dice.one_in(3);
        let db = self.dice.between(0, i64::from(self.mix.databases) - 1);
        let types = Vec::from_iter(self.mix.types.iter().map(|of| of.name));
        let mut words = self.words(&types);
        words.written = vec!["MIGRATE".into(), format!("@{to}").into(), "0".into()];
        words.all(&[if several { Arg::Token("") } else { Arg::Key }]);
        words.written.extend([db.into(), "1000".into()]);
        words.all(REST);
        if several {
            words.all(&[Arg::Token("KEYS"), Arg::Repeat(&[Arg::Key])]);
        }
        let args = words.written;
        self.call(args);
    }
}
