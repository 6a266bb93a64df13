//! Keys, values and arguments.

use std::fmt::{self, Write};
use std::ops::Deref;

use smallvec::SmallVec;

/// A string of any bytes. Short ones, which most keys and arguments are, do not allocate.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes(pub(crate) SmallVec<[u8; 16]>);

impl Bytes {
    /// The bytes in double quotes, escaped as `redis-cli` reads them. Only printable ASCII and the
    /// letters and digits of other scripts stand for themselves, so the result is one visible line.
    pub fn quoted(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            f.write_char('"')?;
            for chunk in self.utf8_chunks() {
                for c in chunk.valid().chars() {
                    match c {
                        '"' | '\\' => write!(f, "\\{c}")?,
                        '\n' => f.write_str("\\n")?,
                        '\r' => f.write_str("\\r")?,
                        '\t' => f.write_str("\\t")?,
                        _ if c == ' ' || is_plain(c) || c == '\'' => f.write_char(c)?,
                        _ => write_hex(f, c.encode_utf8(&mut [0; 4]).as_bytes())?,
                    }
                }
                write_hex(f, chunk.invalid())?;
            }
            f.write_char('"')
        })
    }

    /// A command's words on one line, as `redis-cli` would take them.
    pub fn line(words: &[Bytes]) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            for (index, word) in words.iter().enumerate() {
                if index > 0 {
                    f.write_char(' ')?;
                }
                fmt::Display::fmt(word, f)?;
            }
            Ok(())
        })
    }

    /// Pads it with zeros to at least this length.
    pub(crate) fn grow_to(&mut self, len: usize) {
        let zeros = vec![0; len.saturating_sub(self.len())];
        // Fresh zeroed memory costs nothing until it is written to.
        if self.is_empty() { *self = zeros.into() } else { self.0.extend_from_slice(&zeros) }
    }

    /// Whether this is the given command name or option, in any case.
    #[inline]
    pub fn is(&self, word: &str) -> bool {
        self.eq_ignore_ascii_case(word.as_bytes())
    }

    /// What goes with the first name that this word [is](Self::is).
    #[inline]
    pub(crate) fn choose<T, const N: usize>(&self, choices: [(&str, T); N]) -> Option<T> {
        choices.into_iter().find(|(name, _)| self.is(name)).map(|(_, choice)| choice)
    }
}

fn is_plain(c: char) -> bool {
    (c.is_ascii_graphic() && !matches!(c, '"' | '\'' | '\\')) || c.is_alphanumeric()
}

fn write_hex(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    for byte in bytes {
        f.write_str("\\x")?;
        f.write_char(digit(byte >> 4))?;
        f.write_char(digit(byte & 15))?;
    }
    Ok(())
}

/// One word of a command: bare if it can be, else [quoted](Bytes::quoted).
impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match str::from_utf8(self) {
            Ok(text) if !text.is_empty() && text.chars().all(is_plain) => f.write_str(text),
            _ => self.quoted().fmt(f),
        }
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.quoted(), f)
    }
}

// The derived clone would copy byte by byte.
impl Clone for Bytes {
    #[inline]
    fn clone(&self) -> Self {
        Self::from(&**self)
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl std::borrow::Borrow<[u8]> for Bytes {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl From<&[u8]> for Bytes {
    #[inline]
    fn from(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(SmallVec::from_vec(bytes))
    }
}

impl From<&str> for Bytes {
    #[inline]
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Bytes {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

/// The number in decimal.
impl From<i64> for Bytes {
    fn from(number: i64) -> Self {
        itoa::Buffer::new().format(number).into()
    }
}
