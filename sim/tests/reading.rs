//! Files as people save them, and the parsers under random input.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ttlsim_engine::{Bytes, Span};
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::snapshot::Snapshot;
use ttlsim_sim::{read, write};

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
config: {hz: 20}
errors: allowed
steps:
  - set ключ "a b\xff" EX 10      # a comment
  - {cmd: DUMP ключ, save: it, client: ann}
  - cmd: [RESTORE, 'b: c', 0, {saved: it}]
  - {cmd: GET b, node: replica2, expect: [null, 1.5, {int: 1}, {text: '1'}, {between: [1, 2]}]}
  - {cmd: GET b, expect: {one_of: [{error: ERR}, {exactly: (nil array)}]}}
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
    assert_eq!(actions(file), ["3: GET a", "5: GET b", "6: GET c", "5: GET b", "10: GET d"]);
}

#[test]
fn repeat_counts_with_the_innermost_counter() {
    let file =
        "steps: [{repeat: 2, steps: [GET a$i, {repeat: 2, steps: [{advance: $ims}]}]}, GET $i]";
    let expected = "GET a0,advance 0ms,advance 1ms,GET a1,advance 0ms,advance 1ms,GET $i";
    assert_eq!(actions(file).join(",").replace("1: ", ""), expected);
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
    let forms = [("1.5s", 1500), ("1m 30s", 90_000), ("-2h", -7_200_000), ("+10 ms", 10)];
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
