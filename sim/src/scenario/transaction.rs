//! Following a connection's `MULTI` and `EXEC` from the commands that it sends.

use ttlsim_engine::Bytes;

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
