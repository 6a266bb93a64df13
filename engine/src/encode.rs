//! Replies as RESP bytes. The crate `redis-protocol` cannot write a nil array, or an error
//! that is not UTF-8.

use crate::{Protocol, Reply};

/// Appends the reply. What RESP2 has no type for takes the form that Redis gives it there.
pub fn reply(reply: &Reply, protocol: Protocol, out: &mut Vec<u8>) {
    let resp3 = protocol == Protocol::Resp3;
    match reply {
        Reply::Status(text) => line(b'+', text, out),
        Reply::Error(text) => line(b'-', text, out),
        Reply::Int(number) => counted(b':', *number, out),
        Reply::Double(text) if resp3 => line(b',', text, out),
        Reply::Bulk(bytes) | Reply::Double(bytes) => {
            counted(b'$', bytes.len() as i64, out);
            out.extend_from_slice(bytes);
            out.extend_from_slice(b"\r\n");
        }
        Reply::Nil | Reply::NilArray if resp3 => line(b'_', b"", out),
        Reply::Nil => counted(b'$', -1, out),
        Reply::NilArray => counted(b'*', -1, out),
        Reply::Bool(truth) if resp3 => line(b'#', if *truth { b"t" } else { b"f" }, out),
        Reply::Bool(truth) => counted(b':', i64::from(*truth), out),
        Reply::Set(items) if resp3 => sequence(b'~', items, protocol, out),
        Reply::Array(items) | Reply::Set(items) => sequence(b'*', items, protocol, out),
        Reply::Map(pairs) => {
            let count = pairs.len() as i64;
            if resp3 {
                counted(b'%', count, out)
            } else {
                counted(b'*', 2 * count, out)
            }
            for (key, value) in pairs {
                self::reply(key, protocol, out);
                self::reply(value, protocol, out);
            }
        }
    }
}

/// Appends a message that answers no command, such as a notification.
pub(crate) fn push(items: &[Reply], protocol: Protocol, out: &mut Vec<u8>) {
    sequence(if protocol == Protocol::Resp3 { b'>' } else { b'*' }, items, protocol, out);
}

fn sequence(kind: u8, items: &[Reply], protocol: Protocol, out: &mut Vec<u8>) {
    counted(kind, items.len() as i64, out);
    items.iter().for_each(|item| self::reply(item, protocol, out));
}

/// An error may quote its client, whose line breaks would otherwise end the frame early.
fn line(kind: u8, text: &[u8], out: &mut Vec<u8>) {
    out.push(kind);
    out.extend(text.iter().map(|&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte }));
    out.extend_from_slice(b"\r\n");
}

pub(crate) fn counted(kind: u8, number: i64, out: &mut Vec<u8>) {
    out.push(kind);
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    out.extend_from_slice(b"\r\n");
}
