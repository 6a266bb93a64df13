//! The settings that decide eviction.

use crate::numbers::parse_int;

/// Which keys a policy evicts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    Random,
    Idle,
    Frequency,
    Modified,
    Deadline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    NoEviction,
    Volatile(Rank),
    AllKeys(Rank),
}

const POLICIES: [(&str, Policy); 10] = [
    ("noeviction", Policy::NoEviction),
    ("volatile-random", Policy::Volatile(Rank::Random)),
    ("volatile-lru", Policy::Volatile(Rank::Idle)),
    ("volatile-lfu", Policy::Volatile(Rank::Frequency)),
    ("volatile-lrm", Policy::Volatile(Rank::Modified)),
    ("volatile-ttl", Policy::Volatile(Rank::Deadline)),
    ("allkeys-random", Policy::AllKeys(Rank::Random)),
    ("allkeys-lru", Policy::AllKeys(Rank::Idle)),
    ("allkeys-lfu", Policy::AllKeys(Rank::Frequency)),
    ("allkeys-lrm", Policy::AllKeys(Rank::Modified)),
];

const UNITS: [(&str, i64); 8] = [
    ("", 1),
    ("b", 1),
    ("k", 1000),
    ("kb", 1 << 10),
    ("m", 1_000_000),
    ("mb", 1 << 20),
    ("g", 1_000_000_000),
    ("gb", 1 << 30),
];

#[derive(Clone, Copy, Debug)]
pub struct MemorySettings {
    /// In bytes. Zero is no limit.
    pub limit: usize,
    pub policy: Policy,
    pub samples: usize,
    /// Whether a policy has ever kept something else in place of each key's time of access.
    pub has_left_lru: bool,
}

impl MemorySettings {
    pub const NAMES: [&str; 3] = ["maxmemory", "maxmemory-policy", "maxmemory-samples"];
    pub const DEFAULT: Self =
        Self { limit: 0, policy: Policy::NoEviction, samples: 5, has_left_lru: false };

    pub fn rank(&self) -> Option<Rank> {
        match self.policy {
            Policy::NoEviction => None,
            Policy::Volatile(rank) | Policy::AllKeys(rank) => Some(rank),
        }
    }

    pub fn counts_frequency(&self) -> bool {
        self.rank() == Some(Rank::Frequency)
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let policy = POLICIES.iter().find(|known| known.1 == self.policy)?.0.to_owned();
        let values = [self.limit.to_string(), policy, self.samples.to_string()];
        values.into_iter().nth(Self::NAMES.iter().position(|it| it.eq_ignore_ascii_case(name))?)
    }

    /// `None` if the name is another setting's, or the value is one that a server may refuse.
    pub fn set(&mut self, name: &str, value: &str) -> Option<()> {
        let value = value.to_ascii_lowercase();
        match &*name.to_ascii_lowercase() {
            "maxmemory" => {
                let digits = value.trim_end_matches(|c: char| c.is_ascii_alphabetic());
                let unit = UNITS.iter().find(|unit| unit.0 == &value[digits.len()..])?.1;
                self.limit = parse_int(digits.as_bytes())?.checked_mul(unit)?.try_into().ok()?;
            }
            "maxmemory-policy" => {
                self.policy = POLICIES.iter().find(|known| known.0 == value)?.1;
                self.has_left_lru |= matches!(self.rank(), Some(Rank::Frequency | Rank::Modified));
            }
            "maxmemory-samples" => {
                let samples = parse_int(value.as_bytes()).filter(|it| (1..=64).contains(it))?;
                self.samples = samples as usize;
            }
            _ => return None,
        }
        Some(())
    }
}
