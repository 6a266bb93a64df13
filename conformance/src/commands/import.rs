//! `ttlsim import`: a capture as a scenario, written as it is read.

mod clients;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ttlsim_engine::commands::find_real;
use ttlsim_engine::{Bytes, Db, Protocol, Span, UnixMs};
use ttlsim_sim::scenario::action::Action;
use ttlsim_sim::scenario::topology::CLOCK_RANGE;

use self::clients::Clients;
use crate::capture::{self, Command, Entry, Format, Omissions, Place, Scripts};
use crate::exit::{Error, Exit};
use crate::output::terminal::{self, count, inert, note};
use crate::traffic::{self, Draft, Omission};

/// The scenario is written out in pieces of this size.
const PIECE: usize = 1 << 16;

/// An AOF without timestamps is replayed from this long before its earliest deadline.
const LEAD: Span = Span::secs(1);

#[derive(clap::Args)]
#[command(
    after_help = "The scenario goes to standard output: ttlsim import monitor.log > traffic.yaml"
)]
pub struct Args {
    /// MONITOR output, a redis-cli script, an AOF or its folder or manifest; `-` is standard input
    #[arg(value_name = "CAPTURE")]
    capture: PathBuf,
}

#[derive(Default)]
struct Import {
    /// It is begun at the first step, when the time is known if the capture has any.
    draft: Option<Draft>,
    /// The time of the last step, and what the capture has said since.
    clock: Option<UnixMs>,
    time: Option<UnixMs>,
    earliest_deadline: Option<UnixMs>,
    clients: Clients,
    commands: usize,
    omissions: Omissions,
    /// Those omissions that a draft has not yet been told of.
    untold: Vec<Omission>,
    protocol: Protocol,
    write_error: Option<io::Error>,
}

pub fn main(args: &Args) -> Result<Exit, Error> {
    let mut import = Import::default();
    if args.capture == Path::new("-") {
        // Ctrl-C ends the program that feeds us too, and the scenario is then finished as at any end of input.
        let mut is_second = false;
        let _ = ctrlc::set_handler(move || {
            _ = std::mem::replace(&mut is_second, true).then(|| std::process::exit(130))
        });
    }
    let read =
        capture::read(&args.capture, Scripts::Whole, &mut |entry, place| import.take(entry, place));
    import.omissions.report();
    if let Some(draft) = &mut import.draft {
        if read.is_err() {
            draft.leave_out(&Omission::that_matters(
                "later traffic",
                "the capture could not be read",
            ));
        }
        if let (Ok(Format::Aof), None, Some(deadline)) =
            (&read, import.clock, import.earliest_deadline)
        {
            draft.set_clock((deadline - LEAD).clamp(*CLOCK_RANGE.start(), *CLOCK_RANGE.end()));
        }
        import.untold.iter().for_each(|omission| _ = draft.leave_out(omission));
        draft.set_protocol(import.protocol);
        let end = draft.take() + &draft.trailer();
        import.write(&end);
    }
    if let Some(error) = import.write_error {
        return Err(Error::usage(format!("cannot write to standard output: {error}")));
    }
    let (format, name) = (read?, inert(&args.capture.to_string_lossy()));
    let Some(draft) = import.draft.filter(|_| import.commands > 0) else {
        return Err(Error {
            exit: Exit::Nothing,
            message: format!("{name} has no command that a scenario can hold"),
        });
    };
    if format == Format::Aof && import.clock.is_none() {
        note("the AOF has no timestamps, so no time passes. `aof-timestamp-enabled yes` adds them");
    }
    let (commands, clients) =
        (count(import.commands, "command"), count(import.clients.len(), "client"));
    terminal::eprintln!(
        "imported {commands} of {clients} from {format}, in {}",
        count(draft.steps(), "step")
    );
    if draft.is_whole() {
        return Ok(Exit::Ok);
    }
    note(
        "a replay may go otherwise than the traffic did, so it never passes: see the scenario's `left_out`",
    );
    Ok(Exit::Incomplete)
}

impl Import {
    /// Returns whether there is use for more.
    fn take(&mut self, entry: Entry, place: &Place) -> bool {
        match entry {
            Entry::Time(time) => self.time = Some(time),
            Entry::Wait(span) if span > Span::ZERO => {
                self.draft().push(&[Action::Advance(span).into()])
            }
            Entry::Wait(_) => {}
            Entry::Omitted(omission) => self.omit(omission, place),
            Entry::Command(command) => self.command(command, place),
        }
        let Some(draft) = &mut self.draft else { return true };
        if draft.is_full() {
            self.omissions.count(Draft::overflow(), place);
            return false;
        } else if draft.unwritten().len() > PIECE {
            let piece = draft.take();
            self.write(&piece);
        }
        self.write_error.is_none()
    }

    fn command(&mut self, command: Command, place: &Place) {
        if matches!(&command.args[..], [hello, version, ..] if hello.is("HELLO") && version.is("3"))
        {
            self.protocol = Protocol::Resp3;
        }
        let beyond = || {
            Omission::that_matters("a command beyond database 15", "a scenario has 16 databases")
        };
        if let Some(omission) =
            traffic::omission(&command.args).or_else(|| (command.db.0 >= Db::COUNT).then(beyond))
        {
            return self.omit(omission, place);
        }
        if self.time.is_none() {
            self.earliest_deadline =
                self.earliest_deadline.into_iter().chain(deadline_in(&command.args)).min();
        }
        let (is_begun, clock, time) = (self.draft.is_some(), self.clock, self.time);
        let passage = match clock.zip(time).map(|(clock, time)| time - clock) {
            Some(span) if span > Span::ZERO => Some(Action::Advance(span)),
            Some(by) if by < Span::ZERO => Some(Action::Jump { node: None, by }),
            _ => None,
        };
        let mut steps = Vec::from_iter(passage.map(Into::into));
        self.clients.add_steps(command, &mut steps);
        let draft = self.draft();
        time.filter(|_| is_begun && clock.is_none())
            .into_iter()
            .for_each(|time| draft.set_clock(time));
        draft.push(&steps);
        self.commands += usize::from(!draft.is_full());
        self.clock = time;
    }

    fn omit(&mut self, omission: Omission, place: &Place) {
        match &mut self.draft {
            Some(draft) => _ = draft.leave_out(&omission),
            None if omission.matters && !self.untold.contains(&omission) => {
                self.untold.push(omission.clone())
            }
            None => {}
        }
        self.omissions.count(omission, place);
    }

    fn draft(&mut self) -> &mut Draft {
        self.draft
            .get_or_insert_with(|| Draft::new("Imported by ttlsim import.".to_owned(), self.time))
    }

    fn write(&mut self, text: &str) {
        let mut out = io::stdout().lock();
        if self.write_error.is_none() {
            self.write_error = out.write_all(text.as_bytes()).and_then(|()| out.flush()).err();
        }
    }
}

/// The Unix time that a command names as a deadline.
fn deadline_in(args: &[Bytes]) -> Option<UnixMs> {
    let roles = find_real(&args[0])?.roles(args);
    let (role, word) = roles
        .iter()
        .zip(args)
        .find_map(|(role, word)| Some((role.filter(|it| it.is_absolute())?, word)))?;
    Some(UnixMs(word.to_string().parse::<i64>().ok()?.checked_mul(role.millis()?)?))
}
