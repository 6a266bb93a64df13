use ttlsim_engine::Protocol;

use super::decode::Malformed;
use super::*;

/// The frames in these bytes when they arrive in pieces of the given size.
fn frames(wire: &[u8], piece: usize) -> Result<Vec<Frame>, Malformed> {
    let (mut decoder, mut unread, mut frames) = (Decoder::default(), Vec::new(), Vec::new());
    for piece in wire.chunks(piece) {
        unread.extend_from_slice(piece);
        let mut rest = &unread[..];
        while let Some(frame) = decoder.decode(&mut rest)? {
            frames.push(frame);
        }
        unread = rest.to_vec();
    }
    Ok(frames)
}

#[track_caller]
fn assert_wire(protocol: Protocol, wire: &[u8], shown: &str) {
    for piece in 1..=wire.len() {
        let frames = frames(wire, piece).unwrap();
        let [Frame::Reply(reply)] = &frames[..] else { panic!("{frames:?}") };
        assert_eq!(reply.to_string(), shown);
        let mut written = Vec::new();
        encode(reply, protocol, &mut written);
        assert_eq!(written, wire);
    }
}

#[test]
fn resp2_keeps_both_nils_apart_at_any_depth() {
    assert_wire(Protocol::Resp2, b"$-1\r\n", "(nil)");
    assert_wire(Protocol::Resp2, b"*-1\r\n", "(nil array)");
    assert_wire(
        Protocol::Resp2,
        b"*6\r\n*-1\r\n*1\r\n$-1\r\n*0\r\n$2\r\n\r\n\r\n:-7\r\n-E \xff\r\n",
        r#"[(nil array), [(nil)], [], "\r\n", -7, (error) "E \xff"]"#,
    );
}

#[test]
fn resp3_keeps_the_order_and_repeats_of_maps_and_sets() {
    assert_wire(
        Protocol::Resp3,
        b"%2\r\n+b\r\n~3\r\n:1\r\n:1\r\n_\r\n+a\r\n*3\r\n,1.5\r\n,-inf\r\n#t\r\n",
        "{b: (set) [1, 1, (nil)], a: [(double) 1.5, (double) -inf, (true)]}",
    );
}

#[test]
fn pushes_and_attributes_are_not_replies() {
    let found = frames(b">1\r\n:1\r\n|1\r\n+k\r\n+v\r\n=6\r\ntxt:hi\r\n", 3).unwrap();
    assert_eq!(found, [Frame::Push(vec![Reply::Int(1)]), Frame::Reply(Reply::bulk("hi"))]);
}

#[test]
fn what_is_not_resp_is_refused() {
    let (deep, long) = (b"*1\r\n".repeat(1000), [b'*'; 100]);
    for wire in [&b"oops\r\n"[..], b"$1\r\nabc\r\n", b"*-2\r\n", b"*1\n", b":x\r\n", &deep, &long] {
        assert!(frames(wire, 7).is_err(), "{}", wire.escape_ascii());
    }
}

#[test]
fn an_error_cannot_smuggle_in_a_second_frame() {
    let mut wire = Vec::new();
    encode(&Reply::error("ERR a\r\n+OK"), Protocol::Resp2, &mut wire);
    assert_eq!(wire, b"-ERR a  +OK\r\n");
}
