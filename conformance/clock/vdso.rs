//! The stand-in vDSO, through which the tracer holds the clocks of Go and static programs.
//!
//! It is mapped right after the clock page, from the same file. Nothing relocates it, so it has no
//! data and calls nothing outside itself. `vdso.ld` lays it out. It is written for x86-64.

#![no_std]

mod page;
mod syscall;

use core::arch::asm;
use core::ffi::c_int;

use page::{CLOCK_REALTIME, Page, Timespec, Timeval};
use syscall::syscall;

const SYS_GETPID: usize = 39;
const SYS_KILL: usize = 62;
const SYS_CLOCK_GETTIME: usize = 228;
const SIGKILL: usize = 9;

fn page() -> &'static Page {
    let page: *const Page;
    // SAFETY: the tracer maps the page before this image, and never unmaps it.
    unsafe {
        asm!("lea {}, [rip + image_start - 4096]", out(reg) page, options(pure, nomem, nostack));
        &*page
    }
}

fn die() {
    // SAFETY: neither call takes a pointer.
    unsafe { syscall(SYS_KILL, [syscall(SYS_GETPID, [0; 6]) as usize, SIGKILL, 0, 0, 0, 0]) };
}

fn ask_kernel(clock: c_int, time: *mut Timespec) -> c_int {
    // SAFETY: the kernel checks the pointer.
    unsafe { syscall(SYS_CLOCK_GETTIME, [clock as usize, time as usize, 0, 0, 0, 0]) as c_int }
}

fn real_time(clock: c_int) -> Timespec {
    let mut now = Timespec::default();
    ask_kernel(clock, &mut now);
    now
}

#[unsafe(no_mangle)]
pub extern "C" fn __vdso_clock_gettime(clock: c_int, time: &mut Timespec) -> c_int {
    let Some(now) = page().read(clock) else { return ask_kernel(clock, time) };
    *time = now;
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn __vdso_gettimeofday(
    time: Option<&mut Timeval>,
    zone: Option<&mut [c_int; 2]>,
) -> c_int {
    page().read(CLOCK_REALTIME).unwrap_or_default().write_time_of_day(time, zone);
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn __vdso_time(copy: Option<&mut i64>) -> i64 {
    page().read(CLOCK_REALTIME).unwrap_or_default().write_secs(copy)
}
