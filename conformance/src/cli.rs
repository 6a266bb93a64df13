//! The command line. Each subcommand has a module, with its `Args` and its `main`.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::commands::{bisect, explore, fuzz, import, matrix, profiles, run, schema, serve, study};
use crate::exit::Exit;
use crate::output::{passwords, terminal};

const EXIT_CODES: &str = "\
Exit codes:
  0  all well
  1  a difference or a race, or the server crashed or hung
  2  bad usage or a bad scenario
  3  the target could not be started, reached or held
  4  nothing ran, or `bisect` found no change
  5  nothing failed, but the target's limits left something skipped or uncompared";

/// Tells whether a Redis-compatible server expires keys correctly, to the millisecond, without
/// sleeping.
#[derive(Parser)]
#[command(name = "ttlsim", version, after_help = EXIT_CODES)]
enum Cli {
    /// Replay scenarios, or the built-in suite, on the engine or on a server
    Run(run::Args),
    /// Generate scenarios, find differences and shrink them
    Fuzz(fuzz::Args),
    /// Find the release or the commit at which a scenario's behaviour changes
    Bisect(bisect::Args),
    /// Show where several targets disagree over a suite
    Matrix(matrix::Args),
    /// Measure how many dead keys a workload leaves to the background cycle
    Study(study::Args),
    /// Serve the engine or a real server to any client, on a clock that the client controls
    Serve(serve::Args),
    /// Find an application's expiry races, by running it again with one fault between two of its commands
    Explore(explore::Args),
    /// Turn MONITOR output, a redis-cli script or an AOF into a scenario
    Import(import::Args),
    /// List the releases that the engine models, or what differs between two
    Profiles(profiles::Args),
    /// Print a JSON Schema of scenario files or target files, for editors
    Schema(schema::Args),
    /// Print a script that completes ttlsim's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the `ttlsim` command with the arguments of this process.
pub fn main() -> ExitCode {
    crate::target::live::handle_interrupts();
    let exit = match Cli::try_parse() {
        Ok(cli) => cli.execute(),
        Err(error) if error.use_stderr() => {
            let message = passwords::hide_in_message(&error.render().ansi().to_string());
            terminal::eprint_line(message.trim_end());
            Exit::Usage
        }
        Err(help) => help.exit(),
    };
    ExitCode::from(exit as u8)
}

impl Cli {
    fn execute(self) -> Exit {
        let result = match self {
            Self::Run(args) => run::main(args),
            Self::Fuzz(args) => fuzz::main(args),
            Self::Bisect(args) => bisect::main(args),
            Self::Matrix(args) => matrix::main(args),
            Self::Study(args) => study::main(args),
            Self::Serve(args) => serve::main(args),
            Self::Explore(args) => explore::main(args),
            Self::Import(args) => import::main(&args),
            Self::Profiles(args) => profiles::main(args),
            Self::Schema(args) => schema::main(&args),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "ttlsim", &mut script);
                terminal::print_verbatim(&String::from_utf8_lossy(&script));
                Ok(Exit::Ok)
            }
        };
        let exit = result.unwrap_or_else(|error| {
            terminal::error(&error);
            error.exit
        });
        let Some(error) = terminal::take_print_error() else { return exit };
        // A reader such as `head` has closed the pipe on purpose.
        if error.kind() != std::io::ErrorKind::BrokenPipe {
            terminal::error(format_args!("cannot write to standard output: {error}"));
        }
        exit.or(Exit::Usage)
    }
}

/// Does what `ttlsim run` does with these arguments, and panics unless that would exit with 0.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # std::fs::create_dir_all("tests/expiry")?;
/// # std::fs::write("tests/expiry/a.yaml", "steps: [SET a 1 EX 9, {cmd: TTL a, expect: 9}]")?;
/// ttlsim::assert_run(["tests/expiry", "--target", "engine:valkey-9.1"]);
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// To test a server that the project builds, give `env!("CARGO_BIN_EXE_my-server")` as the target.
#[track_caller]
pub fn assert_run(args: impl IntoIterator<Item = impl Into<OsString>>) {
    let args = ["ttlsim".into(), "run".into()].into_iter().chain(args.into_iter().map(Into::into));
    let exit = Cli::try_parse_from(args).unwrap_or_else(|error| panic!("{error}")).execute();
    assert!(exit == Exit::Ok, "`ttlsim run` ended with exit code {}", exit as u8);
}
