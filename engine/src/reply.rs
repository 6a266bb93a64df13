//! What a server answers, with every distinction that the wire makes.

use std::fmt;

use crate::Bytes;

/// The version of RESP that a connection speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Protocol {
    #[default]
    Resp2,
    Resp3,
}

impl Protocol {
    pub(crate) fn version(self) -> i64 {
        if self == Self::Resp3 { 3 } else { 2 }
    }
}

/// One reply, as it is on the wire in the connection's [`Protocol`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reply {
    /// `+OK`
    Status(Bytes),
    /// `-ERR ...`, with its code.
    Error(Bytes),
    Int(i64),
    Bulk(Bytes),
    /// RESP2's `$-1`, and RESP3's only null.
    Nil,
    /// RESP2's `*-1`.
    NilArray,
    Array(Vec<Reply>),
    /// A RESP3 double, in the shortest decimal that reads back as the same number.
    Double(Bytes),
    Bool(bool),
    Set(Vec<Reply>),
    Map(Vec<(Reply, Reply)>),
}

impl Reply {
    pub fn ok() -> Self {
        Self::Status("OK".into())
    }

    pub fn error(text: impl Into<Bytes>) -> Self {
        Self::Error(text.into())
    }

    pub fn bulk(bytes: impl Into<Bytes>) -> Self {
        Self::Bulk(bytes.into())
    }

    pub fn double(number: f64) -> Self {
        Self::Double(number.to_string().into())
    }
}

impl From<i64> for Reply {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<usize> for Reply {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}

/// 1 or 0, as commands answer yes and no in both protocols.
impl From<bool> for Reply {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl From<&Bytes> for Reply {
    fn from(bytes: &Bytes) -> Self {
        Self::Bulk(bytes.clone())
    }
}

impl From<Bytes> for Reply {
    fn from(bytes: Bytes) -> Self {
        Self::Bulk(bytes)
    }
}

impl<T: Into<Reply>> From<Option<T>> for Reply {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Nil, T::into)
    }
}

impl<T: Into<Reply>> FromIterator<T> for Reply {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(T::into).collect())
    }
}

/// One line that no other reply shares: `OK`, `6`, `"6"`, `(nil)`, `["a", 1]`, `(error) ERR ...`.
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(word) if word.first().is_some_and(u8::is_ascii_alphabetic) => word.fmt(f),
            Self::Status(text) => write!(f, "(status) {text}"),
            Self::Error(text) => match str::from_utf8(text) {
                Ok(text) if is_sentence(text) => write!(f, "(error) {text}"),
                _ => write!(f, "(error) {}", text.quoted()),
            },
            Self::Int(number) => number.fmt(f),
            Self::Bulk(bytes) => bytes.quoted().fmt(f),
            Self::Nil => f.write_str("(nil)"),
            Self::NilArray => f.write_str("(nil array)"),
            Self::Double(text) => write!(f, "(double) {text}"),
            Self::Bool(truth) => write!(f, "({truth})"),
            Self::Array(items) => write_all(f, "[", items, "]"),
            Self::Set(items) => write_all(f, "(set) [", items, "]"),
            Self::Map(pairs) => {
                let pairs = pairs.iter().map(|(k, v)| fmt::from_fn(move |f| write!(f, "{k}: {v}")));
                write_all(f, "{", pairs, "}")
            }
        }
    }
}

/// Whether the text can stand unquoted at the end of a line without losing anything.
fn is_sentence(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
}

fn write_all(
    f: &mut fmt::Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item = impl fmt::Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index > 0 { ", " } else { "" })?;
    }
    f.write_str(close)
}
