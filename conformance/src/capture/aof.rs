//! An append-only file: perhaps a snapshot, and then requests, with `#TS:` lines between them if
//! `aof-timestamp-enabled` was on.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use ttlsim_engine::{Db, Span, UnixMs};
use ttlsim_sim::scenario::read::words;

use super::chunks::Chunks;
use super::rdb;
use super::sink::{Entry, Position, Sink, Stop};
use crate::exit::Error;
use crate::resp::request::Parser;
use crate::traffic::Omission;

/// A server reads no longer annotation.
const LONGEST_ANNOTATION: usize = 1024;

pub(super) fn is_start(head: &[u8]) -> bool {
    matches!(head, [b'*', b'0'..=b'9', ..]) || head.starts_with(b"#TS:") || rdb::is_start(head)
}

/// The files that a manifest lists, in the order in which a server loads them.
pub(super) fn files_in(manifest: &Path) -> Result<Vec<PathBuf>, Error> {
    let shown = manifest.display();
    let text = fs::read(manifest)
        .map_err(|error| Error::usage(format!("{shown}: cannot read it: {error}")))?;
    let (text, mut files) = (String::from_utf8_lossy(&text), Vec::new());
    for (line, number) in
        text.lines().zip(1..).filter(|(line, _)| !line.starts_with('#') && !line.trim().is_empty())
    {
        let words = words(line).unwrap_or_default();
        let value =
            |key| words.as_chunks().0.iter().find(|[name, _]| name.is(key)).map(|[_, value]| value);
        let name = value("file").map(|name| PathBuf::from(&*String::from_utf8_lossy(name)));
        match (
            name.filter(|name| name.file_name() == Some(name.as_os_str())),
            value("type").map(|it| &it[..]),
        ) {
            (Some(name), Some(b"b")) => files.insert(0, manifest.with_file_name(name)),
            (Some(name), Some(b"i")) => files.push(manifest.with_file_name(name)),
            // A rewrite has replaced this file.
            (Some(_), Some(b"h")) => {}
            _ => {
                let form = "file appendonly.aof.1.incr.aof seq 1 type i";
                return Err(Error::usage(format!(
                    "{shown}:{number}: this is not a manifest's line, such as `{form}`"
                )));
            }
        }
    }
    Ok(files)
}

pub(super) fn read(input: impl Read, sink: &mut Sink) -> Result<(), Stop> {
    let mut chunks = Chunks::new(input);
    if rdb::is_start(chunks.peek(rdb::HEADER)?) && !rdb::read(&mut chunks, sink)? {
        return Ok(());
    }
    sink.db = Db(0);
    let mut parser = Parser::default();
    loop {
        sink.place.position = Position::Byte(chunks.offset);
        let is_whole = match chunks.peek(1)?.first() {
            None => return Ok(()),
            Some(b'#') => annotation(&mut chunks, sink)?,
            Some(b'*') => request(&mut chunks, &mut parser, sink)?,
            Some(_) => {
                return Err(Stop::Bad(
                    "the AOF is damaged: a command does not start here".to_owned(),
                ));
            }
        };
        if !is_whole {
            return sink
                .put(Entry::Omitted(Omission::harmless("the last command", "it is cut short")));
        }
    }
}

/// Returns false if the file ends within it.
fn annotation(chunks: &mut Chunks<impl Read>, sink: &mut Sink) -> Result<bool, Stop> {
    let damaged = || {
        Stop::Bad(
            "the AOF is damaged: this is not an annotation such as `#TS:1700000000`".to_owned(),
        )
    };
    let rest = chunks.peek(LONGEST_ANNOTATION)?;
    let Some(end) = rest.iter().take(LONGEST_ANNOTATION).position(|&byte| byte == b'\n') else {
        return if rest.len() < LONGEST_ANNOTATION { Ok(false) } else { Err(damaged()) };
    };
    if let Some(seconds) = rest[..end].trim_ascii().strip_prefix(b"#TS:") {
        let seconds = String::from_utf8_lossy(seconds).parse().map_err(|_| damaged())?;
        sink.put(Entry::Time(UnixMs(0) + Span::secs(seconds)))?;
    }
    chunks.take(end + 1);
    Ok(true)
}

/// Returns false if the file ends within it.
fn request(
    chunks: &mut Chunks<impl Read>,
    parser: &mut Parser,
    sink: &mut Sink,
) -> Result<bool, Stop> {
    let mut args = Vec::new();
    loop {
        let mut rest = chunks.rest();
        let is_whole = parser.parse(&mut rest, &mut args).map_err(|why| {
            Stop::Bad(format!(
                "the AOF is damaged ({why}). Were its line endings changed, as a text file's are?"
            ))
        })?;
        chunks.take(chunks.rest().len() - rest.len());
        if is_whole {
            return sink.command(args).map(|()| true);
        } else if !chunks.fill()? {
            return Ok(false);
        }
    }
}
