//! Single reclamations, for a caller that follows a server whose cycle has its own schedule.

use crate::context::Context;
use crate::{Behaviour, Db, Effects, Event, Node, Role, UnixMs};

impl Node {
    /// The first event of each reclamation that some cycle could make now.
    pub fn reclaimable(&self, now: UnixMs) -> impl Iterator<Item = Event> {
        let is_any_due = self.next_deadline().is_some_and(|deadline| deadline <= now);
        is_any_due.then(|| self.entries()).into_iter().flatten().filter_map(move |entry| {
            let name = if entry.deadline.is_some_and(|deadline| {
                deadline < now
                    || (deadline == now && self.profile.has(Behaviour::TickReclaimsAtDeadline))
            }) {
                "expired"
            } else {
                entry.field_deadlines().next().filter(|(deadline, _)| *deadline <= now)?;
                "hexpired"
            };
            let event = Event { name: name.into(), key: entry.key.clone(), db: entry.db };
            self.may_reclaim(&event).then_some(event)
        })
    }

    /// Makes the reclamation that starts with this event, if it is due.
    pub fn reclaim_as(&mut self, event: &Event, now: UnixMs, effects: &mut Effects) {
        if event.db >= Db(Db::COUNT) || !self.may_reclaim(event) {
            return;
        }
        self.open(event.db);
        let mut cx = Context::background(self, now, effects);
        cx.db = event.db;
        let Some(slot) = cx.keys().find(&event.key) else { return };
        if event.name.is("hexpired") {
            cx.sweep_hash(slot);
        } else if event.name.is("expired") && cx.deadline(slot).is_some_and(|it| cx.is_due(it)) {
            cx.reclaim(slot);
        }
        cx.serve_blocked();
        cx.broadcast();
    }

    /// A replica reclaims only the keys that its own clients made volatile.
    fn may_reclaim(&self, event: &Event) -> bool {
        self.role == Role::Primary
            || (event.name.is("expired")
                && self.own_volatile.contains(&(event.db, event.key.clone())))
    }
}
