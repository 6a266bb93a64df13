//! Finding out what a server is and what it can do, before any scenario runs.

use std::collections::HashSet;
use std::io;
use std::time::{Duration, Instant};

use ttlsim_engine::{Profile, Release, Reply};
use ttlsim_sim::realtime::told_time;

use super::clock::{Clock, Trip};
use super::dial::{Dialler, Link};
use crate::resp::{self, info};
use crate::server::claimed_release;

/// Long enough to show up a `TIME` that stands still or counts coarsely.
const CLOCK_SAMPLES: usize = 6;
const BETWEEN_SAMPLES: Duration = Duration::from_millis(3);

pub struct Facts {
    pub release: Release,
    pub tells_time: bool,
    /// How many more bytes it can hold before it evicts or refuses, if it has such a limit.
    pub headroom: Option<u64>,
    /// The commands that it has served before, in upper case.
    pub met: HashSet<String>,
}

/// Changes nothing on the server.
pub fn probe(dialler: &Dialler, clock: &mut Clock, prefix: &str) -> io::Result<Facts> {
    let mut link = dialler.dial()?;
    let refused =
        |what: &str, why: &[u8]| io::Error::other(format!("{what}: {}", dialler.scrub(why)));
    if let Reply::Error(why) = link.call(["DEL", prefix])? {
        return Err(match why.starts_with(b"NOAUTH") {
            true => refused(
                "it needs a password, in REDISCLI_AUTH or as in redis://:PASSWORD@HOST",
                &why,
            ),
            false => refused("it would not let us remove our own keys, under `ttlsim:`", &why),
        });
    }
    let mut ask = |command: &[&str]| ask(dialler, &mut link, command);
    let release = claimed_release(&info(&ask(&["INFO", "server"])?));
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
        release: release.unwrap_or(Profile::default().release()),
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
