//! Finding out what a server is and what it can do, before any scenario runs.

use std::collections::HashSet;
use std::io;
use std::time::{Duration, Instant};

use ttlsim_engine::{Profile, Release, Reply};
use ttlsim_sim::judge::realtime::told_time;

use super::clock::{Clock, Trip};
use super::dial::{Dialler, Link};
use super::slots;
use crate::resp::{self, info};
use crate::target::held::claimed_release;
use crate::target::settings::Overrides;

/// Long enough to show up a `TIME` that stands still or counts coarsely.
const CLOCK_SAMPLES: usize = 6;
const BETWEEN_SAMPLES: Duration = Duration::from_millis(3);

pub struct Facts {
    /// How the keys of this run start.
    pub prefix: String,
    pub release: Release,
    pub life: Life,
    pub overrides: Overrides,
    pub tells_time: bool,
    /// How many more bytes it can hold before it evicts or refuses, if it has such a limit.
    pub headroom: Option<u64>,
    /// The commands that it has served before, in upper case.
    pub met: HashSet<String>,
}

/// One run of the server's process, to tell whether another has taken its place.
pub struct Life {
    run_id: Option<String>,
    seen_at: Instant,
}

impl Life {
    /// A proxy may answer for a different server each time, so a new `run_id` is not enough: the
    /// server must also be younger than our first sight of it.
    pub fn has_ended(&self, dialler: &Dialler, link: &mut Link) -> io::Result<bool> {
        let Some(first) = &self.run_id else { return Ok(false) };
        let now = info(&ask(dialler, link, &["INFO", "server"])?);
        // Uptime is the difference of two readings in whole seconds.
        let oldest = self.seen_at.elapsed().as_secs() + 1;
        Ok(now.get::<String>("run_id").is_some_and(|id| id != *first)
            && now.get::<u64>("uptime_in_seconds").is_some_and(|uptime| uptime <= oldest))
    }
}

/// A random key prefix under which the server lets us remove keys.
fn choose_prefix(dialler: &Dialler, link: &mut Link) -> io::Result<String> {
    let refused =
        |what: &str, why: &[u8]| io::Error::other(format!("{what}: {}", dialler.scrub(why)));
    let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    let mut prefix = slots::prefix(random);
    let mut reply = link.call(["DEL", &prefix])?;
    if let Reply::Error(why) = &reply
        && slots::is_redirection(why)
    {
        let nodes = link.call(["CLUSTER", "NODES"])?;
        if let Reply::Error(why) = &nodes {
            return Err(refused("it is a node of a Cluster, and will not list its slots", why));
        }
        let nodes = String::from_utf8_lossy(resp::text(&nodes).unwrap_or_default());
        let none = || refused("this node of a Cluster has no slot; give the URL of a primary", why);
        prefix = slots::prefix(slots::first_served(&nodes, random).ok_or_else(none)?);
        reply = link.call(["DEL", &prefix])?;
    }
    match reply {
        Reply::Error(why) if why.starts_with(b"NOAUTH") => Err(refused(
            "it needs a password, in REDISCLI_AUTH or as in redis://:PASSWORD@HOST",
            &why,
        )),
        Reply::Error(why) => {
            Err(refused("it would not let us remove our own keys, under `ttlsim:`", &why))
        }
        _ => Ok(prefix),
    }
}

/// Gives a server that we started its default settings, as far as it takes them.
pub fn reset_settings(dialler: &Dialler) -> io::Result<()> {
    let mut link = dialler.dial()?;
    let mut ask = |command: &[&str]| ask(dialler, &mut link, command);
    let release = release_in(&info(&ask(&["INFO", "server"])?));
    Overrides::read(release, &mut ask)?.reset(&[], ask)
}

fn release_in(info: &redis::InfoDict) -> Release {
    claimed_release(info).unwrap_or(Profile::default().release())
}

/// Changes nothing on the server. It selects other databases only on one that is `disposable`.
pub fn probe(dialler: &Dialler, clock: &mut Clock, disposable: bool) -> io::Result<Facts> {
    let mut link = dialler.dial()?;
    let prefix = choose_prefix(dialler, &mut link)?;
    let mut ask = |command: &[&str]| ask(dialler, &mut link, command);
    let (seen_at, server) = (Instant::now(), info(&ask(&["INFO", "server"])?));
    let (release, life) = (release_in(&server), Life { run_id: server.get("run_id"), seen_at });
    let mut overrides = Overrides::read(release, &mut ask)?;
    if disposable {
        overrides.count_databases(&mut ask)?;
    }
    let mut misfits = 0;
    for sample in 0..CLOCK_SAMPLES {
        let sent = Instant::now();
        let told = told_time(resp::items(&ask(&["TIME"])?));
        let fits = told.map(|told| clock.learn(told, Trip { sent, answered: Instant::now() }));
        misfits += usize::from(!fits.is_some_and(|fits| fits || sample == 0));
        std::thread::sleep(BETWEEN_SAMPLES);
    }
    if misfits > 0 {
        *clock = Clock::new();
    }
    let memory = info(&ask(&["INFO", "memory"])?);
    let limit = memory.get::<u64>("maxmemory").filter(|&limit| limit > 0);
    let served = info(&ask(&["INFO", "commandstats"])?);
    let met = served.keys().filter_map(|name| name.strip_prefix("cmdstat_"));
    Ok(Facts {
        prefix,
        release,
        life,
        overrides,
        tells_time: misfits == 0,
        headroom: limit.map(|limit| limit.saturating_sub(memory.get("used_memory").unwrap_or(0))),
        met: met.map(str::to_uppercase).collect(),
    })
}

/// Tries a command that the server may lack. Some proxies say so by hanging up.
pub fn ask(dialler: &Dialler, link: &mut Link, command: &[&str]) -> io::Result<Reply> {
    let reply = match link.call(command) {
        Err(error) if error.kind() != io::ErrorKind::TimedOut => Reply::error("ERR no answer"),
        reply => reply?,
    };
    if matches!(reply, Reply::Error(_)) {
        *link = dialler.dial()?;
    }
    Ok(reply)
}
