//! The commands of the control port: three for the clock, and what clients send on connecting.

use ttlsim_engine::server::Hello;
use ttlsim_engine::{Bytes, Protocol, Release, Reply};
use ttlsim_sim::scenario::action::Action;
use ttlsim_sim::scenario::read::duration;

use super::clock::{Clock, present, time};
use crate::target::live::ClockKind;

pub enum Directive {
    Answer(Reply),
    Move(Action),
    Quit,
}

pub fn interpret(
    request: &[Bytes],
    clock: &Clock,
    release: Release,
    protocol: &mut Protocol,
) -> Directive {
    let refuse = |why: &str| Reply::error(format!("ERR {why}"));
    Directive::Answer(match (&request[0].to_ascii_uppercase()[..], &request[1..]) {
        (b"ADVANCE" | b"JUMP", _) if clock.kind == ClockKind::Real => {
            refuse("the clock runs by itself: start without `--clock real` to move it")
        }
        (name @ (b"ADVANCE" | b"JUMP"), words @ [_, ..]) => {
            let words: Vec<_> = words.iter().map(|word| String::from_utf8_lossy(word)).collect();
            let span = match words[0].eq_ignore_ascii_case("TO") {
                true => {
                    time(&words[1..].join(" ")).map(|to| to - clock.now()).map_err(str::to_owned)
                }
                false => duration(&words.join(" ")),
            };
            match span {
                Ok(by) if name == b"JUMP" => {
                    return Directive::Move(Action::Jump { node: None, by });
                }
                Ok(span) => return Directive::Move(Action::Advance(span)),
                Err(why) => refuse(&why),
            }
        }
        (b"NOW", []) if clock.kind == ClockKind::Real => present().0.into(),
        (b"NOW", []) => clock.now().0.into(),
        (b"HELLO", _) => match Hello::parse(request, *protocol) {
            Ok(hello) => {
                *protocol = hello.protocol;
                hello.reply(release, 0)
            }
            Err(refusal) => refusal,
        },
        (b"PING", []) => Reply::Status("PONG".into()),
        (b"PING" | b"ECHO", [text]) => text.into(),
        (b"CLIENT", [verb, ..]) if verb.is("SETINFO") || verb.is("SETNAME") => Reply::ok(),
        (b"SELECT", [_]) => Reply::ok(),
        // Some clients wait for `loading:0` before they send anything.
        (b"INFO", _) => Reply::bulk("# Persistence\r\nloading:0\r\n"),
        (b"COMMAND", _) => Reply::Array(Vec::new()),
        (b"QUIT", _) => return Directive::Quit,
        _ => refuse("this is the control port, which takes `ADVANCE 1500ms`, `JUMP -2h` and `NOW`"),
    })
}

/// The error for one of these commands that was sent to the data port.
pub fn redirect(command: &Bytes) -> Option<Reply> {
    let name = ["ADVANCE", "JUMP", "NOW"].into_iter().find(|name| command.is(name))?;
    Some(Reply::error(format!("ERR unknown command '{name}': send it to the control port")))
}
