//! A scenario's clients for those of a capture.
//!
//! A capture does not say when a connection closes, and an application may open one for each request. So
//! there is a fixed number of names, and a new connection takes the one that has been idle the longest.

use ttlsim_engine::commands::may_block;
use ttlsim_engine::{Bytes, Db};
use ttlsim_sim::scenario::Step;
use ttlsim_sim::scenario::action::Client;
use ttlsim_sim::scenario::transaction::Transaction;

use crate::capture::Command;
use crate::target::class::is_any;
use crate::traffic;

const MOST: usize = 64;

#[derive(Default)]
pub struct Clients {
    all: Vec<Connection>,
    commands: u64,
}

#[derive(Default)]
struct Connection {
    name: Client,
    address: Bytes,
    db: Db,
    transaction: Transaction<()>,
    is_watching: bool,
    may_be_blocked: bool,
    /// How many commands came before its last.
    last_used: u64,
}

impl Clients {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn add_steps(&mut self, Command { client, db, args }: Command, steps: &mut Vec<Step>) {
        let known = self.all.iter().position(|connection| connection.address == client);
        let place = known.unwrap_or_else(|| self.free_place());
        let connection = &mut self.all[place];
        if known.is_none() {
            connection.address = client;
            if connection.transaction.is_open() {
                connection.send(vec!["DISCARD".into()], steps);
            } else if connection.is_watching {
                connection.send(vec!["UNWATCH".into()], steps);
            }
        }
        if std::mem::replace(&mut connection.db, db) != db {
            connection.send(vec!["SELECT".into(), i64::from(db.0).into()], steps);
        }
        connection.send(args, steps);
        self.commands += 1;
        connection.last_used = self.commands;
    }

    fn free_place(&mut self) -> usize {
        if self.all.len() < MOST {
            self.all.push(Connection {
                name: traffic::client(self.all.len()),
                ..Connection::default()
            });
        }
        let need = |it: &Connection| {
            (it.may_be_blocked, it.is_watching || it.transaction.is_open(), it.last_used)
        };
        (0..self.all.len()).min_by_key(|&place| need(&self.all[place])).expect("there is a name")
    }
}

impl Connection {
    fn send(&mut self, args: Vec<Bytes>, steps: &mut Vec<Step>) {
        self.transaction.send(&args, ());
        self.is_watching =
            args[0].is("WATCH") || (self.is_watching && !is_any(&args, "DISCARD EXEC UNWATCH"));
        self.may_be_blocked = may_block(&args);
        steps.push(traffic::step(&self.name, args));
    }
}
