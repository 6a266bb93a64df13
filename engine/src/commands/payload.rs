//! The serialised values of `DUMP` and `RESTORE`.
//!
//! The engine writes and reads the plain type of each collection in the RDB format, which servers
//! read too. The packed types, which servers write for small collections, are not modelled.

use crc::{CRC_64_REDIS, Crc};

use self::rdb_types::*;
use super::strings::LONGEST;
use crate::context::Context;
use crate::errors::{Fallible, err};
use crate::profile::releases::VALKEY;
use crate::store::Slot;
use crate::store::{Naming, ValueType};
use crate::{Bytes, Field, Hash, List, Node, Profile, Set, SortedSet, UnixMs, Value};

pub static CHECKSUM: Crc<u64> = Crc::<u64>::new(&CRC_64_REDIS);

/// The types of entry in the RDB format that the engine reads.
pub mod rdb_types {
    pub const STRING: u8 = 0;
    pub const LIST: u8 = 1;
    pub const SET: u8 = 2;
    pub const HASH: u8 = 4;
    pub const SORTED_SET: u8 = 5;
    /// Each value is followed by its deadline, or by -1.
    pub const VALKEY_VOLATILE_HASH: u8 = 22;
    /// The earliest deadline comes first. Each field follows its distance from that plus one, or 0.
    pub const REDIS_VOLATILE_HASH: u8 = 24;
    /// The source of a library of functions.
    pub const LIBRARY: u8 = 245;
}

/// Redis refuses a payload with a later deadline for a field.
const LATEST_FIELD_DEADLINE: i64 = (1 << 48) - 1;

/// The oldest version of the format that every current release reads.
const COMMON_VERSION: u16 = 9;

fn volatile_hash_type(profile: Profile) -> u8 {
    if profile.is_among(VALKEY) { VALKEY_VOLATILE_HASH } else { REDIS_VOLATILE_HASH }
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn length(&mut self, length: u64) {
        match length {
            ..0x40 => self.0.push(length as u8),
            0x40..0x4000 => self.0.extend((length as u16 | 0x4000).to_be_bytes()),
            0x4000..=0xffff_ffff => {
                self.0.extend([0x80].into_iter().chain((length as u32).to_be_bytes()))
            }
            _ => self.0.extend([0x81].into_iter().chain(length.to_be_bytes())),
        }
    }

    fn string(&mut self, string: &[u8]) {
        self.length(string.len() as u64);
        self.0.extend(string);
    }

    fn strings<'a>(&mut self, kind: u8, strings: impl ExactSizeIterator<Item = &'a Bytes>) {
        self.0.push(kind);
        self.length(strings.len() as u64);
        strings.for_each(|string| self.string(string));
    }

    fn hash(&mut self, kind: u8, hash: &Hash) {
        let earliest = hash.earliest().map_or(0, |earliest| earliest.0);
        self.0.push(kind);
        if kind == REDIS_VOLATILE_HASH {
            self.0.extend(earliest.to_le_bytes());
        }
        self.length(hash.len() as u64);
        for (name, Field { value, deadline }) in hash.iter() {
            if kind == REDIS_VOLATILE_HASH {
                self.length(deadline.map_or(0, |deadline| deadline.0.abs_diff(earliest) + 1));
            }
            self.string(name);
            self.string(value);
            if kind == VALKEY_VOLATILE_HASH {
                self.0.extend(deadline.map_or(-1, |deadline| deadline.0).to_le_bytes());
            }
        }
    }

    /// `hash_type` is the type to write a hash as. A stream is not written.
    fn value(mut self, value: &Value, hash_type: u8) -> Option<Self> {
        match value {
            Value::String(string) => {
                self.0.push(STRING);
                self.string(string);
            }
            Value::List(list) => self.strings(LIST, list.iter()),
            Value::Set(set) => self.strings(SET, set.iter()),
            Value::Hash(hash) => self.hash(hash_type, hash),
            Value::SortedSet(set) => {
                self.0.push(SORTED_SET);
                self.length(set.len() as u64);
                for (member, score) in set.iter() {
                    self.string(member);
                    self.0.extend(score.to_le_bytes());
                }
            }
            Value::Stream(_) => return None,
        }
        Some(self)
    }

    fn seal(mut self, version: u16) -> Bytes {
        self.0.extend(version.to_le_bytes());
        self.0.extend(CHECKSUM.checksum(&self.0).to_le_bytes());
        self.0.into()
    }
}

/// What `DUMP` gives for a string, in the given version of the RDB format.
pub fn string_payload(string: &[u8], version: u16) -> Bytes {
    let mut writer = Writer(vec![STRING]);
    writer.string(string);
    writer.seal(version)
}

/// A payload that every current release reads. It leaves out the timeouts of fields.
pub fn portable_payload(value: &Value) -> Option<Bytes> {
    Some(Writer::default().value(value, HASH)?.seal(COMMON_VERSION))
}

/// What `DUMP` gives for a value on this node, unless it is a stream.
pub fn payload(value: &Value, node: &Node) -> Option<Bytes> {
    let (profile, encodings) = (node.profile, node.settings.encodings);
    // A small hash keeps its room for timeouts once it has had one.
    let is_volatile = matches!(value, Value::Hash(hash)
        if hash.earliest().is_some() || (hash.naming != Naming::None && encodings.is_small_hash(hash)));
    let hash_type = if is_volatile { volatile_hash_type(profile) } else { HASH };
    Some(Writer::default().value(value, hash_type)?.seal(profile.rdb_version()))
}

/// Takes the parts of the RDB format from the front of a slice. `None` is for what is wrong or cut short.
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub fn length(&mut self) -> Option<usize> {
        let [first] = self.bytes()?;
        let (high, more) = match first {
            ..0x80 => (first & 0x3f, first >> 6),
            0x80 => (0, 4),
            0x81 => (0, 8),
            _ => return None,
        };
        let low = self.0.split_off(..more.into())?;
        Some(low.iter().fold(high.into(), |length: usize, &byte| length << 8 | usize::from(byte)))
    }

    pub fn string(&mut self) -> Option<Bytes> {
        // A run of three bytes stands for at most 264.
        const BEST_RATIO: usize = 88;
        if *self.0.first()? < 0xc0 {
            let len = self.length()?;
            return Some(self.0.split_off(..len)?.into());
        }
        Some(match self.bytes()? {
            [0xc0] => i64::from(i8::from_le_bytes(self.bytes()?)).into(),
            [0xc1] => i64::from(i16::from_le_bytes(self.bytes()?)).into(),
            [0xc2] => i64::from(i32::from_le_bytes(self.bytes()?)).into(),
            [0xc3] => {
                let (packed, len) = (self.length()?, self.length()?);
                let packed = self.0.split_off(..packed)?;
                let fits = len <= LONGEST.min(packed.len() * BEST_RATIO);
                let string = fits.then(|| lzf::decompress(packed, len).ok())??;
                (string.len() == len).then_some(string)?.into()
            }
            _ => return None,
        })
    }

    /// A collection's items, of which there is at least one.
    pub fn items<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.length().filter(|&count| count > 0)?).map(|_| item(self)).collect()
    }

    pub fn hash(&mut self, kind: u8) -> Option<Hash> {
        let earliest = match kind {
            REDIS_VOLATILE_HASH => i64::from_le_bytes(self.bytes()?),
            _ => 0,
        };
        let fields = self.items(|reader| {
            let distance = if kind == REDIS_VOLATILE_HASH { reader.length()? } else { 0 };
            let (name, value) = (reader.string()?, reader.string()?);
            let deadline = match kind {
                VALKEY_VOLATILE_HASH => i64::from_le_bytes(reader.bytes()?),
                _ if distance == 0 => -1,
                _ => (earliest.checked_add_unsigned(distance as u64 - 1))
                    .filter(|deadline| (0..=LATEST_FIELD_DEADLINE).contains(deadline))?,
            };
            Some((name, Field { value, deadline: (deadline != -1).then_some(UnixMs(deadline)) }))
        })?;
        let mut hash = Hash::default();
        let is_sound = fields.into_iter().all(|(name, field)| hash.insert(&name, field).is_none());
        if kind != HASH && hash.earliest().is_none() {
            hash.naming = Naming::Stale;
        }
        is_sound.then_some(hash)
    }

    fn value(&mut self, kind: u8) -> Option<Value> {
        Some(match kind {
            STRING => Value::String(self.string()?),
            LIST => List::from(self.items(Self::string)?).into_value(),
            SET => {
                let (members, mut set) = (self.items(Self::string)?, Set::new());
                members.into_iter().all(|member| set.insert(member)).then_some(set)?.into_value()
            }
            SORTED_SET => {
                let mut set = SortedSet::default();
                self.items(|reader| {
                    let (member, score) = (reader.string()?, f64::from_le_bytes(reader.bytes()?));
                    let is_sound = !score.is_nan() && set.score(&member).is_none();
                    is_sound.then(|| set.insert(&member, score))
                })?;
                set.into_value()
            }
            _ => self.hash(kind)?.into_value(),
        })
    }
}

/// What a payload holds before its version and checksum, if the release accepts those.
fn unsealed(profile: Profile, payload: &[u8]) -> Fallible<&[u8]> {
    let intact = payload
        .split_last_chunk()
        .filter(|(body, sum)| CHECKSUM.checksum(body).to_le_bytes() == **sum);
    let parts = intact.and_then(|(body, _)| body.split_last_chunk());
    let parts =
        parts.filter(|(_, version)| profile.reads_rdb_version(u16::from_le_bytes(**version)));
    parts.map(|(body, _)| body).ok_or_else(|| err("DUMP payload version or checksum are wrong"))
}

/// The source of each library in what `FUNCTION DUMP` gave, if it is sound.
pub(super) fn decode_libraries(profile: Profile, payload: &[u8]) -> Option<Vec<Bytes>> {
    let (mut reader, mut sources) = (Reader(unsealed(profile, payload).ok()?), Vec::new());
    while let Some([kind]) = reader.bytes() {
        sources.push(reader.string().filter(|_| kind == LIBRARY)?);
    }
    Some(sources)
}

pub(super) fn decode(cx: &mut Context, payload: &[u8]) -> Fallible<Value> {
    let profile = cx.node.profile;
    unsealed(profile, payload)?;
    let kind = payload[0];
    if ![STRING, LIST, SET, HASH, SORTED_SET, volatile_hash_type(profile)].contains(&kind) {
        return Err(cx.unmodelled(format!("RESTORE of RDB type {kind}")));
    }
    Reader(&payload[1..]).value(kind).ok_or_else(|| err("Bad data format"))
}

impl Context<'_> {
    pub(super) fn payload_at(&mut self, slot: Slot) -> Fallible<Bytes> {
        let payload = payload(&self.keys()[slot].value, self.node);
        payload.ok_or_else(|| self.unmodelled("the payload of a stream"))
    }
}
