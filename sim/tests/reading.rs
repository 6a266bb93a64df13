//! Files as people save them, and the parsers under random input.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ttlsim_engine::{Bytes, Db, Event, Propagated, Span};
use ttlsim_sim::scenario::action::{Action, Client};
use ttlsim_sim::scenario::checks::{Checks, Stream};
use ttlsim_sim::scenario::expect::Expect;
use ttlsim_sim::scenario::{Scenario, read, write};
use ttlsim_sim::suite::snapshot::Snapshot;

const EVERY_KEY: &str = r#"name: every key, once
description: "two\nlines"
tags: [a, b c]
requires: [redis >= 7.0 < 9, valkey]
clock: 1600000000500
active_expiry: sampled
seed: 7
replicas: 2
persistence: aof
protocol: 3
config: {hz: 20, hzz: 1}
extensions: [hzz]
errors: allowed
steps:
  - set ключ "a b\xff" EX 10      # a comment
  - {cmd: DUMP ключ, save: it, client: ann}
  - cmd: [RESTORE, 'b: c', 0, {saved: it}]
  - {cmd: GET b, node: replica2, expect: [null, 1.5, {int: 1}, {text: '1'}, {between: [1, 2]}]}
  - {cmd: GET b, expect: {one_of: [{error: ERR}, {exactly: (nil array)}]}}
  - {cmd: GET b, takes: 1500ms}
  - {cmd: NOSUCH, error: ERR unknown}
  - {advance: 1.5s, node: primary, events: [expired a 1], propagates: [SELECT 1, DEL a]}
  - {jump: -2h, node: replica}
  - hold: replica
  - release: replica
  - promote: replica
  - stop: primary
  - start: primary
  - crash: primary
"#;

fn one(file: impl AsRef<[u8]>) -> Scenario {
    read::scenarios(file.as_ref()).unwrap().remove(0)
}

fn without_lines(mut scenario: Scenario) -> Scenario {
    scenario.line = 0;
    scenario.steps.iter_mut().for_each(|step| step.line = 0);
    scenario
}

fn actions(file: &str) -> Vec<String> {
    one(file).steps.iter().map(|step| format!("{}: {}", step.line, step.action)).collect()
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let marked = format!("\u{feff}{}", EVERY_KEY.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let files: [Vec<u8>; 5] = [
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        EVERY_KEY.replace('\n', "\r").into(),
        EVERY_KEY.replace('\n', "  \n").trim_end().into(),
    ];
    for file in files {
        assert_eq!(one(file), one(EVERY_KEY));
    }
}

#[test]
fn what_is_written_reads_back() {
    let scenario = one(EVERY_KEY);
    assert_eq!(without_lines(one(write::scenario(&scenario))), without_lines(scenario));
}

#[test]
fn each_step_knows_its_line_however_it_is_spelled() {
    let file = "# GET a\nsteps:\n  - \"GET\\ta\"\n  # GET b\n  - &b GET b\n  - >\n    GET\n    c\n  - *b\n  - 'GET ''d'''\n";
    assert_eq!(actions(file), ["3: GET a", "5: GET b", "7: GET c", "5: GET b", "10: GET d"]);
}

#[test]
fn repeat_counts_with_the_innermost_counter() {
    let file = "steps: [{repeat: 2, steps: [GET a$i, {repeat: 2, steps: [{advance: $ims}]}]}]";
    let expected = "GET a0,advance 0ms,advance 1ms,GET a1,advance 0ms,advance 1ms";
    assert_eq!(actions("steps: [GET $i]"), ["1: GET $i"]);
    assert_eq!(actions(r#"steps: [{repeat: 1, steps: [PING]}, GET "\x24i"]"#)[1], "1: GET $i");
    assert_eq!(actions(file).join(",").replace("1: ", ""), expected);
}

#[test]
fn a_quoted_argument_or_a_folded_command_may_span_lines() {
    for (step, action) in [
        ("SET k \"a\n    b\" EX 1", r#"SET k "a b" EX 1"#),
        ("|\n    EVAL \"\n    GET\n    \" 0", r#"EVAL "\nGET\n" 0"#),
        (">\n    SET k v\n    EX 1", "SET k v EX 1"),
        ("'SET k v\n    EX 1'", "SET k v EX 1"),
    ] {
        assert_eq!(one(format!("steps:\n  - {step}\n")).steps[0].action.to_string(), action);
    }
}

#[test]
fn an_argument_is_the_bytes_that_were_written() {
    for (written, bytes) in [
        (r#""\xff\u00ffÿ""#, &b"\xff\xc3\xbf\xc3\xbf"[..]),
        (r#""\\xff\xFF\x0a""#, b"\\xff\xff\n"),
        ("\"\\xff\n  $i\"", b"\xff 0"),
        (r"'\xff'", b"\\xff"),
        ("no", b"no"),
        ("on", b"on"),
        ("007", b"007"),
        ("1_000", b"1_000"),
        ("12:30", b"12:30"),
        ("2024-01-02", b"2024-01-02"),
        ("!!str 1.10", b"1.10"),
    ] {
        let scenario = one(format!("steps: [{{repeat: 1, steps: [cmd: [ECHO, {written}]]}}]"));
        assert_eq!(*scenario.steps[0].action.call().unwrap().args[1], *bytes, "{written}");
    }
}

#[test]
fn brackets_may_be_laid_out_freely() {
    assert_eq!(actions("steps: [\nPING,\n  {cmd: TIME\n},\n]\n"), ["2: PING", "3: TIME"]);
}

#[test]
fn empty_documents_are_passed_over() {
    let file = "---\nsteps: [PING]\n---\n# nothing\n---\nsteps: [TIME]\n---\n";
    let lines: Vec<_> = read::scenarios(file.as_bytes()).unwrap().iter().map(|s| s.line).collect();
    assert_eq!(lines, [2, 6]);
}

#[test]
fn quoting_is_that_of_redis_cli() {
    let words = read::words(r#" a"b c" 'it\'s \n' "\x41\xZ\n\"" "" "#).unwrap();
    assert_eq!(words, ["ab c", "it's \\n", "AxZ\n\"", ""].map(Bytes::from));
}

#[test]
fn durations_are_read_as_people_write_them() {
    let forms = [
        ("1.5s", 1500),
        ("1m 30s", 90_000),
        ("-2h", -7_200_000),
        ("+10 ms", 10),
        ("1 month", 2_630_016_000),
        ("1y", 31_557_600_000),
    ];
    for (text, millis) in forms {
        assert_eq!(read::duration(text), Ok(Span::millis(millis)), "{text}");
    }
}

/// `valid` with a few stretches replaced by bytes that mean something to its parser.
fn mangled(valid: &'static str) -> impl Strategy<Value = Vec<u8>> {
    let junk = "([-\"'\\\\#:,\\[\\]{}&*!|>@ \n\r\té0-9a-z]|---|\\$i|99999999999999999999){0,4}";
    prop::collection::vec((0..valid.len(), 0..12_usize, junk), 1..4).prop_map(move |edits| {
        let mut file = valid.as_bytes().to_vec();
        for (at, length, junk) in edits {
            file.splice(at.min(file.len())..(at + length).min(file.len()), junk.bytes());
        }
        file
    })
}

const SNAPSHOT: &str = "---\nsource: x\n---\n# ttlsim transcript, format 1, profile redis-7.2.4\n\
    +0.000s    primary  DEL é -> 1\n      event del é\n+1.000s    all      advance 1s\n";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_command_survives_a_file(args in prop::collection::vec(any::<Vec<u8>>(), 0..4), text: String) {
        let mut words = vec!["ECHO".into(), text.into()];
        words.extend(args.into_iter().map(Bytes::from));
        let line = Bytes::line(&words).to_string();
        let scenario = one(format!("steps: [{}]", write::scalar(&line)));
        prop_assert_eq!(&scenario.steps[0].action.call().unwrap().args, &words);
    }

    #[test]
    fn any_bytes_survive_in_every_part_of_a_step(
        bytes in prop_oneof![any::<Vec<u8>>(), prop::string::bytes_regex(r#"([\\x"'$if0 ÿ]|(?-u:\xff)){0,8}"#).unwrap()],
    ) {
        let bytes = Bytes::from(bytes);
        let mut scenario = one("steps: [{cmd: PING, save: it}, cmd: [SET, k, {saved: it}]]");
        let Action::Call(call) = &mut scenario.steps[1].action else { unreachable!() };
        (call.args[1], call.client) = (bytes.clone(), Client(bytes.clone()));
        let forms = [Expect::Scalar, Expect::Text, Expect::Error].map(|form| form(bytes.clone()));
        let command = Propagated { db: Db(0), args: vec!["DEL".into(), bytes.clone()] };
        scenario.steps[1].checks = Some(Box::new(Checks {
            reply: Some(Expect::List(forms.into())),
            events: Some(vec![Event { name: "del".into(), key: bytes, db: Db(0) }]),
            propagates: Some(Stream { commands: vec![command], pins_databases: false }),
            ..Checks::default()
        }));
        prop_assert_eq!(without_lines(one(write::scenario(&scenario))), without_lines(scenario));
    }

    #[test]
    fn any_text_survives_a_file(text in "(?s).{0,12}|[a-c0-9 :#.,+~-]{0,6}") {
        let scenario = one(format!("{{description: {}, steps: [PING]}}", write::scalar(&text)));
        prop_assert_eq!(scenario.description, text);
    }

    #[test]
    fn a_line_that_splits_is_written_back_as_the_same_words(line in r#"[ a"'\\x4é\t]{0,12}"#) {
        if let Ok(words) = read::words(&line) {
            prop_assert_eq!(read::words(&Bytes::line(&words).to_string()), Ok(words));
        }
    }

    #[test]
    fn a_duration_that_is_read_is_written_back_the_same(text in "[-+]?([0-9.]{1,21} ?[msuhdyM]{0,2} ?){1,3}") {
        if let Ok(span) = read::duration(&text) {
            prop_assert_eq!(read::duration(&span.to_string()), Ok(span));
        }
    }

    #[test]
    fn a_mangled_file_is_read_or_refused_at_a_place(file in mangled(EVERY_KEY)) {
        match read::scenarios(&file) {
            Ok(all) => prop_assert!(all.iter().all(|scenario| !scenario.steps.is_empty())),
            Err(error) => prop_assert!((1..40).contains(&error.line) && error.column > 0, "{error}"),
        }
    }

    #[test]
    fn a_mangled_snapshot_is_read_whole_or_refused(file in mangled(SNAPSHOT)) {
        if let Ok(snapshot) = Snapshot::parse(&file) {
            prop_assert_eq!(snapshot.blocks().concat(), snapshot.text.clone());
            prop_assert_eq!(Snapshot::parse(snapshot.file().as_bytes()), Ok(snapshot));
        }
    }
}
