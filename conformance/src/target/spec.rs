//! Targets as they are spelled on the command line, and what they resolve to.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ttlsim_engine::{Behaviour, Family, Profile, Release};
use ttlsim_sim::scenario::action::NodeId;

use super::live::{self, ClockKind, Origin, Supervisor};
use super::outside::Outside;
use super::{Launcher, NamedProfile, Program, TargetFile, process};
use crate::exit::Error;
use crate::output::passwords;
use crate::resp::url;

pub fn named_profile(name: &str) -> Result<NamedProfile, String> {
    name.parse::<Profile>().map(|profile| (name.to_owned(), profile)).map_err(|why| why.to_string())
}

/// One target. It displays as it was spelled, without any password, or as its file names it.
#[derive(Clone, Debug)]
pub struct Spec {
    spelling: String,
    pub kind: TargetKind,
}

#[derive(Clone, Debug)]
pub enum TargetKind {
    Engine(Option<NamedProfile>),
    /// A path, or a program on `PATH`.
    Binary(PathBuf),
    Release(Release),
    Command(String),
    File(Box<TargetFile>),
    /// A malformed one is reported later: the parser of the command line would quote it.
    Url(Result<url::Url, String>),
}

impl FromStr for Spec {
    type Err = String;

    fn from_str(spelling: &str) -> Result<Self, String> {
        let kind = match spelling.split_once(':') {
            None if spelling == "engine" => TargetKind::Engine(None),
            Some(("engine", profile)) => TargetKind::Engine(Some(named_profile(profile)?)),
            Some(("cmd", command)) => TargetKind::Command(command.to_owned()),
            _ if url::is_url(spelling) => TargetKind::Url(url::Url::parse(spelling)),
            _ if TargetFile::is_named(spelling) => {
                TargetKind::File(TargetFile::read(spelling.as_ref())?.into())
            }
            _ if names_a_release(spelling) => TargetKind::Release(release(spelling)?),
            _ => TargetKind::Binary(spelling.into()),
        };
        let spelling = match &kind {
            TargetKind::File(file) => file.name.as_deref().unwrap_or(spelling).to_owned(),
            TargetKind::Binary(path) if !path.exists() => passwords::mask_unknown(spelling),
            _ => passwords::mask(spelling),
        };
        Ok(Self { spelling, kind })
    }
}

fn names_a_release(spelling: &str) -> bool {
    spelling.split_once('-').is_some_and(|(family, version)| {
        Family::named(family).is_some() && version.bytes().all(|b| b.is_ascii_digit() || b == b'.')
    })
}

/// `redis-7.4.7`, or `redis-7.4` for the newest of that line that can be installed.
fn release(spelling: &str) -> Result<Release, String> {
    spelling.parse().or_else(|_| {
        let line = format!("{}.", spelling.to_ascii_lowercase());
        let newest = Profile::installable().filter(|one| one.to_string().starts_with(&line)).max();
        newest.ok_or_else(|| {
            format!("no release of `{spelling}` can be installed; `ttlsim profiles` lists them")
        })
    })
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spelling)
    }
}

impl Spec {
    /// As a command line would have it, which for a target file is its path and not its name.
    pub fn argument(&self) -> String {
        self.file().map_or(self.spelling.clone(), |file| file.path.display().to_string())
    }

    pub fn file(&self) -> Option<&TargetFile> {
        if let TargetKind::File(file) = &self.kind { Some(file) } else { None }
    }

    /// The commands and options that its file says it lacks.
    pub fn lacks(&self) -> &[String] {
        self.file().map_or(&[], |file| &file.lacks)
    }

    /// The profile that its file names.
    pub fn profile(&self) -> Option<&NamedProfile> {
        self.file()?.profile.as_ref()
    }

    /// The files that this target may be started from or names, which no report may overwrite.
    pub fn files(&self) -> Vec<PathBuf> {
        let named_in = |command: &str, folder: &Path| {
            let words = shell_words::split(command).unwrap_or_default().into_iter();
            words.map(|word| folder.join(word)).filter(|path| path.is_file()).collect::<Vec<_>>()
        };
        match &self.kind {
            TargetKind::Binary(path) => vec![path.clone()],
            TargetKind::Command(command) => named_in(command, Path::new("")),
            TargetKind::File(file) => {
                let mut files = named_in(&file.recipe.start, &file.path.with_file_name(""));
                files.extend([&file.path].into_iter().chain(&file.known).cloned());
                files
            }
            _ => Vec::new(),
        }
    }

    /// What to start for this target, installed if need be. The engine has none.
    pub fn program(&self) -> Result<Option<Program>, Error> {
        Ok(Some(match &self.kind {
            TargetKind::Engine(_) => return Ok(None),
            TargetKind::Release(release) => Program::Binary(process::install(*release)?),
            TargetKind::Command(command) => Program::Command(command.clone().into()),
            TargetKind::File(file) => Program::Command(file.recipe.clone()),
            TargetKind::Url(_) => {
                return Err(Error::usage(format!(
                    "this needs a server that ttlsim starts, on a held clock; {self} is a URL"
                )));
            }
            TargetKind::Binary(path) => Program::Binary(which::which(path).map_err(|_| {
                Error::unavailable(format!(
                    "the target `{self}` is not an executable file, a program on PATH, a release \
                     such as `redis-8.8.0`, a URL, a `.yaml` file, `cmd:...` or `engine`"
                ))
            })?),
        }))
    }

    /// This target on real time, if it is a URL or that is asked for.
    pub fn live(&self, options: &live::Options) -> Result<Option<Supervisor>, Error> {
        let open = |origin| Supervisor::open(origin, options).map(Some);
        match (&self.kind, options.clock) {
            (TargetKind::Url(Err(why)), _) => Err(Error::usage(format!("bad URL `{self}`: {why}"))),
            (TargetKind::Url(_), Some(ClockKind::Held)) => {
                Err(Error::usage("the clock of a server at a URL cannot be held"))
            }
            (TargetKind::Url(Ok(url)), _) => {
                open(Origin::Url { url: url.clone(), shown: self.spelling.clone() })
            }
            (_, Some(ClockKind::Real)) => match self.program()? {
                Some(program) => open(Origin::Program(program)),
                None => Err(Error::usage("`--clock real` needs a server: the engine has no clock")),
            },
            _ => Ok(None),
        }
    }

    /// This target for every node.
    pub fn resolve(&self) -> Result<Launcher, Error> {
        self.resolve_with(&[])
    }

    /// This target for every node but the ones given.
    pub fn resolve_with(&self, nodes: &[(NodeId, Spec)]) -> Result<Launcher, Error> {
        let mixed = || Error::usage("the engine and real servers cannot be nodes of one cluster");
        if let TargetKind::Engine(profile) = &self.kind {
            let node = |(id, spec): &(NodeId, Spec)| match &spec.kind {
                TargetKind::Engine(own) => {
                    Ok((*id, own.as_ref().map(|own| own.1).unwrap_or_default()))
                }
                _ => Err(mixed()),
            };
            let nodes = nodes.iter().map(node).collect::<Result<_, _>>()?;
            return Ok(Launcher::Engine { profile: profile.clone(), nodes });
        }
        let program = |spec: &Spec| spec.program()?.ok_or_else(mixed);
        let nodes = nodes.iter().map(|(id, spec)| Ok((*id, program(spec)?)));
        Ok(Launcher::Held {
            nodes: nodes.collect::<Result<_, Error>>()?,
            default: program(self)?,
            outside: Outside::default(),
            spare: Default::default(),
        })
    }
}

/// Reads `NODE=TARGET`.
pub fn node_target(text: &str) -> Result<(NodeId, Spec), String> {
    let (node, target) = text.split_once('=').ok_or("write it as in `replica=valkey-9.1.0`")?;
    Ok((node.parse()?, target.parse()?))
}

/// What to tell the user if the named release, or line of releases, has no profile of its own.
pub fn nearest_profile_note(name: &str) -> Option<String> {
    let profile = name.parse::<Profile>().ok()?;
    let own = format!("{profile}.").starts_with(&format!("{}.", name.to_ascii_lowercase()));
    (!own).then(|| format!("{name} has not been measured: it takes the nearest profile, {profile}"))
}

/// What to tell the user of a profile that was fitted to the server.
pub fn fitted_note(profile: Profile) -> String {
    let base = Profile::nearest(profile.release());
    let departures = Behaviour::ALL.iter().filter(|&&one| profile.has(one) != base.has(one));
    let departures = match departures.count() {
        0 => String::new(),
        count => format!(", and like other releases on {count} of the points where they differ"),
    };
    format!(
        "the server is no measured release, so its profile was fitted: it acts like {base}{departures}"
    )
}
