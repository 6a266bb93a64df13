//! What to run, and its command line.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fmt, io};

use super::scratch::Scratch;
use super::{Address, cache_dir, user_data};
use crate::output::passwords;
use crate::target::Setting;

/// A server that we can start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    /// A file that takes redis-server's arguments. It may be a script that wraps the server.
    Binary(PathBuf),
    Command(Recipe),
}

/// How to start and steer a server that does not take redis-server's arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// A shell command, in which `{port}` stands for the loopback port to listen on and `{dir}` for
    /// a folder of its own.
    pub start: String,
    /// The words of the command that makes it follow the primary at `{host}` and `{port}`.
    pub follow: Option<Vec<String>>,
    /// The words of the command that moves its own clock on by `{ms}`.
    pub advance: Option<Vec<String>>,
    /// The absolute path of the folder to run `start` in, if that is not the current one.
    pub folder: Option<PathBuf>,
}

impl From<String> for Recipe {
    fn from(start: String) -> Self {
        Self { start, ..Self::default() }
    }
}

impl Program {
    /// Whether settings can be given at the start. Otherwise they must wait for `CONFIG SET`.
    pub(crate) fn takes_settings(&self) -> bool {
        matches!(self, Self::Binary(_))
    }

    /// The words of the command that moves its own clock, if it has one.
    pub(crate) fn advance(&self) -> Option<&[String]> {
        match self {
            Self::Binary(_) => None,
            Self::Command(recipe) => recipe.advance.as_deref(),
        }
    }

    /// Whether it keeps its files in the folder that we give it.
    pub(crate) fn takes_folder(&self) -> bool {
        match self {
            Self::Binary(_) => true,
            Self::Command(recipe) => recipe.start.contains("{dir}"),
        }
    }

    /// Whether it might start a process outside its process group. An installed release does not,
    /// which spares it the search for such processes at every stop.
    pub(crate) fn may_detach(&self) -> bool {
        !matches!(self, Self::Binary(path) if path.starts_with(cache_dir()))
    }

    /// The command that starts it, gated if it [may detach](Self::may_detach), and where it will
    /// then listen.
    pub(crate) fn command(
        &self,
        scratch: &Scratch,
        settings: &[Setting],
    ) -> io::Result<(Command, Address)> {
        match self {
            Self::Binary(path) => {
                let socket = scratch.join("socket");
                let mut command =
                    if self.may_detach() { Scratch::gated(path) } else { Command::new(path) };
                command.args(["--port", "0", "--unixsocket"]).arg(&socket);
                command.arg("--dir").arg(scratch.data());
                for (name, value) in settings {
                    command.arg(format!("--{name}"));
                    // The one setting that we give whose value is two arguments.
                    command.args(value.splitn(if name == "replicaof" { 2 } else { 1 }, ' '));
                }
                Ok((command, Address::Unix(socket)))
            }
            Self::Command(recipe) if !recipe.start.contains("{port}") => {
                Err(io::Error::other("it has no `{port}`, so it cannot be told where to listen"))
            }
            Self::Command(Recipe { start: template, folder, .. }) => {
                let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
                let line = template
                    .replace("{port}", &address.port().to_string())
                    .replace("{dir}", &shell_words::quote(&scratch.data().to_string_lossy()));
                let mut command = Scratch::gated("/bin/sh");
                command.arg("-c").arg(line);
                let folder =
                    folder.as_ref().map_or_else(env::current_dir, |it| it.canonicalize())?;
                command.current_dir(&folder);
                if !self.takes_folder()
                    && let Some(folder) = user_data::stand_in(template, folder, scratch)?
                {
                    command.current_dir(folder);
                }
                Ok((command, Address::Tcp(address)))
            }
        }
    }
}

/// As `--target` spells it.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Binary(path) => path.display().fmt(f),
            Self::Command(recipe) => passwords::mask(&format!("cmd:{}", recipe.start)).fmt(f),
        }
    }
}
