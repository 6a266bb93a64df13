use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    ExitCode::from(ttlsim::cli::Cli::parse().execute() as u8)
}
