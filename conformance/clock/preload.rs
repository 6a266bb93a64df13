//! The library that is preloaded into a server to hold its clocks.
//!
//! It answers the C library's time functions from a small file, named by `TTLSIM_CLOCK`, that ttlsim
//! writes and the server maps. The file holds the wall clock and the monotonic clock in milliseconds,
//! and then both again: a write is not atomic, so a reading counts only when the two copies agree.
//!
//! It runs inside other people's programs, at times before their allocator is ready, so it uses
//! neither `std` nor the heap. It is written for 64-bit Linux.

#![no_std]

use core::ffi::{CStr, c_char, c_int, c_uint, c_void};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Release};
use core::sync::atomic::{AtomicI64, AtomicPtr};

const NANOS_PER_SEC: i64 = 1_000_000_000;
/// A reading from here up says that ttlsim is done with this process, or is gone.
const SPOILED: i64 = 1 << 62;
const SIGKILL: c_int = 9;
const CLOCK_REALTIME: c_int = 0;
const TIMER_ABSTIME: c_int = 1;
const O_RDONLY: c_int = 0;
const PROT_READ: c_int = 1;
const MAP_SHARED: c_int = 1;
const MAP_FAILED: *mut c_void = usize::MAX as _;
const RTLD_NEXT: *mut c_void = usize::MAX as _;

unsafe extern "C" {
    safe fn abort() -> !;
    fn close(fd: c_int) -> c_int;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn getenv(name: *const c_char) -> *const c_char;
    fn mmap(
        at: *mut c_void,
        len: usize,
        how: c_int,
        flags: c_int,
        fd: c_int,
        from: i64,
    ) -> *mut c_void;
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    safe fn raise(signal: c_int) -> c_int;
    fn strcmp(a: *const c_char, b: *const c_char) -> c_int;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

/// Calls the C library's own version of a function that this library replaces.
macro_rules! original {
    ($name:ident as fn($($type:ty),*) -> $result:ty, $($argument:expr),*) => {{
        static FOUND: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
        let name = concat!(stringify!($name), "\0").as_ptr().cast();
        let function = cached(&FOUND, || unsafe { dlsym(RTLD_NEXT, name) });
        // SAFETY: the caller names the function's C signature and passes on its own arguments.
        unsafe {
            core::mem::transmute::<*mut c_void, unsafe extern "C" fn($($type),*) -> $result>(
                function,
            )($($argument),*)
        }
    }};
}

/// Threads that race here each do the work, which is harmless.
fn cached<T>(slot: &AtomicPtr<T>, find: impl FnOnce() -> *mut T) -> *mut T {
    if slot.load(Acquire).is_null() {
        slot.store(find(), Release);
    }
    slot.load(Acquire)
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Timespec {
    secs: i64,
    nanos: i64,
}

#[repr(C)]
pub struct Timeval {
    secs: i64,
    micros: i64,
}

impl Timespec {
    fn from_nanos(nanos: i64) -> Self {
        Self { secs: nanos / NANOS_PER_SEC, nanos: nanos % NANOS_PER_SEC }
    }

    fn as_nanos(self) -> i64 {
        self.secs.saturating_mul(NANOS_PER_SEC).saturating_add(self.nanos)
    }
}

/// Two copies of `[wall, monotonic]`.
type Page = [[AtomicI64; 2]; 2];

fn page() -> Option<&'static Page> {
    static PAGE: AtomicPtr<Page> = AtomicPtr::new(null_mut());
    // SAFETY: plain calls of the C library. The mapping is never undone, and it is read as atomics.
    let map = || unsafe {
        let path = getenv(c"TTLSIM_CLOCK".as_ptr());
        let file = if path.is_null() { -1 } else { open(path, O_RDONLY) };
        if file < 0 {
            return null_mut();
        }
        let page = mmap(null_mut(), size_of::<Page>(), PROT_READ, MAP_SHARED, file, 0);
        close(file);
        if page == MAP_FAILED { null_mut() } else { page.cast() }
    };
    // SAFETY: it is null or the mapping.
    unsafe { cached(&PAGE, map).as_ref() }
}

/// The held reading of a clock, unless it is one that is left alone, such as processor time.
fn held(clock: c_int) -> Option<Timespec> {
    let index = match clock {
        // REALTIME, REALTIME_COARSE, TAI
        0 | 5 | 11 => 0,
        // MONOTONIC, MONOTONIC_RAW, MONOTONIC_COARSE, BOOTTIME
        1 | 4 | 6 | 7 => 1,
        _ => return None,
    };
    let [first, second] = page()?;
    loop {
        let millis = first[index].load(Acquire);
        if millis == second[index].load(Acquire) {
            if millis >= SPOILED {
                raise(SIGKILL);
            }
            return Some(Timespec { secs: millis / 1000, nanos: millis % 1000 * 1_000_000 });
        }
    }
}

fn real(clock: c_int, time: *mut Timespec) -> c_int {
    original!(clock_gettime as fn(c_int, *mut Timespec) -> c_int, clock, time)
}

fn wall() -> Timespec {
    held(CLOCK_REALTIME).unwrap_or_else(|| {
        let mut now = Timespec::default();
        real(CLOCK_REALTIME, &mut now);
        now
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clock_gettime(clock: c_int, time: *mut Timespec) -> c_int {
    match held(clock) {
        Some(now) if !time.is_null() => {
            // SAFETY: the caller gives room for the result.
            unsafe { time.write(now) };
            0
        }
        _ => real(clock, time),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn gettimeofday(time: *mut Timeval, zone: *mut [c_int; 2]) -> c_int {
    let now = wall();
    // SAFETY: each is null or room for the result.
    unsafe {
        if !time.is_null() {
            time.write(Timeval { secs: now.secs, micros: now.nanos / 1000 });
        }
        if !zone.is_null() {
            zone.write([0, 0]);
        }
    }
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn time(copy: *mut i64) -> i64 {
    let secs = wall().secs;
    if !copy.is_null() {
        // SAFETY: the caller gives room for the result.
        unsafe { copy.write(secs) };
    }
    secs
}

/// The kernel waits by the real clock, so a deadline that a program worked out from the held one is
/// moved to lie as far ahead of the real one. Python's `sleep` would otherwise spin or never end.
fn on_real_clock(clock: c_int, deadline: &Timespec) -> Timespec {
    let Some(held) = held(clock) else { return *deadline };
    let mut now = Timespec::default();
    real(clock, &mut now);
    let wait = deadline.as_nanos().saturating_sub(held.as_nanos()).max(0);
    Timespec::from_nanos(now.as_nanos().saturating_add(wait))
}

/// Valkey reads time off the processor's counter, which nothing can hold, unless it fails to find
/// `constant_tsc` in the processor's description.
fn without_cpuinfo(path: *const c_char) -> *const c_char {
    const CPUINFO: &CStr = c"/proc/cpuinfo";
    // SAFETY: a path is a C string.
    let hidden = !path.is_null() && unsafe { strcmp(path, CPUINFO.as_ptr()) } == 0;
    if hidden { c"/dev/null".as_ptr() } else { path }
}

/// Defines functions that change one argument, and then call the C library's own version.
macro_rules! wrap {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty
        where $changed:ident = $value:expr;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $name($($argument: $type),*) -> $result {
            let $changed = $value;
            original!($name as fn($($type),*) -> $result, $($argument),*)
        }
    )*};
}

wrap! {
    clock_nanosleep(clock: c_int, flags: c_int, time: &Timespec, left: *mut Timespec) -> c_int
        where time = &if flags & TIMER_ABSTIME == 0 { *time } else { on_real_clock(clock, time) };
    sem_clockwait(semaphore: *mut c_void, clock: c_int, until: &Timespec) -> c_int
        where until = &on_real_clock(clock, until);
    pthread_cond_clockwait(cond: *mut c_void, mutex: *mut c_void, clock: c_int, until: &Timespec)
        -> c_int where until = &on_real_clock(clock, until);
    fopen(path: *const c_char, mode: *const c_char) -> *mut c_void
        where path = without_cpuinfo(path);
    fopen64(path: *const c_char, mode: *const c_char) -> *mut c_void
        where path = without_cpuinfo(path);
}

// What a process has written outlives it in the kernel, and no scenario takes the machine down, so
// waiting for the disk would only cost time.

#[unsafe(no_mangle)]
pub extern "C" fn fsync(_: c_int) -> c_int {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn fdatasync(_: c_int) -> c_int {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn sync_file_range(_: c_int, _: i64, _: i64, _: c_uint) -> c_int {
    0
}
