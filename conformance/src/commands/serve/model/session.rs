//! The connections to the engine, and the messages that wait for them.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use ttlsim_engine::{Bytes, ClientId, Protocol, Reply};

use super::connection::Labels;
use super::transaction::Transaction;
use crate::commands::serve::link::{BACKLOG, LinkId, Links};
use crate::resp;

/// What is known of one connection.
pub struct Session {
    pub client: ClientId,
    /// Its `CLIENT ID`, which unlike the link's is never used again.
    pub id: i64,
    pub peer: SocketAddr,
    pub protocol: Protocol,
    pub labels: Labels,
    /// By [`Kind`](super::pubsub::Kind).
    pub topics: [BTreeSet<Bytes>; 2],
    pub transaction: Option<Transaction>,
    /// Messages for it, which are sent after the reply to the running command.
    mail: Vec<u8>,
}

#[derive(Default)]
pub struct Sessions {
    by_link: Vec<Option<Session>>,
    with_mail: Vec<LinkId>,
}

impl Sessions {
    pub fn open(&mut self, link: LinkId, client: ClientId, id: i64, peer: SocketAddr) {
        let (protocol, labels, topics, transaction, mail) = Default::default();
        self.by_link.resize_with(self.by_link.len().max(link + 1), || None);
        self.by_link[link] =
            Some(Session { client, id, peer, protocol, labels, topics, transaction, mail });
    }

    pub fn close(&mut self, link: LinkId) {
        self.by_link[link] = None;
    }

    /// Adds a message to a session's mail.
    pub fn post(&mut self, link: LinkId, message: &[Reply]) {
        if self[link].mail.is_empty() {
            self.with_mail.push(link);
        }
        // With more than this it is about to be dropped.
        let session = &mut self[link];
        if session.mail.len() <= BACKLOG {
            resp::encode_push(message, session.protocol, &mut session.mail);
        }
    }

    /// Sends the mail. A subscriber that has fallen too far behind is dropped, as on Redis.
    #[inline]
    pub fn deliver(&mut self, links: &mut Links) {
        while let Some(id) = self.with_mail.pop() {
            let (link, mail) = (&mut links[id], std::mem::take(&mut self[id].mail));
            if link.output.waiting() + mail.len() > BACKLOG {
                link.abandon();
            } else if !link.is_closing() {
                link.output.back().extend(mail);
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Session> {
        self.by_link.iter().flatten()
    }
}

impl std::ops::Index<LinkId> for Sessions {
    type Output = Session;

    #[inline]
    fn index(&self, link: LinkId) -> &Session {
        self.by_link[link].as_ref().expect("an open link has a session")
    }
}

impl std::ops::IndexMut<LinkId> for Sessions {
    #[inline]
    fn index_mut(&mut self, link: LinkId) -> &mut Session {
        self.by_link[link].as_mut().expect("an open link has a session")
    }
}
