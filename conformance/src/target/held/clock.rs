//! Setting the time that a server reads. The preloaded library, `clock/preload.rs`, reads it.

use std::env;
use std::ffi::OsString;
use std::io;

use ttlsim_engine::{Span, UnixMs};

use crate::target::process::Scratch;
use crate::target::process::os::{self, Shared};
use crate::target::{Result, cannot};

/// Empty where the clock cannot be held.
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/clock.so"));

/// Programs take a monotonic reading of zero for "never".
const UPTIME_AT_START: Span = Span::secs(1000);

/// The wall clock and the monotonic clock of one server. Both stand still between calls.
pub struct HeldClock {
    library: Shared,
    page: Shared,
    wall: UnixMs,
    uptime: Span,
}

impl HeldClock {
    pub fn new(scratch: &Scratch, wall: UnixMs) -> Result<Self> {
        let create = || {
            let Some(page) = scratch.clock_page().filter(|_| !LIBRARY.is_empty()) else {
                return Err(io::Error::other("that needs 64-bit Linux; try `--clock real`"));
            };
            let library = Shared::memory("ttlsim-clock.so")?;
            os::overwrite(&library.file, LIBRARY)?;
            let page = Shared { file: page.file.try_clone()?, path: page.path.clone() };
            let clock = Self { library, page, wall, uptime: UPTIME_AT_START };
            clock.write()?;
            Ok(clock)
        };
        create().map_err(|error| cannot("hold a server's clock", error))
    }

    /// The environment variables that make a process read this clock.
    pub fn environment(&self) -> [(&'static str, OsString); 2] {
        let mut libraries = OsString::from(&self.library.path);
        if let Some(others) = env::var_os("LD_PRELOAD") {
            libraries.extend([":".into(), others]);
        }
        [("LD_PRELOAD", libraries), ("TTLSIM_CLOCK", self.page.path.clone().into())]
    }

    pub fn wall(&self) -> UnixMs {
        self.wall
    }

    /// Sets the wall clock, and moves the monotonic one forward.
    pub fn set(&mut self, wall: UnixMs, elapsed: Span) {
        self.wall = wall;
        self.uptime += elapsed;
        self.write().expect("memory that was written once can be written again");
    }

    fn write(&self) -> io::Result<()> {
        let readings = [self.wall.0, self.uptime.as_millis()].map(i64::to_ne_bytes);
        os::overwrite(&self.page.file, [readings; 2].as_flattened().as_flattened())
    }
}
