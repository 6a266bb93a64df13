//! `ttlsim schema`: the shape of a scenario file, for editors to check and complete.
//!
//! It is written in draft 7, which every editor reads. The reader stays the authority: it also knows
//! which commands exist and which steps can happen.

use crate::exit::{Error, Exit};

pub const SCHEMA: &str = include_str!("schema/scenario.json");

pub fn main() -> Result<Exit, Error> {
    crate::output::terminal::print_verbatim(SCHEMA);
    Ok(Exit::Ok)
}
