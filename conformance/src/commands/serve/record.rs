//! The engine's traffic, written as a scenario.
//!
//! The file is a whole scenario after every write, and each write comes before the replies that it
//! records are sent. So however the process ends, the file replays all that any client was told.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use ttlsim_engine::server::{Chance, Ran, Trace};
use ttlsim_engine::{Bytes, Db, Profile, Protocol, Reply, UnixMs};
use ttlsim_sim::scenario::action::{Action, Call, Client};
use ttlsim_sim::scenario::checks::Checks;
use ttlsim_sim::scenario::expect::{Expect, items, scalar_text};
use ttlsim_sim::scenario::read::{MAX_FILE_BYTES, MAX_STEPS};
use ttlsim_sim::scenario::{Choice, Scenario, Setup, Step, write};

use super::link::LinkId;
use super::note;
use crate::exit::{Error, Exit};
use crate::output::terminal::count;

const FULL: &str = "the recording stops here: a scenario holds at most a million steps and 16 MiB";

/// Leaves room for the comment that says the file is full.
const ROOM: usize = MAX_FILE_BYTES - 2 * FULL.len();

pub struct Recorder {
    path: PathBuf,
    file: File,
    profile: Profile,
    unwritten: String,
    written: usize,
    steps: u64,
    /// The first caller's, which is the whole scenario's.
    protocol: Option<Protocol>,
    /// Where the header's digit for it stands in the file.
    protocol_offset: u64,
    /// The links that have a client's name, in the order that they got it.
    clients: Vec<LinkId>,
    watching: BTreeSet<LinkId>,
    /// Whether replies are still independent of chance, and so are written as checks.
    checking: bool,
    left_out: BTreeSet<String>,
    stopped: bool,
}

impl Recorder {
    pub fn create(path: &Path, profile: Profile, start: UnixMs) -> Result<Self, Error> {
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let file = folder.and_then(|()| File::create_new(path)).map_err(|error| {
            Error::usage(format!("cannot record to {}, which must be new: {error}", path.display()))
        })?;
        let header = write::header(&Scenario {
            description: format!("Recorded by ttlsim serve, with --profile {profile}."),
            errors_allowed: true,
            setup: Setup { clock: start, ..Setup::default() },
            ..Scenario::default()
        });
        let before = format!("{}protocol: ", header.trim_end_matches("steps:\n"));
        let mut recorder = Self {
            path: path.to_owned(),
            file,
            profile,
            unwritten: format!("{before}{}\nsteps:\n", Protocol::default().word()),
            written: 0,
            steps: 0,
            protocol: None,
            protocol_offset: before.len() as u64,
            clients: Vec::new(),
            watching: BTreeSet::new(),
            checking: true,
            left_out: BTreeSet::new(),
            stopped: false,
        };
        // A scenario needs a step and a check, even if no client ever comes.
        let empty =
            command(Client::default(), &["DBSIZE".into()], Some(expectation(&0_i64.into())));
        recorder.append(&[empty]);
        recorder.write().map_err(|error| Error::usage(recorder.cannot_write(&error)))?;
        Ok(recorder)
    }

    pub fn clock(&mut self, action: &Action, chance: Chance) {
        self.append(&[action.clone().into()]);
        self.allow_for(chance);
    }

    pub fn record(&mut self, trace: Trace) {
        match trace {
            Trace::Ran(ran) => self.calls(&ran),
            Trace::Discarded(link) => self.unwatch(link),
            Trace::Reset(link, selected) => self.reset(link, selected),
            Trace::WaitCutShort if std::mem::take(&mut self.checking) => {
                self.add("  # A blocked client left or was unblocked here, so later replies are not checks.\n", 0);
            }
            Trace::WaitCutShort => {}
            Trace::Unmodelled { name, changed_state } => {
                self.leave_out(&name);
                self.allow_for(if changed_state { Chance::State } else { Chance::None });
            }
        }
    }

    /// A transaction is written in one piece when it ends. Until then it has done nothing.
    fn calls(&mut self, ran: &Ran) {
        let Some((last, unchecked)) = ran.commands.split_last() else { return };
        if last[0].is("WATCH") {
            self.watching.insert(ran.connection);
        } else if !unchecked.is_empty() {
            self.watching.remove(&ran.connection);
        }
        let (client, check) = (self.client(ran.connection), self.check(ran));
        let steps = unchecked.iter().map(|args| command(client.clone(), args, None));
        self.append(&Vec::from_iter(steps.chain([command(client.clone(), last, check)])));
        self.allow_for(ran.chance);
    }

    /// The connection no longer watches any key.
    fn unwatch(&mut self, link: LinkId) {
        if self.watching.remove(&link) {
            let step = command(self.client(link), &["UNWATCH".into()], None);
            self.append(&[step]);
        }
    }

    /// Undoes a connection's state, so that the next can reuse its name. A replay then needs only
    /// as many connections as were open at once.
    fn reset(&mut self, link: LinkId, selected: Db) {
        self.unwatch(link);
        if selected != Db(0) {
            let step = command(self.client(link), &["SELECT".into(), "0".into()], None);
            self.append(&[step]);
        }
    }

    /// Notes a command that the engine refused as not modelled. Its arguments may be secret.
    fn leave_out(&mut self, name: &Bytes) {
        let name = String::from_utf8_lossy(name).to_ascii_uppercase();
        if self.left_out.insert(name.clone()) {
            self.add(
                &format!("  # Left out, here and later: uses of {name} that are not modelled.\n"),
                0,
            );
        }
    }

    pub fn flush(&mut self) {
        if let Err(error) = self.write() {
            let _ = self.file.set_len(self.written as u64);
            self.unwritten.clear();
            self.stopped = true;
            note(self.cannot_write(&error));
        }
    }

    pub fn finish(mut self) -> Exit {
        self.flush();
        let (path, steps) = (self.path.display().to_string(), count(self.steps as usize, "step"));
        let replay = format!("ttlsim run {} --profile {}", shell_words::quote(&path), self.profile);
        let replay = crate::output::terminal::inert(&replay);
        let _ = writeln!(io::stdout(), "recorded {steps}: `{replay}` replays them");
        if self.stopped { Exit::Incomplete } else { Exit::Ok }
    }

    fn client(&mut self, link: LinkId) -> Client {
        let place = self.clients.iter().position(|&known| known == link).unwrap_or_else(|| {
            self.clients.push(link);
            self.clients.len() - 1
        });
        if place == 0 { Client::default() } else { Client(format!("c{}", place + 1).into()) }
    }

    fn check(&mut self, &Ran { protocol, ref reply, chance, .. }: &Ran) -> Option<Expect> {
        if self.protocol.is_none() && self.set_protocol(protocol).is_err() {
            self.protocol = Some(Protocol::default());
        }
        let replayed_alike = self.protocol == Some(protocol) || is_same_in_both(reply);
        (self.checking && chance == Chance::None && replayed_alike).then(|| expectation(reply))
    }

    fn set_protocol(&mut self, protocol: Protocol) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.protocol_offset))?;
        self.file.write_all(protocol.word().as_bytes())?;
        self.protocol = Some(protocol);
        self.file.seek(SeekFrom::End(0)).map(drop)
    }

    fn allow_for(&mut self, chance: Chance) {
        if chance == Chance::State && std::mem::take(&mut self.checking) {
            self.add("  # From here on replies may depend on chance, so they are not checks.\n", 0);
        }
    }

    fn append(&mut self, steps: &[Step]) {
        if !self.stopped {
            self.add(&steps.iter().map(write::step).collect::<String>(), steps.len() as u64);
        }
    }

    fn add(&mut self, text: &str, steps: u64) {
        if self.stopped {
            return;
        }
        let size = self.written + self.unwritten.len() + text.len();
        if size > ROOM || self.steps + steps > MAX_STEPS {
            self.stopped = true;
            self.unwritten += &format!("  # Later traffic is missing: {FULL}.\n");
            return note(format!("{}: {FULL}", self.path.display()));
        }
        self.unwritten += text;
        self.steps += steps;
    }

    fn write(&mut self) -> io::Result<()> {
        self.file.write_all(self.unwritten.as_bytes())?;
        self.written += self.unwritten.len();
        self.unwritten.clear();
        Ok(())
    }

    fn cannot_write(&self, error: &io::Error) -> String {
        format!("the recording stops here: cannot write {}: {error}", self.path.display())
    }
}

fn command(client: Client, args: &[Bytes], check: Option<Expect>) -> Step {
    let call = Call { node: Default::default(), client, args: args.to_vec(), takes: None };
    let checks = check.map(|reply| Box::new(Checks { reply: Some(reply), ..Checks::default() }));
    Step { checks, ..Action::Call(call).into() }
}

/// The check as a person would write it. Only `exactly` can hold bytes that are not text.
fn expectation(reply: &Reply) -> Expect {
    let is_text = |bytes: &Bytes| str::from_utf8(bytes).is_ok();
    match (reply, items(reply), scalar_text(reply)) {
        (Reply::Nil | Reply::NilArray, ..) => Expect::Nil,
        (Reply::Error(text), ..) if is_text(text) => Expect::Error(text.clone()),
        (_, Some(items), _) => Expect::List(items.into_iter().map(expectation).collect()),
        (.., Some(text)) if is_text(&text) => Expect::Scalar(text),
        _ => Expect::exact(reply),
    }
}

/// The two protocols nest pairs differently, and spell scores differently.
fn is_same_in_both(reply: &Reply) -> bool {
    match reply {
        Reply::Bulk(bytes) => str::from_utf8(bytes)
            .ok()
            .is_none_or(|text| text.parse::<i32>().is_ok() || text.parse::<f64>().is_err()),
        other => matches!(other, Reply::Status(_) | Reply::Error(_) | Reply::Int(_) | Reply::Nil),
    }
}
