//! `ttlsim schema`.

use crate::exit::{Error, Exit};

pub fn main() -> Result<Exit, Error> {
    Err(Error::usage("`schema` is not built yet"))
}
