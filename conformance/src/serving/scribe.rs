//! The steps of a scenario for what a served server has run.

use std::collections::BTreeSet;

use ttlsim_engine::server::{Chance, Ran, Trace};
use ttlsim_engine::{Bytes, Db, Protocol, Reply};
use ttlsim_sim::scenario::Step;
use ttlsim_sim::scenario::action::Client;
use ttlsim_sim::scenario::checks::Checks;
use ttlsim_sim::scenario::expect::{Expect, items, scalar_text};

use super::link::LinkId;
use crate::traffic;

#[derive(Default)]
pub struct Scribe {
    /// The first caller's, which is the whole scenario's.
    pub protocol: Option<Protocol>,
    /// Whether replies are written as checks.
    pub is_checking: bool,
    /// The links that have a client's name, in the order that they got it.
    clients: Vec<LinkId>,
    watching: BTreeSet<LinkId>,
}

impl Scribe {
    pub fn steps(&mut self, trace: &Trace) -> Vec<Step> {
        match *trace {
            Trace::Ran(ref ran) => self.calls(ran),
            Trace::Discarded(link) => Vec::from_iter(self.unwatch(link)),
            // The next connection reuses the name, so a replay needs only as many as were open at once.
            Trace::Reset(link, selected) => {
                let select =
                    (selected != Db(0)).then(|| self.step(link, &["SELECT".into(), "0".into()]));
                self.unwatch(link).into_iter().chain(select).collect()
            }
            Trace::WaitCutShort | Trace::Unmodelled { .. } => Vec::new(),
        }
    }

    /// A transaction is written in one piece when it ends. Until then it has done nothing.
    fn calls(&mut self, ran: &Ran) -> Vec<Step> {
        let mut steps =
            Vec::from_iter(ran.commands.iter().map(|args| self.step(ran.connection, args)));
        match &ran.commands[..] {
            [only] if only[0].is("WATCH") => _ = self.watching.insert(ran.connection),
            [_, _, ..] => _ = self.watching.remove(&ran.connection),
            _ => {}
        }
        let replayed_alike = *self.protocol.get_or_insert(ran.protocol) == ran.protocol
            || is_same_in_both(&ran.reply);
        if let Some(last) = steps.last_mut()
            && self.is_checking
            && ran.chance == Chance::None
            && replayed_alike
        {
            *last = checked(last.clone(), expectation(&ran.reply));
        }
        steps
    }

    /// The connection no longer watches any key.
    fn unwatch(&mut self, link: LinkId) -> Option<Step> {
        self.watching.remove(&link).then(|| self.step(link, &["UNWATCH".into()]))
    }

    fn step(&mut self, link: LinkId, args: &[Bytes]) -> Step {
        traffic::step(&self.client(link), args.to_vec())
    }

    fn client(&mut self, link: LinkId) -> Client {
        traffic::client(self.clients.iter().position(|&known| known == link).unwrap_or_else(|| {
            self.clients.push(link);
            self.clients.len() - 1
        }))
    }
}

pub fn checked(step: Step, reply: Expect) -> Step {
    Step { checks: Some(Box::new(Checks { reply: Some(reply), ..Checks::default() })), ..step }
}

/// The check as a person would write it. Only `exactly` can hold bytes that are not text.
pub fn expectation(reply: &Reply) -> Expect {
    let is_text = |bytes: &Bytes| str::from_utf8(bytes).is_ok();
    match (reply, items(reply), scalar_text(reply)) {
        (Reply::Nil | Reply::NilArray, ..) => Expect::Nil,
        (Reply::Error(text), ..) if is_text(text) => Expect::Error(text.clone()),
        (_, Some(items), _) => Expect::List(items.into_iter().map(expectation).collect()),
        (.., Some(text)) if is_text(&text) => Expect::Scalar(text),
        _ => Expect::exact(reply),
    }
}

/// The two protocols nest pairs differently, and spell scores differently.
fn is_same_in_both(reply: &Reply) -> bool {
    match reply {
        Reply::Bulk(bytes) => str::from_utf8(bytes)
            .ok()
            .is_none_or(|text| text.parse::<i32>().is_ok() || text.parse::<f64>().is_err()),
        other => matches!(other, Reply::Status(_) | Reply::Error(_) | Reply::Int(_) | Reply::Nil),
    }
}
