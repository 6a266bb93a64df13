//! The server settings that the engine models.

use crate::encodings::Encodings;
use crate::eviction::MemorySettings;
use crate::notifications::{Classes, EVENTS};
use crate::numbers::parse_int;
use crate::{Behaviour, Profile};

/// Something real that the engine does not model, in words that follow "does not model".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unmodelled(pub String);

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// Background ticks a second.
    pub hz: i64,
    pub active_expire_effort: i64,
    pub replica_read_only: bool,
    /// Whether an expiry is propagated as `UNLINK`.
    pub lazy_expire: bool,
    pub lazy_server_del: bool,
    /// Whether a rewritten AOF starts with an RDB file, or with commands.
    pub aof_preamble: bool,
    /// The other `lazyfree` switches: for `DEL`, for flushes and for eviction.
    other_lazy: [bool; 3],
    /// Off after `DEBUG SET-ACTIVE-EXPIRE 0`.
    pub active_expiry: bool,
    pub events: Classes,
    pub memory: MemorySettings,
    pub encodings: Encodings,
}

enum Setting<'a> {
    Switch(&'a mut bool),
    /// With its greatest value. The least is 1.
    Number(&'a mut i64, i64),
}

impl Settings {
    /// In the order of [`named`](Self::named).
    pub const NAMES: &[&str] = &[
        "hz",
        "active-expire-effort",
        "replica-read-only",
        "lazyfree-lazy-expire",
        "lazyfree-lazy-server-del",
        "aof-use-rdb-preamble",
        "lazyfree-lazy-user-del",
        "lazyfree-lazy-user-flush",
        "lazyfree-lazy-eviction",
    ];

    pub fn new(profile: Profile) -> Self {
        let lazy = profile.has(Behaviour::LazyFreeByDefault);
        Self {
            hz: 10,
            active_expire_effort: 1,
            replica_read_only: true,
            lazy_expire: lazy,
            lazy_server_del: lazy,
            aof_preamble: true,
            other_lazy: [lazy; 3],
            active_expiry: true,
            events: Classes::RECORDED,
            memory: MemorySettings::DEFAULT,
            encodings: Encodings::default(),
        }
    }

    fn named(&mut self, name: &str) -> Option<Setting<'_>> {
        let settings = [
            Setting::Number(&mut self.hz, 500),
            Setting::Number(&mut self.active_expire_effort, 10),
            Setting::Switch(&mut self.replica_read_only),
            Setting::Switch(&mut self.lazy_expire),
            Setting::Switch(&mut self.lazy_server_del),
            Setting::Switch(&mut self.aof_preamble),
        ];
        let name = name.to_ascii_lowercase().replace("slave", "replica");
        let mut settings =
            settings.into_iter().chain(self.other_lazy.each_mut().map(Setting::Switch));
        settings.nth(Self::NAMES.iter().position(|known| *known == name)?)
    }

    pub fn is_flush_lazy(&self) -> bool {
        self.other_lazy[1]
    }

    pub fn is_eviction_lazy(&self) -> bool {
        self.other_lazy[2]
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let events = || name.eq_ignore_ascii_case(EVENTS).then(|| self.events.to_string());
        if let Some(value) = self.memory.get(name).or_else(events) {
            return Some(value);
        }
        Some(match self.clone().named(name)? {
            Setting::Switch(on) => if *on { "yes" } else { "no" }.to_owned(),
            Setting::Number(number, _) => number.to_string(),
        })
    }

    /// A value that a server would refuse or clamp is left to the server too.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Unmodelled> {
        if name.eq_ignore_ascii_case(EVENTS)
            && let Ok(classes) = value.parse()
        {
            self.events = classes;
            return Ok(());
        } else if self.get(name).is_some() && self.named(name).is_none() {
            let bad = || Unmodelled(format!("the setting `{name} {value}`"));
            return self.memory.set(name, value).ok_or_else(bad);
        }
        let setting =
            self.named(name).ok_or_else(|| Unmodelled(format!("the setting `{name}`")))?;
        match (setting, parse_int(value.as_bytes())) {
            (Setting::Switch(on), _) if value.eq_ignore_ascii_case("yes") => *on = true,
            (Setting::Switch(on), _) if value.eq_ignore_ascii_case("no") => *on = false,
            (Setting::Number(number, most), Some(new)) if (1..=most).contains(&new) => {
                *number = new
            }
            _ => return Err(Unmodelled(format!("the setting `{name} {value}`"))),
        }
        Ok(())
    }
}
