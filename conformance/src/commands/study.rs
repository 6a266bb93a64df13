//! `ttlsim study`: how many dead keys a workload leaves to the background cycle.
//!
//! The workload is always played on the engine. With a real server as the target it is played there
//! too, and the two are shown side by side.

mod args;
mod forecast;
mod held;
mod plot;
mod report;
mod units;

use std::path::Path;

pub use args::Args;
use args::Cycle;
use forecast::Forecast;
use held::HeldSubject;
use ttlsim_engine::{Behaviour, Profile, Span};
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::workload::{EngineSubject, Failure, Findings, Subject, Workload, play};

use crate::exit::{Error, Exit};
use crate::output::files::{self, write_file};
use crate::output::terminal;
use crate::target::{TargetKind, nearest_profile_note};

/// A workload, and its results on the engine and on the server.
struct Study {
    workload: Workload,
    model: Run,
    server: Option<Run>,
}

struct Run {
    name: String,
    findings: Findings,
}

impl Study {
    fn runs(&self) -> impl Iterator<Item = &Run> {
        [&self.model].into_iter().chain(&self.server)
    }

    /// The server's run if there is one, and otherwise the engine's.
    fn authority(&self) -> &Run {
        self.server.as_ref().unwrap_or(&self.model)
    }
}

pub fn main(args: Args) -> Result<Exit, Error> {
    files::claim(
        &[("--json", &args.json), ("--svg", &args.svg)],
        args.target.files().iter().chain(&args.from),
    )?;
    let workload = args.workload()?;
    workload.check().map_err(Error::usage)?;
    let named = match &args.target.kind {
        TargetKind::Engine(own) => args.profile.as_ref().or(own.as_ref()),
        TargetKind::Url(_) => {
            return Err(Error::usage(
                "a study floods its target and moves its clock, so the target cannot be a URL; \
                 give the server's release, such as `redis-8.8.0`, or the path of its binary",
            ));
        }
        _ => args.profile.as_ref().or(args.target.profile()),
    };
    args.json.iter().chain(&args.svg).try_for_each(|path| try_writing(path))?;

    let program = args.target.program()?;
    let server = program.map(|program| HeldSubject::start(&program, &workload)).transpose()?;
    let release = server.as_ref().map(HeldSubject::release);
    let (name, profile) = named.cloned().unwrap_or_else(|| {
        let release = release.unwrap_or(Profile::default().release());
        (release.to_string(), Profile::nearest(release))
    });
    if let Some(note) = nearest_profile_note(&name) {
        terminal::eprintln!("{note}");
    }

    let (name, profile) = match args.cycle {
        Cycle::Release => (format!("engine:{profile}"), profile),
        Cycle::Documented => {
            let random = Behaviour::CyclePicksAtRandom;
            ("documented cycle".to_owned(), profile.without(random).toggled(random))
        }
    };
    let model = run(name, &workload, EngineSubject::new(profile, &workload))?;
    let server = server.map(|server| run(server.release().to_string(), &workload, server));
    let study = Study { server: server.transpose()?, workload, model };

    terminal::print!("{}", report::table(&study));
    if let Some(path) = &args.json {
        write_file(path, report::json(&study))?;
    }
    if let Some(path) = &args.svg {
        write_file(path, plot::svg(&study))?;
    }
    Ok(Exit::Ok)
}

/// Checks that a report can be written, so that a mistaken path does not cost an hour's run.
fn try_writing(path: &Path) -> Result<(), Error> {
    if path.is_dir() || path.symlink_metadata().is_err() {
        write_file(path, "")?;
        let _ = std::fs::remove_file(path);
    }
    Ok(())
}

fn run(name: String, workload: &Workload, mut subject: impl Subject) -> Result<Run, Error> {
    let seconds = |span: Span| span.as_millis().unsigned_abs() / 1000;
    let bar = terminal::progress(seconds(workload.duration));
    bar.set_message(format!("seconds of the workload on {name}"));
    let mut forecast = Forecast::new(workload.duration);
    let played = play(workload, &mut subject, |time| {
        bar.set_position(seconds(time));
        if let Some(line) = forecast.after(bar.elapsed(), time).filter(|_| bar.is_hidden()) {
            terminal::eprintln!("on {name}, {line}");
        }
    });
    bar.finish_and_clear();
    let wrong = |what| Error { exit: Exit::Difference, message: format!("on {name}, {what}") };
    match played {
        Ok(findings) => Ok(Run { name, findings }),
        Err(Failure::Target(error @ (TargetError::Crashed { .. } | TargetError::Hung { .. }))) => {
            Err(wrong(Error::from(error).message))
        }
        Err(Failure::Target(error)) => Err(error.into()),
        Err(misbehaved) => Err(wrong(misbehaved.to_string())),
    }
}
