//! How long a key has been idle.
//!
//! A server dates each access by its LRU clock, which counts whole seconds in 24 bits. So an idle
//! time is the number of times that the clock has passed a whole second, and it wraps in 194 days.

use crate::context::{Access, Context};
use crate::errors::{Fallible, err};
use crate::numbers::parse_int;
use crate::store::Slot;
use crate::{Behaviour, Bytes, Reply, UnixMs, Value};

const LAST_READING: i64 = (1 << 24) - 1;

/// Strings that are integers below this may share one object, and so one time of access.
const SHARED_INTEGERS: i64 = 10_000;

/// The reading of the LRU clock at a key's last access, and whether a server may have an older one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Accessed(u32, bool);

impl Accessed {
    #[inline]
    pub fn at(now: UnixMs) -> Self {
        Self(((now.0 / 1000) & LAST_READING) as u32, false)
    }
}

impl Context<'_> {
    pub fn idle_seconds(&mut self, slot: Slot) -> i64 {
        let idle = i64::from(Accessed::at(self.now).0) - i64::from(self.keys()[slot].accessed.0);
        match idle {
            0.. => idle,
            _ => idle + LAST_READING + i64::from(!self.meets(Behaviour::IdleTimeWrapsShort)),
        }
    }

    /// A server stores an argument's own object, dated when the command was queued. In some releases a
    /// script reuses the objects of earlier arguments.
    #[inline]
    pub fn may_store_old_objects(&self) -> bool {
        self.has_old_arguments || self.script.is_some()
    }

    #[inline]
    pub fn date_new_value(&mut self, slot: Slot) {
        let accessed = Accessed(Accessed::at(self.now).0, self.may_store_old_objects());
        self.keys_mut()[slot].accessed = accessed;
    }

    pub fn doubt_idle_time(&mut self, key: &Bytes) {
        if let Some(slot) = self.keys().find(key) {
            self.keys_mut()[slot].accessed.1 = true;
        }
    }

    /// For a database that has just been loaded. A file keeps idle times only under an LRU policy.
    pub fn forget_use(&mut self) {
        let memory = &mut self.node.settings.memory;
        memory.has_left_lru |= memory.rank().is_some();
        let (now, keys) = (Accessed::at(self.now), self.keys_mut());
        Vec::from_iter(keys.slots()).into_iter().for_each(|slot| keys[slot].accessed = now);
    }

    /// Backdates a key's last access, as `RESTORE` does.
    pub fn set_idle_seconds(&mut self, slot: Slot, idle: i64) {
        if idle >= LAST_READING {
            self.unmodelled("an IDLETIME that the LRU clock cannot hold");
        }
        let mut reading = i64::from(Accessed::at(self.now).0) - idle;
        if reading < 0 && self.meets(Behaviour::EarlyIdleTimeIsHalfATurn) {
            reading = (reading + idle + LAST_READING / 2) % LAST_READING;
        } else if reading < 0 && self.meets(Behaviour::IdleTimeWrapsShort) {
            reading += LAST_READING;
        }
        self.keys_mut()[slot].accessed = Accessed((reading & LAST_READING) as u32, false);
    }

    /// Whether the key's own history decides its idle time on a server. An LFU policy keeps a count
    /// where the time was.
    pub fn knows_idle_time(&self, slot: Slot) -> bool {
        let is_shared = matches!(&self.keys()[slot].value, Value::String(text)
            if parse_int(text).is_some_and(|number| (0..SHARED_INTEGERS).contains(&number)));
        !is_shared && !self.keys()[slot].accessed.1 && !self.node.settings.memory.has_left_lru
    }
}

/// `OBJECT IDLETIME`.
pub fn idle_time(cx: &mut Context, key: &Bytes) -> Fallible {
    let Some(slot) = cx.find(key, Access::Internal) else { return Ok(Reply::Nil) };
    if cx.node.settings.memory.counts_frequency() {
        return Err(err(
            "An LFU maxmemory policy is selected, idle time not tracked. Please note that when \
             switching between policies at runtime LRU and LFU data will take some time to adjust.",
        ));
    }
    let is_chance = !cx.knows_idle_time(slot);
    cx.effects.nondeterministic |= is_chance;
    Ok(Reply::Int(match cx.witnessed_reply() {
        Some(&Reply::Int(seen @ 0..)) if is_chance => seen,
        _ => cx.idle_seconds(slot),
    }))
}
