//! Watching the undisturbed run, to learn its points, its locks, and which keys it gives a timeout.

use std::collections::HashMap;
use std::ops::ControlFlow;

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::Flags;

use super::databases::Databases;
use super::faults::{Point, Shape, flushes, has_flags, may_acquire, may_write};
use super::item::{Item, State};
use crate::exit::Error;
use crate::serving::lockstep::{Inspector, Observer, Unit};

#[derive(Default)]
pub struct Baseline {
    pub points: Vec<Point>,
    /// Whether each item had a timeout when it was last seen to exist.
    has_timeout: HashMap<Item, bool>,
    /// The same for each pattern: whether all of its items had.
    all_have_timeout: HashMap<Item, bool>,
    has_seen_volatile: bool,
    databases: Databases,
    is_acquiring: bool,
    /// The strings that were made only if absent, each with the value that it still has and its points so far.
    leases: HashMap<Item, (Bytes, Vec<(usize, usize)>)>,
}

impl Baseline {
    /// Whether the undisturbed run gives this item a timeout, or if it has no such item, all that are like it.
    pub fn gives_timeout(&self, item: &Item) -> bool {
        *self
            .has_timeout
            .get(item)
            .or_else(|| self.all_have_timeout.get(&item.pattern()))
            .unwrap_or(&false)
    }

    /// Ends the run.
    pub fn finish(&mut self, inspector: &mut Inspector) -> Result<(), Error> {
        self.survey(inspector)?;
        for (item, &has_timeout) in &self.has_timeout {
            *self.all_have_timeout.entry(item.pattern()).or_insert(true) &= has_timeout;
        }
        Ok(())
    }

    /// Sees the keys that no command has named, too.
    fn survey(&mut self, inspector: &mut Inspector) -> Result<(), Error> {
        let keys = self.databases.keys(inspector)?;
        keys.iter().try_for_each(|item| self.see(item, inspector).map(drop))
    }

    fn see(&mut self, item: &Item, inspector: &mut Inspector) -> Result<State, Error> {
        let (state, _) = item.inspect(inspector)?;
        if state != State::Absent {
            self.has_timeout.insert(item.clone(), state == State::Volatile);
        }
        self.has_seen_volatile |= state == State::Volatile;
        Ok(state)
    }
}

impl Observer for Baseline {
    fn before(&mut self, unit: &Unit, inspector: &mut Inspector) -> Result<ControlFlow<()>, Error> {
        self.databases.note(unit);
        if flushes(unit) {
            self.survey(inspector)?;
        }
        let (mut items, mut locks) = (Vec::new(), Vec::new());
        for (place, item) in Item::named_by(unit).into_iter().enumerate() {
            let state = self.see(&item, inspector)?;
            match self.leases.get_mut(&item) {
                Some((_, points)) if state == State::Volatile => {
                    points.push((self.points.len(), place));
                    locks.push(place);
                }
                Some(_) if state == State::Absent => _ = self.leases.remove(&item),
                _ => {}
            }
            items.push((item, state));
        }
        let may_meet_volatile = self.has_seen_volatile
            && !flushes(unit)
            && has_flags(unit, Flags::SCRIPT | Flags::KEYSPACE);
        self.points.push(Point {
            shape: Shape::of(unit),
            items,
            locks,
            may_meet_volatile,
            writes: may_write(unit),
        });
        self.is_acquiring = may_acquire(unit);
        Ok(ControlFlow::Continue(()))
    }

    fn after(&mut self, inspector: &mut Inspector) -> Result<(), Error> {
        let written =
            self.points.last().filter(|point| point.writes).map(|point| point.items.clone());
        for (item, before) in written.into_iter().flatten() {
            self.see(&item, inspector)?;
            let is_acquired = self.is_acquiring && before == State::Absent && item.field.is_none();
            if !is_acquired && !self.leases.contains_key(&item) {
                continue;
            }
            match (item.value(inspector)?, self.leases.get(&item)) {
                (Some(value), None) => _ = self.leases.insert(item, (value, Vec::new())),
                // A counter is often made in the same way as a lock, but a lock keeps its value.
                (Some(value), Some((held, _))) if value != *held => {
                    for (point, place) in
                        self.leases.remove(&item).into_iter().flat_map(|(_, points)| points)
                    {
                        self.points[point].locks.retain(|&lock| lock != place);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
