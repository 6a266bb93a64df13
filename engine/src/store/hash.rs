//! A hash, whose fields can have deadlines of their own.

use std::collections::{BTreeMap, BTreeSet};

use crate::encodings::Peak;
use crate::{Bytes, UnixMs};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub value: Bytes,
    pub deadline: Option<UnixMs>,
}

/// From its first `HEXPIRE` on, a hash in Redis 7.4 points to the name of its own key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Naming {
    #[default]
    None,
    Current,
    Stale,
}

#[derive(Clone, Debug, Default)]
pub struct Hash {
    fields: BTreeMap<Bytes, Field>,
    by_deadline: BTreeSet<(UnixMs, Bytes)>,
    pub(crate) peak: Peak,
    /// The most volatile fields that it has had at once.
    pub(crate) most_volatile: usize,
    pub(crate) naming: Naming,
}

impl PartialEq for Hash {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields
    }
}

impl Hash {
    /// How many fields there are, dead ones included.
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub fn get(&self, name: &[u8]) -> Option<&Field> {
        self.fields.get(name)
    }

    /// Every field, dead ones included, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&Bytes, &Field)> {
        self.fields.iter()
    }

    /// The volatile fields, the earliest deadline first.
    pub fn deadlines(&self) -> impl Iterator<Item = (UnixMs, &Bytes)> {
        self.by_deadline.iter().map(|(deadline, name)| (*deadline, name))
    }

    pub(crate) fn earliest(&self) -> Option<UnixMs> {
        self.deadlines().next().map(|(deadline, _)| deadline)
    }

    /// Notes that the hash needs room for one more field, and for these names and values.
    pub(crate) fn make_room<'a>(&mut self, words: impl IntoIterator<Item = &'a Bytes>) {
        self.peak.raise(self.len() + 1, words);
    }

    /// Sets a field's value and deadline, and returns what it was.
    pub(crate) fn insert(&mut self, name: &Bytes, field: Field) -> Option<Field> {
        let old = self.remove(name);
        self.make_room([name, &field.value]);
        self.by_deadline.extend(field.deadline.map(|deadline| (deadline, name.clone())));
        self.most_volatile = self.most_volatile.max(self.by_deadline.len());
        self.fields.insert(name.clone(), field);
        old
    }

    pub(crate) fn remove(&mut self, name: &[u8]) -> Option<Field> {
        let (name, field) = self.fields.remove_entry(name)?;
        if let Some(deadline) = field.deadline {
            self.by_deadline.remove(&(deadline, name));
        }
        Some(field)
    }

    /// Rebuilds the hash from its fields alone, as loading it from a file does.
    pub(crate) fn repack(&mut self) {
        for (name, field) in std::mem::take(self).fields {
            self.insert(&name, field);
        }
        if self.earliest().is_some() {
            self.naming = Naming::Current;
        }
    }

    /// Removes the fields whose deadlines are before this time.
    pub(crate) fn remove_before(&mut self, time: UnixMs) {
        while let Some((_, name)) =
            self.by_deadline.first().filter(|(deadline, _)| *deadline < time)
        {
            self.remove(&name.clone());
        }
    }

    pub(crate) fn set_deadline(&mut self, name: &Bytes, deadline: Option<UnixMs>) {
        if let Some(field) = self.remove(name) {
            self.insert(name, Field { deadline, ..field });
        }
    }
}
