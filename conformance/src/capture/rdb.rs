//! The snapshot at the start of an AOF, as the commands that would store its keys.
//!
//! Releases do not read each other's snapshots, but all of them take these commands.

mod packed;
mod stream;
mod value;

use std::io::Read;

use ttlsim_engine::commands::rdb_types::LIBRARY;
use ttlsim_engine::commands::{CHECKSUM, Reader};
use ttlsim_engine::{Bytes, Db, Span, UnixMs};

use super::chunks::Chunks;
use super::sink::{Entry, Position, Sink, Stop};
use crate::traffic::Omission;

/// The length of the name and version that a snapshot starts with.
pub(super) const HEADER: usize = 9;

const SLOT_SIZES: u8 = 244;
const IDLE_TIME: u8 = 248;
const FREQUENCY: u8 = 249;
const PROPERTY: u8 = 250;
const TABLE_SIZES: u8 = 251;
const DEADLINE_MILLIS: u8 = 252;
const DEADLINE_SECONDS: u8 = 253;
const DATABASE: u8 = 254;
const END: u8 = 255;

enum Record {
    Time(UnixMs),
    Database(Db),
    /// Of the next key.
    Deadline(UnixMs),
    Key(Bytes, Vec<Vec<Bytes>>),
    Library(Bytes),
    /// It has nothing that a replay needs.
    Hint,
    /// Its length is not known, so nothing after it can be read.
    Unknown(u8),
    End {
        checksum: u64,
    },
}

pub(super) fn is_start(head: &[u8]) -> bool {
    head.starts_with(b"REDIS0") || head.starts_with(b"VALKEY0")
}

/// Returns whether it has found the snapshot's end.
pub(super) fn read(chunks: &mut Chunks<impl Read>, sink: &mut Sink) -> Result<bool, Stop> {
    let damaged = |why| Stop::Bad(format!("the snapshot is damaged: {why}"));
    let header = chunks.rest().get(..HEADER).ok_or_else(|| damaged("it is cut short"))?;
    let (is_valkey, mut digest, mut deadline) =
        (header.starts_with(b"VALKEY"), CHECKSUM.digest(), None);
    digest.update(header);
    chunks.take(HEADER);
    loop {
        sink.place.position = Position::Byte(chunks.offset);
        let mut reader = Reader(chunks.rest());
        let Some(record) = record(&mut reader, is_valkey) else {
            chunks
                .fill()?
                .then_some(())
                .ok_or_else(|| damaged("this entry is wrong or cut short"))?;
            continue;
        };
        let length = chunks.rest().len() - reader.0.len();
        digest.update(
            &chunks.rest()[..if matches!(record, Record::End { .. }) { 1 } else { length }],
        );
        chunks.take(length);
        match record {
            Record::Time(time) => sink.put(Entry::Time(time))?,
            Record::Database(db) => sink.db = db,
            Record::Deadline(time) => deadline = Some(time),
            Record::Key(key, commands) => {
                let expiry = deadline
                    .take()
                    .map(|time: UnixMs| vec!["PEXPIREAT".into(), key, time.0.into()]);
                commands.into_iter().chain(expiry).try_for_each(|args| sink.command(args))?;
            }
            Record::Library(source) => {
                sink.command(vec!["FUNCTION".into(), "LOAD".into(), source])?
            }
            Record::Hint => {}
            Record::Unknown(kind) => {
                let why = "it belongs to a module or a later format. A rewrite with `aof-use-rdb-preamble no` avoids it";
                let what = format!("the rest of a file, from an entry of type {kind}");
                return sink.put(Entry::Omitted(Omission::that_matters(what, why))).map(|()| false);
            }
            // A server with `rdbchecksum no` writes zero.
            Record::End { checksum } if checksum == 0 || checksum == digest.clone().finalize() => {
                return Ok(true);
            }
            Record::End { .. } => return Err(damaged("its checksum is wrong")),
        }
    }
}

fn record(reader: &mut Reader, is_valkey: bool) -> Option<Record> {
    let [kind] = reader.bytes()?;
    Some(match kind {
        PROPERTY => match (reader.string()?, reader.string()?) {
            (name, time) if name.is("ctime") => {
                Record::Time(UnixMs(0) + Span::secs(time.to_string().parse().ok()?))
            }
            _ => Record::Hint,
        },
        DATABASE => Record::Database(Db(reader.length()?.try_into().ok()?)),
        DEADLINE_MILLIS => Record::Deadline(UnixMs(i64::from_le_bytes(reader.bytes()?))),
        DEADLINE_SECONDS => {
            Record::Deadline(UnixMs(0) + Span::secs(i32::from_le_bytes(reader.bytes()?).into()))
        }
        LIBRARY => Record::Library(reader.string()?),
        IDLE_TIME => reader.length().map(|_| Record::Hint)?,
        TABLE_SIZES => reader.length().and(reader.length()).map(|_| Record::Hint)?,
        SLOT_SIZES => {
            reader.length().and(reader.length()).and(reader.length()).map(|_| Record::Hint)?
        }
        FREQUENCY => reader.bytes::<1>().map(|_| Record::Hint)?,
        END => Record::End { checksum: u64::from_le_bytes(reader.bytes()?) },
        _ if !value::is_known(kind, is_valkey) => Record::Unknown(kind),
        _ => {
            let key = reader.string()?;
            let commands = value::commands(reader, kind, &key)?;
            Record::Key(key, commands)
        }
    })
}
