//! What clients and test suites send around their work.

use std::time::Duration;

use ttlsim_engine::{Bytes, Protocol, Reply};
use ttlsim_sim::scenario::Choice;

use super::hosted::{Answer, Hosted, Outcome, command, error, ok, other_subcommands, subcommand};
use super::{Farewell, Model, Session};
use crate::commands::serve::greeting::{Hello, greeting, label, log_in};
use crate::commands::serve::link::LinkId;
use crate::commands::serve::reactor::Service;

pub const COMMANDS: &[Hosted] = &[
    command("HELLO", -1, hello),
    command("AUTH", -2, auth),
    command("RESET", 1, reset),
    command("QUIT", -1, quit),
    command("SHUTDOWN", -1, shutdown),
    subcommand("CLIENT", "ID", 2, |model, link, _| Ok(model.sessions[link].id.into())),
    subcommand("CLIENT", "SETNAME", 3, set_name),
    subcommand("CLIENT", "GETNAME", 2, get_name),
    subcommand("CLIENT", "SETINFO", 4, set_info),
    subcommand("CLIENT", "INFO", 2, |model, link, _| Ok(describe(model, Some(link)))),
    subcommand("CLIENT", "LIST", -2, list),
    // Nothing is evicted, so these have nothing to change.
    subcommand("CLIENT", "NO-EVICT", 3, ok),
    subcommand("CLIENT", "NO-TOUCH", 3, ok),
    other_subcommands("CLIENT"),
    // There are never any to flush.
    subcommand("FUNCTION", "FLUSH", -2, ok),
    other_subcommands("FUNCTION"),
    subcommand("SCRIPT", "FLUSH", -2, ok),
    other_subcommands("SCRIPT"),
    subcommand("DEBUG", "SLEEP", 3, sleep),
];

/// What a client has said of itself.
#[derive(Default)]
pub struct Labels {
    name: Bytes,
    library: Bytes,
    version: Bytes,
}

impl Model {
    /// Ends all that a connection holds in the engine and among the subscriptions.
    pub fn release_session(&mut self, link: LinkId) {
        let client = self.sessions[link].client;
        if let Some(recorder) = &mut self.recorder {
            recorder.reset(link, self.node.selected(client));
        }
        self.node.disconnect(client);
        self.unsubscribe_from_all(link);
    }
}

fn hello(model: &mut Model, link: LinkId, args: &[Bytes]) -> Outcome {
    let (hello, release) = (Hello::parse(args)?, model.release());
    let session = &mut model.sessions[link];
    session.protocol = hello.protocol.unwrap_or(session.protocol);
    session.labels.name = hello.name.unwrap_or(&session.labels.name).clone();
    model.node.set_protocol(session.client, session.protocol);
    Ok(greeting(release, session.protocol, session.id).into())
}

fn auth(_: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    match args {
        [_, _] => Err(error(
            "AUTH <password> called without any password configured for the default user. Are you \
             sure your configuration is correct?",
        )),
        [_, user, _] => Ok(log_in(user)?.into()),
        _ => Err(error("syntax error")),
    }
}

fn reset(model: &mut Model, link: LinkId, _: &[Bytes]) -> Outcome {
    model.release_session(link);
    let session = &mut model.sessions[link];
    (session.protocol, session.transaction) = (Protocol::Resp2, None);
    session.client = model.node.connect(session.protocol);
    session.labels.name = Bytes::default();
    Ok(Reply::Status("RESET".into()).into())
}

fn quit(model: &mut Model, _: LinkId, _: &[Bytes]) -> Outcome {
    model.farewell = Some(Farewell::Quit);
    Ok(Reply::ok().into())
}

/// A server that shuts down does not reply.
fn shutdown(model: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    let is_known = |word: &Bytes| ["NOSAVE", "SAVE", "NOW", "FORCE"].iter().any(|one| word.is(one));
    if !args[1..].iter().all(is_known) {
        return Err(error("syntax error"));
    }
    model.farewell = Some(Farewell::Shutdown);
    Ok(Answer::Encoded(Vec::new()))
}

fn set_name(model: &mut Model, link: LinkId, args: &[Bytes]) -> Outcome {
    model.sessions[link].labels.name = label("Client names", &args[2])?.clone();
    Ok(Reply::ok().into())
}

fn get_name(model: &mut Model, link: LinkId, _: &[Bytes]) -> Outcome {
    Ok(Some(&model.sessions[link].labels.name).filter(|name| !name.is_empty()).into())
}

fn set_info(model: &mut Model, link: LinkId, args: &[Bytes]) -> Outcome {
    let labels = &mut model.sessions[link].labels;
    let field = match &args[2] {
        option if option.is("LIB-NAME") => &mut labels.library,
        option if option.is("LIB-VER") => &mut labels.version,
        option => return Err(error(format_args!("Unrecognized option '{option}'"))),
    };
    *field = label(&args[2].to_string(), &args[3])?.clone();
    Ok(Reply::ok().into())
}

fn list(model: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    match args {
        [_, _] => Ok(describe(model, None)),
        _ => Err(model.unmodelled(&args[0], "the filters of CLIENT LIST")),
    }
}

/// A line for the one connection, or for each.
fn describe(model: &Model, only: Option<LinkId>) -> Answer {
    let line = |session: &Session| {
        let Labels { name, library, version } = &session.labels;
        let [name, library, version] =
            [name, library, version].map(|it| String::from_utf8_lossy(it));
        let [channels, patterns] = session.topics.each_ref().map(|topics| topics.len());
        let queued = session.transaction.as_ref().map_or(-1, |open| open.queued.len() as i64);
        format!(
            "id={} addr={} laddr={} name={name} flags={} db={} sub={channels} psub={patterns} \
             multi={queued} user=default resp={} lib-name={library} lib-ver={version}\n",
            session.id,
            session.peer,
            model.address,
            if channels + patterns > 0 { 'P' } else { 'N' },
            model.node.selected(session.client),
            session.protocol.word(),
        )
    };
    let all = || model.sessions.all().map(line).collect();
    Reply::bulk(only.map_or_else(all, |link| line(&model.sessions[link]))).into()
}

/// As on a real server, every client waits, in real time. A held clock does not move.
fn sleep(_: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    let seconds = String::from_utf8_lossy(&args[2]).parse().unwrap_or(0.0);
    std::thread::sleep(Duration::try_from_secs_f64(seconds).unwrap_or_default());
    Ok(Reply::ok().into())
}
