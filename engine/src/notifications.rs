//! Keyspace notifications: which events `notify-keyspace-events` lets through, and on which channels.

use std::fmt;
use std::str::FromStr;

use crate::context::Context;
use crate::{Behaviour, Bytes, Event, Node};

pub(crate) const EVENTS: &str = "notify-keyspace-events";

/// Every modelled letter, in the order that a server lists them.
const LETTERS: &str = "g$lshzxetdnKEm";

/// The classes that `A` stands for.
const ALL: &str = "g$lshzxetd";

/// Overwrites, changes of type, arrays and fields, which only the latest releases have.
const UNMODELLED: &str = "ocaSTIV";

/// What the name of an event starts with if it came on a `__keyspace@` channel.
const KEYSPACE_PREFIX: &[u8] = b"keyspace:";

/// The value of `notify-keyspace-events`, a bit for each of [`LETTERS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Classes(u16);

/// Why a value of `notify-keyspace-events` is not taken.
pub(crate) enum BadClass {
    Unmodelled(char),
    Invalid,
}

impl Classes {
    pub const NONE: Self = Self(0);
    /// `EA`, which a scenario starts with.
    pub const RECORDED: Self = Self::of(ALL).and(Self::of("E"));
    pub const NEW: Self = Self::of("n");
    pub const MISS: Self = Self::of("m");

    const fn of(letters: &str) -> Self {
        let (letters, known) = (letters.as_bytes(), LETTERS.as_bytes());
        let (mut bits, mut pair) = (0, 0);
        while pair < letters.len() * known.len() {
            let bit = pair % known.len();
            bits |= ((letters[pair / known.len()] == known[bit]) as u16) << bit;
            pair += 1;
        }
        Self(bits)
    }

    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl FromStr for Classes {
    type Err = BadClass;

    fn from_str(letters: &str) -> Result<Self, BadClass> {
        let letters = letters.replace('A', ALL);
        match letters.chars().find(|&letter| !LETTERS.contains(letter)) {
            Some(letter) if UNMODELLED.contains(letter) => Err(BadClass::Unmodelled(letter)),
            Some(_) => Err(BadClass::Invalid),
            None => Ok(Self::of(&letters)),
        }
    }
}

/// A server leaves `n` out after `A`.
impl fmt::Display for Classes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = LETTERS.char_indices().filter(|(bit, _)| self.0 >> bit & 1 == 1);
        let letters: String = set.map(|(_, letter)| letter).collect();
        f.write_str(&letters.replace(ALL, "A").replace("An", "A"))
    }
}

impl Event {
    /// The event as it comes on the key's `__keyspace@` channel, which shows as `keyspace:NAME`.
    pub fn on_keyspace_channel(self) -> Self {
        Self { name: [KEYSPACE_PREFIX, &self.name].concat().into(), ..self }
    }

    /// The event's own name, if it came on a `__keyspace@` channel.
    pub fn keyspace_name(&self) -> Option<&[u8]> {
        self.name.strip_prefix(KEYSPACE_PREFIX)
    }
}

impl Node {
    /// Whether `notify-keyspace-events` is still `EA`. Chance can be followed only by those events.
    pub fn raises_usual_events(&self) -> bool {
        self.settings.events == Classes::RECORDED
    }
}

impl Context<'_> {
    #[inline]
    pub fn notify(&mut self, event: &'static str, key: &Bytes) {
        match self.node.settings.events {
            Classes::NONE => {}
            _ if self.has(Behaviour::NoEvents) => {}
            Classes::RECORDED => self.effects.events.push(self.event(event, key)),
            classes => self.notify_by(classes, event, key),
        }
    }

    /// Raises `keymiss` for a read that has found nothing.
    #[cold]
    pub fn notify_miss(&mut self, key: &[u8]) {
        let is_source = self.name().ends_with("STORE") || ["COPY", "SORT"].contains(&self.name());
        if !(is_source && self.meets(Behaviour::SourcesRaiseNoMiss)) {
            self.notify("keymiss", &key.into());
        } else if self.name() == "SORT" {
            self.unmodelled("the misses of SORT in this release");
        }
    }

    #[inline]
    fn event(&self, name: &'static str, key: &Bytes) -> Event {
        Event { name: name.into(), key: key.clone(), db: self.db }
    }

    fn notify_by(&mut self, classes: Classes, name: &'static str, key: &Bytes) {
        if classes.has(self.class_of(name)) {
            let event = self.event(name, key);
            if classes.has(const { Classes::of("K") }) {
                self.effects.events.push(event.clone().on_keyspace_channel());
            }
            self.effects.events.extend(classes.has(const { Classes::of("E") }).then_some(event));
        }
    }

    /// Most events are named for a command, whose first letter tells the type.
    fn class_of(&mut self, event: &str) -> Classes {
        Classes::of(match event {
            "expired" => "x",
            "evicted" => "e",
            "new" => "n",
            "keymiss" => "m",
            "hexpired"
                if self.command.is_none() && self.meets(Behaviour::HexpiredIsAnExpiryEvent) =>
            {
                "x"
            }
            "set" | "setrange" | "setbit" | "append" | "incrby" | "incrbyfloat" => "$",
            "rpush" | "rpop" | "sortstore" => "l",
            _ if event.starts_with('x') => "t",
            _ if event.starts_with(['l', 's', 'h', 'z']) => &event[..1],
            _ => "g",
        })
    }
}
