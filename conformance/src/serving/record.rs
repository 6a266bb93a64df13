//! A served server's traffic, written to a file as a scenario.
//!
//! The file is a whole scenario after every write, and each write comes before the replies that it
//! records are sent. So however the process ends, the file replays all that any client was told.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use ttlsim_engine::UnixMs;
use ttlsim_engine::server::{Chance, Trace};
use ttlsim_sim::scenario::Step;
use ttlsim_sim::scenario::action::{Action, Client};
use ttlsim_sim::scenario::expect::Expect;

use super::lockstep::Observer;
use super::scribe::{Scribe, checked};
use crate::exit::{Error, Exit};
use crate::output::terminal::{self, count, note};
use crate::traffic::{self, Draft, Omission};

/// A recording is followed by this many spaces, which keep the room that it needs to say that the disk is full.
const RESERVE: usize = 80;
const DISK_FULL: &str = "later traffic (the file could not be written)";

pub struct Recorder {
    path: PathBuf,
    file: File,
    /// The option with which `ttlsim run` replays it.
    replay: String,
    draft: Draft,
    scribe: Scribe,
    /// Where the steps end in the file, and the trailer that follows them there.
    written: u64,
    trailer: String,
    has_failed: bool,
}

impl Recorder {
    /// Replies are written as checks if they are `exact`, which they are not when a server has its own clock.
    pub fn create(path: &Path, replay: String, start: UnixMs, exact: bool) -> Result<Self, Error> {
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let file = folder.and_then(|()| File::create_new(path)).map_err(|error| {
            Error::usage(format!("cannot record to {}, which must be new: {error}", path.display()))
        })?;
        let mut scribe = Scribe::default();
        scribe.is_checking = exact;
        let draft = Draft::new(format!("Recorded by ttlsim serve, with {replay}."), Some(start));
        let (path, trailer) = (path.to_owned(), String::new());
        let mut recorder =
            Self { path, file, replay, draft, scribe, written: 0, trailer, has_failed: false };
        // A scenario needs a step and a check, even if no client ever comes.
        let count = traffic::step(&Client::default(), vec!["DBSIZE".into()]);
        recorder.append(&[checked(count, Expect::Scalar("0".into()))]);
        recorder.write().map_err(|error| Error::usage(recorder.cannot_write(&error)))?;
        Ok(recorder)
    }

    /// Removes the file of a recording whose server did not start.
    pub fn discard(path: &Path) {
        let _ = std::fs::remove_file(path);
    }

    pub fn allow_for(&mut self, chance: Chance) {
        if chance == Chance::State && std::mem::take(&mut self.scribe.is_checking) {
            self.draft
                .comment("From here on replies may depend on chance, so they are not checks.");
        }
    }

    fn append(&mut self, steps: &[Step]) {
        let was_full = self.draft.is_full();
        self.draft.push(steps);
        if self.draft.is_full() && !was_full {
            note(format!(
                "{}: the recording stops here: {}",
                self.path.display(),
                Draft::overflow().why
            ));
        }
    }

    /// One write replaces the old trailer with the new steps and the new trailer.
    fn write(&mut self) -> io::Result<()> {
        let trailer = self.draft.trailer();
        if self.draft.unwritten().is_empty() && trailer == self.trailer {
            return Ok(());
        }
        let steps = self.draft.take();
        self.write_end(&format!("{steps}{trailer}{:RESERVE$}", ""))?;
        (self.written, self.trailer) = (self.written + steps.len() as u64, trailer);
        Ok(())
    }

    fn write_end(&mut self, text: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.written))?;
        self.file.write_all(text.as_bytes())
    }

    /// Ends the file after the steps that it has, with this trailer.
    fn close(&mut self, trailer: &str) -> io::Result<()> {
        self.write_end(trailer)?;
        self.file.set_len(self.written + trailer.len() as u64)
    }

    fn cannot_write(&self, error: &io::Error) -> String {
        format!("the recording stops here: cannot write {}: {error}", self.path.display())
    }
}

impl Observer for Recorder {
    fn trace(&mut self, trace: Trace) {
        let steps = self.scribe.steps(&trace);
        self.draft.set_protocol(self.scribe.protocol.unwrap_or_default());
        self.append(&steps);
        match trace {
            Trace::Ran(ran) => self.allow_for(ran.chance),
            Trace::WaitCutShort => {
                self.scribe.is_checking = false;
                let why = "its client left or was unblocked, and no later reply is a check";
                self.omit(Omission::that_matters("the end of a wait", why));
            }
            Trace::Unmodelled { name, changed_state } => {
                let name = String::from_utf8_lossy(&name).to_ascii_uppercase();
                self.omit(Omission::that_matters(name, "the engine refused it as not modelled"));
                self.allow_for(if changed_state { Chance::State } else { Chance::None });
            }
            Trace::Discarded(_) | Trace::Reset(..) => {}
        }
    }

    fn omit(&mut self, omission: Omission) {
        if self.draft.leave_out(&omission) {
            self.draft.comment(&format!("Left out, here and later: {omission}."));
        }
    }

    fn clock(&mut self, action: &Action) {
        self.append(&[action.clone().into()]);
    }

    fn flush(&mut self) {
        if self.has_failed {
            self.draft.take();
        } else if let Err(error) = self.write() {
            self.has_failed = true;
            let kept = self.trailer.lines().filter(|line| !line.starts_with("left_out:"));
            let kept = String::from_iter(kept.map(|line| format!("{line}\n")));
            let _ = self.close(&format!("{kept}left_out: {DISK_FULL}\n"));
            note(self.cannot_write(&error));
        }
    }

    fn finish(&mut self) -> Exit {
        self.flush();
        if !self.has_failed {
            let _ = self.close(&self.trailer.clone());
        }
        let path = shell_words::quote(&self.path.to_string_lossy()).into_owned();
        let replay = terminal::inert(&format!("ttlsim run {path} {}", self.replay));
        let steps = count(self.draft.steps(), "step");
        let _ = writeln!(io::stdout(), "recorded {steps}: `{replay}` replays them");
        if self.draft.is_whole() && !self.has_failed {
            return Exit::Ok;
        }
        note(
            "the recording had to leave something out, so it replays as skipped: see its `left_out`",
        );
        if self.has_failed || self.draft.is_full() { Exit::Incomplete } else { Exit::Ok }
    }
}
