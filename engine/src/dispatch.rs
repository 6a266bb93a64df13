//! From a client's words to a handler, and from what it did to the replication stream.

use crate::commands::{self, Command, Flags, Timing};
use crate::context::{Context, Echo, Origin};
use crate::errors::{self, Fallible, until_nul};
use crate::{Behaviour, Bytes, Reply, Role};

impl Context<'_> {
    /// Handles one request of a client.
    #[inline]
    pub fn serve(&mut self, args: &[Bytes]) -> Reply {
        let reply = self.serve_in_pipeline(args);
        self.finish_tracking();
        reply
    }

    /// The same for a request that others follow at once. What they change is broadcast together.
    #[inline]
    pub fn serve_in_pipeline(&mut self, args: &[Bytes]) -> Reply {
        self.order_pushes_before_reply();
        if self.node.blocking.is_used() {
            self.end_stale_waits();
        }
        let reply = self.dispatch(args);
        self.serve_blocked();
        reply
    }

    /// Refuses, queues or runs a command.
    pub fn dispatch(&mut self, args: &[Bytes]) -> Reply {
        let command = match self.admit(args) {
            Ok(command) => command,
            Err(refusal) => return self.refuse(args, refusal),
        };
        if let Some(transaction) = &mut self.node.clients[self.client].transaction
            && matches!(command.timing, Timing::Queued | Timing::Outside)
        {
            transaction.queued.push((command, args.to_vec()));
            return Reply::Status("QUEUED".into());
        }
        let first = self.effects.propagated.len();
        let reply = self.run(command, args);
        self.close_unit(first);
        reply
    }

    #[inline]
    fn admit(&mut self, args: &[Bytes]) -> Fallible<&'static Command> {
        let profile = self.node.profile;
        let name = args.first().map_or(&[][..], |name| name);
        let Some(mut command) = commands::find_real(name).filter(|row| row.exists_in(profile))
        else {
            return Err(self.unknown_command(name, args));
        };
        if self.serving.is_some() {
            command = command.served_row(args).unwrap_or(command);
        }
        if command.is(Flags::UNMODELLED) {
            return Err(self.unmodelled(command.name));
        }
        if !command.takes(profile, args.len()) {
            if let Some(extension) = command.extended_by {
                self.meets(extension);
            }
            return Err(errors::arity(command.name));
        }
        if command.is(Flags::SCRIPT) {
            self.admit_scripting(command, args)?;
        } else if command.is(Flags::SUBCOMMANDS) {
            self.admit_subcommand(command.name, args)?;
        }
        if command.timing != Timing::Queued && self.node.in_transaction(self.client) {
            self.admit_to_transaction(command)?;
        }
        if self.node.has_memory_limit() {
            self.admit_under_limit(command, args)?;
        }
        if self.is_read_only() && self.is_write(command, args) {
            return Err(errors::read_only());
        }
        if self.node.pause.is_some_and(|pause| pause.may_block(command)) {
            return Err(self.unmodelled("a command that waits for the end of a pause"));
        }
        Ok(command)
    }

    fn admit_to_transaction(&mut self, command: &Command) -> Fallible<()> {
        let refused = match command.timing {
            Timing::NotNested => self.meets(Behaviour::NestingSpoilsTransaction),
            Timing::Outside => !self.meets(Behaviour::SaveIsQueued),
            Timing::Never => return Err(errors::err("Command not allowed inside a transaction")),
            Timing::Queued | Timing::AtOnce => false,
        };
        if !refused {
            return Ok(());
        }
        let named = self.meets(Behaviour::RefusalNamesCommand);
        let name =
            if named { format!(" '{}'", command.name.to_lowercase()) } else { String::new() };
        Err(errors::err(&format!("Command{name} not allowed inside a transaction")))
    }

    pub fn is_read_only(&self) -> bool {
        self.node.role == Role::Replica
            && self.origin == Origin::Client
            && self.node.settings.replica_read_only
    }

    /// A refusal makes the client's later `EXEC` abort. A refusal of `EXEC` ends the transaction.
    #[cold]
    pub fn refuse(&mut self, args: &[Bytes], refusal: Reply) -> Reply {
        if let Some(transaction) = &mut self.node.clients[self.client].transaction {
            transaction.spoiled = true;
        }
        match refusal {
            Reply::Error(why) if args.first().is_some_and(|name| name.is("EXEC")) => {
                self.end_transaction();
                let why = why.strip_prefix(b"ERR ").unwrap_or(&why);
                Reply::error([b"EXECABORT Transaction discarded because of: ", why].concat())
            }
            refusal => refusal,
        }
    }

    #[cold]
    fn unknown_command(&mut self, name: &[u8], args: &[Bytes]) -> Reply {
        const ROOM: usize = 128;
        let clip = |word: &[u8], room: usize| until_nul(&word[..word.len().min(room)]).to_vec();
        if self.meets(Behaviour::TerseUnknownCommand)
            || (args.len() < 2 && self.meets(Behaviour::UnknownCommandOmitsEmptyList))
        {
            return errors::err_with("unknown command '", &clip(name, ROOM), "'");
        }
        let backquoted = self.meets(Behaviour::BackquotedUnknownCommand);
        let (quote, gap): (&[u8], &[u8]) = if backquoted { (b"`", b", ") } else { (b"'", b" ") };
        let mut listed = Vec::new();
        for arg in args.iter().skip(1) {
            if listed.len() < ROOM {
                let arg = clip(arg, ROOM - listed.len());
                listed.extend([quote, &arg, quote, gap].concat());
            }
        }
        let name = clip(name, if backquoted { usize::MAX } else { ROOM });
        let text = [quote, &name, quote, b", with args beginning with: ", &listed].concat();
        errors::err_with("unknown command ", &text, "")
    }

    /// Runs an admitted command, and propagates it if it changed anything.
    #[inline]
    pub fn run(&mut self, command: &'static Command, args: &[Bytes]) -> Reply {
        (self.command, self.echo) = (Some(command), Echo::Nothing);
        self.copied = 0;
        if command.writes
            && let Err(refusal) = self.reserve_for(args)
        {
            return refusal;
        }
        let (Ok(reply) | Err(reply)) = (command.handler)(self, args);
        if self.node.tracking.is_used() {
            self.track_reads(command, args);
        }
        if self.echo == Echo::Verbatim {
            self.effects.propagate(self.db, args.iter().cloned());
        }
        (self.command, self.echo) = (Some(command), Echo::Nothing);
        self.within_limit(reply)
    }

    /// Wraps what was propagated from `first` on in `MULTI` and `EXEC`, if the release does.
    #[inline]
    pub fn close_unit(&mut self, first: usize) {
        let count = self.effects.propagated.len() - first;
        if count == 0 {
            return;
        }
        let is_exec = self.name() == "EXEC";
        if is_exec && self.effects.propagated[first].args[0].is("EXEC") {
            // See `Behaviour::HistoryReadPropagatesExec`.
            return;
        }
        let wrap = if is_exec != (count > 1) && self.meets(Behaviour::OnlyExecIsWrapped) {
            is_exec
        } else {
            let walks = self.command.is_some_and(|command| command.is(Flags::WALKS));
            count > 1 && (!walks || self.meets(Behaviour::ScanIsWrapped))
        };
        if wrap {
            self.effects.wrap_from(first);
        }
    }
}
