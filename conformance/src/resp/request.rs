//! Commands out of the bytes that a client sends.
//!
//! A request is an array of bulk strings, or a line of words. What has been read is kept between
//! calls, so the work is linear however the bytes are cut up. A declared length is checked against
//! the limits, and no memory is reserved for it.

use ttlsim_engine::Bytes;

/// The next three limits are the same as Redis's.
const MAX_ARGUMENT: usize = 512 << 20;
const MAX_REQUEST: usize = 1 << 30;
const MAX_INLINE: usize = 64 << 10;

/// The longest line that announces a length: a type, a 64-bit number and CRLF.
const MAX_HEADER: usize = 24;

/// Why the rest of a connection's bytes cannot be understood.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("invalid multibulk length")]
    Count,
    #[error("invalid bulk length")]
    Length,
    #[error("expected '$', got '{}'", .0.escape_ascii())]
    NotBulk(u8),
    #[error("too big request")]
    Size,
    #[error("too big inline request")]
    InlineSize,
    #[error("unbalanced quotes in request")]
    Quotes,
    /// A web page can make a browser post any lines to a loopback port.
    #[error("this is a Redis port, not an HTTP one")]
    Http,
}

#[derive(Debug, Default)]
pub struct Parser {
    args: Vec<Bytes>,
    /// How many arguments are still to come. It is 0 between requests.
    missing: usize,
    /// The memory that the request takes so far.
    size: usize,
    /// How much of an unfinished inline request is known to hold no line break.
    searched: usize,
}

impl Parser {
    /// Takes what it can from the front of `input`, up to the end of one request, which it puts in
    /// `request` and which is never empty. With `false`, call it again with what is left of `input`
    /// and more bytes after that.
    pub fn parse(
        &mut self,
        input: &mut &[u8],
        request: &mut Vec<Bytes>,
    ) -> Result<bool, Malformed> {
        loop {
            let taken = match input.first() {
                None => None,
                Some(_) if self.missing > 0 => self.argument(input)?,
                Some(b'*') => self.array(input)?,
                Some(_) => self.inline(input)?,
            };
            let Some(length) = taken else { return Ok(false) };
            *input = &input[length..];
            if self.missing == 0 && !self.args.is_empty() {
                request.clear();
                std::mem::swap(request, &mut self.args);
                return Ok(true);
            }
        }
    }

    fn array(&mut self, input: &[u8]) -> Result<Option<usize>, Malformed> {
        let Some((count, length)) = header(input, Malformed::Count)? else { return Ok(None) };
        self.missing = usize::try_from(count.max(0)).unwrap_or(usize::MAX);
        self.size = self.missing.saturating_mul(size_of::<Bytes>());
        if self.size > MAX_REQUEST { Err(Malformed::Count) } else { Ok(Some(length)) }
    }

    fn argument(&mut self, input: &[u8]) -> Result<Option<usize>, Malformed> {
        if input[0] != b'$' {
            return Err(Malformed::NotBulk(input[0]));
        }
        let Some((claimed, start)) = header(input, Malformed::Length)? else { return Ok(None) };
        let length = usize::try_from(claimed).ok().filter(|&length| length <= MAX_ARGUMENT);
        let length = length.ok_or(Malformed::Length)?;
        if self.size + length > MAX_REQUEST {
            return Err(Malformed::Size);
        }
        let Some(line) = input.get(start..start + length + 2) else { return Ok(None) };
        self.args.push(line.strip_suffix(b"\r\n").ok_or(Malformed::Length)?.into());
        self.size += length;
        self.missing -= 1;
        Ok(Some(start + line.len()))
    }

    fn inline(&mut self, input: &[u8]) -> Result<Option<usize>, Malformed> {
        let allowed = &input[..input.len().min(MAX_INLINE)];
        let Some(offset) = allowed[self.searched..].iter().position(|&byte| byte == b'\n') else {
            self.searched = allowed.len();
            return if allowed.len() == MAX_INLINE { Err(Malformed::InlineSize) } else { Ok(None) };
        };
        let line = &input[..=std::mem::take(&mut self.searched) + offset];
        if line.iter().any(|byte| matches!(byte, b'"' | b'\'')) {
            let words = str::from_utf8(line)
                .ok()
                .and_then(|line| ttlsim_sim::scenario::read::words(line).ok());
            self.args = words.ok_or(Malformed::Quotes)?;
        } else {
            let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            self.args.extend(words.map(Bytes::from));
        }
        match self.args.first() {
            Some(name) if name.is("POST") || name.is("Host:") => Err(Malformed::Http),
            _ => Ok(Some(line.len())),
        }
    }
}

/// The number after the type byte, and the length of its line.
fn header(input: &[u8], fault: Malformed) -> Result<Option<(i64, usize)>, Malformed> {
    let Some(end) = input.iter().take(MAX_HEADER).position(|&byte| byte == b'\n') else {
        return if input.len() < MAX_HEADER { Ok(None) } else { Err(fault) };
    };
    let number = || str::from_utf8(input[1..end].strip_suffix(b"\r")?).ok()?.parse().ok();
    number().map(|number| Some((number, end + 1))).ok_or(fault)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The requests in a stream that arrives `piece` bytes at a time, and the fault that ends it.
    fn read(stream: &[u8], piece: usize) -> (Vec<Vec<Bytes>>, Option<Malformed>) {
        let (mut parser, mut unread, mut requests) = (Parser::default(), Vec::new(), Vec::new());
        for bytes in stream.chunks(piece) {
            unread.extend(bytes);
            let (mut input, mut request) = (&unread[..], Vec::new());
            loop {
                match parser.parse(&mut input, &mut request) {
                    Ok(true) => requests.push(request.clone()),
                    Ok(false) => break,
                    Err(fault) => return (requests, Some(fault)),
                }
            }
            unread.drain(..unread.len() - input.len());
        }
        (requests, None)
    }

    /// These would take hours if the parser started over for each piece.
    #[test]
    fn long_requests_may_arrive_a_byte_at_a_time() {
        let many = redis::cmd("DEL").arg(vec!["k"; 50_000]).get_packed_command();
        assert_eq!(read(&many, 1).0[0].len(), 50_001);
        let large = redis::cmd("ECHO").arg("v".repeat(300_000)).get_packed_command();
        assert_eq!(read(&large, 1).0[0][1].len(), 300_000);
        assert_eq!(read(&[b'a'; MAX_INLINE], 1).1, Some(Malformed::InlineSize));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_a_client_packs_is_read_back(
            commands in vec(vec(vec(any::<u8>(), 0..40), 1..5), 0..5),
            piece in 1..60_usize,
        ) {
            let pack = |args| redis::Cmd::new().arg::<&Vec<Vec<u8>>>(args).get_packed_command();
            let stream: Vec<u8> = commands.iter().flat_map(pack).collect();
            let words = |args: Vec<Vec<u8>>| args.into_iter().map(Bytes::from).collect();
            prop_assert_eq!(read(&stream, piece), (commands.into_iter().map(words).collect(), None));
        }

        #[test]
        fn any_bytes_mean_the_same_however_they_are_cut(
            tokens in vec(prop::sample::select(
                &["*", "$", "1", "2", "-1", "\r\n", "\n", "a", "\"", " ", "*1\r\n", "$1\r\na\r\n"][..]
            ), 0..30),
            piece in 1..8_usize,
        ) {
            let stream = tokens.concat();
            prop_assert_eq!(read(stream.as_bytes(), piece), read(stream.as_bytes(), usize::MAX));
        }
    }
}
