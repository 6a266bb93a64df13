//! Sending out a served node's keyspace events and invalidations.

use crate::context::Context;
use crate::{Bytes, Event, Protocol, encode};

impl Context<'_> {
    /// Publishes the events that have been raised so far.
    #[inline]
    pub(crate) fn publish_events(&mut self) {
        if self.any_subscriber() {
            for event in std::mem::take(&mut self.effects.events) {
                self.publish_event(&event);
            }
        }
        self.effects.events.clear();
    }

    fn publish_event(&mut self, event: &Event) {
        let (space, subject, text) = match event.keyspace_name() {
            Some(name) => ("keyspace", &event.key, &Bytes::from(name)),
            None => ("keyevent", &event.name, &event.key),
        };
        let channel = [format!("__{space}@{}__:", event.db).as_bytes(), subject].concat();
        self.publish(&Bytes::from(channel), text);
    }

    /// Adds the invalidations that wait to their clients' messages.
    #[inline]
    pub(super) fn mail_invalidations(&mut self) {
        while let Some((client, pushes)) = self.node.tracking.outbox.pop_first() {
            let serving = self.serving();
            let mail = serving.subscriptions.mail.entry(client).or_default();
            for push in pushes {
                if mail.len() <= serving.host.backlog {
                    encode::push(&push, Protocol::Resp3, mail);
                }
            }
        }
    }
}
