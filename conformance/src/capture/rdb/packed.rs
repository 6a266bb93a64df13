//! The three layouts in which a server packs a small collection into one string.

use ttlsim_engine::Bytes;

const END: u8 = 0xff;

/// A signed number of so many bytes, the lowest first.
fn integer(rest: &mut &[u8], width: usize) -> Option<i64> {
    let mut bytes = [0; 8];
    bytes.get_mut(8_usize.checked_sub(width)?..)?.copy_from_slice(rest.split_off(..width)?);
    i64::from_le_bytes(bytes).checked_shr(64 - 8 * width as u32)
}

fn string(rest: &mut &[u8], length: usize) -> Option<Bytes> {
    rest.split_off(..length).map(Bytes::from)
}

/// A length whose high bits are in the entry's first byte, and whose low bits are in the next.
fn short_length(high: u8, rest: &mut &[u8]) -> Option<usize> {
    Some(usize::from(high) << 8 | usize::from(*rest.split_off_first()?))
}

/// The entries after a header of so many bytes.
fn entries(
    packed: &[u8],
    header: usize,
    entry: fn(&mut &[u8]) -> Option<Bytes>,
) -> Option<Vec<Bytes>> {
    let (mut rest, mut entries) = (packed.get(header..)?, Vec::new());
    while *rest.first()? != END {
        entries.push(entry(&mut rest)?);
    }
    Some(entries)
}

/// The width of the numbers, how many there are, and the numbers.
pub(super) fn intset(mut rest: &[u8]) -> Option<Vec<Bytes>> {
    let (width, count) = (integer(&mut rest, 4)?.try_into().ok()?, integer(&mut rest, 4)?);
    (0..count).map(|_| integer(&mut rest, width).map(Bytes::from)).collect()
}

/// Each entry is followed by its own length, at seven bits a byte.
pub(super) fn listpack(packed: &[u8]) -> Option<Vec<Bytes>> {
    entries(packed, 6, |rest| {
        let (before, first) = (rest.len(), *rest.split_off_first()?);
        let entry = match first {
            ..0x80 => i64::from(first).into(),
            0x80..0xc0 => string(rest, (first & 0x3f).into())?,
            0xc0..0xe0 => ((short_length(first & 0x1f, rest)? as i64) << 51 >> 51).into(),
            0xe0..0xf0 => {
                short_length(first & 0x0f, rest).and_then(|length| string(rest, length))?
            }
            0xf0 => integer(rest, 4).and_then(|length| string(rest, length as u32 as usize))?,
            0xf1..=0xf4 => integer(rest, [2, 3, 4, 8][usize::from(first - 0xf1)])?.into(),
            _ => return None,
        };
        let length = before - rest.len();
        let width =
            1 + [128, 16_383, 2_097_151, 268_435_455].partition_point(|&least| least <= length);
        rest.split_off(..width).map(|_| entry)
    })
}

/// Each entry starts with the length of the one before it, in one byte or in five.
pub(super) fn ziplist(packed: &[u8]) -> Option<Vec<Bytes>> {
    entries(packed, 10, |rest| {
        rest.split_off(..if rest[0] == 0xfe { 5 } else { 1 })?;
        let width = match *rest.split_off_first()? {
            first @ ..0x40 => return string(rest, first.into()),
            first @ 0x40..0x80 => {
                return short_length(first & 0x3f, rest).and_then(|length| string(rest, length));
            }
            0x80 => {
                return integer(rest, 4)
                    .and_then(|length| string(rest, (length as u32).swap_bytes() as usize));
            }
            first @ 0xf1..=0xfd => return Some(i64::from(first - 0xf1).into()),
            0xfe => 1,
            0xc0 => 2,
            0xf0 => 3,
            0xd0 => 4,
            0xe0 => 8,
            _ => return None,
        };
        integer(rest, width).map(Bytes::from)
    })
}
