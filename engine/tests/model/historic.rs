//! The historic profiles against replies recorded from those releases.

use ttlsim_engine::{Profile, Reply, Span};

use crate::Session;

/// The reply's bytes, escaped as the record has them.
fn wire(reply: &Reply) -> String {
    match reply {
        Reply::Status(text) => format!(r"+{text}\r\n"),
        Reply::Error(text) => format!(r"-{}\r\n", String::from_utf8_lossy(text)),
        Reply::Int(number) => format!(r":{number}\r\n"),
        Reply::Bulk(bytes) => format!(r"${}\r\n{bytes}\r\n", bytes.len()),
        Reply::Nil => r"$-1\r\n".to_owned(),
        Reply::Array(items) => {
            format!(r"*{}\r\n{}", items.len(), items.iter().map(wire).collect::<String>())
        }
        other => panic!("no historic release answers {other}"),
    }
}

#[test]
fn every_recorded_reply_is_matched() {
    let mut compared = 0;
    for section in include_str!("historic.txt").split("\n## ").skip(1) {
        let (title, lines) = section.split_once('\n').unwrap();
        let release = title.split_once(':').unwrap().0;
        let profile: Profile = release.parse().unwrap();
        assert_eq!(profile.to_string(), release);
        let mut session = Session::new(profile, 0);
        for line in lines.lines() {
            if let Some(millis) = line.strip_prefix('+') {
                session.now += Span::millis(millis.parse().unwrap());
                continue;
            }
            let (command, recorded) = line.split_once('"').unwrap();
            assert_eq!(wire(&session.call(command)) + "\"", recorded, "{title}: {command}");
            compared += 1;
        }
    }
    assert_eq!(compared, 306);
}
