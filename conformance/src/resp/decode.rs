//! Bytes to replies.
//!
//! `redis-protocol` reads the scalars. Aggregates are put together here, because that crate gives
//! both of RESP2's nils as one value, drops the order and the repeats of maps and sets, and starts
//! over each time that more of a long reply arrives.

use redis_protocol::resp2::{self, types::RangeFrame as Resp2};
use redis_protocol::resp3::{self, types::RangeFrame as Resp3};
use ttlsim_engine::{Bytes, ITEM_SIZE, MAX_REPLY, Reply};

/// Replies are compared, printed and dropped by recursion, which this keeps within the stack.
const MAX_DEPTH: usize = 128;

/// The longest line that announces an aggregate: a type, a 64-bit count and CRLF.
const MAX_HEADER: usize = 24;

/// The longest status, error or number. A line is searched again each time that more of it arrives.
const MAX_LINE: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    Reply(Reply),
    /// A RESP3 message that answers no command.
    Push(Vec<Reply>),
}

/// Bytes that cannot be read as a reply.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    /// Holds the first few bytes.
    #[error("{0:?} is not RESP")]
    Syntax(Bytes),
    #[error("its reply passes the limit of {} MiB", MAX_REPLY >> 20)]
    LongReply,
    #[error("a line of its reply passes the limit of {} MiB", MAX_LINE >> 20)]
    LongLine,
}

impl Malformed {
    fn at(input: &[u8]) -> Self {
        Self::Syntax(input[..input.len().min(40)].into())
    }
}

/// Reads frames of either protocol from bytes that arrive in any pieces, in linear time.
#[derive(Debug, Default)]
pub struct Decoder {
    /// The aggregates that have begun and not ended, outermost first.
    open: Vec<Aggregate>,
    /// The size of all that has come or been announced since the last reply, pushes included.
    size: usize,
}

#[derive(Debug)]
struct Aggregate {
    kind: u8,
    wanted: usize,
    items: Vec<Reply>,
}

enum Token {
    Scalar(Reply),
    Begin(Aggregate),
}

impl Decoder {
    /// Takes what it can from the front of `input`, up to the end of one frame. With `None`, call it
    /// again with what is left of `input` and more bytes after that.
    pub fn decode(&mut self, input: &mut &[u8]) -> Result<Option<Frame>, Malformed> {
        loop {
            let value = match self.open.pop_if(|last| last.items.len() == last.wanted) {
                Some(Aggregate { kind: b'>', items, .. }) if self.open.is_empty() => {
                    return Ok(Some(Frame::Push(items)));
                }
                // Attributes are remarks on the value that follows.
                Some(Aggregate { kind: b'|', .. }) => continue,
                Some(complete) => complete.into_reply(),
                None => match self.next_token(input)? {
                    None => return Ok(None),
                    Some(Token::Scalar(reply)) => reply,
                    Some(Token::Begin(_)) if self.open.len() == MAX_DEPTH => {
                        return Err(Malformed::at(input));
                    }
                    Some(Token::Begin(aggregate)) => {
                        self.open.push(aggregate);
                        continue;
                    }
                },
            };
            match self.open.last_mut() {
                Some(parent) => parent.items.push(value),
                None => {
                    self.size = 0;
                    return Ok(Some(Frame::Reply(value)));
                }
            }
        }
    }

    /// Refuses a reply as soon as its announced lengths show that it will pass the limit.
    fn next_token(&mut self, input: &mut &[u8]) -> Result<Option<Token>, Malformed> {
        let (token, mut awaited) = (token(input)?, 0);
        let added = match &token {
            Some(Token::Scalar(reply)) => reply.size() - ITEM_SIZE,
            Some(Token::Begin(aggregate)) => aggregate.wanted.max(1).saturating_mul(ITEM_SIZE),
            None => {
                match announced_length(input) {
                    Some(length) => awaited = length,
                    None if input.len() > MAX_LINE => return Err(Malformed::LongLine),
                    None => {}
                }
                0
            }
        };
        self.size = self.size.saturating_add(added);
        if self.size.saturating_add(awaited) > MAX_REPLY {
            Err(Malformed::LongReply)
        } else {
            Ok(token)
        }
    }
}

impl Aggregate {
    fn into_reply(self) -> Reply {
        match self.kind {
            b'~' => Reply::Set(self.items),
            b'%' => {
                let mut items = self.items.into_iter();
                Reply::Map(std::iter::from_fn(|| items.next().zip(items.next())).collect())
            }
            _ => Reply::Array(self.items),
        }
    }
}

/// The length of the bulk string that the input starts with.
fn announced_length(input: &[u8]) -> Option<usize> {
    let [b'$' | b'=' | b'!', rest @ ..] = input else { return None };
    let end = rest.iter().take(MAX_HEADER).position(|&byte| byte == b'\r')?;
    str::from_utf8(&rest[..end]).ok()?.parse().ok()
}

fn token(input: &mut &[u8]) -> Result<Option<Token>, Malformed> {
    let found = match input.first() {
        None => None,
        Some(b'*' | b'%' | b'~' | b'>' | b'|') => header(input)?,
        Some(_) => scalar(input)?.map(|(reply, len)| (Token::Scalar(reply), len)),
    };
    Ok(found.map(|(token, len)| {
        *input = &input[len..];
        token
    }))
}

fn header(input: &[u8]) -> Result<Option<(Token, usize)>, Malformed> {
    let Some(end) = input.iter().take(MAX_HEADER).position(|&byte| byte == b'\n') else {
        return if input.len() < MAX_HEADER { Ok(None) } else { Err(Malformed::at(input)) };
    };
    let (kind, line) = (input[0], &input[1..end]);
    let begin = || {
        let count: usize = str::from_utf8(line.strip_suffix(b"\r")?).ok()?.parse().ok()?;
        let wanted = count.checked_mul(if matches!(kind, b'%' | b'|') { 2 } else { 1 })?;
        // The count is only a claim, so it reserves little.
        Some(Token::Begin(Aggregate { kind, wanted, items: Vec::with_capacity(wanted.min(64)) }))
    };
    let token = match (kind, line) {
        (b'*', b"-1\r") => Token::Scalar(Reply::NilArray),
        _ => begin().ok_or_else(|| Malformed::at(input))?,
    };
    Ok(Some((token, end + 1)))
}

fn scalar(input: &[u8]) -> Result<Option<(Reply, usize)>, Malformed> {
    let malformed = || Malformed::at(input);
    let bytes = |(start, end): (usize, usize)| Bytes::from(&input[start..end]);
    let (reply, len) = if matches!(input[0], b'+' | b'-' | b':' | b'$') {
        let Some((frame, len)) = resp2::decode::decode_range(input).map_err(|_| malformed())?
        else {
            return Ok(None);
        };
        let reply = match frame {
            Resp2::SimpleString(range) => Reply::Status(bytes(range)),
            Resp2::Error(range) => Reply::Error(bytes(range)),
            Resp2::Integer(number) => Reply::Int(number),
            Resp2::BulkString(range) => Reply::Bulk(bytes(range)),
            Resp2::Null => Reply::Nil,
            Resp2::Array(_) => return Err(malformed()),
        };
        (reply, len)
    } else {
        let Some((frame, len)) =
            resp3::decode::complete::decode_range(input).map_err(|_| malformed())?
        else {
            return Ok(None);
        };
        let reply = match frame {
            Resp3::Null => Reply::Nil,
            Resp3::Boolean { data, .. } => Reply::Bool(data),
            Resp3::Double { data, .. } => Reply::double(data),
            Resp3::BlobError { data, .. } => Reply::Error(bytes(data)),
            Resp3::BigNumber { data, .. } | Resp3::VerbatimString { data, .. } => {
                Reply::Bulk(bytes(data))
            }
            _ => return Err(malformed()),
        };
        (reply, len)
    };
    // The crate skips the two bytes after a bulk string unseen, so a wrong length would pass.
    if input[..len].ends_with(b"\r\n") { Ok(Some((reply, len))) } else { Err(malformed()) }
}
