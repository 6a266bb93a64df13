//! The lines of `MONITOR`: `1700000000.123456 [0 127.0.0.1:50000] "SET" "a" "1"`.
//!
//! A script's line is followed by one for each command that it ran, whose client is `lua`.

use ttlsim_engine::{Bytes, Db, Span, UnixMs};
use ttlsim_sim::scenario::read::split;

use super::sink::{Command, Entry, Format, Sink, Stop};
use crate::traffic::{Omission, Sources};

/// What stands for a script that has run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scripts {
    /// The script if the capture has its source, and otherwise its commands.
    Whole,
    /// Its commands.
    AsCommands,
}

pub(super) struct Monitor {
    scripts: Scripts,
    sources: Sources,
    /// The client of the last line, if that ran a script whose commands are wanted.
    caller: Option<Bytes>,
    /// A call of an unknown script. It stays in the capture only if it ran no command.
    unknown: Option<Command>,
}

/// Whether it is the command that starts a capture, or what `redis-cli` prints before the first line.
pub(super) fn is_preamble(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).to_ascii_uppercase();
    let is_prompted = line.contains("-CLI ") || line.ends_with("> MONITOR");
    ["OK", "+OK", "MONITOR"].contains(&&*line)
        || line.starts_with("WARNING: ")
        || (is_prompted && line.ends_with(" MONITOR"))
}

pub(super) fn is_start(line: &[u8]) -> bool {
    line.strip_prefix(b"+")
        .unwrap_or(line)
        .split(|&byte| byte == b' ')
        .next()
        .and_then(time)
        .is_some()
}

fn time(word: &[u8]) -> Option<UnixMs> {
    let (seconds, fraction) = str::from_utf8(word).ok()?.split_once('.')?;
    let millis: u16 = format!("{fraction:0<3}").get(..3)?.parse().ok()?;
    Some(UnixMs(0) + Span::secs(seconds.parse().ok()?) + Span::millis(millis.into()))
}

fn parse(line: &[u8]) -> Option<(UnixMs, Command)> {
    let mut parts = line.strip_prefix(b"+").unwrap_or(line).splitn(3, |&byte| byte == b' ');
    let (time, db, rest) = (time(parts.next()?)?, parts.next()?.strip_prefix(b"[")?, parts.next()?);
    // An IPv6 address has brackets of its own.
    let end = rest.array_windows().position(|three| three == b"] \"")?;
    let mut args = Vec::new();
    split(&rest[end + 1..], |_, word| args.push(word.into())).ok()?;
    let db = Db(str::from_utf8(db).ok()?.parse().ok()?);
    Some((time, Command { client: rest[..end].into(), db, args }))
}

impl Monitor {
    pub fn new(scripts: Scripts) -> Self {
        Self { scripts, sources: Sources::default(), caller: None, unknown: None }
    }

    pub fn line(&mut self, line: &[u8], is_ended: bool, sink: &mut Sink) -> Result<(), Stop> {
        sink.format = Format::Monitor;
        let line = line.strip_suffix(b"^C").unwrap_or(line);
        let Some((time, command)) = parse(line) else {
            return Self::other_line(line, is_ended, sink);
        };
        if command.client.is("lua") {
            return self.script_line(command, sink);
        }
        self.flush(sink)?;
        sink.put(Entry::Time(time))?;
        self.sources.note(&command.args);
        let is_script = Sources::is_run_by(&command.args);
        let is_replaced = is_script
            && (self.scripts == Scripts::AsCommands || self.sources.of(&command.args).is_none());
        self.caller = is_replaced.then(|| command.client.clone());
        match is_replaced {
            true => self.unknown = (self.scripts == Scripts::Whole).then_some(command),
            false if command.args[0].is("SELECT") => {}
            false => sink.put(Entry::Command(command))?,
        }
        Ok(())
    }

    fn script_line(&mut self, command: Command, sink: &mut Sink) -> Result<(), Stop> {
        if self.unknown.take().is_some() {
            let why = "it was loaded before the capture began, so the commands that it ran stand in its place";
            sink.put(Entry::Omitted(Omission::harmless("a script", why)))?;
        }
        match self.caller.clone().filter(|_| !command.args[0].is("SELECT")) {
            Some(client) => sink.put(Entry::Command(Command { client, ..command })),
            None => Ok(()),
        }
    }

    fn other_line(line: &[u8], is_ended: bool, sink: &mut Sink) -> Result<(), Stop> {
        // `redis-cli` says how long `MONITOR` ran, and why it ended.
        let is_farewell =
            line.starts_with(b"Error: ") || (line.starts_with(b"(") && line.ends_with(b"s)"));
        if line.is_empty() || is_farewell || is_preamble(line) {
            Ok(())
        } else if is_ended {
            let form = r#"1700000000.123456 [0 127.0.0.1:50000] "GET" "a""#;
            Err(Stop::Bad(format!(
                "this is not a line of MONITOR, such as `{form}`. Was it wrapped or cut?"
            )))
        } else {
            sink.put(Entry::Omitted(Omission::harmless("the last line", "it is cut short")))
        }
    }

    pub fn flush(&mut self, sink: &mut Sink) -> Result<(), Stop> {
        self.unknown.take().map_or(Ok(()), |command| sink.put(Entry::Command(command)))
    }
}
