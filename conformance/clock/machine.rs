//! The machine's own clocks, whose readings `std` does not give as numbers.

use core::ffi::c_int;

/// Seconds and nanoseconds.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub fn read(clock: c_int) -> [i64; 2] {
    unsafe extern "C" {
        safe fn clock_gettime(clock: c_int, time: &mut [i64; 2]) -> c_int;
    }
    let mut time = [0; 2];
    clock_gettime(clock, &mut time);
    time
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
pub fn read(_: c_int) -> [i64; 2] {
    unreachable!("no clock is held on this system")
}
