//! `HELLO` and `AUTH`, as a server with no password answers them.

use crate::errors::{Fallible, err};
use crate::{Bytes, Protocol, Release, Reply};

/// A `HELLO` request.
pub struct Hello<'r> {
    /// The protocol that the connection speaks from now on.
    pub protocol: Protocol,
    pub(super) name: Option<&'r Bytes>,
}

impl<'r> Hello<'r> {
    /// Reads the request of a connection that speaks `protocol` so far.
    pub fn parse(request: &'r [Bytes], protocol: Protocol) -> Result<Self, Reply> {
        let [_, version, options @ ..] = request else { return Ok(Self { protocol, name: None }) };
        let protocol = match String::from_utf8_lossy(version).parse::<i64>().ok() {
            Some(2) => Protocol::Resp2,
            Some(3) => Protocol::Resp3,
            Some(_) => return Err(Reply::error("NOPROTO unsupported protocol version")),
            None => return Err(err("Protocol version is not an integer or out of range")),
        };
        let (mut options, mut name) = (options, None);
        loop {
            options = match options {
                [] => return Ok(Self { protocol, name }),
                [option, user, _, rest @ ..] if option.is("AUTH") => log_in(user).map(|_| rest)?,
                [option, given, rest @ ..] if option.is("SETNAME") => {
                    name = Some(label("Client names", given)?);
                    rest
                }
                [option, ..] => {
                    return Err(err(&format!("Syntax error in HELLO option '{option}'")));
                }
            };
        }
    }

    pub fn reply(&self, release: Release, id: i64) -> Reply {
        let fields = [
            ("server", Reply::bulk(release.family.name())),
            ("version", Reply::bulk(version(release))),
            ("proto", self.protocol.version().into()),
            ("id", id.into()),
            ("mode", Reply::bulk("standalone")),
            ("role", Reply::bulk("master")),
            ("modules", Reply::Array(Vec::new())),
        ];
        Reply::Map(fields.into_iter().map(|(name, value)| (Reply::bulk(name), value)).collect())
    }
}

/// The default user takes any password, and there is no other.
pub fn log_in(user: &[u8]) -> Fallible {
    match user {
        b"default" => Ok(Reply::ok()),
        _ => Err(Reply::error("WRONGPASS invalid username-password pair or user is disabled.")),
    }
}

/// Text that `CLIENT LIST` can show as one word.
pub fn label<'t>(what: &str, text: &'t Bytes) -> Fallible<&'t Bytes> {
    if text.iter().all(u8::is_ascii_graphic) {
        return Ok(text);
    }
    Err(err(&format!("{what} cannot contain spaces, newlines or special characters.")))
}

pub fn version(release: Release) -> String {
    format!("{}.{}.{}", release.major, release.minor, release.patch)
}
