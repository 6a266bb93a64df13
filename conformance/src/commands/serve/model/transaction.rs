//! Transactions, which may mix the engine's commands with hosted ones.
//!
//! The engine queues its own commands, and decides whether `EXEC` goes ahead. If hosted commands were
//! queued too, it is asked only for that verdict, and all of them are then run from here in their
//! order. Nothing can come between them, and the clock is not read again.

use ttlsim_engine::{Bytes, Excess, MAX_REPLY, Reply};

use super::Model;
use super::hosted::{Answer, Hosted, Outcome, command, error};
use crate::commands::serve::link::LinkId;
use crate::commands::serve::record::{Caller, Chance};

pub const COMMANDS: &[Hosted] = &[command("MULTI", 1, multi)];

#[derive(Default)]
pub struct Transaction {
    pub queued: Vec<(Option<&'static Hosted>, Vec<Bytes>)>,
    /// For the recording: what the engine has run of it, with what result.
    done: Vec<Vec<Bytes>>,
    replies: Vec<Reply>,
    chance: Option<Chance>,
}

impl Transaction {
    pub fn note(&mut self, args: &[Bytes], reply: &Reply, chance: Chance) {
        self.done.push(args.to_vec());
        self.replies.push(reply.clone());
        self.chance = self.chance.max(Some(chance));
    }
}

fn multi(model: &mut Model, link: LinkId, args: &[Bytes]) -> Outcome {
    let (reply, _) = model.execute(link, args);
    let session = &mut model.sessions[link];
    if model.node.in_transaction(session.client) {
        session.transaction.get_or_insert_default();
    }
    Ok(reply.into())
}

impl Model {
    pub fn answer_in_transaction(
        &mut self,
        link: LinkId,
        hosted: Option<&'static Hosted>,
        args: &[Bytes],
    ) -> Answer {
        let (client, queued) = (self.sessions[link].client, Reply::Status("QUEUED".into()));
        let admit = |hosted: &Hosted| match hosted.name {
            "SHUTDOWN" => Err(error("Command not allowed inside a transaction")),
            _ => hosted.admit(args),
        };
        let reply = match hosted.map(|hosted| (hosted, admit(hosted))) {
            Some((_, Err(refusal))) => {
                self.node.spoil_transaction(client);
                refusal
            }
            Some((hosted, _)) if matches!(hosted.name, "MULTI" | "RESET" | "QUIT") => {
                return hosted.run(self, link, args);
            }
            Some(_) => queued.clone(),
            None if args.len() == 1 && args[0].is("EXEC") => return self.exec(link, args),
            None => self.execute(link, args).0,
        };
        if reply == queued {
            self.transaction(link).queued.push((hosted, args.to_vec()));
        } else if !self.node.in_transaction(client) {
            self.end_transaction(link, &reply);
        }
        reply.into()
    }

    fn exec(&mut self, link: LinkId, args: &[Bytes]) -> Answer {
        let queued = std::mem::take(&mut self.transaction(link).queued);
        let is_mixed = queued.iter().any(|(hosted, _)| hosted.is_some());
        if is_mixed {
            self.node.clear_queued(self.sessions[link].client);
        }
        let (mut verdict, chance) = self.execute(link, args);
        match &mut verdict {
            Reply::Array(_) if is_mixed => {
                let mut out = format!("*{}\r\n", queued.len()).into_bytes();
                for (hosted, args) in queued {
                    let answer = self.run(link, hosted, &args);
                    if out.len() <= MAX_REPLY {
                        answer.encode(self.sessions[link].protocol, &mut out);
                    }
                }
                self.end_transaction(link, &verdict);
                if out.len() > MAX_REPLY {
                    return Reply::error(format!("ERR {}", Excess::Reply(MAX_REPLY))).into();
                }
                return Answer::Encoded(out);
            }
            Reply::Array(replies) => {
                for ((_, args), reply) in queued.iter().zip(replies) {
                    if let Some(what) = unmodelled_in(reply) {
                        *reply = self.unmodelled(&args[0], what);
                    } else if let Some(chance) = chance {
                        self.record(link, args, reply, chance.max(Chance::of_reply_to(&args[0])));
                    }
                }
            }
            // A watched key has changed, which a replay should find too.
            Reply::Nil | Reply::NilArray => {
                let engines = queued.into_iter().filter(|(hosted, _)| hosted.is_none());
                self.transaction(link).done = engines.map(|(_, args)| args).collect();
            }
            _ => {}
        }
        self.end_transaction(link, &verdict);
        verdict.into()
    }

    fn end_transaction(&mut self, link: LinkId, verdict: &Reply) {
        let caller = Caller { link, protocol: self.sessions[link].protocol };
        let ended = self.sessions[link].transaction.take().unwrap_or_default();
        let Some(recorder) = &mut self.recorder else { return };
        let reply = match verdict {
            Reply::Array(_) => Reply::Array(ended.replies),
            Reply::Nil | Reply::NilArray => Reply::Nil,
            _ => return recorder.unwatch(link),
        };
        recorder.transaction(caller, &ended.done, &reply, ended.chance.unwrap_or(Chance::None));
    }

    fn transaction(&mut self, link: LinkId) -> &mut Transaction {
        self.sessions[link].transaction.get_or_insert_default()
    }
}

/// What the engine's refusal says that it does not model.
fn unmodelled_in(reply: &Reply) -> Option<String> {
    let Reply::Error(text) = reply else { return None };
    Some(
        String::from_utf8_lossy(text.strip_prefix(b"ERR the engine does not model ")?).into_owned(),
    )
}
