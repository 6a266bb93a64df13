//! Reading what a server was sent: `MONITOR` output, a script for `redis-cli`, or an AOF.
//!
//! A capture is read once, from start to end, and only one command is held in memory at a time.

mod aof;
mod chunks;
mod monitor;
mod rdb;
mod script;
mod sink;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use self::monitor::Monitor;
pub use self::monitor::Scripts;
use self::script::Script;
pub use self::sink::{Command, Entry, Format, Omissions, Place};
use self::sink::{Position, Sink, Stop};
use crate::exit::Error;

/// This many bytes tell the formats apart.
const HEAD: u64 = 9;

/// `MONITOR` writes up to four characters for each byte of a request, which is at most 1 GiB. No scenario
/// has room for a line of even this length.
const LONGEST_LINE: u64 = 256 << 20;

const COMPRESSED: [(&[u8], &str); 5] = [
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh", "bzip2"),
    (b"PK\x03\x04", "zip"),
];

/// Gives `take` each entry of the file, folder or standard input (`-`), for as long as it returns true.
pub fn read(
    path: &Path,
    scripts: Scripts,
    take: &mut dyn FnMut(Entry, &Place) -> bool,
) -> Result<Format, Error> {
    let mut sink = Sink::new(take);
    let files = match manifest_at(path)? {
        Some(manifest) => aof::files_in(&manifest)?,
        None => vec![path.to_owned()],
    };
    for file in files {
        sink.place = Place { file, position: Position::Line(0) };
        match read_file(scripts, &mut sink) {
            Ok(()) => {}
            Err(Stop::Enough) => break,
            Err(Stop::Bad(why)) => return Err(Error::usage(format!("{}: {why}", sink.place))),
        }
    }
    Ok(sink.format)
}

/// The manifest of a multi-part AOF, if the path is one or is a folder.
fn manifest_at(path: &Path) -> Result<Option<PathBuf>, Error> {
    let is_manifest = |path: &PathBuf| path.extension() == Some("manifest".as_ref());
    let Ok(entries) = fs::read_dir(path) else {
        return Ok(Some(path.to_owned()).filter(is_manifest));
    };
    match &Vec::from_iter(entries.flatten().map(|entry| entry.path()).filter(is_manifest))[..] {
        [only] => Ok(Some(only.clone())),
        found => Err(Error::usage(format!(
            "{} has {} files that end in `.manifest`: name the file to read",
            path.display(),
            found.len()
        ))),
    }
}

fn read_file(scripts: Scripts, sink: &mut Sink) -> Result<(), Stop> {
    let raw: Box<dyn Read> = match &sink.place.file {
        file if file == Path::new("-") => Box::new(io::stdin().lock()),
        file => Box::new(File::open(file)?),
    };
    let mut input = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw);
    let mut head = Vec::new();
    input.by_ref().take(HEAD).read_to_end(&mut head)?;
    if let Some((_, name)) = COMPRESSED.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Stop::Bad(format!(
            "this is compressed with {name}: unpack it, or pipe it in as `-`"
        )));
    }
    let is_aof = aof::is_start(&head);
    let input = Cursor::new(head).chain(input);
    if is_aof {
        sink.format = Format::Aof;
        aof::read(input, sink)
    } else {
        read_text(BufReader::with_capacity(1 << 16, input), scripts, sink)
    }
}

enum Text {
    Monitor(Monitor),
    Script(Script),
}

/// The first line that has a command decides the format.
fn read_text(mut input: impl BufRead, scripts: Scripts, sink: &mut Sink) -> Result<(), Stop> {
    let (mut text, mut whole) = (None, Vec::new());
    for number in 1.. {
        whole.clear();
        if input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut whole)? == 0 {
            break;
        }
        sink.place.position = Position::Line(number);
        let line = whole.trim_ascii();
        if whole.len() as u64 == LONGEST_LINE {
            return Err(Stop::Bad("the line is longer than the limit of 256 MiB".to_owned()));
        } else if line.contains(&0) {
            return Err(Stop::Bad(
                "this is not text, or is UTF-16 without a byte order mark".to_owned(),
            ));
        } else if line.contains(&b'\r') {
            return Err(Stop::Bad(
                "a line ends in a carriage return alone: save the file with LF or CRLF".to_owned(),
            ));
        } else if line.is_empty()
            || line.starts_with(b"#")
            || (text.is_none() && monitor::is_preamble(line))
        {
            continue;
        }
        let text = text.get_or_insert_with(|| match monitor::is_start(line) {
            true => Text::Monitor(Monitor::new(scripts)),
            false => Text::Script(Script::new(line)),
        });
        match text {
            Text::Monitor(monitor) => monitor.line(line, whole.ends_with(b"\n"), sink)?,
            Text::Script(script) => script.line(line, sink)?,
        }
    }
    if let Some(Text::Monitor(mut monitor)) = text { monitor.flush(sink) } else { Ok(()) }
}
