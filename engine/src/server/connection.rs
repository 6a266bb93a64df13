//! Commands that set up, inspect and end a connection.

use std::collections::BTreeSet;
use std::time::Duration;

use super::hello::{Hello, label, log_in};
use super::{HostEvent, Trace, other_subcommand, served};
use crate::commands::{Command, Flags, Timing};
use crate::context::Context;
use crate::errors::{self, Fallible, err};
use crate::{Bytes, ClientId, Reply, tracking};

pub const COMMANDS: &[Command] = &[
    served("HELLO", -1, hello),
    served("AUTH", -2, auth),
    served("RESET", 1, reset).timing(Timing::AtOnce).with(Flags::SUBSCRIBER),
    served("QUIT", -1, quit).timing(Timing::AtOnce).with(Flags::SUBSCRIBER),
    served("SHUTDOWN", -1, shutdown).timing(Timing::Never),
    served("CLIENT|ID", 2, |cx, _| Ok(cx.session().id.into())),
    served("CLIENT|SETNAME", 3, set_name),
    served("CLIENT|GETNAME", 2, get_name),
    served("CLIENT|SETINFO", 4, set_info),
    served("CLIENT|INFO", 2, |cx, _| Ok(describe(cx, Some(cx.client)))),
    served("CLIENT|LIST", -2, list),
    served("CLIENT|UNBLOCK", -3, super::blocking::client_unblock),
    served("CLIENT|TRACKING", -3, tracking::client_tracking),
    served("CLIENT|CACHING", 3, tracking::client_caching),
    // Nothing is evicted, so this has nothing to change.
    served("CLIENT|NO-EVICT", 3, ok),
    served("CLIENT|NO-TOUCH", 3, |cx, args| {
        cx.node.clients[cx.client].keeps_idle_times = args[2].is("ON");
        Ok(Reply::ok())
    }),
    served("CLIENT", -2, other_subcommand),
    served("DEBUG|LOG", 3, ok),
    served("DEBUG|SLEEP", 3, sleep),
];

/// What only a served node knows about a connection.
#[derive(Default)]
pub struct Session {
    /// Its `CLIENT ID`, which is never used again.
    pub id: i64,
    pub peer: String,
    pub name: Bytes,
    pub library: Bytes,
    pub version: Bytes,
    /// Its subscriptions, by [`TopicType`](super::pubsub::TopicType).
    pub topics: [BTreeSet<Bytes>; 2],
}

impl Context<'_> {
    pub(super) fn session(&mut self) -> &mut Session {
        let client = self.client;
        self.serving().sessions.get_mut(&client).expect("an open connection has a session")
    }

    /// Ends the client's transaction, watches and subscriptions, and restores its defaults.
    pub(super) fn reset_client(&mut self) {
        let trace = Trace::Reset(self.client.connection(), self.db);
        self.serving().trace(trace);
        self.node.clients.reset(self.client);
        self.node.tracking.forget(self.client);
        self.unsubscribe_from_all();
        self.session().name = Bytes::default();
    }
}

fn ok(_: &mut Context, _: &[Bytes]) -> Fallible {
    Ok(Reply::ok())
}

fn hello(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let hello = Hello::parse(args, cx.protocol())?;
    cx.node.clients[cx.client].protocol = hello.protocol;
    if let Some(name) = hello.name {
        cx.session().name = name.clone();
    }
    Ok(hello.reply(cx.node.profile.release(), cx.session().id))
}

fn auth(_: &mut Context, args: &[Bytes]) -> Fallible {
    match args {
        [_, _] => Err(err(
            "AUTH <password> called without any password configured for the default user. Are you \
             sure your configuration is correct?",
        )),
        [_, user, _] => log_in(user),
        _ => Err(errors::syntax()),
    }
}

fn reset(cx: &mut Context, _: &[Bytes]) -> Fallible {
    cx.reset_client();
    Ok(Reply::Status("RESET".into()))
}

fn quit(cx: &mut Context, _: &[Bytes]) -> Fallible {
    let connection = cx.client.connection();
    cx.serving().events.push_back(HostEvent::Close(connection));
    Ok(Reply::ok())
}

/// A server that shuts down does not reply.
fn shutdown(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let is_known = |word: &Bytes| ["NOSAVE", "SAVE", "NOW", "FORCE"].iter().any(|one| word.is(one));
    if !args[1..].iter().all(is_known) {
        return Err(errors::syntax());
    }
    quit(cx, args)?;
    cx.serving().events.push_back(HostEvent::Shutdown);
    Ok(cx.answered())
}

fn set_name(cx: &mut Context, args: &[Bytes]) -> Fallible {
    cx.session().name = label("Client names", &args[2])?.clone();
    Ok(Reply::ok())
}

fn get_name(cx: &mut Context, _: &[Bytes]) -> Fallible {
    Ok(Some(&cx.session().name).filter(|name| !name.is_empty()).into())
}

fn set_info(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let session = cx.session();
    let field = match &args[2] {
        option if option.is("LIB-NAME") => &mut session.library,
        option if option.is("LIB-VER") => &mut session.version,
        option => return Err(err(&format!("Unrecognized option '{option}'"))),
    };
    *field = label(&args[2].to_string(), &args[3])?.clone();
    Ok(Reply::ok())
}

fn list(cx: &mut Context, args: &[Bytes]) -> Fallible {
    match args {
        [_, _] => Ok(describe(cx, None)),
        _ => Err(cx.unmodelled("the filters of CLIENT LIST")),
    }
}

/// A line for the one connection, or for each.
fn describe(cx: &Context, only: Option<ClientId>) -> Reply {
    let serving = cx.serving.as_deref().expect("only a served node runs this");
    let line = |(&id, session): (&ClientId, &Session)| {
        let (client, Session { name, library, version, .. }) = (&cx.node.clients[id], session);
        let [name, library, version] =
            [name, library, version].map(|it| String::from_utf8_lossy(it));
        let [channels, patterns] = session.topics.each_ref().map(|topics| topics.len());
        let in_exec = id == cx.client && cx.place_in_exec.is_some();
        let queued = client.transaction.as_ref().map(|open| open.queued.len() as i64);
        let queued = queued.unwrap_or(if in_exec { 0 } else { -1 });
        format!(
            "id={} addr={} laddr={} name={name} flags={} db={} sub={channels} psub={patterns} \
             multi={queued} user=default resp={} lib-name={library} lib-ver={version}\n",
            session.id,
            session.peer,
            serving.host.address,
            match channels + patterns {
                _ if cx.node.is_blocked(id) => 'b',
                0 => 'N',
                _ => 'P',
            },
            client.db,
            client.protocol.version(),
        )
    };
    let sessions = only.map_or(serving.sessions.range(..), |id| serving.sessions.range(id..=id));
    Reply::bulk(sessions.map(line).collect::<String>())
}

/// As on a real server, every client waits, in real time. A held clock does not move.
fn sleep(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let seconds = String::from_utf8_lossy(&args[2]).parse().unwrap_or(0.0);
    let time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
    cx.serving().events.push_back(HostEvent::Sleep(time));
    Ok(Reply::ok())
}
