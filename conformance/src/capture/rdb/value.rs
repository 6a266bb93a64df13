//! The commands that store a snapshot's value, for each of its types.

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::Reader;
use ttlsim_engine::commands::rdb_types::*;

use super::packed::{intset, listpack, ziplist};
use super::stream;

const LIST_ZIPLIST: u8 = 10;
const INTSET: u8 = 11;
const SORTED_SET_ZIPLIST: u8 = 12;
const HASH_ZIPLIST: u8 = 13;
const LIST_OF_ZIPLISTS: u8 = 14;
const STREAM_1: u8 = 15;
const HASH_LISTPACK: u8 = 16;
const SORTED_SET_LISTPACK: u8 = 17;
const LIST_OF_LISTPACKS: u8 = 18;
const STREAM_2: u8 = 19;
const SET_LISTPACK: u8 = 20;
const STREAM_3: u8 = 21;
const REDIS_VOLATILE_LISTPACK: u8 = 25;
const REDIS_STREAM_4: u8 = 26;
const REDIS_STREAM_5: u8 = 27;

/// A node of a list that holds one large element as it is.
const PLAIN_NODE: usize = 1;

/// How many words a command adds to a collection. It is even, so that no pair is split.
const BATCH: usize = 128;

pub(super) fn is_known(kind: u8, is_valkey: bool) -> bool {
    match kind {
        VALKEY_VOLATILE_HASH => is_valkey,
        REDIS_VOLATILE_HASH..=REDIS_STREAM_5 => !is_valkey,
        _ => matches!(kind, STRING | LIST | SET | HASH | SORTED_SET | LIST_ZIPLIST..=STREAM_3),
    }
}

pub(super) fn commands(reader: &mut Reader, kind: u8, key: &Bytes) -> Option<Vec<Vec<Bytes>>> {
    let mut timeouts = Vec::new();
    let mut expire = |field: &Bytes, deadline: Bytes| {
        timeouts.push(vec![
            "HPEXPIREAT".into(),
            key.clone(),
            deadline,
            "FIELDS".into(),
            "1".into(),
            field.clone(),
        ]);
    };
    let score_first = |mut words: Vec<Bytes>| {
        words.chunks_mut(2).for_each(<[_]>::reverse);
        words
    };
    let (name, words) = match kind {
        STRING => ("SET", vec![reader.string()?]),
        LIST => ("RPUSH", reader.items(Reader::string)?),
        LIST_ZIPLIST => ("RPUSH", ziplist(&reader.string()?)?),
        LIST_OF_ZIPLISTS => ("RPUSH", reader.items(|reader| ziplist(&reader.string()?))?.concat()),
        LIST_OF_LISTPACKS => ("RPUSH", reader.items(list_node)?.concat()),
        SET => ("SADD", reader.items(Reader::string)?),
        INTSET => ("SADD", intset(&reader.string()?)?),
        SET_LISTPACK => ("SADD", listpack(&reader.string()?)?),
        SORTED_SET => ("ZADD", reader.items(scored_member)?.concat()),
        SORTED_SET_ZIPLIST => ("ZADD", score_first(ziplist(&reader.string()?)?)),
        SORTED_SET_LISTPACK => ("ZADD", score_first(listpack(&reader.string()?)?)),
        HASH_ZIPLIST => ("HSET", ziplist(&reader.string()?)?),
        HASH_LISTPACK => ("HSET", listpack(&reader.string()?)?),
        HASH | VALKEY_VOLATILE_HASH | REDIS_VOLATILE_HASH => {
            let hash = reader.hash(kind)?;
            hash.deadlines().for_each(|(deadline, field)| expire(field, deadline.0.into()));
            (
                "HSET",
                hash.iter().flat_map(|(name, field)| [name.clone(), field.value.clone()]).collect(),
            )
        }
        // The earliest deadline comes first. Each value is followed by its deadline, or by 0.
        REDIS_VOLATILE_LISTPACK => {
            let words = reader.bytes::<8>().and_then(|_| listpack(&reader.string()?))?;
            let (fields, []) = words.as_chunks() else { return None };
            let volatile = fields.iter().filter(|[.., deadline]: &&[Bytes; 3]| !deadline.is("0"));
            volatile.for_each(|[field, _, deadline]| expire(field, deadline.clone()));
            ("HSET", fields.iter().flat_map(|field| field[..2].to_vec()).collect())
        }
        STREAM_1 => return stream::commands(reader, 1, key),
        STREAM_2 => return stream::commands(reader, 2, key),
        STREAM_3 => return stream::commands(reader, 3, key),
        REDIS_STREAM_4 => return stream::commands(reader, 4, key),
        REDIS_STREAM_5 => return stream::commands(reader, 5, key),
        _ => return None,
    };
    let additions = words.chunks(BATCH).map(|batch| [&[name.into(), key.clone()], batch].concat());
    Some(additions.chain(timeouts).collect())
}

fn list_node(reader: &mut Reader) -> Option<Vec<Bytes>> {
    let (container, node) = (reader.length()?, reader.string()?);
    if container == PLAIN_NODE { Some(vec![node]) } else { listpack(&node) }
}

fn scored_member(reader: &mut Reader) -> Option<[Bytes; 2]> {
    let member = reader.string()?;
    Some([format!("{:?}", f64::from_le_bytes(reader.bytes()?)).into(), member])
}
