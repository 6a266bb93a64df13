//! Finding out what a server is and what it can do, on a held clock and on real time alike.

use redis::InfoDict;
use ttlsim_engine::{Profile, Release, Reply};

use super::settings::{Ask, Overrides};
use crate::resp;

/// What a server says of itself in `INFO server`.
#[derive(Clone, Debug)]
pub struct Identity {
    /// For a server that names no release, that of the default profile.
    pub release: Release,
    /// Whether it is a build of a release that has its own profile, and no other product.
    pub is_measured: bool,
    pub run_id: Option<String>,
    pub uptime_secs: Option<u64>,
    /// The source of its monotonic clock, which Redis names from 6.2.
    pub monotonic_clock: Option<String>,
}

impl Identity {
    pub fn read<E>(mut ask: impl Ask<E>) -> Result<Self, E> {
        let info = resp::info(&ask(&["INFO", "server"])?);
        let claim = claimed_release(&info);
        let mut versioned = info.keys().filter_map(|field| field.strip_suffix("_version"));
        let is_build = info.contains_key(&"redis_build_id")
            && versioned.all(|product| ["redis", "valkey", "gcc"].contains(&product));
        Ok(Self {
            release: claim.unwrap_or(Profile::default().release()),
            is_measured: is_build && Profile::installable().any(|release| Some(release) == claim),
            run_id: info.get("run_id"),
            uptime_secs: info.get("uptime_in_seconds"),
            monotonic_clock: info.get("monotonic_clock"),
        })
    }
}

/// The release that a reply to `INFO server` names. Valkey also claims a `redis_version`.
pub fn claimed_release(info: &InfoDict) -> Option<Release> {
    ["valkey", "redis"].into_iter().find_map(|family| {
        let version: String = info.get(&format!("{family}_version"))?;
        // A build between releases may be `8.0.0-rc1`.
        let number = version.split(|c: char| c != '.' && !c.is_ascii_digit()).next()?;
        format!("{family}-{number}").parse().ok()
    })
}

/// Gives a server that ttlsim started its default settings, as far as it takes them.
pub fn reset_settings<E>(mut ask: impl Ask<E>) -> Result<(), E> {
    Overrides::read(Identity::read(&mut ask)?.release, &mut ask)?.reset(&[], ask)
}

/// The settings that are not at their defaults. Only on a `disposable` server are databases counted.
pub fn overrides<E>(
    release: Release,
    disposable: bool,
    mut ask: impl Ask<E>,
) -> Result<Overrides, E> {
    let mut overrides = Overrides::read(release, &mut ask)?;
    if disposable {
        overrides.count_databases(ask)?;
    }
    Ok(overrides)
}

/// Switches background expiry on or off, and returns whether the server allows that.
pub fn switch_expiry<E>(on: bool, mut ask: impl Ask<E>) -> Result<bool, E> {
    Ok(ask(&["DEBUG", "SET-ACTIVE-EXPIRE", if on { "1" } else { "0" }])? == Reply::ok())
}

/// How many more bytes the server can hold before it evicts or refuses, if it has such a limit.
pub fn headroom<E>(mut ask: impl Ask<E>) -> Result<Option<u64>, E> {
    let memory = resp::info(&ask(&["INFO", "memory"])?);
    let limit = memory.get::<u64>("maxmemory").filter(|&limit| limit > 0);
    Ok(limit.map(|limit| limit.saturating_sub(memory.get("used_memory").unwrap_or(0))))
}

/// The commands that the server has served before, in upper case.
pub fn served_commands<E>(mut ask: impl Ask<E>) -> Result<Vec<String>, E> {
    let stats = resp::info(&ask(&["INFO", "commandstats"])?);
    Ok(stats
        .keys()
        .filter_map(|name| Some(name.strip_prefix("cmdstat_")?.to_uppercase()))
        .collect())
}
