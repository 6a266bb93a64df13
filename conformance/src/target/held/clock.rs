//! Setting the time that a server reads. `clock/page.rs` describes the page that carries it.

#[allow(unsafe_code)]
#[path = "../../../clock/machine.rs"]
mod machine;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, io};

use ttlsim_engine::{Span, UnixMs};

use crate::target::process::Scratch;
use crate::target::process::os::{self, Shared};
use crate::target::{Result, cannot};

/// Each is empty where the clock cannot be held in that way.
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/clock.so"));
const TRACER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tracer"));
const VDSO: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vdso.so"));

const PAGE_BYTES: usize = 4096;
const CLOCK_MONOTONIC: i32 = 1;

/// Where the words of the page's `Move` are: the clocks' parts, their targets and the count of readings.
const PARTS_OFFSET: u64 = 32;
const MOVE_OFFSET: u64 = 48;
const READINGS_OFFSET: u64 = 72;

/// A clock's part in a move: its readings are counted, or it moves with the other.
const COUNTS: i64 = 1;
const FOLLOWS: i64 = 2;

/// Programs take a monotonic reading of zero for "never".
const UPTIME_AT_START: Span = Span::secs(1000);

/// A running monotonic clock is stopped at a multiple of this.
const STOPPING_STEP_MS: i64 = 10_000;

/// How a server is made to read our clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// A library replaces the time functions of its C library.
    Preloaded,
    /// A tracer replaces the kernel's, which also reaches Go and static programs.
    Traced,
}

/// The wall clock and the monotonic clock of one server. The wall clock stands still between calls.
pub struct HeldClock {
    hold: Hold,
    /// The library or the tracer.
    holder: Shared,
    page: Shared,
    wall: UnixMs,
    /// The monotonic reading or, while that runs, its lead over the machine's.
    uptime: Span,
    runs: bool,
}

impl HeldClock {
    /// Both clocks stand still at first.
    pub fn new(scratch: &Scratch, hold: Hold, wall: UnixMs) -> Result<Self> {
        let create = || {
            let (code, needs) = match hold {
                Hold::Preloaded => (LIBRARY, "that needs 64-bit Linux"),
                Hold::Traced => (TRACER, "for a Go or static program that needs x86-64 Linux"),
            };
            let Some(page) = scratch.clock_page().filter(|_| !code.is_empty()) else {
                return Err(io::Error::other(format!("{needs}. {WITHOUT_HOLD}")));
            };
            let holder = Shared::memory("ttlsim-clock-holder")?;
            os::overwrite(&holder.file, code)?;
            if hold == Hold::Traced {
                os::overwrite(&page.file, &[&[0; PAGE_BYTES], VDSO].concat())?;
            }
            let page = Shared { file: page.file.try_clone()?, path: page.path.clone() };
            let clock = Self { hold, holder, page, wall, uptime: UPTIME_AT_START, runs: false };
            clock.write().map(|()| clock)
        };
        create().map_err(|error| cannot("hold a server's clock", error))
    }

    /// The environment variables that make a process read this clock.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        let before_own = |name, ours: &std::ffi::OsStr| {
            let mut list = ours.to_owned();
            list.extend(env::var_os(name).into_iter().flat_map(|own| [":".into(), own]));
            (name, list)
        };
        let (holder, page) = (self.holder.path.as_os_str(), self.page.path.clone());
        let mut variables = vec![("TTLSIM_CLOCK", page.into())];
        match self.hold {
            Hold::Preloaded => variables.extend([
                before_own("LD_PRELOAD", holder),
                // gcc's AddressSanitizer otherwise refuses a library that is loaded before it.
                before_own("ASAN_OPTIONS", "verify_asan_link_order=0".as_ref()),
            ]),
            Hold::Traced => variables.push(("TTLSIM_TRACER", holder.to_owned())),
        }
        variables
    }

    /// A command that runs a program on this clock.
    pub fn command(&self, program: &Path) -> Command {
        let mut command =
            Command::new(if self.hold == Hold::Traced { &self.holder.path } else { program });
        command.args((self.hold == Hold::Traced).then_some(program)).envs(self.environment());
        command
    }

    /// Sets the wall clock, and moves the monotonic one forward.
    pub fn set(&mut self, wall: UnixMs, elapsed: Span) {
        self.wall = wall;
        self.uptime += elapsed;
        self.write().expect("memory that was written once can be written again");
    }

    /// The reading of the monotonic clock.
    pub fn uptime(&self) -> Span {
        if self.runs { self.uptime + machine_uptime() } else { self.uptime }
    }

    /// Lets the monotonic clock run on from its reading.
    pub fn run_monotonic(&mut self) {
        (self.uptime, self.runs) = (self.uptime() - machine_uptime(), true);
        self.set(self.wall, Span::ZERO);
    }

    /// Stops the monotonic clock at a round reading, well past any that the server has yet seen.
    pub fn hold_monotonic(&mut self) {
        let steps = self.uptime().as_millis() / STOPPING_STEP_MS + 2;
        (self.uptime, self.runs) = (Span::millis(steps * STOPPING_STEP_MS), false);
        self.set(self.wall, Span::ZERO);
    }

    /// Does as [`set`](Self::set) does once the server has read its clock this many more times.
    ///
    /// If the monotonic clock is to move, only its readings count. Go reads the wall clock and then that
    /// one in each `time.Now`, and the move must not fall between the two.
    pub fn arm(&mut self, readings: u32, wall: UnixMs, elapsed: Span) {
        let [to_wall, to_monotonic] = self.words(wall, self.uptime + elapsed);
        let parts = if elapsed == Span::ZERO { [COUNTS, 0] } else { [FOLLOWS, COUNTS] };
        self.write_words(MOVE_OFFSET, [to_wall, to_monotonic, readings.into(), 0])
            .and_then(|()| self.write_words(PARTS_OFFSET, parts))
            .expect("memory that was written once can be written again");
    }

    /// Stops counting readings, and returns their number. The clocks must have been [set](Self::set)
    /// to where they were armed to go.
    pub fn disarm(&mut self) -> u32 {
        let mut count = [0; 8];
        self.write_words(PARTS_OFFSET, [0, 0])
            .and_then(|()| os::read_at(&self.page.file, &mut count, READINGS_OFFSET))
            .expect("memory that was written once can be written and read");
        i64::from_ne_bytes(count).try_into().unwrap_or(u32::MAX)
    }

    /// The two clocks as the page spells them.
    fn words(&self, wall: UnixMs, uptime: Span) -> [i64; 2] {
        [wall.0, 2 * uptime.as_millis() + i64::from(self.runs)]
    }

    fn write(&self) -> io::Result<()> {
        let [wall, monotonic] = self.words(self.wall, self.uptime);
        self.write_words(0, [wall, monotonic, wall, monotonic])
    }

    fn write_words<const N: usize>(&self, offset: u64, words: [i64; N]) -> io::Result<()> {
        os::write_at(&self.page.file, words.map(i64::to_ne_bytes).as_flattened(), offset)
    }
}

/// What to do about a server whose clock cannot be held.
pub const WITHOUT_HOLD: &str = "Give it a command that moves its clock, as `advance` in a target \
                                file, or judge it on real time with `--clock real`";

fn machine_uptime() -> Span {
    let [secs, nanos] = machine::read(CLOCK_MONOTONIC);
    Span::millis(secs * 1000 + nanos / 1_000_000)
}
