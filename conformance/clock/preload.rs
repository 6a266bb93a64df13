//! The library that is preloaded into a server to hold its clocks.
//!
//! It answers the C library's time functions from the [page] that `TTLSIM_CLOCK` names, and gives
//! the kernel the deadlines of waits by the machine's clock.
//!
//! It runs inside other people's programs, at times before their allocator is ready, so it uses
//! neither `std` nor the heap. It is written for 64-bit Linux.

#![no_std]

mod page;

use core::ffi::{CStr, c_char, c_int, c_uint, c_void};
use core::ptr::null_mut;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

use page::{CLOCK_REALTIME, Page, TIMER_ABSTIME, Timespec, Timeval};

const SIGKILL: c_int = 9;
const O_RDWR: c_int = 2;
const PROT_READ_WRITE: c_int = 3;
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
        let function = cached(&FOUND, || next_definition(name));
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

/// On x86-64 glibc keeps an older `pthread_cond_timedwait`, which `dlsym` may find first. Other C
/// libraries have no `dlvsym`, so that is looked up too.
fn next_definition(name: *const c_char) -> *mut c_void {
    type Dlvsym = unsafe extern "C" fn(*mut c_void, *const c_char, *const c_char) -> *mut c_void;
    // SAFETY: the names are C strings, and that is the signature of `dlvsym`.
    unsafe {
        if strcmp(name, c"pthread_cond_timedwait".as_ptr()) == 0
            && let Some(dlvsym) = core::mem::transmute::<*mut c_void, Option<Dlvsym>>(dlsym(
                RTLD_NEXT,
                c"dlvsym".as_ptr(),
            ))
            && let current = dlvsym(RTLD_NEXT, name, c"GLIBC_2.3.2".as_ptr())
            && !current.is_null()
        {
            return current;
        }
        dlsym(RTLD_NEXT, name)
    }
}

fn page() -> Option<&'static Page> {
    static PAGE: AtomicPtr<Page> = AtomicPtr::new(null_mut());
    // SAFETY: plain calls of the C library. The mapping is never undone, and it is read as atomics.
    let map = || unsafe {
        let path = getenv(c"TTLSIM_CLOCK".as_ptr());
        let file = if path.is_null() { -1 } else { open(path, O_RDWR) };
        if file < 0 {
            return null_mut();
        }
        let page = mmap(null_mut(), size_of::<Page>(), PROT_READ_WRITE, MAP_SHARED, file, 0);
        close(file);
        if page == MAP_FAILED { null_mut() } else { page.cast() }
    };
    // SAFETY: it is null or the mapping.
    unsafe { cached(&PAGE, map).as_ref() }
}

fn die() {
    raise(SIGKILL);
}

fn real(clock: c_int, time: *mut Timespec) -> c_int {
    original!(clock_gettime as fn(c_int, *mut Timespec) -> c_int, clock, time)
}

fn real_time(clock: c_int) -> Timespec {
    let mut now = Timespec::default();
    real(clock, &mut now);
    now
}

fn wall() -> Timespec {
    page().and_then(|page| page.read(CLOCK_REALTIME)).unwrap_or_else(|| real_time(CLOCK_REALTIME))
}

#[unsafe(no_mangle)]
pub extern "C" fn clock_gettime(clock: c_int, time: Option<&mut Timespec>) -> c_int {
    let Some(time) = time else { return real(clock, null_mut()) };
    let Some(now) = page().and_then(|page| page.read(clock)) else { return real(clock, time) };
    *time = now;
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn gettimeofday(time: Option<&mut Timeval>, zone: Option<&mut [c_int; 2]>) -> c_int {
    wall().write_time_of_day(time, zone);
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn time(copy: Option<&mut i64>) -> i64 {
    wall().write_secs(copy)
}

fn on_real_clock(clock: c_int, deadline: &Timespec) -> Timespec {
    page().map_or(*deadline, |page| page.on_real_clock(clock, *deadline))
}

fn on_nearer_real_clock(deadline: &Timespec) -> Timespec {
    page().map_or(*deadline, |page| page.on_nearer_real_clock(*deadline))
}

/// Rust and C++ wait on a futex through the C library's `syscall`. An allocator may call that while
/// it starts, when `dlsym` is not safe, so the replacement enters the kernel by itself.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[path = ""]
mod futex {
    mod syscall;

    use super::*;
    use crate::page::{FUTEX_COMMAND, FUTEX_WAIT_BITSET, futex_clock};

    const SYS_FUTEX: usize = if cfg!(target_arch = "x86_64") { 202 } else { 98 };

    unsafe extern "C" {
        safe fn __errno_location() -> &'static mut c_int;
    }

    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn syscall(
        number: usize,
        a: usize,
        b: usize,
        c: usize,
        mut d: usize,
        e: usize,
        f: usize,
    ) -> isize {
        let deadline;
        if number == SYS_FUTEX && b & FUTEX_COMMAND == FUTEX_WAIT_BITSET && d != 0 {
            // SAFETY: this operation's fourth argument is its deadline.
            deadline = on_real_clock(futex_clock(b), unsafe { &*(d as *const Timespec) });
            d = &raw const deadline as usize;
        }
        // SAFETY: they are the caller's arguments.
        match unsafe { syscall::syscall(number, [a, b, c, d, e, f]) } {
            error @ -4095..0 => {
                *__errno_location() = -error as c_int;
                -1
            }
            result => result,
        }
    }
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
    sem_timedwait(semaphore: *mut c_void, until: &Timespec) -> c_int
        where until = &on_real_clock(CLOCK_REALTIME, until);
    pthread_cond_timedwait(cond: *mut c_void, mutex: *mut c_void, until: &Timespec) -> c_int
        where until = &on_nearer_real_clock(until);
    timerfd_settime(timer: c_int, flags: c_int, times: &[Timespec; 2], old: *mut c_void) -> c_int
        where times = &match flags & TIMER_ABSTIME {
            0 => *times,
            _ => [times[0], on_nearer_real_clock(&times[1])],
        };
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
