//! `ttlsim study`.

use crate::exit::{Error, Exit};

#[derive(clap::Args)]
pub struct Args {}

pub fn main(_: Args) -> Result<Exit, Error> {
    Err(Error::usage("`study` is not built yet"))
}
