//! Telling a real server's replies from the messages that it sends unasked.

use ttlsim_engine::commands::{self, Flags};
use ttlsim_engine::{Bytes, Reply};

use crate::resp::{self, Decoder, Frame};

/// Follows what a server sends on one connection.
#[derive(Default)]
pub struct Replies {
    decoder: Decoder,
    /// Whether the last request has one reply, which is still to come.
    pub is_awaited: bool,
    /// Whether it is a monitor or a RESP2 subscriber, whose replies cannot be told from its messages.
    is_listening: bool,
}

impl Replies {
    /// Notes a request that is about to be sent.
    pub fn expect(&mut self, request: &[Bytes]) {
        self.is_awaited = !self.is_listening
            && !commands::is(&request[0], Flags::SUBSCRIBES | Flags::FROM_REPLICA);
        self.is_listening |= request[0].is("MONITOR");
    }

    /// Gives how many of the bytes can be passed on, and the awaited reply if it ends among them.
    pub fn read(&mut self, input: &[u8]) -> (usize, Option<Reply>) {
        let (mut rest, mut awaited) = (input, None);
        loop {
            match self.decoder.decode(&mut rest) {
                Ok(Some(Frame::Reply(reply))) if std::mem::take(&mut self.is_awaited) => {
                    awaited = Some(reply)
                }
                Ok(Some(Frame::Reply(reply))) => self.listen(&reply),
                Ok(Some(Frame::Push(_))) => {}
                Ok(None) => return (input.len() - rest.len(), awaited),
                Err(_) => {
                    *self = Self { is_listening: true, ..Self::default() };
                    return (input.len(), awaited);
                }
            }
        }
    }

    fn listen(&mut self, message: &Reply) {
        match resp::items(message) {
            [Reply::Bulk(kind), _, Reply::Int(topics)] if kind.ends_with(b"subscribe") => {
                self.is_listening = *topics > 0
            }
            _ => self.is_listening &= *message != Reply::Status("RESET".into()),
        }
    }
}
