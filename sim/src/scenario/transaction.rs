//! Following a connection's `MULTI` and `EXEC` from the commands that it sends.

use std::collections::HashMap;

use ttlsim_engine::Bytes;

use super::Step;
use super::action::{Action, Change, Client, NodeId};

/// The transaction that one connection has open, if any, with a `T` for each queued command.
#[derive(Clone, Debug)]
pub struct Transaction<T>(Option<Vec<T>>);

/// What a server does with a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sent<T> {
    /// It runs at once.
    Direct(T),
    Queued,
    /// It is `EXEC`, whose reply has an item for each of these.
    Exec(Vec<T>),
}

impl<T> Default for Transaction<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Transaction<T> {
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// Takes in the connection's next command, with what the caller wants to know of it later.
    ///
    /// A command that the server refuses to queue is kept too. `EXEC` then answers with an error, so
    /// no reply is matched with the wrong command.
    pub fn send(&mut self, args: &[Bytes], note: T) -> Sent<T> {
        let (name, is_bare) = (&args[0], args.len() == 1);
        match &mut self.0 {
            None if is_bare && name.is("MULTI") => self.0 = Some(Vec::new()),
            None => {}
            // With arguments `EXEC` is refused, and still ends the transaction.
            Some(_) if name.is("EXEC") => return Sent::Exec(self.0.take().unwrap_or_default()),
            Some(_) if name.is("QUIT") || (is_bare && (name.is("DISCARD") || name.is("RESET"))) => {
                self.0 = None
            }
            Some(_) if name.is("MULTI") || name.is("WATCH") => {}
            Some(queued) => {
                queued.push(note);
                return Sent::Queued;
            }
        }
        Sent::Direct(note)
    }
}

/// The open transactions of all of a scenario's connections.
pub struct Transactions<T>(HashMap<(NodeId, Client), Transaction<T>>);

impl<T> Default for Transactions<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Transactions<T> {
    /// Takes in the scenario's next step, as [`Transaction::send`] does.
    pub fn step(&mut self, action: &Action, note: T) -> Sent<T> {
        match action {
            Action::Call(call) if !self.0.is_empty() || call.args[0].is("MULTI") => {
                let connection = (call.node, call.client.clone());
                let mut transaction = self.0.remove(&connection).unwrap_or_default();
                let sent = transaction.send(&call.args, note);
                self.0.extend(transaction.is_open().then_some((connection, transaction)));
                return sent;
            }
            Action::Change(Change::Stop | Change::Crash, id) => {
                self.0.retain(|key, _| key.0 != *id)
            }
            _ => {}
        }
        Sent::Direct(note)
    }
}

/// For each step, the steps whose commands its reply answers: itself, or for `EXEC` the queued ones.
pub fn answered(steps: &[Step]) -> impl Iterator<Item = Sent<&Step>> {
    let mut transactions = Transactions::default();
    steps.iter().map(move |step| transactions.step(&step.action, step))
}

/// The steps that are queued when the last one sends `EXEC`. It looks back no further than that
/// connection's `EXEC` before, so asking for each of a scenario's transactions takes linear time.
pub fn queued_for_last(steps: &[Step]) -> Vec<&Step> {
    let Some((last, earlier)) = steps.split_last() else { return Vec::new() };
    let ends_one = |step: &Step| {
        step.action.call().zip(last.action.call()).is_some_and(|(call, exec)| {
            call.args[0].is("EXEC") && (call.node, &call.client) == (exec.node, &exec.client)
        })
    };
    match answered(&steps[earlier.iter().rposition(ends_one).unwrap_or(0)..]).last() {
        Some(Sent::Exec(queued)) => queued,
        _ => Vec::new(),
    }
}
