//! Keyspace notifications: which of the engine's events are published, and where.

use std::fmt;

use crate::context::Context;
use crate::errors::{Fallible, err};
use crate::{Bytes, Event, Family, Profile};

/// The classes that `A` stands for, in the order that a server lists them.
const ALL: &str = "g$lshzxetd";
const CHANNELS: &str = "KE";

/// Misses, new keys, overwrites, changes of type and fields: the engine raises none of these.
const UNMODELLED: &str = "mnocSTIV";

/// The value of `notify-keyspace-events`: each of its letters once, in order.
#[derive(Clone, Default)]
pub struct Classes(String);

impl Classes {
    pub fn parse(cx: &mut Context, letters: &str) -> Fallible<Self> {
        let letters = letters.replace('A', ALL);
        let known = || ALL.chars().chain(CHANNELS.chars());
        match letters.chars().find(|&letter| !known().any(|one| one == letter)) {
            Some(letter) if UNMODELLED.contains(letter) => {
                Err(cx.unmodelled(format_args!("events of the class `{letter}`")))
            }
            Some(_) => Err(err(
                "CONFIG SET failed (possibly related to argument 'notify-keyspace-events') - \
                 Invalid event class character. Use 'Ag$lshzxeKEtd'.",
            )),
            None => Ok(Self(known().filter(|&one| letters.contains(one)).collect())),
        }
    }

    fn has(&self, letter: char) -> bool {
        self.0.contains(letter)
    }
}

impl fmt::Display for Classes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.replace(ALL, "A"))
    }
}

/// An event's class. Most are named for a command, whose first letter tells the type.
fn class(event: &[u8], profile: Profile) -> char {
    match event {
        b"expired" => 'x',
        b"hexpired" if profile.release().family == Family::Valkey => 'x',
        b"set" | b"setrange" | b"setbit" | b"append" | b"incrby" | b"incrbyfloat" => '$',
        b"rpush" | b"rpop" | b"sortstore" | [b'l', ..] => 'l',
        [letter @ (b's' | b'h' | b'z'), ..] => char::from(*letter),
        _ => 'g',
    }
}

impl Context<'_> {
    /// Counts and publishes the events that have been raised so far.
    #[inline]
    pub(crate) fn publish_events(&mut self) {
        let expired = self.effects.events.iter().filter(|event| *event.name == *b"expired").count();
        self.serving().stats.expired_keys += expired;
        if self.any_subscriber() {
            for event in std::mem::take(&mut self.effects.events) {
                self.publish_event(&event);
            }
        }
        self.effects.events.clear();
    }

    fn publish_event(&mut self, Event { name, key, db }: &Event) {
        let class = class(name, self.node.profile);
        if !self.serving().config.classes.has(class) {
            return;
        }
        for (letter, space, subject, text) in
            [('K', "keyspace", key, name), ('E', "keyevent", name, key)]
        {
            if self.serving().config.classes.has(letter) {
                let channel = [format!("__{space}@{db}__:").as_bytes(), subject].concat();
                self.publish(&Bytes::from(channel), text);
            }
        }
    }
}
