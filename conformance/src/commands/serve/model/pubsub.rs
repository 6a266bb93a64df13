//! Channels, patterns and the messages that go to their subscribers.

use std::collections::{BTreeMap, BTreeSet};

use ttlsim_engine::{Bytes, Protocol, Reply, commands, glob_matches};

use super::Model;
use super::hosted::{Answer, Hosted, Outcome, command, other_subcommands, subcommand, wrong_arity};
use crate::commands::serve::link::LinkId;
use crate::resp;

pub const COMMANDS: &[Hosted] = &[
    command("SUBSCRIBE", -2, |model, link, args| subscribe(model, link, Kind::Channel, args)),
    command("PSUBSCRIBE", -2, |model, link, args| subscribe(model, link, Kind::Pattern, args)),
    command("UNSUBSCRIBE", -1, |model, link, args| unsubscribe(model, link, Kind::Channel, args)),
    command("PUNSUBSCRIBE", -1, |model, link, args| unsubscribe(model, link, Kind::Pattern, args)),
    command("PUBLISH", 3, |model, _, args| Ok(model.publish(&args[1], &args[2]).into())),
    command("PING", -1, ping),
    subcommand("PUBSUB", "CHANNELS", -2, channels),
    subcommand("PUBSUB", "NUMSUB", -2, count_subscribers),
    subcommand("PUBSUB", "NUMPAT", 2, |model, _, _| {
        Ok(model.subscriptions.of(Kind::Pattern).len().into())
    }),
    other_subcommands("PUBSUB"),
];

/// All that a RESP2 subscriber may send, because it could not tell other replies from messages.
const FOR_SUBSCRIBERS: [&str; 7] =
    ["SUBSCRIBE", "PSUBSCRIBE", "UNSUBSCRIBE", "PUNSUBSCRIBE", "PING", "QUIT", "RESET"];

#[derive(Clone, Copy)]
pub enum Kind {
    Channel,
    Pattern,
}

/// The subscribers of each topic that has any, by [`Kind`].
#[derive(Default)]
pub struct Subscriptions([BTreeMap<Bytes, BTreeSet<LinkId>>; 2]);

impl Subscriptions {
    pub fn of(&self, kind: Kind) -> &BTreeMap<Bytes, BTreeSet<LinkId>> {
        &self.0[kind as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(BTreeMap::is_empty)
    }
}

impl Model {
    /// Returns how many messages that made.
    pub fn publish(&mut self, channel: &Bytes, text: &Bytes) -> usize {
        let direct = self.subscriptions.of(Kind::Channel).get(channel).map(|links| (None, links));
        let patterns = self.subscriptions.of(Kind::Pattern).iter();
        let matching = patterns.filter(|(pattern, _)| glob_matches(pattern, channel));
        let mut count = 0;
        for (pattern, links) in
            direct.into_iter().chain(matching.map(|(it, links)| (Some(it), links)))
        {
            let kind = Reply::bulk(if pattern.is_some() { "pmessage" } else { "message" });
            let words = pattern.into_iter().chain([channel, text]).map(Reply::from);
            let message: Vec<_> = [kind].into_iter().chain(words).collect();
            links.iter().for_each(|&link| self.sessions.post(link, &message));
            count += links.len();
        }
        count
    }

    #[inline]
    pub fn refusal_to_subscriber(
        &self,
        link: LinkId,
        hosted: Option<&Hosted>,
        args: &[Bytes],
    ) -> Option<Reply> {
        if !self.only_listens(link) || FOR_SUBSCRIBERS.iter().any(|name| args[0].is(name)) {
            return None;
        }
        let profile = self.node.profile();
        let name = commands::find_real(&args[0])
            .filter(|real| real.exists_in(profile))?
            .name
            .to_ascii_lowercase();
        if commands::find(&args[0]).is_some_and(|command| !command.takes(profile, args.len())) {
            return Some(wrong_arity(&name));
        }
        let code =
            if name == "exec" { "EXECABORT Transaction discarded because of:" } else { "ERR" };
        Some(Reply::error(format!(
            "{code} Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / \
             RESET are allowed in this context",
            hosted.map_or(name, Hosted::full_name)
        )))
    }

    pub fn unsubscribe_from_all(&mut self, link: LinkId) {
        for kind in [Kind::Channel, Kind::Pattern] {
            while let Some(topic) = self.sessions[link].topics[kind as usize].first().cloned() {
                self.leave(link, kind, &topic);
            }
        }
    }

    fn leave(&mut self, link: LinkId, kind: Kind, topic: &Bytes) {
        let topics = &mut self.subscriptions.0[kind as usize];
        if self.sessions[link].topics[kind as usize].remove(topic)
            && topics.get_mut(topic).is_some_and(|links| links.remove(&link) && links.is_empty())
        {
            topics.remove(topic);
        }
    }

    #[inline]
    fn subscription_count(&self, link: LinkId) -> usize {
        self.sessions[link].topics.iter().map(BTreeSet::len).sum()
    }

    #[inline]
    fn only_listens(&self, link: LinkId) -> bool {
        self.sessions[link].protocol == Protocol::Resp2 && self.subscription_count(link) > 0
    }

    fn confirm(&self, link: LinkId, command: &Bytes, topic: Option<&Bytes>, out: &mut Vec<u8>) {
        let count = self.subscription_count(link);
        let message = [Reply::bulk(command.to_ascii_lowercase()), topic.into(), count.into()];
        resp::encode_push(&message, self.sessions[link].protocol, out);
    }
}

fn subscribe(model: &mut Model, link: LinkId, kind: Kind, args: &[Bytes]) -> Outcome {
    let mut out = Vec::new();
    for topic in &args[1..] {
        model.sessions[link].topics[kind as usize].insert(topic.clone());
        model.subscriptions.0[kind as usize].entry(topic.clone()).or_default().insert(link);
        model.confirm(link, &args[0], Some(topic), &mut out);
    }
    Ok(Answer::Encoded(out))
}

fn unsubscribe(model: &mut Model, link: LinkId, kind: Kind, args: &[Bytes]) -> Outcome {
    let topics = match &args[1..] {
        [] => model.sessions[link].topics[kind as usize].iter().cloned().collect(),
        named => named.to_vec(),
    };
    let mut out = Vec::new();
    if topics.is_empty() {
        model.confirm(link, &args[0], None, &mut out);
    }
    for topic in &topics {
        model.leave(link, kind, topic);
        model.confirm(link, &args[0], Some(topic), &mut out);
    }
    Ok(Answer::Encoded(out))
}

/// Health checks are no part of a recording.
fn ping(model: &mut Model, link: LinkId, args: &[Bytes]) -> Outcome {
    if args.len() > 2 || !model.only_listens(link) {
        return Ok(model.execute(link, args).0.into());
    }
    let text = args.get(1).cloned().unwrap_or_default();
    Ok(Reply::Array(vec![Reply::bulk("pong"), text.into()]).into())
}

fn channels(model: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    let is_wanted = |name: &&Bytes| args.get(2).is_none_or(|pattern| glob_matches(pattern, name));
    Ok(model.subscriptions.of(Kind::Channel).keys().filter(is_wanted).collect::<Reply>().into())
}

fn count_subscribers(model: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    let count = |name| model.subscriptions.of(Kind::Channel).get(name).map_or(0, BTreeSet::len);
    let pairs = args[2..].iter().flat_map(|name| [Reply::from(name), count(name).into()]);
    Ok(pairs.collect::<Reply>().into())
}
