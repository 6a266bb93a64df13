//! RESP2 and RESP3: the one place where bytes on the wire become a [`Reply`] and back.
//!
//! [`Reply`]: ttlsim_engine::Reply

mod connection;
mod decode;
pub mod request;
#[cfg(test)]
mod tests;
pub mod url;

use ttlsim_engine::Reply;

pub use connection::Connection;
pub use decode::{Decoder, Frame};
pub use ttlsim_engine::encode::reply as encode;

/// The bytes of a string reply. Some servers send as a status what Redis sends in bulk.
pub fn text(reply: &Reply) -> Option<&[u8]> {
    match reply {
        Reply::Bulk(bytes) | Reply::Status(bytes) => Some(bytes),
        _ => None,
    }
}

/// An integer reply, or a string reply that spells one.
pub fn number(reply: &Reply) -> Option<i64> {
    match reply {
        Reply::Int(number) => Some(*number),
        _ => str::from_utf8(text(reply)?).ok()?.parse().ok(),
    }
}

/// The elements of an array reply; of any other reply, none.
pub fn items(reply: &Reply) -> &[Reply] {
    match reply {
        Reply::Array(items) => items,
        _ => &[],
    }
}

/// The fields of a reply to `INFO`; of an error, none.
pub fn info(reply: &Reply) -> redis::InfoDict {
    redis::InfoDict::new(&lossy_text(reply))
}

/// The value in a reply to `CONFIG GET` of one setting.
pub fn setting(reply: &Reply) -> Option<&[u8]> {
    items(reply).get(1).and_then(text)
}

/// The text of a string reply; of any other reply, the empty string.
pub fn lossy_text(reply: &Reply) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(text(reply).unwrap_or_default())
}
