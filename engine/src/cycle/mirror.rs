//! Keeps a [`Table`] in step with a database, at no cost until the cycle first runs there.

use super::Cycle;
use super::shape::Shape;
use super::table::{Item, Table};
use crate::UnixMs;
use crate::store::{Keyspace, Slot};

#[derive(Clone, Debug, Default)]
pub(crate) struct Mirror(Option<Box<Image>>);

#[derive(Clone, Debug)]
struct Image {
    table: Table<Slot>,
    /// By slot.
    listings: Vec<Listing>,
    /// The slots whose items are out of date, each once.
    noted: Vec<Slot>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Listing {
    /// Where the slot's item is in the table, if it has one.
    hash: u32,
    noted: bool,
}

impl Mirror {
    /// Notes that a slot's deadline is being set or removed.
    #[inline]
    pub fn note(&mut self, slot: Slot) {
        if let Some(image) = &mut self.0 {
            image.note(slot);
        }
    }

    /// The database's table, brought up to date.
    pub(super) fn refresh<'k>(
        keys: &'k mut Keyspace,
        shape: Shape,
        cycle: &Cycle,
    ) -> &'k mut Table<Slot> {
        let mut image = keys.deadlines.mirror.0.take().unwrap_or_else(|| {
            let mut image = Image { table: Table::new(shape), listings: vec![], noted: vec![] };
            (0..keys.deadlines.len()).for_each(|index| image.note(keys.deadlines.nth(index).1));
            Box::new(image)
        });
        let Image { table, listings, noted } = &mut *image;
        // Keys leave before others enter, or the table would grow for more than it ever held.
        for &slot in &*noted {
            table.remove(listings[slot.index()].hash, slot, UnixMs(i64::MAX));
        }
        for slot in noted.drain(..) {
            let listing = &mut listings[slot.index()];
            listing.noted = false;
            if let Some(deadline) = keys.deadlines.get(slot) {
                (listing.hash, _) = cycle.hash(&keys[slot].key);
                table.insert(Item { hash: listing.hash, id: slot, deadline });
            }
        }
        &mut keys.deadlines.mirror.0.insert(image).table
    }
}

impl Image {
    fn note(&mut self, slot: Slot) {
        if self.listings.len() <= slot.index() {
            self.listings.resize(slot.index() + 1, Listing::default());
        }
        if !std::mem::replace(&mut self.listings[slot.index()].noted, true) {
            self.noted.push(slot);
        }
    }
}
