//! `ttlsim bisect`.

use crate::exit::{Error, Exit};

#[derive(clap::Args)]
pub struct Args {}

pub fn main(_: Args) -> Result<Exit, Error> {
    Err(Error::usage("`bisect` is not built yet"))
}
