//! Working out from requests and their replies what a server has run, as the engine says of itself.

use std::collections::HashMap;

use ttlsim_engine::commands::{self, Flags, Order};
use ttlsim_engine::server::{Chance, Ran, Trace};
use ttlsim_engine::{Bytes, Db, Protocol, Reply};
use ttlsim_sim::judge::lacks::is_unknown_command;

use super::link::LinkId;
use super::lockstep::Observer;
use crate::resp;
use crate::traffic::{self, Sources};

/// A command, or the commands of a transaction, as far as they belong in a scenario.
pub struct Unit<'a> {
    pub db: Db,
    pub commands: Vec<&'a [Bytes]>,
    pub sources: &'a Sources,
}

#[derive(Default)]
pub struct Tracer {
    sessions: HashMap<LinkId, Session>,
    sources: Sources,
}

#[derive(Default)]
struct Session {
    db: Db,
    protocol: Protocol,
    /// The commands of the open transaction.
    queued: Option<Vec<Vec<Bytes>>>,
}

impl Tracer {
    /// What a request is going to run, unless that is nothing.
    pub fn unit<'a>(&'a self, link: LinkId, request: &'a [Bytes]) -> Option<Unit<'a>> {
        let session = self.sessions.get(&link);
        let mut commands = match session.and_then(|session| session.queued.as_ref()) {
            Some(queued) if request[0].is("EXEC") => queued.iter().map(Vec::as_slice).collect(),
            None if !request[0].is("MULTI") => vec![request],
            _ => return None,
        };
        commands.retain(|args| traffic::omission(args).is_none());
        let db = session.map_or(Db(0), |session| session.db);
        (!commands.is_empty()).then_some(Unit { db, commands, sources: &self.sources })
    }

    /// Tells the observer what came of a request. A command that has blocked has no reply.
    pub fn trace(
        &mut self,
        link: LinkId,
        request: &[Bytes],
        reply: Option<Reply>,
        observer: &mut impl Observer,
    ) {
        let session = self.sessions.entry(link).or_default();
        let is_ok = reply == Some(Reply::ok());
        let is_status = |word: &str| matches!(&reply, Some(Reply::Status(text)) if text.is(word));
        match &mut session.queued {
            _ if request[0].is("RESET") && is_status("RESET") => self.close(link, observer),
            None if request[0].is("MULTI") && is_ok => session.queued = Some(Vec::new()),
            None => {
                let is_answered = reply.is_some();
                let reply = reply.unwrap_or(Reply::Nil);
                if let Some(chance) = self.ran(link, request, &reply, observer) {
                    let chance = chance.max(if is_answered { Chance::None } else { Chance::Reply });
                    self.report(link, vec![request.to_vec()], reply, chance, observer);
                }
            }
            Some(queued) if is_status("QUEUED") => queued.push(request.to_vec()),
            Some(queued) if request[0].is("EXEC") || (request[0].is("DISCARD") && is_ok) => {
                let queued = std::mem::take(queued);
                session.queued = None;
                match reply {
                    Some(reply @ (Reply::Array(_) | Reply::Nil | Reply::NilArray)) => {
                        self.transaction(link, queued, &reply, observer);
                    }
                    _ => observer.trace(Trace::Discarded(link)),
                }
            }
            Some(_) => {}
        }
    }

    pub fn close(&mut self, link: LinkId, observer: &mut impl Observer) {
        if let Some(session) = self.sessions.remove(&link) {
            observer.trace(Trace::Reset(link, session.db));
        }
    }

    fn transaction(
        &mut self,
        link: LinkId,
        queued: Vec<Vec<Bytes>>,
        reply: &Reply,
        observer: &mut impl Observer,
    ) {
        let (mut commands, mut replies, mut chance) =
            (vec![vec!["MULTI".into()]], Vec::new(), Chance::None);
        for (place, args) in queued.into_iter().enumerate() {
            let own = resp::items(reply).get(place);
            if let Some(own_chance) = self.ran(link, &args, own.unwrap_or(&Reply::Nil), observer) {
                chance = chance.max(own_chance);
                commands.push(args);
                replies.extend(own.cloned());
            }
        }
        commands.push(vec!["EXEC".into()]);
        let reply = if let Reply::Array(_) = reply { Reply::Array(replies) } else { Reply::Nil };
        self.report(link, commands, reply, chance, observer);
    }

    /// Follows what a command has done to its connection. If it belongs in a scenario, gives the part
    /// that chance has in it.
    fn ran(
        &mut self,
        link: LinkId,
        args: &[Bytes],
        reply: &Reply,
        observer: &mut impl Observer,
    ) -> Option<Chance> {
        let session = self.sessions.entry(link).or_default();
        match (args, reply) {
            // A misspelt `AUTH` has a password too.
            (_, Reply::Error(why))
                if commands::find_real(&args[0]).is_none() && is_unknown_command(why) =>
            {
                return None;
            }
            ([name, ..], Reply::Map(_)) if name.is("HELLO") => session.protocol = Protocol::Resp3,
            ([name, ..], Reply::Array(_)) if name.is("HELLO") => session.protocol = Protocol::Resp2,
            ([name, db], Reply::Status(_)) if name.is("SELECT") => {
                session.db = Db::parse(db).unwrap_or(session.db);
            }
            _ => {}
        }
        if let Some(omission) = traffic::omission(args) {
            if !matches!(reply, Reply::Error(_)) {
                observer.omit(omission);
            }
            return None;
        }
        self.sources.note(args);
        let of_script = self.sources.words(args).map(|word| chance_in(word, true));
        of_script.chain([chance_in(&args[0], false)]).max()
    }

    fn report(
        &self,
        link: LinkId,
        commands: Vec<Vec<Bytes>>,
        reply: Reply,
        chance: Chance,
        observer: &mut impl Observer,
    ) {
        let protocol = self.sessions[&link].protocol;
        observer.trace(Trace::Ran(Ran { connection: link, protocol, commands, reply, chance }));
    }
}

/// The part that chance can have in a command of this name. Only a script's reply is not sorted.
fn chance_in(name: &[u8], is_in_script: bool) -> Chance {
    let Some(command) = commands::find_real(name) else { return Chance::None };
    let is_unordered = match command.order {
        Order::Scan | Order::PairScan => true,
        // A script names `KEYS` for its own arguments.
        order => is_in_script && order != Order::Fixed && command.name != "KEYS",
    };
    match command.is(Flags::RANDOM) {
        true if command.writes => Chance::State,
        false if !is_unordered && !command.is(Flags::OPAQUE | Flags::OTHER_CLOCK) => Chance::None,
        _ => Chance::Reply,
    }
}
