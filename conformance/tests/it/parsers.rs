//! The parsers' properties, on well-formed inputs, on seeded damage to those, and on what libFuzzer has found.

mod properties;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const INPUTS: &[(&str, &[u8])] = &[
    (
        "replies",
        b"*2\r\n$1\r\na\r\n:1\r\n%1\r\n+a\r\n,1.5\r\n>1\r\n_\r\n|0\r\n=5\r\ntxt:a\r\n*-1\r\n",
    ),
    ("requests", b"*2\r\n$1\r\na\r\n$0\r\n\r\nGET \"a\\n\" b\r\n"),
    ("payloads", b"\x18\x00\x68\xe5\xcf\x8b\x01\x00\x00\x02\x09\x01f\x01v\x00\x01g\xc0\x07"),
    ("payloads", b"\x05\x01\x01a\x00\x00\x00\x00\x00\x00\xf0\x3f"),
    ("captures", b"OK\n1798894468.844607 [0 127.0.0.1:39726] \"SET\" \"a\" \"\\xff\"\n"),
    (
        "captures",
        b"#TS:1700000000\r\n*2\r\n$6\r\nSELECT\r\n$1\r\n1\r\n*2\r\n$3\r\nDEL\r\n$1\r\na\r\n",
    ),
    (
        "captures",
        b"REDIS0011\xfe\x00\x14\x01k\x0a\x0a\0\0\0\x01\0\x81a\x02\xff\xff\0\0\0\0\0\0\0\0",
    ),
    ("words", "a \"b\\x41\" 'c\\'',é".as_bytes()),
    ("scenarios", b"steps: [SET a 1, advance: 1s, {cmd: GET a, expect: {one_of: [1, null]}}]"),
    ("commands", b"HSET h f 1\nHEXPIRE h 10 NX FIELDS 1 f\nHINCRBYFLOAT h f 1e3\nSORT h BY x"),
    // Found by libFuzzer: a damaged line of `MONITOR` reads as a command with a count of millions.
    ("captures", b"OK\n1798894400 127.0.0.1:39721] \"HELLO\" \"3\"\n"),
    // Found by libFuzzer: as MessagePack this is 34 values, which aborted a debug build.
    ("lua", br#"{"a":[1,2.5e3,"\u00e9",null,true]}"#),
];

#[test]
fn every_parser_keeps_its_properties_on_damaged_input() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (name, holds) in properties::ALL {
        let inputs = Vec::from_iter(INPUTS.iter().filter(|input| input.0 == name));
        assert!(!inputs.is_empty(), "{name} has no input");
        for &&(_, input) in &inputs {
            holds(input);
            for _ in 0..200 {
                let mut damaged = input.to_vec();
                damaged[rng.random_range(0..input.len())] = rng.random();
                damaged.truncate(rng.random_range(1..2 * input.len()));
                holds(&damaged);
            }
        }
    }
}
