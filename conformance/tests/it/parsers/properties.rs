//! What must hold of each parser for any input. Each function is a target for a coverage-guided fuzzer.

use std::io::Write;

use ttlsim::internal::{Decoder, Frame, Parser, Scripts, read_capture};
use ttlsim_engine::commands::CHECKSUM;
use ttlsim_engine::{Bytes, Effects, Node, Profile, Protocol, Reply, UnixMs, encode};
use ttlsim_sim::scenario::{read, write};

pub type Property = fn(&[u8]);

pub const ALL: [(&str, Property); 8] = [
    ("replies", replies),
    ("requests", requests),
    ("payloads", payloads),
    ("captures", captures),
    ("words", words),
    ("scenarios", scenarios),
    ("lua", lua),
    ("commands", commands),
];

/// What `parse` makes of a stream that arrives in pieces of this size, and whether it ends in an error.
fn in_pieces<T, E>(
    stream: &[u8],
    size: usize,
    mut parse: impl FnMut(&mut &[u8]) -> Result<Option<T>, E>,
) -> (Vec<T>, bool) {
    let (mut parsed, mut taken, mut arrived) = (Vec::new(), 0, 0);
    for piece in stream.chunks(size) {
        arrived += piece.len();
        let mut unread = &stream[taken..arrived];
        loop {
            match parse(&mut unread) {
                Ok(Some(item)) => parsed.push(item),
                Ok(None) => break,
                Err(_) => return (parsed, true),
            }
        }
        taken = arrived - unread.len();
    }
    (parsed, false)
}

/// Replies do not depend on how their bytes are cut up, and each reads the same once it is written again.
fn replies(stream: &[u8]) {
    let decode = |stream: &[u8], size| {
        let mut decoder = Decoder::default();
        in_pieces(stream, size, |unread| decoder.decode(unread)).0
    };
    let frames = decode(stream, usize::MAX);
    assert_eq!(frames, decode(stream, 1));
    for frame in frames {
        let Frame::Reply(reply) = frame else { continue };
        let write = |reply: &Reply| {
            let mut bytes = Vec::new();
            encode::reply(reply, Protocol::Resp3, &mut bytes);
            bytes
        };
        let [Frame::Reply(again)] = &decode(&write(&reply), usize::MAX)[..] else {
            panic!("{reply} is not one reply when it is written");
        };
        assert_eq!(write(again), write(&reply));
    }
}

/// Requests do not depend on how their bytes are cut up.
fn requests(stream: &[u8]) {
    let parse = |size| {
        let (mut parser, mut request) = (Parser::default(), Vec::new());
        in_pieces(stream, size, |unread| {
            parser.parse(unread, &mut request).map(|is_whole| is_whole.then(|| request.clone()))
        })
    };
    assert_eq!(parse(usize::MAX), parse(1));
}

fn caller(profile: &str) -> impl FnMut(&[&[u8]]) -> Reply + use<> {
    let mut node = Node::new(profile.parse::<Profile>().unwrap(), 0);
    node.limit_data(1 << 20);
    let client = node.connect(Protocol::Resp2);
    move |words| {
        let args = Vec::from_iter(words.iter().map(|&word| Bytes::from(word)));
        node.execute(UnixMs(1_700_000_000_000), client, &args, &mut Effects::default())
    }
}

/// A value that `RESTORE` accepts can be dumped and restored again, and is then the same.
fn payloads(body: &[u8]) {
    let mut payload = [body, &[9, 0]].concat();
    payload.extend(CHECKSUM.checksum(&payload).to_le_bytes());
    for mut call in ["redis-8.8", "valkey-9.1"].map(caller) {
        call(&[b"FUNCTION", b"RESTORE", &payload]);
        call(&[b"RESTORE", b"a", b"0", &payload]);
        if let Reply::Bulk(dump) = call(&[b"DUMP", b"a"]) {
            assert_eq!(call(&[b"RESTORE", b"b", b"0", &dump]), Reply::ok());
            assert_eq!(call(&[b"DUMP", b"b"]), Reply::Bulk(dump));
            call(&[b"HPTTL", b"a", b"FIELDS", b"1", b"f"]);
            call(&[b"HGETALL", b"a"]);
        }
    }
}

/// A capture is read, or refused with its file's name.
fn captures(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    for scripts in [Scripts::Whole, Scripts::AsCommands] {
        if let Err(error) = read_capture(file.path(), scripts, &mut |_, _| true) {
            assert!(error.message.contains(file.path().to_str().unwrap()), "{}", error.message);
        }
    }
}

/// Any words are read back from the line that is written for them.
fn words(bytes: &[u8]) {
    let pieces = Vec::from_iter(bytes.split(|&byte| byte == b',').map(Bytes::from));
    let read = str::from_utf8(bytes).ok().and_then(|line| read::words(line).ok());
    for words in read.into_iter().chain([pieces]) {
        assert_eq!(read::words(&Bytes::line(&words).to_string()).unwrap(), words);
    }
}

/// A scenario that has been read is written as one that reads the same.
fn scenarios(file: &[u8]) {
    for scenario in
        read::scenarios(file).unwrap_or_default().iter().filter(|it| it.steps.len() < 999)
    {
        let text = write::scenario(scenario);
        let again = read::scenarios(text.as_bytes()).unwrap_or_else(|why| panic!("{why}\n{text}"));
        assert_eq!(write::scenario(&again[0]), text);
        assert!(
            again[0]
                .steps
                .iter()
                .map(|it| &it.action)
                .eq(scenario.steps.iter().map(|it| &it.action))
        );
    }
}

/// Lua's decoders give a value or an error.
fn lua(bytes: &[u8]) {
    const DECODE: &[u8] = b"pcall(cjson.encode, select(2, pcall(cjson.decode, ARGV[1]))) \
        pcall(cmsgpack.pack, select(2, pcall(cmsgpack.unpack, ARGV[1]))) \
        pcall(struct.unpack, ARGV[1], ARGV[1]) return 1";
    let reply = caller("redis-8.8")(&[b"EVAL", DECODE, b"0", bytes]);
    assert!(reply == Reply::Int(1) || reply.to_string().contains("does not model"), "{reply}");
}

/// The engine answers any commands, one a line.
fn commands(text: &[u8]) {
    for mut call in ["redis-6.2", "redis-8.8", "valkey-9.1"].map(caller) {
        for line in text.split(|&byte| byte == b'\n') {
            call(&Vec::from_iter(line.split(|&byte| byte == b' ')));
        }
    }
}
