//! `ttlsim schema`: the shape of a scenario or a target file, for editors to check and complete.
//!
//! The schemas are written in draft 7, which every editor reads. The readers stay the authority: they
//! also know which commands exist and which steps can happen.

use crate::exit::{Error, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// The kind of file to describe
    #[arg(value_enum, default_value = "scenario")]
    file: FileKind,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum FileKind {
    Scenario,
    Target,
}

pub fn main(args: &Args) -> Result<Exit, Error> {
    crate::output::terminal::print_verbatim(match args.file {
        FileKind::Scenario => include_str!("schema/scenario.json"),
        FileKind::Target => include_str!("schema/target.json"),
    });
    Ok(Exit::Ok)
}
