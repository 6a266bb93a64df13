//! `ttlsim fuzz`.

pub mod shard;

use crate::exit::{Error, Exit};

#[derive(clap::Args)]
pub struct Args {}

pub fn main(_: Args) -> Result<Exit, Error> {
    Err(Error::usage("`fuzz` is not built yet"))
}
