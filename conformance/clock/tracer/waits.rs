//! The system calls that wait until a reading of a clock, which the kernel takes from its own.

use std::ffi::c_int;
use std::io;

use crate::page::{self, FUTEX_COMMAND, FUTEX_WAIT_BITSET, Page, TIMER_ABSTIME, Timespec};
use crate::tracee::Tracee;
use crate::{SYS_PRCTL, call};

const SYS_FSYNC: usize = 74;
const SYS_FDATASYNC: usize = 75;
const SYS_FUTEX: usize = 202;
const SYS_CLOCK_NANOSLEEP: usize = 230;
const SYS_TIMERFD_SETTIME: usize = 286;
const PR_SET_SECCOMP: usize = 22;
const PR_SET_NO_NEW_PRIVS: usize = 38;
const SECCOMP_MODE_FILTER: usize = 2;

/// The kernel's `sock_filter`: an operation, how many to skip if true and if false, and a constant.
#[repr(C)]
struct Instruction(u16, u8, u8, u32);

/// Has this process and its descendants stop for the tracer at those calls, and at no others. Like
/// the preloaded library, the filter also skips `fsync`.
pub fn stop_at_deadlines() -> io::Result<()> {
    const X86_64: usize = 0xc000_003e;
    const ALLOW: u32 = 0x7fff_0000;
    const TRACE: u32 = 0x7ff0_0000;
    const RETURN_ZERO: u32 = 0x0005_0000;
    let load = |offset| Instruction(0x20, 0, 0, offset);
    let (number, architecture, argument) = (0, 4, |index: u32| 16 + 8 * index);
    let equals = |value: usize, yes, no| Instruction(0x15, yes, no, value as u32);
    let mask = |bits: usize| Instruction(0x54, 0, 0, bits as u32);
    let answer = |action| Instruction(0x06, 0, 0, action);
    let filter = [
        load(architecture),
        equals(X86_64, 0, 16),
        load(number),
        equals(SYS_FSYNC, 16, 0),
        equals(SYS_FDATASYNC, 15, 0),
        equals(SYS_CLOCK_NANOSLEEP, 1, 0),
        equals(SYS_TIMERFD_SETTIME, 0, 3),
        load(argument(1)),
        mask(TIMER_ABSTIME as usize),
        equals(0, 8, 9),
        equals(SYS_FUTEX, 0, 7),
        load(argument(1)),
        mask(FUTEX_COMMAND),
        equals(FUTEX_WAIT_BITSET, 0, 4),
        // Both halves of the pointer to the timeout.
        load(argument(3)),
        equals(0, 0, 3),
        load(argument(3) + 4),
        equals(0, 0, 1),
        answer(ALLOW),
        answer(TRACE),
        answer(RETURN_ZERO),
    ];
    let program = [filter.len(), filter.as_ptr() as usize];
    // SAFETY: `program` has the layout of `sock_fprog`.
    unsafe {
        call(SYS_PRCTL, &[PR_SET_NO_NEW_PRIVS, 1])?;
        call(SYS_PRCTL, &[PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program.as_ptr() as usize]).map(drop)
    }
}

/// The argument that was replaced. A program expects to find it in its register after the call.
pub struct Original {
    index: usize,
    pointer: usize,
}

impl Original {
    pub fn restore(self, tracee: Tracee) -> io::Result<()> {
        tracee.set_registers(&tracee.registers()?.with_argument(self.index, self.pointer))
    }
}

/// Points the call that the thread has stopped in at a copy of its deadline, by the machine's clock.
pub fn move_deadline(tracee: Tracee, page: &Page) -> io::Result<Original> {
    let registers = tracee.registers()?;
    let (number, arguments) = registers.call();
    // A timer's deadline comes after its interval.
    let (index, count, clock) = match number {
        SYS_FUTEX => (3, 2, Some(page::futex_clock(arguments[1]))),
        SYS_CLOCK_NANOSLEEP => (2, 2, Some(arguments[0] as c_int)),
        _ => (2, 4, None),
    };
    let pointer = arguments[index];
    let words = (0..count).map(|word| tracee.peek(pointer + 8 * word).map(|word| word as i64));
    // A bad pointer is left for the kernel to refuse.
    if let Ok(mut words) = words.collect::<io::Result<Vec<_>>>() {
        let deadline = Timespec { secs: words[count - 2], nanos: words[count - 1] };
        let moved = match clock {
            Some(clock) => page.on_real_clock(clock, deadline),
            None => page.on_nearer_real_clock(deadline),
        };
        words[count - 2..].copy_from_slice(&[moved.secs, moved.nanos]);
        let bytes: Vec<u8> = words.into_iter().flat_map(i64::to_ne_bytes).collect();
        let copy = tracee.stash(&registers, &bytes)?;
        tracee.set_registers(&registers.with_argument(index, copy))?;
    }
    Ok(Original { index, pointer })
}
