//! `tracer PROGRAM ARGUMENT...` runs a program on held clocks without its C library's help.
//!
//! Go, glibc and musl find the kernel's time functions, the vDSO, through the auxiliary vector. At
//! every `exec` the tracer maps the file that `TTLSIM_CLOCK` names, which has the clock page and a
//! stand-in vDSO, and points that entry at the stand-in. It also stops the calls that wait until a
//! reading of a clock, and gives the kernel the deadline by the machine's clock.
//!
//! This process becomes the program, and a grandchild traces it. So the program keeps its process
//! id, its signals and its exit status. It is written for x86-64 Linux.

mod machine;
mod page;
mod syscall;
#[path = "tracer/tracee.rs"]
mod tracee;
#[path = "tracer/waits.rs"]
mod waits;

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::{env, process};

use page::{Page, Timespec};
use tracee::{Stop, Tracee};

const SYS_OPEN: usize = 2;
const SYS_CLOSE: usize = 3;
const SYS_MMAP: usize = 9;
const SYS_MPROTECT: usize = 10;
const SYS_PRCTL: usize = 157;
const PR_SET_PTRACER: usize = 0x5961_6d61;
const O_RDWR: usize = 2;
const PROT_READ: usize = 1;
const PROT_WRITE: usize = 2;
const PROT_EXEC: usize = 4;
const MAP_SHARED: usize = 1;
const AT_SYSINFO_EHDR: usize = 33;
const PAGE_BYTES: usize = 4096;
const SIG_IGN: usize = 1;
/// SIGHUP, SIGINT and SIGTERM, which may be sent to the server's whole process group.
const IGNORED_SIGNALS: [c_int; 3] = [1, 2, 15];

unsafe extern "C" {
    fn fork() -> c_int;
    fn signal(number: c_int, handler: usize) -> usize;
    safe fn wait(status: &mut c_int) -> c_int;
}

fn die() {
    process::exit(1)
}

fn real_time(clock: c_int) -> Timespec {
    let [secs, nanos] = machine::read(clock);
    Timespec { secs, nanos }
}

fn checked(result: isize) -> io::Result<usize> {
    usize::try_from(result).map_err(|_| io::Error::from_raw_os_error(-result as i32))
}

fn padded(arguments: &[usize]) -> [usize; 6] {
    std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0))
}

/// # Safety
/// The arguments must be what the kernel takes for that call.
unsafe fn call(number: usize, arguments: &[usize]) -> io::Result<usize> {
    checked(unsafe { syscall::syscall(number, padded(arguments)) })
}

fn main() {
    let Err(error) = run();
    eprintln!("{error}");
    process::exit(126);
}

fn run() -> io::Result<std::convert::Infallible> {
    let clock = env::var_os("TTLSIM_CLOCK").expect("ttlsim names the clock's file");
    start_tracer(Path::new(&clock)).and_then(|()| waits::stop_at_deadlines()).map_err(|error| {
        io::Error::other(format!(
            "tracing is forbidden here ({error}). Leave any debugger, allow `ptrace` in the \
             container (`--cap-add SYS_PTRACE`), or set kernel.yama.ptrace_scope to 0 or 1"
        ))
    })?;
    let mut words = env::args_os().skip(1);
    let mut program = process::Command::new(words.next().expect("ttlsim names the program"));
    Err(program.args(words).env_remove("TTLSIM_TRACER").exec())
}

/// Returns once this process is traced.
fn start_tracer(clock: &Path) -> io::Result<()> {
    let (server, (mut ours, mut theirs)) = (Tracee(process::id() as usize), UnixStream::pair()?);
    // SAFETY: this process has one thread, and no call takes a pointer.
    unsafe {
        // Yama lets only ancestors trace unless told otherwise. Without Yama the call fails.
        let _ = call(SYS_PRCTL, &[PR_SET_PTRACER, usize::MAX]);
        if fork() == 0 {
            // A wrapper that waits for all its children must not find the tracer among them.
            if fork() == 0 {
                for number in IGNORED_SIGNALS {
                    signal(number, SIG_IGN);
                }
                let error = server.seize().err().and_then(|error| error.raw_os_error());
                theirs.write_all(&[error.unwrap_or(0) as u8])?;
                if let Err(error) = trace(clock) {
                    eprintln!("the tracer that holds the clock failed: {error}");
                }
            }
            process::exit(0);
        }
        drop(theirs);
        wait(&mut 0);
        let mut error = [0];
        ours.read_exact(&mut error)?;
        let _ = call(SYS_PRCTL, &[PR_SET_PTRACER, 0]);
        checked(-isize::from(error[0])).map(drop)
    }
}

/// Serves every thread and descendant of the server until none is left.
fn trace(clock: &Path) -> io::Result<()> {
    let file = File::open(clock)?;
    let length = file.metadata()?.len() as usize;
    let mapping = [0, length, PROT_READ, MAP_SHARED, file.as_raw_fd() as usize];
    // SAFETY: the mapping starts with the page, and is never undone.
    let page = unsafe { &*(call(SYS_MMAP, &mapping)? as *const Page) };
    let mut waiting = BTreeMap::new();
    while let Ok((tracee, stop)) = Tracee::ANY.wait() {
        let served = match stop {
            Stop::Exec => map_stand_in(tracee, clock, length).and_then(|()| tracee.resume(0)),
            Stop::Filter => waits::move_deadline(tracee, page).and_then(|original| {
                waiting.insert(tracee, original);
                tracee.resume_until_call()
            }),
            Stop::Call => waiting
                .remove(&tracee)
                .map_or(Ok(()), |original| original.restore(tracee))
                .and_then(|()| tracee.resume(0)),
            Stop::Signal(number) => tracee.resume(number),
            Stop::Suspended => tracee.listen(),
            Stop::Other => tracee.resume(0),
            Stop::Ended => Ok(drop(waiting.remove(&tracee))),
        };
        // A tracee can be killed at any moment.
        served.or_else(|error| if tracee::is_gone(&error) { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}

/// Gives a process that is in `exec` the stand-in vDSO.
fn map_stand_in(tracee: Tracee, clock: &Path, length: usize) -> io::Result<()> {
    let mut signals = Vec::new();
    tracee.run_to_call(&mut signals)?;
    let registers = tracee.registers()?;
    if registers.is_64_bit() {
        let mut path = clock.as_os_str().as_bytes().to_vec();
        path.push(0);
        let path = tracee.stash(&registers, &path)?;
        let mut inject = |number, arguments: &[_]| tracee.inject(number, arguments, &mut signals);
        let file = inject(SYS_OPEN, &[path, O_RDWR])?;
        let base = inject(SYS_MMAP, &[0, length, PROT_READ | PROT_EXEC, MAP_SHARED, file])?;
        // The stand-in counts readings in the clock page.
        inject(SYS_MPROTECT, &[base, PAGE_BYTES, PROT_READ | PROT_WRITE])?;
        inject(SYS_CLOSE, &[file])?;

        // The stack has the count of arguments, two lists that end in zero, and then the vector.
        let mut at = registers.stack() + 8 * (tracee.peek(registers.stack())? + 2);
        while tracee.peek(at)? != 0 {
            at += 8;
        }
        at += 8;
        while let key @ 1.. = tracee.peek(at)? {
            if key == AT_SYSINFO_EHDR {
                tracee.poke(at + 8, base + PAGE_BYTES)?;
            }
            at += 16;
        }
    }
    signals.into_iter().try_for_each(|number| tracee.signal(number))
}
