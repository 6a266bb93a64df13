//! One traced thread: `ptrace` behind safe functions.

use std::io;

use crate::{call, checked, padded};

const SYS_WAIT4: usize = 61;
const SYS_KILL: usize = 62;
const SYS_PTRACE: usize = 101;
const WAIT_FOR_THREADS: usize = 0x4000_0000;
const ESRCH: i32 = 3;

const PEEKDATA: usize = 2;
const POKEDATA: usize = 5;
const CONT: usize = 7;
const GETREGS: usize = 12;
const SETREGS: usize = 13;
const SYSCALL: usize = 24;
const SEIZE: usize = 0x4206;
const LISTEN: usize = 0x4208;
/// TRACESYSGOOD, TRACEFORK, TRACEVFORK, TRACECLONE, TRACEEXEC, TRACESECCOMP and EXITKILL.
const OPTIONS: usize = 0x1f | 0x80 | 0x10_0000;

const EVENT_EXEC: usize = 4;
const EVENT_SECCOMP: usize = 7;
const EVENT_STOP: usize = 128;
const SIGTRAP: usize = 5;
const CALL_TRAP: usize = SIGTRAP | 0x80;

const SYSCALL_INSTRUCTION: usize = 0x050f;
/// A function may use this much below the stack pointer.
const RED_ZONE_BYTES: usize = 128;

/// Why a thread has stopped.
pub enum Stop {
    Exec,
    /// It has made a call that the seccomp filter picks out.
    Filter,
    /// It is entering or leaving a system call.
    Call,
    Signal(usize),
    /// By SIGSTOP or the like.
    Suspended,
    Other,
    Ended,
}

/// The kernel's `user_regs_struct`.
#[derive(Clone, Copy, Default)]
pub struct Registers([usize; 27]);

impl Registers {
    const RAX: usize = 10;
    const ORIG_RAX: usize = 15;
    const RIP: usize = 16;
    const CS: usize = 17;
    const RSP: usize = 19;
    /// rdi, rsi, rdx, r10, r8, r9
    const ARGUMENTS: [usize; 6] = [14, 13, 12, 7, 9, 8];

    pub fn is_64_bit(&self) -> bool {
        self.0[Self::CS] == 0x33
    }

    pub fn stack(&self) -> usize {
        self.0[Self::RSP]
    }

    /// The system call that the thread is in.
    pub fn call(&self) -> (usize, [usize; 6]) {
        (self.0[Self::ORIG_RAX], Self::ARGUMENTS.map(|register| self.0[register]))
    }

    pub fn with_argument(mut self, index: usize, value: usize) -> Self {
        self.0[Self::ARGUMENTS[index]] = value;
        self
    }
}

pub fn is_gone(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ESRCH)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tracee(pub usize);

impl Tracee {
    /// Stands for whichever thread stops next, in [`wait`](Self::wait).
    pub const ANY: Self = Self(usize::MAX);

    fn request(self, request: usize, address: usize, data: usize) -> io::Result<()> {
        // SAFETY: where a request takes a pointer of ours, its caller below gives one that fits.
        unsafe { call(SYS_PTRACE, &[request, self.0, address, data]).map(drop) }
    }

    pub fn seize(self) -> io::Result<()> {
        self.request(SEIZE, 0, OPTIONS)
    }

    pub fn resume(self, signal: usize) -> io::Result<()> {
        self.request(CONT, 0, signal)
    }

    pub fn resume_until_call(self) -> io::Result<()> {
        self.request(SYSCALL, 0, 0)
    }

    /// Leaves a suspended thread so until SIGCONT.
    pub fn listen(self) -> io::Result<()> {
        self.request(LISTEN, 0, 0)
    }

    pub fn signal(self, number: usize) -> io::Result<()> {
        // SAFETY: it takes no pointer.
        unsafe { call(SYS_KILL, &[self.0, number]).map(drop) }
    }

    pub fn peek(self, address: usize) -> io::Result<usize> {
        let mut word = 0;
        self.request(PEEKDATA, address, &raw mut word as usize).map(|()| word)
    }

    pub fn poke(self, address: usize, word: usize) -> io::Result<()> {
        self.request(POKEDATA, address, word)
    }

    pub fn registers(self) -> io::Result<Registers> {
        let mut registers = Registers::default();
        self.request(GETREGS, 0, &raw mut registers.0 as usize).map(|()| registers)
    }

    pub fn set_registers(self, registers: &Registers) -> io::Result<()> {
        self.request(SETREGS, 0, &raw const registers.0 as usize)
    }

    pub fn wait(self) -> io::Result<(Self, Stop)> {
        let mut status = 0u32;
        // SAFETY: the status has room for an int.
        let id = unsafe { call(SYS_WAIT4, &[self.0, &raw mut status as usize, WAIT_FOR_THREADS]) }?;
        let [state, signal, event, _] = status.to_le_bytes().map(usize::from);
        let stop = match (event, signal) {
            _ if state != 0x7f => Stop::Ended,
            (0, CALL_TRAP) => Stop::Call,
            (0, _) => Stop::Signal(signal),
            (EVENT_EXEC, _) => Stop::Exec,
            (EVENT_SECCOMP, _) => Stop::Filter,
            (EVENT_STOP, _) if signal != SIGTRAP => Stop::Suspended,
            _ => Stop::Other,
        };
        Ok((Self(id), stop))
    }

    /// Copies bytes to the unused part of the thread's stack, and returns their address.
    pub fn stash(self, registers: &Registers, bytes: &[u8]) -> io::Result<usize> {
        let start = (registers.stack() - RED_ZONE_BYTES - bytes.len()) & !7;
        for (index, chunk) in bytes.chunks(8).enumerate() {
            let word = chunk.iter().rfold(0, |word, &byte| word << 8 | usize::from(byte));
            self.poke(start + 8 * index, word)?;
        }
        Ok(start)
    }

    /// Runs until a system call begins or ends. Signals on the way are withheld, and listed.
    pub fn run_to_call(self, signals: &mut Vec<usize>) -> io::Result<()> {
        loop {
            self.resume_until_call()?;
            match self.wait()?.1 {
                Stop::Call => return Ok(()),
                Stop::Ended => return Err(io::Error::from_raw_os_error(ESRCH)),
                Stop::Signal(number) => signals.push(number),
                _ => {}
            }
        }
    }

    /// Has the only thread of a process make a system call, and puts it back as it was.
    pub fn inject(
        self,
        number: usize,
        arguments: &[usize],
        signals: &mut Vec<usize>,
    ) -> io::Result<usize> {
        let saved = self.registers()?;
        let (next, mut registers) = (saved.0[Registers::RIP], saved);
        let code = self.peek(next)?;
        registers.0[Registers::RAX] = number;
        for (index, value) in padded(arguments).into_iter().enumerate() {
            registers = registers.with_argument(index, value);
        }
        self.poke(next, SYSCALL_INSTRUCTION)?;
        self.set_registers(&registers)?;
        self.run_to_call(signals)?;
        self.run_to_call(signals)?;
        let result = self.registers()?.0[Registers::RAX];
        self.poke(next, code)?;
        self.set_registers(&saved)?;
        checked(result as isize)
    }
}
