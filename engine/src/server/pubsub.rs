//! Channels, patterns and the messages that go to their subscribers.

use std::collections::{BTreeMap, BTreeSet};

use self::TopicType::{Channel, Pattern};
use super::{other_subcommand, served};
use crate::commands::{self, Command, Flags};
use crate::context::Context;
use crate::errors::{self, Fallible};
use crate::{Bytes, ClientId, Reply, encode, glob_matches};

pub const COMMANDS: &[Command] = &[
    served("SUBSCRIBE", -2, |cx, args| subscribe(cx, Channel, args)).with(Flags::SUBSCRIBER),
    served("PSUBSCRIBE", -2, |cx, args| subscribe(cx, Pattern, args)).with(Flags::SUBSCRIBER),
    served("UNSUBSCRIBE", -1, |cx, args| unsubscribe(cx, Channel, args)).with(Flags::SUBSCRIBER),
    served("PUNSUBSCRIBE", -1, |cx, args| unsubscribe(cx, Pattern, args)).with(Flags::SUBSCRIBER),
    served("PUBLISH", 3, |cx, args| Ok(cx.publish(&args[1], &args[2]).into())),
    served("PING", -1, ping).with(Flags::SUBSCRIBER),
    served("PUBSUB|CHANNELS", -2, channels),
    served("PUBSUB|NUMSUB", -2, count_subscribers),
    served("PUBSUB|NUMPAT", 2, |cx, _| Ok(cx.subscribers(Pattern).len().into())),
    // Nobody can subscribe to a shard channel.
    served("PUBSUB|SHARDCHANNELS", -2, |_, _| Ok(Reply::Array(Vec::new()))),
    served("PUBSUB|SHARDNUMSUB", -2, |_, args| {
        Ok(args[2..].iter().flat_map(|channel| [channel.into(), Reply::Int(0)]).collect())
    }),
    served("PUBSUB", -2, other_subcommand),
];

#[derive(Clone, Copy)]
pub enum TopicType {
    Channel,
    Pattern,
}

type Subscribers = BTreeMap<Bytes, BTreeSet<ClientId>>;

#[derive(Default)]
pub struct Subscriptions {
    /// The subscribers of each topic that has any, by [`TopicType`].
    pub topics: [Subscribers; 2],
    /// Encoded messages, which are sent after the reply to the running command.
    pub mail: BTreeMap<ClientId, Vec<u8>>,
}

impl Context<'_> {
    /// Returns how many messages that made.
    pub(super) fn publish(&mut self, channel: &Bytes, text: &Bytes) -> usize {
        let Some(serving) = &mut self.serving else { return 0 };
        let Subscriptions { topics: [channels, patterns], mail } = &mut serving.subscriptions;
        let direct = channels.get(channel).map(|clients| (None, clients));
        let matching = patterns.iter().filter(|(pattern, _)| glob_matches(pattern, channel));
        let mut count = 0;
        for (pattern, clients) in direct.into_iter().chain(matching.map(|(p, to)| (Some(p), to))) {
            let kind = Reply::bulk(if pattern.is_some() { "pmessage" } else { "message" });
            let words = pattern.into_iter().chain([channel, text]).map(Reply::from);
            let message: Vec<_> = [kind].into_iter().chain(words).collect();
            for &client in clients {
                let mail = mail.entry(client).or_default();
                if mail.len() <= serving.host.backlog {
                    encode::push(&message, self.node.clients[client].protocol, mail);
                }
            }
            count += clients.len();
        }
        count
    }

    /// A RESP2 subscriber may send few commands, because it could not tell replies from messages.
    #[inline]
    pub(super) fn refusal_to_subscriber(&mut self, args: &[Bytes]) -> Option<Reply> {
        if !self.only_listens() || self.node.in_transaction(self.client) {
            return None;
        }
        let profile = self.node.profile;
        let real = commands::find_real(&args[0]).filter(|row| row.exists_in(profile))?;
        let command = real.served_row(args).unwrap_or(real);
        if command.is(Flags::SUBSCRIBER) {
            return None;
        } else if !real.takes(profile, args.len()) {
            return Some(errors::arity(real.name));
        }
        let name = command.name.to_ascii_lowercase();
        let code =
            if name == "exec" { "EXECABORT Transaction discarded because of:" } else { "ERR" };
        Some(Reply::error(format!(
            "{code} Can't execute '{name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / \
             RESET are allowed in this context"
        )))
    }

    pub(super) fn unsubscribe_from_all(&mut self) {
        for kind in [Channel, Pattern] {
            while let Some(topic) = self.session().topics[kind as usize].first().cloned() {
                self.leave(kind, &topic);
            }
        }
    }

    #[inline]
    pub(super) fn any_subscriber(&mut self) -> bool {
        self.serving().subscriptions.topics.iter().any(|topics| !topics.is_empty())
    }

    fn subscribers(&mut self, kind: TopicType) -> &mut Subscribers {
        &mut self.serving().subscriptions.topics[kind as usize]
    }

    fn leave(&mut self, kind: TopicType, topic: &Bytes) {
        self.session().topics[kind as usize].remove(topic);
        let (client, topics) = (self.client, self.subscribers(kind));
        if topics.get_mut(topic).is_some_and(|all| all.remove(&client) && all.is_empty()) {
            topics.remove(topic);
        }
    }

    fn subscription_count(&mut self) -> usize {
        self.session().topics.iter().map(BTreeSet::len).sum()
    }

    #[inline]
    fn only_listens(&mut self) -> bool {
        self.any_subscriber() && !self.speaks_resp3() && self.subscription_count() > 0
    }

    fn confirm(&mut self, topic: Option<&Bytes>) {
        let name = Reply::bulk(self.name().to_ascii_lowercase());
        let message = [name, topic.into(), self.subscription_count().into()];
        encode::push(&message, self.protocol(), &mut self.serving().out);
    }
}

fn subscribe(cx: &mut Context, kind: TopicType, args: &[Bytes]) -> Fallible {
    let client = cx.client;
    for topic in &args[1..] {
        cx.session().topics[kind as usize].insert(topic.clone());
        cx.subscribers(kind).entry(topic.clone()).or_default().insert(client);
        cx.confirm(Some(topic));
    }
    Ok(cx.answered())
}

fn unsubscribe(cx: &mut Context, kind: TopicType, args: &[Bytes]) -> Fallible {
    let topics = match &args[1..] {
        [] => cx.session().topics[kind as usize].iter().cloned().collect(),
        named => named.to_vec(),
    };
    if topics.is_empty() {
        cx.confirm(None);
    }
    for topic in &topics {
        cx.leave(kind, topic);
        cx.confirm(Some(topic));
    }
    Ok(cx.answered())
}

fn ping(cx: &mut Context, args: &[Bytes]) -> Fallible {
    if args.len() > 2 || !cx.only_listens() {
        return commands::ping(cx, args);
    }
    Ok(Reply::Array(vec![Reply::bulk("pong"), args.get(1).cloned().unwrap_or_default().into()]))
}

fn channels(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let is_wanted = |name: &&Bytes| args.get(2).is_none_or(|pattern| glob_matches(pattern, name));
    Ok(cx.subscribers(Channel).keys().filter(is_wanted).collect())
}

fn count_subscribers(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let channels = cx.subscribers(Channel);
    let count = |name| channels.get(name).map_or(0, BTreeSet::len);
    Ok(args[2..].iter().flat_map(|name| [Reply::from(name), count(name).into()]).collect())
}
