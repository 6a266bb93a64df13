//! The commands that store a snapshot's stream, with its groups and their pending entries.

use std::collections::HashMap;

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::Reader;

use super::packed::listpack;

const IS_DELETED: i64 = 1;
const HAS_BLOCKS_FIELDS: i64 = 2;

fn id(millis: u64, sequence: u64) -> Bytes {
    format!("{millis}-{sequence}").into()
}

fn halves(raw: [u8; 16]) -> (u64, u64) {
    let both = u128::from_be_bytes(raw);
    ((both >> 64) as u64, both as u64)
}

fn read_id(reader: &mut Reader) -> Option<Bytes> {
    Some(id(reader.length()? as u64, reader.length()? as u64))
}

/// The words of a template, with each `_` replaced by the next value, and then the other values.
fn command<'a>(template: &str, values: impl IntoIterator<Item = &'a Bytes>) -> Vec<Bytes> {
    let mut values = values.into_iter().cloned();
    let mut words = Vec::from_iter(template.split(' ').filter_map(|word| match word {
        "_" => values.next(),
        _ => Some(word.into()),
    }));
    words.extend(values);
    words
}

/// Later versions add counters, which are read past: Redis 6.2 has no command that sets them.
pub(super) fn commands(reader: &mut Reader, version: u8, key: &Bytes) -> Option<Vec<Vec<Bytes>>> {
    let mut commands = Vec::new();
    for _ in 0..reader.length()? {
        let first = halves(reader.string()?[..].try_into().ok()?);
        block(&listpack(&reader.string()?)?, first, |words| {
            commands.push(command("XADD _", [key].into_iter().chain(words)))
        })?;
    }
    if commands.is_empty() {
        commands.push(command("XADD _ MAXLEN 0 0-1 x y", [key]));
    }
    let last = reader.length().and(read_id(reader))?;
    commands.push(command("XSETID _ _", [key, &last]));
    skip_numbers(reader, if version > 1 { 5 } else { 0 })?;
    (0..reader.length()?).try_for_each(|_| group(reader, version, key, &mut commands))?;
    if version > 3 {
        skip_producers(reader)?;
    }
    Some(commands)
}

fn skip_numbers(reader: &mut Reader, count: usize) -> Option<()> {
    (0..count).try_for_each(|_| reader.length().map(drop))
}

/// What `XADD IDMP` remembers: two settings, each producer's messages with their entries' ids, and two counts.
fn skip_producers(reader: &mut Reader) -> Option<()> {
    skip_numbers(reader, 2)?;
    for _ in 0..reader.length()? {
        let messages = reader.string().and(reader.length())?;
        (0..messages).try_for_each(|_| reader.string().and(skip_numbers(reader, 2)))?;
    }
    skip_numbers(reader, 2)
}

/// Gives `add` the id, fields and values of each entry of a block. Ids count from that of its first entry.
fn block(mut words: &[Bytes], first: (u64, u64), mut add: impl FnMut(&[Bytes])) -> Option<()> {
    let number = |words: &mut &[Bytes]| words.split_off_first()?.to_string().parse::<i64>().ok();
    let width = words.split_off(..2).and(number(&mut words))?.try_into().ok()?;
    let fields = words.split_off(..width)?;
    // A count that is only for walking backwards stands after the fields and after each entry.
    while words.split_off_first().is_some() && !words.is_empty() {
        let (flags, millis, sequence) =
            (number(&mut words)?, number(&mut words)?, number(&mut words)?);
        let mut entry =
            vec![id(first.0.wrapping_add_signed(millis), first.1.wrapping_add_signed(sequence))];
        if flags & HAS_BLOCKS_FIELDS != 0 {
            let values = words.split_off(..width)?;
            entry.extend(
                fields.iter().zip(values).flat_map(|(field, value)| [field.clone(), value.clone()]),
            );
        } else {
            let length = usize::try_from(number(&mut words)?).ok()?.checked_mul(2)?;
            entry.extend_from_slice(words.split_off(..length)?);
        }
        if flags & IS_DELETED == 0 {
            add(&entry);
        }
    }
    Some(())
}

fn group(
    reader: &mut Reader,
    version: u8,
    key: &Bytes,
    commands: &mut Vec<Vec<Bytes>>,
) -> Option<()> {
    let (name, last) = (reader.string()?, read_id(reader)?);
    commands.push(command("XGROUP CREATE _ _ _", [key, &name, &last]));
    if version > 1 {
        reader.length()?;
    }
    let count = reader.length()?;
    let delivery = |_| {
        let (raw, time) = (reader.bytes::<16>()?, i64::from_le_bytes(reader.bytes()?));
        Some((raw, [Bytes::from(time), Bytes::from(reader.length()? as i64)]))
    };
    let pending: HashMap<_, _> = (0..count).map(delivery).collect::<Option<_>>()?;
    for _ in 0..reader.length()? {
        let consumer = reader.string()?;
        commands.push(command("XGROUP CREATECONSUMER _ _ _", [key, &name, &consumer]));
        (0..if version > 2 { 2 } else { 1 }).try_for_each(|_| reader.bytes::<8>().map(drop))?;
        for _ in 0..reader.length()? {
            let raw = reader.bytes()?;
            let ((millis, sequence), [time, count]) = (halves(raw), pending.get(&raw)?);
            let values = [key, &name, &consumer, &id(millis, sequence), time, count];
            commands.push(command("XCLAIM _ _ _ 0 _ TIME _ RETRYCOUNT _ JUSTID FORCE", values));
        }
    }
    // `XNACK` has handed these entries back, so they are pending for no consumer.
    for _ in 0..if version > 4 { reader.length()? } else { 0 } {
        let (millis, sequence) = halves(reader.bytes()?);
        commands.push(command("XNACK _ _ FAIL IDS 1 _ FORCE", [key, &name, &id(millis, sequence)]));
    }
    Some(())
}
